//! `readLines`: counts a file's lines up to a place, and reads the text around it.

use transom_spec::{
    limits,
    wire::{
        Refusal,
        files::File,
        search::{Counted, ReadLines},
    },
};

use super::{
    BaseDirs, OpenRead, ReadEvent, blocking,
    blocks::Blocks,
    content::{Content, default_encoding, named_encoding},
    line_feeds::LineFeed,
    open_read::{Producer, Stop},
    read::send_to_end,
};

/// Opens the file and starts to count. The read's events are `Counting`, `Counted` and the data.
pub async fn read_lines(dirs: BaseDirs, request: ReadLines) -> Result<OpenRead<()>, Refusal> {
    let asked = dirs.resolve(&request.file.path)?;
    let named = named_encoding(request.file.charset.as_deref())?;
    blocking::run_and_continue(asked.clone(), move || {
        let mut content = Content::open(&asked, request.file.gunzip)?;
        Ok(OpenRead::with_job((), move |producer| {
            let content_type = content.detect_type(limits::TEXT_READ);
            let header = content.header(&content_type);
            let line_feed = LineFeed::of(named.unwrap_or(default_encoding(&content_type)));

            let limit = request.offset.filter(|_| request.line.is_none()).unwrap_or(u64::MAX);
            let mut blocks = Blocks::new(content, 0, limit - limit % line_feed.unit() as u64);
            let place = count_to(&mut blocks, request.line, line_feed, producer)?;
            let [before, length] =
                [request.before, request.length].map(|it| it.unwrap_or(0).min(limits::TEXT_READ));
            let first = first_whole_line(&mut blocks.content, place, before, line_feed)?;

            // The file may have grown while it was counted.
            let file = File { offset: first.offset, size: header.size.max(place.offset), ..header };
            let counted = Counted { file, first_line: first.line, line: place.line };
            producer.send(ReadEvent::Counted(counted))?;
            let left = place.offset - first.offset + length;
            send_to_end(Blocks::new(blocks.content, first.offset, left), false, producer)
        }))
    })
    .await
}

/// A byte of the file, and the number of the line that holds it.
#[derive(Clone, Copy)]
struct Place {
    offset: u64,
    line: u64,
}

/// The start of line `wanted`, or of the last line. Without `wanted`, the end of the blocks.
fn count_to(
    blocks: &mut Blocks,
    wanted: Option<u64>,
    line_feed: LineFeed,
    producer: &Producer,
) -> Result<Place, Stop> {
    let mut line = 1;
    // Where the current line and the one before it start.
    let (mut start, mut previous_start) = (0, 0);
    while wanted.is_none_or(|wanted| line < wanted)
        && let Some(block) = blocks.next_block()?
    {
        let block_offset = blocks.position - block.len() as u64;
        let mut count = line_feed.count(&block);
        let mut counted = &block[..];
        if let Some(missing) = wanted.map(|wanted| wanted - line).filter(|&it| it <= count) {
            let end = line_feed.ends(&block).nth(missing as usize - 1).unwrap_or(block.len());
            (count, counted) = (missing, &block[..end]);
        }
        line += count;
        let last_ends: Vec<_> = line_feed.ends(counted).rev().take(2).collect();
        for end in last_ends.into_iter().rev() {
            (previous_start, start) = (start, block_offset + end as u64);
        }
        if producer.is_progress_due()? {
            let (bytes, size) = (blocks.position, blocks.content.size());
            producer.send(ReadEvent::Counting { bytes, size: size.max(bytes) })?;
        }
    }
    if wanted.is_none() {
        return Ok(Place { offset: blocks.position, line });
    }
    // No line follows a file's last line feed.
    let is_at_end =
        line > 1 && start == blocks.position && blocks.content.read(start, 1)?.is_empty();
    Ok(match is_at_end {
        true => Place { offset: previous_start, line: line - 1 },
        false => Place { offset: start, line },
    })
}

/// The start of the first line that begins within `before` bytes before `place`, or else `place`.
fn first_whole_line(
    content: &mut Content,
    place: Place,
    before: u64,
    line_feed: LineFeed,
) -> Result<Place, Stop> {
    if before >= place.offset {
        return Ok(Place { offset: 0, line: 1 });
    }
    // One unit more, since a line feed just outside means that a line begins at the very start.
    let unit = line_feed.unit() as u64;
    let length = before - before % unit + unit;
    let text = content.read_before(place.offset, length as usize)?;
    Ok(line_feed.ends(&text).next().map_or(place, |end| Place {
        offset: place.offset - length + end as u64,
        line: place.line.saturating_sub(line_feed.count(&text[end..])),
    }))
}
