//! Searches of the contents of a file and of a project.

use std::fs;

use super::*;

/// Each line as `grep -n` prints it, and each file as its name and count.
fn printed(events: &[Value]) -> Vec<String> {
    let print = |event: &Value| match event["type"].as_str()? {
        "file" => Some(format!("{} ({})", event["path"].as_str()?, event["total"])),
        "line" => {
            let mark = if event["matches"] == json!([]) { '-' } else { ':' };
            Some(format!("{}{mark}{}", event["line"], event["text"].as_str()?.trim_end()))
        }
        "reset" => Some("reset".into()),
        _ => None,
    };
    events.iter().filter_map(print).collect()
}

/// The events of an open search, up to the first `searched` with this total.
fn until_searched(wire: &mut Wire, searching: &Value, total: u64) -> Vec<Value> {
    let mut events: Vec<Value> = Vec::new();
    while events.last().is_none_or(|last| last["type"] != "searched" || last["total"] != total) {
        let bytes = Wire::payload(&wire.next_under(searching));
        events.extend(serde_json::Deserializer::from_slice(&bytes).into_iter().map(Result::unwrap));
    }
    events
}

#[test]
fn a_line_far_past_the_cap_on_reads_is_found_with_its_number_and_context() {
    let desk = Computer::up();
    desk.write("log", numbered_lines(20 * MIB));
    let request = with(search("log", "^15360000 "), json!({"regex": true, "context": 1}));
    let (found, eof) = events(&mut desk.wire(), request);
    assert_eq!(printed(&found), ["60000-15359744", "60001:15360000", "60002-15360256"]);
    let end = json!({"type": "searched", "total": 1, "bytes": 20 * MIB, "size": 20 * MIB});
    assert_eq!((found.last(), eof.get("error")), (Some(&end), None));
}

#[test]
fn of_very_many_matches_all_are_counted_and_any_page_can_be_had() {
    let desk = Computer::up();
    desk.write("log", "other\nhit\n".repeat(50_000));
    let mut wire = desk.wire();
    let mut page = |fields: Value| {
        let found = events(&mut wire, with(search("log", "hit"), fields)).0;
        assert_eq!(found.last().unwrap()["total"], 50_000);
        let lines: Vec<_> = found.into_iter().filter(|event| event["type"] == "line").collect();
        json!([lines.len(), lines[0]["line"], lines[0]["index"]])
    };
    assert_eq!(page(json!({"limit": 1_000_000})), json!([1000, 2, 0]));
    assert_eq!(page(json!({"after": 70_000})), json!([200, 70_002, 35_000]));
    assert_eq!(page(json!({"before": 70_000, "limit": 3})), json!([3, 69_994, 34_996]));
}

#[test]
fn a_file_is_searched_in_the_charset_that_a_read_names_or_the_one_that_is_asked_for() {
    let desk = Computer::up();
    let utf16 = "\u{feff}上\r\nun café\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    desk.write("utf16", Vec::from_iter(utf16));
    desk.write("latin", b"d\xe9j\xe0 servi\nun caf\xe9\n");
    desk.write("binary", b"\0\xff\nun caf\xc3\xa9\n");
    let mut wire = desk.wire();
    for path in ["utf16", "latin", "binary"] {
        assert_eq!(printed(&events(&mut wire, search(path, "CAFÉ")).0), ["2:un café"], "{path}");
    }
    let in_charset = |label| with(search("latin", "un caf"), json!({"charset": label}));
    assert_eq!(printed(&events(&mut wire, in_charset("UTF-8")).0), ["2:un caf\u{fffd}"]);
    assert_eq!(refusal(&mut wire, in_charset("klingon")), "bad_message");
    assert_eq!(refusal(&mut wire, search("latin", "")), "bad_message");
    assert_eq!(refusal(&mut wire, search("missing", "x")), "not_found");
}

