//! `locateNames`: finds the file that a name meant where it was printed, or those that it may have.
//!
//! The name is tried in the directories of its [`Origin`]. If those aren't certain, its namesakes
//! in the project are candidates too. Then the line that was named with it rules candidates out.
//! Several that remain are all given, since a wrong file is worse than a question.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
    time::SystemTime,
};

use tokio::task::JoinSet;
use transom_spec::{
    limits,
    wire::{
        Refusal,
        files::Match,
        names::{Doubt, Meaning, NamesLocated, PrintedName},
    },
};

use super::{
    BaseDirs, blocking,
    locate::{Suffix, existing, search_for},
    named_line::{Fit, fit},
    paths,
};

/// Where a line of output was printed.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// The directories from which it may name files, the likeliest first.
    pub directories: Vec<PathBuf>,
    /// It may also name files from the root of the repository around each of these, as git does.
    pub in_repositories: Vec<PathBuf>,
    /// It can't have been printed anywhere else.
    pub is_certain: bool,
    /// Its names are whole paths from those directories, and may be of files that were deleted.
    pub has_whole_paths: bool,
    /// It wasn't printed before this time.
    pub since: Option<SystemTime>,
}

/// What each name means. One without an origin is taken to be from the present directory.
pub async fn locate_names(
    dirs: BaseDirs,
    names: Vec<(PrintedName, Option<Origin>)>,
    search: bool,
) -> Result<NamesLocated, Refusal> {
    let texts: Vec<_> = names.iter().map(|(name, _)| name.path.clone()).collect();
    let subject = (dirs.clone(), texts);
    let mut lookups: Vec<_> = blocking::run(subject.clone(), move || {
        Ok(names.into_iter().map(|(name, origin)| Lookup::start(&dirs, name, origin)).collect())
    })
    .await?;
    let complete = !search || add_namesakes(&mut lookups).await?;
    let tried = lookups.first().into_iter().flat_map(|first| &first.tried);
    let tried = tried.map(|directory| paths::to_text(directory)).collect();
    let entries = blocking::run(subject, move || {
        Ok(lookups.into_iter().map(|lookup| lookup.decide(search)).collect())
    });
    Ok(NamesLocated { entries: entries.await?, tried, complete })
}

/// The work on one name.
#[derive(Default)]
struct Lookup {
    name: PrintedName,
    since: Option<SystemTime>,
    is_certain: bool,
    tried: Vec<PathBuf>,
    /// What the directories have, and how each fits.
    found: Vec<(Match, Fit)>,
    /// Where namesakes are sought, and the directory to which the nearest are preferred.
    root: PathBuf,
    near: PathBuf,
    namesakes: Vec<Match>,
    doubt: Option<Doubt>,
}

impl Lookup {
    fn start(dirs: &BaseDirs, name: PrintedName, origin: Option<Origin>) -> Self {
        let is_known = origin.is_some();
        let Origin { mut directories, in_repositories, is_certain, has_whole_paths, since } =
            origin.unwrap_or(Origin { is_certain: true, ..Origin::default() });
        let mut lookup = Self { name, since, is_certain, ..Self::default() };
        let Ok(resolved) = dirs.resolve(&lookup.name.path) else { return lookup };
        if paths::is_anchored(&lookup.name.path) {
            lookup.found.extend(existing(&resolved).map(|found| (found, Fit::Unknown)));
            return Self { is_certain: true, ..lookup };
        }

        let root_of = |start: &Path| paths::repository_root(start).unwrap_or(start).to_owned();
        directories.extend(in_repositories.iter().map(|directory| root_of(directory)));
        // A command line may name a directory that its `cd` failed to enter.
        directories.retain(|directory| directory.is_dir());
        if directories.is_empty() {
            lookup.is_certain &= !is_known;
            directories.push(dirs.current.clone());
        }
        lookup.near = directories[0].clone();
        let outermost = directories.iter().rfind(|it| lookup.near.starts_with(it));
        lookup.root = root_of(outermost.unwrap_or(&lookup.near));

        let entered = lookup.name.entered.iter().filter(|it| it.starts_with('/'));
        let entered = entered.take(limits::MATCHES_PER_PATH).map(|it| paths::from_text(it));
        let entered: Vec<_> = entered.collect();
        if lookup.try_in(&entered) {
            // A recipe may still go deeper.
            (lookup.root, lookup.near) = (entered[0].clone(), entered[0].clone());
        } else if !lookup.try_in(&directories) {
            // `git diff --stat` cuts the start off a long path.
            let is_whole = has_whole_paths && !lookup.name.path.starts_with("...");
            lookup.doubt = is_whole.then_some(Doubt::Missing);
            if !lookup.try_in(&[lookup.root.clone()]) {
                lookup.try_in(&[std::slice::from_ref(&dirs.current), &dirs.earlier].concat());
            }
            if !is_known {
                lookup.found.truncate(1);
            }
        }
        lookup
    }

