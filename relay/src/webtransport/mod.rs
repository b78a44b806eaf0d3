//! Devices' channels over WebTransport: a session names a machine, and each stream is a channel.

mod stream;

use std::{future::pending, io::Cursor, net::IpAddr, pin::pin, time::Instant};

use futures_util::{FutureExt, StreamExt, stream::FuturesUnordered};
use hyper::StatusCode;
use quinn::Connection;
use tokio::{
    io::AsyncReadExt,
    select,
    time::{sleep, timeout},
};
use transom_net::{
    repeat::{Repeater, merge, receive_repeats},
    uplink::{Reader, STREAM_WINDOW},
};
use transom_spec::{
    MachineId, limits,
    relay::{REPEAT_BYTES, Repeat, StreamWord, decode_first_frame},
};
use web_transport_quinn::{RecvStream, Request, SendStream, Session};

use self::stream::{DeviceReader, DeviceWriter};
use crate::{
    limiter::Attempt,
    machines::{Unavailable, UplinkStream},
    relay::Relay,
    splice::{End, hurrier, splice},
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
    let first = request.url.query().and_then(decode_first_frame);
    let Ok(Ok(session)) = timeout(limits::HANDSHAKE, request.ok()).await else { return };
    session.set_receive_window(RECEIVE_WINDOW.into());
    let device = Device { relay, session, machine: machine.ok(), peer };
    device.serve_channels(first).await;
    Connection::close(&device.session, 0u8.into(), b"");
}

/// One device's session.
struct Device<'a> {
    relay: &'a Relay,
    session: Session,
    machine: Option<MachineId>,
    peer: IpAddr,
}

type Opened = Result<UplinkStream, Unavailable>;

impl Device<'_> {
    async fn serve_channels(&self, first: Option<Vec<u8>>) {
        let accepted = timeout(limits::HANDSHAKE, self.accept_first(first)).await;
        let Ok(Some((stream, early))) = accepted else { return };
        let mut channels = FuturesUnordered::from_iter([self.carry(stream, early, true)]);
        loop {
            select! {
                stream = self.session.accept_bi() => match stream {
                    Ok(stream) => channels.push(self.carry(stream, None, false)),
                    Err(_) => return,
                },
                Some(()) = channels.next() => {}
                () = sleep(limits::HANDSHAKE), if channels.is_empty() => return,
            }
        }
    }

    /// Waits for the device's first stream, which takes a round trip. If its `first` frame came
    /// with the request, the channel is opened meanwhile.
    async fn accept_first(
        &self,
        first: Option<Vec<u8>>,
    ) -> Option<((SendStream, RecvStream), Option<Opened>)> {
        let mut accepting = pin!(self.session.accept_bi().map(Result::ok));
        let Some(first) = first else { return Some((accepting.await?, None)) };
        let mut uplink = match self.open(Some(&first)).await {
            Ok(uplink) => uplink,
            refused => return Some((accepting.await?, Some(refused))),
        };
        let mut answer = Vec::new();
        let stream = select! {
            stream = &mut accepting => stream,
            () = self.repeat_answer(&mut uplink.reader, &mut answer) => {
                // A daemon limits what strangers hold by ending their channels.
                uplink.slot.release();
                accepting.await
            }
        };
        uplink.reader = Box::new(Cursor::new(answer).chain(uplink.reader));
        Some((stream?, Some(Ok(uplink))))
    }

    /// Reads the daemon's first frame into `answer`, and sends it as a repeat, ahead of the stream
    /// that will bring it too. Returns only if the daemon ends the channel.
    async fn repeat_answer(&self, daemon: &mut Reader, answer: &mut Vec<u8>) {
        let mut daemon = daemon.take(REPEAT_BYTES as u64);
        while let Ok(1..) = daemon.read_buf(answer).await {
            // An uplink puts the same four bytes before a frame as a WebTransport stream does.
            if let Some((&word, frame)) = answer.split_first_chunk()
                && StreamWord::decode(word) == Some(StreamWord::Frame(frame.len()))
            {
                let repeat = Repeat { offset: 0, bytes: answer.clone() };
                let _ = self.session.send_datagram(repeat.encode());
            }
        }
        if daemon.limit() == 0 {
            pending().await
        }
    }

    async fn open(&self, first: Option<&[u8]>) -> Opened {
        if !self.relay.limiter.allows(Attempt::Handshake, self.peer, Instant::now()) {
            self.relay.metrics.over_limit.add(1);
            return Err(Unavailable::Busy);
        }
        self.relay.open_channel(self.machine, self.peer, first).await
    }

    /// Carries one channel, which may have been opened `early`. Only one channel `has_repeats`,
    /// since a browser can't learn the id by which a datagram would name another stream.
    async fn carry(
        &self,
        (writer, reader): (SendStream, RecvStream),
        early: Option<Opened>,
        has_repeats: bool,
    ) {
        let account = self.relay.budget.account();
        let ((reader, inbox), repeater) = (merge(reader), Repeater::of_session(&self.session));
        let mut from_device = DeviceReader::new(reader, &account, early.is_some());
        let mut to_device = DeviceWriter::new(writer, repeater.clone());
        let opened = match early {
            Some(opened) => opened,
            None => self.open(None).await,
        };
        let uplink = match opened {
            Ok(uplink) => uplink,
            Err(cause) => return to_device.close(End::Close(cause.close_code())).await,
        };
        let hurry = hurrier(&repeater, &uplink);
        let repeats = async {
            if has_repeats {
                let on_repeat = |repeat| {
                    hurry();
                    inbox.put(repeat);
                };
                receive_repeats(self.session.clone(), on_repeat).await;
            }
            pending().await
        };
        let end = select! {
            end = splice(self.relay, &account, &mut from_device, &mut to_device, uplink) => end,
            never = repeats => never,
        };
        to_device.close(end).await;
    }
}
