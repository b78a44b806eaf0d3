//! Types a person's decision into an agent's dialog.
//!
//! The danger is that the dialog has been replaced by the next, so that the keys approve something
//! unseen. Three things prevent that. A question's id covers the terminal's marks, so any key or
//! report since it was shown makes it stale. The holder presses each key only under the marks of
//! the look that led to it. And if a key was typed shortly before, the agent must first show, by
//! moving its highlight, that it has read that key and still has this dialog open.

use std::time::Duration;

use tokio::time::{Instant, sleep, timeout_at};
use transom_holder::{paste, protocol::Marks};
use transom_spec::wire::{Refusal, SessionId, agents::DecisionOutcome as Outcome, send};
use transom_transcripts::Turn;

use super::{
    Kind,
    dialog::{self, Dialog, Pick, TextEntry},
    phase::Phase,
};
use crate::sessions::{Sessions, Sight};

/// For an agent to react to a key.
const REACTION: Duration = Duration::from_secs(3);
/// A key that was typed this long ago has been read, even by an agent on a swamped computer.
const SURELY_READ: Duration = Duration::from_secs(10);
/// Claude Code ignores keys in a dialog's first moment, so that typing can't answer it by accident.
pub const DEAF_TIME: Duration = Duration::from_millis(400);
/// For the dialog that confirms several answers to follow the last of them.
const BEFORE_REVIEW: Duration = Duration::from_millis(300);

/// Why typing stops short: with an outcome, or with an error.
type Stop = Result<Outcome, Refusal>;

/// Types one decision.
pub struct Typist<'a> {
    sessions: &'a Sessions,
    id: &'a SessionId,
    kind: Kind,
    turn: Turn,
    dialog: Dialog,
    /// The latest look.
    sight: Sight,
    /// The marks under which the next key may be pressed.
    marks: Marks,
    /// Whether more than the highlight has been changed.
    has_begun: bool,
}

impl<'a> Typist<'a> {
    /// For the dialog that is open in `sight`.
    pub fn new(
        sessions: &'a Sessions,
        id: &'a SessionId,
        kind: Kind,
        turn: Turn,
        dialog: Dialog,
        sight: Sight,
    ) -> Self {
        Self { sessions, id, kind, turn, dialog, marks: sight.look.marks, sight, has_begun: false }
    }

    /// Types choices and text that the dialog's question allows.
    pub async fn answer(
        mut self,
        choices: &[usize],
        text: Option<String>,
    ) -> Result<Outcome, Refusal> {
        self.type_all(choices, text).await.or_else(|stop| stop)
    }

    async fn type_all(&mut self, choices: &[usize], text: Option<String>) -> Result<Outcome, Stop> {
        self.catch_up().await?;
        let picks: Vec<_> = choices.iter().map(|&index| self.dialog.picks[index]).collect();
        if let Some(submit) = self.dialog.submit {
            self.tick(&picks, submit).await?;
        }
        match (text, self.dialog.text) {
            (Some(text), Some(TextEntry::AsMessage(refusal))) => {
                self.pick(refusal).await?;
                return Ok(self.send_reason(text).await);
            }
            (Some(text), Some(TextEntry::Field(position))) => {
                self.fill(position, false, &text).await?
            }
            (Some(text), Some(TextEntry::AfterTab(position))) => {
                self.fill(position, true, &text).await?
            }
            _ if self.dialog.submit.is_some() => {}
            _ => return self.pick(picks[0]).await.map(|()| Outcome::Applied),
        }
        match self.dialog.submit {
            Some(position) => self.pick(Pick::Position(position)).await?,
            None => self.close_with("\r").await?,
        }
        Ok(Outcome::Applied)
    }

    /// Makes sure that the agent has read every key that was typed before the look.
    async fn catch_up(&mut self) -> Result<(), Stop> {
        if Duration::from_millis(self.sight.look.since_key.into()) >= SURELY_READ {
            return Ok(());
        }
        let position = self.highlight()?;
        self.move_to(if position == 1 { 2 } else { position - 1 }).await?;
        self.move_to(position).await?;
        let is_same = self.shown().is_some_and(|it| it.asks_the_same_as(&self.dialog));
        if is_same { Ok(()) } else { Err(self.given_up()) }
    }

