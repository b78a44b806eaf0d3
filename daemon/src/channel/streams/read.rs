//! A read: the stream that sends a file, a diff or the results of a search to the client.

use transom_files::{OpenRead, ReadEvent};
use transom_spec::wire::{
    DaemonMessage, Ref, Refusal, ReqId,
    files::{ContentKind, Eof, File},
    search::Answer,
};

use super::stream::Stream;
use crate::channel::outbox::ControlMessage;

/// A read's task. It sends the `answer`, the content that `opening` gives, and `eof`.
pub async fn serve<Header: Clone, Message: ControlMessage>(
    stream: Stream,
    req_id: Option<ReqId>,
    opening: impl Future<Output = Result<OpenRead<Header>, Refusal>>,
    answer: fn(Ref, Header) -> Message,
) {
    let content = match opening.await {
        Ok(content) => content,
        Err(refusal) => return stream.refuse(req_id, refusal),
    };
    stream.message(req_id, answer(stream.r#ref(), content.header.clone()));
    let eof = send_content(&stream, content).await;
    stream.finish(DaemonMessage::Eof(eof));
}

/// Like [`serve`], for a file or a diff. If it is text, it may be compressed as a whole. `length`
/// is the most that was asked for, and `None` for a followed file, which has no whole.
pub async fn serve_file(
    stream: Stream,
    req_id: Option<ReqId>,
    opening: impl Future<Output = Result<OpenRead, Refusal>>,
    length: Option<u64>,
) {
    let opened = opening.await;
    if let (Ok(OpenRead { header, .. }), Some(length)) = (&opened, length)
        && header.kind == ContentKind::Text
    {
        stream.expect_text(length.min(header.size.saturating_sub(header.offset)));
    }
    let answer = |r#ref, header| DaemonMessage::File(File { r#ref, ..header });
    serve(stream, req_id, async { opened }, answer).await;
}

async fn send_content<Header>(stream: &Stream, mut content: OpenRead<Header>) -> Eof {
    let r#ref = stream.r#ref();
    let mut eof = Eof { r#ref, bytes: 0, truncated: false, error: None };
    loop {
        match content.next().await {
            ReadEvent::Data(block) => {
                eof.bytes += block.len() as u64;
                stream.file_chunks(block).await;
            }
            ReadEvent::Reset => stream.message(None, DaemonMessage::Reset { r#ref }),
            ReadEvent::Counting { bytes, size } => {
                stream.message(None, Answer::CountProgress { r#ref, bytes, size });
            }
            ReadEvent::Counted(mut place) => {
                place.file.r#ref = r#ref;
                stream.message(None, Answer::Counted { r#ref, place });
            }
            ReadEvent::End { truncated } => return Eof { truncated, ..eof },
            ReadEvent::Failed(error) => return Eof { error: Some(error), ..eof },
        }
    }
}
