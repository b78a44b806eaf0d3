//! What it takes to follow and steer the program in a session: its record, a look at its screen,
//! and keys that are pressed only while that look still holds.

use bytes::Bytes;
use tokio::time::timeout;
use transom_holder::{
    AgentReport, SessionRecord,
    protocol::{Look, Marks, Reply, Request},
};
use transom_screen::{Effects, Screen};
use transom_spec::wire::{Refusal, SessionId};

use super::{
    Controls, ProgramStatus, Sessions, ended,
    holder_calls::{HOLDER_TIMEOUT, not_answering, too_old},
};

/// A session's screen at one moment.
pub struct Sight {
    /// Its marks, size and status reports.
    pub look: Look,
    /// The screen, without history.
    pub screen: Screen,
    /// A holder of version 1 gives no marks or reports, and can't guard keys.
    pub has_old_holder: bool,
}

impl Sight {
    /// The foreground program's latest report. It is empty if there is none.
    pub fn status(&self) -> ProgramStatus<'_> {
        ProgramStatus(self.look.reports.last().map_or("", |report| &report.text))
    }

    /// Whether words stand before the cursor, as at an agent's prompt with unsent text.
    pub fn has_draft(&self) -> bool {
        self.screen.text_before_cursor().contains(char::is_alphanumeric)
    }

    fn new(look: Look, snapshot: &[u8]) -> Self {
        let mut screen = Screen::new(look.size, 0);
        screen.feed(snapshot, &mut Effects::default());
        Self { look, screen, has_old_holder: false }
    }
}

impl Sessions {
    /// The ids of all listed sessions.
    pub fn ids(&self) -> Vec<SessionId> {
        self.table.borrow().keys().cloned().collect()
    }

    /// Waits until `part` of the session's record differs from `known`, or the session is removed.
    pub async fn until_changed<T: PartialEq>(
        &self,
        id: &SessionId,
        known: T,
        part: impl Fn(&SessionRecord) -> T,
    ) {
        let mut table = self.table.subscribe();
        let _ = table.wait_for(|it| it.get(id).is_none_or(|it| part(&it.record) != known)).await;
    }

    /// The session's screen now.
    pub async fn look(&self, id: &SessionId) -> Result<Sight, Refusal> {
        let request = Request::Look { after: None, follows_output: false };
        if let (Reply::Looked(look), snapshot) = self.ask_for_bytes(id, request).await? {
            return Ok(Sight::new(look, &snapshot));
        }
        let mut viewer = self.view(id, None, Controls::new().1, drop).await?;
        let snapshot = timeout(HOLDER_TIMEOUT, viewer.snapshot(0)).await;
        let snapshot = snapshot.map_err(|_| not_answering())?;
        let look = Look { size: snapshot.size, ..Look::default() };
        Ok(Sight { has_old_holder: true, ..Sight::new(look, &snapshot.bytes) })
    }

    /// The session's screen, once a new status was reported after `marks` or, if `follows_output`,
    /// once there is more output.
    pub async fn look_after(
        &self,
        id: &SessionId,
        marks: Marks,
        follows_output: bool,
    ) -> Result<Sight, Refusal> {
        match self.ask_for_bytes(id, Request::Look { after: Some(marks), follows_output }).await? {
            (Reply::Looked(look), snapshot) => Ok(Sight::new(look, &snapshot)),
            _ => Err(too_old()),
        }
    }

    /// Presses `keys`, unless someone has typed or the program has reported a new status since
    /// `marks`. Gives whether it did.
    pub async fn press(&self, id: &SessionId, marks: Marks, keys: &[u8]) -> Result<bool, Refusal> {
        Ok(self.ask(id, Request::Answer { marks }, keys).await?.ok_or_else(ended)? == Reply::Done)
    }

    /// Like [`Self::press`], for keys that do no harm if the terminal has moved on, so that an old
    /// holder can take them too.
    pub async fn press_after(
        &self,
        id: &SessionId,
        sight: &Sight,
        keys: &'static [u8],
    ) -> Result<(), Refusal> {
        if !sight.has_old_holder {
            return self.press(id, sight.look.marks, keys).await.map(drop);
        }
        let (controls, pending) = Controls::new();
        controls.input(keys.into());
        self.view(id, None, pending, drop).await.map(drop)
    }

    /// Tells the holder what the session's agent is doing, and what to keep of its conversation.
    pub async fn report_agent(
        &self,
        id: &SessionId,
        report: Option<AgentReport>,
        conversation: serde_json::Value,
    ) -> Result<(), Refusal> {
        self.ask(id, Request::Agent { report, conversation }, &[]).await.map(drop)
    }

    async fn ask_for_bytes(
        &self,
        id: &SessionId,
        request: Request,
    ) -> Result<(Reply, Bytes), Refusal> {
        let answer = self.call(id, &request, &[]).await?.ok_or_else(ended)?;
        Ok((answer.reply, answer.bytes))
    }
}
