//! `up`, `down` and `status`, and the daemon's process.

use std::{
    env,
    fs::{self, File, TryLockError},
    io::{self, IsTerminal},
    os::unix::process::CommandExt,
    process::{Command, ExitCode, Stdio},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use nix::unistd::dup2_stdout;
use serde_json::json;
use tokio::{task::spawn_blocking, time::timeout};
use transom_client::Connection;
use transom_spec::{
    text,
    wire::{ClientMessage, DaemonMessage, Status, Transport, UplinkState, UplinkStatus},
};

use super::{
    announce,
    destination::{DOWN, Destination},
    health,
    output::{device_name, say, say_json, warn},
    pair, relay,
};
use crate::{
    home::{self, Home},
    platform,
    server::Server,
    service,
};

/// What a background daemon prints to the command that started it, unless it is an error.
const READY: &str = "ready";
const STOP_PATIENCE: Duration = Duration::from_secs(15);
const START_PATIENCE: Duration = Duration::from_secs(30);
/// Longer than any command keeps its turn, unless it was itself stopped.
const TURN_PATIENCE: Duration = Duration::from_secs(60);
/// A log this large is set aside when the daemon starts, in place of the one before.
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

/// Starts the daemon unless it runs, and waits until it is ready. True if it had to be started.
pub async fn ensure_running(home: &Home) -> Result<bool> {
    let _turn = take_turn(home)?;
    if Destination::Local(home.clone()).connect_if_up(&[]).await?.is_some() {
        return Ok(false);
    }
    platform::withhold_inherited_descriptors();
    let mut command = Command::new(env::current_exe()?);
    command.arg0("transom").arg("daemon").current_dir("/").env("TRANSOM_HOME", home.root());
    let log = home::open_private(&home.log()).map(Stdio::from).unwrap_or_else(|error| {
        warn(format_args!(
            "there will be no log: could not open {}: {error}",
            home.log().display()
        ));
        Stdio::null()
    });
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(log);
    let mut daemon = platform::in_new_session(&mut command, false).spawn()?;
    let pipe = daemon.stdout.take().context("no pipe")?;
    let report = timeout(START_PATIENCE, spawn_blocking(|| io::read_to_string(pipe))).await;
    let report = report.with_context(|| {
        format!("the daemon (pid {}) is still starting; see {}", daemon.id(), home.log().display())
    })???;
    match report.trim() {
        READY => Ok(true),
        "" => bail!("the daemon ended as it started; see {}", home.log().display()),
        // One that a service manager was starting at the same moment serves as well.
        _ if Destination::Local(home.clone()).connect_if_up(&[]).await?.is_some() => Ok(false),
        error => bail!("the daemon could not start: {error}"),
    }
}

/// While the result lives, no other command starts a daemon or changes its files.
pub fn take_turn(home: &Home) -> Result<File> {
    let (lock, deadline) = (home.command_lock()?, Instant::now() + TURN_PATIENCE);
    loop {
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => ensure!(
                Instant::now() < deadline,
                "another transom command has been busy with {} for a minute; end or resume it",
                home.root().display()
            ),
            locked => return Ok(locked.map(|()| lock)?),
        }
        thread::sleep(Duration::from_millis(5));
    }
}

pub async fn serve_in_background(home: Result<Home>) -> Result<()> {
    let server = async { bind(home?).await }.await;
    // The command that is waiting may have been interrupted.
    let _ = say(server.as_ref().map_or_else(|error| format!("{error:#}"), |_| READY.into()));
    dup2_stdout(File::create("/dev/null")?)?;
    server?.run().await
}

pub async fn down(home: &Home) -> Result<()> {
    let _turn = take_turn(home)?;
    if !stop(home).await? {
        return say("Transom wasn't running.");
    }
    say("Transom has stopped. Sessions keep running, and `transom up` brings them back in reach.")
}

/// False if no daemon was running. The caller has taken its turn.
pub async fn stop(home: &Home) -> Result<bool> {
    let Some(connection) = Destination::Local(home.clone()).connect_if_up(&[]).await? else {
        return Ok(false);
    };
    let listed = health::listed_devices(home).await;
    connection.send(ClientMessage::Shutdown);
    connection.close().await;
    let lock = home.daemon_lock()?;
    let stopped = timeout(STOP_PATIENCE, spawn_blocking(move || lock.lock())).await;
    ensure!(
        stopped.is_ok(),
        "the daemon has not stopped, and may be suspended; see {}",
        home.log().display()
    );
    for device in health::unsaved_revocations(home, listed.as_deref()) {
        warn(format_args!(
            "the revocation of {} could not be stored, so it is paired again; \
             revoke it once {} can be written",
            device_name(&device),
            home.root().display()
        ));
    }
    Ok(true)
}

pub async fn status(destination: &Destination, as_json: bool) -> Result<ExitCode> {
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

/// By a copy, since whoever started the daemon has already opened the log for it.
fn set_aside_large_log(home: &Home) -> io::Result<()> {
    let log = home.log();
    if fs::metadata(&log).is_ok_and(|log| log.len() > LARGEST_LOG) {
        fs::copy(&log, log.with_extension("log.old"))?;
        File::create(&log)?;
    }
    Ok(())
}
