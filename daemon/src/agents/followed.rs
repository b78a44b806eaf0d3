//! The agent in a session's foreground: what its screen, its reports and its files add up to.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use nix::unistd::Pid;
use transom_holder::{AgentReport, SessionRecord, protocol::Marks};
use transom_spec::{
    text,
    wire::{
        agents::{AgentInfo, AgentState},
        notify::Activity,
    },
};
use transom_transcripts::plain_line;

use super::{
    Kind, blocking, dialog,
    phase::Phase,
    source::Source,
    status::{Observation, Status},
};
use crate::sessions::Sight;

/// The time between looks while an agent's files may be catching up with its terminal.
const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// An agent that has shown no state by now is taken to be of a version that we don't know.
const START_UP: Duration = Duration::from_secs(10);

/// The agent in the foreground.
pub struct Followed {
    /// `None` for another program that reports its state.
    pub kind: Option<Kind>,
    /// Its process group.
    pub group: Option<Pid>,
    found_at: Instant,
    pub source: Source,
    pub status: Status,
    has_shown_state: bool,
    /// The status report and the topic at the last look.
    last_look: (u64, Option<String>),
}

/// What, besides a change of the session's record, calls for the next look.
#[derive(Default)]
pub struct Wake {
    /// The marks of the last look, and whether output alone counts as a change.
    pub terminal: Option<(Marks, bool)>,
    pub after: Option<Duration>,
}

impl Followed {
    /// `earlier` is what the holder was told of it by a daemon before this one.
    pub fn new(group: Option<Pid>, source: Source, earlier: Option<AgentReport>) -> Self {
        Self {
            kind: source.process.as_ref().map(|process| process.kind),
            group,
            found_at: Instant::now(),
            source,
            status: Status::new(Instant::now(), earlier.map(|it| (it.state, it.event))),
            has_shown_state: false,
            last_look: Default::default(),
        }
    }

    /// Brings the source up to date with a look, and gives that look back.
    pub async fn refresh(&mut self, sight: Sight) -> Arc<Sight> {
        if self.source.process.is_none() {
            self.kind = sight.status().app().and_then(Kind::of_app).or(self.kind);
        }
        let look = (sight.look.marks.status, self.topic(&sight));
        let has_changed = std::mem::replace(&mut self.last_look, look.clone()) != look;
        let is_thorough = has_changed || self.status.is_settling(Instant::now());
        let (sight, mut source) = (Arc::new(sight), std::mem::take(&mut self.source));
        let shared = sight.clone();
        self.source = blocking(move || {
            source.refresh(&shared, is_thorough);
            source
        })
        .await;
        sight
    }

    /// Works out its state and its dialog from a look.
    pub fn observe(&mut self, sight: &Sight) {
        let stored = || Phase::of_stored_status(self.source.stored_status.as_deref()?);
        let phase = Phase::read(self.kind, sight.status(), &sight.screen).or_else(stored);
        // An old holder can't tell when a finished turn has been read.
        let phase = phase
            .map(|it| if it == Phase::Ready && sight.has_old_holder { Phase::Idle } else { it });
        self.has_shown_state |= phase.is_some();
        let asker = self.kind.filter(|_| phase == Some(Phase::Blocked) && !sight.has_old_holder);
        let observation = Observation {
            phase,
            marks: sight.look.marks,
            since_key: Duration::from_millis(sight.look.since_key.into()),
            dialog: asker.and_then(|kind| dialog::read(kind, &sight.screen, &self.source.turn)),
            has_transcript: self.source.expects_transcript(),
        };
        self.status.observe(Instant::now(), observation);
    }

