//! `read`: reads a file, or follows it as it grows. One thread owns the descriptor from opening to
//! closing, since on a dead mount even closing can hang.

use std::{
    io,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    time::Duration,
};

use bytes::Bytes;
use transom_spec::{
    limits,
    wire::{
        ErrorCode, Ref, Refusal,
        files::{ContentKind, File, Read},
    },
};

use super::{
    BaseDirs, OpenRead, ReadEvent, blocking,
    content_type::{UNKNOWN_MIME, sniff},
    open_read::{Cancelled, Producer},
    paths, refusals,
    regular_file::RegularFile,
};

/// How much of a file's start decides its content type.
const HEAD: usize = limits::FILE_CHUNK;
/// How much the thread hands over at once. Eight chunks share the cost of a hop between threads.
const BLOCK: usize = 8 * limits::FILE_CHUNK;
/// How often a followed file is polled. Change notifications would miss network mounts.
const FOLLOW_INTERVAL: Duration = Duration::from_millis(100);
/// How many of the bytes already sent are read again at each poll. If they differ, the file was
/// truncated, even if it has since outgrown its old size.
const FOLLOW_OVERLAP: usize = 256;

/// Opens the file, and starts to read the part of it that `request` asks for.
pub async fn read(dirs: BaseDirs, request: Read) -> Result<OpenRead, Refusal> {
    let asked = dirs.resolve(&request.path)?;
    blocking::run_and_continue(asked.clone(), move || {
        let source = RegularFile::open(&asked)?;
        let head = source.read(0, HEAD).map_err(|error| refusals::from_io(&asked, &error))?;
        let header = describe(&asked, &source, &head, &request)?;
        let wanted = if header.unchanged { 0 } else { request.length.unwrap_or(u64::MAX) };
        let capped = is_capped(&request) && wanted > limits::TEXT_READ;
        let reading = Reading {
            source,
            head: (header.offset == 0).then_some(head),
            position: header.offset,
            left: if capped { limits::TEXT_READ } else { wanted },
        };
        let (content, producer) = OpenRead::with_producer(header);
        Ok((content, move || {
            let outcome = match request.follow {
                true => reading.follow(asked, &producer),
                false => reading.send_to_end(capped, &producer),
            };
            let last = match outcome {
                Ok(truncated) => ReadEvent::End { truncated },
                Err(Stop::Failed(error)) => ReadEvent::Failed(format!(
                    "Reading failed part-way: {}.",
                    refusals::cause(&error)
                )),
                Err(Stop::Cancelled) => return,
            };
            let _ = producer.send(last);
        }))
    })
    .await
}

/// The read's header, or the reason why this content is refused.
fn describe(
    asked: &Path,
    source: &RegularFile,
    head: &[u8],
    request: &Read,
) -> Result<File, Refusal> {
    let size = source.metadata.len();
    let (kind, mime) = detect_type(source, head);
    if !request.raw && kind == ContentKind::Binary {
        let cause = match mime.as_str() {
            UNKNOWN_MIME => "it holds NUL bytes",
            known => known,
        };
        let complaint = format!("is neither text nor an image ({cause})");
        return Err(refusals::about(asked, ErrorCode::Unsupported, &complaint));
    }
    if !request.raw && kind == ContentKind::Image && size > limits::IMAGE_READ {
        let complaint = format!("is an image of more than {} MiB", limits::IMAGE_READ >> 20);
        return Err(refusals::about(asked, ErrorCode::TooLarge, &complaint));
    }

    let etag = source.etag();
    // In /proc and /sys the content changes while size and mtime stand still.
    let etag_is_reliable = size > 0 && head.len() as u64 == size.min(HEAD as u64);
    let is_current = |known: &String| etag_is_reliable && *known == etag;
    let end = size.max(head.len() as u64);
    let offset = match request.offset.filter(|_| request.if_range.as_ref().is_none_or(is_current)) {
        Some(back @ ..0) => end.saturating_sub(back.unsigned_abs()),
        Some(forward) => end.min(forward.unsigned_abs()),
        None => 0,
    };
    let unchanged = request.if_none_match.as_ref().is_some_and(is_current);
    let expected = (end - offset).min(request.length.unwrap_or(u64::MAX));
    Ok(File {
        r#ref: Ref::default(),
        path: paths::to_text(&source.path),
        truncated: is_capped(request) && expected > limits::TEXT_READ,
        mtime: source.metadata.mtime(),
        size,
        mime,
        kind,
        etag,
        offset,
        unchanged,
    })
}

