//! The coding agents that run in sessions: what each is doing, its open question, and its
//! conversation. `spec/agents.md` has what clients see of this.
//!
//! Nothing is set up in an agent, and its own terminal interface stays the truth. One `watcher` for
//! each session reads the agent's state from its reports (`phase`), its question from its screen
//! (`dialog`), and the rest from its transcript. A decision is typed as keys (`typist`). Holders
//! are never upgraded, so all knowledge of agents is here.

mod codex_thread;
mod command_line;
mod decide;
mod dialog;
mod followed;
mod installed;
mod kind;
mod phase;
mod process;
mod resume;
mod source;
mod status;
mod stop;
mod typist;
mod watcher;

use std::{
    collections::{BTreeMap, HashMap},
    convert::Infallible,
    sync::Arc,
    time::Instant,
};

use tokio::sync::{Mutex, watch};
use tokio_util::task::AbortOnDropHandle;
use transom_spec::wire::{
    ErrorCode, Refusal, SessionId,
    agents::{AgentInfo, Question},
};
use transom_transcripts::Transcript;

pub use self::installed::find_installed;
use self::{kind::Kind, resume::Resumable, watcher::Watcher};
use crate::sessions::{FirstViewer, Sessions};

/// The agents in all sessions. Clones share them.
#[derive(Clone)]
pub struct Agents {
    sessions: Sessions,
    table: watch::Sender<BTreeMap<SessionId, Entry>>,
}

/// One session's agent.
#[derive(Clone)]
struct Entry {
    info: AgentInfo,
    /// `None` for another program that reports its state.
    kind: Option<Kind>,
    question: Option<Question>,
    /// When the agent's state or its dialog last changed.
    changed_at: Instant,
    transcript: Option<Transcript>,
    /// Held while a decision is typed, so that the watcher doesn't take each step for a new question.
    keyboard: Arc<Mutex<()>>,
}

impl Agents {
    /// With no agent known until [`Self::run`] is polled.
    pub fn new(sessions: Sessions) -> Self {
        Self { sessions, table: watch::Sender::default() }
    }

    /// Keeps a watcher on every session.
    pub async fn run(self) -> Infallible {
        let (mut changes, mut watchers) = (self.sessions.changes(), HashMap::new());
        loop {
            let ids = self.sessions.ids();
            let is_listed = |id: &SessionId| ids.binary_search(id).is_ok();
            watchers.retain(|id, _| is_listed(id));
            self.table
                .send_if_modified(|table| table.extract_if(.., |id, _| !is_listed(id)).count() > 0);
            for id in ids {
                watchers.entry(id).or_insert_with_key(|id| {
                    AbortOnDropHandle::new(tokio::spawn(
                        Watcher::new(self.clone(), id.clone()).run(),
                    ))
                });
            }
            let _ = changes.changed().await;
        }
    }

    /// The sessions that have an agent.
    pub fn list(&self) -> Vec<AgentInfo> {
        self.table.borrow().values().map(|entry| entry.info.clone()).collect()
    }

    /// Wakes whenever [`Self::list`] may have changed.
    pub fn changes(&self) -> watch::Receiver<impl Sized + use<>> {
        self.table.subscribe()
    }

    /// The question that the session's agent has open.
    pub fn question(&self, id: &SessionId) -> Result<Question, Refusal> {
        let none = || Refusal::new(ErrorCode::NotFound, "That session has no open question.");
        self.entry(id)?.question.ok_or_else(none)
    }

    /// The session's transcript, if `conversation` is still its present one.
    pub fn transcript(&self, id: &SessionId, conversation: &str) -> Result<Transcript, Refusal> {
        let Entry { info, transcript, .. } = self.entry(id)?;
        let other = || Refusal::new(ErrorCode::NotFound, "The session has left that conversation.");
        transcript.filter(|_| info.conversation.as_deref() == Some(conversation)).ok_or_else(other)
    }

    /// Starts an exited session again. If it ran an agent, that resumes its conversation.
    pub async fn restart(&self, id: &SessionId, viewer: FirstViewer) -> Result<SessionId, Refusal> {
        let record = self.sessions.record(id).ok();
        let resuming =
            blocking(move || record.and_then(|it| Resumable::of(&it)?.command(&it))).await;
        self.sessions.restart(id, viewer, resuming).await
    }

    fn entry(&self, id: &SessionId) -> Result<Entry, Refusal> {
        let none = || Refusal::new(ErrorCode::NotFound, "That session has no coding agent.");
        self.table.borrow().get(id).cloned().ok_or_else(none)
    }

    /// Sets a session's entry. The question needs no comparing, since its id is in the info.
    fn publish(&self, id: &SessionId, entry: Option<Entry>) {
        self.table.send_if_modified(|table| {
            let before = match entry {
                Some(entry) => table.insert(id.clone(), entry),
                None => table.remove(id),
            };
            before.as_ref().map(|it| &it.info) != table.get(id).map(|it| &it.info)
        });
    }
}

/// Runs work that reads files or lists processes, off the threads that carry keys. If a parser
/// panics on what an agent wrote, the result is the default.
async fn blocking<T: Default + Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    tokio::task::spawn_blocking(work).await.unwrap_or_default()
}
