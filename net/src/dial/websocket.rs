//! A channel over a WebSocket, where each binary message is one frame.

use std::future::ready;

use bytes::Bytes;
use futures_util::{SinkExt, Stream, StreamExt};
use tokio_tungstenite::tungstenite::{self, Message, protocol::WebSocketConfig};
use transom_spec::{MachineId, Origin, limits, relay::CloseCode};

use super::{DialError, Dialler, FrameSink, FrameStream};

pub async fn open(
    origin: &Origin,
    machine: MachineId,
) -> Result<(FrameSink, FrameStream), DialError> {
    let settings = WebSocketConfig::default()
        .read_buffer_size(32 << 10)
        .max_frame_size(Some(limits::FRAME))
        .max_message_size(Some(limits::FRAME));
    let socket = Dialler::to(origin).websocket(&format!("/channel/{machine}"), settings).await?;
    let (sink, messages) = socket.split();
    let sink = sink
        .sink_map_err(|error| DialError::Lost(error.to_string()))
        .with(|frame| ready(Ok(Message::Binary(frame))));
    let frames = futures_util::stream::try_unfold(messages, |mut messages| async {
        Ok(next_frame(&mut messages).await?.map(|frame| (frame, messages)))
    });
    Ok((Box::pin(sink), Box::pin(frames.fuse())))
}

async fn next_frame(
    messages: &mut (impl Stream<Item = tungstenite::Result<Message>> + Unpin),
) -> Result<Option<Bytes>, DialError> {
    let lost = |cause: &str| DialError::Lost(cause.to_owned());
    loop {
        let next = tokio::time::timeout(limits::STALL, messages.next()).await;
        let close = match next.map_err(|_| lost("it has been silent for a minute"))? {
            Some(Ok(Message::Binary(frame))) => return Ok(Some(frame)),
            Some(Ok(Message::Ping(_) | Message::Pong(_))) => continue,
            Some(Ok(Message::Close(close))) => close,
            Some(Ok(_)) => return Err(lost("it sent text")),
            Some(Err(tungstenite::Error::Protocol(_))) | None => None,
            Some(Err(error)) => return Err(lost(&error.to_string())),
        };
        return match close.and_then(|close| CloseCode::from_number(close.code.into())) {
            Some(CloseCode::Ended) => Ok(None),
            code => Err(DialError::from_close(code)),
        };
    }
}
