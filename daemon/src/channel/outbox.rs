//! How a channel's tasks queue what they send, and the one task that sends it.

use std::{sync::Arc, time::Instant};

use bytes::Bytes;
use parking_lot::{Mutex, MutexGuard};
use serde::{Serialize, de::DeserializeOwned};
use tokio::{
    sync::{Notify, oneshot},
    time::{timeout, timeout_at},
};
use transom_pairing::{ChannelError, Outbound};
use transom_spec::{
    limits,
    record::Message,
    wire::{
        DaemonMessage, Envelope, ErrorCode, FrameType, Ref, Refusal, ReqId, agents, forward, lists,
        names, origins, review, search, send, terminal, upload, write,
    },
};

use super::{
    compressor::Compressor,
    scheduler::{Scheduler, Step},
};

/// With more than this unsent, a client's requests are left unread until it catches up.
const MAX_UNSENT_MESSAGE_BYTES: usize = limits::MESSAGE;

/// A channel's queue of outgoing messages and data. Clones share the one queue.
#[derive(Clone, Default)]
pub struct Outbox(Arc<Shared>);

/// One stream's part of the outbox, which keeps the order of all that is sent under its ref.
/// Dropping it discards the data that is unsent.
pub struct Lane {
    outbox: Outbox,
    id: Ref,
    is_finished: bool,
}

/// A control message from the daemon, of any of the enums that `spec` has for them.
pub trait ControlMessage: Serialize + DeserializeOwned {
    /// Whether it is `ok`, which says nothing unless it names its request.
    fn is_ok(&self) -> bool {
        false
    }
}

impl ControlMessage for DaemonMessage {
    fn is_ok(&self) -> bool {
        matches!(self, Self::Ok)
    }
}

impl ControlMessage for send::Answer {}

impl ControlMessage for agents::Answer {}

impl ControlMessage for terminal::Answer {}

impl ControlMessage for names::Answer {}

impl ControlMessage for origins::Answer {}

impl ControlMessage for search::Answer {}

impl ControlMessage for review::Answer {}

impl ControlMessage for upload::Answer {}

impl ControlMessage for write::Answer {}

impl ControlMessage for forward::Answer {}

impl ControlMessage for lists::Event {}

#[derive(Default)]
struct Shared {
    scheduler: Mutex<Scheduler<oneshot::Sender<()>>>,
    has_work: Notify,
    message_sent: Notify,
}

impl Outbox {
    /// Queues a control message ahead of all data: the answer to `req_id`, or an event.
    /// An `ok` is sent only under a request id.
    pub fn message(&self, req_id: Option<ReqId>, message: impl ControlMessage) {
        if req_id.is_some() || !message.is_ok() {
            let json = encode(req_id, message);
            self.change(|scheduler| scheduler.push_ahead(json));
        }
    }

    /// Queues an `error`.
    pub fn refuse(&self, req_id: Option<ReqId>, refusal: Refusal) {
        self.message(req_id, DaemonMessage::Error(refusal));
    }

    /// Opens a lane under the channel's next ref.
    pub fn open_lane(&self) -> Lane {
        Lane { outbox: self.clone(), id: self.scheduler().open_lane(), is_finished: false }
    }

    /// What the link carries, in payload bytes a second, once that is known.
    pub fn rate(&self) -> Option<f64> {
        self.scheduler().payload_rate()
    }

    /// Takes in an `ack`: the client has consumed `total` payload bytes on this channel.
    pub fn acknowledge(&self, total: u64) -> Result<(), ChannelError> {
        self.change(|scheduler| scheduler.on_acknowledged(total, Instant::now()))
            .map_err(|_| ChannelError::Protocol("it acknowledged more than was sent"))
    }

    /// Waits while the client is far behind in reading its control messages.
    pub async fn room_for_messages(&self) {
        self.messages_at_most(MAX_UNSENT_MESSAGE_BYTES).await;
    }

    /// Waits until at most `bytes` of control messages are unsent.
    pub async fn messages_at_most(&self, bytes: usize) {
        loop {
            let sent = self.0.message_sent.notified();
            if self.scheduler().ready_bytes() <= bytes {
                return;
            }
            sent.await;
        }
    }