#[test]
fn following_gives_the_last_matches_then_new_ones_and_loses_none_at_a_rotation() {
    let desk = Computer::up();
    let log = desk.write("log", "error 1\nerror 2\nfine\nerror 3\nerr");
    let mut wire = desk.wire();
    let searching = wire.request(with(search("log", "error"), json!({"follow": true, "limit": 2})));
    assert_eq!(printed(&until_searched(&mut wire, &searching, 3)), ["2:error 2", "4:error 3"]);
    append(&log, b"or 4\nfine\n");
    assert_eq!(printed(&until_searched(&mut wire, &searching, 4)), ["5:error 4"]);

    append(&log, b"error, and no line end");
    fs::rename(desk.write("new", "fine\nerror anew\n"), &log).unwrap();
    let rotated = printed(&until_searched(&mut wire, &searching, 1));
    assert_eq!(rotated, ["7:error, and no line end", "reset", "2:error anew"]);
}

#[cfg(target_os = "linux")]
#[test]
fn endless_work_reports_progress_and_ends_at_a_cancel_or_with_its_channel() {
    let desk = Computer::up();
    // One line of a terabyte, which takes no room on the disk.
    resize(&desk.write("project/huge", "text ".repeat(10_000)), 1 << 40);
    let id = session_in(&desk, "project");
    let requests = [
        search("project/huge", "absent"),
        json!({"type": "readLines", "path": "project/huge", "line": 2}),
        json!({"type": "searchProject", "id": id, "pattern": "absent"}),
    ];
    let mut wire = desk.wire();
    for request in &requests {
        let opened = wire.request(request.clone());
        let next = wire.next_under(&opened);
        let progress = serde_json::from_slice(&Wire::payload(&next)).unwrap_or(next);
        assert!(progress["bytes"].as_u64() > Some(0), "{progress}");
        wire.send(json!({"type": "cancel", "ref": opened["ref"]}));
        until_nothing_is_held(&desk);
    }

    for request in requests.iter().cycle().take(4) {
        assert!(wire.request(request.clone())["ref"].is_number());
    }
    assert_eq!(refusal(&mut wire, requests[0].clone()), "busy");
    let start = with(read("project/huge"), json!({"length": 4}));
    assert_eq!(whole(&mut wire, start).bytes, b"text");
    drop(wire);
    until_nothing_is_held(&desk);
}

#[test]
fn a_project_is_searched_by_file_and_what_is_left_out_is_counted() {
    let desk = Computer::up();
    for (path, content) in [
        (".git/config", &b"needle"[..]),
        (".gitignore", b"out/"),
        (".hidden", b"needle"),
        ("a.bin", b"\0needle"),
        ("out/built", b"needle"),
        ("src/b.c", b"x\r\nNeedle\r\nneedle"),
        ("src/none.c", b"hay"),
    ] {
        desk.write(format!("project/{path}"), content);
    }
    std::os::unix::fs::symlink(desk.write("outside", "needle"), desk.home().join("project/link"))
        .unwrap();
    let id = session_in(&desk, "project/src");
    let request = json!({"type": "searchProject", "id": id, "pattern": "needle"});
    let mut wire = desk.wire();
    let found = events(&mut wire, request.clone()).0;
    assert_eq!(printed(&found), [".hidden (1)", "1:needle", "src/b.c (2)", "2:Needle", "3:needle"]);
    let end = found.last().unwrap();
    assert_eq!(
        json!([end["type"], end["total"], end["files"], end["binary"]]),
        json!(["searched", 3, 4, 1])
    );
    let with_ignored = events(&mut wire, with(request.clone(), json!({"ignored": true}))).0;
    assert!(printed(&with_ignored).contains(&"out/built (1)".to_owned()));

    for n in 0..60 {
        desk.write(format!("project/many/{n}"), "needle\n".repeat(25));
    }
    let (found, eof) = events(&mut wire, request);
    assert!(printed(&found).contains(&"many/0 (25)".to_owned()));
    assert_eq!(found.iter().filter(|event| event["type"] == "line").count(), 1001);
    assert_eq!(
        (&found.last().unwrap()["type"], &eof["truncated"]),
        (&json!("progress"), &json!(true))
    );
}
