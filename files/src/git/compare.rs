//! `compare`: the files that differ in a working tree, a commit or a branch.
//!
//! Listing names is quick however much has changed, while counting lines reads every file. So the
//! names are listed first, and the entries are completed and sent in batches, the first one small.

use std::{collections::BTreeMap, time::Duration};

use tokio::time::sleep;
use transom_spec::{
    limits, text,
    wire::{
        ErrorCode, Refusal,
        files::{Area, ChangeStatus},
        review::{
            Compare, Comparison, Entry, FileSides, Nested, ObjectId, Relation, Side, Summary,
        },
    },
};

use super::{
    change::{Change, Object, parse_raw},
    details::{self, Listed},
    diff::{DIFF, side_arguments, sides_of},
    history, nested,
    readiness::operation,
    repository::{LIST_OUTPUT, Repository},
    status::Status,
};
use crate::{BaseDirs, OpenRead, paths};

/// Entries in the first batch: more than a screen shows.
const FIRST_BATCH: usize = 32;
/// A client asks for the first diffs when it has the first batch. Until they are on their way, the
/// rest of a long list would only take the link and the processor from them.
const AFTER_FIRST_BATCH: Duration = Duration::from_millis(200);
/// The most entries in a later batch, and the most bytes of their paths, which git is given as
/// arguments.
const BATCH: usize = 400;
const BATCH_PATH_BYTES: usize = 48 << 10;

/// Streams an [`Entry`] for each file that differs.
pub async fn compare(dirs: BaseDirs, request: Compare) -> Result<OpenRead<Summary>, Refusal> {
    let repository = Repository::named(&dirs, request.repository.root).await?;
    let listing = async {
        match &request.comparison {
            Comparison::Working => list_working(&repository).await,
            Comparison::Commit { commit } => list_commit(&repository, commit).await,
            Comparison::Branch { base } => list_branch(&repository, base.clone()).await,
        }
    };
    let ((mut summary, mut files), operation) = tokio::try_join!(listing, operation(&repository))?;
    if files.len() > limits::CHANGED_FILES {
        cut_to_limit(&mut summary, &mut files);
    }
    // A stable sort, so the staged part of a file stays ahead of the unstaged one.
    files.sort_by(|a, b| a.entry.file.path.cmp(&b.entry.file.path));
    let root = paths::to_text(&repository.root);
    let summary = Summary { root, total: files.len(), operation, ..summary };
    Ok(OpenRead::with_task(summary, move |lines| async move {
        let mut most = FIRST_BATCH;
        while !files.is_empty() {
            let batch = Vec::from_iter(files.drain(..batch_length(&files, most)));
            lines.send(&details::complete(&repository, batch).await?).await;
            if most == FIRST_BATCH && !files.is_empty() {
                sleep(AFTER_FIRST_BATCH).await;
            }
            most = BATCH;
        }
        Ok(())
    }))
}

/// Untracked files go first, so that a folder which nobody has ignored hides no real change.
fn cut_to_limit(summary: &mut Summary, files: &mut Vec<Listed>) {
    let is_staged = |it: &Listed| it.entry.area == Some(Area::Staged);
    files.sort_by_key(|it| (!is_staged(it), it.entry.area == Some(Area::Untracked)));
    summary.truncated = true;
    if files.drain(limits::CHANGED_FILES..).any(|it| is_staged(&it)) {
        // Without the digest, nobody can commit files that they were never shown.
        summary.staged = None;
    }
}

type Listing = (Summary, Vec<Listed>);

async fn list_working(repository: &Repository) -> Result<Listing, Refusal> {
    let status = Status::of_all(repository).await?;
    let inside = nested::look_inside(repository, &status).await?;
    let list = |change: &Change| {
        let path = change.path.trim_end_matches('/').to_owned();
        let area = change.area.unwrap_or(Area::Unstaged);
        listed(change, sides_of(path, area, Some(change), status.head.as_ref()), &inside)
    };
    let mut files = Vec::from_iter(status.changes.iter().map(list));
    // Git was told to ignore the files in submodules, so it lists only those whose commit changed.
    for (path, nested) in inside.iter().filter(|(_, nested)| nested::has_changes(nested)) {
        let is_it = |it: &Listed| it.entry.file.path == *path && it.entry.file.new == Side::Working;
        if !files.iter().any(is_it) {
            let mut file = list(&Change {
                path: path.clone(),
                from: None,
                status: ChangeStatus::Modified,
                area: Some(Area::Unstaged),
                old: Object::default(),
                new: Object::default(),
            });
            file.entry.nested = Some(nested.clone());
            files.push(file);
        }
    }
    let staged = Some(status.staged_digest());
    let (branch, truncated) = (status.branch, status.truncated);
    Ok((Summary { branch, truncated, staged, ..Summary::default() }, files))
}

