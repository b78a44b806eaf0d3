//! The limits, and that whoever meets one harms nobody else.

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpStream, UdpSocket},
    task::JoinSet,
};
use transom_net::frame::write_frame;
use transom_spec::{
    limits::{CHANNELS_PER_MACHINE, FRAME},
    relay::JoinLink,
    wire::{Transport, UplinkState},
};

use crate::rig::*;

#[tokio::test]
async fn one_address_cannot_take_all_of_a_machines_channels() {
    let relay = Relay::start(&[]).await;
    for transport in TRANSPORTS {
        let mut machine = relay.machine(transport).await;
        let mut open = Vec::new();
        for _ in 0..192 {
            open.push(relay.channel(&mut machine).await);
        }
        assert_eq!(relay.device(machine.id).await.next().await, Err(4429));
        while open.len() < CHANNELS_PER_MACHINE {
            let device = relay.device_at(machine.id, &format!("198.51.100.{}", open.len())).await;
            open.push((device, machine.accept().await));
        }
        assert_eq!(relay.device_at(machine.id, "203.0.113.1").await.next().await, Err(4429));
        for channel in &mut open {
            assert_works(channel).await;
        }

        let (mut device, stream) = open.pop().unwrap();
        drop(stream);
        assert_eq!(device.next().await, Err(1000));
        let device = relay.device_at(machine.id, "203.0.113.1").await;
        assert_works(&mut (device, machine.accept().await)).await;
    }
}