    /// When to look again.
    pub fn wake(&self, sight: &Sight) -> Wake {
        let follows_output = self.kind == Some(Kind::Opencode)
            || self.status.is_held
            || self.status.state == Some(AgentState::NeedsDecision);
        let until_started =
            START_UP.checked_sub(self.found_at.elapsed()).filter(|_| !self.has_shown_state);
        let is_settling = self.status.is_held || self.status.is_settling(Instant::now());
        Wake {
            terminal: (!sight.has_old_holder).then_some((sight.look.marks, follows_output)),
            after: is_settling.then_some(POLL_INTERVAL).or(until_started),
        }
    }

    /// The agent's entry in the list, but for its question.
    pub fn describe(&self, record: &SessionRecord, sight: &Sight) -> AgentInfo {
        let Self { status, source, .. } = self;
        let app = sight.status().app().map(text::label).filter(|it| !it.is_empty());
        let name =
            self.kind.map(|it| it.name().into()).or(app).unwrap_or(record.foreground.clone());
        let is_told = record.agent.as_ref().is_some_and(|it| it.event == status.event);
        let state = match (status.state, record.attention.activity) {
            (Some(AgentState::Finished), Activity::Idle) if is_told => AgentState::Idle,
            (Some(state), _) => state,
            (None, Activity::Working) => AgentState::Working,
            (None, Activity::Waiting) => AgentState::Finished,
            (None, Activity::Idle) => AgentState::Idle,
        };
        let said = || source.turn.answer.as_deref().map(plain_line);
        let summary = match (state, &status.dialog) {
            (_, Some((dialog, _))) => Some(dialog.summary.clone()),
            (AgentState::NeedsDecision, None) => match &source.turn.pending[..] {
                [call] => dialog::summary_of(call).or_else(|| sight.status().message()),
                _ => sight.status().message(),
            },
            _ => said().or_else(|| sight.status().message()),
        };
        AgentInfo {
            id: record.id.clone(),
            notice: self.notice(&name, sight),
            name,
            topic: self.topic(sight),
            state,
            summary: summary.filter(|it| !it.is_empty()),
            question: None,
            conversation: source.conversation.as_ref().map(|(id, _)| id.clone()),
        }
    }

    /// What the holder is told, from which the session's activity and its pushes follow.
    pub fn report(&self, info: &AgentInfo) -> Option<AgentReport> {
        let state = self.status.state?;
        let title = info.topic.as_ref().map(|topic| format!("{}: {topic}", info.name));
        let notice = match (state, info.summary.clone()) {
            (AgentState::NeedsDecision, summary) => summary.unwrap_or("Needs a decision".into()),
            (AgentState::Finished, summary) => summary.unwrap_or("Finished".into()),
            _ => String::new(),
        };
        let (event, title) = (self.status.event.clone(), title.unwrap_or(info.name.clone()));
        Some(AgentReport { state, event, title, notice })
    }

    /// What doesn't work for this agent just now.
    fn notice(&self, name: &str, sight: &Sight) -> Option<String> {
        let Self { status, source, .. } = self;
        let is_settled = !status.is_settling(Instant::now());
        let has_worked = matches!(status.state, Some(AgentState::Working | AgentState::Finished));
        let lacks_transcript = source.expects_transcript() && source.conversation.is_none();
        Some(if sight.has_old_holder {
            format!(
                "An older Transom started this session. Start {name} in a new one to answer it from cards."
            )
        } else if !self.has_shown_state && self.found_at.elapsed() >= START_UP {
            format!(
                "Transom can't tell what {name} is doing, and may not know its version. Use its terminal."
            )
        } else if status.state == Some(AgentState::NeedsDecision)
            && status.dialog.is_none()
            && !status.is_held
        {
            "This can be answered only in the terminal.".into()
        } else if let Some(failure) = source.failure {
            format!("The conversation can't be read: {failure}.")
        } else if lacks_transcript && has_worked && is_settled {
            "Transom can't tell which conversation this is. Read it in the terminal.".into()
        } else {
            return None;
        })
    }

    fn topic(&self, sight: &Sight) -> Option<String> {
        self.kind?.topic(sight.screen.title())
    }
}
