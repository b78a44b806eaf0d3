//! `locate`: finds the file that a program meant by a name that it printed.

use std::{
    collections::HashMap,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use transom_spec::{
    limits,
    wire::{
        Refusal,
        files::{EntryKind, Located, LocatedEntry, Match},
    },
};

use super::{
    BaseDirs, blocking, paths,
    stat::kind_of,
    walk::{keep_least, project_entries, walk},
};

/// Looks for each of `texts` in the base directories. With `search`, those that aren't found there
/// are then sought as the ends of paths in the whole project.
pub async fn locate(dirs: BaseDirs, texts: Vec<String>, search: bool) -> Result<Located, Refusal> {
    paths::check_count(&texts)?;
    let current = dirs.current.clone();
    let (mut located, root) = blocking::run((dirs.clone(), texts.clone()), move || {
        Ok((look_in_directories(&dirs, texts), dirs.search_root()))
    })
    .await?;

    let unmatched =
        located.entries.iter().enumerate().filter(|(_, entry)| entry.matches.is_empty());
    let suffixes: Vec<_> =
        unmatched.filter_map(|(index, entry)| Some((index, Suffix::of(&entry.path)?))).collect();
    if search && !suffixes.is_empty() {
        let (hits, complete) = search_for(suffixes, root, current).await?;
        for (index, matches) in hits {
            located.entries[index].matches = matches;
        }
        located.complete = complete;
    }
    Ok(located)
}

fn look_in_directories(dirs: &BaseDirs, texts: Vec<String>) -> Located {
    let mut directories = vec![dirs.current.as_path()];
    let earlier = dirs.earlier.iter().map(PathBuf::as_path);
    for directory in dirs.repository_root().into_iter().chain(earlier) {
        if !directories.contains(&directory) {
            directories.push(directory);
        }
    }
    let first_hit = |text: &str| {
        let resolved = dirs.resolve(text).ok()?;
        match paths::is_anchored(text) {
            true => existing(&resolved),
            false => directories.iter().find_map(|it| existing(&it.join(paths::from_text(text)))),
        }
    };
    let entry = |path: String| LocatedEntry { matches: Vec::from_iter(first_hit(&path)), path };
    Located {
        entries: texts.into_iter().map(entry).collect(),
        tried: directories.iter().copied().map(paths::to_text).collect(),
        complete: true,
    }
}

/// What is at `path`, if anything.
pub fn existing(path: &Path) -> Option<Match> {
    let kind = kind_of(path.metadata().ok()?.file_type());
    // A symlink at the end isn't resolved: the user knows it by that name, and its target may
    // change, as when a log rotates.
    let tidy = match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => parent.canonicalize().ok()?.join(name),
        _ => path.canonicalize().ok()?,
    };
    Some(Match { path: paths::to_text(&tidy), kind })
}

/// The paths below `root` that have each suffix, the nearest to `current` first, and whether the
/// search was complete.
pub async fn search_for(
    suffixes: Vec<(usize, Suffix)>,
    root: PathBuf,
    current: PathBuf,
) -> Result<(HashMap<usize, Vec<Match>>, bool), Refusal> {
    let entries = |root: &Path| project_entries(root, false).build();
    let (hits, complete) = walk(root, entries, HashMap::new(), move |findings, _, entry| {
        let path = entry.path();
        for (index, _) in suffixes.iter().filter(|(_, suffix)| suffix.ends(path)) {
            let Ok(metadata) = path.metadata() else { return };
            let shared = path.components().zip(current.components()).take_while(|(a, b)| a == b);
            let hit = Hit {
                steps_up: current.components().count() - shared.count(),
                depth: entry.depth(),
                path: paths::to_text(path),
                kind: kind_of(metadata.file_type()),
            };
            findings.update(|hits| {
                keep_least(hits.entry(*index).or_default(), hit, limits::MATCHES_PER_PATH);
            });
        }
    })
    .await?;
    let matches = |hits: Vec<Hit>| hits.into_iter().map(Hit::into_match).collect();
    Ok((hits.into_iter().map(|(index, hits)| (index, matches(hits))).collect(), complete))
}

/// A path that a search has found. Hits sort by nearness to the session's directory.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Hit {
    steps_up: usize,
    depth: usize,
    path: String,
    kind: EntryKind,
}

impl Hit {
    fn into_match(self) -> Match {
        Match { path: self.path, kind: self.kind }
    }
}

/// The bytes in which a path must end.
pub struct Suffix(String);

impl Suffix {
    /// `None` for a path that is explicit, and so is never searched for.
    pub fn of(text: &str) -> Option<Self> {
        paths::check(text).ok()?;
        if paths::is_anchored(text) || matches!(text.split('/').next(), Some("." | "..")) {
            return None;
        }
        let text = text.trim_end_matches('/');
        match text.strip_prefix('…').or_else(|| text.strip_prefix("...")) {
            Some("") => None,
            Some(cut) => Some(Self(cut.to_owned())),
            None => Some(Self(format!("/{text}"))),
        }
    }

    fn ends(&self, path: &Path) -> bool {
        path.as_os_str().as_bytes().ends_with(self.0.as_bytes())
    }
}
