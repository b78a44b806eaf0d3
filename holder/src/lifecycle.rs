//! A holder from its program's start to its own end. While nothing happens, no timer runs.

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

use super::{Holder, protocol::OUTPUT_CHUNK, record, serve};
use transom_platform as platform;

/// How soon, and how often at most, activity is followed by a look at the foreground.
const LOOK_AFTER: Duration = Duration::from_millis(200);
/// More than a PTY buffers. What comes later is from processes that the program left behind.
const LAST_OUTPUT: usize = 1 << 20;
/// How long output is read before requests get their turn.
const OUTPUT_SLICE: Duration = Duration::from_millis(5);
/// Four bytes can fill the screen, so the larger it is, the less is read at a time: this many bytes
/// divided by its cells. That keeps one read to some tens of milliseconds, whatever it holds.
const READ_BUDGET: usize = 1 << 26;
/// Between attempts to store an exited session on a full disk.
const STORE_AGAIN: Duration = Duration::from_secs(5);
/// For viewers to hear of the exit while the system is shutting down.
const LAST_WORDS: Duration = Duration::from_secs(1);

pub struct Signals {
    child: Signal,
    terminate: Signal,
}

impl Signals {
    /// Must come before the program starts, or its end could be missed.
    pub fn listen() -> io::Result<Self> {
        let terminate = signal(SignalKind::terminate())?;
        Ok(Self { child: signal(SignalKind::child())?, terminate })
    }
}

pub async fn live(holder: Rc<Holder>, listener: UnixListener, mut signals: Signals) {
    let runtime = holder.terminal.borrow().facts.runtime;
    let limit = (runtime > 0).then(|| Instant::now() + Duration::from_secs(runtime.into()));
    if let Err(error) = holder.terminal.borrow().facts.save(&holder.paths) {
        let _ = writeln!(io::stderr(), "holder: {error}");
    }
    let server = spawn_local(serve::accept(holder.clone(), listener));
    let readers = [
        spawn_local(pump(holder.clone())),
        spawn_local(keep_facts(holder.clone())),
        spawn_local(holder.clone().keep_attention()),
    ];
    spawn_local(holder.clone().keep_writing());

    let exit = run_to_exit(&holder, &mut signals, limit).await;
    readers.iter().for_each(JoinHandle::abort);
    let is_stored = wind_up(&holder, exit);

    let serve_to_the_end = async {
        // With nothing on disk, this process is the only place that has the screen.
        if !is_stored {
            let store_at_last = async {
                while store(&holder, exit).is_err() {
                    sleep(STORE_AGAIN).await;
                }
            };
            select! {
                () = holder.close_requested.notified() => {}
                () = store_at_last => {}
            }
        }
        server.abort();
        let _ = fs::remove_file(holder.paths.socket(&holder.published.borrow().id));
        let patience = if exit.reason == ExitReason::Shutdown { LAST_WORDS } else { limits::STALL };
        let viewers_gone = holder.until(|terminal| terminal.viewers.is_empty().then_some(()));
        let _ = timeout(patience, async { tokio::join!(viewers_gone, holder.published.closed()) })
            .await;
    };
    let hold_to_the_limit = async {
        while limit.is_some()
            && exit.reason != ExitReason::Shutdown
            && !holder.program.reap().is_childless
        {
            select! {
                _ = signals.child.recv() => {}
                () = reach(limit) => return holder.program.end(ExitReason::RuntimeLimit).await,
            }
        }
    };
    select! {
        _ = async { tokio::join!(serve_to_the_end, hold_to_the_limit) } => {}
        _ = signals.terminate.recv(), if exit.reason != ExitReason::Shutdown => {}
    }
}

async fn run_to_exit(holder: &Holder, signals: &mut Signals, limit: Option<Instant>) -> Exit {
    let reason = loop {
        select! {
            // At a shutdown the program is signalled too, and its death isn't the cause.
            biased;
            _ = signals.terminate.recv() => break ExitReason::Shutdown,
            _ = signals.child.recv() => {
                if let Some(exit) = holder.program.reap().exit {
                    return exit;
                }
            }
            () = holder.close_requested.notified() => break ExitReason::Closed,
            () = reach(limit) => break ExitReason::RuntimeLimit,
        }
    };
    if reason == ExitReason::Shutdown {
        // Now, since the system may not wait, and the program may clear its screen as it goes.
        drain_last(holder);
        let _ = store(holder, Exit { code: u8::MAX, signal: None, reason });
    }
    holder.program.end(reason).await;
    let unreaped = Exit { code: u8::MAX, signal: None, reason };
    Exit { reason, ..holder.program.reap().exit.unwrap_or(unreaped) }
}

async fn reach(limit: Option<Instant>) {
    match limit {
        Some(limit) => sleep_until(limit).await,
        None => pending().await,
    }
}

/// Takes the last output, stores the session and announces the exit. False if storing failed.
fn wind_up(holder: &Holder, exit: Exit) -> bool {
    drain_last(holder);
    holder.terminal.borrow_mut().finish();
    holder.terminal.borrow_mut().note_exit(exit);
    holder.terminal.borrow_mut().facts.exit = Some(exit);
    let stored = match exit.reason {
        ExitReason::Closed => {
            holder.paths.remove_stored(&holder.terminal.borrow().facts.id);
            Ok(())
        }
        ExitReason::Shutdown => {
            holder.terminal.borrow().facts.save(&holder.paths).map_err(Into::into)
        }
        _ => store(holder, exit),
    };
    holder.publish();
    holder.moved.notify_waiters();
    if let Err(error) = &stored {
        let _ = writeln!(io::stderr(), "holder: could not store the session: {error:#}");
    }
    stored.is_ok()
}

fn store(holder: &Holder, exit: Exit) -> anyhow::Result<()> {
    let mut terminal = holder.terminal.borrow_mut();
    terminal.remains().save(&holder.paths, &terminal.facts.id)?;
    Ok(record::Facts { exit: Some(exit), ..terminal.facts.clone() }.save(&holder.paths)?)
}

/// Reads the program's output as fast as it comes, whoever is or isn't looking.
async fn pump(holder: Rc<Holder>) {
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
    let size = holder.terminal.borrow().facts.size;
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
        holder.note_activity();
        holder.moved.notify_waiters();
    }
    outcome
}

async fn keep_facts(holder: Rc<Holder>) {
    loop {
        sleep(LOOK_AFTER).await;
        {
            let mut terminal = holder.terminal.borrow_mut();
            terminal.note_title();
            if let Some(foreground) = platform::foreground(holder.program.pid) {
                terminal.facts.foreground = text::printable(&foreground.name);
                if let Some(directory) = foreground.directory {
                    terminal.note_directory(directory);
                }
            }
        }
        holder.track_foreground();
        holder.publish();
        holder.stirred.notified().await;
    }
}
