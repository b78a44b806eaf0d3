//! The private directory that uploads arrive in.

mod names;
mod progress;
mod resumable;

use std::{
    fs::{self, DirBuilder},
    io::{self, ErrorKind, Write},
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use nix::{
    errno::Errno,
    sys::statvfs::{FsFlags, statvfs},
};
use parking_lot::Mutex;
use tempfile::NamedTempFile;
use transom_spec::{
    limits,
    wire::{ErrorCode, Refusal},
};

use self::resumable::ResumableUploads;
pub use self::{
    progress::{Claim, Stopped, Writer},
    resumable::UploadKey,
};

/// How the names of unfinished uploads begin. No finished one begins with a dot.
const PARTIAL: &str = ".partial-";
const BETWEEN_SWEEPS: Duration = Duration::from_secs(3600);

/// The directory of uploads, which is bounded in size and forgets old files.
pub struct Inbox {
    directory: PathBuf,
    /// Held from measuring the free room until a new file has claimed it.
    reserving: Mutex<()>,
    resumable: Mutex<ResumableUploads>,
}

/// An upload that is being written. Dropping it deletes the file.
pub struct PartialFile {
    file: NamedTempFile,
    /// What the sender calls the file.
    hint: String,
    directory: PathBuf,
}

impl Inbox {
    /// Deletes the uploads that an earlier daemon left unfinished.
    pub fn open(directory: PathBuf) -> Self {
        let inbox = Self { directory, reserving: Mutex::default(), resumable: Mutex::default() };
        for entry in inbox.entries() {
            if entry.file_name().as_encoded_bytes().starts_with(PARTIAL.as_bytes()) {
                let _ = fs::remove_file(entry.path());
            }
        }
        inbox
    }

    /// Takes a resumable upload over from whichever stream has it, or begins it. Doesn't block.
    pub fn claim(&self, key: UploadKey, size: u64) -> Result<Claim, Refusal> {
        self.resumable.lock().claim(key, size, Instant::now())
    }

    /// Forgets a resumable upload, and deletes its file unless that is finished.
    pub fn discard(&self, key: &UploadKey) {
        self.resumable.lock().remove(key);
    }

    /// Deletes the files that are past the age limit, now and every hour.
    pub async fn sweep_hourly(self: Arc<Self>) {
        loop {
            let inbox = self.clone();
            let _ = tokio::task::spawn_blocking(move || inbox.sweep()).await;
            tokio::time::sleep(BETWEEN_SWEEPS).await;
        }
    }

    /// Deletes the files that are past the age limit, and returns the total size of the others.
    fn sweep(&self) -> u64 {
        self.resumable.lock().forget_old(Instant::now());
        let size_if_kept = |entry: fs::DirEntry| {
            let metadata = entry.metadata().ok().filter(fs::Metadata::is_file)?;
            let age = metadata.modified().ok()?.elapsed().unwrap_or(Duration::ZERO);
            let deleted = age > limits::INBOX_AGE && fs::remove_file(entry.path()).is_ok();
            (!deleted).then_some(metadata.len())
        };
        self.entries().filter_map(size_if_kept).sum()
    }

    /// Makes the file for an upload of `size` bytes that its sender calls `hint`, if there is room.
    /// Interrupted uploads, which may never be resumed, give up theirs.
    fn create(&self, hint: String, size: u64) -> Result<PartialFile, Refusal> {
        let file = match self.reserve(size) {
            Err(refusal) if refusal.code == ErrorCode::NoSpace => {
                self.resumable.lock().forget_interrupted(Instant::now());
                self.reserve(size)
            }
            reserved => reserved,
        }?;
        Ok(PartialFile { file, hint, directory: self.directory.clone() })
    }

    fn reserve(&self, size: u64) -> Result<NamedTempFile, Refusal> {
        if size > limits::UPLOAD {
            let msg = format!("An upload may have at most {} MiB.", limits::UPLOAD >> 20);
            return Err(Refusal::new(ErrorCode::TooLarge, msg));
        }
        let refusal = |error| refusal(&self.directory, error);
        let _reserving = self.reserving.lock();
        match DirBuilder::new().recursive(true).mode(0o700).create(&self.directory) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                return Err(refusal(ErrorKind::NotADirectory.into()));
            }
            made => made.map_err(refusal)?,
        }
        if self.sweep().saturating_add(size) > limits::INBOX {
            let (gibibytes, directory) = (limits::INBOX >> 30, self.directory.display());
            let msg = format!("The inbox holds at most {gibibytes} GiB. Make room in {directory}.");
            return Err(Refusal::new(ErrorCode::NoSpace, msg));
        }
        // Checked now, so that a phone doesn't send a file that can't be saved.
        let disk = statvfs(&self.directory).map_err(|errno| refusal(errno.into()))?;
        if disk.flags().contains(FsFlags::ST_RDONLY) {
            return Err(refusal(Errno::EROFS.into()));
        }
        if u128::from(disk.blocks_available()) * u128::from(disk.fragment_size()) < size.into() {
            return Err(refusal(ErrorKind::StorageFull.into()));
        }
        let file = NamedTempFile::with_prefix_in(PARTIAL, &self.directory).map_err(refusal)?;
        // At its full length, it counts against the room that the next upload finds.
        file.as_file().set_len(size).map_err(refusal)?;
        Ok(file)
    }

    fn entries(&self) -> impl Iterator<Item = fs::DirEntry> {
        self.directory.read_dir().into_iter().flatten().flatten()
    }
}

impl PartialFile {
    /// False if somebody has deleted it.
    fn exists(&self) -> bool {
        self.file.path().exists()
    }

    /// Appends `bytes`.
    fn write(&mut self, bytes: &[u8]) -> Result<(), Refusal> {
        self.file.as_file_mut().write_all(bytes).map_err(|error| refusal(&self.directory, error))
    }

    /// Renames the file to the first of its possible names that is free, and returns its path.
    fn finish(self) -> Result<PathBuf, Refusal> {
        let refusal = |error| refusal(&self.directory, error);
        self.file.as_file().sync_all().map_err(refusal)?;
        let mut file = self.file;
        for name in names::candidates(&self.hint) {
            let path = file.path().with_file_name(name);
            match file.persist_noclobber(&path) {
                Ok(_) => return Ok(path),
                Err(taken) if taken.error.kind() == ErrorKind::AlreadyExists => file = taken.file,
                Err(failure) => return Err(refusal(failure.error)),
            }
        }
        unreachable!("the candidates never end")
    }
}

fn refusal(directory: &Path, error: io::Error) -> Refusal {
    let (code, cause) = match error.kind() {
        ErrorKind::StorageFull => (ErrorCode::NoSpace, "the computer's disk is full".into()),
        ErrorKind::QuotaExceeded => (ErrorCode::NoSpace, "your disk quota is used up".into()),
        _ => (ErrorCode::Failed, error.to_string()),
    };
    Refusal::new(code, format!("The file can't be saved in {}: {cause}.", directory.display()))
}
