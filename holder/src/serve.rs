//! The holder's side of its socket.

use std::{io, rc::Rc, time::Duration};

use nix::{
    sys::signal::{Signal, killpg},
    unistd::{geteuid, tcgetpgrp},
};
use tokio::{
    net::{UnixListener, UnixStream},
    select,
    sync::{mpsc, watch},
    task::spawn_local,
    time::{Instant, sleep, sleep_until, timeout},
};
use transom_spec::{
    Size, limits,
    wire::{ErrorCode, Refusal},
};

use super::{
    Holder,
    activity::Gesture,
    protocol::{self, Reader, Reply, Request, Writer, Written},
    viewers::ViewerId,
};
use transom_platform as platform;

/// How long a snapshot waits for the program to finish drawing a frame.
const FRAME_PATIENCE: Duration = Duration::from_millis(100);
/// Lets a key's echo leave ahead of its acknowledgement, and several keys share one.
const ACKNOWLEDGE_AFTER: Duration = Duration::from_millis(10);
/// A snapshot this large leaves enough behind on the heap to be worth returning.
const LARGE_SNAPSHOT: usize = 256 << 10;

pub async fn accept(holder: Rc<Holder>, mut listener: UnixListener) {
    let path = holder.paths.socket(&holder.published.borrow().id);
    loop {
        select! {
            accepted = listener.accept() => match accepted {
                Ok((socket, _)) => drop(spawn_local(serve(holder.clone(), socket))),
                Err(_) => sleep(Duration::from_millis(100)).await,
            },
            // If the socket was deleted, the next daemon would take this session for lost.
            // While it is still there, binding fails.
            () = holder.watcher_left.notified() => {
                listener = UnixListener::bind(&path).unwrap_or(listener);
            }
        }
    }
}

async fn serve(holder: Rc<Holder>, socket: UnixStream) -> io::Result<()> {
    if socket.peer_cred()?.uid() != geteuid().as_raw() {
        return Ok(());
    }
    // Held by every connection: a holder that is ending waits for these to be dropped.
    let facts = holder.published.subscribe();
    let (mut reader, mut writer) = protocol::split(socket);
    match reader.receive().await? {
        (Request::Watch, _) => select! {
            result = report(facts, &mut writer) => result,
            _ = reader.receive::<Request>() => {
                holder.watcher_left.notify_one();
                Ok(())
            }
        },
        (Request::View { size }, _) => view(&holder, size, reader, writer).await,
        (request, bytes) => {
            let reply = answer(&holder, request, &bytes).await.unwrap_or_else(|error| {
                Reply::Refused(Refusal::new(ErrorCode::Failed, format!("Not done: {error}.")))
            });
            writer.send(&reply, &[]).await
        }
    }
}

async fn report(
    mut published: watch::Receiver<super::Facts>,
    writer: &mut Writer,
) -> io::Result<()> {
    loop {
        let facts = Box::new(published.borrow_and_update().clone());
        let is_last = facts.exit.is_some();
        writer.send(&Reply::Facts { version: protocol::VERSION, facts }, &[]).await?;
        if is_last || published.changed().await.is_err() {
            return Ok(());
        }
    }
}

async fn answer(holder: &Holder, request: Request, bytes: &[u8]) -> io::Result<Reply> {
    match request {
        Request::Peek { rows } => {
            return Ok(Reply::Preview { lines: holder.terminal.borrow().screen.preview(rows) });
        }
        Request::Submit { submit_id, enter } => {
            return holder.submit(submit_id, bytes, enter).await;
        }
        Request::Press { needs_line_mode: true, .. } if !platform::is_line_mode(&holder.pty) => {
            return Ok(Reply::NotInLineMode);
        }
        Request::Press { submit_id, .. } => return holder.press(submit_id, bytes).await,
        Request::Inspect { submit_id } => return Ok(Reply::Inspected(holder.inspect(&submit_id))),
        Request::Discard => holder.discard_input(),
        Request::Signal { name } => {
            let signal: Signal = name.parse()?;
            let group = tcgetpgrp(&holder.pty)?;
            if group.as_raw() <= 0 || holder.terminal.borrow().facts.exit.is_some() {
                return Err(io::Error::other("nothing is running in the session"));
            }
            killpg(group, signal)?;
        }
        Request::Update { name, pinned } => {
            holder.terminal.borrow_mut().facts.update(name.as_deref(), pinned);
            return Ok(store_change(holder));
        }
        Request::Notify { message } => holder.track(|tracker, now| tracker.request(now, &message)),
        Request::Offer { path } => holder.offer(path),
        Request::Mute { muted } => {
            holder.terminal.borrow_mut().facts.attention.muted = muted;
            return Ok(store_change(holder));
        }
        Request::Close => holder.close_requested.notify_one(),
        _ => return Ok(Reply::Unknown),
    }
    Ok(Reply::Done)
}

