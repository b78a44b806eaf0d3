//! Attachments, reads and uploads on one channel: they share its refs, and nothing else.

use serde_json::{Value, json};

use crate::harness::*;

const INPUT: u8 = 1;
const UPLOAD_CHUNK: u8 = 3;

fn send_frame(raw: &mut Raw, kind: u8, opened: &Value, payload: &str) {
    let r#ref = (opened["ref"].as_u64().unwrap() as u32).to_be_bytes();
    raw.send_record(&[&[1, kind], &r#ref[..], payload.as_bytes()].concat());
}

#[test]
fn frames_and_requests_for_another_kind_of_stream_are_ignored() {
    let desk = Computer::up();
    let mut raw = Raw::open(&desk);
    raw.send(json!({"type": "spawn", "cmd": ["sh", "-c", "head -n 1 > ~/typed"]}));
    let attachment = raw.expect("attached");
    raw.send(json!({"type": "upload", "name": "note", "size": 5}));
    let upload = raw.expect("uploading");

    raw.send(json!({"type": "cancel", "ref": attachment["ref"]}));
    raw.send(json!({"type": "detach", "ref": upload["ref"]}));
    send_frame(&mut raw, UPLOAD_CHUNK, &attachment, "wrong");
    send_frame(&mut raw, INPUT, &upload, "wrong");

    send_frame(&mut raw, UPLOAD_CHUNK, &upload, "right");
    let path = raw.expect("uploaded")["path"].take();
    assert_eq!(std::fs::read_to_string(path.as_str().unwrap()).unwrap(), "right");
    send_frame(&mut raw, INPUT, &attachment, "right\n");
    raw.expect("exit");
    assert_eq!(desk.read("typed"), "right\n");
}

#[test]
fn a_read_takes_no_ref_if_it_fails_and_leaves_an_exited_attachment_its_own() {
    let desk = Computer::up();
    let mut wire = desk.wire();
    let attached = wire.spawn("true");
    wire.collect(&attached);
    assert_eq!(wire.request(json!({"type": "read", "path": "note"}))["code"], "not_found");
    desk.write("note", "text");
    let file = wire.request(json!({"type": "read", "path": "note"}));
    assert_eq!([&attached["ref"], &file["ref"]], [1, 2]);
    assert_eq!(wire.request(json!({"type": "close", "ref": attached["ref"]}))["type"], "ok");
}
