//! Starting and stopping the daemon, joining a relay, and its stored files.

use std::{fs, net::TcpListener, os::unix::fs::PermissionsExt, process::Stdio};

use serde_json::json;

use crate::harness::{Computer, Relay, Terminal, eventually, is_alive, skip, stdout_of};

fn wait_for_uplink(desk: &Computer, state: &str) {
    eventually(state, || (desk.json(&["status"])["uplinks"][0]["state"] == state).then_some(()));
}

#[test]
fn with_no_relay_up_prints_a_link_that_works_on_this_computer() {
    let desk = Computer::new();
    let printed = desk.run(&["up"]);
    assert!(printed.contains("transom join") && !printed.contains('█'), "{printed}");
    let link =
        printed.split_whitespace().find(|word| word.starts_with("http://localhost:")).unwrap();

    let device = Computer::new();
    device.run(&["connect", link, "--as", "desk"]);
    assert_eq!(device.json(&["-m", "desk", "ls"]), json!([]));
    let paired = &desk.json(&["devices"])[0];
    assert_eq!(
        paired["expiresAt"].as_u64().unwrap() - paired["pairedAt"].as_u64().unwrap(),
        12 * 3600
    );
    assert!(!desk.log().contains(link.split_once('#').unwrap().1));
}

#[test]
fn ups_at_once_give_one_daemon_and_down_stops_it() {
    let desk = Computer::new();
    let ups = [(); 4].map(|()| desk.command(&["up"]).stdout(Stdio::piped()).spawn().unwrap());
    let printed = ups.map(|up| stdout_of(up.wait_with_output().unwrap()));
    assert_eq!(printed.iter().filter(|text| text.contains("Transom is running")).count(), 1);
    assert!(desk.fail(&["up", "--foreground"]).contains("already running"));

    let pid = desk.daemon_pid();
    desk.run(&["down"]);
    eventually("the daemon's end", || (!is_alive(pid)).then_some(()));
    assert!(desk.fail(&["status"]).contains("transom up"));
    assert!(desk.fail(&["ls"]).contains("transom up"));
}

#[test]
fn join_and_leave_take_effect_on_a_running_daemon() {
    let relay = Relay::start();
    let desk = Computer::trusting(&relay);
    desk.run(&["up"]);
    desk.run(&["join", &format!(" {}\r\n", relay.invite())]);
    wait_for_uplink(&desk, "connected");
    let status = desk.json(&["status"]);
    assert_eq!((&status["relay"], &status["embedded"]), (&json!(relay.url()), &json!(false)));
    assert_eq!(status["uplinks"][0]["transport"], "quic");

    let phone = Computer::device_of(&desk, &relay);
    desk.run(&["leave"]);
    assert_eq!(desk.json(&["status"])["embedded"], true);
    eventually("offline", || phone.fail(&["-m", "desk", "ls"]).contains("offline").then_some(()));
}

#[cfg(target_os = "linux")]
#[test]
fn once_joined_it_listens_on_no_tcp_port() {
    let relay = Relay::start();
    let desk = Computer::trusting(&relay);
    desk.run(&["up"]);
    let pid = desk.daemon_pid();
    let is_listening = || {
        let own = fs::read_dir(format!("/proc/{pid}/fd")).unwrap().flatten();
        let own: Vec<_> = own.filter_map(|entry| fs::read_link(entry.path()).ok()).collect();
        let tables = ["tcp", "tcp6"].map(|name| fs::read_to_string(format!("/proc/net/{name}")));
        tables.iter().flatten().flat_map(|table| table.lines()).any(|row| {
            let fields: Vec<_> = row.split_whitespace().collect();
            fields[3] == "0A" && own.contains(&format!("socket:[{}]", fields[9]).into())
        })
    };
    eventually("the embedded relay's port", || is_listening().then_some(()));
    desk.run(&["join", &relay.invite()]);
    eventually("no listening port", || (!is_listening()).then_some(()));
}

#[test]
fn no_code_is_shown_while_the_relay_is_out_of_reach() {
    let relay = Relay::start();
    let (desk, link) = (Computer::new(), relay.invite());
    let mut other_secret = Relay::command();
    other_secret.env("TRANSOM_RELAY_SECRET", "the secret of some other relay");
    other_secret.args([
        "invite",
        "--url",
        &relay.url(),
        "--quic-port",
        &relay.udp.port().to_string(),
    ]);
    let wrong = stdout_of(other_secret.output().unwrap());
    assert_ne!(wrong.trim(), link);
    desk.run(&["join", &wrong]);
    assert!(desk.fail(&["pair"]).contains("isn't connected to the relay"));
}

