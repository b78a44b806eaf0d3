//! Decides whether a session is working, idle or waiting for its user, and when that deserves a
//! push.
//!
//! The problem: programs have no common way to say "I need you". Some ring the bell, some send a
//! notification sequence, some exit, and some just stop printing. One event is often reported in
//! several of these ways, and a user who is already looking needs no push at all.
//!
//! The policy: any such signal starts a *wait*, and a session has at most one. A later signal about
//! the same event only improves the wait's text, if it is more exact (see [`Cause`]); a signal
//! about something new replaces the wait. Once nobody is present, a wait that nobody has seen
//! becomes an [`Alert`], which the daemon pushes once. Typing ends any wait. Looking at the
//! session, or long new output, ends only a wait that was inferred: one that the program asked for
//! stays until it is answered.
//!
//! The tracker does no I/O. It is given the time, and events from the program (`program_events`),
//! from viewers (`viewer_events`) and from the daemon, which knows what a coding agent is doing
//! (`agent_events`).

mod agent_events;
mod input_kind;
mod presence;
mod program_events;
#[cfg(test)]
mod tests;
mod viewer_events;

use std::time::{Duration, Instant};

use transom_spec::{
    text,
    wire::{agents::AgentState, notify::Activity},
};

use self::presence::Presence;
pub use self::{input_kind::InputKind, program_events::ForegroundState};
use super::record::{AgentReport, Alert};

/// A session counts as working for this long after its output.
const WORKING: Duration = Duration::from_secs(2);
/// Work that lasts this long may have been left alone, so its end is worth a wait.
const LONG_WORK: Duration = Duration::from_secs(10);
/// After long output, this much silence starts a wait if the cursor is at what could be a prompt.
const QUIET_AT_PROMPT: Duration = Duration::from_secs(5);
/// The same where it isn't. It is longer, since a build is silent while it links.
const QUIET_ELSEWHERE: Duration = Duration::from_secs(30);
/// Signals of different kinds that come this close together are about the same event.
const SAME_EVENT: Duration = Duration::from_secs(2);
/// An agent may ring at once, and say why only after some seconds. A notification within this time
/// explains the earlier signal, and is no new event.
const LATE_EXPLANATION: Duration = Duration::from_secs(10);

/// One session's activity.
pub struct ActivityTracker {
    presence: Presence,
    began: Instant,
    /// When the last key was typed, and whether it was Enter.
    key: Option<(Instant, bool)>,
    /// How often keys have been typed.
    keys: u64,
    /// Until then, output is taken for an echo or a repaint, and not for work.
    redrawing_until: Instant,
    output_run: Option<OutputRun>,
    is_working: bool,
    /// Whether the last output ended a line. A prompt usually doesn't.
    at_line_start: bool,
    /// Whether the terminal is in raw mode.
    reads_keys: bool,
    command: Option<Command>,
    agent: Option<AgentReport>,
    wait: Option<Wait>,
    /// How many alerts there have been.
    alerts: u32,
    /// The last focus report that the program was given, while it asks for them.
    reported_focus: Option<bool>,
}

/// A stretch of output with no long silence, and no typing, in it.
#[derive(Clone, Copy)]
struct OutputRun {
    began: Instant,
    last: Instant,
}

/// The command that the session's shell is running.
struct Command {
    began: Instant,
    /// Known once it has been seen in the foreground; a builtin never is.
    name: Option<String>,
}

/// A period in which the session waits for its user.
struct Wait {
    cause: Cause,
    /// The text for the session list and the push.
    notice: String,
    began: Instant,
    /// When `notice` last changed.
    notice_changed_at: Instant,
    alert_state: AlertState,
    /// Long output has followed, so the next signal is about something new.
    is_stale: bool,
}

/// What started a wait, the least exact first. Those before `Notification` are inferred by us; with
/// the others the program asked for the user, in its own words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Cause {
    /// Long output has stopped.
    Quiet,
    /// A coding agent's turn has ended.
    AgentFinished,
    Exit,
    /// A long command of the session's shell has ended.
    CommandEnd,
    Bell,
    /// A notification escape sequence, such as OSC 9.
    Notification,
    /// A coding agent needs a decision.
    AgentAsks,
    /// `transom notify`.
    NotifyCommand,
    /// `transom show`.
    Offer,
}

/// Whether the user has been told of a wait.
#[derive(Clone, Copy, PartialEq, Eq)]
enum AlertState {
    /// Not yet, because someone seems to be present.
    Pending,
    Alerted,
    Seen,
}

impl ActivityTracker {
    pub fn new(now: Instant) -> Self {
        Self {
            presence: Presence::default(),
            began: now,
            key: None,
            keys: 0,
            redrawing_until: now,
            output_run: None,
            is_working: false,
            at_line_start: true,
            reads_keys: false,
            command: None,
            agent: None,
            wait: None,
            alerts: 0,
            reported_focus: None,
        }
    }

