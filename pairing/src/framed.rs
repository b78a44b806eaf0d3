//! A channel's messages over a stream of frames.
//!
//! A message is split into records, and each record travels in one frame. Through a relay the
//! records are encrypted with Noise. On the daemon's local socket they are not.

use std::{io, pin::Pin};

use bytes::Bytes;
use futures_util::{Sink, SinkExt, Stream, StreamExt, TryStreamExt};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_util::codec::{FramedRead, FramedWrite};
use transom_spec::{
    frame,
    record::{Message, Packed, Reassembler},
};

use crate::{
    ChannelError,
    channel::{Opener, Sealer},
};

/// Both directions of a channel, for a daemon and a device alike.
///
/// `E` is the error type, so that a device can report why its relay closed the channel.
pub struct FramedChannel<E = ChannelError> {
    /// The receiving half.
    pub inbound: Inbound<E>,
    /// The sending half.
    pub outbound: Outbound<E>,
}

/// Decrypts records, and puts them together into messages.
pub struct Inbound<E = ChannelError> {
    frames: Pin<Box<dyn Stream<Item = Result<Bytes, E>> + Send>>,
    opener: Option<Opener>,
    reassembler: Reassembler,
}

/// Splits messages into records, and encrypts them.
pub struct Outbound<E = ChannelError> {
    frames: Pin<Box<dyn Sink<Bytes, Error = E> + Send>>,
    sealer: Option<Sealer>,
    on_hurry: Option<Box<dyn Fn() + Send>>,
}

impl<E: From<ChannelError> + From<io::Error> + 'static> FramedChannel<E> {
    /// A channel over a transport that has frames of its own, such as a WebSocket.
    pub fn over_frames<F: Into<E> + 'static>(
        sink: impl Sink<Bytes, Error = F> + Send + 'static,
        stream: impl Stream<Item = Result<Bytes, F>> + Send + 'static,
    ) -> Self {
        let (sink, stream) = (sink.sink_map_err(F::into), stream.map_err(F::into));
        let reassembler = Reassembler::default();
        Self {
            inbound: Inbound { frames: Box::pin(stream), opener: None, reassembler },
            outbound: Outbound { frames: Box::pin(sink), sealer: None, on_hurry: None },
        }
    }

    /// A channel over a stream of bytes, on which each frame follows its length.
    pub fn over_bytes(
        reader: impl AsyncRead + Send + 'static,
        writer: impl AsyncWrite + Send + 'static,
    ) -> Self {
        let frames = FramedRead::new(reader, frame::codec()).map_ok(Bytes::from);
        Self::over_frames::<io::Error>(FramedWrite::new(writer, frame::codec()), frames)
    }

    /// Encrypts every record from here on.
    pub fn secure(&mut self, sealer: Sealer, opener: Opener) {
        self.outbound.sealer = Some(sealer);
        self.inbound.opener = Some(opener);
    }
}

impl<E: From<ChannelError>> Inbound<E> {
    /// Receives one frame as it is, for a handshake.
    pub async fn frame(&mut self) -> Result<Bytes, E> {
        self.frames.next().await.ok_or(ChannelError::Closed)?
    }

    /// Accepts zstd streams from here on, as a client that names the capability `zstd` must.
    pub fn accept_zstd(&mut self) {
        self.reassembler.accept_zstd();
    }

    /// Receives the next message. Cancel-safe.
    pub async fn message(&mut self) -> Result<Message, E> {
        loop {
            let frame = self.frame().await?;
            let record = match &mut self.opener {
                Some(opener) => opener.open(&frame).map_err(ChannelError::from)?,
                None => frame,
            };
            if let Some(message) = self.reassembler.push(record).map_err(ChannelError::from)? {
                return Ok(message);
            }
        }
    }
}

impl<E: From<ChannelError>> Outbound<E> {
    /// Sends one frame as it is, for a handshake.
    pub async fn frame(&mut self, frame: Vec<u8>) -> Result<(), E> {
        self.frames.send(frame.into()).await
    }

    /// Queues a message, which may not leave before [`Self::flush`].
    pub async fn feed(&mut self, message: &Packed) -> Result<(), E> {
        for record in message.records() {
            let frame = match &mut self.sealer {
                Some(sealer) => sealer.seal(&record).map_err(ChannelError::from)?,
                None => record.into(),
            };
            self.frames.feed(frame).await?;
        }
        Ok(())
    }

    /// Sets what [`Self::hurry`] does.
    pub fn on_hurry(&mut self, action: impl Fn() + Send + 'static) {
        self.on_hurry = Some(Box::new(action));
    }

    /// Tells the transport that someone is typing, so that it can guard the next frames from loss.
    pub fn hurry(&self) {
        if let Some(action) = &self.on_hurry {
            action();
        }
    }

    /// Sends what is queued.
    pub async fn flush(&mut self) -> Result<(), E> {
        self.frames.flush().await
    }

    /// Sends what is queued, and closes this direction.
    pub async fn close(&mut self) -> Result<(), E> {
        self.frames.close().await
    }
}
