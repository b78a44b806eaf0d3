//! Channels as the streams of a WebTransport session.

use std::sync::Arc;

use bytes::Bytes;
use quinn::{ClientConfig, Endpoint};
use rustls::RootCertStore;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use transom_net::{frame::write_frame, tls::crypto_provider};
use transom_spec::{
    limits::FRAME,
    relay::{Repeat, encode_first_frame},
    wire::Transport,
};
use web_transport_quinn::{ClientError, RecvStream, SendStream, Session};

use crate::{
    rig::*,
    tls::{with_files, write_certificate},
};

struct Channel(SendStream, RecvStream);

impl Channel {
    async fn open(session: &Session) -> Self {
        let (writer, reader) = soon(session.open_bi()).await.unwrap();
        Self(writer, reader)
    }

    async fn send(&mut self, frame: &[u8]) {
        soon(write_frame(&mut self.0, frame)).await.unwrap();
    }

    /// A frame, or else the close code.
    async fn next(&mut self) -> Result<Bytes, u16> {
        let word = soon(self.1.read_u32()).await.unwrap();
        if word >= 0xffff_0000 {
            return Err(word as u16);
        }
        let mut frame = vec![0; word as usize];
        soon(self.1.read_exact(&mut frame)).await.unwrap();
        Ok(frame.into())
    }
}

/// The datagram that repeats `frame`, which lies at `offset` of the stream.
fn repeat(offset: u64, frame: &[u8]) -> Bytes {
    Repeat { offset, bytes: [&(frame.len() as u32).to_be_bytes(), frame].concat() }.encode()
}

/// A relay with a certificate, and the way to open sessions at its paths.
async fn start() -> (Relay, impl AsyncFn(&str) -> Result<Session, ClientError>) {
    let folder = tempfile::tempdir().unwrap();
    let mut roots = RootCertStore::empty();
    roots.add(write_certificate(folder.path())).unwrap();
    let relay = with_files(folder.path(), &[]).await;
    let tls = rustls::ClientConfig::builder_with_provider(crypto_provider());
    let tls = tls.with_safe_default_protocol_versions().unwrap().with_root_certificates(roots);
    let mut tls = tls.with_no_client_auth();
    tls.alpn_protocols = vec![b"h3".into()];
    let tls = quinn::crypto::rustls::QuicClientConfig::try_from(tls).unwrap();
    let mut endpoint = Endpoint::client("127.0.0.1:0".parse().unwrap()).unwrap();
    endpoint.set_default_client_config(ClientConfig::new(Arc::new(tls)));
    let udp = relay.udp;
    (relay, async move |path: &str| {
        let _kept = &folder;
        let connection = soon(endpoint.connect(udp, "127.0.0.1").unwrap()).await.unwrap();
        let url: url::Url = format!("https://{udp}{path}").parse().unwrap();
        soon(Session::connect(connection, url)).await
    })
}

#[tokio::test]
async fn each_stream_is_a_channel_with_its_own_cap() {
    let (relay, dial) = start().await;
    let mut machine = relay.machine(Transport::Quic).await;
    let session = dial(&format!("/channel/{}", machine.id)).await.unwrap();
    let mut open = async || (Channel::open(&session).await, machine.accept().await);
    let (mut bystander, mut its_stream) = open().await;

    let (mut device, mut stream) = open().await;
    device.0.write_u32(FRAME as u32 + 1).await.unwrap();
    assert_eq!((device.next().await, stream.next().await), (Err(1009), None));
    let (mut device, mut stream) = open().await;
    stream.0.writer.write_u32(FRAME as u32 + 1).await.unwrap();
    assert_eq!((device.next().await, stream.next().await), (Err(1009), None));

    for frame in [0, 1, 65_535, FRAME].map(pattern) {
        let ((), up) = tokio::join!(bystander.send(&frame), its_stream.next());
        let ((), down) = tokio::join!(its_stream.send(&frame), bystander.next());
        assert!(up.unwrap() == frame && down.unwrap() == frame, "{} bytes", frame.len());
    }
    its_stream.send(b"last words").await;
    drop(its_stream);
    assert_eq!(
        (bystander.next().await, bystander.next().await),
        (Ok("last words".into()), Err(1000))
    );
}

