//! `searchFile` and `searchProject`, as `spec/search.md` describes them.
//!
//! A file's blocks are cut at line ends and made into the text that a reader sees (`text`).
//! ripgrep's searcher finds the matching lines in each (`scan`), and those that the request asks
//! for (`selection`) are sent as events. Memory holds one block and the selected lines.

mod excerpt;
mod file;
mod pattern;
mod project;
mod scan;
mod selection;
#[cfg(test)]
mod tests;
mod text;

pub use file::search_file;
pub use project::search_project;
use transom_spec::wire::search::Event;

use super::{
    ReadEvent, json_lines,
    open_read::{Producer, Stop},
};

/// Sends events as lines of JSON.
fn send(producer: &Producer, events: impl IntoIterator<Item = Event>) -> Result<(), Stop> {
    let lines = json_lines(events);
    if lines.is_empty() { Ok(()) } else { producer.send(ReadEvent::Data(lines)) }
}
