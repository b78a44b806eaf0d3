//! Reaches a machine through its relay, with the same requests as a browser.

mod dialler;
mod error;
mod websocket;
mod webtransport;

use std::pin::{Pin, pin};

use bytes::Bytes;
use futures_util::{Sink, Stream};
use hyper::{Method, StatusCode};
use transom_spec::{MachineId, Origin, wire::Transport};

pub use dialler::Dialler;
pub use error::DialError;

use crate::repeat::Repeater;

/// The sending half of a channel, before encryption is set up on it.
pub type FrameSink = Pin<Box<dyn Sink<Bytes, Error = DialError> + Send>>;
/// The receiving half. It ends without an error only if the daemon ended the channel. It must be
/// polled for the relay's keep-alives to be answered.
pub type FrameStream = Pin<Box<dyn Stream<Item = Result<Bytes, DialError>> + Send>>;

/// An open channel.
#[non_exhaustive]
pub struct Dialled {
    /// Where frames are sent.
    pub sink: FrameSink,
    /// Where they arrive. If the machine is offline, that error is the first item.
    pub stream: FrameStream,
    /// To be hurried at each key. `None` if the relay is too old for that.
    pub repeater: Option<Repeater>,
}

/// Opens a channel. If the machine is offline, that error is the first item of the stream.
///
/// Unless `only` names one, both transports are dialled and the first to open is used. WebTransport
/// needs one round trip less, so it wins wherever UDP gets through.
pub async fn open_channel(
    origin: &Origin,
    machine: MachineId,
    only: Option<Transport>,
) -> Result<(FrameSink, FrameStream), DialError> {
    let Dialled { sink, stream, .. } = race(origin, machine, only, None).await?;
    Ok((sink, stream))
}

/// Like [`open_channel`], and sends the frame `first` with the request, which saves a round trip.
/// The machine may get it on a second channel too, which then ends.
pub async fn open_channel_with(
    origin: &Origin,
    machine: MachineId,
    only: Option<Transport>,
    first: &[u8],
) -> Result<Dialled, DialError> {
    race(origin, machine, only, Some(first)).await
}

async fn race(
    origin: &Origin,
    machine: MachineId,
    only: Option<Transport>,
    first: Option<&[u8]>,
) -> Result<Dialled, DialError> {
    let mut over_tcp = pin!(websocket::open(origin, machine, first));
    let over_udp = webtransport::open(origin, machine, first);
    match only {
        Some(Transport::Quic) if origin.is_secure() => over_udp.await,
        None if origin.is_secure() && !Dialler::to(origin).is_proxied() => tokio::select! {
            biased;
            Ok(channel) = over_udp => Ok(channel),
            opened = &mut over_tcp => opened,
        },
        _ => over_tcp.await,
    }
}

/// Sends a pairing request to a machine, and returns its answer.
pub async fn post_pairing(
    origin: &Origin,
    machine: MachineId,
    body: Vec<u8>,
) -> Result<Bytes, DialError> {
    let path = format!("/api/pair/{machine}");
    match Dialler::to(origin).request(Method::POST, &path, body.into()).await? {
        (StatusCode::OK, answer) => Ok(answer),
        (StatusCode::SERVICE_UNAVAILABLE, _) => Err(DialError::MachineOffline),
        (StatusCode::GATEWAY_TIMEOUT, _) => Err(DialError::NoAnswer),
        (StatusCode::PAYLOAD_TOO_LARGE, _) => Err(DialError::TooLarge),
        (status, _) => Err(DialError::from_status(origin, status)),
    }
}
