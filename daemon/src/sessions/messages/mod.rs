//! Sends a message that the user composed: decides whether it may be typed now, and types it once.
//!
//! The danger is the Enter. If the program has meanwhile opened a dialog, Enter would answer that
//! unseen. So a message is held back if the screen has changed while it was on its way, and Enter
//! is pressed only once the screen shows the text (`typing`, `evidence`). `spec/messages.md` has
//! the rules.
//!
//! Holders are never upgraded, so all of this is decided here, from what every holder can tell.

mod evidence;
mod queue;
mod typing;

use std::{
    fs::OpenOptions,
    os::unix::fs::OpenOptionsExt,
    time::{Duration, Instant},
};

use nix::{libc, unistd::Pid};
use tokio::time::sleep;
use transom_holder::{
    paste,
    protocol::{Inspection, MessageProgress, Reply, Request},
};
use transom_platform as platform;
use transom_spec::{
    limits,
    wire::{
        ErrorCode, Refusal, SessionId, Submit,
        send::{Message, Outcome},
    },
};

use self::{
    queue::{MessageQueue, Ticket},
    typing::MessageWriter,
};
use super::{ProgramStatus, Sessions, ended};
use crate::clock;
use crate::idempotency::Idempotent;

/// How long a message waits for the one before it.
const QUEUE_TIMEOUT: Duration = Duration::from_secs(10);
/// A message that took this long to arrive, as through a tunnel or to a sleeping computer, is
/// treated as one that waited on the device.
const SLOW_DELIVERY: Duration = Duration::from_secs(3);
/// For a shell to hand the terminal to a command, before the next message looks at its mode.
const AFTER_ENTER: Duration = Duration::from_millis(50);

/// The messages that are being sent, and the outcomes of recent ones.
pub struct Messages {
    queue: MessageQueue,
    outcomes: Idempotent<(SessionId, String), Outcome>,
    /// When this daemon started. It knows nothing of messages that were sent before.
    remembered_since: Instant,
}

/// The state of the terminal that a message is about to be typed into.
struct TerminalState {
    is_line_mode: bool,
    /// The foreground program's latest OSC 7501 report, or nothing.
    report: String,
    /// How far an earlier copy of the message got, if there was one.
    earlier_copy: Option<MessageProgress>,
    /// A holder of version 1 can't tell `report` or `earlier_copy`, or carry a long line in line
    /// mode.
    has_old_holder: bool,
}

impl Default for Messages {
    fn default() -> Self {
        Self {
            queue: MessageQueue::default(),
            outcomes: Idempotent::default(),
            remembered_since: Instant::now(),
        }
    }
}

impl Sessions {
    /// Types the text and Enter without any check of the screen. The message joins the queue at the
    /// call, not when the future is polled.
    pub fn submit(
        &self,
        submit: Submit,
    ) -> Result<impl Future<Output = Result<(), Refusal>> + use<>, Refusal> {
        let Submit { id, submit_id, text, enter } = submit;
        check(&submit_id, text.len())?;
        let (sessions, ticket) = (self.clone(), self.messages.queue.join(&id));
        Ok(async move {
            ticket.wait(Duration::MAX).await;
            let terminal = sessions.inspect(&id, &submit_id).await?;
            terminal.check_lines(&text)?;
            let request = Request::Submit { submit_id, enter: enter.unwrap_or(true) };
            if ticket.is_cancelled() || !sessions.write(&id, request, &text).await? {
                let msg = "The message was discarded before the program had read it.";
                return Err(Refusal::new(ErrorCode::Failed, msg));
            }
            Ok(())
        })
    }

    /// Types the text, and Enter if the program took it. Sending starts at the call, and goes on if
    /// the future is dropped.
    pub fn send(
        &self,
        mut message: Message,
    ) -> Result<impl Future<Output = Result<Outcome, Refusal>> + use<>, Refusal> {
        check(&message.submit_id, message.parts.iter().map(String::len).sum())?;
        drop_outer_blank_lines(&mut message.parts);
        let in_transit = message.left_at.map(|left_at| clock::now_millis().saturating_sub(left_at));
        if let Some(delay) = in_transit.filter(|&delay| delay >= SLOW_DELIVERY.as_millis() as u64) {
            message.waited = Some(delay.saturating_add(message.waited.unwrap_or(0)));
        }
        if !(1..=limits::SEND_PARTS).contains(&message.parts.len()) {
            return Err(Refusal::new(
                ErrorCode::BadMessage,
                "A message needs some text, in at most 64 parts.",
            ));
        }
        let key = (message.id.clone(), message.submit_id.clone());
        Ok(self.messages.outcomes.run(key, {
            let sessions = self.clone();
            move || {
                let ticket = sessions.messages.queue.join(&message.id);
                async move {
                    let outcome = sessions.deliver(&message, &ticket).await;
                    tokio::spawn(async move { (sleep(AFTER_ENTER).await, drop(ticket)) });
                    outcome
                }
            }
        }))
    }

