//! Which reads the daemon sends as a zstd stream.

use std::{thread, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use crate::harness::*;

/// The flags of the record that begins a stream, and of the one that ends it.
const BEGINS: u8 = 0x19;
const ENDS: u8 = 0x10;
/// The daemon uses no zstd on a link that is much nearer than this.
const ROUND_TRIP: Duration = Duration::from_millis(12);

fn text() -> Vec<u8> {
    (0..8000).flat_map(|_| hex::encode(transom_pairing::random::<32>()).into_bytes()).collect()
}

/// Receives the start of a read as a distant client would, checks it, and gives the read's ref.
fn read(desk: &Computer, caps: &[&str], request: Value, expected: &[u8]) -> (Raw, Value) {
    let mut raw = Raw::connect(desk);
    raw.send(json!({"type": "hello", "version": 1, "caps": caps}));
    raw.send(request);
    let id = raw.expect("file")["ref"].clone();
    let mut received = Vec::new();
    while received.len() < expected.len() {
        let frame = raw.next().unwrap();
        received.extend(BASE64_STANDARD.decode(frame["data"].as_str().unwrap()).unwrap());
        thread::sleep(ROUND_TRIP);
        raw.acknowledge();
    }
    assert!(received.starts_with(expected));
    (raw, id)
}

#[test]
fn a_long_text_is_one_stream_which_ends_when_the_read_does_or_is_cancelled() {
    let (desk, text) = (Computer::up(), text());
    desk.write("long", text.repeat(20));
    for length in [Some(text.len()), None] {
        let request = json!({"type": "read", "path": "~/long", "length": length});
        let (mut raw, id) = read(&desk, &["deflate", "zstd"], request, &text);
        raw.send(json!({"type": "cancel", "ref": id}));
        let is_ended = (0..10_000).any(|_| {
            raw.send(json!({"type": "ping"}));
            raw.expect("pong");
            raw.flags.contains(&ENDS)
        });
        assert!(raw.flags.contains(&BEGINS) && is_ended);
    }
}

#[test]
fn a_followed_file_a_binary_one_and_an_older_client_get_no_stream() {
    let (desk, text) = (Computer::up(), text());
    let binary = [&[0; 64], &text[..]].concat();
    for (caps, content, follow) in [
        (&["deflate", "zstd"][..], &text, true),
        (&["deflate", "zstd"], &binary, false),
        (&["deflate"], &text, false),
    ] {
        desk.write("file", content);
        let request = json!({"type": "read", "path": "~/file", "raw": true, "follow": follow});
        assert!(
            !read(&desk, caps, request, content).0.flags.contains(&BEGINS),
            "{caps:?} {follow}"
        );
    }
}
