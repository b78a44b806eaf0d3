//! Reads the transcripts of Claude Code and Codex as the conversations of `spec/agents.md`.
//!
//! A transcript has one JSON object, a row, on each line, and only grows. `rows` finds the rows,
//! an agent's adapter turns each into neutral events, and `pages` and `turn` make their answers
//! from those. Every read is bounded and blocks, and nothing is kept between calls.
//!
//! This crate is internal to the `transom` binary, and its Rust API carries no compatibility
//! promise.

#![warn(missing_docs)]

mod call;
pub mod claude;
pub mod codex;
mod diff;
mod edit;
mod event;
mod listing;
mod pages;
mod rows;
mod text;
mod turn;

use std::{io, path::PathBuf};

pub use call::{Action, AskedQuestion, PendingCall};
use event::{Adapter, Reader};
pub use text::plain_line;
use transom_spec::wire::conversation::Batch;
pub use turn::Turn;

/// Which agent wrote a transcript.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Claude Code.
    Claude,
    /// Codex, which calls the file a rollout.
    Codex,
}

/// The file in which an agent records one conversation. One that doesn't exist yet is empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Transcript {
    /// Which agent writes it.
    pub format: Format,
    /// Where it is.
    pub path: PathBuf,
}

/// A conversation that an agent has stored.
#[derive(Clone, Debug, PartialEq)]
pub struct Conversation {
    /// Its id: letters, digits and inner `-`, so that a command line can take it as it is.
    pub id: String,
    /// Its transcript.
    pub transcript: Transcript,
    /// The agent's title for it, or else its first prompt, as one line.
    pub title: String,
    /// The directory that it belongs to.
    pub directory: PathBuf,
    /// When it began, in Unix milliseconds.
    pub created_at: u64,
    /// When its transcript last changed, in Unix milliseconds.
    pub updated_at: u64,
}

impl Transcript {
    /// The page that ends at `before`, or at the last whole row.
    pub fn page(&self, before: Option<u64>) -> io::Result<Batch> {
        self.open()?.map_or(Ok(Batch::default()), |reader| pages::before(&reader, before))
    }

    /// About a page of whole rows from `offset`: call again until `end` stops moving. If `offset`
    /// is far behind, past the end or not at a row's start, this gives the last page instead.
    pub fn after(&self, offset: u64) -> io::Result<Batch> {
        self.open()?.map_or(Ok(Batch::default()), |reader| pages::after(&reader, offset))
    }

    /// The latest turn, from a bounded tail of the file.
    pub fn latest_turn(&self) -> io::Result<Turn> {
        let Some(reader) = self.open()? else {
            return Ok(Turn { is_complete: true, ..Turn::default() });
        };
        let mut turn = turn::latest(&reader)?;
        if self.format == Format::Claude {
            claude::add_calls_of_subagents(&self.path, &mut turn);
        }
        Ok(turn)
    }

    fn open(&self) -> io::Result<Option<Reader>> {
        let adapter: &dyn Adapter = match self.format {
            Format::Claude => &claude::Claude,
            Format::Codex => &codex::Codex,
        };
        match Reader::open(&self.path, adapter) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            opened => opened.map(Some),
        }
    }
}
