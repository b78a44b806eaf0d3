//! `transom doctor`, with each thing that it checks broken in turn.

use transom_spec::relay::{JoinLink, Token};

use crate::{harness::*, networks::await_uplinks};

/// Checks the exit status, and that the report has each of `expected`.
#[track_caller]
pub fn assert_reports(desk: &Computer, passes: bool, expected: &[&str]) {
    let output = desk.command(&["doctor"]).output().unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some((!passes).into()), "{report}");
    for text in expected {
        assert!(report.contains(text), "no {text:?} in:\n{report}");
    }
}

#[test]
fn all_is_well_and_the_check_disturbs_nothing() {
    let relay = Relay::start();
    let mut desk = Computer::trusting(&relay);
    assert_reports(
        &desk,
        false,
        &["warn  Relay", "`transom join`", "FAIL  Uplink", "`transom up`"],
    );
    desk.environment.push(("TRANSOM_TRANSPORT", "quic".into()));
    desk.run(&["join", &relay.invite()]);
    desk.run(&["up"]);
    await_uplinks(&desk, &["quic"]);
    let checks = ["DNS", "TLS", "WebSocket", "UDP", "Token", "Uplink", "Versions", "App"]
        .map(|it| format!("ok    {it}"));
    assert_reports(&desk, true, &checks.each_ref().map(String::as_str));
    assert_reports(&desk, true, &["warn  Preview", "--preview-port 8443"]);
    assert!(!desk.log().contains("uplink lost"));
}

#[test]
fn a_preview_port_behind_a_firewall_is_named() {
    let Some(internet) = Internet::new() else { return };
    let server = internet.host(1);
    let relay = Relay::on_with(&server, "--cert cert.pem --key key.pem --preview-port 8443");
    let home = internet.host(2);
    home.resolve_relay_to(&["198.18.1.2"]);
    let desk = home.computer(&relay);
    desk.run(&["join", &relay.invite()]);
    desk.run(&["up"]);
    await_uplinks(&desk, &["quic"]);
    assert_reports(&desk, true, &["ok    Preview", ":8443"]);
    server.sh("nft 'add table inet t; add chain inet t c { type filter hook input priority 0; }; \
        add rule inet t c tcp dport 8443 reject'");
    assert_reports(&desk, true, &["warn  Preview", "Open TCP port 8443"]);
}

#[test]
fn each_failure_is_named_with_its_fix() {
    let mut relay = Relay::start();
    let mut desk = Computer::joined(&relay);
    let link: JoinLink = relay.invite().parse().unwrap();
    let join = |link: JoinLink| desk.command(&["join", &link.to_string()]).output().unwrap();

    join(JoinLink { token: Token::new([0; 32]), ..link.clone() });
    assert_reports(
        &desk,
        false,
        &["ok    TLS", "FAIL  Token", "transom-relay invite", "FAIL  Uplink"],
    );

    let deaf = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    let quic_port = deaf.local_addr().unwrap().port();
    join(JoinLink { quic_port, ..link.clone() });
    await_uplinks(&desk, &["ws"]);
    assert_reports(
        &desk,
        true,
        &["warn  UDP", &format!("open UDP port {quic_port}"), "ok    Token"],
    );

    join(link);
    desk.environment.clear();
    assert_reports(&desk, false, &["FAIL  TLS", "SSL_CERT_FILE", "ok    UDP"]);

    relay.kill();
    assert_reports(&desk, false, &["FAIL  TLS", "Start the relay", "FAIL  UDP"]);
}

#[test]
fn a_transport_that_does_not_exist_is_named() {
    let mut desk = Computer::new();
    desk.environment.push(("TRANSOM_TRANSPORT", "pigeon".into()));
    assert!(desk.fail(&["up"]).contains("must be quic or ws"));
}
