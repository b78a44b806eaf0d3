//! Whether a repository is in a state to be staged to or committed to. The caller runs the git that
//! writes, since that one must obey the repository's configuration.

use std::path::PathBuf;

use transom_spec::{
    limits,
    wire::{ErrorCode, Refusal, review::Operation, write::IndexPaths},
};

use super::{repository::Repository, status::Status};
use crate::{BaseDirs, blocking, paths};

/// What git keeps in its directory while an operation waits. A rebase comes first, since it may be
/// in the middle of one of the others.
const MARKERS: [(&str, Operation); 5] = [
    ("rebase-merge", Operation::Rebase),
    ("rebase-apply", Operation::Rebase),
    ("MERGE_HEAD", Operation::Merge),
    ("CHERRY_PICK_HEAD", Operation::CherryPick),
    ("REVERT_HEAD", Operation::Revert),
];

/// The repository's root, and the request's paths as git knows them.
pub async fn ready_to_stage(
    dirs: BaseDirs,
    request: IndexPaths,
) -> Result<(PathBuf, Vec<PathBuf>), Refusal> {
    if !(1..=limits::STAGED_PATHS).contains(&request.paths.len()) {
        let msg = format!("Name from 1 to {} files.", limits::STAGED_PATHS);
        return Err(Refusal::new(ErrorCode::BadPath, msg));
    }
    let repository = at_rest(&dirs, &request.root).await?;
    let relative = |path: &String| repository.relative(path).map(|path| paths::from_text(&path));
    let paths = request.paths.iter().map(relative).collect::<Result<_, _>>()?;
    Ok((repository.root, paths))
}

/// The repository's root, if what is staged there still has the digest `staged`.
pub async fn ready_to_commit(dirs: BaseDirs, root: &str, staged: &str) -> Result<PathBuf, Refusal> {
    let repository = at_rest(&dirs, root).await?;
    let status = Status::of_tracked(&repository).await?;
    let fault = if status.staged().next().is_none() {
        "Nothing is staged."
    } else if status.staged_digest() != staged {
        "The branch or the staged files have changed since you looked. Look again, then commit."
    } else {
        return Ok(repository.root);
    };
    Err(Refusal::new(ErrorCode::Failed, fault))
}

/// What git is in the middle of.
pub async fn operation(repository: &Repository) -> Result<Option<Operation>, Refusal> {
    let list_conflicts = repository.git(&["ls-files", "--unmerged"], 1);
    let (state, conflicts) = tokio::try_join!(repository.state_directory(), list_conflicts)?;
    let marked = blocking::run(state.clone(), move || {
        Ok(MARKERS.into_iter().find(|(name, _)| state.join(name).exists()))
    });
    // `git stash pop` and `git merge --squash` leave conflicts, and no marker.
    let unmarked = (!conflicts.bytes.is_empty()).then_some(Operation::Merge);
    Ok(marked.await?.map(|(_, operation)| operation).or(unmarked))
}

/// Staging would mark a conflict as resolved, and unstaging would drop a change from the merge.
async fn at_rest(dirs: &BaseDirs, root: &str) -> Result<Repository, Refusal> {
    let repository = Repository::containing(&dirs.resolve(root)?).await?;
    let name = match operation(&repository).await? {
        None => return Ok(repository),
        Some(Operation::Merge) => "merge",
        Some(Operation::Rebase) => "rebase",
        Some(Operation::CherryPick) => "cherry-pick",
        Some(Operation::Revert) => "revert",
    };
    let msg = format!("A {name} is in progress. Finish or abort it in a terminal first.");
    Err(Refusal::new(ErrorCode::Busy, msg))
}
