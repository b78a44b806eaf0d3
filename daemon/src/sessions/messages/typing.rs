//! Types a message into a program in raw mode, and watches its screen before each Enter.

use std::time::Duration;

use nix::unistd::Pid;
use tokio::{
    sync::watch,
    time::{Instant, sleep, sleep_until, timeout, timeout_at},
};
use transom_holder::{
    paste,
    protocol::{Request, Written},
};
use transom_platform as platform;
use transom_screen::{Effects, Screen};
use transom_spec::wire::{
    Refusal,
    send::{Message, Outcome},
};

use super::{
    Ticket,
    evidence::{Evidence, ScreenText},
};
use crate::sessions::{
    Controls, Read, Sessions, Viewer,
    holder_calls::{HOLDER_TIMEOUT, not_answering},
};

/// For a program to show what was pasted.
const ECHO_TIMEOUT: Duration = Duration::from_secs(3);
/// An agent reads and scales a picture before it shows anything for its path.
const PICTURE_TIMEOUT: Duration = Duration::from_secs(15);
/// The least pause between seeing a paste and pressing Enter. A program that was slow to show the
/// paste takes an early Enter for a part of it, so it also gets as long again as it took.
const AFTER_ECHO: Duration = Duration::from_millis(50);
/// How long to wait for the prompt for a message's next line. Without one the line is still typed.
const NEXT_PROMPT: Duration = Duration::from_millis(500);
/// The least time between two samples. Each takes a whole screen from the holder, and output may
/// never pause.
const BETWEEN_SAMPLES: Duration = Duration::from_millis(10);

/// Types one message, as a viewer of its session.
pub struct MessageWriter<'a> {
    sessions: &'a Sessions,
    message: &'a Message,
    ticket: &'a Ticket,
    has_old_holder: bool,
    viewer: Viewer,
    controls: Controls,
    /// Bytes that were given to `controls`, and how many of them the terminal has taken.
    sent: u64,
    written: watch::Receiver<Written>,
    has_pasted: bool,
}

/// The session's screen at one output offset.
struct ScreenSample {
    text: ScreenText,
    is_bracketed: bool,
    /// The process group that has the terminal.
    foreground: Option<Pid>,
    seq: u64,
}

/// Why typing stops short: with an outcome, or with an error.
type Stop = Result<Outcome, Refusal>;

impl<'a> MessageWriter<'a> {
    /// Joins the message's session as a viewer that has no size.
    pub async fn open(
        sessions: &'a Sessions,
        message: &'a Message,
        ticket: &'a Ticket,
        has_old_holder: bool,
    ) -> Result<Self, Refusal> {
        let ((controls, pending), (taken, written)) =
            (Controls::new(), watch::channel(Written::default()));
        let on_written = move |written| taken.send_modify(|so_far| *so_far = written);
        let viewer = sessions.view(&message.id, None, pending, on_written).await?;
        Ok(Self {
            sessions,
            message,
            ticket,
            has_old_holder,
            viewer,
            controls,
            sent: 0,
            written,
            has_pasted: false,
        })
    }

    /// Where the session's output ended when this was opened.
    pub fn head(&self) -> u64 {
        self.viewer.head
    }

    /// Sends a message of one character as a key, with no Enter.
    pub async fn press_key(mut self, key: &str) -> Result<Outcome, Refusal> {
        self.finish_with(key).await.map_or_else(|stop| stop, |()| Ok(Outcome::Key))
    }

    /// Pastes each part, and presses Enter if the screen showed them all.
    pub async fn type_and_enter(mut self, parts: &[String]) -> Result<Outcome, Refusal> {
        self.type_all(parts).await.map_or_else(|stop| stop, |()| Ok(Outcome::Delivered))
    }

    async fn type_all(&mut self, parts: &[String]) -> Result<(), Stop> {
        let mut sample = self.sample().await?;
        if sample.is_bracketed {
            for (index, part) in parts.iter().enumerate() {
                sample = self.paste(part, &sample, index + 1 == parts.len()).await?;
            }
        } else {
            self.type_lines(&parts.concat(), sample).await?;
        }
        self.finish_with("\r").await
    }

