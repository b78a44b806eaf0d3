//! `stat`: tells which of some paths exist.

use std::{
    fs::{FileType, Metadata},
    os::unix::fs::MetadataExt,
};

use transom_spec::wire::{
    Refusal,
    files::{EntryKind, StatEntry},
};

use super::{BaseDirs, blocking, paths};

/// One entry for each of `texts`, in order. A path that is invalid or unreachable counts as
/// missing.
pub async fn stat(dirs: BaseDirs, texts: Vec<String>) -> Result<Vec<StatEntry>, Refusal> {
    paths::check_count(&texts)?;
    let resolved: Vec<_> = texts.iter().map(|text| dirs.resolve(text).ok()).collect();
    blocking::run(resolved.clone(), move || {
        let found = resolved.into_iter().map(|path| path?.metadata().ok());
        Ok(texts.into_iter().zip(found).map(|(text, found)| entry(text, found.as_ref())).collect())
    })
    .await
}

pub fn kind_of(file_type: FileType) -> EntryKind {
    match file_type {
        kind if kind.is_file() => EntryKind::File,
        kind if kind.is_dir() => EntryKind::Dir,
        _ => EntryKind::Other,
    }
}

fn entry(path: String, metadata: Option<&Metadata>) -> StatEntry {
    StatEntry {
        path,
        exists: metadata.is_some(),
        kind: metadata.map(|metadata| kind_of(metadata.file_type())),
        size: metadata.map(Metadata::len),
        mtime: metadata.map(Metadata::mtime),
    }
}
