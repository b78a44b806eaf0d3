//! Follows one session: notices an agent in it, and keeps clients and the holder told of its state.

use std::{
    future::pending,
    sync::Arc,
    time::{Duration, Instant},
};

use nix::unistd::Pid;
use serde_json::Value;
use tokio::{select, sync::Mutex, time::sleep};
use transom_holder::{AgentReport, SessionRecord, protocol::Marks};
use transom_spec::{
    text,
    wire::{
        Refusal, SessionId,
        agents::{AgentInfo, AgentState},
        notify::Activity,
    },
};
use transom_transcripts::plain_line;

use super::{
    Agents, Entry, Kind, blocking, decide, dialog,
    phase::Phase,
    process,
    resume::Resumable,
    source::Source,
    status::{Observation, Status},
};
use crate::sessions::Sight;

/// The least time between two looks, each of which takes a whole screen from the holder.
const BETWEEN_LOOKS: Duration = Duration::from_millis(50);
/// The time between looks while an agent's files may be catching up, or while only its screen tells
/// its state.
const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// The pause after a holder hasn't answered.
const RETRY_INTERVAL: Duration = Duration::from_secs(2);
/// An agent that has shown no state by now is taken to be of a version that we don't know.
const START_UP: Duration = Duration::from_secs(10);

/// One session's watcher.
pub struct Watcher {
    agents: Agents,
    id: SessionId,
    keyboard: Arc<Mutex<()>>,
    /// What was in the foreground when it was last searched for an agent.
    searched: Option<(Option<Pid>, String, bool)>,
    agent: Option<Followed>,
    /// What the holder has been told: the agent's state, and its conversation.
    told: (Option<AgentReport>, Value),
}

/// The agent in the foreground.
struct Followed {
    /// `None` for another program that reports its state.
    kind: Option<Kind>,
    group: Option<Pid>,
    found_at: Instant,
    source: Source,
    status: Status,
    has_shown_state: bool,
    /// The status report and the topic at the last look.
    last_look: (u64, Option<String>),
}

/// What, besides a change of the session's record, calls for the next look.
#[derive(Default)]
struct Wake {
    /// The marks of the last look, and whether output alone counts as a change.
    terminal: Option<(Marks, bool)>,
    after: Option<Duration>,
}

impl Watcher {
    pub fn new(agents: Agents, id: SessionId) -> Self {
        let record = agents.sessions.record(&id).unwrap_or_default();
        let told = (record.agent, record.conversation);
        Self { agents, id, keyboard: Arc::default(), searched: None, agent: None, told }
    }

    /// Runs until the session has exited.
    pub async fn run(mut self) {
        let (sessions, id) = (self.agents.sessions.clone(), self.id.clone());
        while let Ok(record) = sessions.record(&id) {
            if record.exit.is_some() {
                return self.publish_exited(record).await;
            }
            let retry = Wake { after: Some(RETRY_INTERVAL), ..Wake::default() };
            let wake = self.step(&record).await.unwrap_or(retry);
            let is_following = self.agent.is_some();
            let part = |it: &SessionRecord| {
                let of_agent = (it.last_active, it.attention.activity, it.agent.clone());
                let of_any = (it.foreground.clone(), it.title.clone(), it.reports_status, it.exit);
                (of_any, is_following.then_some(of_agent))
            };
            let terminal_changed = async {
                let (marks, follows_output) = wake.terminal?;
                sessions.look_after(&id, marks, follows_output).await.ok()
            };
            let time_passed = async {
                match wake.after {
                    Some(time) => sleep(time.saturating_sub(BETWEEN_LOOKS)).await,
                    None => pending().await,
                }
            };
            sleep(BETWEEN_LOOKS).await;
            select! {
                () = sessions.until_changed(&id, part(&record), part) => {}
                Some(_) = terminal_changed => {}
                () = time_passed => {}
            }
        }
    }

    async fn step(&mut self, record: &SessionRecord) -> Result<Wake, Refusal> {
        self.search(record).await;
        let keyboard = self.keyboard.clone();
        let _not_typing = keyboard.lock().await;
        let Some(agent) = &mut self.agent else {
            self.agents.publish(&self.id, None);
            return self.tell(None, None).await.map(|()| Wake::default());
        };
        let sight = agent.refresh(self.agents.sessions.look(&self.id).await?).await;
        agent.observe(&sight);
        let is_decided = !agent.status.is_held;
        let wake = agent.wake(&sight);

        let info = agent.describe(record, &sight);
        let (kind, resumable) = (agent.kind, agent.source.resumable());
        let question = agent.status.dialog.as_ref().map(|(it, marks)| decide::question(it, *marks));
        let transcript = agent.source.conversation.clone().map(|(_, transcript)| transcript);
        let report = agent.status.state.map(|state| report(&info, state, &agent.status.event));
        // Without its interface, as in `claude -p`, an agent is a program like any other.
        let is_interactive = report.is_some() || sight.screen.bracketed_paste();
        let info = AgentInfo { question: question.as_ref().map(|it| it.id.clone()), ..info };
        let entry = Entry {
            info,
            kind,
            question,
            changed_at: agent.status.changed_at,
            transcript,
            keyboard: keyboard.clone(),
        };
        self.agents.publish(&self.id, is_interactive.then_some(entry));
        if is_decided && !sight.has_old_holder {
            self.tell(report, resumable.filter(|_| is_interactive)).await?;
        }
        Ok(wake)
    }

