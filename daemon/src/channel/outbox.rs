//! How a channel's tasks queue what they send, and the one task that sends it.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Instant,
};

use bytes::Bytes;
use serde::{Serialize, de::DeserializeOwned};
use tokio::{
    sync::{Notify, oneshot},
    time::{timeout, timeout_at},
};
use transom_pairing::{ChannelError as Error, Outbound};
use transom_spec::{
    limits,
    record::{Deflater, Message},
    wire::{DaemonMessage, Envelope, ErrorCode, FrameType, Ref, Refusal, ReqId},
};

use super::scheduler::{Scheduler, Step};

/// With this much unsent, a client's requests are left unread until it takes its answers.
const MOST_UNSENT_ANSWERS: usize = limits::MESSAGE;
const DEFLATE_LEVEL: u32 = 5;

#[derive(Clone, Default)]
pub struct Outbox(Arc<Shared>);

/// Everything that is sent under one ref, in order. Dropping it discards the data that is unsent.
pub struct Lane {
    outbox: Outbox,
    id: Ref,
    is_finished: bool,
}

#[derive(Default)]
struct Shared {
    scheduler: Mutex<Scheduler<oneshot::Sender<()>>>,
    has_work: Notify,
    answer_sent: Notify,
}

impl Outbox {
    pub fn answer(&self, req_id: Option<ReqId>, message: impl Serialize + DeserializeOwned) {
        let json = encode(req_id, message);
        self.change(|scheduler| scheduler.push_answer(json));
    }

    /// Answers a request with its outcome. A bare `ok` is sent only under a request id.
    pub fn settle(&self, req_id: Option<ReqId>, outcome: Result<DaemonMessage, Refusal>) {
        if req_id.is_some() || outcome != Ok(DaemonMessage::Ok) {
            self.answer(req_id, outcome.unwrap_or_else(DaemonMessage::Error));
        }
    }

    pub fn open_lane(&self) -> Lane {
        Lane { outbox: self.clone(), id: self.scheduler().open_lane(), is_finished: false }
    }

    /// What the link carries, in payload bytes a second, once that is known.
    pub fn rate(&self) -> Option<f64> {
        self.scheduler().payload_rate()
    }

    pub(super) fn acknowledge(&self, total: u64) -> Result<(), Error> {
        self.change(|scheduler| scheduler.on_acknowledged(total, Instant::now()))
            .map_err(|_| Error::Protocol("it acknowledged more than was sent"))
    }

    pub(super) async fn room_for_answers(&self) {
        self.answers_at_most(MOST_UNSENT_ANSWERS).await;
    }

    pub(super) async fn answers_at_most(&self, bytes: usize) {
        loop {
            let sent = self.0.answer_sent.notified();
            if self.scheduler().answer_bytes() <= bytes {
                return;
            }
            sent.await;
        }
    }

    /// Sends until the channel breaks or stalls.
    pub(super) async fn send_all(&self, outbound: &mut Outbound, may_deflate: bool) -> Error {
        let mut deflater = None;
        loop {
            let step = self.scheduler().step(Instant::now());
            let packed = match step {
                Step::Message(json) => {
                    self.0.answer_sent.notify_waiters();
                    Message::Json(json).into()
                }
                Step::Frame { frame, deflate } => {
                    let message = Message::Binary(frame.encode());
                    let packed = if deflate && may_deflate {
                        deflater.get_or_insert_with(|| Deflater::new(DEFLATE_LEVEL)).pack(message)
                    } else {
                        message.into()
                    };
                    let (payload, on_link) = (frame.payload.len(), packed.size());
                    self.scheduler().on_sent(frame.r#ref, payload, on_link, Instant::now());
                    packed
                }
                Step::Wait(until) => match self.rest(outbound, until).await {
                    Ok(()) => continue,
                    Err(error) => return error,
                },
                Step::Stalled => return Error::Silent,
            };
            if let Err(error) = unless_stalled(outbound.feed(&packed)).await {
                return error;
            }
        }
    }

    async fn rest(&self, outbound: &mut Outbound, until: Option<Instant>) -> Result<(), Error> {
        if self.scheduler().is_out_of_refs() {
            return Err(Error::Protocol("it has used every ref"));
        }
        unless_stalled(outbound.flush()).await?;
        match until {
            Some(until) => drop(timeout_at(until.into(), self.0.has_work.notified()).await),
            None => self.0.has_work.notified().await,
        }
        Ok(())
    }

    fn change<R>(&self, change: impl FnOnce(&mut Scheduler<oneshot::Sender<()>>) -> R) -> R {
        let result = change(&mut self.scheduler());
        self.0.has_work.notify_one();
        result
    }

    fn scheduler(&self) -> MutexGuard<'_, Scheduler<oneshot::Sender<()>>> {
        self.0.scheduler.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Lane {
    pub fn id(&self) -> Ref {
        self.id
    }

    pub fn message(&self, req_id: Option<ReqId>, message: DaemonMessage) {
        let json = encode(req_id, message);
        self.outbox.change(|scheduler| scheduler.push_message(self.id, json));
    }

    /// Returns when the payload has left the queue, in one frame or several.
    /// If this is cancelled, it is sent all the same.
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
        let mut scheduler = self.outbox.scheduler();
        if self.is_finished { scheduler.finish_lane(self.id) } else { scheduler.drop_lane(self.id) }
    }
}

fn encode(req_id: Option<ReqId>, message: impl Serialize + DeserializeOwned) -> Bytes {
    let envelope = Envelope { message, req_id };
    let json = envelope.encode();
    if json.len() <= limits::MESSAGE {
        return json.into();
    }
    let refusal = Refusal::new(ErrorCode::TooLarge, "The answer would be over 1 MiB.");
    Envelope { message: DaemonMessage::Error(refusal), req_id: envelope.req_id }.encode().into()
}

async fn unless_stalled(write: impl Future<Output = Result<(), Error>>) -> Result<(), Error> {
    timeout(limits::STALL, write).await.map_err(|_| Error::Silent)?
}
