//! The repositories inside a working tree: submodules, worktrees and clones.
//!
//! Git would look into a submodule by running another git there, which obeys that repository's
//! configuration. So each is opened here as a [`Repository`] of its own.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::atomic::{AtomicUsize, Ordering},
};

use futures_util::{FutureExt, StreamExt, future::BoxFuture, stream};
use transom_spec::wire::{
    Refusal,
    review::{Nested, Relation},
};

use super::{
    change::fields,
    repository::{LIST_OUTPUT, Repository},
    status::Status,
};
use crate::blocking;

/// How many are looked into for one comparison, how deep, and how many at once.
const MAX_OPENED: usize = 64;
const MAX_DEPTH: usize = 3;
const PARALLEL: usize = 8;
/// Changed files that are named for each.
const NAMED_PATHS: usize = 10;

/// The paths of the submodules that are checked out.
pub async fn submodules(repository: &Repository) -> Result<Vec<String>, Refusal> {
    let root = repository.root.clone();
    if !blocking::run(root.clone(), move || Ok(root.join(".gitmodules").is_file())).await? {
        return Ok(Vec::new());
    }
    let list = ["config", "-z", "--file=.gitmodules", "--get-regexp", r"^submodule\..*\.path$"];
    // The file may be in the middle of an edit or a conflict, and then is one of the changes.
    let Ok(output) = repository.git(&list, LIST_OUTPUT).await else { return Ok(Vec::new()) };
    let output = output.text();
    let paths = fields(&output).filter_map(|it| repository.relative(it.split_once('\n')?.1).ok());
    let mut paths = Vec::from_iter(paths.map(|path| (repository.path_of(&path), path)));
    blocking::run(&repository.root, move || {
        paths.retain(|(directory, _)| directory.join(".git").exists());
        Ok(paths.into_iter().map(|(_, path)| path).collect())
    })
    .await
}

/// What has changed inside each repository in the working tree, by its path. `status` is the outer
/// one's, with untracked files.
pub async fn look_inside(
    repository: &Repository,
    status: &Status,
) -> Result<BTreeMap<String, Nested>, Refusal> {
    look_inside_at(repository, status, 1, &AtomicUsize::new(0)).await
}

async fn look_inside_at(
    repository: &Repository,
    status: &Status,
    depth: usize,
    opened: &AtomicUsize,
) -> Result<BTreeMap<String, Nested>, Refusal> {
    let untracked = status.changes.iter().filter_map(|it| it.path.strip_suffix('/'));
    let untracked = Vec::from_iter(untracked.map(|path| (path.to_owned(), false)));
    let submodules = submodules(repository).await?.into_iter().map(|path| (path, true));
    let look = |(path, is_submodule): (String, bool)| async move {
        let directory = repository.path_of(&path);
        let marker = directory.join(".git");
        let kind = match is_submodule {
            true => Relation::Submodule,
            // A worktree's `.git` is a file that points to the repository.
            false if blocking::run(&directory, move || Ok(marker.is_file())).await == Ok(true) => {
                Relation::Worktree
            }
            false => Relation::Repository,
        };
        let may_open = depth <= MAX_DEPTH && opened.fetch_add(1, Ordering::Relaxed) < MAX_OPENED;
        let inside = if may_open { changed_paths(directory, depth, opened).await } else { None };
        let changed = inside.as_ref().map(BTreeSet::len);
        let paths = inside.into_iter().flatten().take(NAMED_PATHS).collect();
        (path, Nested { kind, moved: false, changed, paths })
    };
    let all = Vec::from_iter(submodules.chain(untracked));
    Ok(stream::iter(all).map(look).buffered(PARALLEL).collect().await)
}

/// `None` if git can't tell, as for a repository of another user. Boxed, since it is recursive.
fn changed_paths(
    directory: std::path::PathBuf,
    depth: usize,
    opened: &AtomicUsize,
) -> BoxFuture<'_, Option<BTreeSet<String>>> {
    async move {
        let inner = Repository::containing(&directory).await.ok();
        let inner = inner.filter(|inner| inner.root == directory)?;
        let status = Status::of_all(&inner).await.ok()?;
        let deeper = look_inside_at(&inner, &status, depth + 1, opened).await.ok()?;
        let deeper = deeper.into_iter().filter(|(_, it)| has_changes(it)).map(|(path, _)| path);
        let own = status.changes.iter().map(|it| it.path.trim_end_matches('/').to_owned());
        Some(own.chain(deeper).collect())
    }
    .boxed()
}

/// Whether a file inside is known to have changed.
pub fn has_changes(nested: &Nested) -> bool {
    nested.changed.is_some_and(|count| count > 0)
}
