//! `transom up` and `transom down`, and the entry point of the daemon's own process.

use std::{
    fs::{self, File},
    io::{self, IsTerminal},
};

use anyhow::Result;
use nix::unistd::dup2_stdout;
use transom_platform as platform;

use super::{
    announce,
    destination::Destination,
    health,
    output::{say, warn},
    pair,
    process::{READY, ensure_running, lock_commands, stop},
    relay,
};
use crate::{home::Home, server::Server, service};

/// When the daemon starts, a larger log is moved to `daemon.log.old`, replacing that file.
const LARGEST_LOG: u64 = 4 << 20;

pub async fn up(home: Home, foreground: bool, port: Option<u16>) -> Result<()> {
    if let Some(port) = port {
        relay::set_port(&home, port).await?;
    }
    let here = Destination::Local(home.clone());
    if foreground {
        let server = bind(home).await?;
        // A service's output is a log, where no pairing link belongs.
        if io::stdout().is_terminal() {
            tokio::spawn(async move { pair::after_start(&here, false).await.map_err(warn) });
        }
        return server.run().await;
    }
    let was_started = ensure_running(&home).await?;
    say(if was_started { "Transom is running." } else { "Transom was already running." })?;
    announce::new_devices(&home);
    health::warn_of_problems(&home).await;
    pair::after_start(&here, true).await
}

/// `transom daemon`: runs the daemon, after telling the command that started it how that went.
pub async fn serve_in_background(home: Result<Home>) -> Result<()> {
    let server = async { bind(home?).await }.await;
    // The error is ignored because the command that started us may have been interrupted.
    let _ = say(server.as_ref().map_or_else(|error| format!("{error:#}"), |_| READY.into()));
    dup2_stdout(File::create("/dev/null")?)?;
    server?.run().await
}

pub async fn down(home: &Home) -> Result<()> {
    let _lock = lock_commands(home)?;
    if !stop(home).await? {
        return say("Transom wasn't running.");
    }
    say("Transom has stopped. Sessions keep running, and `transom up` brings them back in reach.")
}

async fn bind(home: Home) -> Result<Server> {
    platform::withhold_inherited_descriptors();
    // The subscriber would report a failed write with `eprintln`, which panics when that fails too.
    let log = tracing_subscriber::fmt().log_internal_errors(false);
    log.with_writer(io::stderr).with_target(false).init();
    if let Err(error) = set_aside_large_log(&home) {
        tracing::warn!(%error, "could not set the log aside");
    }
    service::ask_for_local_network();
    Server::bind(home).await
}

/// Copies and truncates the log. Renaming won't do, since our stderr is already open on it.
fn set_aside_large_log(home: &Home) -> io::Result<()> {
    let log = home.log();
    if fs::metadata(&log).is_ok_and(|log| log.len() > LARGEST_LOG) {
        fs::copy(&log, log.with_extension("log.old"))?;
        File::create(&log)?;
    }
    Ok(())
}