#[test]
fn a_busy_port_is_refused_and_not_remembered() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let (desk, port) = (Computer::new(), taken.local_addr().unwrap().port().to_string());
    assert!(desk.fail(&["up", "--port", &port]).contains(&port));
    desk.run(&["up"]);
}

#[test]
fn no_link_names_a_port_that_another_program_has_on_ipv6() {
    let Ok(taken) = TcpListener::bind("[::1]:0") else {
        return skip("this machine has no IPv6");
    };
    let (desk, port) = (Computer::new(), taken.local_addr().unwrap().port());
    assert!(desk.fail(&["up", "--port", &port.to_string()]).contains(&port.to_string()));
    desk.write("../state/settings.json", json!({"version": 1, "lastPort": port}).to_string());
    desk.run(&["up"]);
    assert!(!desk.pairing_link().contains(&format!(":{port}/")));
}

#[test]
fn a_large_log_is_set_aside_also_when_a_service_manager_holds_it_open() {
    let desk = Computer::new();
    let log = desk.write("../state/daemon.log", "old\n".repeat(2 << 20));
    let held = fs::File::options().append(true).open(&log).unwrap();
    let mut daemon = desk.command(&["up", "--foreground"]).stderr(held).spawn().unwrap();
    eventually("a new log", || (1..1 << 20).contains(&desk.log().len()).then_some(()));
    assert!(!desk.log().contains("old\n"));
    assert_eq!(fs::metadata(log.with_extension("log.old")).unwrap().len(), 8 << 20);
    eventually("its end", || desk.run(&["down"]).contains("stopped").then_some(()));
    daemon.wait().unwrap();
}

#[test]
fn a_link_is_asked_for_on_a_terminal_and_taken_at_enter() {
    let (relay, desk) = (Relay::start(), Computer::new());
    let mut terminal = Terminal::start(desk.command(&["join", "-"]), 200, 24);
    terminal.wait_for("Paste the link");
    terminal.type_in(&format!("{}\r", relay.invite()));
    assert_eq!(terminal.exit_code(), Some(0));
}

#[test]
fn stored_files_are_private_and_a_damaged_one_is_reported_and_kept() {
    let desk = Computer::up();
    let machine = desk.json(&["status"])["machineId"].clone();
    desk.run(&["down"]);
    let identity = desk.state().join("identity.json");
    for (path, mode) in [(&identity, 0o600), (&desk.state().join("run"), 0o700)] {
        assert_eq!(fs::metadata(path).unwrap().permissions().mode() & 0o777, mode);
    }
    let whole = fs::read(&identity).unwrap();
    fs::write(&identity, &whole[..60]).unwrap();
    assert!(desk.fail(&["up"]).contains("identity.json is damaged"));
    assert_eq!(fs::read(&identity).unwrap(), whole[..60]);
    fs::write(&identity, "{}").unwrap();
    assert!(
        desk.fail(&["up"])
            .contains(r#"identity.json lacks its format version; add `"version": 1`"#)
    );
    fs::write(&identity, whole).unwrap();
    desk.run(&["up"]);
    assert_eq!(desk.json(&["status"])["machineId"], machine);
}

#[test]
fn a_state_directory_too_long_for_a_socket_still_works() {
    let mut desk = Computer::new();
    let state = desk.home().join("long-".repeat(40));
    desk.environment.push(("TRANSOM_HOME", state.clone().into()));
    let id = desk.start("echo ready; read x");
    eventually("output", || desk.run(&["peek", &id]).contains("ready").then_some(()));
    let socket = desk.json(&["status"])["startSocket"].as_str().unwrap().to_owned();
    assert!(socket.len() < 100 && state.join("run/start.sock").exists());
    let link = std::path::Path::new(&socket).parent().unwrap().to_owned();
    drop(desk);
    fs::remove_file(link).unwrap();
}

#[test]
fn bad_flags_and_links_get_a_sentence() {
    let desk = Computer::new();
    for (arguments, cause) in [
        (&["join", "https://relay.test/pair#1.abc"][..], "link"),
        (&["connect", "https://relay.test/pair#1.abc", "--as", "x"], "cut short"),
        (&["-m", "nowhere", "ls"], "transom connect"),
        (&["-m", "../x", "ls"], "machine's name"),
        (&["-m", "x", "up"], "-m"),
        (&["up", "--port", "70000"], "70000"),
        (&["run", "--max-runtime", "31d", "true"], "30 days"),
        (&["revoke", "nobody"], "no device"),
    ] {
        let complaint = desk.fail(arguments);
        assert!(complaint.contains(cause), "{arguments:?}: {complaint}");
    }
    assert!(desk.run(&["completions", "bash"]).contains("--max-runtime"));
}