async fn list_commit(repository: &Repository, name: &str) -> Result<Listing, Refusal> {
    let commit = history::commit(repository, &existing(repository, name).await?).await?;
    let old = commit.parent.map_or(Side::Empty, Side::Commit);
    let (summary, files) = list_between(repository, old, commit.info.id.clone()).await?;
    Ok((Summary { commit: Some(commit.info), ..summary }, files))
}

async fn list_branch(repository: &Repository, base: Option<String>) -> Result<Listing, Refusal> {
    let head = existing(repository, "HEAD").await?;
    let base = match base {
        Some(base) => base,
        None => history::default_base(repository).await?.ok_or_else(|| {
            not_found("There is no other main branch to compare this one with. Choose a base.")
        })?,
    };
    let tip = existing(repository, &base).await?;
    let find_fork = ["merge-base", tip.as_str(), head.as_str()];
    let (fork, ahead) = tokio::try_join!(
        repository.line(&find_fork),
        history::commits_beyond(repository, tip.as_str())
    )?;
    let unrelated = |_| not_found(format!("This branch shares no commit with {}.", quoted(&base)));
    let fork = Side::Commit(fork.parse().map_err(unrelated)?);
    let (summary, files) = list_between(repository, fork, head).await?;
    Ok((Summary { base: Some(base), ahead: Some(ahead), ..summary }, files))
}

async fn list_between(
    repository: &Repository,
    old: Side,
    new: ObjectId,
) -> Result<Listing, Refusal> {
    let new = Side::Commit(new);
    let sides = side_arguments(repository, &old, &new).await?;
    let mut arguments = [&DIFF[..], &["--raw", "-z", "--no-abbrev", "--find-renames"]].concat();
    arguments.extend(sides.iter().map(String::as_str).chain(["--"]));
    let (output, branch) = tokio::try_join!(
        repository.git(&arguments, LIST_OUTPUT),
        history::current_branch(repository)
    )?;
    let list = |change: &Change| {
        let (path, from) = (change.path.clone(), change.from.clone());
        let sides = FileSides { path, from, old: old.clone(), new: new.clone() };
        listed(change, sides, &BTreeMap::new())
    };
    let summary = Summary { branch, truncated: output.truncated, ..Summary::default() };
    Ok((summary, parse_raw(&output.text()).iter().map(list).collect()))
}

/// The part of an entry that git's list gives. `inside` has the repositories in the working tree.
fn listed(change: &Change, file: FileSides, inside: &BTreeMap<String, Nested>) -> Listed {
    let moved = change.mode() == Object::SUBMODULE;
    let unseen = || Nested { kind: Relation::Submodule, moved, changed: None, paths: Vec::new() };
    let nested = (moved || change.path.ends_with('/')).then(|| {
        let seen = inside.get(&file.path).filter(|_| file.new == Side::Working);
        seen.map_or_else(unseen, |seen| Nested { moved, ..seen.clone() })
    });
    let entry = Entry {
        file,
        status: change.status,
        area: change.area,
        old_blob: change.old.blob(),
        new_blob: change.new.blob(),
        version: String::new(),
        added: None,
        removed: None,
        opaque: None,
        generated: false,
        symlink: change.mode() == Object::SYMLINK,
        filter: None,
        nested,
    };
    Listed { entry, old: change.old.clone(), new: change.new.clone() }
}

fn batch_length(files: &[Listed], most: usize) -> usize {
    let mut bytes = 0;
    let has_room = |it: &&Listed| {
        let had_room = bytes < BATCH_PATH_BYTES;
        bytes += it.entry.file.path.len() + it.entry.file.from.as_ref().map_or(0, String::len);
        had_room
    };
    files.iter().take(most).take_while(has_room).count()
}

async fn existing(repository: &Repository, name: &str) -> Result<ObjectId, Refusal> {
    if let Some(id) = history::resolve(repository, name).await? {
        return Ok(id);
    }
    Err(match history::resolve(repository, "HEAD").await? {
        None => not_found("This repository has no commits yet."),
        Some(_) => not_found(format!("There is no commit or branch {}.", quoted(name))),
    })
}

fn quoted(name: &str) -> String {
    format!("“{}”", text::label(name))
}

fn not_found(msg: impl Into<String>) -> Refusal {
    Refusal::new(ErrorCode::NotFound, msg)
}