#[tokio::test]
async fn an_absent_machine_is_offline_and_other_paths_are_not_served() {
    let (_relay, dial) = start().await;
    for machine in [new_key().machine_id().to_string(), "malformed".into()] {
        let session = dial(&format!("/channel/{machine}")).await.unwrap();
        assert_eq!(Channel::open(&session).await.next().await, Err(4404));
    }
    assert!(dial("/healthz").await.is_err());
}

#[tokio::test]
async fn a_first_frame_in_the_request_is_answered_before_the_device_has_a_stream() {
    let (relay, dial) = start().await;
    let mut machine = relay.machine(Transport::Quic).await;
    let path = format!("/channel/{}?{}", machine.id, encode_first_frame(b"first"));
    let session = dial(&path).await.unwrap();
    let mut stream = machine.accept().await;
    assert_eq!(stream.next().await.unwrap(), "first");
    stream.send(b"answer").await;
    assert_eq!(soon(session.read_datagram()).await.unwrap(), repeat(0, b"answer"));

    let mut device = Channel::open(&session).await;
    device.send(b"first").await;
    device.send(b"second").await;
    assert_eq!(stream.next().await.unwrap(), "second");
    assert_eq!(device.next().await.unwrap(), "answer");
}

#[tokio::test]
async fn repeats_stand_in_for_lost_packets_and_bad_ones_harm_only_their_own_channel() {
    let (relay, dial) = start().await;
    let mut machine = relay.machine(Transport::Quic).await;
    let mut open = async || {
        let session = dial(&format!("/channel/{}", machine.id)).await.unwrap();
        (Channel::open(&session).await, machine.accept().await, session)
    };
    let (mut bystander, mut its_stream, _its_session) = open().await;
    let (mut device, mut stream, session) = open().await;

    let far = repeat(1 << 60, b"far");
    for datagram in [vec![1, 2].into(), far, repeat(5, b"b"), repeat(0, b"a"), repeat(0, b"a")] {
        session.send_datagram(datagram).unwrap();
    }
    // One that names no session.
    quinn::Connection::send_datagram(&session, vec![63; 20].into()).unwrap();
    assert_eq!([stream.next().await.unwrap(), stream.next().await.unwrap()], ["a", "b"]);
    stream.send(b"echo").await;
    assert_eq!(soon(session.read_datagram()).await.unwrap(), repeat(0, b"echo"));
    for frame in ["a", "b", "c"] {
        device.send(frame.as_bytes()).await;
    }
    assert_eq!(stream.next().await.unwrap(), "c");
    assert_eq!(device.next().await.unwrap(), "echo");

    session.send_datagram(Repeat { offset: 15, bytes: vec![0x7f; 4] }.encode()).unwrap();
    assert_eq!((device.next().await, stream.next().await), (Err(1009), None));
    bystander.send(b"up").await;
    assert_eq!(its_stream.next().await.unwrap(), "up");
}

#[tokio::test]
async fn a_channel_that_the_daemon_ends_ends_for_a_silent_device_too() {
    let (relay, dial) = start().await;
    let mut machine = relay.machine(Transport::Quic).await;
    let path = format!("/channel/{}?{}", machine.id, encode_first_frame(b"first"));

    let session = dial(&path).await.unwrap();
    let mut device = Channel::open(&session).await;
    drop(machine.accept().await);
    assert_eq!(device.next().await, Err(1000));

    // Without a stream, the refusal waits for one.
    let session = dial(&path).await.unwrap();
    machine.accept().await.send(b"refused").await;
    soon(session.read_datagram()).await.unwrap();
    let mut device = Channel::open(&session).await;
    assert_eq!((device.next().await, device.next().await), (Ok("refused".into()), Err(1000)));
}

#[tokio::test]
async fn channels_that_the_daemon_has_ended_hold_no_slots_while_they_await_streams() {
    let (relay, dial) = start().await;
    let mut machine = relay.machine(Transport::Quic).await;
    let path = format!("/channel/{}?{}", machine.id, encode_first_frame(b"first"));
    let mut sessions = Vec::new();
    // One address may hold 192.
    for _ in 0..200 {
        sessions.push(dial(&path).await.unwrap());
        drop(machine.accept().await);
    }
    assert_eq!(Channel::open(&sessions[199]).await.next().await, Err(1000));
}
