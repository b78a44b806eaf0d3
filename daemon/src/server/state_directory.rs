//! Watches the daemon's state directory: does its upkeep every second, and notices a removal.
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

use crate::home::Home;

const BETWEEN_ROUNDS: Duration = Duration::from_secs(1);

/// The paths of the daemon's lock and socket, with the files that they named at its start.
pub struct OwnFiles([(PathBuf, FileId); 2]);

/// A device and an inode. The daemon holds both files open, so no other file gets their numbers.
type FileId = (u64, u64);

impl OwnFiles {
    /// Notes the files that are there now.
    pub fn note(home: &Home) -> io::Result<Self> {
        // The socket's real path. Its short path may lead through a link in /tmp, whose removal by
        // a cleaner does no harm, since any command restores it.
        let (lock, socket) = (home.daemon_lock_path(), home.root().join("run/daemon.sock"));
        let (lock_id, socket_id) = (file_id(&lock)?, file_id(&socket)?);
        Ok(Self([(lock, lock_id), (socket, socket_id)]))
    }

    /// Whether either was deleted or replaced. An I/O error doesn't count, since it may pass.
    pub fn are_gone(&self) -> bool {
        self.0.iter().any(|(path, noted)| match file_id(path) {
            Ok(found) => found != *noted,
            Err(error) => matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory),
        })
    }
}

/// Calls `upkeep` every second, and returns when the files are gone.
pub async fn watch(files: Arc<OwnFiles>, upkeep: impl Fn() + Clone + Send + 'static) {
    loop {
        sleep(BETWEEN_ROUNDS).await;
        let (files, upkeep) = (files.clone(), upkeep.clone());
        // Nothing is written into a directory that may be another daemon's by now.
        let round = spawn_blocking(move || (!files.are_gone()).then(upkeep));
        if matches!(round.await, Ok(None)) {
            return;
        }
    }
}

fn file_id(path: &Path) -> io::Result<FileId> {
    fs::metadata(path).map(|found| (found.dev(), found.ino()))
}
