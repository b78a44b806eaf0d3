//! `transom status`, and the request for the status that other commands use too.

use std::process::ExitCode;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;
use transom_client::Connection;
use transom_spec::{
    text,
    wire::{
        ClientMessage, DaemonMessage, Status, Transport, UplinkState, UplinkStatus,
        awake::{AwakeReason, AwakeReport, AwakeStatus},
    },
};

use super::{
    announce,
    destination::{DOWN, Destination},
    health,
    output::{say, say_json, warn},
};
use crate::clock;

/// The answer to `status`, without its `type`.
#[derive(Serialize, Deserialize)]
struct Shown {
    #[serde(flatten)]
    status: Status,
    #[serde(flatten)]
    more: AwakeReport,
}

pub async fn run(destination: &Destination, as_json: bool) -> Result<ExitCode> {
    let Some(mut connection) = destination.connect_if_up(&[]).await? else {
        if as_json {
            say_json(&json!({"pid": null, "startSocket": null, "uplinks": []}))?;
        }
        warn(DOWN);
        return Ok(ExitCode::FAILURE);
    };
    let answer = connection.request_json(ClientMessage::Status).await?;
    let shown: Shown =
        serde_json::from_slice(&answer).context("the daemon gave no valid status")?;
    if as_json {
        return say_json(&shown).map(|()| ExitCode::SUCCESS);
    }
    let Shown { status, more } = shown;
    let scope = if status.embedded { " (built in, for this computer only)" } else { "" };
    say(format_args!(
        "Daemon   running, pid {}, version {}",
        status.pid,
        text::printable(&status.release)
    ))?;
    say(format_args!("Machine  {}", status.machine_id))?;
    say(format_args!("Relay    {}{scope}", status.relay))?;
    for uplink in &status.uplinks {
        say(format_args!("Uplink   {}", text::printable(&describe(uplink))))?;
    }
    if let Some(awake) = &more.awake {
        say(format_args!("Awake    {}", text::printable(&describe_awake(awake))))?;
    }
    if let Destination::Local(home) = destination {
        say(format_args!("Log      {}", home.log().display()))?;
        announce::new_devices(home);
        health::warn_of_problems(home).await;
    }
    Ok(ExitCode::SUCCESS)
}

pub async fn fetch_status(connection: &mut Connection) -> Result<Status> {
    Ok(answer!(connection, ClientMessage::Status, DaemonMessage::Status(status) => status))
}

fn describe_awake(awake: &AwakeStatus) -> String {
    let why = match awake.reason {
        AwakeReason::Off => return "may sleep: keepAwake is false".into(),
        AwakeReason::Battery => return "may sleep: on battery".into(),
        AwakeReason::Idle => return "may sleep: nothing is going on".into(),
        AwakeReason::Other => return if awake.held { "kept awake" } else { "may sleep" }.into(),
        AwakeReason::Working => "a session is working",
        AwakeReason::Decision => "a session waits for a decision",
        AwakeReason::Device => "a device is attached",
        AwakeReason::Recent => "sessions were in use",
    };
    let minutes = awake.until.map(|end| end.saturating_sub(clock::now()).div_ceil(60));
    match (awake.held, &awake.error, minutes) {
        (true, _, Some(minutes)) => format!("kept awake for {minutes} min more: {why}"),
        (true, _, None) => format!("kept awake: {why}"),
        (false, Some(error), _) => format!("may sleep, though {why}: {error}"),
        (false, None, _) => format!("may sleep, though {why}: the system has not answered yet"),
    }
}

fn describe(uplink: &UplinkStatus) -> String {
    let transport = match uplink.transport {
        Transport::Quic => "QUIC",
        Transport::Ws => "WebSocket",
    };
    let to = uplink.address.as_ref().map(|address| format!(" to {address}")).unwrap_or_default();
    let cause = uplink.error.as_ref().map(|error| format!(": {error}")).unwrap_or_default();
    match uplink.state {
        UplinkState::Connected => format!("connected{to} over {transport}"),
        UplinkState::Connecting => format!("connecting{to}{cause}"),
        UplinkState::Refused => format!("refused{cause}"),
    }
}
