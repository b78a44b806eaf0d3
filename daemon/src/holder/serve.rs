//! The holder's side of its socket.

use std::{io, rc::Rc, time::Duration};

use bytes::Bytes;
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
    protocol::{self, Reader, Reply, Request, Writer},
    viewers::ViewerId,
};
use crate::platform;

/// How long a snapshot waits for the program to finish drawing a frame.
const FRAME_PATIENCE: Duration = Duration::from_millis(100);
/// Lets a key's echo leave ahead of its acknowledgement, and several keys share one.
const ACKNOWLEDGE_AFTER: Duration = Duration::from_millis(10);
/// How long the input of a viewer that has left may still wait for the program to read.
const PARTING_INPUT: Duration = Duration::from_secs(2);
/// A snapshot this large leaves enough behind on the heap to be worth returning.
const LARGE_SNAPSHOT: usize = 256 << 10;

pub async fn accept(holder: Rc<Holder>, listener: UnixListener) {
    loop {
        match listener.accept().await {
            Ok((socket, _)) => drop(spawn_local(serve(holder.clone(), socket))),
            Err(_) => sleep(Duration::from_millis(100)).await,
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
            _ = reader.receive::<Request>() => Ok(()),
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
            let ended = holder.until(|terminal| terminal.facts.exit.map(drop));
            select! {
                biased;
                submitted = holder.submit(submit_id, bytes, enter) => submitted?,
                () = ended => return Err(io::Error::other("the session has ended")),
            }
        }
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
            holder.publish();
            holder.terminal.borrow().facts.save(&holder.home).map_err(io::Error::other)?;
        }
        Request::Notify { message } => holder.track(|tracker, now| tracker.request(now, &message)),
        Request::Offer { path } => holder.offer(path),
        Request::Mute { muted } => {
            holder.terminal.borrow_mut().facts.attention.muted = muted;
            holder.publish();
            holder.terminal.borrow().facts.save(&holder.home).map_err(io::Error::other)?;
        }
        Request::Close => holder.close_requested.notify_one(),
        _ => return Ok(Reply::Unknown),
    }
    Ok(Reply::Done)
}

async fn view(
    holder: &Holder,
    size: Option<Size>,
    reader: Reader,
    mut writer: Writer,
) -> io::Result<()> {
    let viewer = holder.with_viewers(|viewers| viewers.join(size));
    // The daemon's input credit bounds this queue, and it waits for the answer to each read.
    let (typed, mut to_type) = mpsc::unbounded_channel::<Bytes>();
    let (wanted, wants) = mpsc::unbounded_channel();
    let written = watch::Sender::new(0);

    let listening = async {
        // Input that the daemon sent before it stopped reading must still be taken.
        let replying = async {
            let _ = reply(holder, wants, written.subscribe(), &mut writer).await;
            std::future::pending().await
        };
        select! {
            () = listen(holder, viewer, reader, typed, wanted) => {}
            () = replying => {}
        }
        holder.with_viewers(|viewers| viewers.leave(viewer));
        holder.track(|tracker, _| tracker.leave(viewer));
        holder.moved.notify_waiters();
        sleep(PARTING_INPUT).await;
    };
    let typing = async {
        while let Some(input) = to_type.recv().await {
            // Input that the terminal refuses is spent all the same.
            let _ = holder.type_in(&input).await;
            written.send_modify(|total| *total += input.len() as u64);
        }
    };
    select! {
        biased;
        () = listening => Ok(()),
        () = typing => Ok(()),
    }
}

async fn listen(
    holder: &Holder,
    viewer: ViewerId,
    mut reader: Reader,
    typed: mpsc::UnboundedSender<Bytes>,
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
                let _ = typed.send(bytes);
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
    mut written: watch::Receiver<u64>,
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
                let is_paste = *written.borrow() - acknowledged >= limits::INPUT_CREDIT / 4;
                let due = Instant::now() + if is_paste { Duration::ZERO } else { ACKNOWLEDGE_AFTER };
                acknowledge_at = Some(acknowledge_at.unwrap_or(due).min(due));
            }
            () = async { sleep_until(acknowledge_at.unwrap_or_else(Instant::now)).await }, if acknowledge_at.is_some() => {
                (acknowledge_at, acknowledged) = (None, *written.borrow_and_update());
                writer.send(&Reply::Written { bytes: acknowledged }, &[]).await?;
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
