//! Accepts the daemon's connections on the holder's socket, and answers its requests.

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
    wire::{ErrorCode, Refusal, terminal::Profile},
};

use super::{
    Holder,
    activity::InputKind,
    protocol::{self, Reader, Reply, Request, Writer, Written},
    viewers::ViewerId,
};
use transom_platform as platform;

/// How long a snapshot waits for the program to finish drawing a frame.
pub const FRAME_TIMEOUT: Duration = Duration::from_millis(100);
/// Input is acknowledged this late, so that a key's echo is sent first and several keys share one
/// acknowledgement.
const ACKNOWLEDGE_AFTER: Duration = Duration::from_millis(10);
/// After a reply of this size, the memory that it took is returned to the system.
const LARGE_REPLY: usize = 256 << 10;

/// Serves each connection on a task of its own.
pub async fn accept(holder: Rc<Holder>, mut listener: UnixListener) {
    let path = holder.paths.socket(&holder.published.borrow().id);
    loop {
        select! {
            accepted = listener.accept() => match accepted {
                Ok((socket, _)) => drop(spawn_local(serve(holder.clone(), socket))),
                Err(_) => sleep(Duration::from_millis(100)).await,
            },
            // If the socket file was deleted, the next daemon would take this session for lost, so
            // make it again. If the file is still there, binding fails and nothing changes.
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
    // Every connection holds a receiver: a holder that is ending waits until all are dropped.
    let record = holder.published.subscribe();
    let (mut reader, mut writer) = protocol::split(socket);
    match reader.receive().await? {
        (Request::Watch, _) => select! {
            result = report(record, &mut writer) => result,
            _ = reader.receive::<Request>() => {
                holder.watcher_left.notify_one();
                Ok(())
            }
        },
        (Request::View { size, profile }, _) => view(&holder, size, profile, reader, writer).await,
        (Request::History { query }, _) => {
            let (reply, bytes) = query.answer(&holder.terminal.borrow().screen);
            send_large(&mut writer, &reply, bytes).await
        }
        (Request::Look { after, follows_output }, _) => select! {
            (reply, snapshot) = holder.look(after, follows_output) => {
                writer.send(&reply, &snapshot).await
            }
            _ = reader.receive::<Request>() => Ok(()),
        },
        (request, bytes) => {
            let reply = answer(&holder, request, &bytes).await.unwrap_or_else(|error| {
                Reply::Refused(Refusal::new(ErrorCode::Failed, format!("Not done: {error}.")))
            });
            writer.send(&reply, &[]).await
        }
    }
}

/// Sends the record now and at every change, until it has the exit.
async fn report(
    mut published: watch::Receiver<super::SessionRecord>,
    writer: &mut Writer,
) -> io::Result<()> {
    loop {
        let record = Box::new(published.borrow_and_update().clone());
        let is_last = record.exit.is_some();
        writer.send(&Reply::Record { version: protocol::VERSION, record }, &[]).await?;
        if is_last || published.changed().await.is_err() {
            return Ok(());
        }
    }
}

/// Carries out a request that has a connection to itself.
async fn answer(holder: &Holder, request: Request, bytes: &[u8]) -> io::Result<Reply> {
    match request {
        Request::Peek { rows } => {
            return Ok(Reply::Preview { lines: holder.terminal.borrow().screen.preview(rows) });
        }
        Request::Evidence { lines } => {
            return Ok(Reply::Evidence { lines: holder.evidence(&lines) });
        }
        Request::Submit { submit_id, enter } => {
            return holder.submit(submit_id, bytes, enter).await;
        }
        Request::Press { needs_line_mode: true, .. } if !platform::is_line_mode(&holder.pty) => {
            return Ok(Reply::NotInLineMode);
        }
        Request::Press { submit_id, .. } => return holder.press(submit_id, bytes).await,
        Request::Inspect { submit_id } => return Ok(Reply::Inspected(holder.inspect(&submit_id))),
        Request::Answer { marks } => return Ok(holder.answer(marks, bytes.to_vec().into())),
        Request::Agent { report, conversation } => holder.note_agent(report, conversation),
        Request::Discard => holder.discard_input(),
        Request::Signal { name } => {
            let signal: Signal = name.parse()?;
            let group = tcgetpgrp(&holder.pty)?;
            if group.as_raw() <= 0 || holder.terminal.borrow().record.exit.is_some() {
                return Err(io::Error::other("nothing is running in the session"));
            }
            killpg(group, signal)?;
        }
        Request::Update { name, pinned } => {
            holder.terminal.borrow_mut().record.update(name.as_deref(), pinned);
            return Ok(store_change(holder));
        }
        Request::Notify { message } => {
            holder.track(|tracker, now| tracker.notify_command(now, &message))
        }
        Request::Offer { path } => holder.offer(path),
        Request::Mute { muted } => {
            holder.terminal.borrow_mut().record.attention.muted = muted;
            return Ok(store_change(holder));
        }
        Request::Close => holder.close_requested.notify_one(),
        _ => return Ok(Reply::Unknown),
    }
    Ok(Reply::Done)
}

/// Publishes and stores a change to the record. The change holds even if it can't be stored.
fn store_change(holder: &Holder) -> Reply {
    holder.publish();
    let stored = holder.terminal.borrow().record.save_change(&holder.paths);
    stored.map_or_else(Reply::Refused, |()| Reply::Done)
}

/// Serves one viewer until its connection closes.
async fn view(
    holder: &Holder,
    size: Option<Size>,
    profile: Option<Profile>,
    reader: Reader,
    mut writer: Writer,
) -> io::Result<()> {
    let tail = holder.terminal.borrow().ring.tail();
    let viewer = holder.with_viewers(|viewers| viewers.join(size, profile, tail));
    // The daemon waits for the answer to each read, which bounds this queue.
    let (forward, requests) = mpsc::unbounded_channel();
    let written = watch::Sender::default();
    // A failed reply doesn't end the viewer: input that the daemon sent earlier must still be read.
    let replying = async {
        let _ = reply(holder, viewer, requests, written.subscribe(), &mut writer).await;
        std::future::pending().await
    };
    select! {
        () = listen(holder, viewer, reader, &written, forward) => {}
        () = replying => {}
    }
    holder.with_viewers(|viewers| viewers.leave(viewer));
    holder.track(|tracker, _| tracker.leave(viewer));
    holder.bound_input_left_by(&written);
    holder.release_output_soon();
    holder.terminal_changed.notify_waiters();
    Ok(())
}

/// Handles a viewer's input, size and visibility at once, and passes its other requests to `reply`.
async fn listen(
    holder: &Holder,
    viewer: ViewerId,
    mut reader: Reader,
    written: &watch::Sender<Written>,
    forward: mpsc::UnboundedSender<Request>,
) {
    while let Ok((request, bytes)) = reader.receive().await {
        match request {
            Request::Input => {
                let kind = InputKind::of(&bytes);
                // A mouse that passes over a window, or a change of focus, must not win the size.
                if kind.is_key_or_click() {
                    holder.with_viewers(|viewers| viewers.activate(viewer, None));
                }
                holder.track(|tracker, now| tracker.input(now, Some(viewer), kind));
                holder.type_in(bytes, written);
            }
            Request::Visible { visible } => holder.track(|it, now| it.watch(now, viewer, visible)),
            Request::Resize { size } => holder.with_viewers(|all| all.activate(viewer, Some(size))),
            Request::Describe { profile } => {
                holder.with_viewers(|all| all.update(viewer, |it| it.profile = profile));
            }
            other => drop(forward.send(other)),
        }
    }
}

/// Sends a viewer its output, snapshots and acknowledgements.
async fn reply(
    holder: &Holder,
    viewer: ViewerId,
    mut requests: mpsc::UnboundedReceiver<Request>,
    mut written: watch::Receiver<Written>,
    writer: &mut Writer,
) -> io::Result<()> {
    let viewing = {
        let terminal = holder.terminal.borrow();
        let (tail, head) = (terminal.ring.tail(), terminal.ring.head());
        Reply::Viewing { tail, head, size: terminal.record.size, takes_profile: true }
    };
    writer.send(&viewing, &[]).await?;

    let (mut reading, mut acknowledge_at, mut acknowledged) = (None, None, 0);
    loop {
        select! {
            output = holder.wait_until(|terminal| reading.and_then(|(from, size)| terminal.read(from, size))) => {
                reading = None;
                writer.send(&output.0, &output.1).await?;
            }
            Some(request) = requests.recv() => {
                reading = None;
                match request {
                    Request::Read { from, size } => {
                        reading = Some((from, size));
                        holder.terminal.borrow_mut().viewers.update(viewer, |it| it.seq = from);
                        holder.release_output_soon();
                    }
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
    let between_frames =
        holder.wait_until(|terminal| (!terminal.screen.is_mid_frame()).then_some(()));
    let _ = timeout(FRAME_TIMEOUT, between_frames).await;
    let (reply, bytes) = holder.terminal.borrow_mut().snapshot(history);
    send_large(writer, &reply, bytes).await
}

async fn send_large(writer: &mut Writer, reply: &Reply, bytes: Vec<u8>) -> io::Result<()> {
    writer.send(reply, &bytes).await?;
    if bytes.len() >= LARGE_REPLY {
        drop(bytes);
        platform::trim_heap();
    }
    Ok(())
}