    /// Visits every box before `submit`, since the menu may scroll, and ticks only the picked ones.
    async fn tick(&mut self, picks: &[Pick], submit: usize) -> Result<(), Stop> {
        for position in 1..submit {
            self.move_to(position).await?;
            let is_wanted = picks.contains(&Pick::Position(position));
            let is_right =
                |it: &Self| dialog::is_ticked(&it.sight.screen, position) == Some(is_wanted);
            if is_right(self) {
                continue;
            } else if position > self.dialog.picks.len() {
                // The field has text from the desk, which would be sent along.
                return Err(Ok(Outcome::Unconfirmed));
            }
            self.press(" ").await?;
            self.has_begun = true;
            self.until(is_right).await?;
        }
        Ok(())
    }

    /// Pastes text into the field at a position, and waits until it shows.
    async fn fill(&mut self, position: usize, needs_tab: bool, text: &str) -> Result<(), Stop> {
        self.move_to(position).await?;
        self.has_begun = true;
        if needs_tab {
            self.press_and_see_change(b"\t").await?;
        }
        let pasted = paste::encode(text.as_bytes(), self.sight.screen.bracketed_paste());
        self.press_and_see_change(&pasted).await?;
        sleep(paste::BEFORE_ENTER).await;
        self.take(self.sessions.look(self.id).await.map_err(Err)?);
        Ok(())
    }

    async fn pick(&mut self, pick: Pick) -> Result<(), Stop> {
        match pick {
            Pick::Escape => self.close_with("\x1b").await,
            Pick::Position(position) => {
                self.move_to(position).await?;
                self.close_with("\r").await
            }
        }
    }

    /// Presses the last key, and waits for the dialog to go.
    async fn close_with(&mut self, key: &str) -> Result<(), Stop> {
        let before = (self.marks.status, dialog::bottom(self.kind, &self.sight.screen));
        self.press(key).await?;
        self.has_begun = true;
        let has_closed = |it: &Self| {
            (it.sight.look.marks.status, dialog::bottom(it.kind, &it.sight.screen)) != before
        };
        self.wait_for(REACTION, has_closed).await?.then_some(()).ok_or(Ok(Outcome::Unconfirmed))?;
        if self.dialog.ends_in_review {
            self.confirm_review().await?;
        }
        Ok(())
    }

    /// After the last of several questions, Claude Code asks whether to submit the answers. If this
    /// fails, that dialog gets a card of its own.
    async fn confirm_review(&mut self) -> Result<(), Stop> {
        let is_review =
            |it: &Self| it.shown().is_some_and(|it| it.is_review) && it.highlight() == Ok(1);
        if self.wait_for(BEFORE_REVIEW, |it| it.shown().is_some()).await? && is_review(self) {
            self.marks.status = self.sight.look.marks.status;
            sleep(DEAF_TIME).await;
            if self.press("\r").await.is_ok() {
                self.wait_for(REACTION, |it| !is_review(it)).await?;
            }
        }
        Ok(())
    }

    /// Sends the reason for a refusal as a message, once the agent is back at its prompt.
    async fn send_reason(&mut self, text: String) -> Outcome {
        let is_at_rest = |it: &Self| {
            let phase = Phase::read(Some(it.kind), it.sight.status(), &it.sight.screen);
            !matches!(phase, Some(Phase::Blocked | Phase::Working))
        };
        let is_ready = self.wait_for(REACTION, is_at_rest).await == Ok(true);
        // Someone may be in the middle of a prompt of their own, which would be sent along.
        let has_draft = self.sight.look.marks.keys != self.marks.keys || self.sight.has_draft();
        if !is_ready || has_draft {
            return Outcome::WithoutReason;
        }
        // At a prompt, `/` or `!` would start a command, and one character would be a key.
        let is_prose = text.starts_with(char::is_alphanumeric) && text.chars().nth(1).is_some();
        let text = if is_prose { text } else { format!("Reason: {text}") };
        let submit_id = format!("reason-{}", self.marks.keys);
        let message = send::Message {
            id: self.id.clone(),
            submit_id,
            parts: vec![text],
            ..Default::default()
        };
        let Ok(sending) = self.sessions.send(message) else { return Outcome::WithoutReason };
        match sending.await {
            Ok(send::Outcome::Delivered) => Outcome::Applied,
            _ => Outcome::WithoutReason,
        }
    }

