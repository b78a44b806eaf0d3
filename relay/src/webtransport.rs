//! Devices' channels over WebTransport: a session names a machine, and each stream is a channel.

use std::{net::IpAddr, time::Instant};

use bytes::Bytes;
use futures_util::{StreamExt, stream::FuturesUnordered};
use hyper::StatusCode;
use quinn::Connection;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, BufWriter},
    select,
    time::{sleep, timeout},
};
use transom_net::{frame::read_exactly, uplink::STREAM_WINDOW};
use transom_spec::{
    MachineId, limits,
    relay::{CloseCode, StreamHeader, StreamKind, StreamWord},
};
use web_transport_quinn::{RecvStream, Request, SendStream, Session};

use crate::{
    budget::{Account, Charge, FREE_FRAME},
    limiter::Attempt,
    relay::Relay,
    splice::{End, FromDevice, ToDevice, splice},
};

pub const ALPN: &[u8] = b"h3";
/// HTTP/3 needs a control stream and two for header compression.
pub const CONTROL_STREAMS: u8 = 3;
const CHANNELS_PER_SESSION: u8 = 8;
/// What a device may have sent that no daemon has read. It allows 25 Mbit/s at a round trip of 80
/// ms.
const RECEIVE_WINDOW: u32 = 256 << 10;

/// Waits for a connection's WebTransport request. Call it before the handshake has finished, so
/// that the relay's HTTP/3 settings travel with the handshake, which saves a round trip.
pub async fn request(connection: Connection) -> Option<Request> {
    connection.set_max_concurrent_bi_streams((CHANNELS_PER_SESSION + 1).into());
    connection.set_send_window(STREAM_WINDOW.into());
    Request::accept(connection).await.ok()
}

pub async fn serve(relay: &Relay, request: Request, peer: IpAddr) {
    let Some(machine) = request.url.path().strip_prefix("/channel/").map(str::parse) else {
        let _ = timeout(limits::HANDSHAKE, request.reject(StatusCode::NOT_FOUND)).await;
        return;
    };
    let Ok(Ok(session)) = timeout(limits::HANDSHAKE, request.ok()).await else { return };
    session.set_receive_window(RECEIVE_WINDOW.into());
    serve_channels(relay, &session, machine.ok(), peer).await;
    Connection::close(&session, 0u8.into(), b"");
}

async fn serve_channels(
    relay: &Relay,
    session: &Session,
    machine: Option<MachineId>,
    peer: IpAddr,
) {
    let mut channels = FuturesUnordered::new();
    loop {
        select! {
            stream = session.accept_bi() => match stream {
                Ok((writer, reader)) => channels.push(carry(relay, writer, reader, machine, peer)),
                Err(_) => return,
            },
            Some(()) = channels.next() => {}
            () = sleep(limits::HANDSHAKE), if channels.is_empty() => return,
        }
    }
}

async fn carry(
    relay: &Relay,
    writer: SendStream,
    reader: RecvStream,
    machine: Option<MachineId>,
    peer: IpAddr,
) {
    let account = relay.budget.account();
    let mut from_device = DeviceReader { stream: reader, account: &account, large_frames: None };
    let mut to_device = DeviceWriter { stream: BufWriter::new(writer), is_mid_frame: false };
    let is_admitted = relay.limiter.allows(Attempt::Handshake, peer, Instant::now());
    relay.metrics.over_limit.add((!is_admitted).into());
    let header = StreamHeader { kind: StreamKind::Channel, peer };
    let end = match machine {
        _ if !is_admitted => End::Close(CloseCode::Busy),
        None => End::Close(CloseCode::MachineOffline),
        Some(machine) => match relay.open(machine, header).await {
            Ok(stream) => splice(relay, &account, &mut from_device, &mut to_device, stream).await,
            Err(cause) => End::Close(cause.close_code()),
        },
    };
    if timeout(end.drain_timeout(), to_device.close(end)).await.is_err() {
        let _ = to_device.stream.get_mut().reset(0);
    }
}

struct DeviceReader<'a> {
    stream: RecvStream,
    account: &'a Account,
    large_frames: Option<Charge>,
}

struct DeviceWriter {
    stream: BufWriter<SendStream>,
    /// A write was cut short, so whatever came next would be read as part of its frame.
    is_mid_frame: bool,
}

impl FromDevice for DeviceReader<'_> {
    async fn next_frame(&mut self) -> Result<Bytes, End> {
        let length = self.stream.read_u32().await.map_err(|_| End::DeviceGone)? as usize;
        if length > limits::FRAME {
            return Err(End::Close(CloseCode::TooLarge));
        }
        if length > FREE_FRAME {
            self.large_frames.get_or_insert_with(|| self.account.charge_large_frames());
        }
        let frame = timeout(limits::STALL, read_exactly(&mut self.stream, length)).await;
        frame.ok().and_then(Result::ok).ok_or(End::DeviceGone)
    }
}

impl ToDevice for DeviceWriter {
    async fn feed(&mut self, frame: Bytes) -> Result<(), End> {
        self.is_mid_frame = true;
        let whole = [&StreamWord::Frame(frame.len()).encode()[..], &frame].concat();
        self.stream.write_all(&whole).await.map_err(|_| End::DeviceGone)?;
        self.is_mid_frame = false;
        Ok(())
    }

    async fn flush(&mut self) -> Result<(), End> {
        self.stream.flush().await.map_err(|_| End::DeviceGone)
    }

    /// Does nothing: the device sends QUIC's own keep-alives.
    async fn keep_alive(&mut self) -> Result<(), End> {
        Ok(())
    }
}

impl DeviceWriter {
    /// Returns once the device has everything.
    async fn close(&mut self, end: End) -> std::io::Result<()> {
        if let (End::Close(code), false) = (end, self.is_mid_frame) {
            self.stream.write_all(&StreamWord::Close(code).encode()).await?;
        }
        self.stream.shutdown().await?;
        let _ = self.stream.get_ref().stopped().await;
        Ok(())
    }
}
