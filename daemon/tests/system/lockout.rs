//! Strangers, replays and stalled phones, beside a phone that must go on working.

use std::{
    io,
    process::Stdio,
    time::{Duration, Instant},
};

use futures_util::{SinkExt, StreamExt};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{
        TcpListener, TcpStream,
        tcp::{OwnedReadHalf, OwnedWriteHalf},
    },
    runtime::Runtime,
    task::JoinSet,
    time::{sleep, timeout},
};
use transom_client::{Connection, Device};
use transom_net::dial::open_channel;
use transom_pairing::channel::ChannelInitiator;
use transom_spec::{
    limits,
    wire::{Attach, ClientMessage, SessionId},
};
use transom_store as store;

use crate::harness::*;

struct Scene {
    counting: Counting,
    /// The phone's keys.
    device: Device,
    phone: Computer,
    desk: Computer,
    _relay: Relay,
    runtime: Runtime,
}

impl Scene {
    fn new() -> Self {
        let relay = Relay::plain();
        let desk = Computer::joined(&relay);
        let phone = Computer::device_of(&desk, &relay);
        let device = store::load(&phone.state().join("machines/desk.json"));
        let (counting, device) = (Counting::start(&desk, &phone), device.unwrap().unwrap());
        Self { counting, device, phone, desk, _relay: relay, runtime: Runtime::new().unwrap() }
    }

    /// Opens `count` channels that send `first`, if anything, and waits until only `kept` are left.
    /// The others must be evicted: the handshake's deadline would close them too, but only after
    /// they had locked the phone out for that long.
    fn crowd(&self, count: usize, first: Option<&[u8]>, kept: usize) -> impl Sized + use<> {
        self.runtime.block_on(async {
            let mut lifetimes = JoinSet::new();
            for _ in 0..count {
                let opened_at = Instant::now();
                let (mut sink, stream) =
                    open_channel(&self.device.origin, self.device.machine.id, None).await.unwrap();
                if let Some(first) = first {
                    let _ = sink.send(first.to_vec().into()).await;
                }
                lifetimes.spawn(async move {
                    stream.count().await;
                    drop(sink);
                    opened_at.elapsed()
                });
            }
            while lifetimes.len() > kept {
                let closed = timeout(DEADLINE, lifetimes.join_next()).await.unwrap();
                let left = lifetimes.len();
                assert!(closed.unwrap().unwrap() < limits::HANDSHAKE, "{left} were never evicted");
            }
            lifetimes
        })
    }

    /// The channel that was open is still the same one, and a new one can be had.
    fn assert_unharmed(&mut self) {
        self.counting.catch_up();
        assert!(!self.desk.log().contains("disconnected"));
        assert!(self.phone.run(&["-m", "desk", "ls"]).contains("running"));
    }
}

#[test]
fn a_flood_of_unpaired_connections_does_not_lock_a_phone_out() {
    let mut scene = Scene::new();
    let _strangers =
        scene.crowd(2 * limits::CHANNELS_PER_MACHINE, None, limits::ANONYMOUS_CHANNELS);
    scene.assert_unharmed();
}

#[test]
fn replays_of_its_own_handshake_do_not_lock_a_phone_out() {
    let mut scene = Scene::new();
    let (_, recorded) = ChannelInitiator::new(&scene.device.machine, &scene.device.key).unwrap();
    let _replays = scene.crowd(300, Some(&recorded), limits::UNCONFIRMED_CHANNELS_PER_DEVICE);
    assert_eq!(
        scene.desk.log().matches(" connected").count(),
        1,
        "a replay was taken for the phone"
    );
    scene.assert_unharmed();
}

#[test]
fn twenty_commands_at_once_over_a_slow_link_all_succeed() {
    let mut scene = Scene::new();
    let relay = scene.device.origin.authority();
    let listener = scene.runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
    scene.device.origin = format!("http://{}", listener.local_addr().unwrap()).parse().unwrap();
    store::save(&scene.phone.state().join("machines/far.json"), &scene.device).unwrap();
    scene.runtime.spawn(async move {
        // All are let through together, however long the processes take to start.
        let mut clients = Vec::new();
        while clients.len() < 20 {
            clients.push(listener.accept().await.unwrap().0);
        }
        for client in clients {
            let (from_client, to_client) = client.into_split();
            let (from_relay, to_relay) = TcpStream::connect(&relay).await.unwrap().into_split();
            tokio::spawn(forward_after_40_ms(from_client, to_relay));
            tokio::spawn(forward_after_40_ms(from_relay, to_client));
        }
    });
    let start =
        |()| scene.phone.command(&["-m", "far", "ls"]).stdout(Stdio::null()).spawn().unwrap();
    let succeeded = [(); 20].map(start).map(|mut command| command.wait().unwrap().success());
    assert_eq!(succeeded, [true; 20]);
}

async fn forward_after_40_ms(mut from: OwnedReadHalf, mut to: OwnedWriteHalf) -> io::Result<()> {
    let mut buffer = vec![0; 1 << 16];
    while let count @ 1.. = from.read(&mut buffer).await? {
        sleep(Duration::from_millis(40)).await;
        to.write_all(&buffer[..count]).await?;
    }
    Ok(())
}

#[test]
fn forty_phones_that_stop_reading_hold_up_no_other() {
    let mut scene = Scene::new();
    let script = "until [ -e ~/go ]; do sleep 0.1; done; head -c 600000 /dev/urandom | base64; : > ~/done; cat";
    let id = SessionId(scene.desk.start(script));
    let _stalled = scene.runtime.block_on(async {
        let mut stalled = Vec::new();
        for _ in 0..40 {
            let mut phone = Connection::open(scene.device.open_channel(None).await.unwrap(), &[]);
            let attach = Attach { id: id.clone(), ..Attach::default() };
            phone.request(ClientMessage::Attach(attach)).await.unwrap();
            stalled.push(phone);
        }
        stalled
    });
    scene.desk.write("go", "");
    eventually("the flood's end", || scene.desk.home().join("done").exists().then_some(()));
    scene.assert_unharmed();
}

#[test]
fn the_daemon_logs_each_pairing_connection_and_revocation_and_no_secret() {
    let relay = Relay::start();
    let (desk, phone) = (Computer::joined(&relay), Computer::trusting(&relay));
    let link = desk.pairing_link();
    phone.run(&["connect", &link, "--as", "desk"]);
    phone.run(&["-m", "desk", "ls"]);
    let id = desk.json(&["devices"])[0]["id"].as_str().unwrap().to_owned();
    desk.run(&["revoke", &id]);
    for event in [" paired", " connected", " disconnected", " revoked"] {
        let is_logged =
            || desk.log().lines().any(|line| line.contains(event) && line.contains(&id));
        eventually(event, || is_logged().then_some(()));
    }
    for link in [link, relay.invite()] {
        assert!(!desk.log().contains(&link[link.len() - 20..]));
    }
}
