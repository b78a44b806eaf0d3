//! A walk through a project that respects ignore files and ends on time.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use ignore::{DirEntry, Walk, WalkBuilder};
use parking_lot::Mutex;
use transom_spec::{limits, wire::Refusal};

use super::blocking;

/// Calls `visit` for each of the `entries` below `root`, with its path relative to that. Gives back
/// `findings`, and whether the walk was complete. It returns on time even if the walk hangs in a
/// dead mount.
pub async fn walk<T: Default + Send + 'static>(
    root: PathBuf,
    entries: impl FnOnce(&Path) -> Walk + Send + 'static,
    findings: T,
    mut visit: impl FnMut(&Findings<T>, &Path, &DirEntry) + Send + 'static,
) -> Result<(T, bool), Refusal> {
    let findings = Findings(Arc::new(Mutex::new(findings)));
    let shared = Findings(findings.0.clone());
    let walking = blocking::run(("walk", root.clone()), move || {
        for entry in entries(&root).skip(1).flatten() {
            if shared.is_abandoned() {
                break;
            }
            visit(&shared, entry.path().strip_prefix(&root).unwrap_or(entry.path()), &entry);
        }
        Ok(())
    });
    let complete = tokio::time::timeout(limits::SEARCH_TIME, walking).await.ok().transpose()?;
    Ok((findings.update(std::mem::take), complete.is_some()))
}

/// What counts as a project's files: hidden ones too, but not `.git`, and ignored ones on request.
pub fn project_entries(root: &Path, with_ignored: bool) -> WalkBuilder {
    let mut entries = WalkBuilder::new(root);
    entries.standard_filters(!with_ignored).hidden(false).require_git(false);
    entries.filter_entry(|entry| entry.file_name() != ".git");
    entries
}

/// What a walk has found so far.
pub struct Findings<T>(Arc<Mutex<T>>);

impl<T> Findings<T> {
    /// `change` must not touch the file system, or a hang would hold the lock.
    pub fn update<R>(&self, change: impl FnOnce(&mut T) -> R) -> R {
        change(&mut self.0.lock())
    }

    fn is_abandoned(&self) -> bool {
        Arc::strong_count(&self.0) == 1
    }
}

/// Adds `item` to the `limit` least items, which stay sorted.
pub fn keep_least<T: Ord>(least: &mut Vec<T>, item: T, limit: usize) {
    let place = least.partition_point(|kept| *kept < item);
    if place < limit {
        least.insert(place, item);
        least.truncate(limit);
    }
}
