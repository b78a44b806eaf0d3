//! A read: the stream that sends a file or a diff to the client.

use transom_files::{OpenRead, ReadEvent};
use transom_spec::wire::{
    DaemonMessage, Refusal, ReqId,
    files::{Eof, File},
};

use super::stream::Stream;

/// A read's task. It sends `file`, the content that `opening` gives, and `eof`.
pub async fn serve(
    stream: Stream,
    req_id: Option<ReqId>,
    opening: impl Future<Output = Result<OpenRead, Refusal>>,
) {
    let content = match opening.await {
        Ok(content) => content,
        Err(refusal) => return stream.refuse(req_id, refusal),
    };
    let header = File { r#ref: stream.r#ref(), ..content.header.clone() };
    stream.message(req_id, DaemonMessage::File(header));
    let eof = send_content(&stream, content).await;
    stream.finish(DaemonMessage::Eof(eof));
}

async fn send_content(stream: &Stream, mut content: OpenRead) -> Eof {
    let mut eof = Eof { r#ref: stream.r#ref(), bytes: 0, truncated: false, error: None };
    loop {
        match content.next().await {
            ReadEvent::Data(block) => {
                eof.bytes += block.len() as u64;
                stream.file_chunks(block).await;
            }
            ReadEvent::Reset => stream.message(None, DaemonMessage::Reset { r#ref: eof.r#ref }),
            ReadEvent::End { truncated } => return Eof { truncated, ..eof },
            ReadEvent::Failed(error) => return Eof { error: Some(error), ..eof },
        }
    }
}
