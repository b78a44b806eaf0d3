//! Cuts a transcript into batches of entries.

use std::io;

use transom_spec::wire::conversation::{Batch, ContentFormat, Entry};

use crate::{
    event::{Event, Reader},
    rows::Row,
    text,
};

/// A page ends with the row that reaches one of these: a few screens of a phone, and what a slow
/// link carries in a moment.
const PAGE_ENTRIES: usize = 60;
const PAGE_TEXT: usize = 96 * 1024;
/// A page also ends after this much of the file, even if all of that was noise.
const PAGE_ROWS: usize = 5000;
const PAGE_STRETCH: u64 = 8 * 1024 * 1024;
/// A follower that lacks more rows than this gets the last page sooner than it could catch up.
const FAR_BEHIND: usize = 2000;
/// A page with no entries and this many unknown rows is in a format that we don't understand.
const UNKNOWN_ROWS: usize = 8;

const UNREADABLE: &str = "A part of the transcript could not be read. The terminal may show it.";
const UNKNOWN_FORMAT: &str = "This part of the transcript is in a format that this version of \
    Transom doesn't know. The terminal still shows the conversation.";

pub fn before(reader: &Reader, before: Option<u64>) -> io::Result<Batch> {
    let end = reader.rows.boundary_before(before.unwrap_or(u64::MAX))?;
    let page = Page::fill(reader, reader.rows.before(end))?;
    let mut entries: Vec<_> = page.rows.into_iter().rev().flatten().collect();
    if entries.is_empty() && page.unknown_rows >= UNKNOWN_ROWS {
        entries.push(Entry::Note { text: UNKNOWN_FORMAT.into() });
    }
    Ok(Batch { start: end - page.stretch, end, entries })
}

pub fn after(reader: &Reader, start: u64) -> io::Result<Batch> {
    let rows = &reader.rows;
    let is_far_behind =
        || rows.length - start > 8 * PAGE_STRETCH || rows.after(start).nth(FAR_BEHIND).is_some();
    if rows.boundary_before(start)? != start || is_far_behind() {
        return before(reader, None);
    }
    let page = Page::fill(reader, rows.after(start))?;
    let entries = page.rows.into_iter().flatten().collect();
    Ok(Batch { start, end: start + page.stretch, entries })
}

#[derive(Default)]
struct Page {
    /// The entries of each row that has any, in the order of reading.
    rows: Vec<Vec<Entry>>,
    stretch: u64,
    unknown_rows: usize,
}

impl Page {
    fn fill(reader: &Reader, rows: impl Iterator<Item = io::Result<Row>>) -> io::Result<Self> {
        let mut page = Self::default();
        let (mut count, mut bytes) = (0, 0);
        for row in rows.take(PAGE_ROWS) {
            let row = row?;
            page.stretch += row.end - row.start;
            let mut events = reader.events(&row)?;
            if matches!(events[..], [Event::Unknown | Event::Unreadable]) {
                page.unknown_rows += 1;
            }
            if matches!(events[..], [Event::Unreadable]) && follows_unreadable(reader, &row)? {
                events.clear();
            }
            let entries: Vec<_> = events.into_iter().filter_map(entry).collect();
            count += entries.len();
            bytes += entries.iter().map(text_length).sum::<usize>();
            page.rows.extend(Some(entries).filter(|entries| !entries.is_empty()));
            if count >= PAGE_ENTRIES || bytes >= PAGE_TEXT || page.stretch >= PAGE_STRETCH {
                break;
            }
        }
        Ok(page)
    }
}

/// Only the first of a run of unreadable rows gets a note, wherever the pages are cut.
fn follows_unreadable(reader: &Reader, row: &Row) -> io::Result<bool> {
    let Some(previous) = reader.rows.before(row.start).next() else { return Ok(false) };
    Ok(matches!(reader.events(&previous?)?[..], [Event::Unreadable]))
}

fn entry(event: Event) -> Option<Entry> {
    let markdown = |text| text::message(ContentFormat::Markdown, text);
    Some(match event {
        Event::Prompt(text) => Entry::Prompt { content: text::message(ContentFormat::Text, text)? },
        Event::Answer(text) | Event::Plan(text) => Entry::Answer { content: markdown(text)? },
        Event::Thinking(text) => Entry::Thinking { content: markdown(text)? },
        Event::Call(call) => call.into_entry(),
        Event::Result { call, failed, output } => Entry::Result { call, failed, output },
        Event::Progress { call, output } => Entry::Result { call, failed: false, output },
        Event::Note(text) => Entry::Note { text: text::note(&text)? },
        Event::Unreadable => Entry::Note { text: UNREADABLE.into() },
        Event::TurnStarted(_)
        | Event::TurnEnded
        | Event::Response(_)
        | Event::Directory(_)
        | Event::ScriptEnded(_)
        | Event::Subagent { .. }
        | Event::Unknown => return None,
    })
}

fn text_length(entry: &Entry) -> usize {
    match entry {
        Entry::Prompt { content }
        | Entry::Answer { content }
        | Entry::Thinking { content }
        | Entry::Call { input: Some(content), .. }
        | Entry::Result { output: Some(content), .. } => content.text.len(),
        Entry::Note { text } => text.len(),
        _ => 0,
    }
}