#[tokio::test]
async fn attempts_are_counted_by_the_address_that_the_proxy_saw() {
    let relay = Relay::start(&["--handshakes-per-minute", "1", "--pairings-per-minute", "1"]).await;
    let absent = new_key().machine_id();
    for (forwarded, allowed) in [
        ("192.0.2.1", true),
        ("192.0.2.1", false),
        ("203.0.113.9, 192.0.2.1", false),
        ("192.0.2.2", true),
        ("2001:db8:0:1::1", true),
        ("2001:db8:0:1::2", false),
        ("2001:db8:0:2::1", true),
    ] {
        let code = relay.device_at(absent, forwarded).await.next().await;
        let line = format!("POST /api/pair/{absent}");
        let (status, ..) = request(relay.tcp, &line, &[("x-forwarded-for", forwarded)], "").await;
        assert_eq!(
            (code, status),
            if allowed { (Err(4404), 503) } else { (Err(4429), 429) },
            "{forwarded}"
        );
    }
    assert_eq!(relay.metric(r#"refusals_total{cause="limit"}"#).await, 6);
}

#[tokio::test]
async fn open_connections_are_counted_for_each_address() {
    let relay = Relay::start(&["--connections-per-address", "2"]).await;
    let mut machine = relay.machine(Transport::Quic).await;
    let mut open = [relay.channel(&mut machine).await, relay.channel(&mut machine).await];
    assert_eq!(relay.device(machine.id).await.next().await, Err(4429));
    let elsewhere = relay.device_at(machine.id, "192.0.2.2").await;
    assert_works(&mut (elsewhere, machine.accept().await)).await;
    assert_works(&mut open[0]).await;
}

#[tokio::test]
async fn a_request_that_is_never_finished_is_closed() {
    let relay = Relay::start(&[]).await;
    let id = new_key().machine_id();
    let upgrade = "upgrade: websocket\r\nconnection: upgrade\r\nsec-websocket-version: 13\r\nsec-websocket-key: a";
    let mut requests = JoinSet::new();
    for (start, answer) in [
        (String::new(), ""),
        ("GET / HTTP/1.1\r\nhost".into(), ""),
        (format!("POST /api/pair/{id} HTTP/1.1\r\ncontent-length: 9\r\n\r\nhalf"), "HTTP/1.1 408"),
        (format!("GET /uplink HTTP/1.1\r\n{upgrade}\r\n\r\n"), "HTTP/1.1 101"),
    ] {
        let mut socket = TcpStream::connect(relay.tcp).await.unwrap();
        requests.spawn(async move {
            socket.write_all(start.as_bytes()).await.unwrap();
            let mut heard = Vec::new();
            soon(socket.read_to_end(&mut heard)).await.unwrap();
            assert!(heard.starts_with(answer.as_bytes()), "{start}");
        });
    }
    requests.join_all().await;
    eventually(async || relay.metric("connections").await == 0).await;
}

/// Writes to a channel for as long as it lasts.
async fn flood(mut stream: Stream) {
    let frame = pattern(60_000);
    tokio::select! {
        () = async { while write_frame(&mut stream.0.writer, &frame).await.is_ok() {} } => {}
        _ = stream.0.reader.read_u8() => {}
    }
}

#[tokio::test]
async fn forty_devices_that_stop_reading_hold_up_no_other_and_lose_nothing() {
    let relay = Relay::start(&[]).await;
    for transport in TRANSPORTS {
        let mut machine = relay.machine(transport).await;
        let (mut stalled, mut floods) = (Vec::new(), JoinSet::new());
        for _ in 0..40 {
            let (device, stream) = relay.channel(&mut machine).await;
            stalled.push(device);
            floods.spawn(flood(stream));
        }
        eventually(async || relay.metric("buffered_bytes").await >= 40 << 19).await;

        let (mut device, mut stream) = relay.channel(&mut machine).await;
        let frame = pattern(60_000);
        for _ in 0..50 {
            assert!(tokio::join!(stream.send(&frame), device.next()).1.unwrap() == frame);
        }
        for _ in 0..50 {
            assert!(stalled[0].next().await.unwrap() == frame);
        }
        drop(stalled);
        soon(floods.join_all()).await;
        eventually(async || relay.metric("buffered_bytes").await == 0).await;
    }
}

#[tokio::test]
async fn past_the_bound_on_buffers_the_longest_stalled_make_room() {
    let relay = Relay::start(&["--max-buffered-mib", "3"]).await;
    let mut machine = relay.machine(Transport::Quic).await;
    let mut idle = relay.channel(&mut machine).await;
    let (mut stalled, mut floods) = (Vec::new(), JoinSet::new());
    for _ in 0..10 {
        let (device, stream) = relay.channel(&mut machine).await;
        stalled.push(device);
        floods.spawn(flood(stream));
    }
    for _ in 0..4 {
        soon(floods.join_next()).await;
    }
    assert!(relay.metric("buffered_bytes").await <= 3 << 20);
    assert!(relay.metric(r#"refusals_total{cause="budget"}"#).await >= 4);
    drop(stalled);
    soon(floods.join_all()).await;

    // A message that is begun and never finished counts too.
    let header = [&[0x82, 0xff][..], &(FRAME as u64).to_be_bytes(), &[0; 4]].concat();
    let mut unfinished = Vec::new();
    for _ in 0..2 {
        let (mut device, stream) = relay.channel(&mut machine).await;
        device.0.get_mut().write_all(&[header.clone(), pattern(FRAME / 2)].concat()).await.unwrap();
        eventually(async || relay.metric("buffered_bytes").await == 2 << 20).await;
        unfinished.push((device, stream));
    }
    assert_eq!(unfinished[0].0.next().await, Err(4429));
    assert_works(&mut idle).await;
}

#[tokio::test]
async fn under_a_load_of_unfinished_quic_handshakes_a_daemon_gets_in_by_retry() {
    let relay = Relay::start(&[]).await;
    // A path that carries first packets to the relay and nothing back, as forged ones would.
    let one_way = UdpSocket::bind("127.0.0.1:0").await.unwrap();
    let link = JoinLink { quic_port: one_way.local_addr().unwrap().port(), ..relay.link().await };
    let (outlet, inside) = (UdpSocket::bind("127.0.0.1:0").await.unwrap(), relay.udp);
    tokio::spawn(async move {
        let mut packet = [0; 2000];
        while let Ok(length) = one_way.recv(&mut packet).await {
            let _ = outlet.send_to(&packet[..length], inside).await;
        }
    });
    let _load = [(); 48].map(|()| Machine::dial(link.clone(), new_key(), Some(Transport::Quic)));
    eventually(async || relay.metric("quic_retries_total").await > 0).await;
    assert_eq!(relay.metric("connections").await, 0, "an unproved address is not charged");

    let mut machine = Machine::dial(relay.link().await, new_key(), Some(Transport::Quic));
    machine.reaches(UplinkState::Connected).await;
    assert_works(&mut relay.channel(&mut machine).await).await;
}

#[tokio::test]
async fn quic_connections_are_limited_for_each_address_before_any_handshake() {
    let relay = Relay::start(&["--connections-per-address", "1"]).await;
    let first = relay.machine(Transport::Quic).await;
    let second = Machine::dial(relay.link().await, new_key(), Some(Transport::Quic));
    second.shows(|uplink| uplink.error.as_ref().is_some_and(|it| it.contains("refused"))).await;
    assert!(relay.metric("quic_retries_total").await > 0);
    first.uplinks.close().await;
    second.reaches(UplinkState::Connected).await;
}
