//! The tracker's events that come from the daemon, which knows a coding agent's true state. While
//! it does, nothing is inferred from output, bells or notifications.

use std::time::Instant;

use transom_spec::wire::agents::AgentState;

use super::{ActivityTracker, Cause};
use crate::record::AgentReport;

impl ActivityTracker {
    /// The agent's state has changed, or only the words for it. `None` if there is no agent now.
    pub fn agent(&mut self, now: Instant, report: Option<&AgentReport>) {
        let before = std::mem::replace(&mut self.agent, report.cloned());
        let identity = |it: &AgentReport| (it.state, it.event.clone());
        let is_same_event = before.as_ref().map(identity) == report.map(identity);
        let is_agents = |cause| matches!(cause, Cause::AgentFinished | Cause::AgentAsks);
        if is_same_event {
            if let Some((wait, report)) = self.wait.as_mut().zip(report)
                && is_agents(wait.cause)
            {
                wait.notice.clone_from(&report.notice);
            }
            return;
        }
        // The agent's own bell or notification may have come just before its state was known.
        self.wait.take_if(|wait| {
            is_agents(wait.cause) || report.is_some() && wait.cause <= Cause::Notification
        });
        self.output_run = None;
        let Some(AgentReport { state, notice, .. }) = report else { return };
        match state {
            AgentState::NeedsDecision => self.start_wait(now, Cause::AgentAsks, notice.clone()),
            // What the agent has just said by `transom notify` or `show` is its last word.
            AgentState::Finished if !self.has_fresh_message(now) => {
                self.start_wait(now, Cause::AgentFinished, notice.clone());
            }
            _ => {}
        }
    }

    /// The open question. It outlasts its wait, which any key ends.
    pub(super) fn open_question(&self) -> Option<&str> {
        let asking = self.agent.as_ref().filter(|it| it.state == AgentState::NeedsDecision)?;
        Some(&asking.notice)
    }

    fn has_fresh_message(&self, now: Instant) -> bool {
        self.wait.as_ref().is_some_and(|it| now - it.notice_changed_at < super::SAME_EVENT)
    }
}
