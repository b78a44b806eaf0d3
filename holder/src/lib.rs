//! The holder: one small process for each session, which owns its PTY and outlives the daemon.

mod activity;
mod attention;
mod input;
mod input_queue;
mod lifecycle;
pub mod paste;
mod paths;
mod program;
pub mod protocol;
pub mod record;
mod ring;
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
    time::{Duration, SystemTime},
};

use anyhow::{Context, Result};
use nix::{
    sys::resource::{Resource, getrlimit, setrlimit},
    unistd::{Pid, dup2_stdout, fchdir, tcgetpgrp},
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

pub use self::paths::SessionPaths;
use self::{
    input::Input,
    program::Program,
    protocol::{Launch, Launched},
    record::Facts,
    terminal::Terminal,
};

/// What the tasks of a holder share. They all run on one thread.
struct Holder {
    paths: SessionPaths,
    program: Program,
    pty: AsyncFd<OwnedFd>,
    terminal: RefCell<Terminal>,
    input: Input,
    /// The latest status report by its number, and the process group that had the terminal then.
    status_origin: Cell<(u64, Option<Pid>)>,
    /// Wakes viewers: there is output, a new size, the exit, or one viewer fewer.
    moved: Notify,
    /// There was input or output, so the facts may be stale.
    stirred: Notify,
    /// The activity tracker was told something.
    tracked: Notify,
    close_requested: Notify,
    /// A daemon has gone, and the next will look for the socket.
    watcher_left: Notify,
    published: watch::Sender<Facts>,
}

/// The whole life of a holder. Its standard input is a socket to the daemon that is starting it,
/// and its standard output is the session's directory.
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
    // The session stands even if the daemon has just died.
    let _ = to_daemon.send(&outcome, &[]).await;
    drop((from_daemon, to_daemon, start));
    if let Ok((holder, listener)) = started {
        tokio::task::LocalSet::new().run_until(lifecycle::live(holder, listener, signals)).await;
    }
    Ok(())
}

impl Holder {
    fn start(
        paths: SessionPaths,
        launch: &Launch,
        start: &Start,
    ) -> Result<(Rc<Self>, UnixListener)> {
        fchdir(io::stdout()).context("Could not enter the directory")?;
        dup2_stdout(File::create("/dev/null")?)?;
        let (_, most_files) = getrlimit(Resource::RLIMIT_NOFILE)?;
        setrlimit(Resource::RLIMIT_NOFILE, launch.open_files.min(most_files), most_files)?;

        let size = start.size.unwrap_or_default();
        // Before the program starts: one that nobody could reach must not run at all.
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
        // Staying would keep the directory's file system from being unmounted.
        env::set_current_dir("/")?;

        let now = unix_time();
        let facts = Facts {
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
            ..Facts::default()
        };
        let holder = Self {
            paths,
            program,
            pty: platform::watch(pty)?,
            published: watch::Sender::new(facts.clone()),
            terminal: RefCell::new(Terminal::new(facts, launch.history_lines)),
            input: Input::default(),
            status_origin: Cell::default(),
            moved: Notify::new(),
            stirred: Notify::new(),
            tracked: Notify::new(),
            close_requested: Notify::new(),
            watcher_left: Notify::new(),
        };
        Ok((Rc::new(holder), listener))
    }

    /// Waits until `look` finds something.
    async fn until<T>(&self, look: impl Fn(&Terminal) -> Option<T>) -> T {
        loop {
            if let Some(found) = look(&self.terminal.borrow()) {
                return found;
            }
            self.moved.notified().await;
        }
    }

    /// Changes who is viewing, and gives the terminal the size that follows.
    fn with_viewers<T>(&self, change: impl FnOnce(&mut viewers::Viewers) -> T) -> T {
        let result = change(&mut self.terminal.borrow_mut().viewers);
        let resized = self.terminal.borrow_mut().follow_viewers();
        if let Some(size) = resized {
            let _ = platform::set_terminal_size(&self.pty, size);
            self.track(activity::Tracker::redraw);
            self.publish();
            self.moved.notify_waiters();
        }
        result
    }

    /// Takes in the program's output.
    fn feed(&self, output: &[u8]) {
        let answers = self.terminal.borrow_mut().feed(output);
        self.queue_answers(&answers);
        let reports = self.terminal.borrow().screen.status_reports();
        if reports != self.status_origin.get().0 {
            self.status_origin.set((reports, tcgetpgrp(&self.pty).ok()));
        }
    }

    /// A report says nothing of the shell that is back after its program was killed or suspended.
    fn foreground_status(&self) -> Option<String> {
        let is_in_front = self.status_origin.get().1 == tcgetpgrp(&self.pty).ok();
        self.terminal.borrow().screen.status().filter(|_| is_in_front).map(str::to_owned)
    }

    fn note_activity(&self) {
        let now = unix_time().as_secs();
        if std::mem::replace(&mut self.terminal.borrow_mut().facts.last_active, now) != now {
            self.publish();
        }
        self.stirred.notify_one();
        self.tracked.notify_one();
    }

    fn publish(&self) {
        let facts = &self.terminal.borrow().facts;
        if *self.published.borrow() != *facts {
            self.published.send_replace(facts.clone());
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