    pub fn activity(&self) -> Activity {
        let is_working = match &self.agent {
            Some(agent) => agent.state == AgentState::Working,
            None => self.is_working || self.command.is_some() && !self.reads_keys,
        };
        match self.notice() {
            Some(_) => Activity::Waiting,
            None if is_working => Activity::Working,
            None => Activity::Idle,
        }
    }

    /// What the session is waiting for, in words for the user.
    pub fn notice(&self) -> Option<&str> {
        self.wait.as_ref().map(|wait| wait.notice.as_str()).or(self.open_question())
    }

    /// How often keys, a paste or a click have been sent to the program.
    pub fn keys(&self) -> u64 {
        self.keys
    }

    /// When that last happened.
    pub fn last_key(&self) -> Option<Instant> {
        self.key.map(|(at, _)| at)
    }

    /// The alert for the present wait, if it has become one and nobody has seen it since.
    pub fn alert(&self) -> Option<Alert> {
        let wait = self.wait.as_ref().filter(|wait| wait.alert_state == AlertState::Alerted)?;
        Some(Alert { serial: self.alerts, is_offer: wait.cause == Cause::Offer })
    }

    /// Applies the passing of time. Call it after any event, and again at the time that it gives.
    pub fn advance(&mut self, now: Instant) -> Option<Instant> {
        self.presence.expire(now);
        let working_until = self.output_run.map(|run| run.last + WORKING).filter(|&at| now < at);
        self.is_working = working_until.is_some();
        if self.quiet_at().is_some_and(|at| at <= now) {
            self.output_run = None;
            self.raise(now, Cause::Quiet, "Output has stopped");
        }
        let present_until = self.presence.present_until();
        if let Some(wait @ Wait { alert_state: AlertState::Pending, .. }) = &mut self.wait
            && present_until.is_none()
        {
            wait.alert_state = AlertState::Alerted;
            self.alerts += 1;
        }
        [working_until, self.quiet_at(), present_until].into_iter().flatten().min()
    }

    /// The focus report to send, if the program `wants` them and someone has come or gone since the
    /// last.
    pub fn focus_report(&mut self, wants: bool) -> &'static [u8] {
        let is_focused = self.presence.present_until().is_some();
        // A program starts out assuming focus.
        let believed = self.reported_focus.unwrap_or(true);
        self.reported_focus = wants.then_some(is_focused);
        match (wants && believed != is_focused, is_focused) {
            (false, _) => b"",
            (true, true) => input_kind::FOCUS_IN,
            (true, false) => input_kind::FOCUS_OUT,
        }
    }

    /// When the present silence will start a wait. Only silence after long output does.
    fn quiet_at(&self) -> Option<Instant> {
        let run = self.output_run.filter(|run| run.last - run.began >= LONG_WORK)?;
        Some(run.last + self.longest_silence())
    }

    fn longest_silence(&self) -> Duration {
        if self.reads_keys || !self.at_line_start { QUIET_AT_PROMPT } else { QUIET_ELSEWHERE }
    }

    /// Starts a wait, or merges the signal into the present one.
    fn raise(&mut self, now: Instant, cause: Cause, notice: &str) {
        let notice = text::notice(notice);
        if let Some(wait) = &mut self.wait
            && !wait.is_new_event(now, cause, &notice)
        {
            if cause >= wait.cause {
                wait.notice_changed_at =
                    if wait.notice == notice { wait.notice_changed_at } else { now };
                (wait.cause, wait.notice) = (cause, notice);
            }
            return;
        }
        self.start_wait(now, cause, notice);
    }

    fn start_wait(&mut self, now: Instant, cause: Cause, notice: String) {
        self.wait = Some(Wait {
            cause,
            notice,
            began: now,
            notice_changed_at: now,
            alert_state: AlertState::Pending,
            is_stale: false,
        });
        // The output that led up to this wait must not start a second one by going quiet.
        self.output_run = None;
    }
}

impl Wait {
    /// Whether a signal is about another event than the one that started this wait.
    fn is_new_event(&self, now: Instant, cause: Cause, notice: &str) -> bool {
        if self.is_stale || notice == self.notice {
            return self.is_stale;
        }
        let age = now - self.notice_changed_at;
        match cause {
            Cause::Quiet | Cause::Bell => false,
            Cause::Exit | Cause::CommandEnd => age >= SAME_EVENT,
            // The other causes come with a text that the program chose.
            _ if self.alert_state == AlertState::Seen || cause == self.cause => true,
            _ if self.cause >= Cause::Notification => age >= SAME_EVENT,
            _ => age >= LATE_EXPLANATION,
        }
    }
}