    /// Looks for an agent if the foreground has changed.
    async fn search(&mut self, record: &SessionRecord) {
        let group = process::foreground_group(record.pid);
        let is_likely = record.reports_status || Kind::is_title_of_any(&record.title);
        let foreground = Some((group, record.foreground.clone(), is_likely));
        if std::mem::replace(&mut self.searched, foreground.clone()) == foreground {
            return;
        }
        let earlier = Resumable::from_json(&self.told.1);
        let source = blocking(move || {
            Source::new(group.and_then(|group| process::find(group, is_likely)), earlier)
        });
        let source = source.await;
        let kind = source.process.as_ref().map(|process| process.kind);
        match &mut self.agent {
            _ if kind.is_none() && !record.reports_status => self.agent = None,
            Some(same) if same.group == group && (kind.is_none() || kind == same.kind) => {
                same.source.process = source.process;
            }
            other => {
                // A state that the holder has from a daemon before this one must not be pushed again.
                let earlier = self.told.0.clone().filter(|_| other.is_none());
                *other = Some(Followed {
                    kind,
                    group,
                    found_at: Instant::now(),
                    source,
                    status: Status::new(Instant::now(), earlier.map(|it| (it.state, it.event))),
                    has_shown_state: false,
                    last_look: Default::default(),
                });
            }
        }
    }

    /// Tells the holder what it doesn't know yet. It keeps its conversation until there is another.
    async fn tell(
        &mut self,
        report: Option<AgentReport>,
        resumable: Option<Resumable>,
    ) -> Result<(), Refusal> {
        let news = (report, resumable.map_or_else(|| self.told.1.clone(), |it| it.to_json()));
        if news != self.told {
            self.agents.sessions.report_agent(&self.id, news.0.clone(), news.1.clone()).await?;
            self.told = news;
        }
        Ok(())
    }

    async fn publish_exited(self, record: SessionRecord) {
        let entry = Resumable::of(&record).map(|resumable| {
            let (kind, transcript) = (resumable.kind, resumable.transcript());
            let info = AgentInfo {
                id: record.id,
                name: kind.name().into(),
                topic: kind.topic(&record.title),
                state: AgentState::Idle,
                summary: None,
                question: None,
                conversation: Some(resumable.id),
                notice: None,
            };
            Entry {
                info,
                kind: Some(kind),
                question: None,
                changed_at: Instant::now(),
                transcript,
                keyboard: self.keyboard,
            }
        });
        self.agents.publish(&self.id, entry);
    }
}

impl Followed {
    /// Brings the source up to date with a look, and gives that look back.
    async fn refresh(&mut self, sight: Sight) -> Arc<Sight> {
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

    fn observe(&mut self, sight: &Sight) {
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
            has_transcript: self
                .source
                .process
                .as_ref()
                .is_some_and(|it| it.kind.format().is_some()),
        };
        self.status.observe(Instant::now(), observation);
    }

    fn wake(&self, sight: &Sight) -> Wake {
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
    fn describe(&self, record: &SessionRecord, sight: &Sight) -> AgentInfo {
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

    /// What doesn't work for this agent just now.
    fn notice(&self, name: &str, sight: &Sight) -> Option<String> {
        let Self { status, source, .. } = self;
        let is_settled = !status.is_settling(Instant::now());
        let has_worked = matches!(status.state, Some(AgentState::Working | AgentState::Finished));
        let has_transcripts = source.process.as_ref().is_some_and(|it| it.kind.format().is_some());
        Some(if sight.has_old_holder {
            format!(
                "An older Transom started this session. Start {name} in a new one to answer it from cards."
            )
        } else if !self.has_shown_state && self.found_at.elapsed() >= START_UP {
            format!(
                "Transom can't read the state of this version of {name}. Its terminal works as usual."
            )
        } else if status.state == Some(AgentState::NeedsDecision)
            && status.dialog.is_none()
            && !status.is_held
        {
            "Transom can't show this question exactly. Answer it in the terminal.".into()
        } else if let Some(failure) = source.failure {
            format!("The conversation can't be read: {failure}.")
        } else if has_transcripts && has_worked && is_settled && source.conversation.is_none() {
            "Transom can't tell which conversation this is. Read it in the terminal.".into()
        } else {
            return None;
        })
    }

    fn topic(&self, sight: &Sight) -> Option<String> {
        self.kind?.topic(sight.screen.title())
    }
}

/// What the holder is told, from which the session's activity and its pushes follow.
fn report(info: &AgentInfo, state: AgentState, event: &str) -> AgentReport {
    let title = info.topic.as_ref().map(|topic| format!("{}: {topic}", info.name));
    let notice = match (state, info.summary.clone()) {
        (AgentState::NeedsDecision, summary) => summary.unwrap_or("Needs a decision".into()),
        (AgentState::Finished, summary) => summary.unwrap_or("Finished".into()),
        _ => String::new(),
    };
    AgentReport { state, event: event.into(), title: title.unwrap_or(info.name.clone()), notice }
}
