//! Requests that open, adjust or end an attachment. Starting a session opens one too.

use transom_spec::{
    Size,
    wire::{
        Attach, Envelope, ErrorCode, Ref, Refusal, SessionId, Spawn, send::SpawnOnce,
        terminal::Profile,
    },
};

use super::reply::{Handled, Reply};
use crate::{
    agents::Agents,
    channel::streams::Streams,
    sessions::{FirstViewer, Sessions},
};

/// `spawn`: starts a session and attaches to it. `json` is the whole message, for its `spawnId`.
pub fn spawn(
    sessions: &Sessions,
    streams: &mut Streams,
    spawn: Spawn,
    json: &[u8],
    reply: Reply,
) -> Handled {
    let size = requested_size(spawn.cols, spawn.rows)?;
    let once = Envelope::<SpawnOnce>::decode(json).map_err(|it| it.message)?.message;
    let (starter, viewer) = (sessions.clone(), FirstViewer { size, profile: streams.profile() });
    let started = async move { starter.spawn(spawn, once.spawn_id, viewer).await.map(from_start) };
    streams.attach(reply.req_id, sessions, size, started)
}

/// `restart`: replaces an exited session with a new one like it, and attaches to that.
pub fn restart(
    sessions: &Sessions,
    agents: &Agents,
    streams: &mut Streams,
    id: SessionId,
    cols: Option<u32>,
    rows: Option<u32>,
    reply: Reply,
) -> Handled {
    let (starter, size) = (agents.clone(), requested_size(cols, rows)?);
    let viewer = FirstViewer { size, profile: streams.profile() };
    let started = async move { starter.restart(&id, viewer).await.map(from_start) };
    streams.attach(reply.req_id, sessions, size, started)
}

/// `attach`: attaches to a session that exists.
pub fn attach(sessions: &Sessions, streams: &mut Streams, attach: Attach, reply: Reply) -> Handled {
    let size = requested_size(attach.cols, attach.rows)?;
    streams.attach(reply.req_id, sessions, size, async { Ok(attach) })
}

/// `detach`: ends an attachment. Its session goes on.
pub fn detach(streams: &mut Streams, r#ref: Ref, reply: Reply) -> Handled {
    if streams.attachment(r#ref).is_some() {
        streams.cancel(r#ref);
    }
    reply.ok()
}

/// `resize`: sets the size that an attachment wants its terminal to have.
pub fn resize(streams: &Streams, r#ref: Ref, cols: u32, rows: u32, reply: Reply) -> Handled {
    let size = clamped_size(cols, rows)?;
    streams.attachment(r#ref).inspect(|attachment| attachment.resize(size));
    reply.ok()
}

/// `watch`: says whether a person can see an attachment.
pub fn watch(streams: &Streams, r#ref: Ref, visible: bool, reply: Reply) -> Handled {
    streams.attachment(r#ref).inspect(|attachment| attachment.watch(visible));
    reply.ok()
}

/// `describeTerminal`: sets the profile of the channel's attachments.
pub fn describe(streams: &mut Streams, profile: Profile, reply: Reply) -> Handled {
    streams.describe_terminal(profile);
    reply.ok()
}

/// `None` if the request gives neither side. If it gives one, the other is the default.
pub fn requested_size(cols: Option<u32>, rows: Option<u32>) -> Result<Option<Size>, Refusal> {
    let usual = Size::default();
    let size = clamped_size(cols.unwrap_or(usual.cols.into()), rows.unwrap_or(usual.rows.into()))?;
    Ok(cols.or(rows).map(|_| size))
}

fn clamped_size(cols: u32, rows: u32) -> Result<Size, Refusal> {
    Size::clamped(cols, rows)
        .map_err(|error| Refusal::new(ErrorCode::BadMessage, format!("Bad size: {error}.")))
}

/// The request to view a new session from its first byte of output.
fn from_start(id: SessionId) -> Attach {
    Attach { id, last_seq: Some(0), ..Attach::default() }
}
