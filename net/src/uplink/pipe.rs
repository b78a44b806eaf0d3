//! Turns a WebSocket into a stream of bytes. It sends pings, and ends if the peer goes silent.

use std::io;

use bytes::Bytes;
use futures_util::{SinkExt, StreamExt};
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, DuplexStream},
    time::{self, Instant, timeout},
};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{Message, protocol::WebSocketConfig},
};
use transom_spec::relay::{UPLINK_KEEP_ALIVE, UPLINK_SILENCE};

/// The largest message of a WebSocket uplink.
const MESSAGE_LIMIT: usize = 64 << 10;
/// Small enough that a key's echo waits little behind another channel's file.
const BUFFER: usize = 16 << 10;

/// The WebSocket settings for both ends of an uplink.
pub fn settings() -> WebSocketConfig {
    WebSocketConfig::default()
        .read_buffer_size(BUFFER)
        .write_buffer_size(0)
        .max_frame_size(Some(MESSAGE_LIMIT))
        .max_message_size(Some(MESSAGE_LIMIT))
}

/// Starts a task that copies between `socket` and the returned stream, until either ends.
pub fn open<S>(socket: WebSocketStream<S>) -> DuplexStream
where
    S: AsyncRead + AsyncWrite + Send + Unpin + 'static,
{
    let (ours, theirs) = tokio::io::duplex(BUFFER);
    tokio::spawn(carry(socket, theirs));
    ours
}

async fn carry<S>(socket: WebSocketStream<S>, bytes: DuplexStream) -> io::Result<()>
where
    S: AsyncRead + AsyncWrite + Unpin,
{
    let (mut sink, mut messages) = socket.split();
    let (mut outgoing, mut incoming) = tokio::io::split(bytes);
    let send = async {
        let mut pings = time::interval_at(Instant::now() + UPLINK_KEEP_ALIVE, UPLINK_KEEP_ALIVE);
        pings.set_missed_tick_behavior(time::MissedTickBehavior::Delay);
        let mut buffer = vec![0; BUFFER];
        loop {
            let message = tokio::select! {
                read = outgoing.read(&mut buffer) => match read? {
                    0 => Message::Close(None),
                    length => Message::Binary(Bytes::copy_from_slice(&buffer[..length])),
                },
                _ = pings.tick() => Message::Ping(Bytes::new()),
            };
            let last = message.is_close();
            timeout(UPLINK_SILENCE, sink.send(message)).await?.map_err(io::Error::other)?;
            if last {
                return Ok(());
            }
        }
    };
    let receive = async {
        while let Some(message) = timeout(UPLINK_SILENCE, messages.next()).await? {
            match message.map_err(io::Error::other)? {
                // The error is ignored: if our side has dropped its stream, its last writes must
                // still be sent.
                Message::Binary(bytes) => drop(incoming.write_all(&bytes).await),
                Message::Ping(_) | Message::Pong(_) => {}
                _ => break,
            }
        }
        Ok(())
    };
    tokio::select! {
        sent = send => sent,
        received = receive => received,
    }
}
