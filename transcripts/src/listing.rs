//! What both agents' lists of stored conversations need.

use std::{
    cmp::Reverse,
    fs,
    path::{Path, PathBuf},
    time::{SystemTime, UNIX_EPOCH},
};

use crate::rows::{Row, Rows};

/// How much of each end of a transcript is searched for its first prompt and its title.
const END_BYTES: u64 = 1024 * 1024;

/// A transcript's file, and when it last changed.
pub struct Stored {
    pub path: PathBuf,
    pub modified: SystemTime,
}

/// The `.jsonl` files in `folder` and up to `depth` levels below it, newest first.
pub fn transcripts_in(folder: &Path, depth: usize) -> Vec<Stored> {
    let mut found = Vec::new();
    let mut folders = vec![(folder.to_owned(), depth)];
    while let Some((folder, depth)) = folders.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let path = entry.path();
            if path.extension().is_some_and(|it| it == "jsonl") {
                let modified = entry.metadata().and_then(|it| it.modified());
                found.extend(modified.map(|modified| Stored { path, modified }));
            } else if depth > 0 {
                folders.push((path, depth - 1));
            }
        }
    }
    found.sort_by_key(|it| Reverse(it.modified));
    found
}

pub fn first_rows(rows: &Rows) -> impl Iterator<Item = Row> {
    rows.after(0).map_while(Result::ok).take_while(|row| row.start < END_BYTES)
}

/// Newest first.
pub fn last_rows(rows: &Rows) -> impl Iterator<Item = Row> {
    let end = rows.boundary_before(u64::MAX).unwrap_or(0);
    rows.before(end).map_while(Result::ok).take_while(move |row| end - row.end < END_BYTES)
}

/// Whether a command line can take `id` as it is: a shell leaves it alone, and it is no option.
pub fn is_plain_id(id: &str) -> bool {
    let has_plain_bytes = id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    has_plain_bytes && (1..=64).contains(&id.len()) && !id.starts_with('-')
}

/// `directory` as an agent that runs in it sees it, without symlinks.
pub fn real_path(directory: &Path) -> PathBuf {
    directory.canonicalize().unwrap_or_else(|_| directory.components().collect())
}

pub fn unix_ms(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64)
}
