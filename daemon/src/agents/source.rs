//! What the disk says of a running agent: which conversation it has, and its latest turn.

use std::{io, time::SystemTime};

use transom_transcripts::{Transcript, Turn, claude, codex};

use super::{Kind, codex_thread::Thread, process::AgentProcess, resume::Resumable};
use crate::sessions::Sight;

/// Follows one agent's files. Its methods block.
#[derive(Default)]
pub struct Source {
    /// `None` for an agent on another computer, as behind ssh.
    pub process: Option<AgentProcess>,
    /// The conversation's id, and its transcript.
    pub conversation: Option<(String, Transcript)>,
    pub turn: Turn,
    /// Why the transcript could not be read.
    pub failure: Option<io::ErrorKind>,
    /// Claude Code's word for its state, such as `busy`, which it also keeps in a file.
    pub stored_status: Option<String>,
    thread: Option<Thread>,
    /// The transcript's length and time when `turn` was read.
    version: Option<(u64, SystemTime)>,
}

impl Source {
    /// `earlier` is what the session's holder has kept, perhaps for a daemon before this one.
    pub fn new(process: Option<AgentProcess>, earlier: Option<Resumable>) -> Self {
        let thread = process.as_ref().filter(|it| it.kind == Kind::Codex).and_then(|process| {
            let kept = earlier.filter(|it| it.is_of(process));
            let kept = kept.and_then(|it| codex::of_rollout(&it.transcript));
            kept.map(Thread::known).or_else(|| Thread::resumed_by(process))
        });
        Self { process, thread, ..Self::default() }
    }

    /// Reads what may have changed. `is_thorough` is for just after the agent's state or topic has
    /// changed: it may then have another thread, or a subagent may have made a call.
    pub fn refresh(&mut self, sight: &Sight, is_thorough: bool) {
        let Some(process) = &self.process else { return };
        let conversation = match process.kind {
            Kind::Claude => {
                let mut pids = process.pids.iter().map(|pid| pid.as_raw() as u32);
                let running = pids.find_map(|pid| claude::running(&process.home, pid));
                self.stored_status = running.as_ref().and_then(|it| it.status.clone());
                // Its file is missing for a moment while it is rewritten, and as Claude Code exits.
                running.map(|it| (it.id, it.transcript)).or(self.conversation.clone())
            }
            Kind::Codex => {
                if is_thorough {
                    self.thread = Thread::find(self.thread.take(), process, sight);
                }
                self.thread.clone().map(|it| (it.conversation.id, it.conversation.transcript))
            }
            Kind::Gemini | Kind::Opencode => None,
        };
        let transcript = conversation.as_ref().map(|(_, transcript)| transcript);
        let metadata = transcript.and_then(|it| it.path.metadata().ok());
        let version = metadata.and_then(|it| Some((it.len(), it.modified().ok()?)));
        if is_thorough || version != self.version || conversation != self.conversation {
            let read = transcript.map(Transcript::latest_turn).transpose();
            self.failure = read.as_ref().err().map(io::Error::kind);
            self.turn = read.ok().flatten().unwrap_or_default();
        }
        (self.conversation, self.version) = (conversation, version);
    }

    /// Whether the agent runs on this computer, and keeps transcripts that we can read.
    pub fn expects_transcript(&self) -> bool {
        self.process.as_ref().is_some_and(|process| process.kind.format().is_some())
    }

    /// What the holder should keep, so that the conversation can be read and resumed after the exit.
    pub fn resumable(&self) -> Option<Resumable> {
        let (id, transcript) = self.conversation.as_ref()?;
        Some(Resumable::new(self.process.as_ref()?, id, transcript))
    }
}
