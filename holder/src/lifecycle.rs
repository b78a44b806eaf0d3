//! A holder's main loop, from the start of its program to its own exit. It reads the output, waits
//! for the program to end, stores the session, and lets the last viewers finish reading. While
//! nothing happens, no timer runs.

use std::{
    fs,
    future::pending,
    io::{self, Write},
    rc::Rc,
    time::Duration,
};

use nix::{errno::Errno, unistd::read};
use tokio::{
    net::UnixListener,
    select,
    signal::unix::{Signal, SignalKind, signal},
    task::{JoinHandle, spawn_local, yield_now},
    time::{Instant, sleep, sleep_until, timeout},
};
use transom_spec::{
    limits, text,
    wire::{Exit, ExitReason},
};

use super::{Holder, SessionRecord, protocol::OUTPUT_CHUNK, serve};
use transom_platform as platform;

/// After input or output, the foreground process is looked up this much later, and no more often.
const FOREGROUND_CHECK_DELAY: Duration = Duration::from_millis(200);
/// The most output that is read after the exit. It is more than a PTY buffers, so anything beyond
/// it comes from processes that the program left behind.
const LAST_OUTPUT: usize = 1 << 20;
/// How long output is read at a stretch, before other tasks may run.
const OUTPUT_SLICE: Duration = Duration::from_millis(5);
/// One read takes at most this many bytes, divided by the screen's number of cells. Four bytes can
/// fill the whole screen, so this keeps the emulator's work for one read to some tens of
/// milliseconds.
const READ_BUDGET: usize = 1 << 26;
/// Between attempts to store an exited session on a full disk.
const STORE_RETRY_INTERVAL: Duration = Duration::from_secs(5);
/// How long viewers get to hear of the exit while the system is shutting down.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(1);

/// SIGCHLD and SIGTERM.
pub struct Signals {
    child: Signal,
    terminate: Signal,
}

impl Signals {
    /// Call this before the program starts, or its exit could be missed.
    pub fn listen() -> io::Result<Self> {
        let terminate = signal(SignalKind::terminate())?;
        Ok(Self { child: signal(SignalKind::child())?, terminate })
    }
}

/// Returns when the holder has nothing left to do.
pub async fn run(holder: Rc<Holder>, listener: UnixListener, mut signals: Signals) {
    let runtime = holder.terminal.borrow().record.runtime;
    let limit = (runtime > 0).then(|| Instant::now() + Duration::from_secs(runtime.into()));
    if let Err(error) = holder.terminal.borrow().record.save(&holder.paths) {
        let _ = writeln!(io::stderr(), "holder: {error}");
    }
    let server = spawn_local(serve::accept(holder.clone(), listener));
    let readers = [
        spawn_local(read_output(holder.clone())),
        spawn_local(refresh_record(holder.clone())),
        spawn_local(holder.clone().run_tracker()),
    ];
    spawn_local(holder.clone().keep_writing());

    let exit = run_to_exit(&holder, &mut signals, limit).await;
    readers.iter().for_each(JoinHandle::abort);
    let is_stored = finish(&holder, exit);

    let serve_to_the_end = async {
        // If storing failed, only this process has the screen, so it goes on serving viewers.
        if !is_stored {
            let store_at_last = async {
                while store(&holder, exit).is_err() {
                    sleep(STORE_RETRY_INTERVAL).await;
                }
            };
            select! {
                () = holder.close_requested.notified() => {}
                () = store_at_last => {}
            }
        }
        server.abort();
        let _ = fs::remove_file(holder.paths.socket(&holder.published.borrow().id));
        let linger =
            if exit.reason == ExitReason::Shutdown { SHUTDOWN_TIMEOUT } else { limits::STALL };
        let viewers_gone = holder.wait_until(|terminal| terminal.viewers.is_empty().then_some(()));
        let _ =
            timeout(linger, async { tokio::join!(viewers_gone, holder.published.closed()) }).await;
    };
    // Processes that the program left behind must not outlive the runtime limit either.
    let enforce_limit = async {
        while limit.is_some()
            && exit.reason != ExitReason::Shutdown
            && !holder.program.reap().is_childless
        {
            select! {
                _ = signals.child.recv() => {}
                () = wait_for_limit(limit) => return holder.program.end(ExitReason::RuntimeLimit).await,
            }
        }
    };
    select! {
        _ = async { tokio::join!(serve_to_the_end, enforce_limit) } => {}
        _ = signals.terminate.recv(), if exit.reason != ExitReason::Shutdown => {}
    }
}

