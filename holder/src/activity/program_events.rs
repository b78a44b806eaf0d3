//! What the program does, and what that says about its needs.

use std::time::{Duration, Instant};

use transom_screen::Event;
use transom_spec::wire::{Exit, ExitReason};

use super::{Cause, Command, LONG, SAME_EVENT, Streak, Told, Tracker};

/// A bell this soon after a key is a failed completion or the like.
const KEY_BELL: Duration = Duration::from_secs(1);
/// Whoever started a program that ends this soon is still there.
const FALSE_START: Duration = Duration::from_secs(3);

/// Who has the terminal.
pub struct Foreground<'a> {
    /// The name of a job that the session's own program, its shell, has handed it to.
    pub job: Option<&'a str>,
    /// Editors, agents and prompts read single keys. Builds and scripts leave line mode on.
    pub reads_keys: bool,
}

impl Tracker {
    pub fn output(&mut self, now: Instant, output: &[u8]) {
        let Some(&last_byte) = output.last() else { return };
        let continued = self.streak.filter(|streak| now - streak.last < self.longest_silence());
        self.at_line_start = matches!(last_byte, b'\n' | b'\r');
        if now < self.redrawing_until {
            return;
        }
        let began = continued.map_or(now, |streak| streak.began);
        self.streak = Some(Streak { began, last: now });
        let Some(wait) = &mut self.wait else { return };
        wait.is_stale |= now - began.max(wait.began) >= LONG;
        // A program that asked outright may animate its question, so only a guess is withdrawn.
        if wait.cause == Cause::Quiet || wait.is_stale && wait.cause < Cause::Sequence {
            self.wait = None;
        }
    }

    pub fn event(&mut self, now: Instant, event: &Event) {
        match event {
            Event::Bell => {
                let is_feedback = self.key.is_some_and(|(at, enter)| !enter && now - at < KEY_BELL);
                if !is_feedback {
                    self.raise(now, Cause::Bell, "The bell rang");
                }
            }
            Event::Notification { title, body } => {
                let joint = if title.is_empty() || body.is_empty() { "" } else { ": " };
                self.raise(now, Cause::Sequence, &format!("{title}{joint}{body}"));
            }
            Event::CommandStarted => self.command = Some(Command { began: now, name: None }),
            Event::CommandFinished { status } => self.end_command(now, *status),
            Event::Directory(_) => {}
        }
    }

    pub fn foreground(&mut self, now: Instant, foreground: &Foreground) {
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
    pub fn request(&mut self, now: Instant, message: &str) {
        let message = if message.trim().is_empty() { "Waiting for you" } else { message };
        self.raise(now, Cause::Request, message);
    }

    /// `transom show`. Each file is worth an alert, even within one wait.
    pub fn offer(&mut self, now: Instant, name: &str) {
        self.wait = None;
        self.raise(now, Cause::Offer, &format!("Offers {name}"));
    }

    pub fn exit(&mut self, now: Instant, exit: Exit, is_attached: bool) {
        (self.streak, self.command) = (None, None);
        self.audience.expire(now);
        let is_expected = matches!(exit.reason, ExitReason::Closed | ExitReason::Shutdown);
        let is_false_start = now - self.began < FALSE_START;
        if is_expected || self.audience.present_until().is_some() || is_false_start && is_attached {
            self.wait = None;
            return;
        }
        // Whatever was asked and seen can't be answered any more.
        self.wait.take_if(|wait| wait.told == Told::Seen || wait.cause == Cause::Quiet);
        let notice = match (exit.reason, exit.code) {
            (ExitReason::RuntimeLimit, _) => "Stopped at its time limit".to_owned(),
            (_, 0) => "Finished".to_owned(),
            (_, code) => format!("Failed with status {code}"),
        };
        let follows_message = self.raise_end(now, Cause::Exit, &notice, exit.code != 0);
        if let Some(wait) = &mut self.wait
            && wait.cause == Cause::Exit
            && is_false_start
            && !follows_message
        {
            wait.told = Told::Seen;
        }
    }

    fn end_command(&mut self, now: Instant, status: Option<i32>) {
        let Some(command) = self.command.take() else { return };
        let left_alone_since = self.key.map_or(command.began, |(at, _)| at.max(command.began));
        if now - left_alone_since >= LONG {
            let name = command.name.as_deref().unwrap_or("The command");
            let notice = match status {
                None | Some(0) => format!("{name} has finished"),
                Some(status) => format!("{name} failed with status {status}"),
            };
            self.raise_end(now, Cause::CommandEnd, &notice, status.is_some_and(|it| it != 0));
        }
    }

    /// A failure is news even right after a message, which may have been `Deploying`. Its push
    /// replaces that of the message, so it repeats the words. Gives whether it did.
    fn raise_end(&mut self, now: Instant, cause: Cause, notice: &str, has_failed: bool) -> bool {
        let message = self.wait.take_if(|wait| {
            has_failed && wait.cause >= Cause::Sequence && now - wait.worded_at < SAME_EVENT
        });
        let after = message.as_ref().map(|message| format!(", after: {}", message.notice));
        self.raise(now, cause, &format!("{notice}{}", after.unwrap_or_default()));
        message.is_some()
    }
}
