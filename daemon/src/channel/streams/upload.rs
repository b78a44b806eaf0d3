//! An upload: the stream that writes a file from the client into the inbox.

use std::{path::PathBuf, sync::Arc};

use bytes::Bytes;
use tokio::{sync::mpsc::UnboundedReceiver, task::spawn_blocking, time::timeout};
use transom_spec::{
    limits,
    wire::{DaemonMessage, ErrorCode, Refusal, ReqId, upload::Answer},
};

use super::stream::Stream;
use crate::inbox::{Claim, Inbox, Stopped, UploadKey, Writer};

/// The most chunks that are written in one trip to a blocking thread.
const CHUNKS_PER_WRITE: usize = 64;

/// What a client has asked to upload.
pub struct Upload {
    /// What the client calls the file.
    pub name: String,
    /// The size of the whole file.
    pub size: u64,
    /// `None` if the upload can't be resumed.
    pub key: Option<UploadKey>,
}

/// Returns an upload's task. It sends `uploading` or `uploadOpened`, an `uploadAck` for each write,
/// and then `uploaded`, `uploadFailed` or `uploadInterrupted`.
pub fn serve(
    stream: Stream,
    req_id: Option<ReqId>,
    inbox: Arc<Inbox>,
    Upload { name, size, key }: Upload,
    chunks: UnboundedReceiver<Bytes>,
) -> impl Future<Output = ()> {
    // Taken before the task runs, so that refs and claims follow the order of the requests.
    let (r#ref, is_resumable) = (stream.r#ref(), key.is_some());
    let claim = key.map_or_else(|| Ok(Claim::sole(size)), |key| inbox.claim(key, size));
    async move {
        let claim = match claim {
            Ok(claim) => claim,
            Err(refusal) => return stream.refuse(req_id, refusal),
        };
        let seq = match on_blocking_thread(&claim, move |it| it.open(&inbox, name)).await {
            Ok(seq) => seq,
            Err(Stopped::Failed(refusal)) => return stream.refuse(req_id, refusal),
            // The claim is revoked, so `write_all` stops at once and the client is told.
            Err(Stopped::Interrupted) => 0,
        };
        let credit = stream.state().start_at(seq);
        if is_resumable {
            stream.message(req_id, Answer::UploadOpened { r#ref, seq, credit });
        } else {
            stream.message(req_id, DaemonMessage::Uploading { r#ref, credit });
        }
        let outcome = write_all(&stream, &claim, seq, chunks).await;
        drop(claim);
        let refusal = match outcome {
            Ok(path) => {
                let path = path.to_string_lossy().into();
                return stream.finish(DaemonMessage::Uploaded { r#ref, path });
            }
            Err(Stopped::Interrupted) if is_resumable => {
                return stream.finish(Answer::UploadInterrupted { r#ref });
            }
            Err(Stopped::Interrupted) => Refusal::new(ErrorCode::Failed, "The upload stalled."),
            Err(Stopped::Failed(refusal)) => refusal,
        };
        stream.finish(DaemonMessage::UploadFailed { r#ref, refusal });
    }
}

/// Writes the bytes from offset `seq` as they arrive, and returns the finished file's path.
async fn write_all(
    stream: &Stream,
    claim: &Claim,
    mut seq: u64,
    mut chunks: UnboundedReceiver<Bytes>,
) -> Result<PathBuf, Stopped> {
    while seq < claim.size() {
        let mut batch = Vec::new();
        let waiting = timeout(limits::STALL, chunks.recv_many(&mut batch, CHUNKS_PER_WRITE));
        if !matches!(claim.revoked().run_until_cancelled(waiting).await, Some(Ok(1..))) {
            return Err(Stopped::Interrupted);
        }
        let bytes = batch.concat();
        seq += bytes.len() as u64;
        on_blocking_thread(claim, move |it| it.write(&bytes)).await?;
        let credit = stream.state().grant(seq);
        stream.message(None, DaemonMessage::UploadAck { r#ref: stream.r#ref(), seq, credit });
    }
    on_blocking_thread(claim, |it| it.finish()).await
}

async fn on_blocking_thread<T: Send + 'static>(
    claim: &Claim,
    work: impl FnOnce(Writer) -> Result<T, Stopped> + Send + 'static,
) -> Result<T, Stopped> {
    let writer = claim.writer();
    spawn_blocking(move || work(writer))
        .await
        .map_err(|_| Refusal::new(ErrorCode::Failed, "The upload crashed."))?
}
