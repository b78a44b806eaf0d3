//! Networks as people have them: NATs, firewalls, proxies, replicas and two kinds of address.

use std::{fs, process::Stdio};

use crate::harness::*;

const RELAY: &str = "198.18.1.2";

/// A relay on host 1, and a desk and a phone behind NATs 2 and 3.
pub struct Scene {
    pub desk: Computer,
    pub phone: Computer,
    pub relay: Relay,
    pub server: Host,
    pub home: Nat,
    pub street: Nat,
    pub internet: Internet,
}

impl Scene {
    /// The desk has not joined yet.
    pub fn set(start_relay: impl FnOnce(&Host) -> Relay) -> Option<Self> {
        let internet = Internet::new()?;
        let (server, home, street) = (internet.host(1), internet.nat(2), internet.nat(3));
        let relay = start_relay(&server);
        let [desk, phone] = [&home, &street].map(|nat| {
            nat.inside.resolve_relay_to(&[RELAY]);
            nat.inside.computer(&relay)
        });
        Some(Self { desk, phone, relay, server, home, street, internet })
    }

    pub fn start_counting(&self) -> Counting {
        self.relay.introduce(&self.desk, &self.phone);
        Counting::start(&self.desk, &self.phone)
    }
}

/// Waits until the uplinks that are connected have these transports, and gives their addresses.
#[track_caller]
pub fn await_uplinks(desk: &Computer, transports: &[&str]) -> Vec<String> {
    eventually("the expected uplinks", || {
        let status = desk.json(&["status"]);
        let up =
            status["uplinks"].as_array().unwrap().iter().filter(|it| it["state"] == "connected");
        let addresses = up.clone().map(|it| it["address"].as_str().unwrap().to_owned()).collect();
        up.map(|it| it["transport"].as_str().unwrap())
            .eq(transports.iter().copied())
            .then_some(addresses)
    })
}

#[track_caller]
fn assert_reads(desk: &Computer, phone: &Computer, length: usize) {
    let text: String = (0..length / 8).map(|line| format!("{line:07x}\n")).collect();
    desk.write("file.txt", &text);
    let read = stdout_of(phone.command(&["-m", "desk", "cat", "~/file.txt"]).output().unwrap());
    assert!(read.len() == length && read == text, "{} bytes came, or other ones", read.len());
}

#[test]
fn a_device_pairs_and_reads_8_mib_with_each_end_behind_its_own_nat() {
    let Some(scene) = Scene::set(Relay::on) else { return };
    scene.relay.introduce(&scene.desk, &scene.phone);
    await_uplinks(&scene.desk, &["quic"]);
    assert_reads(&scene.desk, &scene.phone, 8 << 20);
    assert!(scene.desk.log().contains("198.18.3.2"), "the phone came from its router's address");
    assert_eq!(scene.home.inside.sh("ss --no-header --listening --tcp"), "");
}

#[test]
fn where_udp_is_blocked_a_websocket_serves_until_quic_can() {
    let Some(scene) = Scene::set(Relay::on) else { return };
    scene.home.router.block("meta l4proto udp");
    scene.desk.run(&["join", &scene.relay.invite()]);
    let started = std::time::Instant::now();
    scene.desk.run(&["up"]);
    await_uplinks(&scene.desk, &["ws"]);
    eprintln!("UDP blocked: up over a WebSocket after {:.1?}", started.elapsed());
    scene.phone.run(&["connect", &scene.desk.pairing_link(), "--as", "desk"]);
    let mut counting = Counting::start(&scene.desk, &scene.phone);
    assert_reads(&scene.desk, &scene.phone, 2 << 20);

    scene.home.router.unblock();
    await_uplinks(&scene.desk, &["quic"]);
    counting.catch_up();
    assert_reads(&scene.desk, &scene.phone, 8);
}

#[test]
fn a_device_gets_through_over_whichever_of_udp_and_tcp_is_open() {
    let Some(mut scene) = Scene::set(Relay::on) else { return };
    scene.relay.introduce(&scene.desk, &scene.phone);
    for blocked in ["meta l4proto udp", "meta l4proto tcp"] {
        scene.street.router.block(blocked);
        let output = scene.phone.run(&["-m", "desk", "run", "--", "echo", "through"]);
        assert_eq!(output, "through", "with {blocked} dropped");
        scene.street.router.unblock();
    }
    scene.phone.environment.push(("TRANSOM_TRANSPORT", "quic".into()));
    assert_reads(&scene.desk, &scene.phone, 8 << 20);
    scene.desk.run(&["revoke", scene.desk.json(&["devices"])[0]["id"].as_str().unwrap()]);
    assert!(scene.phone.fail(&["-m", "desk", "ls"]).contains("revoked"));
    scene.desk.run(&["down"]);
    assert!(scene.phone.fail(&["-m", "desk", "ls"]).contains("offline"));
}

#[test]
fn an_office_that_allows_only_its_proxy_is_got_out_of() {
    let Some(mut scene) = Scene::set(Relay::on) else { return };
    if !is_available(&["tinyproxy", "-v"]) {
        return;
    }
    let gateway = &scene.home.router;
    gateway.block("");
    gateway.sh("nft flush chain ip nat in");
    gateway.resolve_relay_to(&[RELAY]);
    scene.home.inside.resolve_relay_to(&[]);
    let settings =
        scene.desk.write("proxy.conf", "Port 3128\nListen 192.168.1.1\nBasicAuth me sesame\n");
    let mut proxy = gateway.command_in("/".as_ref(), "tinyproxy".as_ref());
    let _proxy = Server::start(proxy.args(["-d", "-c"]).arg(settings).stdout(Stdio::null()));

    scene.desk.environment.push(("HTTPS_PROXY", "http://me:sesame@192.168.1.1:3128".into()));
    scene.start_counting();
    await_uplinks(&scene.desk, &["ws"]);
    assert_reads(&scene.desk, &scene.phone, 1 << 20);

    for (variable, value, complaint) in [
        (
            "HTTPS_PROXY",
            "http://me:forgotten@192.168.1.1:3128",
            "the proxy in HTTPS_PROXY: it answered 40",
        ),
        ("NO_PROXY", ".example.com", "FAIL  DNS"),
    ] {
        let said = scene.desk.command(&["doctor"]).env(variable, value).output().unwrap().stdout;
        let said = String::from_utf8(said).unwrap();
        assert!(said.contains(complaint) && !said.contains("forgotten"), "{said}");
    }
}