/// Waits for the program to exit, or ends it: on request, at the runtime limit, or at a shutdown.
async fn run_to_exit(holder: &Holder, signals: &mut Signals, limit: Option<Instant>) -> Exit {
    let reason = loop {
        select! {
            // A shutdown signals the program too. SIGTERM is checked first, so that the reason is
            // recorded as the shutdown.
            biased;
            _ = signals.terminate.recv() => break ExitReason::Shutdown,
            _ = signals.child.recv() => {
                if let Some(exit) = holder.program.reap().exit {
                    return exit;
                }
            }
            () = holder.close_requested.notified() => break ExitReason::Closed,
            () = wait_for_limit(limit) => break ExitReason::RuntimeLimit,
        }
    };
    holder.is_ending.set(true);
    if reason == ExitReason::Shutdown {
        // Store first: the system may not wait for us, and the program may clear its screen as it
        // exits.
        drain_last(holder);
        let _ = store(holder, Exit { code: u8::MAX, signal: None, reason });
    }
    holder.program.end(reason).await;
    let unreaped = Exit { code: u8::MAX, signal: None, reason };
    Exit { reason, ..holder.program.reap().exit.unwrap_or(unreaped) }
}

/// Never returns if there is no limit.
async fn wait_for_limit(limit: Option<Instant>) {
    match limit {
        Some(limit) => sleep_until(limit).await,
        None => pending().await,
    }
}

/// Takes the last output, stores the session and announces the exit. False if storing failed.
fn finish(holder: &Holder, exit: Exit) -> bool {
    drain_last(holder);
    holder.terminal.borrow_mut().finish();
    holder.terminal.borrow_mut().note_exit(exit);
    holder.terminal.borrow_mut().record.exit = Some(exit);
    let stored = match exit.reason {
        ExitReason::Closed => {
            holder.paths.remove_stored(&holder.terminal.borrow().record.id);
            Ok(())
        }
        ExitReason::Shutdown => {
            holder.terminal.borrow().record.save(&holder.paths).map_err(Into::into)
        }
        _ => store(holder, exit),
    };
    holder.publish();
    holder.terminal_changed.notify_waiters();
    if let Err(error) = &stored {
        let _ = writeln!(io::stderr(), "holder: could not store the session: {error:#}");
    }
    stored.is_ok()
}

fn store(holder: &Holder, exit: Exit) -> anyhow::Result<()> {
    let mut terminal = holder.terminal.borrow_mut();
    terminal.final_snapshot().save(&holder.paths, &terminal.record.id)?;
    Ok(SessionRecord { exit: Some(exit), ..terminal.record.clone() }.save(&holder.paths)?)
}

/// Reads the program's output as fast as it comes. Viewers play no part, so none can slow it.
async fn read_output(holder: Rc<Holder>) {
    let mut buffer = vec![0; OUTPUT_CHUNK];
    while let Ok(mut ready) = holder.pty.readable().await {
        let began = Instant::now();
        let is_enough = |total| total >= OUTPUT_CHUNK || began.elapsed() >= OUTPUT_SLICE;
        match drain(&holder, &mut buffer, is_enough) {
            Ok(()) => yield_now().await,
            Err(Errno::EAGAIN) => ready.clear_ready(),
            Err(_) => return,
        }
    }
}

fn drain_last(holder: &Holder) {
    let _ = drain(holder, &mut vec![0; OUTPUT_CHUNK], |total| total >= LAST_OUTPUT);
}

/// Reads until the PTY is empty, which is `EAGAIN`, or the bytes read so far are enough.
fn drain(
    holder: &Holder,
    buffer: &mut [u8],
    is_enough: impl Fn(usize) -> bool,
) -> Result<(), Errno> {
    let size = holder.terminal.borrow().record.size;
    let at_a_time = READ_BUDGET / (usize::from(size.cols) * usize::from(size.rows)).max(1);
    let buffer = &mut buffer[..at_a_time.min(OUTPUT_CHUNK)];
    let mut total = 0;
    let outcome = loop {
        match read(&holder.pty, buffer) {
            Ok(0) => break Err(Errno::EIO),
            Ok(count) => {
                holder.feed(&buffer[..count]);
                total += count;
                if is_enough(total) {
                    break Ok(());
                }
            }
            Err(Errno::EINTR) => {}
            Err(error) => break Err(error),
        }
    };
    if total > 0 {
        holder.log_output();
        holder.note_activity();
        holder.terminal_changed.notify_waiters();
    }
    outcome
}

/// Keeps the record's title, foreground process and directory up to date, and frees old output.
async fn refresh_record(holder: Rc<Holder>) {
    loop {
        sleep(FOREGROUND_CHECK_DELAY).await;
        {
            let reports_status = holder.foreground_status().is_some();
            let mut terminal = holder.terminal.borrow_mut();
            terminal.record.reports_status = reports_status;
            terminal.note_title();
            if terminal.release_output() {
                platform::trim_heap();
            }
            if let Some(foreground) = platform::foreground(holder.program.pid) {
                terminal.record.foreground = text::printable(&foreground.name);
                if let Some(directory) = foreground.directory {
                    terminal.note_directory(directory);
                }
            }
        }
        holder.sample_job();
        holder.track_foreground();
        holder.publish();
        holder.record_stale.notified().await;
    }
}