    /// Returns whether anything has been found.
    fn try_in(&mut self, directories: &[PathBuf]) -> bool {
        for directory in directories {
            if !self.tried.contains(directory) {
                self.tried.push(directory.clone());
                let found = existing(&directory.join(paths::from_text(&self.name.path)));
                self.found.extend(found.map(|found| self.with_fit(found)));
            }
        }
        !self.found.is_empty()
    }

    fn with_fit(&self, found: Match) -> (Match, Fit) {
        let fit = fit(&paths::from_text(&found.path), &self.name, self.since);
        (found, fit)
    }

    /// What to search the project for, if that could change the result.
    fn suffix(&self) -> Option<Suffix> {
        let PrintedName { path, .. } = &self.name;
        if self.found.is_empty() {
            return Suffix::of(path);
        }
        let is_settled = self.is_certain && self.found.iter().any(|(_, fit)| *fit != Fit::No);
        Suffix::of(path.trim_start_matches("./")).filter(|_| !is_settled)
    }

    fn decide(mut self, has_searched: bool) -> Meaning {
        let needs_search = !has_searched && !self.found.is_empty() && self.suffix().is_some();
        let namesakes = std::mem::take(&mut self.namesakes).into_iter();
        let mut namesakes: Vec<_> = namesakes.map(|found| self.with_fit(found)).collect();
        let mut all = self.found;
        // Against a certain directory, only a quoted line is proof. That a namesake is long enough
        // isn't: the line may be that of an older version, as in `git log`.
        if self.is_certain && !all.is_empty() && !namesakes.iter().any(|(_, it)| *it == Fit::Yes) {
            namesakes.retain(|(_, fit)| *fit != Fit::No);
            all.splice(..0, namesakes);
        } else {
            all.append(&mut namesakes);
            if all.iter().any(|(_, fit)| *fit != Fit::No) {
                all.retain(|(_, fit)| *fit != Fit::No);
            }
        }
        all.sort_by_key(|(_, fit)| *fit);
        let doubt = self.doubt.filter(|_| all.first().is_some_and(|(_, fit)| *fit != Fit::Yes));
        let mut seen = HashSet::new();
        let is_new = |found: &Match| {
            let path = paths::from_text(&found.path);
            seen.insert(path.canonicalize().unwrap_or(path))
        };
        let matches = all.into_iter().map(|(found, _)| found).filter(is_new);
        Meaning { matches: matches.take(limits::MATCHES_PER_PATH).collect(), needs_search, doubt }
    }
}

/// Walks each project once. Returns whether all walks were complete.
async fn add_namesakes(lookups: &mut [Lookup]) -> Result<bool, Refusal> {
    let mut by_root: HashMap<_, (PathBuf, Vec<_>)> = HashMap::new();
    for (index, lookup) in lookups.iter().enumerate() {
        if let Some(suffix) = lookup.suffix() {
            let group = by_root.entry(lookup.root.clone());
            group.or_insert_with(|| (lookup.near.clone(), Vec::new())).1.push((index, suffix));
        }
    }
    let walks = by_root.into_iter().map(|(root, (near, all))| async {
        let sought = Vec::from_iter(all.iter().map(|(index, _)| *index));
        (sought, search_for(all, root, near).await)
    });
    let mut are_complete = true;
    for (sought, walked) in JoinSet::from_iter(walks).join_all().await {
        let (mut found, complete) = walked?;
        are_complete &= complete;
        for index in sought {
            let lookup = &mut lookups[index];
            lookup.namesakes = found.remove(&index).unwrap_or_default();
            lookup.doubt = lookup.doubt.or((!complete).then_some(Doubt::Incomplete));
        }
    }
    Ok(are_complete)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_search_that_runs_out_of_time_leaves_a_doubt_unless_the_quoted_line_fits() {
        let here = PathBuf::from(env!("CARGO_MANIFEST_DIR"));
        let origin = Origin { directories: vec![here.clone()], ..Origin::default() };
        let dirs = BaseDirs::at_home(here);
        let mut lookups = [None, Some("[package]".to_owned())].map(|quote| {
            let path = "Cargo.toml".to_owned();
            let name = PrintedName { path, line: Some(1), quote, ..PrintedName::default() };
            Lookup::start(&dirs, name, Some(origin.clone()))
        });

        // Other walks of the project hang, so this one never gets its turn.
        let mut hung = Vec::new();
        let turn = || blocking::acquire_permit(("walk", &lookups[0].root));
        while let Ok(permit) = tokio::time::timeout(limits::SEARCH_TIME, turn()).await {
            hung.push(permit);
        }
        assert!(!add_namesakes(&mut lookups).await.unwrap());
        let meanings = lookups.map(|it| it.decide(true)).map(|it| (it.matches.len(), it.doubt));
        assert_eq!(meanings, [(1, Some(Doubt::Incomplete)), (1, None)]);
    }
}
