//! An upload: the stream that writes a file from the client into the inbox.

use std::{path::PathBuf, sync::Arc};

use bytes::Bytes;
use tokio::{sync::mpsc::UnboundedReceiver, task::spawn_blocking, time::timeout};
use transom_spec::{
    limits,
    wire::{DaemonMessage, ErrorCode, Refusal, ReqId},
};

use super::stream::Stream;
use crate::inbox::{Inbox, PartialFile};

/// The most chunks that are written in one trip to a blocking thread.
const CHUNKS_PER_WRITE: usize = 64;

/// Returns an upload's task. It sends `uploading`, an `uploadAck` for each write, and then
/// `uploaded` or `uploadFailed`.
pub fn serve(
    stream: Stream,
    req_id: Option<ReqId>,
    inbox: Arc<Inbox>,
    name: String,
    size: u64,
    chunks: UnboundedReceiver<Bytes>,
) -> impl Future<Output = ()> {
    // Taken before the task runs, so that refs follow the order of the requests.
    let r#ref = stream.r#ref();
    async move {
        let file = match on_blocking_thread(move || inbox.create(name, size)).await {
            Ok(file) => file,
            Err(refusal) => return stream.refuse(req_id, refusal),
        };
        stream.message(req_id, DaemonMessage::Uploading { r#ref, credit: stream.state().grant(0) });
        let last = match write_all(&stream, file, size, chunks).await {
            Ok(path) => DaemonMessage::Uploaded { r#ref, path: path.to_string_lossy().into() },
            Err(refusal) => DaemonMessage::UploadFailed { r#ref, refusal },
        };
        stream.finish(last);
    }
}

/// Writes `size` bytes as they arrive, and returns the finished file's path.
async fn write_all(
    stream: &Stream,
    mut file: PartialFile,
    size: u64,
    mut chunks: UnboundedReceiver<Bytes>,
) -> Result<PathBuf, Refusal> {
    let mut seq = 0;
    while seq < size {
        let mut batch = Vec::new();
        let waiting = timeout(limits::STALL, chunks.recv_many(&mut batch, CHUNKS_PER_WRITE));
        if !matches!(waiting.await, Ok(1..)) {
            return Err(Refusal::new(ErrorCode::Failed, "The upload stalled."));
        }
        let bytes = batch.concat();
        seq += bytes.len() as u64;
        file = on_blocking_thread(move || file.write(&bytes).map(|()| file)).await?;
        let credit = stream.state().grant(seq);
        stream.message(None, DaemonMessage::UploadAck { r#ref: stream.r#ref(), seq, credit });
    }
    on_blocking_thread(|| file.finish()).await
}

async fn on_blocking_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Refusal> + Send + 'static,
) -> Result<T, Refusal> {
    spawn_blocking(work)
        .await
        .map_err(|_| Refusal::new(ErrorCode::Failed, "The upload crashed."))?
}
