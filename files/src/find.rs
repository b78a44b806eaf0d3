//! `find`: searches the project for files by a fuzzy name.

use std::{cmp::Reverse, os::unix::fs::MetadataExt};

use nucleo_matcher::{
    Config, Matcher, Utf32Str,
    pattern::{AtomKind, CaseMatching, Normalization, Pattern},
};
use transom_spec::{
    limits,
    wire::{ErrorCode, Refusal, files::Found},
};

use super::{
    BaseDirs, blocking, paths,
    walk::{keep_least, walk},
};

/// The files that match `query` best or, if it is empty, those that were modified last.
pub async fn find(dirs: BaseDirs, query: String) -> Result<Found, Refusal> {
    if query.len() > limits::FIND_QUERY {
        let fault = format!("The name to find is longer than {} bytes.", limits::FIND_QUERY);
        return Err(Refusal::new(ErrorCode::BadPath, fault));
    }
    let root = blocking::run(dirs.clone(), move || Ok(dirs.search_root())).await?;
    // Phones capitalise the first letter unasked.
    let pattern = Pattern::new(&query, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy);
    let mut matcher = Matcher::new(Config::DEFAULT.match_paths());
    let mut scratch = Vec::new();
    let by_age = query.trim().is_empty();

    let (best, complete) = walk(root.clone(), Vec::new(), move |findings, relative, entry| {
        if entry.file_type().is_none_or(|kind| kind.is_dir()) {
            return;
        }
        let path = relative.to_string_lossy();
        let mut score = |text: &str| pattern.score(Utf32Str::new(text, &mut scratch), &mut matcher);
        let rank = match by_age {
            true => entry.metadata().ok().map(|metadata| metadata.mtime()),
            // A match within the name counts twice, since that is what people type.
            false => score(&path).map(|whole| {
                i64::from(whole + score(&entry.file_name().to_string_lossy()).unwrap_or(0))
            }),
        };
        if let Some(rank) = rank {
            let ranked = (Reverse(rank), path.len(), path.into_owned());
            findings.update(|best| keep_least(best, ranked, limits::FOUND_PATHS));
        }
    })
    .await?;
    let paths = best.into_iter().map(|(_, _, path)| path).collect();
    Ok(Found { root: paths::to_text(&root), paths, complete })
}
