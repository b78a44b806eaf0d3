//! The error codes and sentences with which a path is refused.

use std::{
    fs::Metadata,
    io::{self, ErrorKind},
    os::unix::fs::FileTypeExt,
    path::Path,
};

use nix::errno::Errno;
use transom_spec::wire::{ErrorCode, Refusal};

/// `complaint` is the rest of a sentence that begins with the path.
pub fn about(path: &Path, code: ErrorCode, complaint: &str) -> Refusal {
    Refusal::new(code, format!("{} {complaint}.", quoted(path)))
}

/// The refusal for a failed system call on `path`.
pub fn from_io(path: &Path, error: &io::Error) -> Refusal {
    let (code, complaint) = match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => (ErrorCode::NotFound, "doesn't exist"),
        // A file's own mode gives EACCES. This one comes from the privacy settings.
        _ if cfg!(target_os = "macos") && error.raw_os_error() == Some(Errno::EPERM as i32) => (
            ErrorCode::Denied,
            "is protected by macOS. On the Mac, allow transom in System Settings, under Privacy & \
             Security: in Files & Folders, or in Full Disk Access",
        ),
        ErrorKind::PermissionDenied => (ErrorCode::Denied, "can't be read: permission denied"),
        ErrorKind::InvalidFilename => (ErrorCode::BadPath, "is too long a name"),
        _ if error.raw_os_error() == Some(Errno::ELOOP as i32) => {
            (ErrorCode::BadPath, "leads into a loop of symbolic links")
        }
        _ => return about(path, ErrorCode::Failed, &format!("can't be read: {}", cause(error))),
    };
    about(path, code, complaint)
}

/// Refuses anything but a regular file.
pub fn unless_regular(path: &Path, metadata: &Metadata) -> Result<(), Refusal> {
    let (code, complaint) = match metadata.file_type() {
        kind if kind.is_file() => return Ok(()),
        kind if kind.is_dir() => (ErrorCode::IsDir, "is a directory"),
        kind if kind.is_fifo() => (ErrorCode::Unsupported, "is a pipe, not a file"),
        kind if kind.is_socket() => (ErrorCode::Unsupported, "is a socket, not a file"),
        _ => (ErrorCode::Unsupported, "is a device, not a file"),
    };
    Err(about(path, code, complaint))
}

/// Refuses to follow a gzipped file, whose unpacked end is too costly to poll.
pub fn unless_followable(path: &Path, follow: bool, gunzip: bool) -> Result<(), Refusal> {
    let refusal = || about(path, ErrorCode::Unsupported, "is gzipped, and can't be followed");
    if follow && gunzip { Err(refusal()) } else { Ok(()) }
}

/// The system's words for `error`, without its number.
pub fn cause(error: &io::Error) -> String {
    let described = |number| Errno::from_raw(number).desc().to_owned();
    error.raw_os_error().map_or_else(|| error.to_string(), described)
}

/// The path in quotes, short enough for a phone's screen and with no control characters.
fn quoted(path: &Path) -> String {
    const SHOWN_CHARS: usize = 200;

    let text = path.to_string_lossy();
    let hidden = text.chars().count().saturating_sub(SHOWN_CHARS);
    let printable = |c: char| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c };
    let tail: String = text.chars().skip(hidden).map(printable).collect();
    format!("“{}{tail}”", if hidden > 0 { "…" } else { "" })
}
