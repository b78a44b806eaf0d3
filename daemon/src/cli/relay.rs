//! `join` and `leave`, and the embedded relay's port.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use tokio::time::{Instant, sleep};
use transom_client::Connection;
use transom_relay::Embedded;
use transom_spec::{
    relay::JoinLink,
    wire::{ClientMessage, UplinkState},
};

use super::{
    destination::Destination,
    output::{link_argument, say, warn},
    process::lock_commands,
    status::fetch_status,
};
use crate::{home::Home, settings::Settings};

const JOIN_TIMEOUT: Duration = Duration::from_secs(5);

pub async fn join(home: &Home, link: &str) -> Result<()> {
    let link: JoinLink = link_argument(link)?.parse()?;
    let origin = link.origin.clone();
    let Some(mut connection) = change(home, |settings| settings.relay = Some(link)).await? else {
        return say(format_args!("Joined {origin}. Next: transom up"));
    };
    let deadline = Instant::now() + JOIN_TIMEOUT;
    loop {
        let uplink = fetch_status(&mut connection).await?.uplinks.into_iter().next();
        let uplink = uplink.context("the daemon is stopping")?;
        let cause = uplink.error.unwrap_or_else(|| "it hasn't answered".into());
        match uplink.state {
            UplinkState::Connected => {
                return say(format_args!("Joined {origin}. Next: transom pair"));
            }
            UplinkState::Refused => {
                bail!("the link is saved, but {origin} can't be joined with it: {cause}")
            }
            UplinkState::Connecting if Instant::now() >= deadline => {
                warn(format_args!(
                    "joined {origin}, but can't reach it yet, and will keep trying: {cause}"
                ));
                return Ok(());
            }
            UplinkState::Connecting => sleep(Duration::from_millis(50)).await,
        }
    }
}

pub async fn leave(home: &Home) -> Result<()> {
    let mut left = None;
    change(home, |settings| left = settings.relay.take()).await?;
    match left {
        Some(link) => {
            say(format_args!("Left {}. Only this computer can reach Transom now.", link.origin))
        }
        None => say("No relay was joined."),
    }
}

/// Sets the embedded relay's port; 0 lets the daemon choose. True if a running daemon now uses it.
pub async fn set_port(home: &Home, port: u16) -> Result<bool> {
    let settings = Settings::load(home)?;
    ensure!(
        settings.relay.is_none(),
        "the port is for the built-in relay, and you have joined another"
    );
    let running = match Destination::Local(home.clone()).connect_if_up(&[]).await? {
        Some(mut connection) => Some(fetch_status(&mut connection).await?.relay.port()),
        None => None,
    };
    // Checked before it is stored, or a mistake would stop every later `up` as well.
    if running != Some(port) {
        Embedded::check_port(port).with_context(|| format!("can't use port {port}"))?;
    }
    let port = Some(port).filter(|&port| port != 0);
    Ok(change(home, |settings| settings.port = port).await?.is_some())
}

/// Changes the settings, and has the daemon reload them. Gives a channel to it, if it runs.
pub async fn change(home: &Home, change: impl FnOnce(&mut Settings)) -> Result<Option<Connection>> {
    let _lock = lock_commands(home)?;
    Settings::update(home, change)?;
    let mut connection = Destination::Local(home.clone()).connect_if_up(&[]).await?;
    if let Some(connection) = &mut connection {
        let reloaded = connection.request(ClientMessage::Reload).await;
        reloaded.context("the setting is saved, but the daemon has not taken it up")?;
    }
    Ok(connection)
}
