//! A holder that is stopped, busy or out of reach holds up nothing, and can still be closed.

use std::fs;

use nix::sys::signal::Signal;
use serde_json::json;

use crate::harness::*;

/// Runs `transom`, which must end by itself, and gives its status and its complaint.
fn within_deadline(desk: &Computer, arguments: &[&str]) -> (bool, String) {
    let mut command = desk.command(arguments);
    let mut child = Server::start(command.stderr(std::process::Stdio::piped()));
    let status = eventually("the command's end", || child.0.try_wait().unwrap());
    (status.success(), std::io::read_to_string(child.0.stderr.take().unwrap()).unwrap())
}

fn cannot_be_seen_but_can_be_closed(desk: &Computer, id: &str, cause: &str) {
    let pid = desk.session(id)["pid"].as_u64().unwrap();
    let (is_seen, complaint) = within_deadline(desk, &["peek", id]);
    assert!(!is_seen && complaint.contains(cause), "{complaint}");
    assert_eq!(within_deadline(desk, &["kill", id]), (true, String::new()));
    assert!(desk.session(id).is_null() && !is_alive(pid));
}

#[test]
fn a_stopped_holder_is_an_error_and_can_be_closed() {
    let desk = Computer::up();
    let id = desk.start("sleep 600");
    signal(desk.holder_pid(&id), Signal::SIGSTOP);
    cannot_be_seen_but_can_be_closed(&desk, &id, "doesn't answer");
}

#[test]
fn a_holder_without_its_socket_is_an_error_and_can_be_closed() {
    let desk = Computer::up();
    let id = desk.start("sleep 600");
    fs::remove_file(desk.state().join(format!("run/{id}.sock"))).unwrap();
    cannot_be_seen_but_can_be_closed(&desk, &id, ".sock, is gone");
}

#[test]
fn a_deleted_socket_is_back_for_the_next_daemon() {
    let desk = Computer::up();
    let id = desk.start("echo still here; sleep 600");
    let socket = desk.state().join(format!("run/{id}.sock"));
    fs::remove_file(&socket).unwrap();
    desk.run(&["down"]);
    eventually("the socket", || socket.exists().then_some(()));
    desk.run(&["up"]);
    desk.wait_for_screen(&id, "still here");
}

#[test]
fn the_costliest_flood_on_the_largest_screen_is_attached_and_closed() {
    let desk = Computer::up();
    desk.write("flood", "\x1b#8\x1bc".repeat(1 << 20));
    let spawn = json!({"type": "spawn", "cmd": ["cat", "flood"], "cols": 500, "rows": 500});
    let spawned = desk.wire().request(spawn);
    let id = spawned["id"].as_str().expect("`attached`");
    // The first daemon may have reached the holder before the flood did. This one can't have.
    desk.run(&["down"]);
    desk.run(&["up"]);
    let attached = desk.wire().request(json!({"type": "attach", "id": id}));
    assert_eq!(attached["type"], "attached", "{attached}");
    desk.run(&["kill", id]);
}

#[test]
fn a_lost_session_gives_the_snapshot_that_it_promises_and_wipes_no_screen() {
    let desk = Computer::up();
    let id = desk.start("sleep 600");
    signal(desk.holder_pid(&id), Signal::SIGKILL);
    eventually("the loss", || (desk.session(&id)["exit"]["reason"] == "lost").then_some(()));
    let mut wire = desk.wire();
    let fresh = wire.request(json!({"type": "attach", "id": id}));
    assert_eq!(fresh["snapshot"], true);
    assert_eq!(wire.next_under(&fresh)["type"], "snapshotBegin");
    assert_eq!(wire.collect(&fresh).1["reason"], "lost");

    let returning = wire.request(json!({"type": "attach", "id": id, "lastSeq": 40}));
    assert_eq!(returning["snapshot"], false);
    assert_eq!(wire.next_under(&returning)["reason"], "lost");
}

#[cfg(target_os = "linux")]
#[test]
fn a_session_is_followed_once_the_daemon_has_descriptors_again() {
    let desk = Computer::up_with_faults();
    let mut wire = desk.wire();
    // While this file exists, the daemon has no descriptor for a connection to a holder.
    let shortage = desk.write("no-descriptors", "");
    wire.send(json!({"type": "spawn", "cmd": ["sh", "-c", "read x; exit 7"], "reqId": "a"}));
    eventually("the failure", || desk.log().contains("Too many open files").then_some(()));
    fs::remove_file(shortage).unwrap();
    let attached = wire.wait_for(|answer| answer["reqId"] == "a");
    assert_eq!(attached["type"], "attached", "{attached}");
    wire.input(&attached, "\r");
    let id = attached["id"].as_str().unwrap();
    eventually("the exit", || (desk.session(id)["exit"]["code"] == 7).then_some(()));
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_pseudo_terminal_left_a_start_says_so() {
    let one_terminal = "mount -t devpts -o newinstance,max=1 devpts /dev/pts && mount --bind /dev/pts/ptmx /dev/ptmx";
    if !is_available(&["unshare", "--mount", "sh", "-c", one_terminal]) {
        return;
    }
    let desk = Computer::new();
    let script = format!("{one_terminal} && transom up");
    stdout_of(desk.program("unshare").args(["--mount", "sh", "-c", &script]).output().unwrap());
    desk.start("sleep 600");
    let complaint = desk.fail(&["run", "-d", "true"]);
    assert!(complaint.contains("no pseudo-terminal left"), "{complaint}");
}
