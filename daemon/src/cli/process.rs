//! Starts and stops the background daemon, with a lock that keeps commands from doing so at once.

use std::{
    env,
    fs::{File, TryLockError},
    io,
    os::unix::process::CommandExt,
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use tokio::{task::spawn_blocking, time::timeout};
use transom_platform as platform;
use transom_spec::wire::ClientMessage;

use super::{
    destination::Destination,
    health,
    output::{device_name, warn},
};
use crate::home::{self, Home};

/// What a background daemon prints to the command that started it. Anything else is an error.
pub const READY: &str = "ready";
const STOP_TIMEOUT: Duration = Duration::from_secs(15);
const START_TIMEOUT: Duration = Duration::from_secs(30);
/// Longer than any command holds the lock, unless that command has been suspended.
const LOCK_TIMEOUT: Duration = Duration::from_secs(60);

/// Starts the daemon unless it runs, and waits until it is ready. True if it had to be started.
pub async fn ensure_running(home: &Home) -> Result<bool> {
    let _lock = lock_commands(home)?;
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
    let report = timeout(START_TIMEOUT, spawn_blocking(|| io::read_to_string(pipe))).await;
    let report = report.with_context(|| {
        format!("the daemon (pid {}) is still starting; see {}", daemon.id(), home.log().display())
    })???;
    match report.trim() {
        READY => Ok(true),
        "" => bail!("the daemon ended as it started; see {}", home.log().display()),
        // A service manager may have started another daemon at the same moment, which will do.
        _ if Destination::Local(home.clone()).connect_if_up(&[]).await?.is_some() => Ok(false),
        error => bail!("the daemon could not start: {error}"),
    }
}

/// Until the result is dropped, no other command starts a daemon or changes its files.
pub fn lock_commands(home: &Home) -> Result<File> {
    let (lock, deadline) = (home.command_lock()?, Instant::now() + LOCK_TIMEOUT);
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

/// Stops the daemon, and gives false if none was running. The caller holds [`lock_commands`].
pub async fn stop(home: &Home) -> Result<bool> {
    let Some(connection) = Destination::Local(home.clone()).connect_if_up(&[]).await? else {
        return Ok(false);
    };
    let listed = health::listed_devices(home).await;
    connection.send(ClientMessage::Shutdown);
    connection.close().await;
    let lock = home.daemon_lock()?;
    let stopped = timeout(STOP_TIMEOUT, spawn_blocking(move || lock.lock())).await;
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
