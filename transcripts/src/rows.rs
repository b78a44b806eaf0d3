//! Finds the rows of a file, forwards or backwards, with one block of it in memory.

use std::{
    cell::{Ref, RefCell},
    fs::File,
    io::{self, Read},
    iter,
    ops::Range,
    os::unix::fs::{FileExt, OpenOptionsExt},
    path::Path,
};

use nix::fcntl::OFlag;
use serde_json::Value;
use transom_spec::limits;

const BLOCK: u64 = 64 * 1024;
/// How much of a row's start is enough to tell its type.
const HEAD: u64 = 512;
/// How far to look for the other end of a row. A file with a longer line is no transcript.
const LONGEST_LINE: u64 = 256 * 1024 * 1024;

/// A row's offsets in its file, with its line end.
pub type Row = Range<u64>;

/// A file of rows, at the length that it had when it was opened.
pub struct Rows {
    file: File,
    pub length: u64,
    /// The block that was read last, and its offset.
    block: RefCell<(u64, Vec<u8>)>,
}

impl Rows {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = open_regular(path)?;
        Ok(Self { length: file.metadata()?.len(), file, block: RefCell::default() })
    }

    /// The end of the last whole row that ends at or before `offset`, or 0.
    pub fn boundary_before(&self, offset: u64) -> io::Result<u64> {
        let mut end = offset.min(self.length);
        let limit = end.saturating_sub(LONGEST_LINE);
        while end > limit {
            let (start, block) = self.block_with(end - 1)?;
            if let Some(index) = memchr::memrchr(b'\n', &block[..(end - start) as usize]) {
                return Ok(start + index as u64 + 1);
            }
            end = start;
        }
        if limit == 0 { Ok(0) } else { Err(endless_line()) }
    }

    /// The rows that end at or before the boundary `end`, newest first.
    pub fn before(&self, mut end: u64) -> impl Iterator<Item = io::Result<Row>> {
        iter::from_fn(move || {
            let row = self.boundary_before(end.checked_sub(1)?).map(|start| start..end);
            end = row.as_ref().map_or(0, |row| row.start);
            Some(row)
        })
    }

    /// The whole rows from the boundary `start`.
    pub fn after(&self, mut start: u64) -> impl Iterator<Item = io::Result<Row>> {
        iter::from_fn(move || {
            let row = self.boundary_after(start).transpose()?.map(|end| start..end);
            start = row.as_ref().map_or(self.length, |row| row.end);
            Some(row)
        })
    }

    /// The first bytes of a row.
    pub fn head(&self, row: &Row) -> io::Result<String> {
        let bytes = self.read(row.start..row.end.min(row.start + HEAD))?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// A row's JSON, or `None` if it is broken or too long.
    pub fn json(&self, row: &Row) -> io::Result<Option<Value>> {
        if row.end - row.start > limits::TRANSCRIPT_ROW as u64 {
            return Ok(None);
        }
        let bytes = self.read(row.clone())?;
        let repaired = || serde_json::from_str(&without_lone_surrogates(&bytes));
        Ok(serde_json::from_slice(&bytes).or_else(|_| repaired()).ok())
    }

    fn boundary_after(&self, offset: u64) -> io::Result<Option<u64>> {
        let mut from = offset;
        while from < self.length {
            if from - offset > LONGEST_LINE {
                return Err(endless_line());
            }
            let (start, block) = self.block_with(from)?;
            if let Some(index) = memchr::memchr(b'\n', &block[(from - start) as usize..]) {
                return Ok(Some(from + index as u64 + 1));
            }
            from = start + BLOCK;
        }
        Ok(None)
    }

    fn block_with(&self, offset: u64) -> io::Result<(u64, Ref<'_, [u8]>)> {
        let start = offset - offset % BLOCK;
        let is_loaded =
            matches!(&*self.block.borrow(), (at, bytes) if *at == start && !bytes.is_empty());
        if !is_loaded {
            let block = self.read(start..self.length.min(start + BLOCK))?;
            self.block.replace((start, block));
        }
        Ok((start, Ref::map(self.block.borrow(), |(_, bytes)| bytes.as_slice())))
    }

    fn read(&self, range: Range<u64>) -> io::Result<Vec<u8>> {
        let (start, block) = &*self.block.borrow();
        if *start <= range.start && range.end - start <= block.len() as u64 {
            return Ok(block[(range.start - start) as usize..(range.end - start) as usize].to_vec());
        }
        let mut bytes = vec![0; (range.end - range.start) as usize];
        self.file.read_exact_at(&mut bytes, range.start)?;
        Ok(bytes)
    }
}

/// The text of a regular file of at most `limit` bytes.
pub fn read_small(path: &Path, limit: u64) -> io::Result<String> {
    let mut text = String::new();
    open_regular(path)?.take(limit + 1).read_to_string(&mut text)?;
    if text.len() as u64 > limit { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(text) }
}

/// Opening a FIFO or a device can block, or have effects.
fn open_regular(path: &Path) -> io::Result<File> {
    let irregular = || io::Error::other(format!("{} is not a regular file", path.display()));
    if !path.metadata()?.is_file() {
        return Err(irregular());
    }
    let flags = OFlag::O_NONBLOCK | OFlag::O_NOCTTY;
    let file = File::options().read(true).custom_flags(flags.bits()).open(path)?;
    // The name may lead to something else by now.
    if file.metadata()?.is_file() { Ok(file) } else { Err(irregular()) }
}

fn endless_line() -> io::Error {
    let message = format!("the transcript has a line of over {} MiB", LONGEST_LINE >> 20);
    io::Error::new(io::ErrorKind::InvalidData, message)
}

/// JavaScript writes half a surrogate pair where it has cut a text in the middle of an emoji, and
/// serde refuses that. This puts U+FFFD in its place, and in that of bytes that aren't UTF-8.
fn without_lone_surrogates(json: &[u8]) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let json = String::from_utf8_lossy(json);
    let (mut repaired, mut rest) = (String::new(), &*json);
    while let Some(index) = rest.find('\\') {
        repaired.push_str(&rest[..index]);
        rest = &rest[index..];
        let (text, length) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (&rest[..12], 12),
            (Some(0xd800..0xe000), _) => ("\u{fffd}", 6),
            _ if rest.starts_with("\\\\") => ("\\\\", 2),
            _ => ("\\", 1),
        };
        repaired.push_str(text);
        rest = &rest[length..];
    }
    repaired + rest
}
