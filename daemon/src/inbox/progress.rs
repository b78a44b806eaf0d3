//! How far one upload has come, and a stream's right to take it further.

use std::{
    mem,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Instant, SystemTime},
};

use parking_lot::{Mutex, MutexGuard};
use tokio_util::sync::CancellationToken;
use transom_spec::wire::Refusal;

use super::{Inbox, PartialFile};

/// What the inbox has of an upload.
#[derive(Default)]
pub enum Progress {
    /// Nothing has been opened yet, or a write has failed.
    #[default]
    Empty,
    Partial {
        file: PartialFile,
        written: u64,
        written_at: Instant,
    },
    /// `modified` tells this file from a later one that has taken its name.
    Finished {
        path: PathBuf,
        modified: Option<SystemTime>,
    },
}

/// As much of a [`Progress`] as decides how long it is kept.
pub enum Stage {
    Empty,
    Partial { written_at: Instant },
    Finished,
}

/// One stream's right to write an upload. It lasts until it is dropped or revoked.
pub struct Claim(Writer);

/// Writes under a [`Claim`], which it can outlive on a blocking thread. Its methods block.
#[derive(Clone)]
pub struct Writer {
    progress: Arc<Mutex<Progress>>,
    size: u64,
    revoked: CancellationToken,
}

/// Why a stream has ended before its file was whole.
pub enum Stopped {
    /// Whatever has arrived stays, if the upload is resumable.
    Interrupted,
    /// Nothing is left of the upload.
    Failed(Refusal),
}

impl Progress {
    /// The stage that the upload is at.
    pub fn stage(&self) -> Stage {
        match *self {
            Self::Empty => Stage::Empty,
            Self::Partial { written_at, .. } => Stage::Partial { written_at },
            Self::Finished { .. } => Stage::Finished,
        }
    }
}

impl Claim {
    /// For an upload that can't be resumed: dropping the claim deletes its partial file.
    pub fn sole(size: u64) -> Self {
        Self::new(Arc::default(), size)
    }

    pub(super) fn new(progress: Arc<Mutex<Progress>>, size: u64) -> Self {
        Self(Writer { progress, size, revoked: CancellationToken::new() })
    }

    /// The size of the whole file.
    pub fn size(&self) -> u64 {
        self.0.size
    }

    /// Cancelled when the upload is discarded, or another stream claims it.
    pub fn revoked(&self) -> &CancellationToken {
        &self.0.revoked
    }

    /// The means to write, for a blocking thread.
    pub fn writer(&self) -> Writer {
        self.0.clone()
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.0.revoked.cancel();
    }
}

impl Writer {
    /// Returns how many bytes have arrived. If there is no file, also because somebody has deleted
    /// it, this makes one for what the sender calls `hint`.
    pub fn open(&self, inbox: &Inbox, hint: String) -> Result<u64, Stopped> {
        let mut progress = self.lock()?;
        match &*progress {
            Progress::Partial { file, written, .. } if file.exists() => return Ok(*written),
            Progress::Finished { path, modified: at @ Some(_) } if modified(path) == *at => {
                return Ok(self.size);
            }
            _ => *progress = Progress::Empty,
        }
        let file = inbox.create(hint, self.size)?;
        *progress = Progress::Partial { file, written: 0, written_at: Instant::now() };
        Ok(0)
    }

    /// Appends `bytes`. A failure deletes the file, since it may hold a part of them.
    pub fn write(&self, bytes: &[u8]) -> Result<(), Stopped> {
        let mut progress = self.lock()?;
        let Progress::Partial { file, written, written_at } = &mut *progress else {
            return Err(Stopped::Interrupted);
        };
        let result = file.write(bytes);
        (*written, *written_at) = (*written + bytes.len() as u64, Instant::now());
        Ok(result.inspect_err(|_| *progress = Progress::Empty)?)
    }

    /// Gives the whole file its name, unless it has one already, and returns its path.
    pub fn finish(&self) -> Result<PathBuf, Stopped> {
        let mut progress = self.lock()?;
        let (path, modified) = match mem::take(&mut *progress) {
            Progress::Empty => return Err(Stopped::Interrupted),
            Progress::Partial { file, .. } => {
                file.finish().map(|it| (it.clone(), modified(&it)))?
            }
            Progress::Finished { path, modified } => (path, modified),
        };
        *progress = Progress::Finished { path: path.clone(), modified };
        Ok(path)
    }

    /// Checks the claim with the lock held, so that the next claim sees all that this one wrote.
    fn lock(&self) -> Result<MutexGuard<'_, Progress>, Stopped> {
        let progress = self.progress.lock();
        if self.revoked.is_cancelled() { Err(Stopped::Interrupted) } else { Ok(progress) }
    }
}

impl From<Refusal> for Stopped {
    fn from(refusal: Refusal) -> Self {
        Self::Failed(refusal)
    }
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}
