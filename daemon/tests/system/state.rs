//! A state directory that is removed or damaged, and a daemon that is out of reach.

use std::fs;

use serde_json::json;

use crate::harness::*;

#[test]
fn a_daemon_stops_when_its_state_directory_is_deleted() {
    let (_relay, desk, phone) = paired();
    let (pid, mut wire) = (desk.daemon_pid(), phone.wire_to_desk());
    let _cleanup = Stray(pid);
    wire.request(json!({"type": "ping"}));
    fs::remove_dir_all(desk.state()).unwrap();
    wire.until_closed();
    eventually("the daemon's end", || (!is_alive(pid)).then_some(()));
}

#[test]
fn a_daemon_whose_directory_was_replaced_stops_and_leaves_the_new_one_alone() {
    let desk = Computer::up();
    let old = Stray(desk.daemon_pid());
    fs::rename(desk.state(), desk.home().join("old")).unwrap();
    desk.run(&["up"]);
    eventually("the old daemon's end", || (!is_alive(old.0)).then_some(()));
    assert_ne!(desk.daemon_pid(), old.0);
}

#[test]
fn a_damaged_record_of_announcements_hides_no_pairing() {
    let (_relay, desk, _phone) = paired();
    let record = desk.state().join("announced.json");
    fs::write(&record, "{").unwrap();
    let mut terminal = Terminal::start(desk.command(&["ls"]), 200, 24);
    assert_eq!(terminal.exit_code(), Some(0));
    assert!(terminal.wait_for("announced.json is damaged").contains("was paired"));
    assert_eq!(fs::read(record).unwrap(), b"{");
}

#[test]
fn a_file_in_the_inboxs_place_is_named_and_left() {
    let desk = Computer::up();
    let inbox = desk.state().join("inbox");
    fs::write(&inbox, "mine").unwrap();
    let refusal = desk.wire().request(json!({"type": "upload", "name": "a", "size": 1}));
    let expected = format!("{}: not a directory", inbox.display());
    assert!(refusal["msg"].as_str().unwrap().contains(&expected), "{refusal}");
    assert_eq!(fs::read(inbox).unwrap(), b"mine");
}

/// A daemon that `down` can no longer find, and that must not outlive a failed test.
struct Stray(u64);

impl Drop for Stray {
    fn drop(&mut self) {
        if is_alive(self.0) {
            signal(self.0, nix::sys::signal::Signal::SIGKILL);
        }
    }
}

#[test]
fn no_command_waits_for_ever_on_a_suspended_daemon() {
    let desk = Computer::up();
    let daemon = Stray(desk.daemon_pid());
    signal(daemon.0, nix::sys::signal::Signal::SIGSTOP);
    let commands = [&["run", "-d", "--", "true"][..], &["status"], &["revoke", "x"], &["down"]];
    let mut running = commands.map(|it| (it, Server::start(&mut desk.command(it))));
    for (arguments, command) in &mut running {
        let status = eventually(&arguments.join(" "), || command.0.try_wait().unwrap());
        assert_eq!(status.code(), Some(1), "{arguments:?}");
    }
}