    /// Stops the message that is being typed, and those that wait behind it.
    pub fn cancel_messages(&self, id: &SessionId) {
        self.messages.queue.cancel(id);
    }

    /// Drops the input that the program hasn't read, and the messages that were sent before the
    /// call.
    pub fn discard_input(
        &self,
        id: SessionId,
    ) -> impl Future<Output = Result<(), Refusal>> + use<> {
        self.cancel_messages(&id);
        let (sessions, ticket) = (self.clone(), self.messages.queue.join(&id));
        async move {
            let _ticket = ticket;
            sessions.ask(&id, Request::Discard, &[]).await.map(drop)
        }
    }

    /// Waits for the message's turn, and types it in the way that suits the terminal's state.
    async fn deliver(&self, message: &Message, ticket: &Ticket) -> Result<Outcome, Refusal> {
        let Message { id, submit_id, .. } = message;
        if !ticket.wait(QUEUE_TIMEOUT).await {
            let msg = "Not sent: the program has not yet read an earlier message.";
            return Err(Refusal::new(ErrorCode::Busy, msg));
        }
        let mut terminal = self.inspect(id, submit_id).await?;
        if terminal.earlier_copy == Some(MessageProgress::Waiting) {
            // The holder answers a repeat when the first copy is written, and writes nothing for it.
            self.write(id, Request::Submit { submit_id: submit_id.clone(), enter: false }, "")
                .await?;
            terminal = self.inspect(id, submit_id).await?;
        }
        match terminal.earlier_copy {
            Some(MessageProgress::Entered) => return Ok(Outcome::Delivered),
            Some(MessageProgress::Key) => return Ok(Outcome::Key),
            Some(MessageProgress::Discarded) => return Ok(Outcome::Discarded),
            Some(MessageProgress::Text | MessageProgress::Waiting) => {
                return Ok(Outcome::Unconfirmed);
            }
            None => {}
        }

        let writer = MessageWriter::open(self, message, ticket, terminal.has_old_holder).await?;
        let text = message.parts.concat();
        let mut chars = text.chars();
        let is_key = !terminal.is_line_mode
            && chars.next().is_some_and(|first| !first.is_control())
            && chars.next().is_none();
        if let Some(outcome) = terminal.reason_to_hold(message, writer.head(), is_key) {
            // These outcomes say that nothing was typed. But an earlier daemon may have typed a
            // copy, and an old holder can't tell us.
            let known_for = self.messages.remembered_since.elapsed().as_millis() as u64;
            let may_be_repeat = terminal.has_old_holder && message.waited > Some(known_for);
            return Ok(if may_be_repeat { Outcome::Unconfirmed } else { outcome });
        }
        if ticket.is_cancelled() {
            return Ok(Outcome::Discarded);
        }
        if is_key {
            return writer.press_key(&text).await;
        }
        if terminal.is_line_mode {
            terminal.check_lines(&text)?;
            return self.enter_lines(message, &text, terminal.has_old_holder).await;
        }
        let mut parts = message.parts.clone();
        // After `@file` an agent offers completions, and Enter would only accept one.
        let ends_with_mention =
            text.rsplit(char::is_whitespace).next().is_some_and(|it| it.starts_with('@'));
        if ends_with_mention && terminal.status().asks_nothing() {
            parts.last_mut().into_iter().for_each(|last| last.push(' '));
        }
        writer.type_and_enter(&parts).await
    }

    /// Writes the text and its Enter at once, and only if the terminal is still in line mode. An
    /// Enter that came later could meet a menu that has replaced the prompt.
    async fn enter_lines(
        &self,
        message: &Message,
        text: &str,
        has_old_holder: bool,
    ) -> Result<Outcome, Refusal> {
        let (id, submit_id) = (&message.id, message.submit_id.clone());
        let request = if !has_old_holder {
            Request::Press { submit_id, needs_line_mode: true }
        } else if self.is_in_line_mode(id)? {
            Request::Submit { submit_id, enter: false }
        } else {
            return Ok(Outcome::Changed);
        };
        let lines = paste::encode(format!("{text}\n").as_bytes(), false);
        Ok(match self.ask(id, request, &lines).await?.ok_or_else(ended)? {
            Reply::Discarded => Outcome::Discarded,
            Reply::NotInLineMode => Outcome::Changed,
            _ => Outcome::Delivered,
        })
    }

