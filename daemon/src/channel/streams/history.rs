//! A read of history: the stream that sends a page of it, or all of its text, to the client.

use bytes::Bytes;
use transom_spec::wire::{
    DaemonMessage, Refusal, ReqId,
    files::Eof,
    terminal::{Answer, Page},
};

use super::stream::Stream;

/// The stream's task. It sends `history` if `reading` gives a page and `historyText` if not, then
/// the data, and `eof`.
pub async fn serve(
    stream: Stream,
    req_id: Option<ReqId>,
    reading: impl Future<Output = Result<(Option<Page>, Bytes), Refusal>>,
) {
    let (page, data) = match reading.await {
        Ok(read) => read,
        Err(refusal) => return stream.refuse(req_id, refusal),
    };
    let (r#ref, bytes) = (stream.r#ref(), data.len() as u64);
    let answer = page.map_or(Answer::HistoryText { r#ref }, |page| Answer::History { r#ref, page });
    stream.message(req_id, answer);
    stream.file_chunks(data).await;
    stream.finish(DaemonMessage::Eof(Eof { r#ref, bytes, truncated: false, error: None }));
}
