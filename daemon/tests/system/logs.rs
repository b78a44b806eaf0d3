//! Both programs with a log or an output that can't be written.

use std::{fs::File, io, net::TcpListener, process::Stdio};

use serde_json::json;

use crate::harness::{Computer, Relay, Server, eventually};

/// Each write to one of these fails: a pipe with no reader and, on Linux, a full device.
fn broken_outputs() -> impl Iterator<Item = Stdio> {
    let full = File::options().write(true).open("/dev/full").map(Stdio::from);
    [io::pipe().unwrap().1.into()].into_iter().chain(full)
}

#[test]
fn a_daemon_that_cannot_log_pairs_serves_and_revokes() {
    let relay = Relay::start();
    for log in broken_outputs() {
        let desk = Computer::trusting(&relay);
        desk.run(&["join", &relay.invite()]);
        let mut daemon = Server::start(desk.command(&["up", "--foreground"]).stderr(log));
        eventually("an answer from the daemon", || {
            assert_eq!(daemon.0.try_wait().unwrap(), None);
            desk.command(&["status"]).output().unwrap().status.success().then_some(())
        });
        let phone = Computer::device_of(&desk, &relay);
        let mut wire = phone.wire_to_desk();
        assert_eq!(wire.request(json!({"type": "ping"}))["type"], "pong");
        desk.run(&["revoke", desk.json(&["devices"])[0]["id"].as_str().unwrap()]);
        wire.until_closed();
        desk.run(&["down"]);
        assert!(daemon.0.wait().unwrap().success());
    }
}

#[test]
fn a_relay_that_cannot_log_serves() {
    for (log, format) in broken_outputs().zip(["json", "text"]) {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
        let url = format!("http://{address}");
        let mut serve = Relay::command();
        serve.args(["serve", "--behind-proxy", "--url", &url, "--listen", &address]);
        serve.args(["--quic-listen", "127.0.0.1:0", "--log-format", format]);
        let mut relay = Server::start(serve.stderr(log));
        let link = Relay::command().args(["invite", "--url", &url]).output().unwrap().stdout;
        let mut desk = Computer::new();
        desk.environment.push(("TRANSOM_TRANSPORT", "ws".into()));
        desk.run(&["join", str::from_utf8(&link).unwrap()]);
        desk.run(&["up"]);
        eventually("an uplink", || {
            assert_eq!(relay.0.try_wait().unwrap(), None);
            (desk.json(&["status"])["uplinks"][0]["state"] == "connected").then_some(())
        });
    }
}

#[test]
fn a_command_that_cannot_say_why_it_failed_still_exits_with_1() {
    let desk = Computer::new();
    let mut invite = Relay::command();
    invite.args(["invite", "--url", "https://relay.example.com", "--secret-file", "/dev/null"]);
    for mut command in [desk.command(&["status"]), invite] {
        for stderr in broken_outputs() {
            assert_eq!(command.stderr(stderr).status().unwrap().code(), Some(1), "{command:?}");
        }
    }
}
