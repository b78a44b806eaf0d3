//! The tracker's events that come from the program: output, escape sequences, commands and its
//! exit.

use std::time::{Duration, Instant};

use transom_screen::Event;
use transom_spec::wire::{
    Exit, ExitReason,
    notify::{DEFAULT_NOTICE, FAILED_NOTICE, FINISHED_NOTICE, TIME_LIMIT_NOTICE},
};

use super::{ActivityTracker, AlertState, Cause, Command, LONG_WORK, OutputRun, SAME_EVENT};

/// A bell this soon after a key is a failed completion or the like.
const KEY_BELL: Duration = Duration::from_secs(1);
/// A program that exits this soon causes no alert, since whoever started it is still there.
const QUICK_EXIT: Duration = Duration::from_secs(3);

/// What is in the terminal's foreground.
pub struct ForegroundState<'a> {
    /// The name of the foreground job, unless the session's own program (its shell) is in front.
    pub job: Option<&'a str>,
    /// Whether the terminal is in raw mode, as for editors, agents and prompts. Builds and scripts
    /// leave line mode on.
    pub reads_keys: bool,
}

impl ActivityTracker {
    pub fn output(&mut self, now: Instant, output: &[u8]) {
        let Some(&last_byte) = output.last() else { return };
        let continued = self.output_run.filter(|run| now - run.last < self.longest_silence());
        self.at_line_start = matches!(last_byte, b'\n' | b'\r');
        if now < self.redrawing_until || self.agent.is_some() {
            return;
        }
        let began = continued.map_or(now, |run| run.began);
        self.output_run = Some(OutputRun { began, last: now });
        let Some(wait) = &mut self.wait else { return };
        wait.is_stale |= now - began.max(wait.began) >= LONG_WORK;
        // Output ends only an inferred wait: a program that asked may be animating its question.
        if wait.cause == Cause::Quiet || wait.is_stale && wait.cause < Cause::Notification {
            self.wait = None;
        }
    }

    pub fn event(&mut self, now: Instant, event: &Event) {
        match event {
            Event::Bell | Event::Notification { .. } if self.agent.is_some() => {}
            Event::Bell => {
                let is_feedback = self.key.is_some_and(|(at, enter)| !enter && now - at < KEY_BELL);
                if !is_feedback {
                    self.raise(now, Cause::Bell, "The bell rang");
                }
            }
            Event::Notification { title, body } => {
                let joint = if title.is_empty() || body.is_empty() { "" } else { ": " };
                self.raise(now, Cause::Notification, &format!("{title}{joint}{body}"));
            }
            Event::CommandStarted => self.command = Some(Command { began: now, name: None }),
            Event::CommandFinished { status } => self.end_command(now, *status),
            Event::Directory(_) => {}
        }
    }

    /// Follows the shell's commands by who is in the foreground, for shells that don't mark them.
    pub fn foreground(&mut self, now: Instant, foreground: &ForegroundState) {
        self.reads_keys = foreground.reads_keys;
        match (foreground.job, &self.command) {
            (Some(name), _) => {
                let command = self.command.get_or_insert(Command { began: now, name: None });
                command.name = Some(name.to_owned());
            }
            (None, Some(Command { name: Some(_), .. })) => self.end_command(now, None),
            (None, _) => {}
        }
    }

    /// `transom notify`.
    pub fn notify_command(&mut self, now: Instant, message: &str) {
        let message = if message.trim().is_empty() { DEFAULT_NOTICE } else { message };
        self.raise(now, Cause::NotifyCommand, message);
    }

    /// `transom show`. Each file is worth an alert, even within one wait.
    pub fn offer(&mut self, now: Instant, name: &str) {
        self.wait = None;
        self.raise(now, Cause::Offer, &format!("Offers {name}"));
    }

    /// The program has exited. That starts a wait, unless the user expects it or is present.
    pub fn exit(&mut self, now: Instant, exit: Exit, is_attached: bool) {
        self.agent(now, None);
        (self.output_run, self.command) = (None, None);
        self.presence.expire(now);
        let is_expected = matches!(exit.reason, ExitReason::Closed | ExitReason::Shutdown);
        let is_quick_exit = now - self.began < QUICK_EXIT;
        if is_expected || self.presence.present_until().is_some() || is_quick_exit && is_attached {
            self.wait = None;
            return;
        }
        // A wait that was already seen, or only inferred from silence, gives way to the exit.
        self.wait
            .take_if(|wait| wait.alert_state == AlertState::Seen || wait.cause == Cause::Quiet);
        let notice = match (exit.reason, exit.code) {
            (ExitReason::RuntimeLimit, _) => TIME_LIMIT_NOTICE.to_owned(),
            (_, 0) => FINISHED_NOTICE.to_owned(),
            (_, code) => format!("{FAILED_NOTICE} {code}"),
        };
        let follows_message = self.raise_end(now, Cause::Exit, &notice, exit.code != 0);
        if let Some(wait) = &mut self.wait
            && wait.cause == Cause::Exit
            && is_quick_exit
            && !follows_message
        {
            wait.alert_state = AlertState::Seen;
        }
    }

    fn end_command(&mut self, now: Instant, status: Option<i32>) {
        let Some(command) = self.command.take() else { return };
        self.agent(now, None);
        let left_alone_since = self.key.map_or(command.began, |(at, _)| at.max(command.began));
        if now - left_alone_since >= LONG_WORK {
            let name = command.name.as_deref().unwrap_or("The command");
            let notice = match status {
                None | Some(0) => format!("{name} has finished"),
                Some(status) => format!("{name} failed with status {status}"),
            };
            self.raise_end(now, Cause::CommandEnd, &notice, status.is_some_and(|it| it != 0));
        }
    }

    /// Raises the end of a command or of the program. A failure is a new event even right after a
    /// message such as `Deploying`. Its push replaces that message's, so it repeats the message.
    /// Gives whether it did.
    fn raise_end(&mut self, now: Instant, cause: Cause, notice: &str, has_failed: bool) -> bool {
        let message = self.wait.take_if(|wait| {
            has_failed
                && wait.cause >= Cause::Notification
                && now - wait.notice_changed_at < SAME_EVENT
        });
        let after = message.as_ref().map(|message| format!(", after: {}", message.notice));
        self.raise(now, cause, &format!("{notice}{}", after.unwrap_or_default()));
        message.is_some()
    }
}
