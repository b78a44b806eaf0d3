//! `describeRepository`: what a user can choose to compare.

use transom_spec::wire::{
    Refusal,
    review::{Related, Relation, RepositoryInfo},
};

use super::{
    change::fields,
    history, nested,
    repository::{LIST_OUTPUT, Repository},
};
use crate::{BaseDirs, paths};

/// Working trees in one answer. Even with the longest paths, they fit a message.
const MAX_RELATED: usize = 200;

/// The commits, branches and related working trees of the repository around `root`.
pub async fn describe_repository(
    dirs: BaseDirs,
    root: Option<String>,
) -> Result<RepositoryInfo, Refusal> {
    let repository = &Repository::named(&dirs, root).await?;
    let (branch, commits, branches, superproject, worktrees, submodules) = tokio::try_join!(
        history::current_branch(repository),
        history::recent_commits(repository),
        history::other_branches(repository),
        repository.line(&["rev-parse", "--show-superproject-working-tree"]),
        worktrees(repository),
        nested::submodules(repository),
    )?;
    let root = paths::to_text(&repository.root);
    let superproject = Some(superproject).filter(|path| !path.is_empty());
    let submodules = submodules.iter().map(|path| paths::to_text(&repository.path_of(path)));
    let related = (superproject.into_iter().map(|path| related(path, Relation::Superproject)))
        .chain(worktrees.into_iter().filter(|worktree| worktree.path != root))
        .chain(submodules.map(|path| related(path, Relation::Submodule)))
        .take(MAX_RELATED)
        .collect();
    Ok(RepositoryInfo { root, branch, commits, branches, related })
}

async fn worktrees(repository: &Repository) -> Result<Vec<Related>, Refusal> {
    let list = repository.git(&["worktree", "list", "--porcelain", "-z"], LIST_OUTPUT);
    let (list, own_state) = tokio::join!(list, repository.state_directory());
    // Git before 2.36 has no `-z` here. The rest of the answer is still of use.
    let list = list.map(|output| output.text()).unwrap_or_default();
    // A submodule gives the directory of its state in place of its own working tree.
    let own_state = paths::to_text(&own_state?);
    let mut found = Vec::new();
    for field in fields(&list) {
        match (field.split_once(' ').unwrap_or((field, "")), found.last_mut()) {
            (("worktree", path), _) => found.push(related(path.into(), Relation::Worktree)),
            (("branch", name), Some(last)) => {
                last.branch = name.strip_prefix("refs/heads/").map(str::to_owned);
            }
            // Neither has files to compare.
            (("bare" | "prunable", _), _) => drop(found.pop()),
            _ => {}
        }
    }
    found.retain(|worktree| worktree.path != own_state);
    Ok(found)
}

fn related(path: String, kind: Relation) -> Related {
    Related { path, kind, branch: None }
}
