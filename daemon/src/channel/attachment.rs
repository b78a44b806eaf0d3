//! One viewer of one session on a channel: its output, its snapshots and its input.

use std::{
    sync::{
        Arc, Mutex, MutexGuard, OnceLock, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
    time::Instant,
};

use bytes::Bytes;
use tokio::{
    select,
    sync::Notify,
    time::{sleep_until, timeout_at},
};
use tokio_util::task::AbortOnDropHandle;
use transom_pairing::ChannelError as Error;
use transom_spec::{
    Size, limits,
    wire::{
        Attach, Attached, DaemonMessage, Exit, FrameType, Ref, Refusal, ReqId, SessionId, send,
    },
};

use super::{
    outbox::{Lane, Outbox},
    skipping::Skipper,
};
use crate::{
    holder::protocol::Written,
    session::{Controls, Read, Sessions, Snapshot, Viewer},
};

/// Dropping it detaches.
pub struct Attachment {
    shared: Arc<Shared>,
    controls: Controls,
    received: u64,
    task: AbortOnDropHandle<()>,
}

#[derive(Default)]
struct Shared {
    session: OnceLock<SessionId>,
    written: AtomicU64,
    skipper: Mutex<Skipper>,
    key: Notify,
}

/// The task's half.
struct Stream {
    shared: Arc<Shared>,
    outbox: Outbox,
    lane: Lane,
    viewer: Viewer,
    seq: u64,
    size: Size,
    history: usize,
    refills: bool,
}

impl Attachment {
    /// `request` may first have to start the session. It is answered by `attached` or an error.
    pub fn open(
        outbox: &Outbox,
        sessions: &Sessions,
        req_id: Option<ReqId>,
        size: Option<Size>,
        request: impl Future<Output = Result<Attach, Refusal>> + Send + 'static,
    ) -> (Ref, Self) {
        let (lane, shared) = (outbox.open_lane(), Arc::<Shared>::default());
        let (r#ref, (controls, pending)) = (lane.id(), Controls::new());
        let on_written = {
            let (outbox, shared) = (outbox.clone(), shared.clone());
            let mut told_of = 0;
            move |Written { bytes: seq, discarded }| {
                if std::mem::replace(&mut told_of, discarded) < discarded {
                    outbox.answer(None, send::Answer::InputDiscarded { r#ref });
                }
                shared.written.store(seq, Ordering::Relaxed);
                let credit = seq + limits::INPUT_CREDIT;
                outbox.answer(None, DaemonMessage::InputAck { r#ref, seq, credit });
            }
        };
        let (outbox, sessions, state) = (outbox.clone(), sessions.clone(), shared.clone());
        let task = tokio::spawn(async move {
            let opening = async {
                let attach = request.await?;
                Ok((sessions.view(&attach.id, size, pending, on_written).await?, attach))
            };
            match opening.await {
                Ok((viewer, attach)) => {
                    let stream = Stream {
                        shared: state,
                        outbox,
                        lane,
                        seq: viewer.head,
                        size: viewer.size,
                        viewer,
                        history: attach.history.map_or(usize::MAX, |lines| lines as usize),
                        refills: attach.refill != Some(false) && attach.history != Some(0),
                    };
                    stream.run(req_id, attach).await;
                }
                Err(refusal) => outbox.settle(req_id, Err(refusal)),
            }
        });
        (r#ref, Self { shared, controls, received: 0, task: AbortOnDropHandle::new(task) })
    }

    pub fn session(&self) -> Option<&SessionId> {
        self.shared.session.get()
    }

    pub fn is_over(&self) -> bool {
        self.task.is_finished()
    }

    pub fn input(&mut self, input: Bytes) -> Result<(), Error> {
        self.received += input.len() as u64;
        if self.received > self.shared.written.load(Ordering::Relaxed) + limits::INPUT_CREDIT {
            return Err(Error::Protocol("it sent input beyond its credit"));
        }
        if !input.is_empty() {
            self.shared.skipper().on_key(send::is_interrupt(&input), Instant::now());
            self.controls.input(input);
            self.shared.key.notify_waiters();
        }
        Ok(())
    }

    pub fn watch(&self, visible: bool) {
        self.controls.watch(visible);
    }

    pub fn resize(&self, size: Size) {
        self.controls.resize(size);
    }
}

impl Stream {
    async fn run(mut self, req_id: Option<ReqId>, attach: Attach) {
        // What the client shows of a lost session is all that is left of it, and must stay.
        let kept = attach.last_seq.filter(|_| self.viewer.has_lost_screen());
        let (r#ref, head) = (self.lane.id(), kept.unwrap_or(self.viewer.head));
        let oldest = self.viewer.tail.max(head.saturating_sub(limits::RESUME_GAP));
        let resumed = attach.last_seq.filter(|seq| (oldest..=head).contains(seq));
        self.seq = resumed.unwrap_or(head);
        let attached = Attached {
            r#ref,
            id: self.shared.session.get_or_init(|| attach.id).clone(),
            seq: self.seq,
            head,
            size: self.size,
            snapshot: resumed.is_none(),
            credit: limits::INPUT_CREDIT,
        };
        self.lane.message(req_id, DaemonMessage::Attached(attached));
        if resumed.is_none() {
            let snapshot = self.viewer.snapshot(self.history).await;
            let bytes = self.send_snapshot(snapshot).await;
            self.shared.skipper().on_restored(bytes);
        }
        let exit = self.follow().await;
        if self.history_due().is_some() {
            self.restore().await;
        }
        // No acknowledgement of input may follow the exit.
        drop(self.viewer);
        self.lane.message(None, DaemonMessage::Exit { r#ref, exit });
        self.lane.finish();
    }

    async fn follow(&mut self) -> Exit {
        loop {
            self.pause_between_looks().await;
            let due = self.history_due();
            let history_is_due =
                async { sleep_until(due.unwrap_or_else(Instant::now).into()).await };
            let read = select! {
                biased;
                () = history_is_due, if due.is_some() => None,
                read = self.viewer.read(self.seq, self.size) => Some(read),
            };
            match read {
                Some(Read::Output { bytes, size, head }) if !self.must_skip(head) => {
                    self.send_output(bytes, size, head).await;
                }
                Some(Read::Output { .. } | Read::Gone) => {
                    let bytes = self.repaint(0).await;
                    self.shared.skipper().on_skipped(bytes, Instant::now());
                }
                Some(Read::Exited(exit)) => return exit,
                // A key may have put it off meanwhile.
                None if self.history_due() == due => self.restore().await,
                None => {}
            }
        }
    }

    async fn pause_between_looks(&self) {
        loop {
            let (key, rate, now) = (self.shared.key.notified(), self.outbox.rate(), Instant::now());
            let look = self.shared.skipper().next_look(self.seq, rate, now);
            match look.filter(|&look| look > now) {
                Some(look) => drop(timeout_at(look.into(), key).await),
                None => return,
            }
        }
    }

    fn must_skip(&self, head: u64) -> bool {
        self.shared.skipper().must_skip(self.seq, head, self.outbox.rate(), Instant::now())
    }

    fn history_due(&self) -> Option<Instant> {
        self.shared.skipper().history_due().filter(|_| self.refills)
    }

    async fn send_output(&mut self, bytes: Bytes, size: Size, head: u64) {
        if std::mem::replace(&mut self.size, size) != size {
            self.lane.message(None, DaemonMessage::Size { r#ref: self.lane.id(), size });
        }
        self.seq += bytes.len() as u64;
        if self.seq == head {
            self.shared.skipper().on_caught_up();
        }
        self.lane.data(FrameType::Output, bytes).await;
    }

    async fn restore(&mut self) {
        let bytes = self.repaint(self.history).await;
        self.shared.skipper().on_restored(bytes);
    }

    /// Sends a snapshot in place of what the client shows, unless it would be empty.
    async fn repaint(&mut self, history: usize) -> usize {
        let snapshot = self.viewer.snapshot(history).await;
        if self.viewer.has_lost_screen() { 0 } else { self.send_snapshot(snapshot).await }
    }

    /// Gives its length.
    async fn send_snapshot(&mut self, snapshot: Snapshot) -> usize {
        let (r#ref, length) = (self.lane.id(), snapshot.bytes.len());
        (self.seq, self.size) = (snapshot.seq, snapshot.size);
        let omitted = snapshot.omitted as u32;
        self.lane.message(None, DaemonMessage::SnapshotBegin { r#ref, size: self.size, omitted });
        self.lane.data(FrameType::Output, snapshot.bytes).await;
        self.lane.message(None, DaemonMessage::SnapshotEnd { r#ref, seq: self.seq });
        length
    }
}

impl Shared {
    fn skipper(&self) -> MutexGuard<'_, Skipper> {
        self.skipper.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
