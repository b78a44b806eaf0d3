//! An attachment: the stream of one viewer of one session, with its output and its input.
//!
//! Output is pulled. The task asks the holder for more only when its last data has left the queue,
//! so a slow viewer never slows the program. [`SkipAhead`] decides when a viewer has fallen so far
//! behind that it gets a snapshot instead.

use std::{
    sync::{Arc, OnceLock},
    time::Instant,
};

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::{
    select,
    sync::Notify,
    time::{sleep_until, timeout_at},
};
use transom_holder::protocol::Written;
use transom_spec::{
    Size, limits,
    wire::{
        Attach, Attached, DaemonMessage, Exit, FrameType, Refusal, ReqId, SessionId, send,
        terminal::Profile,
    },
};

use super::stream::Stream;
use crate::{
    channel::skip_ahead::SkipAhead,
    sessions::{Controls, PendingControls, Read, Sessions, Snapshot, Viewer},
};

/// The way from the client to an attachment's session.
pub struct Attachment {
    shared: Arc<Shared>,
    controls: Controls,
}

/// What an attachment's task starts with.
pub struct Opening {
    shared: Arc<Shared>,
    controls: PendingControls,
    size: Option<Size>,
}

/// What an [`Attachment`] shares with its task.
struct Shared {
    sessions: Sessions,
    /// Set when `attached` is sent.
    session: OnceLock<SessionId>,
    skip_ahead: Mutex<SkipAhead>,
    key_pressed: Notify,
}

/// Sends a session's output to the client.
struct OutputSender {
    shared: Arc<Shared>,
    stream: Stream,
    viewer: Viewer,
    /// The output offset, and the terminal's size, that the client has been brought to.
    seq: u64,
    size: Size,
    /// The most lines of history that the client wants in a snapshot.
    history: usize,
    /// Whether the client wants the history that it missed by being skipped ahead.
    wants_refill: bool,
}

impl Attachment {
    /// Both halves of a new attachment. `size` is the size that its viewer asks for, if any.
    pub(super) fn new(sessions: &Sessions, size: Option<Size>) -> (Self, Opening) {
        let (session, skip_ahead, key_pressed) = Default::default();
        let shared =
            Arc::new(Shared { sessions: sessions.clone(), session, skip_ahead, key_pressed });
        let (controls, pending) = Controls::new();
        (Self { shared: shared.clone(), controls }, Opening { shared, controls: pending, size })
    }

    /// The session's id, once the attachment is open.
    pub fn session(&self) -> Option<&SessionId> {
        self.shared.session.get()
    }

    /// Tells the session whether a person can see this attachment.
    pub fn watch(&self, visible: bool) {
        self.controls.watch(visible);
    }

    /// Asks for the terminal to have this size.
    pub fn resize(&self, size: Size) {
        self.controls.resize(size);
    }

    /// Says what the viewer's terminal looks like and can do.
    pub(super) fn describe(&self, profile: Option<Profile>) {
        self.controls.describe(profile);
    }

    /// Types `input`. An interrupt key also cancels the session's messages that wait to be typed.
    pub(super) fn input(&self, input: Bytes) {
        let is_interrupt = send::is_interrupt(&input);
        if let Some(id) = self.session().filter(|_| is_interrupt) {
            self.shared.sessions.cancel_messages(id);
        }
        self.shared.skip_ahead.lock().on_key(is_interrupt, Instant::now());
        self.controls.input(input);
        self.shared.key_pressed.notify_waiters();
    }
}

impl Opening {
    /// Returns the attachment's task. It sends `attached`, the session's output, and `exit`.
    pub fn serve(
        self,
        stream: Stream,
        req_id: Option<ReqId>,
        request: impl Future<Output = Result<Attach, Refusal>>,
    ) -> impl Future<Output = ()> {
        let Self { shared, controls, size } = self;
        // The ref and the credit are taken before the task runs, so that input which follows the
        // request at once is kept until the session is there.
        let (on_written, credit) = (input_acknowledger(&stream), stream.state().grant(0));
        async move {
            let opening = async {
                let attach = request.await?;
                Ok((shared.sessions.view(&attach.id, size, controls, on_written).await?, attach))
            };
            let (viewer, attach) = match opening.await {
                Ok(opened) => opened,
                Err(refusal) => return stream.refuse(req_id, refusal),
            };
            let sender = OutputSender {
                shared,
                stream,
                seq: viewer.head,
                size: viewer.size,
                viewer,
                history: attach.history.map_or(usize::MAX, |lines| lines as usize),
                wants_refill: attach.refill != Some(false) && attach.history != Some(0),
            };
            sender.run(req_id, attach, credit).await;
        }
    }
}