    /// For a program without bracketed paste. There each line end is an Enter, so each line must be
    /// seen on the screen before the next is typed.
    async fn type_lines(&mut self, text: &str, mut prompted: ScreenSample) -> Result<(), Stop> {
        let text = text.replace("\r\n", "\n");
        let mut lines = text.split(['\r', '\n']).peekable();
        let (mut is_line_mode, mut asks_for_more) = (false, false);
        let first = prompted.text.clone();
        while let Some(line) = lines.next() {
            let is_last = lines.peek().is_none();
            let entered = if is_line_mode || line.is_empty() && asks_for_more {
                self.input(line.into());
                self.sample().await?
            } else {
                self.paste(line, &prompted, is_last).await?
            };
            if !is_last {
                self.input("\r".into());
                // A blank line shows nothing, so its prompt is the only evidence: wait longer.
                let limit = if lines.peek() == Some(&"") { ECHO_TIMEOUT } else { NEXT_PROMPT };
                let is_prompt = |sample: &ScreenSample| {
                    [&first, &prompted.text]
                        .iter()
                        .any(|it| sample.text.prompts_again(it, &entered.text))
                };
                let next = self.sample_after_enter(entered.seq, limit, is_prompt).await?;
                (is_line_mode, asks_for_more) = (self.check().await?, is_prompt(&next));
                prompted = next;
            }
        }
        Ok(())
    }

    /// Lets the program act on an Enter, and then waits up to `limit` for a wanted screen.
    async fn sample_after_enter(
        &mut self,
        mut seq: u64,
        limit: Duration,
        is_wanted: impl Fn(&ScreenSample) -> bool,
    ) -> Result<ScreenSample, Stop> {
        let deadline = Instant::now() + limit;
        loop {
            self.until_output(seq, Instant::now() + paste::BEFORE_ENTER).await?;
            sleep(BETWEEN_SAMPLES).await;
            let sample = self.sample().await?;
            if is_wanted(&sample) || Instant::now() >= deadline || self.check().await? {
                return Ok(sample);
            }
            seq = sample.seq;
        }
    }

    /// Pastes the text, and waits until the screen shows it. Before Enter, that must still be so
    /// after a pause. Gives the screen that showed it.
    async fn paste(
        &mut self,
        text: &str,
        before: &ScreenSample,
        precedes_enter: bool,
    ) -> Result<ScreenSample, Stop> {
        if text.is_empty() {
            return Err(Ok(Outcome::Unconfirmed));
        } else if std::mem::replace(&mut self.has_pasted, true) {
            self.input(paste::encode(text.as_bytes(), before.is_bracketed));
        } else {
            // The holder remembers this by its id, so no repeat can get past the first paste.
            let submit_id = self.message.submit_id.clone();
            self.write(Request::Submit { submit_id, enter: false }, text).await?;
        }
        let pasted_at = Instant::now();
        let is_upload = text.contains(&*self.sessions.home.root().to_string_lossy());
        let deadline = pasted_at + if is_upload { PICTURE_TIMEOUT } else { ECHO_TIMEOUT };
        let (mut with_cursor, mut ready_at) = (None, None);
        loop {
            let (now, sample) = (Instant::now(), self.sample().await?);
            if sample.shows(text, before, &mut with_cursor) {
                let paused =
                    (pasted_at + paste::BEFORE_ENTER).max(now + AFTER_ECHO.max(now - pasted_at));
                let ready_at = *ready_at.get_or_insert(if precedes_enter { paused } else { now });
                if now >= ready_at {
                    return self.check().await.map(|_| sample);
                }
                sleep_until(ready_at).await;
            } else if now >= deadline {
                return self.check().await.and(Err(Ok(Outcome::Unconfirmed)));
            } else {
                self.until_output(sample.seq, deadline).await?;
                sleep_until(now + BETWEEN_SAMPLES).await;
            }
        }
    }

