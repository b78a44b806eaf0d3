//! Whether a session is working, idle or waiting for its user. It is given events and the time.
//!
//! A wait is pushed once. Programs often report one event in several ways, such as a bell, then a
//! notification, then an exit, so a signal is merged into the standing wait unless it is news.

mod input_kind;
mod presence;
mod program_events;
#[cfg(test)]
mod tests;
mod viewer_events;

use std::time::{Duration, Instant};

use transom_spec::{text, wire::notify::Activity};

use self::presence::Audience;
pub use self::{input_kind::Gesture, program_events::Foreground};
use super::record::Alert;

/// A session counts as working for this long after its output.
const WORKING: Duration = Duration::from_secs(2);
/// Work that a person may well have walked away from.
const LONG: Duration = Duration::from_secs(10);
/// Silence that ends long output, where the cursor sits at what could be a prompt.
const QUIET_AT_PROMPT: Duration = Duration::from_secs(5);
/// And where it doesn't, as when a build is linking.
const QUIET_ELSEWHERE: Duration = Duration::from_secs(30);
/// Signals of different kinds that come this close together are about the same event.
const SAME_EVENT: Duration = Duration::from_secs(2);
/// An agent may ring at once, and say why only after some seconds without an answer.
const EXPLANATION: Duration = Duration::from_secs(10);

pub struct Tracker {
    audience: Audience,
    began: Instant,
    /// The last key, and whether it was Enter.
    key: Option<(Instant, bool)>,
    redrawing_until: Instant,
    streak: Option<Streak>,
    is_working: bool,
    at_line_start: bool,
    reads_keys: bool,
    command: Option<Command>,
    wait: Option<Wait>,
    alerts: u32,
    /// What the program believes, while it asks for focus reports.
    reported_focus: Option<bool>,
}

/// Output with no long silence, and no key, in it.
#[derive(Clone, Copy)]
struct Streak {
    began: Instant,
    last: Instant,
}

struct Command {
    began: Instant,
    /// Known once it has been seen in the foreground; a builtin never is.
    name: Option<String>,
}

struct Wait {
    cause: Cause,
    notice: String,
    began: Instant,
    /// When `notice` last changed.
    worded_at: Instant,
    told: Told,
    /// Long output has followed, so the next signal is about something new.
    is_stale: bool,
}

/// The least exact first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Cause {
    Quiet,
    Exit,
    CommandEnd,
    Bell,
    Sequence,
    Request,
    Offer,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Told {
    NotYet,
    Alerted,
    Seen,
}

impl Tracker {
    pub fn new(now: Instant) -> Self {
        Self {
            audience: Audience::default(),
            began: now,
            key: None,
            redrawing_until: now,
            streak: None,
            is_working: false,
            at_line_start: true,
            reads_keys: false,
            command: None,
            wait: None,
            alerts: 0,
            reported_focus: None,
        }
    }

    pub fn activity(&self) -> Activity {
        match self.wait {
            Some(_) => Activity::Waiting,
            None if self.is_working || self.command.is_some() && !self.reads_keys => {
                Activity::Working
            }
            None => Activity::Idle,
        }
    }

    pub fn notice(&self) -> Option<&str> {
        self.wait.as_ref().map(|wait| wait.notice.as_str())
    }

    /// The present wait, if nobody was there when it began and nobody has seen it since.
    pub fn alert(&self) -> Option<Alert> {
        let wait = self.wait.as_ref().filter(|wait| wait.told == Told::Alerted)?;
        Some(Alert { serial: self.alerts, is_offer: wait.cause == Cause::Offer })
    }

    /// Call it after any event, and again at the time that it gives.
    pub fn advance(&mut self, now: Instant) -> Option<Instant> {
        self.audience.expire(now);
        let working_until = self.streak.map(|streak| streak.last + WORKING).filter(|&at| now < at);
        self.is_working = working_until.is_some();
        if self.quiet_at().is_some_and(|at| at <= now) {
            self.streak = None;
            self.raise(now, Cause::Quiet, "Output has stopped");
        }
        let present_until = self.audience.present_until();
        if let Some(wait @ Wait { told: Told::NotYet, .. }) = &mut self.wait
            && present_until.is_none()
        {
            wait.told = Told::Alerted;
            self.alerts += 1;
        }
        [working_until, self.quiet_at(), present_until].into_iter().flatten().min()
    }

    /// What to tell the program, if it `wants` reports and the truth has changed.
    pub fn focus_report(&mut self, wants: bool) -> &'static [u8] {
        let is_focused = self.audience.present_until().is_some();
        // A program starts out assuming focus.
        let believed = self.reported_focus.unwrap_or(true);
        self.reported_focus = wants.then_some(is_focused);
        match (wants && believed != is_focused, is_focused) {
            (false, _) => b"",
            (true, true) => input_kind::FOCUS_IN,
            (true, false) => input_kind::FOCUS_OUT,
        }
    }

    fn quiet_at(&self) -> Option<Instant> {
        let streak = self.streak.filter(|streak| streak.last - streak.began >= LONG)?;
        Some(streak.last + self.longest_silence())
    }

    fn longest_silence(&self) -> Duration {
        if self.reads_keys || !self.at_line_start { QUIET_AT_PROMPT } else { QUIET_ELSEWHERE }
    }

    /// Starts a wait, or merges the signal into the one that stands.
    fn raise(&mut self, now: Instant, cause: Cause, notice: &str) {
        let notice = text::notice(notice);
        if let Some(wait) = &mut self.wait
            && !wait.is_news(now, cause, &notice)
        {
            if cause >= wait.cause {
                wait.worded_at = if wait.notice == notice { wait.worded_at } else { now };
                (wait.cause, wait.notice) = (cause, notice);
            }
            return;
        }
        self.wait = Some(Wait {
            cause,
            notice,
            began: now,
            worded_at: now,
            told: Told::NotYet,
            is_stale: false,
        });
        // What led up to this wait is accounted for, and must not raise another by going quiet.
        self.streak = None;
    }
}

impl Wait {
    /// Whether a signal tells of something else than this wait does.
    fn is_news(&self, now: Instant, cause: Cause, notice: &str) -> bool {
        if self.is_stale || notice == self.notice {
            return self.is_stale;
        }
        let age = now - self.worded_at;
        match cause {
            Cause::Quiet | Cause::Bell => false,
            Cause::Exit | Cause::CommandEnd => age >= SAME_EVENT,
            // The rest have words of the program's own.
            _ if self.told == Told::Seen || cause == self.cause => true,
            _ if self.cause >= Cause::Sequence => age >= SAME_EVENT,
            _ => age >= EXPLANATION,
        }
    }
}
