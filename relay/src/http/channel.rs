//! A device's channel as a WebSocket: a binary message is a frame, and a close code says why.

use std::{
    net::IpAddr,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use bytes::Bytes;
use futures_util::{
    SinkExt, StreamExt,
    stream::{SplitSink, SplitStream},
};
use tokio::{io::AsyncWriteExt, time::timeout};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        Error, Message,
        protocol::{CloseFrame, WebSocketConfig},
    },
};
use tokio_util::io::InspectReader;
use transom_net::Socket;
use transom_spec::{
    MachineId, limits,
    relay::{CloseCode, StreamHeader, StreamKind},
};

use super::{
    HttpConnection, Request, Response,
    upgrade::{upgrade, websocket},
};
use crate::{
    budget::FREE_FRAME,
    limiter::Attempt,
    machines::{Unavailable, UplinkStream},
    relay::Relay,
    splice::{CLOSE_TIMEOUT, End, FromDevice, ToDevice, splice},
};

/// The upgrade is always accepted, because a browser can see a close code but no HTTP status.
pub(super) fn open(
    http: &Arc<HttpConnection>,
    request: Request,
    machine: Option<MachineId>,
    peer: IpAddr,
) -> Response {
    upgrade(http, request, move |http, socket| async move {
        let relay = &http.relay;
        let permit = http.admit(Attempt::Handshake, peer);
        let header = StreamHeader { kind: StreamKind::Channel, peer };
        let stream = match (&permit, machine) {
            (None, _) => Err(Unavailable::Busy),
            (_, None) => Err(Unavailable::Offline),
            (_, Some(machine)) => relay.open(machine, header).await,
        };
        carry(relay, socket, stream).await;
    })
}

async fn carry(relay: &Relay, socket: impl Socket, stream: Result<UplinkStream, Unavailable>) {
    // A large message is charged as its bytes arrive: it may never be finished.
    let account = relay.budget.account();
    let unfinished = AtomicUsize::new(0);
    let mut large_frames = None;
    let socket = InspectReader::new(socket, |bytes: &[u8]| {
        if unfinished.fetch_add(bytes.len(), Relaxed) > FREE_FRAME {
            large_frames.get_or_insert_with(|| account.charge_large_frames());
        }
    });
    let settings = WebSocketConfig::default()
        .read_buffer_size(4 << 10)
        .write_buffer_size(16 << 10)
        .max_frame_size(Some(limits::FRAME))
        .max_message_size(Some(limits::FRAME));
    let (mut sink, messages) = websocket(socket, settings).await.split();
    let mut frames = Frames { messages, unfinished: &unfinished };
    let end = match stream {
        Ok(stream) => splice(relay, &account, &mut frames, &mut sink, stream).await,
        Err(cause) => End::Close(cause.close_code()),
    };
    if timeout(end.drain_timeout(), send_close(&mut sink, end)).await.is_ok()
        && let Ok(socket) = sink.reunite(frames.messages)
    {
        let _ = timeout(CLOSE_TIMEOUT, linger(socket.into_inner().into_inner())).await;
    }
}

async fn send_close(sink: &mut SplitSink<WebSocketStream<impl Socket>, Message>, end: End) {
    if let End::Close(code) = end {
        let frame = CloseFrame { code: (code as u16).into(), reason: code.reason().into() };
        let _ = SinkExt::feed(sink, Message::Close(Some(frame))).await;
    }
    let _ = SinkExt::flush(sink).await;
}

/// Closing with bytes unread would reset the connection, and lose what is still on its way.
async fn linger(mut socket: impl Socket) -> std::io::Result<u64> {
    socket.shutdown().await?;
    tokio::io::copy(&mut socket, &mut tokio::io::sink()).await
}

struct Frames<'a, S> {
    messages: SplitStream<WebSocketStream<S>>,
    /// Bytes read since the last whole frame.
    unfinished: &'a AtomicUsize,
}

impl<S: Socket> FromDevice for Frames<'_, S> {
    async fn next_frame(&mut self) -> Result<Bytes, End> {
        loop {
            match timeout(limits::STALL, self.messages.next()).await.ok().flatten() {
                Some(Ok(Message::Binary(frame))) => {
                    self.unfinished.store(0, Relaxed);
                    return Ok(frame);
                }
                Some(Ok(Message::Ping(_) | Message::Pong(_))) => {}
                Some(Ok(Message::Text(_)) | Err(Error::Utf8(_))) => {
                    return Err(End::Close(CloseCode::TextMessage));
                }
                Some(Err(Error::Capacity(_))) => return Err(End::Close(CloseCode::TooLarge)),
                _ => return Err(End::DeviceGone),
            }
        }
    }
}

impl<S: Socket> ToDevice for SplitSink<WebSocketStream<S>, Message> {
    async fn feed(&mut self, frame: Bytes) -> Result<(), End> {
        SinkExt::feed(self, Message::Binary(frame)).await.map_err(|_| End::DeviceGone)
    }

    async fn flush(&mut self) -> Result<(), End> {
        SinkExt::flush(self).await.map_err(|_| End::DeviceGone)
    }

    async fn keep_alive(&mut self) -> Result<(), End> {
        self.send(Message::Ping(Bytes::new())).await.map_err(|_| End::DeviceGone)
    }
}
