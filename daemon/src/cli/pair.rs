//! `pair`, and the first steps that `up` suggests.

use std::{
    process::{Command, Stdio},
    time::Duration,
};

use anyhow::{Result, anyhow, ensure};
use qrcode::{Color, EcLevel, QrCode};
use serde_json::json;
use tokio::time::timeout;
use transom_client::{Connection, Event};
use transom_pairing::PairingLink;
use transom_platform as platform;
use transom_spec::{
    limits, text,
    wire::{ClientMessage, DaemonMessage, DeviceInfo, Envelope},
};

use super::{
    announce, app,
    destination::Destination,
    devices,
    output::{confirm, is_interactive, say, say_json, warn},
    process::ensure_running,
    status::fetch_status,
};
use crate::settings::Settings;

/// Modules of white around the code.
const MARGIN: isize = 3;
/// Colours 16 and 231 are black and white in every theme, unlike the first sixteen.
const DARK_ON_LIGHT: &str = "\x1b[38;5;16;48;5;231m";
const FROM_A_PHONE: &str = "\
To reach this machine from a phone, you need a relay on a server of yours:
  there:  sudo transom-relay-setup https://relay.example.com
  here:   transom join LINK
  here:   transom pair
`transom join --help` has the steps for a server without the Debian package.";

pub async fn pair(destination: &Destination, as_json: bool) -> Result<()> {
    if let Destination::Local(home) = destination {
        ensure_running(home).await?;
        let wants_static_app = Settings::load(home)?.static_app().is_some();
        ensure!(!(wants_static_app && app::is_daemon_too_old(home).await?), app::OLD_DAEMON);
    }
    let mut connection = destination.connect(&[]).await?;
    let (url, expires_at) = new_link(&mut connection).await?;
    if as_json {
        return say_json(&json!({"url": url, "expiresAt": expires_at}));
    }
    let status = fetch_status(&mut connection).await?;
    if status.embedded {
        show_local_link(&url)?;
        say("Waiting for the browser…")?;
    } else if url.parse::<PairingLink>().is_ok() && app::relay_lacks_app(&status.relay).await {
        say(format_args!(
            "{} serves no app, so this link can't be opened in a browser.\n{}\n\n\
             For 5 minutes, it works in `transom connect`, or pasted into an app:\n{url}\n\nWaiting…",
            status.relay,
            app::NEEDS_AN_APP
        ))?;
    } else {
        say(format_args!("Scan this with your phone's camera, or open:\n{url}\n"))?;
        say(draw(&url)?)?;
        say("It pairs one device, within 5 minutes. Waiting…")?;
    }
    let time_limit = limits::PAIRING_LINK_LIFETIME + Duration::from_secs(1);
    let device = timeout(time_limit, paired(&mut connection)).await;
    let device =
        device.map_err(|_| anyhow!("the link has expired; run `transom pair` again"))??;
    let (label, id) = (text::printable(&device.label), text::printable(&device.id.0));
    say(format_args!("Paired “{label}”. If that wasn't you: transom revoke {id}"))?;
    if let Destination::Local(home) = destination {
        announce::mark_shown(home, &device.id);
    }
    Ok(())
}

/// Says how to get to a daemon that has just started. It asks nothing unless `may_ask`.
pub async fn after_start(here: &Destination, may_ask: bool) -> Result<()> {
    let mut connection = here.connect(&[]).await?;
    let status = fetch_status(&mut connection).await?;
    let paired = devices::fetch(&mut connection).await?;
    // Pairings made through the embedded relay expire, and work nowhere else.
    let has_device = paired.iter().any(|device| device.expires_at.is_some() == status.embedded);
    match (status.embedded, has_device) {
        (true, true) => say(format_args!(
            "Open {}, or run `transom pair` for another browser.\n\n{FROM_A_PHONE}",
            status.relay
        )),
        (true, false) => show_local_link(&new_link(&mut connection).await?.0),
        (false, true) => say(format_args!("Your devices reach it through {}.", status.relay)),
        (false, false) if may_ask && confirm("No phone is paired yet. Pair one now?")? => {
            pair(here, false).await
        }
        (false, false) => say("To pair a phone, run: transom pair"),
    }
}

async fn new_link(connection: &mut Connection) -> Result<(String, u64)> {
    Ok(
        answer!(connection, ClientMessage::Pair, DaemonMessage::PairingLink { url, expires_at } => (text::printable(&url), expires_at)),
    )
}

async fn paired(connection: &mut Connection) -> Result<DeviceInfo> {
    loop {
        if let Event::Control { message: Some(Envelope { message, .. }), .. } =
            connection.next().await?
        {
            match message {
                DaemonMessage::Paired { device, yours: true } => return Ok(device),
                DaemonMessage::Error(refusal) => {
                    warn(format_args!("{refusal} The link is still good. Waiting…"));
                }
                _ => {}
            }
        }
    }
}

/// No phone could use this link, so it gets no QR code.
fn show_local_link(url: &str) -> Result<()> {
    say(format_args!(
        "Open this link in a browser on this computer, within 5 minutes:\n\n  {url}\n\n{FROM_A_PHONE}"
    ))?;
    if let Some(opener) = platform::link_opener().filter(|_| is_interactive()) {
        let _ = open_privately(opener, url);
    }
    Ok(())
}

/// Any user can read a command's arguments, so the browser is sent to a private file that forwards it.
fn open_privately(opener: &str, url: &str) -> Result<()> {
    let page = crate::home::Home::open()?.root().join("run/pair.html");
    let html = format!("<!doctype html><meta http-equiv=\"refresh\" content=\"0;url={url}\">");
    transom_store::replace(&page, &[html.as_bytes()])?;
    let mut command = Command::new(opener);
    command.arg(page).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    platform::in_new_session(&mut command, false).spawn()?;
    Ok(())
}

/// Two modules to a character cell, which makes them about square.
fn draw(url: &str) -> Result<String> {
    let code = QrCode::with_error_correction_level(url, EcLevel::L)?;
    let side = code.width() as isize;
    let is_dark = |x: isize, y: isize| {
        (0..side).contains(&x)
            && (0..side).contains(&y)
            && code[(x as usize, y as usize)] == Color::Dark
    };
    let rows = (-MARGIN..side + MARGIN).step_by(2).map(|y| {
        let cell = |x| {
            [[' ', '▄'], ['▀', '█']][usize::from(is_dark(x, y))][usize::from(is_dark(x, y + 1))]
        };
        format!("{DARK_ON_LIGHT}{}\x1b[0m", (-MARGIN..side + MARGIN).map(cell).collect::<String>())
    });
    Ok(rows.collect::<Vec<_>>().join("\n"))
}
