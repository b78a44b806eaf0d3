//! Reading a file, or following it, on a thread that owns the descriptor. Even closing can hang.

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
    Content, Piece, Places, blocking,
    content::{Feed, Unwanted},
    paths, refusals,
    sniff::{UNKNOWN_MIME, sniff},
    source::Source,
};

/// Judged for its kind, and then sent as the first chunk.
const HEAD: usize = limits::FILE_CHUNK;
/// Handed from the thread at once, so that a hop between threads is paid for eight chunks.
const BLOCK: usize = 8 * limits::FILE_CHUNK;
/// Polled, because change notifications miss network mounts.
const FOLLOW_INTERVAL: Duration = Duration::from_millis(100);
/// Read again to notice a file that was truncated and has already outgrown its old size.
const FOLLOW_WITNESS: usize = 256;

pub async fn read(places: Places, request: Read) -> Result<Content, Refusal> {
    let asked = places.resolve(&request.path)?;
    blocking::run_and_stay(asked.clone(), move || {
        let source = Source::open(&asked)?;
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
        let (content, feed) = Content::fed(header);
        Ok((content, move || {
            let outcome = match request.follow {
                true => reading.follow(asked, &feed),
                false => reading.send_to_end(capped, &feed),
            };
            let last = match outcome {
                Ok(truncated) => Piece::End { truncated },
                Err(Stop::Failed(error)) => {
                    Piece::Failed(format!("Reading failed part-way: {}.", refusals::cause(&error)))
                }
                Err(Stop::Unwanted) => return,
            };
            let _ = feed.send(last);
        }))
    })
    .await
}

fn describe(asked: &Path, source: &Source, head: &[u8], request: &Read) -> Result<File, Refusal> {
    let size = source.metadata.len();
    let (kind, mime) = judge(source, head);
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
    let etag_is_telling = size > 0 && head.len() as u64 == size.min(HEAD as u64);
    let is_current = |known: &String| etag_is_telling && *known == etag;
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

fn judge(source: &Source, head: &[u8]) -> (ContentKind, String) {
    // A log that was truncated under its writer begins with a hole, so its end must speak for it.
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
    source: Source,
    /// Sent as it was judged: a file in /proc reads differently a second time.
    head: Option<Bytes>,
    position: u64,
    left: u64,
}

enum Stop {
    Unwanted,
    Failed(io::Error),
}

impl Reading {
    /// Tells whether the cap held something back.
    fn send_to_end(mut self, capped: bool, feed: &Feed) -> Result<bool, Stop> {
        while let Some(block) = self.next_block()? {
            feed.send(Piece::Data(block))?;
        }
        Ok(capped && self.left == 0 && !self.source.read(self.position, 1)?.is_empty())
    }

    fn follow(mut self, name: PathBuf, feed: &Feed) -> Result<bool, Stop> {
        let mut witness = self.source.read_before(self.position, FOLLOW_WITNESS)?;
        while self.left > 0 {
            // Looked for first, so that the old file's last lines are not missed.
            let successor = self.successor(&name);
            if self.source.read_before(self.position, witness.len())? == witness {
                if let Some(block) = self.next_block()? {
                    let kept = &block[block.len().saturating_sub(FOLLOW_WITNESS)..];
                    let dropped = (witness.len() + kept.len()).saturating_sub(FOLLOW_WITNESS);
                    witness = [&witness[dropped..], kept].concat().into();
                    feed.send(Piece::Data(block))?;
                    continue;
                }
                let Some(successor) = successor else {
                    feed.pause(FOLLOW_INTERVAL)?;
                    continue;
                };
                self.source = successor;
            }
            (self.position, self.head, witness) = (0, None, Bytes::new());
            // A file that differs at every look must not make this a busy loop.
            feed.pause(FOLLOW_INTERVAL)?;
            feed.send(Piece::Reset)?;
        }
        Ok(false)
    }

    /// The other file that `name` has come to mean.
    fn successor(&self, name: &Path) -> Option<Source> {
        let replaced = !self.source.is_same_file(&name.metadata().ok()?);
        replaced.then(|| Source::open(name).ok())?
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

impl From<Unwanted> for Stop {
    fn from(_: Unwanted) -> Self {
        Self::Unwanted
    }
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Failed(error)
    }
}
