//! Frames through a channel, and each way in which one ends.

use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use nix::sys::signal::Signal;
use tokio::{io::AsyncWriteExt, net::TcpStream};
use tokio_tungstenite::tungstenite::{
    ClientRequestBuilder, Message,
    protocol::frame::{
        Frame,
        coding::{Data, OpCode},
    },
};
use transom::uplink::StreamKind;
use transom_net::dial::{DialError, open_channel};
use transom_spec::{
    limits::FRAME,
    relay::{CHANNEL_KEEP_ALIVE, SUBPROTOCOL, UPLINK_SILENCE, encode_first_frame},
    wire::{Transport, UplinkState},
};

use crate::rig::*;

#[tokio::test]
async fn frames_up_to_the_cap_pass_whole_in_both_directions() {
    let relay = Relay::start(&[]).await;
    for transport in TRANSPORTS {
        let mut machine = relay.machine(transport).await;
        let (mut device, mut stream) = relay.channel(&mut machine).await;
        assert_eq!(stream.0.kind, StreamKind::Channel);
        assert_eq!(stream.0.peer.to_string(), "192.0.2.1");
        for frame in [0, 1, 4095, 4096, 65_535, FRAME].map(pattern) {
            let ((), up) = tokio::join!(device.send(&frame), stream.next());
            let ((), down) = tokio::join!(stream.send(&frame), device.next());
            assert!(up.unwrap() == frame && down.unwrap() == frame, "{} bytes", frame.len());
        }
    }
}

#[tokio::test]
async fn one_byte_over_the_cap_closes_that_channel_alone() {
    let relay = Relay::start(&[]).await;
    for transport in TRANSPORTS {
        let mut machine = relay.machine(transport).await;
        let mut bystander = relay.channel(&mut machine).await;

        let (mut device, mut stream) = relay.channel(&mut machine).await;
        device.send(&pattern(FRAME + 1)).await;
        assert_eq!((device.next().await, stream.next().await), (Err(1009), None));

        let (mut device, mut stream) = relay.channel(&mut machine).await;
        for (length, kind, last) in [(FRAME, Data::Binary, false), (1, Data::Continue, true)] {
            let fragment = Frame::message(pattern(length), OpCode::Data(kind), last);
            device.0.send(Message::Frame(fragment)).await.unwrap();
        }
        assert_eq!((device.next().await, stream.next().await), (Err(1009), None));

        // Only the length is sent, so the relay can't be waiting for the bytes.
        let (mut device, mut stream) = relay.channel(&mut machine).await;
        stream.0.writer.write_u32(FRAME as u32 + 1).await.unwrap();
        assert_eq!((device.next().await, stream.next().await), (Err(1009), None));

        assert_works(&mut bystander).await;
    }
}

#[tokio::test]
async fn text_and_garbage_close_that_channel_alone() {
    let relay = Relay::start(&[]).await;
    let mut machine = relay.machine(TRANSPORTS[0]).await;
    let mut bystander = relay.channel(&mut machine).await;

    let (mut device, mut stream) = relay.channel(&mut machine).await;
    device.0.send(Message::text("hello")).await.unwrap();
    assert_eq!((device.next().await, stream.next().await), (Err(1003), None));

    let (mut device, mut stream) = relay.channel(&mut machine).await;
    device.0.get_mut().write_all(&[0x7f; 200]).await.unwrap();
    assert_eq!(stream.next().await, None);

    assert_works(&mut bystander).await;
}

#[tokio::test]
async fn what_a_daemon_wrote_before_ending_a_channel_is_delivered() {
    let relay = Relay::start(&[]).await;
    for transport in TRANSPORTS {
        let mut machine = relay.machine(transport).await;
        let (mut device, mut stream) = relay.channel(&mut machine).await;
        let frame = pattern(60_000);
        let daemon = async {
            for _ in 0..40 {
                stream.send(&frame).await;
            }
            drop(stream);
        };
        let phone = async {
            for _ in 0..40 {
                assert!(device.next().await.unwrap() == frame);
                device.send(b"an acknowledgement that nobody reads").await;
            }
            assert_eq!(device.next().await, Err(1000));
        };
        tokio::join!(daemon, phone);
    }
}

