//! What a channel does with messages that break the protocol.

use std::{io::Write, process::Stdio};

use serde_json::{Value, json};

use crate::harness::{Computer, Raw, eventually, paired, stdout_of};

#[test]
fn a_message_that_is_not_understood_is_refused_and_the_channel_lives() {
    let desk = Computer::up();
    let mut raw = Raw::open(&desk);
    for record in [&b"{"[..], b"", b"[]", b"\xff", br#"{"type":"resize","ref":-1}"#] {
        raw.send_record(&[&[0], record].concat());
        assert_eq!(raw.expect("error")["code"], "bad_message");
    }
    for message in [
        json!({"type": "dance", "reqId": "r"}),
        json!({"type": "hello", "version": 1, "reqId": "r"}),
        json!({"type": "spawn", "cols": 0, "rows": 5, "reqId": "r"}),
        json!({"type": "signal", "id": "x", "sig": "SIGNONE", "reqId": "r"}),
    ] {
        raw.send(message);
        let error = raw.expect("error");
        assert_eq!((&error["code"], &error["reqId"]), (&json!("bad_message"), &json!("r")));
    }
    raw.send(json!({"type": "attach", "id": "../../x"}));
    assert_eq!(raw.expect("error")["code"], "not_found");
    raw.send(json!({"type": "ping", "fromTheFuture": true}));
    raw.expect("pong");
}

#[test]
fn a_broken_record_or_frame_closes_only_its_own_channel_and_says_why() {
    let desk = Computer::up();
    let mut bystander = desk.wire();
    let cat = bystander.spawn("cat");
    let fragment = [&[2][..], &[b' '; 65_000]].concat();
    for (records, cause) in [
        (vec![&b""[..]], "no flags"),
        (vec![b"\x08{}"], "unknown flags"),
        (vec![b"\x01\x01"], "shorter"),
        (vec![b"\x01\x09\0\0\0\x01"], "unknown type"),
        (vec![b"\x01\x02\0\0\0\x01x"], "wrong direction"),
        (vec![b"\x05\xff\xff"], "inflate"),
        (vec![b"\x18\x28\xb5\x2f\xfd\0\0\x10\0\0{}"], "unknown flags"),
        (vec![b"\x10"], "unknown flags"),
        (vec![b"\0{\"type\":\"ack\",\"bytes\":1}"], "more than was sent"),
        (vec![&fragment[..]; 17], "1 MiB"),
    ] {
        let mut raw = Raw::open(&desk);
        records.iter().for_each(|record| raw.send_record(record));
        let error = raw.expect("error");
        assert!(error["msg"].as_str().unwrap().contains(cause), "{error}");
        assert_eq!(raw.next(), None);
    }
    bystander.input(&cat, "unharmed\r");
    bystander.output_until(&cat, "unharmed");
}

#[test]
fn versions_are_negotiated() {
    let desk = Computer::up();
    let greet = |message| {
        let mut raw = Raw::connect(&desk);
        raw.send(message);
        raw.next().unwrap()
    };
    assert_eq!(greet(json!({"type": "hello", "version": 9, "caps": ["later"]}))["version"], 1);
    assert_eq!(greet(json!({"type": "hello", "version": 0}))["code"], "version");
    assert_eq!(greet(json!({"type": "list"}))["code"], "bad_message");
}

#[test]
fn input_beyond_the_credit_closes_the_channel() {
    let desk = Computer::up();
    let mut raw = Raw::open(&desk);
    raw.send(json!({"type": "spawn", "cmd": ["sh", "-c", "stty raw -echo; echo deaf; sleep 600"]}));
    raw.expect("attached");
    raw.next();
    for _ in 0..8 {
        raw.send_record(&[&b"\x01\x01\0\0\0\x01"[..], &[b'x'; 60_000]].concat());
    }
    assert!(raw.expect("error")["msg"].as_str().unwrap().contains("credit"));
}

#[test]
fn a_message_of_many_noise_records_crosses_the_relay_both_ways() {
    let (_relay, _desk, phone) = paired();
    let (mut wire, id) = (phone.wire_to_desk(), "r".repeat(1_000_000));
    wire.send(json!({"type": "ping", "reqId": id}));
    assert!(wire.wait_for(|answer| answer["type"] == "pong")["reqId"] == id);
    wire.send(json!({"frame": 0, "ref": 1, "data": ""}));
    assert_eq!(wire.until_closed().last().unwrap()["code"], "bad_message");
}

#[test]
fn wire_answers_a_piped_script_however_it_was_saved() {
    let desk = Computer::up();
    let mut wire =
        desk.command(&["wire"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let script = "\u{feff}{\"type\":\"list\"}\r\n\r\nnot json\r\n {\"type\":\"ping\",\"reqId\":5} ";
    wire.stdin.take().unwrap().write_all(script.as_bytes()).unwrap();
    let printed = stdout_of(wire.wait_with_output().unwrap());
    let mut lines: Vec<Value> =
        printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    lines.sort_by_key(|line| line["type"].to_string());
    assert_eq!(lines[0]["code"], "bad_message");
    assert_eq!(
        lines[1..],
        [json!({"type": "pong", "reqId": 5}), json!({"type": "sessions", "sessions": []})]
    );
}

#[test]
fn wire_tells_the_answers_to_requests_without_ids_apart() {
    let desk = Computer::up();
    desk.write("log", "text");
    let mut wire =
        desk.command(&["wire"]).stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    let script = format!(
        "{}\n{}\n",
        json!({"type": "list"}),
        json!({"type": "read", "path": "log", "follow": true})
    );
    wire.stdin.take().unwrap().write_all(script.as_bytes()).unwrap();
    assert!(eventually("its end", || wire.try_wait().unwrap()).success());
}
