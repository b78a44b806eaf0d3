//! Reaching a machine through its relay, by the same routes as a browser.

mod error;
mod route;

use std::{future::ready, pin::Pin};

use bytes::Bytes;
use futures_util::{Sink, SinkExt, Stream, StreamExt};
use hyper::{Method, StatusCode};
use tokio_tungstenite::tungstenite::{self, Message, protocol::WebSocketConfig};
use transom_spec::{MachineId, Origin, limits, relay::CloseCode};

pub use error::DialError;
pub use route::{Route, Socket};

pub type FrameSink = Pin<Box<dyn Sink<Bytes, Error = DialError> + Send>>;
/// Ends without an error only when the daemon ended the channel. Polling it answers keep-alives.
pub type FrameStream = Pin<Box<dyn Stream<Item = Result<Bytes, DialError>> + Send>>;

/// Opens a channel. A machine that is offline shows as the first item of the stream.
pub async fn open_channel(
    origin: &Origin,
    machine: MachineId,
) -> Result<(FrameSink, FrameStream), DialError> {
    let settings = WebSocketConfig::default()
        .read_buffer_size(32 << 10)
        .max_frame_size(Some(limits::FRAME))
        .max_message_size(Some(limits::FRAME));
    let socket = Route::to(origin).websocket(&format!("/channel/{machine}"), settings).await?;
    let (sink, messages) = socket.split();
    let sink = sink
        .sink_map_err(|error| DialError::Lost(error.to_string()))
        .with(|frame| ready(Ok(Message::Binary(frame))));
    let frames = futures_util::stream::try_unfold(messages, |mut messages| async {
        Ok(next_frame(&mut messages).await?.map(|frame| (frame, messages)))
    });
    Ok((Box::pin(sink), Box::pin(frames.fuse())))
}

/// Sends a pairing request to a machine, and returns its answer.
pub async fn post_pairing(
    origin: &Origin,
    machine: MachineId,
    body: Vec<u8>,
) -> Result<Bytes, DialError> {
    let path = format!("/api/pair/{machine}");
    match Route::to(origin).request(Method::POST, &path, body.into()).await? {
        (StatusCode::OK, answer) => Ok(answer),
        (StatusCode::SERVICE_UNAVAILABLE, _) => Err(DialError::MachineOffline),
        (StatusCode::GATEWAY_TIMEOUT, _) => Err(DialError::NoAnswer),
        (StatusCode::PAYLOAD_TOO_LARGE, _) => Err(DialError::TooLarge),
        (status, _) => Err(DialError::from_status(origin, status)),
    }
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
            Some(CloseCode::MachineOffline) => Err(DialError::MachineOffline),
            Some(CloseCode::Busy) => Err(DialError::Busy),
            Some(CloseCode::TooLarge) => Err(DialError::TooLarge),
            Some(CloseCode::Stopping) => Err(lost("it is stopping")),
            Some(CloseCode::TextMessage) | None => Err(lost("it was cut off")),
        };
    }
}