    /// Whether typing may go on, and if so whether the terminal is now in line mode.
    async fn check(&self) -> Result<bool, Stop> {
        let Message { id, submit_id, .. } = self.message;
        let terminal = self.sessions.inspect(id, submit_id).await.map_err(Err)?;
        match terminal.status().asks_to_choose() {
            _ if self.ticket.is_cancelled() => Err(Ok(Outcome::Discarded)),
            true => Err(Ok(Outcome::Unconfirmed)),
            false => Ok(terminal.is_line_mode),
        }
    }

    /// Presses the message's last key, after all that came before it.
    async fn finish_with(&mut self, key: &str) -> Result<(), Stop> {
        self.until_written().await?;
        if self.ticket.is_cancelled() || self.written.borrow().discarded > 0 {
            return Err(Ok(Outcome::Discarded));
        }
        if self.has_old_holder {
            self.input(key.into());
            return self.until_written().await;
        }
        self.write(
            Request::Press { submit_id: self.message.submit_id.clone(), needs_line_mode: false },
            key,
        )
        .await
    }

    async fn write(&self, request: Request, text: &str) -> Result<(), Stop> {
        let is_written = self.sessions.write(&self.message.id, request, text).await.map_err(Err)?;
        if is_written { Ok(()) } else { Err(Ok(Outcome::Discarded)) }
    }

    fn input(&mut self, bytes: Vec<u8>) {
        self.sent += bytes.len() as u64;
        self.controls.input(bytes.into());
    }

    /// Waits until the terminal has taken all that was given to `input`.
    async fn until_written(&mut self) -> Result<(), Stop> {
        let sent = self.sent;
        // A closed channel counts as success: the holder has gone because this input ended its
        // program.
        let written = timeout(ECHO_TIMEOUT, self.written.wait_for(|it| it.bytes >= sent));
        written.await.map(drop).map_err(|_| Ok(Outcome::Unconfirmed))
    }

    /// Waits for output past `after`, or for the deadline.
    async fn until_output(&mut self, after: u64, deadline: Instant) -> Result<(), Stop> {
        let size = self.viewer.size;
        match timeout_at(deadline, self.viewer.read(after, size)).await {
            Ok(Read::Exited(_)) => Err(Ok(Outcome::Unconfirmed)),
            _ => Ok(()),
        }
    }

    /// Takes a snapshot from the holder, and reads the screen from it.
    async fn sample(&mut self) -> Result<ScreenSample, Stop> {
        let snapshot = timeout(HOLDER_TIMEOUT, self.viewer.snapshot(0)).await;
        let snapshot = snapshot.map_err(|_| Err(not_answering()))?;
        self.viewer.size = snapshot.size;
        let mut screen = Screen::new(snapshot.size, 0);
        screen.feed(&snapshot.bytes, &mut Effects::default());
        let (text, is_bracketed) = (ScreenText::of(&screen), screen.bracketed_paste());
        let leader = self.sessions.record(&self.message.id).map_err(Err)?.pid;
        let foreground =
            platform::process(Pid::from_raw(leader as i32)).and_then(|it| it.foreground);
        Ok(ScreenSample { text, is_bracketed, foreground, seq: snapshot.seq })
    }
}

impl ScreenSample {
    /// Whether this screen shows that `text` was taken. `with_cursor` keeps, between calls, the
    /// last screen on which the text ended at the cursor.
    fn shows(&self, text: &str, before: &Self, with_cursor: &mut Option<ScreenText>) -> bool {
        // Another program has the terminal: the text's first keys ended a pager or a prompt, and
        // the rest has gone to a shell.
        if (self.foreground, self.is_bracketed) != (before.foreground, before.is_bracketed) {
            return false;
        }
        match self.text.evidence_of(text, &before.text) {
            Some(Evidence::AtCursor) => {
                *with_cursor = Some(self.text.clone());
                true
            }
            // If the cursor has left the text and much has changed, Enter would go to something
            // else.
            Some(Evidence::Shown) => with_cursor.as_ref().is_none_or(|it| self.text.is_like(it)),
            None => false,
        }
    }
}
