//! Follows one session: notices an agent in it, and keeps clients and the holder told of its state.

use std::{
    future::pending,
    sync::Arc,
    time::{Duration, Instant},
};

use nix::unistd::Pid;
use serde_json::Value;
use tokio::{select, sync::Mutex, time::sleep};
use transom_holder::{AgentReport, SessionRecord};
use transom_spec::wire::{
    Refusal, SessionId,
    agents::{AgentInfo, AgentState},
};

use super::{
    Agents, Entry, blocking, decide,
    followed::{Followed, Wake},
    kind::Kind,
    process,
    resume::Resumable,
    source::Source,
};

/// The least time between two looks, each of which takes a whole screen from the holder.
const BETWEEN_LOOKS: Duration = Duration::from_millis(50);
/// The pause after a holder hasn't answered.
const RETRY_INTERVAL: Duration = Duration::from_secs(2);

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
    /// Whether that conversation is of another process than the agent that is followed now.
    is_conversation_over: bool,
}

impl Watcher {
    pub fn new(agents: Agents, id: SessionId) -> Self {
        let record = agents.sessions.record(&id).unwrap_or_default();
        let told = (record.agent, record.conversation);
        Self {
            agents,
            id,
            keyboard: Arc::default(),
            searched: None,
            agent: None,
            told,
            is_conversation_over: false,
        }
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
        let report = agent.report(&info);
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
                let kept = Resumable::from_json(&self.told.1);
                self.is_conversation_over = kept.is_some_and(|kept| {
                    source.process.as_ref().is_some_and(|process| !kept.is_of(process))
                });
                // A state that the holder has from a daemon before this one must not be pushed again.
                let earlier = self.told.0.clone().filter(|_| other.is_none());
                *other = Some(Followed::new(group, source, earlier));
            }
        }
    }

    /// Tells the holder what it doesn't know yet. It keeps a conversation until another agent runs.
    async fn tell(
        &mut self,
        report: Option<AgentReport>,
        resumable: Option<Resumable>,
    ) -> Result<(), Refusal> {
        let is_replaced = report.is_some() && std::mem::take(&mut self.is_conversation_over);
        let conversation = match resumable {
            Some(resumable) => resumable.to_json(),
            None if is_replaced => Value::Null,
            None => self.told.1.clone(),
        };
        let news = (report, conversation);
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
