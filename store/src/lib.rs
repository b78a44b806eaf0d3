//! Stored files: JSON with a format version, private to the user, and replaced atomically.
#![warn(missing_docs)]

use std::{
    fs,
    io::{self, Write},
    os::unix::fs::OpenOptionsExt,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use zeroize::Zeroizing;

/// The content of a stored file. It must serialise as a JSON object with no `version` field.
pub trait Stored: Serialize + DeserializeOwned {
    /// The format version that is written. A file with a higher one is refused.
    const VERSION: u32;
}

/// Why a file could not be loaded or saved, as a sentence for the user.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// The file exists, but could not be read.
    #[error("could not read {path}: {cause}")]
    Read {
        /// The file.
        path: PathBuf,
        /// The operating system's error.
        cause: io::Error,
    },
    /// The file could not be replaced.
    #[error("could not write {path}: {cause}")]
    Write {
        /// The file.
        path: PathBuf,
        /// The operating system's error.
        cause: io::Error,
    },
    /// The file is not the JSON that was expected. The parser's own message is left out, since it
    /// could quote a secret.
    #[error("{path} is damaged at line {line}; repair it, or move it away to start afresh")]
    Damaged {
        /// The file.
        path: PathBuf,
        /// The line at which parsing failed.
        line: usize,
    },
    /// The file has no `version` field.
    #[error("{path} lacks its format version; add `\"version\": {ours}`")]
    Unversioned {
        /// The file.
        path: PathBuf,
        /// The version that this release writes.
        ours: u32,
    },
    /// A later release wrote the file.
    #[error("{path} has format version {found}, from a newer Transom; upgrade this one")]
    Newer {
        /// The file.
        path: PathBuf,
        /// The version in the file.
        found: u32,
    },
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    content: T,
}

/// Reads a file, and gives `None` only if it doesn't exist. After an error, don't save over the
/// file: the user may be able to repair it.
pub fn load<T: Stored>(path: &Path) -> Result<Option<T>, StoreError> {
    #[derive(Deserialize)]
    struct Header {
        version: Option<u32>,
    }

    let text = match fs::read_to_string(path) {
        Ok(text) => Zeroizing::new(text),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
        Err(cause) => return Err(StoreError::Read { path: path.into(), cause }),
    };
    let json = text.trim_start_matches('\u{feff}');
    let damaged =
        |error: serde_json::Error| StoreError::Damaged { path: path.into(), line: error.line() };
    let Header { version } = serde_json::from_str(json).map_err(damaged)?;
    let version = version.ok_or(StoreError::Unversioned { path: path.into(), ours: T::VERSION })?;
    if version > T::VERSION {
        return Err(StoreError::Newer { path: path.into(), found: version });
    }
    serde_json::from_str(json).map(Some).map_err(damaged)
}

/// Writes `content` with its format version, through [`replace`].
pub fn save<T: Stored>(path: &Path, content: &T) -> Result<(), StoreError> {
    let write = || {
        let versioned = Versioned { version: T::VERSION, content };
        let json = Zeroizing::new(serde_json::to_vec_pretty(&versioned)?);
        replace(path, &[&json, b"\n"])
    };
    write().map_err(|cause| StoreError::Write { path: path.into(), cause })
}

/// Replaces a file with the concatenation of `parts`, readable only by the user. After a crash the
/// file is whole: either the old one or the new one.
pub fn replace(path: &Path, parts: &[&[u8]]) -> io::Result<()> {
    let directory = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    // The errors of `NamedTempFile`'s own methods would name a file that the user never sees.
    let create =
        |path: &Path| fs::File::options().write(true).create_new(true).mode(0o600).open(path);
    let mut file = tempfile::Builder::new().make_in(directory, create)?;
    for part in parts {
        file.as_file_mut().write_all(part)?;
    }
    file.as_file().sync_all()?;
    file.persist(path)?;
    fs::File::open(directory)?.sync_all()
}
