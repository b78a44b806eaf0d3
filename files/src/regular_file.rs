//! Opens regular files and nothing else: opening a FIFO or a device can block, or have effects.

use std::{
    fs::{File, Metadata},
    io::{self, ErrorKind},
    os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt},
    path::{Path, PathBuf},
};

use bytes::Bytes;
use nix::fcntl::OFlag;
use transom_spec::wire::Refusal;

use super::refusals;

/// An open regular file.
pub struct RegularFile {
    /// With symlinks resolved.
    pub path: PathBuf,
    /// Taken from the descriptor, at opening.
    pub metadata: Metadata,
    file: File,
    /// The last read's buffer. Zeroing a new one for each block takes a tenth of a search's time.
    buffer: Bytes,
}

impl RegularFile {
    pub fn open(asked: &Path) -> Result<Self, Refusal> {
        let refuse = |error| refusals::from_io(asked, &error);
        // A link in /proc can lead to a file that has no name any more.
        let path = asked.canonicalize().unwrap_or_else(|_| asked.to_owned());
        // Merely opening a FIFO would release a writer that waits on it.
        refusals::unless_regular(asked, &path.metadata().map_err(refuse)?)?;
        let flags = OFlag::O_NONBLOCK | OFlag::O_NOCTTY;
        let file = File::options().read(true).custom_flags(flags.bits()).open(&path);
        let file = file.map_err(refuse)?;
        // The name may have been swapped since the first look.
        let metadata = file.metadata().map_err(refuse)?;
        refusals::unless_regular(asked, &metadata)?;
        Ok(Self { path, metadata, file, buffer: Bytes::new() })
    }

    /// Gives fewer than `length` bytes only at the end of the file, or just ahead of an error.
    pub fn read(&mut self, offset: u64, length: usize) -> io::Result<Bytes> {
        let mut block = std::mem::take(&mut self.buffer).try_into_mut().unwrap_or_default();
        block.resize(length, 0);
        let mut filled = 0;
        while filled < length {
            match self.file.read_at(&mut block[filled..], offset + filled as u64) {
                Ok(0) => break,
                Ok(count) => filled += count,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) if filled == 0 => return Err(error),
                Err(_) => break,
            }
        }
        self.buffer = block.freeze();
        Ok(self.buffer.slice(..filled))
    }

    /// Another descriptor of the same open file.
    pub fn duplicate(&self) -> io::Result<File> {
        self.file.try_clone()
    }

    /// A text that changes with the file's device, inode, size or modification time.
    pub fn etag(&self) -> String {
        let file = &self.metadata;
        let (seconds, nanoseconds) = (file.mtime(), file.mtime_nsec());
        format!("{:x}-{:x}-{:x}-{seconds:x}-{nanoseconds:x}", file.dev(), file.ino(), file.len())
    }

    pub fn is_same_file(&self, other: &Metadata) -> bool {
        (self.metadata.dev(), self.metadata.ino()) == (other.dev(), other.ino())
    }
}
