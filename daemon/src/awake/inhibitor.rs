//! Holds the system's lock against sleep, by running its program for that.
//!
//! Such a program takes the lock, and keeps it while a command of our choice runs. Ours is `cat`,
//! on a pipe from the daemon. Its echo proves that the lock was granted. And it ends when the pipe
//! closes, so the lock goes with the daemon, however that dies.

use std::{io::ErrorKind, process::Stdio, sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    process::Command,
    select,
    task::JoinSet,
    time::{sleep, timeout},
};
use transom_net::Backoff;
use transom_platform as platform;
use transom_spec::text;

/// A refusal can pass, as when the user logs in at the screen.
const RETRY: Backoff = Backoff::new(Duration::from_millis(250), Duration::from_secs(60));
/// Longer than the 25 s after which D-Bus gives up, with a better explanation than ours.
const GRANT_TIMEOUT: Duration = Duration::from_secs(30);
/// For a program that is ending to say why.
const COMPLAINT_TIMEOUT: Duration = Duration::from_secs(1);
const COMPLAINT_BYTES: u64 = 4096;

/// Keeps trying to hold the lock. Dropping it lets the lock go.
pub struct Inhibitor {
    state: Arc<Mutex<LockState>>,
    _tasks: JoinSet<()>,
}

/// What has come of asking for the lock.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LockState {
    /// The first request has no answer yet.
    Requested,
    Held,
    /// With the cause.
    Failed(String),
}

impl Inhibitor {
    /// Asks for the lock.
    pub fn start() -> Self {
        let (state, mut tasks) = (Arc::new(Mutex::new(LockState::Requested)), JoinSet::new());
        let shared = state.clone();
        tasks.spawn(keep_holding(platform::SLEEP_INHIBITOR, move |new| {
            let old = std::mem::replace(&mut *shared.lock(), new.clone());
            if let LockState::Failed(cause) = &new
                && new != old
            {
                tracing::warn!(%cause, "can't keep the computer awake");
            }
        }));
        // This one fails wherever its desktop isn't running, which is no news.
        if let Some(command) = platform::DESKTOP_SLEEP_INHIBITOR {
            tasks.spawn(keep_holding(command, drop));
        }
        Self { state, _tasks: tasks }
    }

    /// The state of the system's lock.
    pub fn state(&self) -> LockState {
        self.state.lock().clone()
    }
}

async fn keep_holding(command: &[&str], report: impl Fn(LockState)) {
    let mut backoff = RETRY;
    loop {
        let cause = hold(command, || report(LockState::Held)).await;
        report(LockState::Failed(text::notice(&format!("{}: {cause}", command[0]))));
        sleep(backoff.next_delay()).await;
    }
}

/// Runs the program until it ends, and gives the cause of that.
async fn hold(command: &[&str], on_granted: impl FnOnce()) -> String {
    let mut program = Command::new(command[0]);
    program.args(&command[1..]).arg("cat").current_dir("/").kill_on_drop(true);
    program.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = match program.spawn() {
        Ok(child) => child,
        Err(error) if error.kind() == ErrorKind::NotFound => {
            return "not found on the daemon's PATH".into();
        }
        Err(error) => return error.to_string(),
    };
    let (Some(mut input), Some(mut output), Some(errors)) =
        (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        return "it has no pipes".into();
    };

    let echo = async { input.write_u8(b'\n').await.and(output.read_u8().await) };
    match timeout(GRANT_TIMEOUT, echo).await {
        Ok(Ok(_)) => on_granted(),
        Ok(Err(_)) => {}
        Err(_) => return "no answer in 30 s".into(),
    }
    select! {
        _ = child.wait() => {}
        _ = output.read_u8() => {}
    }
    drop(input);

    let (mut errors, mut complaint) = (errors.take(COMPLAINT_BYTES), Vec::new());
    let _ = timeout(COMPLAINT_TIMEOUT, errors.read_to_end(&mut complaint)).await;
    match String::from_utf8_lossy(&complaint).trim() {
        "" => "it ended, and gave no reason".into(),
        complaint => complaint.into(),
    }
}