fn detect_type(source: &RegularFile, head: &[u8]) -> (ContentKind, String) {
    // A log that was truncated while its writer had it open begins with NULs, so judge its end.
    if head.len() == HEAD
        && head.iter().all(|&byte| byte == 0)
        && let Ok(tail) = source.read_before(source.metadata.len(), HEAD)
        && let Some(start) = tail.iter().position(|&byte| byte == b'\n')
        && let judged @ (ContentKind::Text, _) = sniff(&tail[start..], std::iter::empty())
    {
        return judged;
    }
    let offsets = (HEAD as u64..limits::TEXT_READ.min(source.metadata.len())).step_by(HEAD);
    sniff(head, offsets.map_while(|offset| source.read(offset, HEAD).ok()))
}

fn is_capped(request: &Read) -> bool {
    !request.raw && !request.follow
}

struct Reading {
    source: RegularFile,
    /// The bytes that decided the content type. They are sent as they are, since a file in /proc
    /// reads differently a second time.
    head: Option<Bytes>,
    position: u64,
    left: u64,
}

enum Stop {
    Cancelled,
    Failed(io::Error),
}

impl Reading {
    /// Sends all that was asked for. Gives whether the cap held something back.
    fn send_to_end(mut self, capped: bool, producer: &Producer) -> Result<bool, Stop> {
        while let Some(block) = self.next_block()? {
            producer.send(ReadEvent::Data(block))?;
        }
        Ok(capped && self.left == 0 && !self.source.read(self.position, 1)?.is_empty())
    }

    /// Sends what is appended, and a reset whenever the file is truncated or replaced.
    fn follow(mut self, name: PathBuf, producer: &Producer) -> Result<bool, Stop> {
        let mut overlap = self.source.read_before(self.position, FOLLOW_OVERLAP)?;
        while self.left > 0 {
            // Check for a replacement before reading, so that the old file's last lines aren't
            // missed.
            let replacement = self.replacement(&name);
            if self.source.read_before(self.position, overlap.len())? == overlap {
                if let Some(block) = self.next_block()? {
                    let kept = &block[block.len().saturating_sub(FOLLOW_OVERLAP)..];
                    let dropped = (overlap.len() + kept.len()).saturating_sub(FOLLOW_OVERLAP);
                    overlap = [&overlap[dropped..], kept].concat().into();
                    producer.send(ReadEvent::Data(block))?;
                    continue;
                }
                let Some(replacement) = replacement else {
                    producer.pause(FOLLOW_INTERVAL)?;
                    continue;
                };
                self.source = replacement;
            }
            (self.position, self.head, overlap) = (0, None, Bytes::new());
            // A file that differs at every look must not make this a busy loop.
            producer.pause(FOLLOW_INTERVAL)?;
            producer.send(ReadEvent::Reset)?;
        }
        Ok(false)
    }

    /// The file that `name` now leads to, if that is no longer the one being read.
    fn replacement(&self, name: &Path) -> Option<RegularFile> {
        let replaced = !self.source.is_same_file(&name.metadata().ok()?);
        replaced.then(|| RegularFile::open(name).ok())?
    }

    fn next_block(&mut self) -> io::Result<Option<Bytes>> {
        let length = self.left.min(BLOCK as u64) as usize;
        let mut block = match self.head.take() {
            Some(head) => head,
            None => self.source.read(self.position, length)?,
        };
        block.truncate(length);
        self.position += block.len() as u64;
        self.left -= block.len() as u64;
        Ok((!block.is_empty()).then_some(block))
    }
}

impl From<Cancelled> for Stop {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Failed(error)
    }
}