/// The change holds even if it can't be stored.
fn store_change(holder: &Holder) -> Reply {
    holder.publish();
    let stored = holder.terminal.borrow().facts.save_change(&holder.paths);
    stored.map_or_else(Reply::Refused, |()| Reply::Done)
}

async fn view(
    holder: &Holder,
    size: Option<Size>,
    reader: Reader,
    mut writer: Writer,
) -> io::Result<()> {
    let viewer = holder.with_viewers(|viewers| viewers.join(size));
    // The daemon waits for the answer to each read, which bounds this queue.
    let (wanted, wants) = mpsc::unbounded_channel();
    let written = watch::Sender::default();
    // Input that the daemon sent before it stopped reading must still be taken.
    let replying = async {
        let _ = reply(holder, wants, written.subscribe(), &mut writer).await;
        std::future::pending().await
    };
    select! {
        () = listen(holder, viewer, reader, &written, wanted) => {}
        () = replying => {}
    }
    holder.with_viewers(|viewers| viewers.leave(viewer));
    holder.track(|tracker, _| tracker.leave(viewer));
    holder.bound_input_left_by(&written);
    holder.moved.notify_waiters();
    Ok(())
}

async fn listen(
    holder: &Holder,
    viewer: ViewerId,
    mut reader: Reader,
    written: &watch::Sender<Written>,
    wanted: mpsc::UnboundedSender<Request>,
) {
    while let Ok((request, bytes)) = reader.receive().await {
        match request {
            Request::Input => {
                let gesture = Gesture::of(&bytes);
                // A desk's terminal says this when its screen locks, with nobody there.
                if gesture != Gesture::Focus(false) {
                    holder.with_viewers(|viewers| viewers.activate(viewer, None));
                }
                holder.track(|tracker, now| tracker.input(now, Some(viewer), gesture));
                holder.type_in(bytes, written);
            }
            Request::Visible { visible } => holder.track(|it, now| it.watch(now, viewer, visible)),
            Request::Resize { size } => holder.with_viewers(|all| all.activate(viewer, Some(size))),
            other => drop(wanted.send(other)),
        }
    }
}

async fn reply(
    holder: &Holder,
    mut wants: mpsc::UnboundedReceiver<Request>,
    mut written: watch::Receiver<Written>,
    writer: &mut Writer,
) -> io::Result<()> {
    let viewing = {
        let terminal = holder.terminal.borrow();
        let (tail, head) = (terminal.ring.tail(), terminal.ring.head());
        Reply::Viewing { tail, head, size: terminal.facts.size }
    };
    writer.send(&viewing, &[]).await?;

    let (mut reading, mut acknowledge_at, mut acknowledged) = (None, None, 0);
    loop {
        select! {
            output = holder.until(|terminal| reading.and_then(|(from, size)| terminal.read(from, size))) => {
                reading = None;
                writer.send(&output.0, &output.1).await?;
            }
            Some(request) = wants.recv() => {
                reading = None;
                match request {
                    Request::Read { from, size } => reading = Some((from, size)),
                    Request::Snapshot { history } => send_snapshot(holder, history, writer).await?,
                    _ => writer.send(&Reply::Unknown, &[]).await?,
                }
            }
            Ok(()) = written.changed() => {
                let is_paste = written.borrow().bytes - acknowledged >= limits::INPUT_CREDIT / 4;
                let due = Instant::now() + if is_paste { Duration::ZERO } else { ACKNOWLEDGE_AFTER };
                acknowledge_at = Some(acknowledge_at.unwrap_or(due).min(due));
            }
            () = async { sleep_until(acknowledge_at.unwrap_or_else(Instant::now)).await }, if acknowledge_at.is_some() => {
                let so_far = *written.borrow_and_update();
                (acknowledge_at, acknowledged) = (None, so_far.bytes);
                writer.send(&Reply::Written(so_far), &[]).await?;
            }
        }
    }
}

async fn send_snapshot(holder: &Holder, history: usize, writer: &mut Writer) -> io::Result<()> {
    let between_frames = holder.until(|terminal| (!terminal.screen.is_mid_frame()).then_some(()));
    let _ = timeout(FRAME_PATIENCE, between_frames).await;
    let (reply, bytes) = holder.terminal.borrow_mut().snapshot(history);
    writer.send(&reply, &bytes).await?;
    if bytes.len() >= LARGE_SNAPSHOT {
        drop(bytes);
        platform::trim_heap();
    }
    Ok(())
}
