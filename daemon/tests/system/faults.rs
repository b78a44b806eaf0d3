//! What can go wrong between a desk and a phone. No line of a session is lost or shown twice.
//!
//! With `--nocapture`, each test prints how long recovery took.

use std::time::{Duration, Instant};

use nix::sys::signal::Signal;

use crate::{
    harness::*,
    networks::{Scene, await_uplinks},
};

fn over(transport: &'static str) -> Option<(Scene, Counting)> {
    let mut scene = Scene::set(Relay::on)?;
    scene.desk.environment.push(("TRANSOM_TRANSPORT", transport.into()));
    let counting = scene.start_counting();
    Some((scene, counting))
}

/// Lets the session print for at least this long.
fn endure(counting: &Counting, time: Duration) {
    let (started, printed) = (Instant::now(), counting.printed());
    eventually("the fault's end", || {
        (started.elapsed() >= time && counting.printed() > printed).then_some(())
    });
}

#[test]
fn the_relay_is_killed_and_comes_back() {
    for transport in ["", "ws"] {
        let Some((mut scene, mut counting)) = over(transport) else { return };
        for outage in [0, 5].map(Duration::from_secs) {
            scene.relay.kill();
            endure(&counting, outage);
            scene.relay.restart();
            eprintln!(
                "relay away for {outage:?} {transport}: usable after {:.1?}",
                counting.catch_up()
            );
        }
    }
}

#[test]
fn an_idle_daemon_is_told_by_the_restarted_relay_that_its_uplink_is_gone() {
    let Some(mut scene) = Scene::set(Relay::on) else { return };
    scene.desk.environment.push(("TRANSOM_TRANSPORT", "quic".into()));
    scene.relay.introduce(&scene.desk, &scene.phone);
    // Held still, so that no keep-alive falls into the moment when there is no relay.
    let pid = scene.desk.daemon_pid();
    signal(pid, Signal::SIGSTOP);
    scene.relay.restart();
    signal(pid, Signal::SIGCONT);
    let started = Instant::now();
    eventually("a stateless reset", || scene.desk.log().contains("reset by peer").then_some(()));
    await_uplinks(&scene.desk, &["quic"]);
    scene.phone.run(&["-m", "desk", "ls"]);
    eprintln!("relay restarted under an idle daemon: usable after {:.1?}", started.elapsed());
}

#[test]
fn the_daemon_moves_to_another_address() {
    for transport in ["quic", "ws"] {
        let Some((scene, mut counting)) = over(transport) else { return };
        for (host, subnet) in [(&scene.home.inside, "192.168.1"), (&scene.home.router, "198.18.2")]
        {
            host.sh(&format!(
                "ip -4 address flush dev eth0; ip address add {subnet}.77/24 dev eth0
                ip route replace default via {subnet}.1"
            ));
            eprintln!(
                "{subnet}.2 moved, over {transport}: usable after {:.1?}",
                counting.catch_up()
            );
        }
        await_uplinks(&scene.desk, &[transport]);
    }
}

#[test]
fn every_packet_is_lost_for_thirty_seconds() {
    let Some((scene, mut counting)) = over("") else { return };
    scene.internet.0.block("");
    endure(&counting, Duration::from_secs(30));
    await_uplinks(&scene.desk, &[]);
    scene.internet.0.unblock();
    eprintln!("total loss: usable after {:.1?}", counting.catch_up());
}

#[test]
fn a_phone_that_freezes_holds_up_no_other_and_misses_nothing() {
    let (relay, desk, phone) = paired();
    let mut frozen = Counting::start(&desk, &phone);
    let pid = frozen.viewer.0.id().into();
    signal(pid, Signal::SIGSTOP);
    let other = Computer::device_of(&desk, &relay);
    assert!(other.run(&["-m", "desk", "run", "--", "echo", "unhindered"]).contains("unhindered"));
    endure(&frozen, Duration::from_secs(2));
    signal(pid, Signal::SIGCONT);
    frozen.catch_up();
}
