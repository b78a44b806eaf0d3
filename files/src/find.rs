//! `find` and `findFiles`: search the project for files by a name, a path or a pattern.

use std::{borrow::Cow, cmp::Reverse, os::unix::fs::MetadataExt, path::Path};

use globset::{GlobBuilder, GlobMatcher};
use icu_normalizer::ComposingNormalizerBorrowed;
use nucleo_matcher::{
    Config, Matcher, Utf32Str,
    pattern::{AtomKind, CaseMatching, Normalization, Pattern},
};
use transom_spec::{
    limits,
    wire::{
        ErrorCode, Refusal,
        files::{EntryKind, Found, Match},
        names::FilesFound,
    },
};

use super::{
    BaseDirs, blocking,
    locate::existing,
    paths,
    walk::{keep_least, project_entries, walk},
};

/// The files that match `query` best or, if it is empty, those that were modified last.
pub async fn find(dirs: BaseDirs, query: String) -> Result<Found, Refusal> {
    let query = Query::fuzzy(&query)?;
    let root = blocking::run(dirs.clone(), move || Ok(dirs.search_root())).await?;
    let (best, complete) =
        best_matches(&root, Reach::Project { with_ignored: false }, query).await?;
    let paths = best.into_iter().map(|found| found.path).collect();
    Ok(Found { root: paths::to_text(&root), paths, complete })
}

/// What `query` names as a path, and then the files that match it best.
pub async fn find_files(
    dirs: BaseDirs,
    query: String,
    with_ignored: bool,
) -> Result<FilesFound, Refusal> {
    let text = query.trim().to_owned();
    let (mut matches, root, reach, rest) = blocking::run((dirs.clone(), query), move || {
        let root = dirs.search_root();
        if text.is_empty() {
            return Ok((Vec::new(), root, Reach::Project { with_ignored }, text));
        }
        let named = dirs.resolve(&text)?;
        let mut exact = Vec::from_iter(existing(&named));
        if !paths::is_anchored(&text) && !text.starts_with("../") {
            exact.extend(existing(&root.join(paths::from_text(&text))));
            exact.dedup();
            let rest = text.trim_start_matches("./").to_owned();
            return Ok((exact, root, Reach::Project { with_ignored }, rest));
        }
        // The path may lead out of the project, so the search starts at the last directory in it.
        let start = named.ancestors().find(|it| it.is_dir()).unwrap_or(Path::new("/"));
        let rest = paths::to_text(named.strip_prefix(start).unwrap_or(&named));
        let is_deep = rest.contains('/');
        let reach = if is_deep { Reach::Project { with_ignored } } else { Reach::Directory };
        Ok((exact, start.canonicalize().unwrap_or_else(|_| start.to_owned()), reach, rest))
    })
    .await?;

    let mut complete = true;
    // A path that exists may be longer than any pattern.
    if matches.is_empty() || rest.len() <= limits::FIND_QUERY {
        let best;
        (best, complete) = best_matches(&root, reach, Query::parse(&rest)?).await?;
        for Match { path, kind } in best {
            let found = Match { path: paths::to_text(&root.join(paths::from_text(&path))), kind };
            matches.extend((!matches.contains(&found)).then_some(found));
        }
    }
    matches.truncate(limits::FOUND_PATHS);
    Ok(FilesFound { root: paths::to_text(&root), matches, complete })
}

#[derive(Clone, Copy)]
enum Reach {
    /// The files below the root.
    Project { with_ignored: bool },
    /// The root's own entries, with its directories.
    Directory,
}

enum Query {
    Newest,
    Fuzzy(Pattern, Box<Matcher>, Vec<char>),
    Glob(GlobMatcher),
}

impl Query {
    /// Brackets alone don't make a glob, since routes such as `[id].tsx` have them in their names.
    fn parse(text: &str) -> Result<Self, Refusal> {
        let fuzzy = Self::fuzzy(text)?;
        if !text.contains(['*', '?']) {
            return Ok(fuzzy);
        }
        let at_any_depth = format!("**/{}", composed(text));
        match GlobBuilder::new(&at_any_depth).case_insensitive(true).literal_separator(true).build()
        {
            Ok(glob) => Ok(Self::Glob(glob.compile_matcher())),
            Err(error) => {
                let fault = format!("That is no pattern for names: {}.", error.kind());
                Err(Refusal::new(ErrorCode::BadPath, fault))
            }
        }
    }

    fn fuzzy(text: &str) -> Result<Self, Refusal> {
        if text.len() > limits::FIND_QUERY {
            let fault = format!("The name to find is longer than {} bytes.", limits::FIND_QUERY);
            return Err(Refusal::new(ErrorCode::BadPath, fault));
        }
        if text.trim().is_empty() {
            return Ok(Self::Newest);
        }
        // Phones capitalise the first letter unasked.
        let (case, accents) = (CaseMatching::Ignore, Normalization::Smart);
        let pattern = Pattern::new(&composed(text), case, accents, AtomKind::Fuzzy);
        Ok(Self::Fuzzy(pattern, Matcher::new(Config::DEFAULT.match_paths()).into(), Vec::new()))
    }

    /// Higher is better. `None` if the path doesn't match.
    fn rank(&mut self, path: &str, entry: &ignore::DirEntry) -> Option<i64> {
        let path = composed(path);
        match self {
            Self::Newest => entry.metadata().ok().map(|metadata| metadata.mtime()),
            Self::Glob(glob) => glob.is_match(&*path).then_some(0),
            Self::Fuzzy(pattern, matcher, scratch) => {
                let mut score = |text: &str| pattern.score(Utf32Str::new(text, scratch), matcher);
                let name = path.rsplit('/').next().unwrap_or_default();
                // A match within the name counts twice, since that is what people type.
                Some(i64::from(score(&path)? + score(name).unwrap_or(0)))
            }
        }
    }
}

/// With paths relative to `root`, and whether the search was complete.
async fn best_matches(
    root: &Path,
    reach: Reach,
    mut query: Query,
) -> Result<(Vec<Match>, bool), Refusal> {
    let entries = move |root: &Path| match reach {
        Reach::Project { with_ignored } => project_entries(root, with_ignored).build(),
        Reach::Directory => project_entries(root, true).max_depth(Some(1)).build(),
    };
    let (best, complete) = walk(root.into(), entries, Vec::new(), move |found, relative, entry| {
        let is_directory = entry.file_type().is_none_or(|kind| kind.is_dir());
        if is_directory && !matches!(reach, Reach::Directory) {
            return;
        }
        let path = paths::to_text(relative);
        if let Some(rank) = query.rank(&path, entry) {
            let kind = if is_directory { EntryKind::Dir } else { EntryKind::File };
            let ranked = (Reverse(rank), path.len(), path, kind);
            found.update(|best| keep_least(best, ranked, limits::FOUND_PATHS));
        }
    })
    .await?;
    Ok((best.into_iter().map(|(_, _, path, kind)| Match { path, kind }).collect(), complete))
}

/// Keyboards type `é` as one character, and macOS may store it as two.
fn composed(text: &str) -> Cow<'_, str> {
    ComposingNormalizerBorrowed::new_nfc().normalize(text)
}
