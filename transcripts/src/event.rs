//! What a row means, in one form for all agents, and the reader that asks an adapter for it.

use std::{io, path::Path};

use serde_json::Value;
use transom_spec::wire::conversation::Content;

use crate::{
    call::Call,
    rows::{Row, Rows},
};

/// How far back an adapter can look from a row, in bytes and in rows.
const LOOK_BACK: (u64, usize) = (2 * 1024 * 1024, 100);

pub enum Event {
    /// A turn begins, at a time in Unix milliseconds.
    TurnStarted(Option<u64>),
    TurnEnded,
    /// The row belongs to the model's response with this id. The model responds again only once
    /// all the calls of its last response have their results.
    Response(String),
    /// The directory that the turn's relative paths start from.
    Directory(String),
    Prompt(String),
    Answer(String),
    /// A plan that the agent proposes as its answer.
    Plan(String),
    Thinking(String),
    Call(Call),
    Result {
        call: String,
        failed: bool,
        output: Option<Content>,
    },
    /// What a call has given so far. It goes on.
    Progress {
        call: String,
        output: Option<Content>,
    },
    /// The script with this id has ended, and so have its calls, whose ids are `<id>/<number>`.
    ScriptEnded(String),
    /// A subagent of Codex starts or stops working. Its calls are not in this transcript.
    Subagent {
        id: String,
        is_working: bool,
    },
    Note(String),
    /// The row is broken or too long, and may have been a message.
    Unreadable,
    /// The row is of a type that the adapter doesn't know.
    Unknown,
}

/// What a row's first bytes say about it.
pub enum Head {
    /// It has no part in the conversation.
    Noise,
    /// Its type is one that the adapter doesn't know.
    Unknown,
    /// It must be parsed.
    Relevant,
}

/// Knows the rows of one agent.
pub trait Adapter {
    /// Spares the parsing of most of a transcript's bytes.
    fn classify(&self, head: &str) -> Head;

    /// A row's events, or `None` if it lacks what its type should have. `earlier` gives the
    /// relevant rows before it, newest first. Nothing else may count, so that a row means the same
    /// on whichever page it is read.
    fn events(&self, row: &Value, earlier: &mut dyn Iterator<Item = Value>) -> Option<Vec<Event>>;
}

/// An open transcript.
pub struct Reader {
    pub rows: Rows,
    adapter: &'static dyn Adapter,
}

impl Reader {
    pub fn open(path: &Path, adapter: &'static dyn Adapter) -> io::Result<Self> {
        Ok(Self { rows: Rows::open(path)?, adapter })
    }

    pub fn events(&self, row: &Row) -> io::Result<Vec<Event>> {
        let head = self.rows.head(row)?;
        let is_blank = head.ends_with('\n') && head.trim().is_empty();
        Ok(match self.adapter.classify(&head) {
            Head::Unknown => vec![Event::Unknown],
            Head::Relevant if !is_blank => {
                let json = self.rows.json(row)?;
                let events = json.and_then(|it| self.adapter.events(&it, &mut self.earlier(row)));
                events.unwrap_or_else(|| vec![Event::Unreadable])
            }
            _ => Vec::new(),
        })
    }

    fn earlier(&self, row: &Row) -> impl Iterator<Item = Value> {
        let (bytes, count) = LOOK_BACK;
        let limit = row.start.saturating_sub(bytes);
        let rows = self.rows.before(row.start).take(count).map_while(Result::ok);
        rows.take_while(move |row| row.end > limit).filter_map(|row| {
            match self.adapter.classify(&self.rows.head(&row).ok()?) {
                Head::Relevant => self.rows.json(&row).ok()?,
                _ => None,
            }
        })
    }
}

/// Reads JSON whose shape another program decides: what is missing is empty.
pub trait Fields {
    fn text(&self, key: &str) -> &str;
    fn optional(&self, key: &str) -> Option<String>;
    fn list(&self, key: &str) -> &[Value];
    /// A time in RFC 3339, as Unix milliseconds.
    fn time(&self, key: &str) -> Option<u64>;
}

impl Fields for Value {
    fn text(&self, key: &str) -> &str {
        self[key].as_str().unwrap_or_default()
    }

    fn optional(&self, key: &str) -> Option<String> {
        Some(self.text(key)).filter(|text| !text.is_empty()).map(str::to_owned)
    }

    fn list(&self, key: &str) -> &[Value] {
        self[key].as_array().map_or(&[], Vec::as_slice)
    }

    fn time(&self, key: &str) -> Option<u64> {
        humantime::parse_rfc3339(self.text(key)).ok().map(crate::listing::unix_ms)
    }
}