    /// Moves the highlight one step at a time, and stops if another dialog shows.
    async fn move_to(&mut self, target: usize) -> Result<(), Stop> {
        let [back, forward] = dialog::arrows(self.kind);
        loop {
            let (key, next) = match self.highlight()? {
                position if position < target => (forward, position + 1),
                position if position > target => (back, position - 1),
                _ => return Ok(()),
            };
            self.press(key).await?;
            self.until(|it| it.highlight() == Ok(next)).await?;
            // A scrolled menu or a filled field can make the dialog unreadable, which is no change.
            if !self.has_begun && self.shown().is_some_and(|it| !it.asks_the_same_as(&self.dialog))
            {
                return Err(self.given_up());
            }
        }
    }

    async fn press_and_see_change(&mut self, keys: &[u8]) -> Result<(), Stop> {
        let before = dialog::bottom(self.kind, &self.sight.screen);
        self.press(keys).await?;
        self.until(|it| dialog::bottom(it.kind, &it.sight.screen) != before).await
    }

    async fn press(&mut self, keys: impl AsRef<[u8]>) -> Result<(), Stop> {
        while !self.sessions.press(self.id, self.marks, keys.as_ref()).await.map_err(Err)? {
            let refused = self.marks;
            self.take(self.sessions.look(self.id).await.map_err(Err)?);
            if self.marks == refused {
                return Err(self.given_up());
            }
        }
        self.marks.keys += 1;
        Ok(())
    }

    /// Makes a look the latest. A new report normally ends the dialog. But Codex asks about its plan
    /// after its turn, and at the first key goes from `done` to `idle` with that dialog still open.
    fn take(&mut self, sight: Sight) {
        let before = std::mem::replace(&mut self.sight, sight);
        if (before.status().state(), self.sight.status().state()) == (Some("done"), Some("idle"))
            && self.shown().is_some_and(|it| it.asks_the_same_as(&self.dialog))
        {
            self.marks.status = self.sight.look.marks.status;
        }
    }

    /// Waits for the screen that a key should lead to. It gives up if the terminal moves on.
    async fn until(&mut self, is_wanted: impl Fn(&Self) -> bool) -> Result<(), Stop> {
        let has_moved_on = |it: &Self| {
            let now = it.sight.look.marks;
            now.keys > it.marks.keys || now.status != it.marks.status
        };
        let has_ended = self.wait_for(REACTION, |it| has_moved_on(it) || is_wanted(it)).await?;
        match has_ended {
            false => Err(Ok(Outcome::Unconfirmed)),
            true if has_moved_on(self) => Err(self.given_up()),
            true => Ok(()),
        }
    }

    /// Looks until `is_wanted`, and gives false if that takes longer than `limit`.
    async fn wait_for(
        &mut self,
        limit: Duration,
        is_wanted: impl Fn(&Self) -> bool,
    ) -> Result<bool, Stop> {
        let deadline = Instant::now() + limit;
        while !is_wanted(self) {
            let next = self.sessions.look_after(self.id, self.sight.look.marks, true);
            match timeout_at(deadline, next).await {
                Ok(Ok(sight)) if Instant::now() < deadline => self.take(sight),
                Ok(Err(_)) => return Err(self.given_up()),
                _ => return Ok(false),
            }
        }
        Ok(true)
    }

    fn shown(&self) -> Option<Dialog> {
        open_dialog(self.kind, &self.sight, &self.turn)
    }

    fn highlight(&self) -> Result<usize, Stop> {
        dialog::highlight(self.kind, &self.sight.screen).ok_or(Ok(Outcome::Unconfirmed))
    }

    /// The outcome if the terminal turns out to have moved on.
    fn given_up(&self) -> Stop {
        Ok(if self.has_begun { Outcome::Unconfirmed } else { Outcome::Stale })
    }
}

/// The dialog that can be answered in this look.
pub fn open_dialog(kind: Kind, sight: &Sight, turn: &Turn) -> Option<Dialog> {
    let is_closed = Phase::read(Some(kind), sight.status(), &sight.screen)
        .is_some_and(|it| it != Phase::Blocked);
    dialog::read(kind, &sight.screen, turn).filter(|_| !is_closed && !sight.has_old_holder)
}
