//! Finds the latest turn, and the calls in it that wait for a result, by reading backwards.

use std::{collections::HashSet, io, path::Path};

use transom_spec::wire::conversation::{Content, ContentFormat};

use crate::{
    call::{Action, Call, PendingCall},
    event::{Event, Reader},
    text,
};

/// How much of a transcript's end is searched for the start of the turn, in bytes and in rows.
const TAIL: (u64, usize) = (8 * 1024 * 1024, 20_000);

/// A prompt, and what the agent has done about it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Turn {
    /// What the user wrote to start it.
    pub prompt: Option<String>,
    /// The last answer, as Markdown.
    pub answer: Option<String>,
    /// When it started, in Unix milliseconds.
    pub started_at: Option<u64>,
    /// Whether it has ended or was interrupted, and no subagent has a call pending.
    pub is_over: bool,
    /// The plan that Codex proposed in it.
    pub plan: Option<Content>,
    /// The calls with no result yet, oldest first, and then those of Claude's subagents.
    pub pending: Vec<PendingCall>,
    /// False if `pending` may lack a call: a row is unreadable, the turn is longer than the tail,
    /// a change has no diff, or Codex runs a subagent, or a script whose calls can't be told from its
    /// text.
    pub is_complete: bool,
}

pub fn latest(reader: &Reader) -> io::Result<Turn> {
    read_back(reader, |search| search.has_start)
}

/// Like [`latest`], but stops as soon as `pending` and `is_complete` are known.
pub fn latest_calls(reader: &Reader) -> io::Result<Turn> {
    read_back(reader, Search::is_past_pending_calls)
}

fn read_back(reader: &Reader, is_done: fn(&Search) -> bool) -> io::Result<Turn> {
    let (bytes, count) = TAIL;
    let end = reader.rows.boundary_before(u64::MAX)?;
    let mut search = Search::default();
    let mut start = end;
    for row in reader.rows.before(end).take(count) {
        let row = row?;
        reader.events(&row)?.into_iter().rev().for_each(|event| search.take(event));
        start = row.start;
        if is_done(&search) || end - start > bytes {
            break;
        }
    }
    search.may_lack_calls |= start > 0 && !search.is_past_pending_calls();
    let directory = search.directory.as_deref().map(Path::new);
    let is_edit: Vec<_> = search.pending.iter().rev().map(Call::is_edit).collect();
    let pending: Vec<_> =
        search.pending.into_iter().rev().map(|it| it.into_pending(directory)).collect();
    let is_unknown = |call: &PendingCall| matches!(call.action, Action::Other { .. });
    let hides_edit = pending.iter().zip(is_edit).any(|(call, is_edit)| is_edit && is_unknown(call));
    Ok(Turn { is_complete: !search.may_lack_calls && !hides_edit, pending, ..search.turn })
}

/// What the events from the end of the transcript have shown so far.
#[derive(Default)]
struct Search {
    turn: Turn,
    has_start: bool,
    has_end: bool,
    directory: Option<String>,
    responses: HashSet<String>,
    results: HashSet<String>,
    subagents: HashSet<String>,
    pending: Vec<Call>,
    may_lack_calls: bool,
}

impl Search {
    fn take(&mut self, event: Event) {
        let turn = &mut self.turn;
        match event {
            Event::TurnStarted(time) => (turn.started_at, self.has_start) = (time, true),
            Event::TurnEnded => {
                // A background task can wake Claude after a turn's end, with no new prompt.
                turn.is_over |= turn.answer.is_none() && self.pending.is_empty();
                self.has_end = true;
            }
            Event::Response(id) => _ = self.responses.insert(id),
            Event::Directory(path) => _ = self.directory.get_or_insert(path),
            Event::Prompt(text) => turn.prompt = Some(text),
            Event::Answer(text) if turn.answer.is_none() => {
                turn.answer = text::message(ContentFormat::Markdown, text).map(|it| it.text);
            }
            Event::Plan(text) if turn.plan.is_none() => {
                turn.plan = text::message(ContentFormat::Markdown, text);
            }
            Event::Result { call, .. } | Event::ScriptEnded(call) => {
                self.results.insert(call);
            }
            Event::Subagent { id, is_working } => {
                let is_latest_news = self.subagents.insert(id);
                self.may_lack_calls |= is_latest_news && is_working;
            }
            Event::Call(call) if !self.has_end && !self.has_result(&call.id) => {
                self.may_lack_calls |= call.hides_calls();
                self.pending.push(call);
            }
            Event::Unreadable => self.may_lack_calls |= !self.is_past_pending_calls(),
            _ => {}
        }
    }

    fn has_result(&self, call: &str) -> bool {
        let script = call.rsplit_once('/').map_or(call, |(script, _)| script);
        self.results.contains(call) || self.results.contains(script)
    }

    /// Whether every call in the rows that are still to be read is known to be over.
    fn is_past_pending_calls(&self) -> bool {
        self.has_start || self.has_end || self.responses.len() > 1
    }
}
