//! The commands that look at or change sessions without attaching.

use std::path::Path;

use anyhow::Result;
use transom_client::Connection;
use transom_spec::{
    text,
    wire::{
        ClientMessage, DaemonMessage, Exit, ExitReason, SessionInfo, Target, agents::CloseNotice,
        notify::Activity,
    },
};

use super::{
    announce,
    destination::Destination,
    output::{ago, pick, say, say_json, table, warn},
};
use crate::{home::user_home, sessions::command_as_typed};

const COMMAND_CHARS: usize = 32;

pub async fn list(destination: &Destination, as_json: bool) -> Result<()> {
    let sessions = fetch(&mut destination.connect(&[]).await?).await?;
    if as_json {
        return say_json(&sessions);
    }
    let mut home = None;
    if let Destination::Local(state) = destination {
        announce::new_devices(state);
        home = Some(user_home());
    }
    if sessions.is_empty() {
        return say("No sessions. To start one, run: transom run");
    }
    let rows = sessions.iter().map(|session| row(session, home.as_deref()));
    table(["ID", "NAME", "STATE", "ACTIVE", "COMMAND", "DIRECTORY", "TITLE"], rows)
}

pub async fn kill(destination: &Destination, wanted: &str) -> Result<()> {
    let (mut connection, SessionInfo { id, .. }) = find(destination, wanted).await?;
    let answer = connection.request_json(ClientMessage::Close(Target::Session { id })).await?;
    if let CloseNotice { notice: Some(notice) } = serde_json::from_slice(&answer)? {
        warn(format_args!("{}", text::printable(&notice)));
    }
    Ok(())
}

pub async fn update(
    destination: &Destination,
    wanted: &str,
    name: Option<String>,
    pinned: Option<bool>,
) -> Result<()> {
    let (mut connection, SessionInfo { id, .. }) = find(destination, wanted).await?;
    Ok(connection.request(ClientMessage::Update { id, name, pinned }).await.map(drop)?)
}

pub async fn peek(destination: &Destination, wanted: &str, rows: u16) -> Result<()> {
    let (mut connection, SessionInfo { id, .. }) = find(destination, wanted).await?;
    let request = ClientMessage::Peek { id, rows: Some(rows) };
    let lines = answer!(connection, request, DaemonMessage::Preview { lines, .. } => lines);
    lines.iter().try_for_each(|line| say(text::printable(line)))
}

/// Connects, and finds the session that `wanted` names.
pub async fn find(destination: &Destination, wanted: &str) -> Result<(Connection, SessionInfo)> {
    let mut connection = destination.connect(&[]).await?;
    let session = choose(&fetch(&mut connection).await?, wanted)?;
    Ok((connection, session))
}

/// The session that `wanted` names. If a running and an exited one share a name, it means the
/// running one.
pub fn choose(sessions: &[SessionInfo], wanted: &str) -> Result<SessionInfo> {
    let mut candidates = sessions.to_vec();
    for exited in candidates.iter_mut().filter(|session| session.exit.is_some()) {
        if sessions.iter().any(|other| other.exit.is_none() && other.name == exited.name) {
            exited.name.clear();
        }
    }
    pick(&candidates, wanted, "session", |session| (&session.id.0, &session.name)).cloned()
}

pub async fn fetch(connection: &mut Connection) -> Result<Vec<SessionInfo>> {
    Ok(answer!(connection, ClientMessage::List, DaemonMessage::Sessions { sessions } => sessions))
}

pub fn describe_exit(exit: Exit) -> String {
    match exit.reason {
        ExitReason::Exited => format!("exited {}", exit.code),
        ExitReason::Closed => "closed".into(),
        ExitReason::RuntimeLimit => "ended at its runtime limit".into(),
        ExitReason::Shutdown => "ended by a shutdown".into(),
        ExitReason::Lost => "lost with its holder".into(),
    }
}

fn row(session: &SessionInfo, home: Option<&Path>) -> [String; 7] {
    let command = match &session.foreground[..] {
        "" => command_as_typed(&session.cmd),
        foreground => foreground.into(),
    };
    let directory = match home.and_then(|home| Path::new(&session.cwd).strip_prefix(home).ok()) {
        Some(within) => Path::new("~").join(within).to_string_lossy().trim_end_matches('/').into(),
        None => session.cwd.clone(),
    };
    let running = match session.attention.activity {
        Activity::Working => "running, working",
        Activity::Waiting => "running, waiting",
        Activity::Idle => "running",
    };
    let pin = if session.pinned { " (pinned)" } else { "" };
    [
        session.id.to_string(),
        format!("{}{pin}", session.name).trim_start().into(),
        session.exit.map_or(running.into(), describe_exit),
        ago(session.last_active),
        command.chars().take(COMMAND_CHARS).collect(),
        directory,
        session.title.clone(),
    ]
}