    /// Opens the session's terminal to read its mode, which an old holder can't tell. If that fails
    /// the answer is no, which is safer: raw mode requires evidence before Enter.
    fn is_in_line_mode(&self, id: &SessionId) -> Result<bool, Refusal> {
        let flags = libc::O_NOCTTY | libc::O_NONBLOCK;
        let open = |path| OpenOptions::new().read(true).custom_flags(flags).open(path).ok();
        let device = platform::terminal_of(Pid::from_raw(self.record(id)?.pid as i32));
        Ok(device.and_then(open).is_some_and(platform::is_line_mode))
    }

    /// Asks the holder for the terminal's state. That also shows that the holder answers, before a
    /// request that has no timeout.
    async fn inspect(&self, id: &SessionId, submit_id: &str) -> Result<TerminalState, Refusal> {
        let request = Request::Inspect { submit_id: submit_id.into() };
        let (inspection, has_old_holder) =
            match self.call(id, &request, &[]).await?.map(|it| it.reply) {
                Some(Reply::Inspected(inspection)) => (inspection, false),
                Some(_) => {
                    let is_line_mode = self.is_in_line_mode(id)?;
                    (Inspection { is_line_mode, ..Inspection::default() }, true)
                }
                None => return Err(ended()),
            };
        Ok(TerminalState {
            is_line_mode: inspection.is_line_mode,
            report: inspection.status.unwrap_or_default(),
            earlier_copy: inspection.progress,
            has_old_holder,
        })
    }

    /// Waits until the terminal has taken the text. False if it was discarded first.
    async fn write(&self, id: &SessionId, request: Request, text: &str) -> Result<bool, Refusal> {
        Ok(self.ask(id, request, text.as_bytes()).await?.ok_or_else(ended)? != Reply::Discarded)
    }
}

impl TerminalState {
    fn status(&self) -> ProgramStatus<'_> {
        ProgramStatus(&self.report)
    }

    /// Why the message must not be typed now, if so. `head` is where the session's output ends.
    fn reason_to_hold(&self, message: &Message, head: u64, is_key: bool) -> Option<Outcome> {
        // A changed screen is accepted if the program reports no question, but not for a single
        // key: that is sent without evidence, and such a program may still show a menu.
        let is_as_seen = message.seen == Some(head) || self.status().asks_nothing() && !is_key;
        match message.waited.map(Duration::from_millis) {
            Some(waited) if waited > limits::SEND_AGE => Some(Outcome::Stale),
            _ if self.status().asks_to_choose() && !is_key => Some(Outcome::Blocked),
            Some(_) if !is_as_seen => Some(Outcome::Changed),
            _ => None,
        }
    }

    /// Refuses a line that the kernel would cut, if the holder is too old to prevent that.
    fn check_lines(&self, text: &str) -> Result<(), Refusal> {
        let is_too_long = |line: &str| line.len() > platform::LONGEST_LINE;
        if self.has_old_holder && self.is_line_mode && text.split(['\r', '\n']).any(is_too_long) {
            let msg = format!(
                "Not sent: this session was started by an older Transom, and takes lines of at \
                 most {} bytes.",
                platform::LONGEST_LINE
            );
            return Err(Refusal::new(ErrorCode::TooLarge, msg));
        }
        Ok(())
    }
}

fn check(submit_id: &str, text_bytes: usize) -> Result<(), Refusal> {
    if text_bytes > limits::SUBMIT_TEXT {
        return Err(Refusal::new(ErrorCode::TooLarge, "A message can be at most 256 KiB."));
    }
    if !(1..=limits::SUBMIT_ID).contains(&submit_id.len()) {
        return Err(Refusal::new(ErrorCode::BadMessage, "A submitId is 1 to 64 bytes."));
    }
    Ok(())
}

/// Removes blank lines before and after the text. Each would be an Enter of its own, which could
/// answer a question unseen.
fn drop_outer_blank_lines(parts: &mut Vec<String>) {
    const LINE_ENDS: [char; 2] = ['\r', '\n'];
    parts.retain(|part| !part.is_empty());
    let has_text = |part: &String| !part.trim().is_empty();
    if let Some((first, last)) =
        parts.iter().position(has_text).zip(parts.iter().rposition(has_text))
    {
        *parts = parts.drain(first..=last).collect();
    } else if parts.iter().any(|part| part.contains(LINE_ENDS)) {
        parts.clear();
    }
    if let Some(first) = parts.first_mut() {
        let text = first.len() - first.trim_start().len();
        first.drain(..first[..text].rfind(LINE_ENDS).map_or(0, |end| end + 1));
    }
    if let Some(last) = parts.last_mut() {
        let text = last.trim_end().len();
        last.truncate(last[text..].find(LINE_ENDS).map_or(last.len(), |end| text + end));
    }
}
