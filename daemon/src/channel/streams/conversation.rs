//! A conversation: the stream that sends an agent's transcript to the client, a batch at a time.

use std::{io, time::Duration};

use tokio::{task::spawn_blocking, time::sleep};
use transom_spec::wire::{
    DaemonMessage, ReqId,
    agents::Answer,
    conversation::{Batch, ReadConversation},
    files::Eof,
};
use transom_transcripts::Transcript;

use super::stream::Stream;

/// How often a followed transcript is checked for new rows. Agents write them in bursts, and no
/// notice of a change comes from every file system.
const POLL_INTERVAL: Duration = Duration::from_millis(150);

/// A conversation's task. It sends `conversation`, the batches, and `eof` unless it follows.
pub async fn serve(
    stream: Stream,
    req_id: Option<ReqId>,
    transcript: Transcript,
    request: ReadConversation,
) {
    stream.message(req_id, Answer::Conversation { r#ref: stream.r#ref() });
    let mut eof = Eof { r#ref: stream.r#ref(), bytes: 0, truncated: false, error: None };
    if let Err(error) = send_batches(&stream, &transcript, &request, &mut eof.bytes).await {
        eof.error = Some(format!("Could not read {}: {error}.", transcript.path.display()));
    }
    stream.finish(DaemonMessage::Eof(eof));
}

async fn send_batches(
    stream: &Stream,
    transcript: &Transcript,
    &ReadConversation { before, after, .. }: &ReadConversation,
    sent: &mut u64,
) -> io::Result<()> {
    let mut batch = read(transcript, before, after.filter(|_| before.is_none())).await?;
    loop {
        let line = [serde_json::to_vec(&batch)?, b"\n".into()].concat();
        *sent += line.len() as u64;
        stream.file_chunks(line.into()).await;
        if before.is_some() {
            return Ok(());
        }
        batch = next_batch(transcript, batch.end).await?;
    }
}

/// Waits until the transcript has something new after `offset`.
async fn next_batch(transcript: &Transcript, offset: u64) -> io::Result<Batch> {
    let mut known_length = None;
    loop {
        // An unfinished row may be huge, so it is searched for its end only when it has grown.
        let length = Some(tokio::fs::metadata(&transcript.path).await.map_or(0, |it| it.len()));
        if std::mem::replace(&mut known_length, length) != length {
            let batch = read(transcript, None, Some(offset)).await?;
            if (batch.start, batch.end) != (offset, offset) {
                return Ok(batch);
            }
        }
        sleep(POLL_INTERVAL).await;
    }
}

async fn read(
    transcript: &Transcript,
    before: Option<u64>,
    after: Option<u64>,
) -> io::Result<Batch> {
    let transcript = transcript.clone();
    spawn_blocking(move || after.map_or_else(|| transcript.page(before), |it| transcript.after(it)))
        .await?
}
