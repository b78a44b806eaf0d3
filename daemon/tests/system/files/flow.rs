//! Reads under back-pressure: chunks, places, cancelling, and files that change meanwhile.

use serde_json::json;

use super::*;
use crate::harness::{Raw, eventually, paired};

/// Opens a read on a channel that acknowledges nothing, so that it soon waits on a full queue.
fn stalled_read(raw: &mut Raw, path: &str) -> Value {
    raw.send(read(path));
    raw.expect("file")
}

/// Acknowledges from now on, and gives the `eof`, which must count what came.
fn drain(raw: &mut Raw) -> Value {
    loop {
        raw.acknowledge();
        let message = raw.next().unwrap();
        if message["type"] == "eof" {
            assert_eq!(message["bytes"], raw.received);
            return message;
        }
    }
}

#[test]
fn an_8_mib_read_arrives_whole_through_the_relay_while_a_session_on_its_channel_floods() {
    let (_relay, desk, phone) = paired();
    let content = numbered_lines(8 * MIB);
    desk.write("big", &content);
    let mut wire = phone.wire_to_desk();
    let flood = wire.spawn("yes flooding");
    wire.output_until(&flood, "flooding");

    let file = wire.request(read("big"));
    assert_ne!(file["ref"], flood["ref"]);
    let (mut bytes, mut floods) = (Vec::new(), 0);
    let eof = loop {
        let line = wire.wait_for(|_| true);
        if line["type"] == "eof" {
            break line;
        } else if line["ref"] == file["ref"] {
            let chunk = Wire::payload(&line);
            assert!(line["frame"] == 2 && chunk.len() <= 32 << 10);
            bytes.extend(chunk);
        } else {
            floods += 1;
        }
    };
    assert_eq!(eof, json!({"type": "eof", "ref": file["ref"], "bytes": 8 * MIB}));
    assert!(bytes == content && floods > 0);
}

#[test]
fn a_third_read_is_busy_until_a_cancel_frees_a_place_even_on_a_full_queue() {
    let desk = Computer::up();
    desk.write("big", numbered_lines(8 * MIB));
    let mut raw = Raw::open(&desk);
    let (first, _second) = (stalled_read(&mut raw, "big"), stalled_read(&mut raw, "big"));
    raw.send(read("big"));
    assert_eq!(raw.expect("error")["code"], "busy");
    assert_eq!(open_files(&desk), 2);

    raw.send(json!({"type": "cancel", "ref": first["ref"]}));
    raw.send(read("gone"));
    assert_eq!(raw.expect("error")["code"], "not_found");
    eventually("one file closed", || (open_files(&desk) == 1).then_some(()));
    assert!(raw.received < 8 * MIB as u64, "the reads never waited");
    drop(raw);
    until_nothing_is_held(&desk);
}

#[test]
fn a_place_is_free_by_the_time_that_its_eof_is_seen() {
    let desk = Computer::up();
    desk.write("small", "x");
    let mut raw = Raw::open(&desk);
    raw.send(with(read("small"), json!({"follow": true})));
    for _ in 0..200 {
        raw.send(read("small"));
        while let message = raw.next().unwrap()
            && message["type"] != "eof"
        {
            assert_ne!(message["type"], "error");
        }
        raw.acknowledge();
    }
    drop(raw);
    until_nothing_is_held(&desk);
}

#[test]
fn a_cancel_is_never_answered_and_touches_nothing_but_its_own_read() {
    let desk = Computer::up();
    desk.write("small", "x");
    let mut wire = desk.wire();
    let (cat, over) = (wire.spawn("cat"), whole(&mut wire, read("small")).file);
    let open = wire.request(with(read("small"), json!({"follow": true})));
    for r#ref in [&json!(999), &cat["ref"], &over["ref"], &open["ref"], &open["ref"]] {
        wire.send(json!({"type": "cancel", "ref": r#ref, "reqId": "cancel"}));
    }
    wire.send(json!({"type": "ping", "reqId": "after"}));
    let answer = wire.wait_for(|line| line["reqId"].is_string() || line["type"] == "error");
    assert_eq!(answer["type"], "pong");
    wire.input(&cat, "alive\r");
    wire.output_until(&cat, "alive");
    until_nothing_is_held(&desk);
}

#[test]
fn a_file_that_grows_or_shrinks_meanwhile_delivers_what_is_there_up_to_the_cap() {
    let desk = Computer::up();
    for (changed_to, bytes, truncated) in
        [(5 * MIB, 5 * MIB, false), (7 * MIB, 7 * MIB, false), (9 * MIB, 8 * MIB, true)]
    {
        let path = desk.write("log", numbered_lines(6 * MIB));
        let mut raw = Raw::open(&desk);
        let file = stalled_read(&mut raw, "log");
        assert!(file["size"] == 6 * MIB && file["truncated"] == false);
        resize(&path, changed_to as u64);
        let eof = drain(&mut raw);
        assert_eq!((&eof["bytes"], eof["truncated"] == true), (&json!(bytes), truncated));
    }
}

#[test]
fn a_file_in_proc_is_read_despite_its_size_and_never_counts_as_unchanged() {
    let desk = Computer::up();
    let mut wire = desk.wire();
    let first = whole(&mut wire, read("/proc/self/status"));
    assert!(first.file["size"] == 0 && first.bytes.starts_with(b"Name:"));
    let again = with(read("/proc/self/status"), json!({"ifNoneMatch": first.file["etag"]}));
    assert!(whole(&mut wire, again).bytes.starts_with(b"Name:"));
}
