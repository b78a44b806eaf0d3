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

const MIB: usize = 1 << 20;

fn begin(wire: &mut Wire, name: &str, size: usize) -> Value {
    wire.request(json!({"type": "upload", "name": name, "size": size}))
}

fn send(wire: &mut Wire, opened: &Value, bytes: &[u8]) {
    wire.send(json!({"frame": 3, "ref": opened["ref"], "data": BASE64_STANDARD.encode(bytes)}));
}

fn upload_id(number: u8) -> String {
    format!("{number:032x}")
}

fn open(wire: &mut Wire, id: u8, size: usize) -> Value {
    wire.request(
        json!({"type": "openUpload", "uploadId": upload_id(id), "name": "a", "size": size}),
    )
}

/// Opens a resumable upload of 8 bytes, and sends the first 4.
fn open_half(wire: &mut Wire, id: u8) -> Value {
    let opened = open(wire, id, 8);
    assert_eq!(opened["seq"], 0);
    send(wire, &opened, b"1234");
    assert_eq!(wire.next_under(&opened)["seq"], 4);
    opened
}

/// Opens that upload again and completes it. Gives the offset that it went on from, and its path.
fn resume(wire: &mut Wire, id: u8) -> (u64, PathBuf) {
    let opened = open(wire, id, 8);
    let seq = opened["seq"].as_u64().unwrap();
    let path = PathBuf::from(send_rest(wire, opened, b"12345678")["path"].as_str().unwrap());
    assert_eq!(fs::read(&path).unwrap(), b"12345678");
    (seq, path)
}

fn crash_and_restart(desk: &Computer, wire: Wire) {
    crate::harness::signal(desk.daemon_pid(), nix::sys::signal::Signal::SIGKILL);
    wire.until_closed();
    eventually("a new daemon", || {
        desk.command(&["up"]).output().unwrap().status.success().then_some(())
    });
}

/// Keeps to the credit, and gives the last message.
fn upload(wire: &mut Wire, name: &str, content: &[u8]) -> Value {
    let opened = begin(wire, name, content.len());
    send_rest(wire, opened, content)
}

/// Sends what the answer `latest` says is missing, and gives the last message.
fn send_rest(wire: &mut Wire, mut latest: Value, content: &[u8]) -> Value {
    let mut sent = latest["seq"].as_u64().unwrap_or(0) as usize;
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

    crash_and_restart(&desk, halfway().0);
    until_empty();
}

#[test]
fn the_limits_of_size_number_room_and_age_hold() {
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

    let opened = open(&mut wire, 1, 3 * MIB);
    assert_eq!(send_rest(&mut wire, opened, &vec![7; 3 * MIB])["code"], "no_space");
    assert_eq!(names(&desk), ["note"]);
    assert_eq!(open(&mut wire, 1, 3 * MIB)["seq"], 0);
}

#[test]
fn a_resumed_upload_has_its_credit_and_its_size_counted_from_the_start_of_the_file() {
    let desk = Computer::up();
    let content = Vec::from_iter((0..750_000_u32).flat_map(u32::to_be_bytes));
    let mut lost = desk.wire();
    let opened = open(&mut lost, 1, content.len());
    for (index, chunk) in content.chunks(50_000).take(30).enumerate() {
        send(&mut lost, &opened, chunk);
        assert_eq!(lost.next_under(&opened)["seq"], (index + 1) * 50_000);
    }
    drop(lost);
    let mut wire = desk.wire();
    let opened = open(&mut wire, 1, content.len());
    assert_eq!([&opened["seq"], &opened["credit"]], [1_500_000, 1_500_000 + MIB]);
    let uploaded = send_rest(&mut wire, opened, &content);
    assert!(fs::read(uploaded["path"].as_str().unwrap()).unwrap() == content);

    open_half(&mut desk.wire(), 2);
    let opened = open(&mut wire, 2, 8);
    send(&mut wire, &opened, b"56789");
    wire.until_closed();
    assert_eq!(resume(&mut desk.wire(), 2).0, 4);
}

#[test]
fn a_channel_that_is_still_open_loses_its_upload_to_the_next() {
    let desk = Computer::up();
    let (mut old, mut new) = (desk.wire(), desk.wire());
    let first = open_half(&mut old, 1);
    assert_eq!(open(&mut new, 1, 9)["code"], "bad_message");
    let second = open(&mut new, 1, 8);
    assert_eq!(old.next_under(&first)["type"], "uploadInterrupted");
    send(&mut old, &first, b"late");
    old.send(json!({"type": "cancel", "ref": first["ref"]}));
    assert_eq!(old.request(json!({"type": "ping"}))["type"], "pong");
    assert_eq!(send_rest(&mut new, second, b"....5678")["type"], "uploaded");
    assert_eq!(fs::read(inbox(&desk).join("a")).unwrap(), b"12345678");
}

#[test]
fn a_finished_upload_is_not_saved_twice_unless_its_file_is_gone() {
    let desk = Computer::up();
    let mut wire = desk.wire();
    let (_, path) = resume(&mut wire, 1);
    assert_eq!(resume(&mut desk.wire(), 1), (8, path.clone()));
    assert_eq!(names(&desk), ["a"]);

    fs::remove_file(&path).unwrap();
    let another = File::create(&path).unwrap();
    another.set_modified(SystemTime::now() + Duration::from_secs(1)).unwrap();
    assert_eq!(resume(&mut wire, 1), (0, inbox(&desk).join("a-2")));
}

#[test]
fn an_upload_id_means_nothing_to_another_device() {
    let (_relay, desk, phone) = paired();
    open_half(&mut phone.wire_to_desk(), 1);
    let mut other = desk.wire();
    assert_eq!(open(&mut other, 1, 8)["seq"], 0);
    other.request(json!({"type": "discardUpload", "uploadId": upload_id(1)}));
    assert_eq!(resume(&mut phone.wire_to_desk(), 1).0, 4);
}

#[test]
fn an_upload_starts_again_after_a_cancel_a_discard_a_deletion_or_a_crash() {
    let desk = Computer::up();
    let until_empty = || eventually("an empty inbox", || names(&desk).is_empty().then_some(()));
    let mut wire = desk.wire();
    let opened = open_half(&mut wire, 1);
    wire.send(json!({"type": "cancel", "ref": opened["ref"]}));
    until_empty();

    open_half(&mut desk.wire(), 1);
    let discard = json!({"type": "discardUpload", "uploadId": upload_id(1)});
    assert_eq!(wire.request(discard)["type"], "ok");
    until_empty();

    open_half(&mut desk.wire(), 1);
    fs::remove_dir_all(inbox(&desk)).unwrap();
    open_half(&mut wire, 1);
    crash_and_restart(&desk, wire);
    assert_eq!(resume(&mut desk.wire(), 1).0, 0);
    assert_eq!(names(&desk), ["a"]);
}

#[test]
fn an_interrupted_upload_gives_up_its_room_and_one_under_way_does_not() {
    let desk = Computer::up();
    let mut wire = desk.wire();
    upload(&mut wire, "kept", b"");
    File::create(inbox(&desk).join("hoard")).unwrap().set_len(1020 * MIB as u64).unwrap();
    let mut lost = desk.wire();
    assert_eq!(open(&mut lost, 1, 3 * MIB)["seq"], 0);
    assert_eq!(open(&mut wire, 2, 3 * MIB)["code"], "no_space");
    drop(lost);
    eventually("room", || (open(&mut wire, 2, 3 * MIB)["seq"] == 0).then_some(()));
}