#[tokio::test]
async fn what_a_device_sent_before_leaving_is_delivered() {
    let relay = Relay::start(&[]).await;
    for transport in TRANSPORTS {
        let mut machine = relay.machine(transport).await;
        let (mut device, mut stream) = relay.channel(&mut machine).await;
        device.send(b"last words").await;
        device.0.close(None).await.unwrap();
        assert_eq!(stream.next().await.unwrap(), "last words");
        assert_eq!(stream.next().await, None);
    }
}

#[tokio::test]
async fn a_machine_that_is_not_there_or_goes_away_is_offline() {
    let relay = Relay::start(&[]).await;
    assert_eq!(relay.device(new_key().machine_id()).await.next().await, Err(4404));
    for transport in TRANSPORTS {
        let mut machine = relay.machine(transport).await;
        let (mut device, _stream) = relay.channel(&mut machine).await;
        machine.uplinks.close().await;
        assert_eq!(device.next().await, Err(4404));

        let (_, mut frames) =
            open_channel(&relay.link().await.origin, machine.id, None).await.unwrap();
        assert_eq!(soon(frames.next()).await, Some(Err(DialError::MachineOffline)));
    }
}

#[tokio::test]
async fn a_relay_that_is_asked_to_stop_tells_everyone_and_exits() {
    for transport in TRANSPORTS {
        let mut relay = Relay::start(&[]).await;
        let mut machine = relay.machine(transport).await;
        let (mut device, mut stream) = relay.channel(&mut machine).await;
        relay.signal(Signal::SIGTERM);
        assert_eq!((device.next().await, stream.next().await), (Err(1001), None));
        drop(device);
        machine.reaches(UplinkState::Connecting).await;
        assert!(soon(relay.process.wait()).await.unwrap().success());
    }
}

#[tokio::test]
async fn quiet_channels_and_uplinks_are_kept_alive_past_the_time_that_silence_is_allowed() {
    let relay = Relay::start(&[]).await;
    let quiet = TRANSPORTS.map(async |transport| {
        let mut machine = relay.machine(transport).await;
        let mut channel = relay.channel(&mut machine).await;
        let outlasted = tokio::time::sleep(UPLINK_SILENCE + Duration::from_secs(2));
        assert!(soon(channel.0.0.next()).await.unwrap().unwrap().is_ping());
        outlasted.await;
        assert_works(&mut channel).await;
    });
    futures_util::future::join_all(quiet).await;
}

#[tokio::test]
async fn the_subprotocol_brings_a_first_frame_and_nudges() {
    let relay = Relay::start(&[]).await;
    let mut machine = relay.machine(Transport::Quic).await;
    let dial = async |id, first: &str| {
        let request =
            ClientRequestBuilder::new(format!("ws://localhost/channel/{id}").parse().unwrap());
        let request = request.with_sub_protocol(SUBPROTOCOL).with_sub_protocol(first);
        let socket = TcpStream::connect(relay.tcp).await.unwrap();
        soon(tokio_tungstenite::client_async(request, socket)).await.map(|(it, _)| Device(it))
    };

    let mut device = dial(machine.id, &encode_first_frame(b"first")).await.unwrap();
    let mut stream = machine.accept().await;
    assert_eq!(stream.next().await.unwrap(), "first");
    // Twice, since one ping might be a keep-alive.
    for _ in 0..2 {
        device.send(b"").await;
        device.send(b"key").await;
        assert_eq!(stream.next().await.unwrap(), "key");
        stream.send(b"echo").await;
        assert_eq!(device.next().await.unwrap(), "echo");
        let nudge = tokio::time::timeout(CHANNEL_KEEP_ALIVE / 2, device.0.next()).await;
        assert!(nudge.unwrap().unwrap().unwrap().is_ping());
    }
    assert!(dial(machine.id, "first.?").await.is_err());
}