    /// Sends until the channel breaks or stalls.
    pub async fn send_all(
        &self,
        outbound: &mut Outbound,
        mut compressor: Compressor,
    ) -> ChannelError {
        loop {
            if let Some(end) = compressor.end_stream_unless(|id| self.scheduler().has_lane(id))
                && let Err(error) = unless_stalled(outbound.feed(&end)).await
            {
                return error;
            }
            let step = self.scheduler().step(Instant::now());
            let packed = match step {
                Step::Message(json) => {
                    self.0.message_sent.notify_waiters();
                    Message::Json(json).into()
                }
                Step::Frame { frame, deflate } => {
                    let packed = if deflate {
                        let outlook = self.scheduler().outlook(frame.r#ref, Instant::now());
                        compressor.pack(&frame, outlook, Instant::now)
                    } else {
                        Message::Binary(frame.encode()).into()
                    };
                    let (payload, on_link) = (frame.payload.len(), packed.size());
                    self.scheduler().on_sent(frame.r#ref, payload, on_link, Instant::now());
                    packed
                }
                Step::Wait(until) => match self.flush_and_wait(outbound, until).await {
                    Ok(()) => continue,
                    Err(error) => return error,
                },
                Step::Stalled => return ChannelError::Silent,
            };
            if let Err(error) = unless_stalled(outbound.feed(&packed)).await {
                return error;
            }
        }
    }

    /// Returns at `until`, or sooner if something is queued or acknowledged.
    async fn flush_and_wait(
        &self,
        outbound: &mut Outbound,
        until: Option<Instant>,
    ) -> Result<(), ChannelError> {
        if self.scheduler().is_out_of_refs() {
            return Err(ChannelError::Protocol("it has used every ref"));
        }
        unless_stalled(outbound.flush()).await?;
        match until {
            Some(until) => drop(timeout_at(until.into(), self.0.has_work.notified()).await),
            None => self.0.has_work.notified().await,
        }
        Ok(())
    }

    /// Changes the scheduler, and wakes the sending task.
    fn change<R>(&self, change: impl FnOnce(&mut Scheduler<oneshot::Sender<()>>) -> R) -> R {
        let result = change(&mut self.scheduler());
        self.0.has_work.notify_one();
        result
    }

    fn scheduler(&self) -> MutexGuard<'_, Scheduler<oneshot::Sender<()>>> {
        self.0.scheduler.lock()
    }
}

impl Lane {
    /// The ref that this lane sends under.
    pub fn id(&self) -> Ref {
        self.id
    }

    /// Queues a control message behind the lane's data.
    pub fn message(&self, req_id: Option<ReqId>, message: impl ControlMessage) {
        let json = encode(req_id, message);
        self.outbox.change(|scheduler| scheduler.push_message(self.id, json));
    }

    /// Says that about `bytes` of one text follow, which may be compressed as a whole.
    pub fn expect_text(&self, bytes: u64) {
        self.outbox.scheduler().expect_text(self.id, bytes);
    }

    /// Queues data, and returns when it has left the queue, in one frame or several.
    /// If this future is dropped, the data is sent all the same.
    pub async fn data(&self, kind: FrameType, payload: Bytes) {
        let (receipt, left) = oneshot::channel();
        self.outbox.change(|scheduler| scheduler.push_data(self.id, kind, payload, receipt));
        let _ = left.await;
    }

    /// Ends the lane, and lets what is queued go out.
    pub fn finish(mut self) {
        self.is_finished = true;
    }
}

impl Drop for Lane {
    fn drop(&mut self) {
        // This wakes the sending task, which may have a zstd stream to free.
        self.outbox.change(|scheduler| match self.is_finished {
            true => scheduler.finish_lane(self.id),
            false => scheduler.drop_lane(self.id),
        });
    }
}

/// A message that is over the size limit becomes an error.
fn encode(req_id: Option<ReqId>, message: impl ControlMessage) -> Bytes {
    let envelope = Envelope { message, req_id };
    let json = envelope.encode();
    if json.len() <= limits::MESSAGE {
        return json.into();
    }
    let refusal = Refusal::new(ErrorCode::TooLarge, "The answer would be over 1 MiB.");
    Envelope { message: DaemonMessage::Error(refusal), req_id: envelope.req_id }.encode().into()
}

async fn unless_stalled(
    write: impl Future<Output = Result<(), ChannelError>>,
) -> Result<(), ChannelError> {
    timeout(limits::STALL, write).await.map_err(|_| ChannelError::Silent)?
}
