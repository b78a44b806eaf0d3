//! A file system that hangs, fails or changes under the daemon's hands.

use serde_json::json;

use super::*;
use crate::harness::eventually;

#[test]
fn a_dead_mount_stalls_its_own_requests_and_nothing_else() {
    let desk = Computer::up_with_faults();
    desk.write("fine", "fine");
    let mut wire = desk.wire();
    // More than a shared pool has threads, and as many again about one path.
    for n in 0..600 {
        wire.send(json!({"type": "stat", "paths": [format!("dead-mount/{n}")]}));
        wire.send(json!({"type": "stat", "paths": ["dead-mount/same"]}));
    }
    wire.send(read("dead-mount/file"));
    eventually("the pile-up", || (file_threads(&desk) > 600).then_some(()));

    assert_eq!(whole(&mut wire, read("fine")).bytes, b"fine");
    assert_eq!(wire.request(json!({"type": "stat", "paths": ["fine"]}))["entries"][0]["size"], 4);
    let session = wire.spawn("echo alive");
    wire.output_until(&session, "alive");
    assert_eq!(wire.request(json!({"type": "close", "id": session["id"]}))["type"], "ok");
    assert!(file_threads(&desk) < 620);
    desk.run(&["down"]);
}

#[test]
fn a_search_that_steps_into_a_dead_mount_still_answers() {
    let desk = Computer::up_with_faults();
    desk.write("dead-mount/wanted.rs", "");
    let search = json!({"type": "locate", "paths": ["wanted.rs"], "search": true});
    assert_eq!(desk.wire().request(search)["complete"], false);
}

#[test]
fn a_name_that_is_swapped_for_a_fifo_after_its_stat_is_refused_without_a_hang() {
    let desk = Computer::up_with_faults();
    desk.write("swapped", "a file, so far");
    assert_eq!(refusal(&mut desk.wire(), read("swapped")), "unsupported");
    assert_eq!(open_files(&desk), 0);
}

#[test]
fn a_read_that_fails_part_way_never_looks_whole() {
    let desk = Computer::up_with_faults();
    let content = numbered_lines(MIB);
    desk.write("bad-sector", &content);
    let Whole { bytes, eof, .. } = whole(&mut desk.wire(), read("bad-sector"));
    assert!(bytes == content[..100_000]);
    assert!(eof["error"].as_str().unwrap().contains("I/O error"), "{eof}");
    assert!(desk.fail(&["cat", "bad-sector"]).contains("cut off after 100000 bytes"));
    let (found, eof) = events(&mut desk.wire(), search("bad-sector", "absent"));
    assert!(found.iter().all(|event| event["type"] != "searched") && eof["error"].is_string());
}
