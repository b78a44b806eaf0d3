//! `checkSave` and `save`: changes a file whole or not at all, and keeps all else about it.
//!
//! The new content goes to a temporary file, which is then renamed over the old one. That makes a
//! new inode, so whatever belongs to the old one must be copied. A file for which that can't be
//! done is refused, and never written in place, where a full disk could leave half of it.

use std::{
    fs::{File, Metadata},
    io::{self, ErrorKind, Write},
    os::unix::fs::{MetadataExt, fchown},
    path::Path,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use nix::unistd::{AccessFlags, access};
use parking_lot::Mutex;
use ring::digest::{SHA256, digest};
use tempfile::NamedTempFile;
use transom_spec::{
    limits,
    wire::{
        ErrorCode, Refusal,
        write::{Save, SaveOutcome},
    },
};
use xattr::FileExt;

use super::{BaseDirs, blocking, refusals, regular_file::RegularFile};

/// Saves to one file take turns between their last check and their rename, so that the second of
/// two finds the first. A file's inode picks its lock, so that a hung mount holds up few others.
static RENAMING: [Mutex<()>; 64] = [const { Mutex::new(()) }; 64];

/// Refuses a file that [`save`] would refuse. It writes nothing.
pub async fn check_save(dirs: BaseDirs, path: String) -> Result<(), Refusal> {
    let asked = dirs.resolve(&path)?;
    blocking::run(asked.clone(), move || check_replaceable(&RegularFile::open(&asked)?)).await
}

/// Replaces a range of the file's bytes, if it has the content that the client edited.
pub async fn save(dirs: BaseDirs, request: Save) -> Result<SaveOutcome, Refusal> {
    let asked = dirs.resolve(&request.path)?;
    blocking::run(asked.clone(), move || {
        let mut old = RegularFile::open(&asked)?;
        check_replaceable(&old)?;
        let content = read_all(&mut old)?;
        if has_digest(&content, &request.after) {
            return Ok(SaveOutcome::Written);
        }
        if !has_digest(&content, &request.before) {
            return Ok(SaveOutcome::Conflict);
        }
        let new = write_beside(&old, &edited(&content, &request)?)?;

        // Writing took time, in which an agent may have changed or replaced the file.
        let _turn = RENAMING[old.metadata.ino() as usize % RENAMING.len()].lock();
        let mut now = RegularFile::open(&asked)?;
        let is_unchanged = now.path == old.path && same_rights(&now.metadata, &old.metadata);
        if !is_unchanged || read_all(&mut now)? != content {
            return Ok(SaveOutcome::Conflict);
        }
        new.persist(&old.path).map_err(|failure| not_saved(&old.path, &failure.error))?;
        // The rename has happened, so it is no failure if a file system can't sync a directory.
        let _ = File::open(directory_of(&old.path)).and_then(|directory| directory.sync_all());
        Ok(SaveOutcome::Written)
    })
    .await
}

fn check_replaceable(file: &RegularFile) -> Result<(), Refusal> {
    let RegularFile { path, metadata, .. } = file;
    let refuse = |code, complaint: &str| Err(refusals::about(path, code, complaint));
    if metadata.len() > limits::SAVED_FILE as u64 {
        let limit = limits::SAVED_FILE >> 10;
        return refuse(
            ErrorCode::TooLarge,
            &format!("has more than the {limit} KiB that can be edited"),
        );
    }
    // Root may write to anything, but a mode without write bits still means "don't".
    if metadata.permissions().readonly() {
        return refuse(ErrorCode::Denied, "is read-only");
    }
    access(path, AccessFlags::W_OK).map_err(|errno| not_saved(path, &errno.into()))?;
    if access(directory_of(path), AccessFlags::W_OK).is_err() {
        return refuse(ErrorCode::Denied, "is in a read-only folder, so it can't be saved safely");
    }
    let user = nix::unistd::geteuid();
    if !user.is_root() && user.as_raw() != metadata.uid() {
        return refuse(
            ErrorCode::Denied,
            "belongs to another user, and saving would make it yours",
        );
    }
    if metadata.nlink() > 1 {
        return refuse(ErrorCode::Unsupported, "has other hard links, which saving would break");
    }
    Ok(())
}

fn read_all(file: &mut RegularFile) -> Result<Bytes, Refusal> {
    file.read(0, limits::SAVED_FILE + 1).map_err(|error| refusals::from_io(&file.path, &error))
}

fn has_digest(content: &[u8], expected: &str) -> bool {
    hex::encode(digest(&SHA256, content)).eq_ignore_ascii_case(expected)
}

fn edited(content: &[u8], request: &Save) -> Result<Vec<u8>, Refusal> {
    let bad = |msg| Refusal::new(ErrorCode::BadMessage, msg);
    let insert =
        BASE64_STANDARD.decode(&request.insert).map_err(|_| bad("`insert` isn't base64."))?;
    let (head, tail) = (content.split_at_checked(request.offset))
        .and_then(|(head, rest)| Some((head, rest.get(request.remove..)?)))
        .ok_or_else(|| bad("The range is outside the file."))?;
    let result = [head, &insert, tail].concat();
    if result.len() > limits::SAVED_FILE {
        let msg = format!("A file of more than {} KiB can't be saved.", limits::SAVED_FILE >> 10);
        return Err(Refusal::new(ErrorCode::TooLarge, msg));
    }
    has_digest(&result, &request.after)
        .then_some(result)
        .ok_or_else(|| bad("The result isn't `after`."))
}

/// A file with `content` and all else of `old`, synced to the disk. Dropping it deletes it.
fn write_beside(old: &RegularFile, content: &[u8]) -> Result<NamedTempFile, Refusal> {
    let refuse = |error| not_saved(&old.path, &error);
    let new =
        NamedTempFile::with_prefix_in(".transom-", directory_of(&old.path)).map_err(refuse)?;
    let mut file = new.as_file();
    file.write_all(content).map_err(refuse)?;
    copy_rights(old, file).map_err(|error| match error.kind() {
        ErrorKind::PermissionDenied => {
            let complaint = "has an owner, a group or attributes that saving couldn't keep";
            refusals::about(&old.path, ErrorCode::Denied, complaint)
        }
        _ => refuse(error),
    })?;
    file.sync_all().map_err(refuse)?;
    Ok(new)
}

/// The order matters: a change of owner clears setuid bits, and an access list sets the mode.
fn copy_rights(old: &RegularFile, new: &File) -> io::Result<()> {
    let (wanted, given) = (&old.metadata, new.metadata()?);
    if (given.uid(), given.gid()) != (wanted.uid(), wanted.gid()) {
        fchown(new, Some(wanted.uid()), Some(wanted.gid()))?;
    }
    // Access lists are extended attributes, and a new file may inherit one from its directory.
    // Listing fails on a file system that has none.
    let source = old.duplicate()?;
    for name in source.list_xattr().into_iter().chain(new.list_xattr()).flatten() {
        match source.get_xattr(&name)? {
            value if value == new.get_xattr(&name)? => {}
            Some(value) => new.set_xattr(&name, &value)?,
            None => new.remove_xattr(&name)?,
        }
    }
    new.set_permissions(wanted.permissions())?;
    match same_rights(&new.metadata()?, wanted) {
        true => Ok(()),
        false => Err(ErrorKind::PermissionDenied.into()),
    }
}

fn same_rights(a: &Metadata, b: &Metadata) -> bool {
    (a.uid(), a.gid(), a.mode()) == (b.uid(), b.gid(), b.mode())
}

fn directory_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

fn not_saved(path: &Path, error: &io::Error) -> Refusal {
    let (code, cause) = match error.kind() {
        ErrorKind::StorageFull => (ErrorCode::NoSpace, "the disk is full".into()),
        ErrorKind::QuotaExceeded => (ErrorCode::NoSpace, "your disk quota is used up".into()),
        ErrorKind::ReadOnlyFilesystem => (ErrorCode::Denied, "its disk is read-only".into()),
        ErrorKind::PermissionDenied => (ErrorCode::Denied, "you may not write to it".into()),
        _ => (ErrorCode::Failed, refusals::cause(error)),
    };
    refusals::about(path, code, &format!("can't be saved: {cause}"))
}
