//! A channel over a WebSocket, where each binary message is one frame.

use std::{
    future::ready,
    pin::Pin,
    task::{Context, Poll},
};

use bytes::Bytes;
use futures_util::{
    FutureExt, Sink, SinkExt, Stream, StreamExt,
    future::{Fuse, FusedFuture},
    stream::poll_fn,
};
use tokio::{sync::mpsc, task::JoinHandle};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{self, Message, protocol::WebSocketConfig},
};
use tokio_util::sync::PollSender;
use transom_spec::{
    MachineId, Origin, limits,
    relay::{CloseCode, SUBPROTOCOL, encode_first_frame},
};

use super::{DialError, Dialled, Dialler, FrameSink, FrameStream};
use crate::{Socket, repeat::Repeater};

pub async fn open(
    origin: &Origin,
    machine: MachineId,
    first: Option<&[u8]>,
) -> Result<Dialled, DialError> {
    let settings = WebSocketConfig::default()
        .read_buffer_size(32 << 10)
        .max_frame_size(Some(limits::FRAME))
        .max_message_size(Some(limits::FRAME));
    let (dialler, path) = (Dialler::to(origin), format!("/channel/{machine}"));
    if let Some(first) = first {
        let offer = [SUBPROTOCOL, &encode_first_frame(first)];
        if let Some(socket) = dialler.websocket_offering(&path, &offer, settings).await? {
            let (sink, stream) = split(socket);
            let (sink, repeater) = NudgingSink::new(sink);
            return Ok(Dialled { sink: Box::pin(sink), stream, repeater: Some(repeater) });
        }
    }
    let (mut sink, stream) = split(dialler.websocket(&path, settings).await?);
    if let Some(first) = first {
        // If the relay has closed the channel, reading gives its reason and writing doesn't.
        let _ = sink.send(first.to_vec().into()).await;
    }
    Ok(Dialled { sink, stream, repeater: None })
}

fn split(socket: WebSocketStream<Box<dyn Socket>>) -> (FrameSink, FrameStream) {
    let (sink, messages) = socket.split();
    let sink = sink
        .sink_map_err(|error| DialError::Lost(error.to_string()))
        .with(|frame| ready(Ok(Message::Binary(frame))));
    let frames = futures_util::stream::try_unfold(messages, |mut messages| async {
        Ok(next_frame(&mut messages).await?.map(|frame| (frame, messages)))
    });
    (Box::pin(sink), Box::pin(frames.fuse()))
}

/// Frames and nudges share the socket through a queue, which a task of its own writes out.
struct NudgingSink {
    queue: PollSender<Bytes>,
    repeater: Repeater,
    writer: Fuse<JoinHandle<Result<(), DialError>>>,
}

impl NudgingSink {
    fn new(socket: FrameSink) -> (Self, Repeater) {
        let (queue, mut queued) = mpsc::channel(1);
        let nudges = queue.downgrade();
        let repeater =
            Repeater::new(move |_| drop(nudges.upgrade().map(|it| it.try_send(Bytes::new()))));
        let frames = poll_fn(move |context| queued.poll_recv(context));
        let writer = tokio::spawn(frames.map(Ok).forward(socket)).fuse();
        (Self { queue: PollSender::new(queue), repeater: repeater.clone(), writer }, repeater)
    }
}

type Polled = Poll<Result<(), DialError>>;

impl Sink<Bytes> for NudgingSink {
    type Error = DialError;

    fn poll_ready(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Polled {
        self.queue.poll_reserve(context).map_err(|_| DialError::from_close(None))
    }

    fn start_send(mut self: Pin<&mut Self>, frame: Bytes) -> Result<(), DialError> {
        self.repeater.on_written(&frame);
        self.queue.send_item(frame).map_err(|_| DialError::from_close(None))
    }

    /// The task flushes whenever the queue is empty.
    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Polled {
        Poll::Ready(Ok(()))
    }

    /// Waits for the task, so that a program which exits next loses no frame.
    fn poll_close(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Polled {
        self.queue.abort_send();
        self.queue.close();
        if self.writer.is_terminated() {
            return Poll::Ready(Ok(()));
        }
        self.writer.poll_unpin(context).map(|ended| ended.map_err(std::io::Error::from)?)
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
            code => Err(DialError::from_close(code)),
        };
    }
}