/// Returns the function that tells the client how much of its input the terminal has taken, and
/// grants it more credit. These messages overtake any output that is waiting.
fn input_acknowledger(stream: &Stream) -> impl FnMut(Written) + use<> {
    let (r#ref, outbox, state) = (stream.r#ref(), stream.outbox().clone(), stream.state().clone());
    let mut reported_discards = 0;
    move |Written { bytes: seq, discarded }| {
        if std::mem::replace(&mut reported_discards, discarded) < discarded {
            outbox.message(None, send::Answer::InputDiscarded { r#ref });
        }
        outbox.message(None, DaemonMessage::InputAck { r#ref, seq, credit: state.grant(seq) });
    }
}

impl OutputSender {
    async fn run(mut self, req_id: Option<ReqId>, attach: Attach, credit: u64) {
        // If the session has lost its screen, the client's copy is the only one left. So any
        // offset is accepted, and no empty snapshot replaces that copy.
        let kept = attach.last_seq.filter(|_| self.viewer.has_lost_screen());
        let (r#ref, head) = (self.stream.r#ref(), kept.unwrap_or(self.viewer.head));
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
            credit,
        };
        self.stream.message(req_id, DaemonMessage::Attached(attached));
        if resumed.is_none() {
            let snapshot = self.viewer.snapshot(self.history).await;
            let bytes = self.send_snapshot(snapshot).await;
            self.shared.skip_ahead.lock().on_history_sent(bytes);
        }
        let exit = self.follow().await;
        if self.refill_due().is_some() {
            self.refill().await;
        }
        // Dropped first, because no `inputAck` may follow the `exit`.
        drop(self.viewer);
        self.stream.finish(DaemonMessage::Exit { r#ref, exit });
    }

    /// Sends output, or snapshots in its place, until the session exits.
    async fn follow(&mut self) -> Exit {
        loop {
            self.pause_during_flood().await;
            let due = self.refill_due();
            let refill_is_due =
                async { sleep_until(due.unwrap_or_else(Instant::now).into()).await };
            let read = select! {
                biased;
                () = refill_is_due, if due.is_some() => None,
                read = self.viewer.read(self.seq, self.size) => Some(read),
            };
            match read {
                Some(Read::Output { bytes, size, head }) if !self.must_skip(head) => {
                    self.send_output(bytes, size, head).await;
                }
                Some(Read::Output { .. } | Read::Gone) => {
                    let bytes = self.repaint(0).await;
                    self.shared.skip_ahead.lock().on_skipped(bytes, Instant::now());
                }
                Some(Read::Exited(exit)) => return exit,
                // A key press may have postponed the refill meanwhile.
                None if self.refill_due() == due => self.refill().await,
                None => {}
            }
        }
    }

    /// Waits until the output should be polled again. A key press can shorten the wait.
    async fn pause_during_flood(&self) {
        loop {
            let (key_pressed, now) = (self.shared.key_pressed.notified(), Instant::now());
            let rate = self.stream.outbox().rate();
            let poll_at = self.shared.skip_ahead.lock().next_poll(self.seq, rate, now);
            match poll_at.filter(|&at| at > now) {
                Some(at) => drop(timeout_at(at.into(), key_pressed).await),
                None => return,
            }
        }
    }

    fn must_skip(&self, head: u64) -> bool {
        let rate = self.stream.outbox().rate();
        self.shared.skip_ahead.lock().must_skip(self.seq, head, rate, Instant::now())
    }

    fn refill_due(&self) -> Option<Instant> {
        self.shared.skip_ahead.lock().history_due().filter(|_| self.wants_refill)
    }

    async fn send_output(&mut self, bytes: Bytes, size: Size, head: u64) {
        if std::mem::replace(&mut self.size, size) != size {
            self.stream.message(None, DaemonMessage::Size { r#ref: self.stream.r#ref(), size });
        }
        self.seq += bytes.len() as u64;
        if self.seq == head {
            self.shared.skip_ahead.lock().on_caught_up();
        }
        self.stream.data(FrameType::Output, bytes).await;
    }

    /// Sends a snapshot with history, after a flood in which the client got only the screen.
    async fn refill(&mut self) {
        let bytes = self.repaint(self.history).await;
        self.shared.skip_ahead.lock().on_history_sent(bytes);
    }

    /// Replaces what the client shows with a snapshot, unless the session has lost its screen.
    /// Returns the number of bytes sent.
    async fn repaint(&mut self, history: usize) -> usize {
        let snapshot = self.viewer.snapshot(history).await;
        if self.viewer.has_lost_screen() { 0 } else { self.send_snapshot(snapshot).await }
    }

    /// Returns the number of bytes sent.
    async fn send_snapshot(&mut self, snapshot: Snapshot) -> usize {
        let (r#ref, length) = (self.stream.r#ref(), snapshot.bytes.len());
        (self.seq, self.size) = (snapshot.seq, snapshot.size);
        let omitted = snapshot.omitted as u32;
        self.stream.message(None, DaemonMessage::SnapshotBegin { r#ref, size: self.size, omitted });
        self.stream.data(FrameType::Output, snapshot.bytes).await;
        self.stream.message(None, DaemonMessage::SnapshotEnd { r#ref, seq: self.seq });
        length
    }
}
