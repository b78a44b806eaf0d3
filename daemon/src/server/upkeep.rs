//! The daemon's watch on its state directory: it retries failed saves, and notices a removal.
//!
//! Commands find the daemon through that directory. Once it is deleted or replaced they would call
//! the daemon stopped, and could neither stop it nor revoke a device. So the daemon stops itself.

use std::{
    fs,
    io::{self, ErrorKind},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use tokio::{task::spawn_blocking, time::sleep};

use crate::{access::Access, home::Home, notify::Notifier};

const BETWEEN_ROUNDS: Duration = Duration::from_secs(1);

/// The daemon's lock and socket, as the files that they were at its start.
pub struct OwnFiles([(PathBuf, FileId); 2]);

/// A device and an inode. The daemon holds both files open, so no other file gets their numbers.
type FileId = (u64, u64);

impl OwnFiles {
    pub fn note(home: &Home) -> io::Result<Self> {
        // Not by the short link in /tmp, which a cleaner may remove and any command restores.
        let (lock, socket) = (home.daemon_lock_path(), home.root().join("run/daemon.sock"));
        let (lock_id, socket_id) = (file_id(&lock)?, file_id(&socket)?);
        Ok(Self([(lock, lock_id), (socket, socket_id)]))
    }

    /// A passing failure of the disk doesn't count.
    pub fn are_gone(&self) -> bool {
        self.0.iter().any(|(path, noted)| match file_id(path) {
            Ok(found) => found != *noted,
            Err(error) => matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory),
        })
    }
}

/// Calls `retry` every second, and returns when the files are gone.
pub async fn run(files: Arc<OwnFiles>, retry: impl Fn() + Clone + Send + 'static) {
    loop {
        sleep(BETWEEN_ROUNDS).await;
        let (files, retry) = (files.clone(), retry.clone());
        // Nothing is written into a directory that may be another daemon's by now.
        let round = spawn_blocking(move || (!files.are_gone()).then(retry));
        if matches!(round.await, Ok(None)) {
            return;
        }
    }
}

/// Stores what is in force but not yet on disk, and gives the first failure.
pub fn save_pending(access: &Access, notifier: &Notifier) -> anyhow::Result<()> {
    let (revocations, subscriptions) = (access.save_revocations(), notifier.save());
    Ok(revocations.and(subscriptions)?)
}

fn file_id(path: &Path) -> io::Result<FileId> {
    fs::metadata(path).map(|found| (found.dev(), found.ino()))
}
