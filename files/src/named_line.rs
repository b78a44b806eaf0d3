//! Checks a file against the line number and the quoted source that were printed with its name.

use std::{path::Path, time::SystemTime};

use transom_spec::wire::names::PrintedName;

use super::regular_file::RegularFile;

/// How much of a file is read to find a line. It covers source files, which is what compilers quote.
const READ_AT_MOST: usize = 1 << 20;

/// Whether a file can be the one that was meant. The best sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// It has the quoted text on that line.
    Yes,
    /// Nothing speaks for it or against it.
    Unknown,
    /// It is too short, or has other text on that line.
    No,
}

/// How the file at `path` fits `name`, which wasn't printed before `since`.
pub fn fit(path: &Path, name: &PrintedName, since: Option<SystemTime>) -> Fit {
    let Some(index) = name.line.and_then(|line| line.checked_sub(1)) else { return Fit::Unknown };
    let Ok(mut file) = RegularFile::open(path) else { return Fit::Unknown };
    let length = file.metadata.len().min(READ_AT_MOST as u64) as usize;
    let Ok(bytes) = file.read(0, length) else { return Fit::Unknown };
    let mut lines = bytes.split(|&byte| byte == b'\n');
    let line = lines.nth(index as usize);
    let quote = visible(name.quote.as_deref().unwrap_or_default().as_bytes());
    let is_read_whole = length < READ_AT_MOST || lines.next().is_some();
    // The usual answer to an error is to edit that very line.
    let may_have_changed = since.zip(file.metadata.modified().ok()).is_none_or(|(a, b)| a < b);
    match line {
        Some(_) if quote.is_empty() => Fit::Unknown,
        Some(line) if visible(line).contains(&quote) => Fit::Yes,
        _ if may_have_changed || !is_read_whole => Fit::Unknown,
        _ => Fit::No,
    }
}

/// Only the visible ASCII, since compilers expand tabs and escape other bytes.
fn visible(text: &[u8]) -> String {
    text.iter().filter(|byte| byte.is_ascii_graphic()).map(|&byte| char::from(byte)).collect()
}
