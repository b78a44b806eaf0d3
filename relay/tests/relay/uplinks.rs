//! Who may hold an uplink, and what a newer one does to an older.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use tokio::{
    io::DuplexStream,
    net::{TcpStream, UdpSocket},
};
use transom::uplink::SigningKey;
use transom_net::{
    frame::{read_frame, write_frame},
    random,
    uplink::pipe,
};
use transom_spec::{
    MachineId,
    relay::{
        JoinLink, Token,
        handshake::{Challenged, Failure, Hello, Purpose, Refusal, read_verdict},
    },
    wire::{Transport, UplinkState},
};

use crate::rig::*;

/// An uplink whose handshake the test conducts.
struct Manual(DuplexStream);

impl Manual {
    async fn open(relay: &Relay) -> Self {
        let socket = TcpStream::connect(relay.tcp).await.unwrap();
        let opened = tokio_tungstenite::client_async("ws://localhost/uplink", socket).await;
        Self(pipe::open(opened.unwrap().0))
    }

    async fn exchange(&mut self, message: &[u8]) -> Option<Vec<u8>> {
        write_frame(&mut self.0, message).await.ok()?;
        soon(read_frame(&mut self.0, 512)).await.ok().map(Into::into)
    }

    async fn greet(&mut self, link: &JoinLink, nonce: [u8; 32]) -> Challenged {
        let hello = Hello::new(nonce);
        let challenge = self.exchange(hello.message()).await.unwrap();
        hello.check(&challenge, &link.identity).unwrap()
    }

    async fn claim(
        relay: &Relay,
        id: MachineId,
        key: &SigningKey,
        purpose: Purpose,
    ) -> (Self, Result<(), Failure>) {
        let (link, mut uplink) = (relay.link().await, Self::open(relay).await);
        let proof = uplink.greet(&link, random()).await.prove(id, purpose, key, &link.token);
        let verdict = read_verdict(&uplink.exchange(&proof).await.unwrap());
        (uplink, verdict)
    }
}

#[tokio::test]
async fn a_wrong_token_or_a_wrong_relay_is_refused_with_its_cause() {
    let relay = Relay::start(&[]).await;
    let link = relay.link().await;
    for transport in TRANSPORTS {
        for (link, cause) in [
            (JoinLink { token: Token::new([7; 32]), ..link.clone() }, Refusal::Token.into()),
            (JoinLink { identity: new_key().identity(), ..link.clone() }, Failure::WrongRelay),
        ] {
            let machine = Machine::dial(link, new_key(), Some(transport));
            assert_eq!(machine.reaches(UplinkState::Refused).await.error, Some(cause.to_string()));
            assert_eq!(relay.device(machine.id).await.next().await, Err(4404));
        }
    }
    let log = serde_json::to_string(&*relay.log.borrow()).unwrap();
    assert!(log.contains("uplink refused") && !log.contains(SECRET));
}

#[tokio::test]
async fn a_holder_of_the_link_cannot_claim_another_machine() {
    let relay = Relay::start(&[]).await;
    let mut machine = relay.machine(Transport::Quic).await;
    let mut channel = relay.channel(&mut machine).await;
    let (_, verdict) = Manual::claim(&relay, machine.id, &new_key(), Purpose::Replace).await;
    assert_eq!(verdict, Err(Refusal::Machine.into()));
    assert_works(&mut channel).await;
    assert_works(&mut relay.channel(&mut machine).await).await;
}

#[tokio::test]
async fn a_handshake_cannot_be_replayed() {
    let relay = Relay::start(&[]).await;
    let (link, key) = (relay.link().await, new_key());
    let mut first = Manual::open(&relay).await;
    let challenged = first.greet(&link, [1; 32]).await;
    let proof = challenged.prove(key.machine_id(), Purpose::Replace, &key, &link.token);
    assert_eq!(read_verdict(&first.exchange(&proof).await.unwrap()), Ok(()));

    let mut replay = Manual::open(&relay).await;
    replay.greet(&link, [1; 32]).await;
    assert_eq!(read_verdict(&replay.exchange(&proof).await.unwrap()), Err(Refusal::Token.into()));
}

#[tokio::test]
async fn a_malformed_hello_ends_only_its_own_connection() {
    let relay = Relay::start(&[]).await;
    for hello in [vec![], vec![0; 33], vec![1; 32], vec![1; 513]] {
        assert_eq!(Manual::open(&relay).await.exchange(&hello).await, None);
    }
    relay.machine(Transport::Ws).await;
}

#[tokio::test]
async fn a_newer_uplink_replaces_an_older_and_a_probe_does_not() {
    let relay = Relay::start(&[]).await;
    for transport in TRANSPORTS {
        let key = new_key();
        let mut machine = Machine::dial(relay.link().await, key.clone(), Some(transport));
        machine.reaches(UplinkState::Connected).await;
        let mut channel = relay.channel(&mut machine).await;
        assert_eq!(Manual::claim(&relay, machine.id, &key, Purpose::Probe).await.1, Ok(()));
        assert_works(&mut channel).await;

        let (mut newer, verdict) = Manual::claim(&relay, machine.id, &key, Purpose::Replace).await;
        assert_eq!((verdict, channel.0.next().await), (Ok(()), Err(4404)));
        // The daemon dials again, and its uplink is then the newer one.
        let _ = soon(tokio::io::copy(&mut newer.0, &mut tokio::io::sink())).await;
        assert_works(&mut relay.channel(&mut machine).await).await;
    }
}

#[tokio::test]
async fn without_udp_a_websocket_serves_and_its_channels_outlast_the_return_to_quic() {
    let relay = Relay::start(&[]).await;
    let (firewall, open) =
        (UdpSocket::bind("127.0.0.1:0").await.unwrap(), Arc::new(AtomicBool::new(false)));
    let link = JoinLink { quic_port: firewall.local_addr().unwrap().port(), ..relay.link().await };
    let (passes, inside) = (open.clone(), relay.udp);
    tokio::spawn(async move {
        let (mut packet, mut daemon) = ([0; 2000], inside);
        while let Ok((length, from)) = firewall.recv_from(&mut packet).await {
            let to = if from == inside {
                daemon
            } else {
                daemon = from;
                inside
            };
            if passes.load(Ordering::Relaxed) {
                let _ = firewall.send_to(&packet[..length], to).await;
            }
        }
    });

    let mut machine = Machine::dial(link, new_key(), None);
    assert_eq!(machine.reaches(UplinkState::Connected).await.transport, Transport::Ws);
    let mut older = relay.channel(&mut machine).await;
    open.store(true, Ordering::Relaxed);
    machine.shows(|it| (it.state, it.transport) == (UplinkState::Connected, Transport::Quic)).await;
    let mut newer = relay.channel(&mut machine).await;
    assert_works(&mut older).await;
    assert_works(&mut newer).await;
    drop(older);
    eventually(async || relay.metric(r#"uplinks{transport="ws"}"#).await == 0).await;
    assert_works(&mut newer).await;

    // UDP is cut again, under an uplink that has no way to say so.
    open.store(false, Ordering::Relaxed);
    newer.1.send(b"into the void").await;
    machine.shows(|it| (it.state, it.transport) == (UplinkState::Connected, Transport::Ws)).await;
    assert_eq!(newer.0.next().await, Err(4404));
    assert_works(&mut relay.channel(&mut machine).await).await;
}
