//! An uplink's QUIC settings and repeats, between two real ends on loopback.

#![allow(clippy::unwrap_used)]

use std::sync::Arc;

use quinn::{
    ClientConfig, Connection, Endpoint, ServerConfig, TransportConfig, congestion::BbrConfig,
};
use rustls::{RootCertStore, pki_types::PrivateKeyDer};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use transom_net::{
    repeat::Repeater,
    uplink::{UplinkRepeats, quic_settings},
};
use transom_spec::relay::Repeat;

/// The end that has `settings`, and one with quinn's defaults.
async fn connect(settings: TransportConfig) -> (Connection, Connection) {
    let own = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
    let key = PrivateKeyDer::Pkcs8(own.signing_key.serialize_der().into());
    let server = ServerConfig::with_single_cert(vec![own.cert.der().clone()], key).unwrap();
    let endpoint = Endpoint::server(server, "127.0.0.1:0".parse().unwrap()).unwrap();
    let mut roots = RootCertStore::empty();
    roots.add(own.cert.der().clone()).unwrap();
    let mut client = ClientConfig::with_root_certificates(roots.into()).unwrap();
    client.transport_config(settings.into());
    let connecting = endpoint.connect_with(client, endpoint.local_addr().unwrap(), "localhost");
    let other = endpoint.accept().await.unwrap().await.unwrap();
    (connecting.unwrap().await.unwrap(), other)
}

/// The window after a megabyte has gone in pieces, each of which awaited an answer.
async fn window_after_a_trickle(settings: TransportConfig) -> u64 {
    let (sender, receiver) = connect(settings).await;
    for _ in 0..1000 {
        sender.send_datagram(vec![0; 1000].into()).unwrap();
        receiver.send_datagram(receiver.read_datagram().await.unwrap()).unwrap();
        sender.read_datagram().await.unwrap();
    }
    sender.stats().path.cwnd
}

#[tokio::test]
async fn a_trickle_does_not_grow_the_window() {
    let window = window_after_a_trickle(quic_settings()).await;
    assert!(window < 250_000, "{window}");

    let mut uncapped = quic_settings();
    uncapped.congestion_controller_factory(Arc::new(BbrConfig::default()));
    let window = window_after_a_trickle(uncapped).await;
    assert!(window > 1_000_000, "quinn's own window stays at {window}, so the ceiling can go");
}

#[tokio::test]
async fn a_repeat_reaches_only_its_own_stream_and_hurries_the_answer() {
    let (daemon, relay) = connect(quic_settings()).await;
    let repeats = Arc::new(UplinkRepeats::new(daemon.clone()));
    let receiver = repeats.clone();
    tokio::spawn(async move { receiver.receive_all(Repeater::hurry).await });
    let open = async || {
        let mut theirs = relay.open_bi().await.unwrap();
        theirs.0.write_all(b"a").await.unwrap();
        let (mut reader, writer, _) = repeats.add(daemon.accept_bi().await.unwrap());
        assert_eq!(reader.read_u8().await.unwrap(), b'a');
        (theirs, reader, writer)
    };
    let (mut typed, mut typed_reader, mut typed_writer) = open().await;
    let (mut other, mut other_reader, _other_writer) = open().await;

    let id = u64::from(typed.0.id());
    let repeat = |offset, bytes: &[u8]| Repeat { offset, bytes: bytes.into() };
    for datagram in [
        vec![0xff; 40].into(),
        repeat(1, b"no such stream").encode_for(id + 400),
        repeat(2, b"c").encode_for(id),
        repeat(1, b"b").encode_for(id),
        repeat(1, b"b").encode_for(id),
    ] {
        relay.send_datagram(datagram).unwrap();
    }
    assert_eq!(typed_reader.read_u16().await.unwrap().to_be_bytes(), *b"bc");
    typed_writer.write_all(b"echo").await.unwrap();
    assert_eq!(relay.read_datagram().await.unwrap(), repeat(0, b"echo").encode_for(id));

    for (stream, reader, rest) in
        [(&mut typed.0, &mut typed_reader, "d"), (&mut other.0, &mut other_reader, "bcd")]
    {
        stream.write_all(b"bcd").await.unwrap();
        stream.finish().unwrap();
        let mut read = String::new();
        reader.read_to_string(&mut read).await.unwrap();
        assert_eq!(read, rest);
    }
}
