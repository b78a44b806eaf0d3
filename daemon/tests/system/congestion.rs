//! A relay without BBR says so in its log and to `transom doctor`, and claims nothing that it can't know.
#![cfg(target_os = "linux")]

use std::{fs, os::unix::fs::PermissionsExt};

use crate::harness::*;

fn warnings(relay: &Relay) -> Vec<&str> {
    let messages = relay.start_log.iter().filter_map(|line| line["message"].as_str());
    messages.filter(|message| message.contains("BBR")).collect()
}

/// The doctor's line on BBR, and the next.
fn verdict(desk: &Computer) -> String {
    let report = String::from_utf8(desk.command(&["doctor"]).output().unwrap().stdout).unwrap();
    assert!(report.contains("ok    Token"), "{report}");
    Vec::from_iter(report.lines().skip_while(|line| !line.contains("BBR")).take(2)).join("\n")
}

fn kernel_has_bbr() -> bool {
    let allowed = fs::read_to_string("/proc/sys/net/ipv4/tcp_allowed_congestion_control");
    allowed.is_ok_and(|names| names.split_whitespace().any(|name| name == "bbr"))
}

#[test]
fn a_missing_module_is_named_until_it_is_loaded() {
    let server = Computer::new();
    let (library, binary) = (server.preloadable("no_bbr"), Relay::binary());
    let script = format!("#!/bin/sh\nLD_PRELOAD={library:?} exec {binary:?} \"$@\"");
    let program = server.write("relay", script);
    fs::set_permissions(&program, PermissionsExt::from_mode(0o755)).unwrap();
    let relay = Relay::start_from(program);
    assert!(matches!(warnings(&relay)[..], [only] if only.contains("modprobe tcp_bbr")));

    let desk = Computer::joined(&relay);
    let said = verdict(&desk);
    assert!(
        said.starts_with("warn") && said.contains("reno") && said.contains("modprobe"),
        "{said}"
    );
    if kernel_has_bbr() {
        fs::write(relay.directory.path().join("bbr-loaded"), "").unwrap();
        assert!(verdict(&desk).starts_with("ok    BBR"));
    }
}

#[test]
fn behind_a_proxy_the_default_counts_and_only_if_the_proxy_is_on_that_host() {
    let Some(internet) = Internet::new() else { return };
    let server = internet.host(1);
    // In the host's own network namespace.
    let set_default =
        |name| server.sh(&format!("echo {name} >/proc/sys/net/ipv4/tcp_congestion_control"));
    let joined = |relay: &Relay, url| {
        let desk = server.computer(relay);
        desk.run(&["join", &relay.invite_at(url)]);
        desk
    };
    set_default("reno");
    let relay = Relay::on_with(&server, "--behind-proxy");
    assert!(matches!(warnings(&relay)[..], [only] if only.contains("tcp_congestion_control=bbr")));
    let desk = joined(&relay, "http://127.0.0.1:8080");
    let said = verdict(&desk);
    assert!(said.starts_with("warn") && said.contains("tcp_congestion_control=bbr"), "{said}");
    if kernel_has_bbr() {
        set_default("bbr");
        assert!(verdict(&desk).starts_with("ok    BBR"));
    }

    set_default("reno");
    let relay = Relay::on_with(&server, "--behind-proxy --listen 198.18.1.2:8090");
    assert!(warnings(&relay).is_empty());
    assert_eq!(verdict(&joined(&relay, "http://198.18.1.2:8090")), "");
}
