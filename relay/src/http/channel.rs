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
use hyper::{StatusCode, header::SEC_WEBSOCKET_PROTOCOL};
use tokio::{io::AsyncWriteExt, sync::Notify, time::timeout};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        Error, Message,
        protocol::{CloseFrame, WebSocketConfig},
    },
};
use tokio_util::io::InspectReader;
use transom_net::{Socket, repeat::Repeater};
use transom_spec::{
    MachineId, limits,
    relay::{CloseCode, FIRST_FRAME_PREFIX, SUBPROTOCOL, decode_first_frame},
};

use super::{
    HttpConnection, Request, Response, items, set,
    upgrade::{upgrade, websocket},
};
use crate::{
    budget::FREE_FRAME,
    limiter::Attempt,
    machines::{Unavailable, UplinkStream},
    relay::Relay,
    splice::{CLOSE_TIMEOUT, End, FromDevice, ToDevice, hurrier, splice},
};

/// The upgrade is always accepted, because a browser can see a close code but no HTTP status.
pub(super) fn open(
    http: &Arc<HttpConnection>,
    request: Request,
    machine: Option<MachineId>,
    peer: IpAddr,
) -> Response {
    let offer = Offer::of(&request);
    let has_subprotocol = offer.is_some();
    let mut response = upgrade(http, request, move |http, socket| async move {
        let permit = http.admit(Attempt::Handshake, peer);
        let first = offer.and_then(|offer| offer.first);
        let stream = match permit {
            Some(_) => http.relay.open_channel(machine, peer, first.as_deref()).await,
            None => Err(Unavailable::Busy),
        };
        carry(&http.relay, socket, stream, has_subprotocol).await;
    });
    if has_subprotocol && response.status() == StatusCode::SWITCHING_PROTOCOLS {
        set(&mut response, SEC_WEBSOCKET_PROTOCOL, SUBPROTOCOL);
    }
    response
}

/// A device's offer of [`SUBPROTOCOL`].
struct Offer {
    first: Option<Vec<u8>>,
}

impl Offer {
    /// `None` too if what follows can't be read, since agreeing would say that it was passed on.
    fn of(request: &Request) -> Option<Self> {
        let mut words = items(request, SEC_WEBSOCKET_PROTOCOL);
        words.find(|&word| word == SUBPROTOCOL)?;
        match words.find(|word| word.starts_with(FIRST_FRAME_PREFIX)) {
            Some(word) => Some(Self { first: Some(decode_first_frame(word)?) }),
            None => Some(Self { first: None }),
        }
    }
}

async fn carry(
    relay: &Relay,
    socket: impl Socket,
    stream: Result<UplinkStream, Unavailable>,
    has_nudges: bool,
) {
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
    let (sink, messages) = websocket(socket, settings).await.split();
    let mut writer = FrameWriter::new(sink);
    let mut frames = Frames { messages, unfinished: &unfinished, on_nudge: None };
    let end = match stream {
        Ok(stream) => {
            if has_nudges {
                frames.on_nudge = Some(Box::new(hurrier(&writer.repeater, &stream)));
            }
            splice(relay, &account, &mut frames, &mut writer, stream).await
        }
        Err(cause) => End::Close(cause.close_code()),
    };
    if timeout(end.drain_timeout(), send_close(&mut writer.sink, end)).await.is_ok()
        && let Ok(socket) = writer.sink.reunite(frames.messages)
    {
        let _ = timeout(CLOSE_TIMEOUT, linger(socket.into_inner().into_inner())).await;
    }
}

async fn send_close(sink: &mut SplitSink<WebSocketStream<impl Socket>, Message>, end: End) {
    if let End::Close(code) = end {
        let frame = CloseFrame { code: (code as u16).into(), reason: code.reason().into() };
        let _ = sink.feed(Message::Close(Some(frame))).await;
    }
    let _ = sink.flush().await;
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
    /// Without the subprotocol, an empty message is a frame like any other.
    on_nudge: Option<Box<dyn Fn() + Send>>,
}

struct FrameWriter<S> {
    sink: SplitSink<WebSocketStream<S>, Message>,
    repeater: Repeater,
    nudge_due: Arc<Notify>,
}

impl<S: Socket> FromDevice for Frames<'_, S> {
    async fn next_frame(&mut self) -> Result<Bytes, End> {
        loop {
            match timeout(limits::STALL, self.messages.next()).await.ok().flatten() {
                Some(Ok(Message::Binary(frame))) => {
                    self.unfinished.store(0, Relaxed);
                    match &self.on_nudge {
                        Some(on_nudge) if frame.is_empty() => on_nudge(),
                        _ => return Ok(frame),
                    }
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

impl<S> FrameWriter<S> {
    fn new(sink: SplitSink<WebSocketStream<S>, Message>) -> Self {
        let nudge_due = Arc::new(Notify::new());
        let due = nudge_due.clone();
        Self { sink, repeater: Repeater::new(move |_| due.notify_one()), nudge_due }
    }
}

impl<S: Socket> ToDevice for FrameWriter<S> {
    async fn feed(&mut self, frame: Bytes) -> Result<(), End> {
        self.repeater.on_written(&frame);
        self.sink.feed(Message::Binary(frame)).await.map_err(|_| End::DeviceGone)
    }

    async fn flush(&mut self) -> Result<(), End> {
        self.sink.flush().await.map_err(|_| End::DeviceGone)
    }

    async fn keep_alive(&mut self) -> Result<(), End> {
        self.sink.send(Message::Ping(Bytes::new())).await.map_err(|_| End::DeviceGone)
    }

    async fn nudge_due(&mut self) {
        self.nudge_due.notified().await;
    }
}
