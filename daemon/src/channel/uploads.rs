//! A channel's uploads. Dropping [`Uploads`] abandons them all.

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use bytes::Bytes;
use tokio::{sync::mpsc, task::spawn_blocking, time::timeout};
use tokio_util::task::AbortOnDropHandle;
use transom_pairing::ChannelError as Error;
use transom_spec::{
    limits,
    wire::{DaemonMessage, ErrorCode, Ref, Refusal, ReqId},
};

use super::outbox::Outbox;
use crate::inbox::{Arrival, Inbox};

/// Written in one trip to a blocking thread, if they are waiting.
const FRAMES_PER_WRITE: usize = 64;

pub struct Uploads {
    outbox: Outbox,
    inbox: Arc<Inbox>,
    open: HashMap<Ref, Upload>,
}

struct Upload {
    size: u64,
    received: u64,
    credit: Arc<AtomicU64>,
    /// Bounded by the credit. It is closed before the last message, which frees the place.
    chunks: mpsc::UnboundedSender<Bytes>,
    _task: AbortOnDropHandle<()>,
}

/// The task's half.
struct Writer {
    outbox: Outbox,
    r#ref: Ref,
    size: u64,
    credit: Arc<AtomicU64>,
    chunks: mpsc::UnboundedReceiver<Bytes>,
}

impl Uploads {
    pub fn new(outbox: Outbox, inbox: Arc<Inbox>) -> Self {
        Self { outbox, inbox, open: HashMap::new() }
    }

    pub fn begin(&mut self, req_id: Option<ReqId>, name: String, size: u64) -> Result<(), Refusal> {
        self.open.retain(|_, upload| !upload.chunks.is_closed());
        if self.open.len() >= limits::UPLOADS_PER_CHANNEL {
            return Err(Refusal::new(ErrorCode::Busy, "Two files are already being uploaded."));
        }
        let (r#ref, credit) = (self.outbox.open_lane().id(), Arc::<AtomicU64>::default());
        let (sender, chunks) = mpsc::unbounded_channel();
        let writer =
            Writer { outbox: self.outbox.clone(), r#ref, size, credit: credit.clone(), chunks };
        let task =
            AbortOnDropHandle::new(tokio::spawn(writer.run(req_id, self.inbox.clone(), name)));
        self.open.insert(r#ref, Upload { size, received: 0, credit, chunks: sender, _task: task });
        Ok(())
    }

    pub fn chunk(&mut self, r#ref: Ref, chunk: Bytes) -> Result<(), Error> {
        let open = self.open.get_mut(&r#ref).filter(|upload| !upload.chunks.is_closed());
        let Some(upload) = open.filter(|_| !chunk.is_empty()) else { return Ok(()) };
        upload.received += chunk.len() as u64;
        if upload.received > upload.size.min(upload.credit.load(Ordering::SeqCst)) {
            return Err(Error::Protocol("it uploaded beyond its credit or the file's size"));
        }
        let _ = upload.chunks.send(chunk);
        Ok(())
    }

    pub fn cancel(&mut self, r#ref: Ref) {
        self.open.remove(&r#ref);
    }
}

impl Writer {
    async fn run(mut self, req_id: Option<ReqId>, inbox: Arc<Inbox>, name: String) {
        let (r#ref, size) = (self.r#ref, self.size);
        let arrival = match on_disk(move || inbox.admit(name, size)).await {
            Ok(arrival) => arrival,
            Err(refusal) => {
                self.chunks.close();
                return self.outbox.settle(req_id, Err(refusal));
            }
        };
        self.outbox.answer(req_id, DaemonMessage::Uploading { r#ref, credit: self.grant(0) });
        let last = match self.receive(arrival).await {
            Ok(path) => DaemonMessage::Uploaded { r#ref, path: path.to_string_lossy().into() },
            Err(refusal) => DaemonMessage::UploadFailed { r#ref, refusal },
        };
        self.chunks.close();
        self.outbox.answer(None, last);
    }

    async fn receive(&mut self, mut arrival: Arrival) -> Result<PathBuf, Refusal> {
        let mut seq = 0;
        while seq < self.size {
            let mut batch = Vec::new();
            let waiting =
                timeout(limits::STALL, self.chunks.recv_many(&mut batch, FRAMES_PER_WRITE));
            if !matches!(waiting.await, Ok(1..)) {
                return Err(Refusal::new(ErrorCode::Failed, "The upload stalled."));
            }
            let bytes = batch.concat();
            seq += bytes.len() as u64;
            arrival = on_disk(move || arrival.write(&bytes).map(|()| arrival)).await?;
            let credit = self.grant(seq);
            self.outbox.answer(None, DaemonMessage::UploadAck { r#ref: self.r#ref, seq, credit });
        }
        on_disk(|| arrival.finish()).await
    }

    fn grant(&self, written: u64) -> u64 {
        let credit = written + limits::UPLOAD_CREDIT;
        self.credit.store(credit, Ordering::SeqCst);
        credit
    }
}

async fn on_disk<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Refusal> + Send + 'static,
) -> Result<T, Refusal> {
    spawn_blocking(work)
        .await
        .map_err(|_| Refusal::new(ErrorCode::Failed, "The upload crashed."))?
}
