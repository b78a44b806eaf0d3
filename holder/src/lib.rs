//! The holder: one small process for each session, which owns the session's PTY and outlives the
//! daemon. That is why a program keeps running while the daemon restarts or is upgraded.
//!
//! The daemon starts a holder as `transom holder`, which calls [`run`], and talks to it over a Unix
//! socket in the [`protocol`]. A holder keeps running the release that started it, so it does as
//! little as it can: it emulates the terminal, keeps recent output, queues input and tracks
//! activity. What it stores, a [`SessionRecord`] and a final snapshot, lets the daemon list and
//! show the session after the holder has gone.
//!
//! This crate is internal to the `transom` binary, and its Rust API carries no compatibility
//! promise. The protocol and the stored files do.

#![warn(missing_docs)]

mod activity;
mod attention;
mod directory_log;
mod final_snapshot;
#[cfg(any(test, feature = "fuzzing"))]
pub mod fuzzing;
mod input;
mod input_queue;
mod lifecycle;
mod look;
pub mod paste;
mod paths;
mod program;
pub mod protocol;
mod record;
mod ring;
mod sampling;
mod serve;
mod terminal;
mod viewers;

use std::{
    cell::{Cell, RefCell},
    env,
    fs::{self, File},
    io,
    os::{
        fd::{AsFd, OwnedFd},
        unix::net,
    },
    rc::Rc,
    time::{Duration, Instant, SystemTime},
};

use anyhow::{Context, Result};
use nix::{
    sys::resource::{Resource, getrlimit, setrlimit},
    unistd::{dup2_stdout, fchdir},
};
use tokio::{
    io::unix::AsyncFd,
    net::{UnixListener, UnixStream},
    sync::{Notify, watch},
};
use transom_platform as platform;
use transom_spec::{
    start::Start,
    text,
    wire::{ErrorCode, Refusal},
};

pub use self::{
    directory_log::{Command, DirectoryLog, Job, LineEvidence},
    final_snapshot::{FinalSnapshotFile, Summary},
    paths::SessionPaths,
    record::{AgentReport, Alert, OsText, SessionRecord},
};
use self::{
    input::Input,
    look::StatusLog,
    program::Program,
    protocol::{Launch, Launched},
    terminal::Terminal,
};

/// What the tasks of a holder share. They all run on one thread.
struct Holder {
    paths: SessionPaths,
    program: Program,
    /// The master side of the PTY.
    pty: AsyncFd<OwnedFd>,
    terminal: RefCell<Terminal>,
    input: Input,
    status: RefCell<StatusLog>,
    /// When output may next cause a sample of the foreground job.
    next_sample: Cell<Instant>,
    /// Whether the holder has begun to end the program.
    is_ending: Cell<bool>,
    /// Wakes whoever waits in `wait_until`: there is output, a key for an agent, a new size, the
    /// exit, or a viewer has left.
    terminal_changed: Notify,
    /// There was input or output, so the title and the foreground process may have changed.
    record_stale: Notify,
    /// The activity tracker was given an event, so its state and its next deadline may have
    /// changed.
    tracker_changed: Notify,
    /// The daemon has asked for the session to be closed.
    close_requested: Notify,
    /// The daemon that watched the record has gone. The next one will need the socket to be there.
    watcher_left: Notify,
    /// The record as it was last sent to the daemon.
    published: watch::Sender<SessionRecord>,
}

/// Runs this process as a holder, until its session has ended and its viewers have left.
///
/// Standard input must be a socket on which the daemon sends a [`Launch`], and standard output must
/// be the directory to start the program in. If `open_paths` fails, the daemon is told why, as for
/// any other failure to start.
pub async fn run(open_paths: impl FnOnce() -> Result<SessionPaths>) -> Result<()> {
    platform::become_holder();
    let signals = lifecycle::Signals::listen()?;
    let socket = net::UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    socket.set_nonblocking(true).context("a holder is started by the daemon")?;
    let (mut from_daemon, mut to_daemon) = protocol::split(UnixStream::from_std(socket)?);
    let (launch, start) = from_daemon.receive().await?;

    let started = {
        let start = Start::decode(&start)?;
        open_paths().and_then(|paths| Holder::start(paths, &launch, &start))
    };
    let refusal = |error| Refusal::new(ErrorCode::SpawnFailed, format!("{error:#}"));
    let outcome: Launched = started.as_ref().map(|_| ()).map_err(refusal);
    // If the daemon has just died, the session goes on, and the next daemon finds it.
    let _ = to_daemon.send(&outcome, &[]).await;
    drop((from_daemon, to_daemon, start));
    if let Ok((holder, listener)) = started {
        tokio::task::LocalSet::new().run_until(lifecycle::run(holder, listener, signals)).await;
    }
    Ok(())
}

