//! Requests that list, inspect, change or end sessions.

use serde::{Deserialize, Serialize};
use transom_spec::wire::{
    DaemonMessage, ErrorCode, Refusal, SessionId, SessionInfo, Target, agents::CloseNotice,
};

use super::reply::{Handled, Reply};
use crate::{
    agents::Agents,
    channel::{
        events::SentList,
        outbox::ControlMessage,
        streams::{Attachment, Streams},
    },
    sessions::Sessions,
};

/// The rows that `peek` gives by default.
const PEEK_ROWS: u16 = 8;

/// The answer to `close`.
#[derive(Serialize, Deserialize)]
struct Closed {
    #[serde(flatten)]
    ok: DaemonMessage,
    #[serde(flatten)]
    more: CloseNotice,
}

impl ControlMessage for Closed {
    fn is_ok(&self) -> bool {
        true
    }
}

/// `list`: all sessions, oldest first.
pub fn list(sessions: &Sessions, sent: &SentList<SessionInfo>, reply: Reply) -> Handled {
    reply.now(DaemonMessage::Sessions { sessions: sent.answer(sessions.list()) })
}

/// `signal`: sends the signal called `name` to a session's foreground process group.
pub fn signal(
    sessions: &Sessions,
    streams: &Streams,
    target: Target,
    name: String,
    reply: Reply,
) -> Handled {
    let (sessions, id) = (sessions.clone(), session_of(streams, target)?);
    reply.ok_later(async move { sessions.signal(&id, &name).await })
}

/// `close`: ends a session, and its agent's turn, and takes it off the list.
pub fn close(agents: &Agents, streams: &Streams, target: Target, mut reply: Reply) -> Handled {
    reply.check_room()?;
    let closing = agents.close(session_of(streams, target)?);
    reply.later(async move {
        closing.await.map(|notice| Closed { ok: DaemonMessage::Ok, more: CloseNotice { notice } })
    })
}

/// `update`: renames or pins a session.
pub fn update(
    sessions: &Sessions,
    id: SessionId,
    name: Option<String>,
    pinned: Option<bool>,
    reply: Reply,
) -> Handled {
    let sessions = sessions.clone();
    reply.ok_later(async move { sessions.update(&id, name, pinned).await })
}

/// `peek`: the last rows of a session's screen, as plain text.
pub fn peek(sessions: &Sessions, id: SessionId, rows: Option<u16>, reply: Reply) -> Handled {
    let sessions = sessions.clone();
    reply.later(async move {
        let lines = sessions.peek(&id, rows.unwrap_or(PEEK_ROWS).into()).await?;
        Ok(DaemonMessage::Preview { id, lines })
    })
}

/// The session that a request names, directly or by one of its attachments.
fn session_of(streams: &Streams, target: Target) -> Result<SessionId, Refusal> {
    match target {
        Target::Session { id } => Ok(id),
        Target::Attachment { r#ref } => {
            let id = streams.attachment(r#ref).and_then(Attachment::session).cloned();
            id.ok_or_else(|| Refusal::new(ErrorCode::NotFound, "There is no such attachment."))
        }
    }
}
