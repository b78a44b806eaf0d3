//! One stream as its task sees it: a ref, an ordered way to the client, and credit to grant.

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicBool, Ordering},
};

use bytes::Bytes;
use parking_lot::Mutex;
use transom_spec::{
    credit::{Overrun, ReceiveCredit},
    limits,
    wire::{FrameType, Ref, Refusal, ReqId},
};

use crate::channel::outbox::{ControlMessage, Lane, Outbox};

/// What a stream's task sends through. Messages and data reach the client in the order given.
/// Dropping it without [`Self::finish`] discards the data that is still queued.
pub struct Stream {
    outbox: Outbox,
    /// Opened on first use, so that a read which fails to open takes no ref.
    lane: OnceLock<Lane>,
    state: Arc<StreamState>,
}

/// What a stream's task shares with the channel's table.
pub struct StreamState {
    r#ref: OnceLock<Ref>,
    is_over: AtomicBool,
    credit: Mutex<ReceiveCredit>,
}

impl Stream {
    /// Also returns the state, for the table. The client has no credit until it is granted some.
    pub fn new(outbox: Outbox, credit: ReceiveCredit) -> (Self, Arc<StreamState>) {
        let (r#ref, is_over) = Default::default();
        let state = Arc::new(StreamState { r#ref, is_over, credit: credit.into() });
        (Self { outbox, lane: OnceLock::new(), state: state.clone() }, state)
    }

    /// The stream's ref. The first call takes the channel's next one.
    pub fn r#ref(&self) -> Ref {
        self.lane().id()
    }

    /// The state, through which the task grants credit.
    pub fn state(&self) -> &Arc<StreamState> {
        &self.state
    }

    /// The channel's outbox, for messages that must not wait behind this stream's data.
    pub fn outbox(&self) -> &Outbox {
        &self.outbox
    }

    /// Queues a control message behind the stream's data.
    pub fn message(&self, req_id: Option<ReqId>, message: impl ControlMessage) {
        self.lane().message(req_id, message);
    }

    /// Says that about `bytes` of one text follow, which may be compressed as a whole.
    pub fn expect_text(&self, bytes: u64) {
        self.lane().expect_text(bytes);
    }

    /// Queues data, and returns when it has left the queue.
    pub async fn data(&self, kind: FrameType, payload: Bytes) {
        self.lane().data(kind, payload).await;
    }

    /// Queues data as the chunks of a file, and returns when the last has left the queue.
    pub async fn file_chunks(&self, mut data: Bytes) {
        while !data.is_empty() {
            let chunk = data.split_to(data.len().min(limits::FILE_CHUNK));
            self.data(FrameType::FileChunk, chunk).await;
        }
    }

    /// Ends a stream that could not be opened, and answers its request with the reason.
    pub fn refuse(self, req_id: Option<ReqId>, refusal: Refusal) {
        self.state.mark_over();
        self.outbox.refuse(req_id, refusal);
    }

    /// Ends the stream with the message `last`, which follows all that is queued.
    pub fn finish(mut self, last: impl ControlMessage) {
        self.state.mark_over();
        self.message(None, last);
        if let Some(lane) = self.lane.take() {
            lane.finish();
        }
    }

    fn lane(&self) -> &Lane {
        self.lane.get_or_init(|| {
            let lane = self.outbox.open_lane();
            let _ = self.state.r#ref.set(lane.id());
            lane
        })
    }
}

impl StreamState {
    /// The stream's ref, once it has taken one.
    pub fn r#ref(&self) -> Option<Ref> {
        self.r#ref.get().copied()
    }

    /// Whether the task has ended the stream.
    pub fn is_over(&self) -> bool {
        self.is_over.load(Ordering::SeqCst)
    }

    /// Notes that the client's data is consumed up to offset `consumed`. Returns the new credit,
    /// for the task to send to the client.
    pub fn grant(&self, consumed: u64) -> u64 {
        self.credit.lock().grant(consumed)
    }

    /// The first grant of a stream whose data begins at `offset`. Returns the credit.
    pub fn start_at(&self, offset: u64) -> u64 {
        self.credit.lock().start_at(offset)
    }

    /// Counts `bytes` from the client against its credit.
    pub fn receive(&self, bytes: usize) -> Result<(), Overrun> {
        self.credit.lock().receive(bytes)
    }

    /// Called before the last message is queued. A client that has seen that message may open
    /// another stream at once, and this one must no longer count against the limit.
    fn mark_over(&self) {
        self.is_over.store(true, Ordering::SeqCst);
    }
}