impl Holder {
    /// Binds the session's socket and starts its program.
    fn start(
        paths: SessionPaths,
        launch: &Launch,
        start: &Start,
    ) -> Result<(Rc<Self>, UnixListener)> {
        fchdir(io::stdout()).context("Could not enter the directory")?;
        dup2_stdout(File::create("/dev/null")?)?;
        let (_, hard_limit) = getrlimit(Resource::RLIMIT_NOFILE)?;
        setrlimit(Resource::RLIMIT_NOFILE, launch.open_files.min(hard_limit), hard_limit)?;

        let size = start.size.unwrap_or_default();
        // The socket comes first: without one nobody could reach the program, so it must not run.
        let socket = paths.socket(&launch.id);
        let listener = UnixListener::bind(&socket)
            .with_context(|| format!("Could not make the session's socket {}", socket.display()))?;
        let (program, pty) = Program::start(start, size)
            .inspect_err(|_| drop(fs::remove_file(&socket)))
            .with_context(|| {
                let command = text::printable(&String::from_utf8_lossy(&start.command));
                format!("Could not start `{command}`")
            })?;
        let started_in = env::current_dir().unwrap_or_default();
        // Staying in the directory would keep its file system from being unmounted.
        env::set_current_dir("/")?;

        let now = unix_time();
        let record = SessionRecord {
            id: launch.id.clone(),
            name: text::label(start.name.as_deref().unwrap_or_default()),
            pid: program.pid.as_raw() as u32,
            argv: [&start.command]
                .into_iter()
                .chain(&start.arguments)
                .map(|a| a.clone().into())
                .collect(),
            runtime: start.runtime,
            directories: vec![started_in.clone().into()],
            started_in: started_in.into(),
            size,
            created_at: now.as_secs(),
            created_nanos: now.subsec_nanos(),
            last_active: now.as_secs(),
            ..SessionRecord::default()
        };
        let holder = Self {
            paths,
            program,
            pty: platform::watch(pty)?,
            published: watch::Sender::new(record.clone()),
            terminal: RefCell::new(Terminal::new(record, launch)),
            input: Input::default(),
            status: RefCell::default(),
            next_sample: Cell::new(Instant::now()),
            is_ending: Cell::default(),
            terminal_changed: Notify::new(),
            record_stale: Notify::new(),
            tracker_changed: Notify::new(),
            close_requested: Notify::new(),
            watcher_left: Notify::new(),
        };
        Ok((Rc::new(holder), listener))
    }

    /// Waits until `check` gives a value. It is called again at each `terminal_changed`.
    async fn wait_until<T>(&self, check: impl Fn(&Terminal) -> Option<T>) -> T {
        loop {
            if let Some(found) = check(&self.terminal.borrow()) {
                return found;
            }
            self.terminal_changed.notified().await;
        }
    }

    /// Changes the list of viewers, and then gives the terminal the active one's size and colours.
    fn with_viewers<T>(&self, change: impl FnOnce(&mut viewers::Viewers) -> T) -> T {
        let result = change(&mut self.terminal.borrow_mut().viewers);
        let report = self.terminal.borrow_mut().follow_profile();
        self.queue_answers(&report);
        let resized = self.terminal.borrow_mut().follow_size();
        if let Some(size) = resized {
            let _ = platform::set_terminal_size(&self.pty, size);
            self.track(activity::ActivityTracker::redraw);
            self.publish();
            self.terminal_changed.notify_waiters();
        }
        result
    }

    /// Call when a viewer needs less of the output. Any memory that this frees is returned when the
    /// record is next refreshed, so that a flood doesn't allocate it again at every read.
    fn release_output_soon(&self) {
        if self.terminal.borrow().has_spare_output() {
            self.record_stale.notify_one();
        }
    }

    /// Gives the program's output to the emulator, and queues the answers to its queries.
    fn feed(&self, output: &[u8]) {
        let answers = self.terminal.borrow_mut().feed(output);
        self.queue_answers(&answers);
        self.note_status();
    }

    /// Records that there was input or output just now.
    fn note_activity(&self) {
        let now = unix_time().as_secs();
        if std::mem::replace(&mut self.terminal.borrow_mut().record.last_active, now) != now {
            self.publish();
        }
        // A key makes an agent's question stale, even if the agent shows nothing for it.
        if self.terminal.borrow().record.agent.is_some() {
            self.terminal_changed.notify_waiters();
        }
        self.record_stale.notify_one();
        self.tracker_changed.notify_one();
    }

    /// Sends the record to the daemon, if it has changed.
    fn publish(&self) {
        let record = &self.terminal.borrow().record;
        if *self.published.borrow() != *record {
            self.published.send_replace(record.clone());
        }
    }
}

fn unix_time() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

/// Makes property tests try the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