/// Runs a web server on the relay's host, with the example from `deploy/` as its configuration.
fn works_behind(command: &[&str], configuration: impl Fn(&str) -> String) {
    let flags = "--behind-proxy --quic-listen [::]:4433 --preview-port 8443";
    let Some(mut scene) = Scene::set(|host| Relay::on_with(host, flags)) else { return };
    let directory = scene.relay.directory.path();
    fs::write(directory.join("config"), configuration(directory.to_str().unwrap())).unwrap();
    let mut proxy = scene.server.command_in(directory, command[0].as_ref());
    proxy.args(&command[1..]).env_clear().env("PATH", std::env::var("PATH").unwrap());
    let _proxy = Server::start(proxy.env("HOME", directory).stderr(Stdio::null()));
    eventually("the proxy", || scene.server.sh("ss -Hlnt").contains(":443 ").then_some(()));

    let mut counting = scene.start_counting();
    await_uplinks(&scene.desk, &["quic"]);
    assert_reads(&scene.desk, &scene.phone, 1 << 20);
    assert!(scene.desk.log().contains("198.18.3.2"), "the proxy named the phone's address");
    crate::doctor::assert_reports(&scene.desk, true, &["ok    Preview"]);
    scene.desk.run(&["app-url", &format!("https://{}:1", Relay::NAME)]);
    let report =
        String::from_utf8(scene.desk.command(&["doctor"]).output().unwrap().stdout).unwrap();
    assert!(report.contains("ok    TLS") && !report.contains("Access-Control"), "{report}");

    scene.desk.run(&["down"]);
    scene.desk.environment.push(("TRANSOM_TRANSPORT", "ws".into()));
    scene.desk.run(&["up"]);
    await_uplinks(&scene.desk, &["ws"]);
    counting.catch_up();
    assert_reads(&scene.desk, &scene.phone, 1 << 20);
}

#[test]
fn it_works_behind_nginx() {
    if is_available(&["nginx", "-v"]) {
        works_behind(&["nginx", "-p", ".", "-c", "config", "-e", "stderr"], |directory| {
            let example = include_str!("../../../deploy/proxies/nginx.conf")
                .replace("/etc/letsencrypt/live/relay.example.com", directory)
                .replace("fullchain", "cert")
                .replace("privkey", "key");
            let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
            let temporary = temporary.map(|it| format!("{it}_temp_path {it};")).concat();
            format!(
                "daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {temporary}\n{example} }}"
            )
        });
    }
}

#[test]
fn it_works_behind_caddy() {
    if is_available(&["caddy", "version"]) {
        works_behind(&["caddy", "run", "--adapter", "caddyfile", "--config", "config"], |_| {
            let example = include_str!("../../../deploy/proxies/Caddyfile");
            example.replace("\treverse_proxy", "\ttls cert.pem key.pem\n\treverse_proxy")
        });
    }
}

#[test]
fn either_of_two_replicas_can_be_killed_in_mid_session() {
    let Some(mut scene) = Scene::set(Relay::on) else { return };
    let mut second = scene.relay.replica_on(&scene.internet.host(4));
    for nat in [&scene.home, &scene.street] {
        nat.inside.resolve_relay_to(&[RELAY, "198.18.4.2"]);
    }
    let mut counting = scene.start_counting();
    for replica in [&mut scene.relay, &mut second] {
        await_uplinks(&scene.desk, &["quic", "quic"]);
        replica.kill();
        eprintln!("a replica killed: usable after {:.1?}", counting.catch_up());
        replica.restart();
        await_both_serve(&scene.street.inside, &scene.phone);
    }
}

fn await_both_serve(street: &Host, phone: &Computer) {
    for address in [RELAY, "198.18.4.2"] {
        street.resolve_relay_to(&[address]);
        let lists = || phone.command(&["-m", "desk", "ls"]).output().unwrap().status.success();
        eventually("a replica that serves", || lists().then_some(()));
    }
    street.resolve_relay_to(&[RELAY, "198.18.4.2"]);
}

#[test]
fn a_relay_on_ipv4_and_ipv6_gets_one_uplink_over_whichever_works() {
    let Some(mut scene) = Scene::set(Relay::on) else { return };
    let both = scene.internet.host(4);
    both.resolve_relay_to(&[RELAY, "2001:db8:1::2"]);
    scene.desk.host = Some(both);
    let mut counting = scene.start_counting();
    for _ in 0..2 {
        let was_ipv6 = await_uplinks(&scene.desk, &["quic"])[0].starts_with('[');
        scene.internet.0.block(if was_ipv6 {
            "ip6 saddr 2001:db8:4::2"
        } else {
            "ip saddr 198.18.4.2"
        });
        eprintln!("one family lost: usable after {:.1?}", counting.catch_up());
        assert_ne!(await_uplinks(&scene.desk, &["quic"])[0].starts_with('['), was_ipv6);
        scene.internet.0.unblock();
        counting.catch_up();
    }
    let opened = scene.desk.log().matches("uplink opened").count();
    assert!(opened < 10, "the two addresses replaced each other {opened} times");
}
