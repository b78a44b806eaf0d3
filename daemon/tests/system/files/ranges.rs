//! Parts of files, conditions on them, and following.

use std::fs;

use serde_json::json;

use super::*;

/// What arrives under a read's ref, with `|` for a reset, until that is as long as `expected`.
#[track_caller]
fn expect_followed(wire: &mut Wire, file: &Value, expected: &str) {
    let mut seen = Vec::new();
    while seen.len() < expected.len() {
        let line = wire.next_under(file);
        seen.extend(if line["type"] == "reset" { b"|".into() } else { Wire::payload(&line) });
    }
    assert_eq!(String::from_utf8(seen).unwrap(), expected);
}

#[test]
fn a_range_is_clamped_to_the_file_and_is_not_truncation() {
    let desk = Computer::up();
    desk.write("digits", "0123456789");
    let mut wire = desk.wire();
    for (range, offset, expected) in [
        (json!({"offset": 2, "length": 3}), 2, "234"),
        (json!({"offset": -3}), 7, "789"),
        (json!({"offset": i64::MIN, "length": u64::MAX}), 0, "0123456789"),
        (json!({"offset": i64::MAX}), 10, ""),
        (json!({"length": 0}), 0, ""),
        (json!({"length": 4, "follow": true}), 0, "0123"),
    ] {
        let Whole { file, bytes, eof } = whole(&mut wire, with(read("digits"), range));
        assert_eq!((&file["offset"], &bytes[..]), (&json!(offset), expected.as_bytes()));
        assert!(file["truncated"] == false && eof["truncated"].is_null());
    }
}

#[test]
fn a_log_of_2_gb_opens_at_its_end_and_pages_back_even_if_it_begins_with_a_hole() {
    const HOLE: u64 = 2_000_000_000;

    let desk = Computer::up();
    let mut wire = desk.wire();
    let tail = numbered_lines(MIB);
    for head in [numbered_lines(64 << 10), Vec::new()] {
        let path = desk.write("log", head);
        resize(&path, HOLE);
        append(&path, &tail);
        let last = whole(&mut wire, with(read("log"), json!({"offset": -1000})));
        assert!(last.file["size"] == HOLE + MIB as u64 && last.bytes == tail[MIB - 1000..]);
        let page = json!({"offset": HOLE, "length": 5000, "ifRange": last.file["etag"]});
        assert!(whole(&mut wire, with(read("log"), page)).bytes == tail[..5000]);
    }
}

#[test]
fn an_etag_saves_the_content_or_resumes_it_until_the_file_changes() {
    let desk = Computer::up();
    let path = desk.write("note", "first draft");
    let mut wire = desk.wire();
    let etag = whole(&mut wire, read("note")).file["etag"].take();
    let reopen = with(read("note"), json!({"ifNoneMatch": etag}));
    let resume = with(read("note"), json!({"ifRange": etag, "offset": 6}));

    let same = whole(&mut wire, reopen.clone());
    assert!(same.file["unchanged"] == true && same.bytes.is_empty());
    assert_eq!(whole(&mut wire, resume.clone()).bytes, b"draft");
    // The same size and inode, within the same second.
    let modified = path.metadata().unwrap().modified().unwrap();
    fs::write(&path, "later draft").unwrap();
    File::open(&path)
        .unwrap()
        .set_modified(modified + std::time::Duration::from_micros(1))
        .unwrap();
    for request in [reopen, resume] {
        let Whole { file, bytes, .. } = whole(&mut wire, request);
        assert!(file["offset"] == 0 && file["unchanged"].is_null() && bytes == b"later draft");
    }
}

#[test]
fn following_goes_on_through_growth_truncation_rewriting_and_rotation() {
    let desk = Computer::up();
    let log = desk.write("log", "old\nnew\n");
    let mut wire = desk.wire();
    let file = wire.request(with(read("log"), json!({"offset": -4, "follow": true})));
    expect_followed(&mut wire, &file, "new\n");
    append(&log, b"grown\n");
    expect_followed(&mut wire, &file, "grown\n");

    resize(&log, 0);
    expect_followed(&mut wire, &file, "|");
    append(&log, b"short\n");
    expect_followed(&mut wire, &file, "short\n");
    // As if it had been truncated, and had outgrown its old size between two looks.
    File::options().write(true).open(&log).unwrap().write_all_at(b"much longer\n", 0).unwrap();
    expect_followed(&mut wire, &file, "|much longer\n");

    let rotated = desk.home().join("log.1");
    fs::rename(&log, &rotated).unwrap();
    append(&rotated, b"last words\n");
    desk.write("log", "fresh\n");
    expect_followed(&mut wire, &file, "last words\n|fresh\n");
}
