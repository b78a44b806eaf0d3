//! Uploads into the inbox.

use std::{
    fs::{self, File},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use crate::harness::{Computer, Wire, eventually, paired};

fn begin(wire: &mut Wire, name: &str, size: usize) -> Value {
    wire.request(json!({"type": "upload", "name": name, "size": size}))
}

fn send(wire: &mut Wire, opened: &Value, bytes: &[u8]) {
    wire.send(json!({"frame": 3, "ref": opened["ref"], "data": BASE64_STANDARD.encode(bytes)}));
}

/// Keeps to the credit, and gives the last message.
fn upload(wire: &mut Wire, name: &str, content: &[u8]) -> Value {
    let mut latest = begin(wire, name, content.len());
    let mut sent = 0;
    while let Some(credit) = latest["credit"].as_u64() {
        for chunk in content[sent..content.len().min(credit as usize)].chunks(32 << 10) {
            send(wire, &latest, chunk);
            sent += chunk.len();
        }
        latest = wire.next_under(&latest);
    }
    latest
}

fn inbox(desk: &Computer) -> PathBuf {
    desk.state().join("inbox")
}

fn names(desk: &Computer) -> Vec<String> {
    let entries = fs::read_dir(inbox(desk)).unwrap();
    let mut names =
        Vec::from_iter(entries.map(|it| it.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

#[test]
fn a_file_arrives_whole_and_private_through_the_relay() {
    let (_relay, desk, phone) = paired();
    let content = Vec::from_iter((0..750_000_u32).flat_map(u32::to_be_bytes));
    let uploaded = upload(&mut phone.wire_to_desk(), "IMG 1.jpg", &content);
    let path = Path::new(uploaded["path"].as_str().unwrap());
    assert_eq!(path, inbox(&desk).join("IMG-1.jpg"));
    assert!(fs::read(path).unwrap() == content);
    assert_eq!([path, &inbox(&desk)].map(|it| it.metadata().unwrap().mode() & 0o077), [0, 0]);
}

#[test]
fn the_sender_chooses_no_directory_and_overwrites_nothing() {
    let desk = Computer::up();
    let mut wire = desk.wire();
    for (name, content) in
        [("a.txt", "first"), ("../a.txt", "second"), ("/tmp/a.txt", ""), ("", "")]
    {
        assert_eq!(upload(&mut wire, name, content.as_bytes())["type"], "uploaded");
    }
    assert_eq!(names(&desk), ["a-2.txt", "a-3.txt", "a.txt", "upload"]);
    assert_eq!(fs::read(inbox(&desk).join("a.txt")).unwrap(), b"first");
}

#[test]
fn nothing_is_left_after_a_cancel_a_lost_channel_an_overrun_or_a_crash() {
    let desk = Computer::up();
    let halfway = || {
        let mut wire = desk.wire();
        let opened = begin(&mut wire, "half", 8);
        send(&mut wire, &opened, b"1234");
        assert_eq!(wire.next_under(&opened)["seq"], 4);
        assert!(names(&desk).iter().all(|name| name.starts_with('.')));
        (wire, opened)
    };
    let until_empty = || eventually("an empty inbox", || names(&desk).is_empty().then_some(()));

    let (mut wire, opened) = halfway();
    wire.send(json!({"type": "cancel", "ref": opened["ref"]}));
    send(&mut wire, &opened, b"5678");
    assert_eq!(wire.request(json!({"type": "ping"}))["type"], "pong");
    until_empty();
    drop(halfway());
    until_empty();
    let (mut wire, opened) = halfway();
    send(&mut wire, &opened, b"56789");
    wire.until_closed();
    until_empty();

    let (wire, _) = halfway();
    crate::harness::signal(desk.daemon_pid(), nix::sys::signal::Signal::SIGKILL);
    wire.until_closed();
    eventually("a new daemon", || {
        desk.command(&["up"]).output().unwrap().status.success().then_some(())
    });
    until_empty();
}

#[test]
fn the_limits_of_size_number_room_and_age_hold() {
    const MIB: usize = 1 << 20;

    let desk = Computer::up();
    let mut wire = desk.wire();
    assert_eq!(begin(&mut wire, "huge", 256 * MIB + 1)["code"], "too_large");
    upload(&mut wire, "kept", b"");
    let hoard = File::create(inbox(&desk).join("hoard")).unwrap();
    hoard.set_len(1020 * MIB as u64).unwrap();
    assert_eq!(begin(&mut wire, "fits", 3 * MIB)["type"], "uploading");
    assert_eq!(begin(&mut wire, "no longer fits", 3 * MIB)["code"], "no_space");

    hoard.set_modified(SystemTime::now() - Duration::from_secs(8 * 24 * 3600)).unwrap();
    assert_eq!(begin(&mut wire, "fits now", 3 * MIB)["type"], "uploading");
    assert_eq!(names(&desk)[2..], ["kept"]);
    assert_eq!(begin(&mut wire, "third", 1)["code"], "busy");
}

#[test]
#[cfg(target_os = "linux")]
fn a_disk_that_fills_up_is_named_and_the_channel_lives_on() {
    let desk = Computer::up_with_faults();
    let mut wire = desk.wire();
    let failed = upload(&mut wire, "video", &vec![7; 3 << 20]);
    assert_eq!([&failed["type"], &failed["code"]], ["uploadFailed", "no_space"]);
    assert!(failed["msg"].as_str().unwrap().contains("disk is full") && names(&desk).is_empty());
    assert_eq!(upload(&mut wire, "note", b"small")["type"], "uploaded");
}
