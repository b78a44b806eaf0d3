//! The environment that the user's shell has at its prompt. A daemon that runs as a service has far
//! fewer variables.
//!
//! It is found by running the shell, which takes as long as the user's start-up files do. So that
//! no start waits for that, one reading is kept in memory. It is checked before each use, and made
//! anew if something that it depends on has changed (`footprint`).
//!
//! That check can't see everything, such as a file that a start-up file sources. So each use also
//! orders the next reading, in the background. This also gives each session its own copy of what
//! the start-up files make for each shell, such as fnm's directory. A device that connects orders one
//! too, so that it is fresh when a person taps. An idle daemon runs no shell.

mod footprint;
mod shell;

use std::{
    sync::Arc,
    time::{Duration, Instant, SystemTime},
};

use futures_util::{
    FutureExt,
    future::{BoxFuture, OptionFuture, Shared},
};
use parking_lot::Mutex;
use tokio::{
    sync::Semaphore,
    time::{sleep, timeout},
};
use tokio_util::sync::CancellationToken;

use self::footprint::Footprint;
use super::environment::{self, Entries};

/// From a use to the next reading, which would otherwise compete with the program that is starting.
const REFRESH_DELAY: Duration = Duration::from_secs(1);
/// The oldest reading that is used. Start-up files may fetch tokens that expire.
const MAX_AGE: Duration = Duration::from_mins(10);
/// The least time between two readings that connecting devices order.
const BETWEEN_PREPARATIONS: Duration = Duration::from_mins(1);
/// For looking at files, which may be on a mount that hangs.
const DISK_TIMEOUT: Duration = Duration::from_secs(1);

/// The login shell's environment, read ahead of its use. Clones share the reading.
#[derive(Clone, Default)]
pub struct LoginEnvironment(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    /// The latest reading that succeeded.
    kept: Option<Arc<Reading>>,
    /// There is one at a time, for all who need it.
    under_way: Option<Run>,
    is_refresh_ordered: bool,
    prepared_at: Option<SystemTime>,
    stopping: CancellationToken,
}

type Run = Shared<BoxFuture<'static, Arc<Reading>>>;

/// What one run of the shell gave.
struct Reading {
    /// `None` if it failed.
    entries: Option<Entries>,
    footprint: Footprint,
    began: Instant,
    /// By the wall clock, which goes on while the computer sleeps.
    expires: SystemTime,
}

impl LoginEnvironment {
    /// Begins a reading that will probably be needed soon, and doesn't wait for it.
    pub fn prepare(&self) {
        let is_recent = |at: SystemTime| at.elapsed().is_ok_and(|age| age < BETWEEN_PREPARATIONS);
        let mut state = self.0.lock();
        if !state.prepared_at.is_some_and(is_recent) {
            state.prepared_at = Some(SystemTime::now());
            drop(state);
            drop(self.join_or_begin_run());
        }
    }

    /// Kills the shell if one runs, so that it doesn't outlive the daemon.
    pub async fn stop(&self) {
        self.0.lock().stopping.cancel();
        let under_way = self.0.lock().under_way.clone();
        OptionFuture::from(under_way).await;
    }

    /// The variables. If the shell fails to give them, only those that it would have started from.
    pub async fn get(&self) -> Entries {
        let asked = Instant::now();
        let kept = self.0.lock().kept.clone();
        let mut reading = match kept {
            Some(kept) => kept,
            None => self.join_or_begin_run().await,
        };
        // A run that was already under way may have read a file before it was edited.
        while reading.began < asked && !reading.is_current().await {
            reading = self.join_or_begin_run().await;
        }
        let Some(entries) = reading.entries.clone() else { return environment::before_login() };
        self.order_refresh();
        entries
    }

    fn order_refresh(&self) {
        if std::mem::replace(&mut self.0.lock().is_refresh_ordered, true) {
            return;
        }
        let login = self.clone();
        tokio::spawn(async move {
            sleep(REFRESH_DELAY).await;
            login.0.lock().is_refresh_ordered = false;
            login.join_or_begin_run().await;
        });
    }

    fn join_or_begin_run(&self) -> Run {
        let mut state = self.0.lock();
        let (login, earlier, stopping) = (self.clone(), state.kept.clone(), state.stopping.clone());
        let begin = || {
            let began = Instant::now();
            let run = async move {
                let reading = Arc::new(Reading::make(began, earlier, stopping).await);
                let mut state = login.0.lock();
                state.under_way = None;
                if reading.entries.is_some() {
                    state.kept = Some(reading.clone());
                }
                reading
            };
            let run = run.boxed().shared();
            // It goes on even if all who wait for it give up.
            tokio::spawn(run.clone());
            run
        };
        state.under_way.get_or_insert_with(begin).clone()
    }
}

impl Reading {
    async fn make(began: Instant, earlier: Option<Arc<Self>>, stopping: CancellationToken) -> Self {
        // Before the shell reads the files, so that an edit while it runs counts as a change.
        let before = on_disk(move || {
            let mut footprint = Footprint::default();
            footprint.note_start_up_files(&environment::before_login());
            if let Some(earlier) = earlier {
                footprint.note_files_of(&earlier.footprint);
            }
            footprint
        });
        let before = before.await;
        let report = stopping.run_until_cancelled(shell::ask()).await.flatten();
        if report.is_none() && !stopping.is_cancelled() {
            tracing::warn!("the login shell did not report its environment");
        }
        let entries = report.as_ref().map(|report| report.entries.clone());
        let footprint = on_disk(move || {
            let mut footprint = before?;
            if let Some(shell::Report { entries, locations }) = report {
                footprint.note_start_up_files(&[locations, entries.clone()].concat());
                footprint.note_what_is_named(&entries);
            }
            Some(footprint)
        });
        let footprint = footprint.await.flatten();
        // Without a footprint, nothing would tell of a change.
        let expires =
            footprint.as_ref().map_or(SystemTime::UNIX_EPOCH, |_| SystemTime::now() + MAX_AGE);
        Self { entries, footprint: footprint.unwrap_or_default(), began, expires }
    }

    /// Whether a new run would give the same, as far as can be told without one.
    async fn is_current(self: &Arc<Self>) -> bool {
        let reading = self.clone();
        SystemTime::now() < self.expires
            && on_disk(move || reading.footprint.is_unchanged()).await == Some(true)
    }
}

/// Looks at files, off the threads that carry keys. `None` if that takes too long.
async fn on_disk<T: Send + 'static>(look: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    // One look at a time, so that a mount which hangs holds one thread.
    static TURN: Semaphore = Semaphore::const_new(1);
    let looking = async {
        let turn = TURN.acquire().await.ok()?;
        Some(tokio::task::spawn_blocking(move || (look(), turn)).await.ok()?.0)
    };
    timeout(DISK_TIMEOUT, looking).await.ok()?
}
