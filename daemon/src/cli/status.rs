//! `transom status`, and the request for the status that other commands use too.

use std::process::ExitCode;

use anyhow::Result;
use serde_json::json;
use transom_client::Connection;
use transom_spec::{
    text,
    wire::{ClientMessage, DaemonMessage, Status, Transport, UplinkState, UplinkStatus},
};

use super::{
    announce,
    destination::{DOWN, Destination},
    health,
    output::{say, say_json, warn},
};

pub async fn run(destination: &Destination, as_json: bool) -> Result<ExitCode> {
    let Some(mut connection) = destination.connect_if_up(&[]).await? else {
        if as_json {
            say_json(&json!({"pid": null, "startSocket": null, "uplinks": []}))?;
        }
        warn(DOWN);
        return Ok(ExitCode::FAILURE);
    };
    let status = fetch_status(&mut connection).await?;
    if as_json {
        return say_json(&status).map(|()| ExitCode::SUCCESS);
    }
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
