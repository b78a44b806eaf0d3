//! `read`: reads a file, or follows it as it grows. One thread owns the descriptor from opening to
//! closing, since on a dead mount even closing can hang.

use std::path::{Path, PathBuf};

use transom_spec::{
    limits,
    wire::{
        ErrorCode, Refusal,
        files::{ContentKind, File, Read},
    },
};

use super::{
    BaseDirs, OpenRead, ReadEvent, blocking,
    blocks::{Blocks, FOLLOW_INTERVAL, Step},
    content::{Content, HEAD},
    content_type::UNKNOWN_MIME,
    open_read::{Producer, Stop},
    refusals,
};

/// Opens the file, and starts to read the part of it that `request` asks for. With `gunzip`, the
/// file stands for its unpacked content.
pub async fn read(dirs: BaseDirs, request: Read, gunzip: bool) -> Result<OpenRead, Refusal> {
    let asked = dirs.resolve(&request.path)?;
    refusals::unless_followable(&asked, request.follow, gunzip)?;
    blocking::run_and_continue(asked.clone(), move || {
        let mut content = Content::open(&asked, gunzip)?;
        let header = describe(&asked, &mut content, &request)?;
        let wanted = if header.unchanged { 0 } else { request.length.unwrap_or(u64::MAX) };
        let capped = is_capped(&request) && wanted > limits::TEXT_READ;
        let blocks =
            Blocks::new(content, header.offset, if capped { limits::TEXT_READ } else { wanted });
        Ok(OpenRead::with_job(header, move |producer| match request.follow {
            true => follow(blocks, asked, producer),
            false => send_to_end(blocks, capped, producer),
        }))
    })
    .await
}

/// Sends all that is left. Gives whether it was `capped` and the cap held something back.
pub fn send_to_end(mut blocks: Blocks, capped: bool, producer: &Producer) -> Result<bool, Stop> {
    while let Some(block) = blocks.next_block()? {
        producer.send(ReadEvent::Data(block))?;
    }
    blocks.content.check_end(blocks.position)?;
    Ok(capped && blocks.left == 0 && !blocks.content.read(blocks.position, 1)?.is_empty())
}

/// Sends what is appended, and a reset whenever the file is truncated or replaced.
fn follow(mut blocks: Blocks, name: PathBuf, producer: &Producer) -> Result<bool, Stop> {
    blocks.follow(name)?;
    while blocks.left > 0 {
        match blocks.step()? {
            Step::Block(block) => producer.send(ReadEvent::Data(block))?,
            Step::End => producer.pause(FOLLOW_INTERVAL)?,
            Step::Reset => {
                // A file that differs at every look must not make this a busy loop.
                producer.pause(FOLLOW_INTERVAL)?;
                producer.send(ReadEvent::Reset)?;
            }
        }
    }
    Ok(false)
}

/// The read's header, or the reason why this content is refused.
fn describe(asked: &Path, content: &mut Content, request: &Read) -> Result<File, Refusal> {
    let content_type = content.detect_type(limits::TEXT_READ);
    let header = content.header(&content_type);
    let size = header.size;
    if !request.raw && header.kind == ContentKind::Binary {
        let cause = match header.mime.as_str() {
            UNKNOWN_MIME => "it holds NUL bytes",
            known => known,
        };
        let complaint = format!("is neither text nor an image ({cause})");
        return Err(refusals::about(asked, ErrorCode::Unsupported, &complaint));
    }
    if !request.raw && header.kind == ContentKind::Image && size > limits::IMAGE_READ {
        let complaint = format!("is an image of more than {} MiB", limits::IMAGE_READ >> 20);
        return Err(refusals::about(asked, ErrorCode::TooLarge, &complaint));
    }

    // In /proc and /sys the content changes while size and mtime stand still.
    let head = content.head.len() as u64;
    let etag_is_reliable = size > 0 && head == size.min(HEAD as u64);
    let is_current = |known: &String| etag_is_reliable && *known == header.etag;
    let end = size.max(head);
    let offset = match request.offset.filter(|_| request.if_range.as_ref().is_none_or(is_current)) {
        Some(back @ ..0) => end.saturating_sub(back.unsigned_abs()),
        Some(forward) => end.min(forward.unsigned_abs()),
        None => 0,
    };
    let unchanged = request.if_none_match.as_ref().is_some_and(is_current);
    let expected = (end - offset).min(request.length.unwrap_or(u64::MAX));
    let truncated = is_capped(request) && expected > limits::TEXT_READ;
    Ok(File { truncated, offset, unchanged, ..header })
}

fn is_capped(request: &Read) -> bool {
    !request.raw && !request.follow
}
