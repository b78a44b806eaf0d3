//! Paths, `stat`, kinds, caps and refusals.

use std::{
    fs::{self, Permissions},
    os::unix::{
        fs::{MetadataExt, PermissionsExt, symlink},
        net::UnixListener,
        process::CommandExt,
    },
    process::Command,
};

use nix::unistd::geteuid;
use serde_json::json;

use super::*;
use crate::harness::{Terminal, eventually, paired, stdout_of};

#[test]
fn paths_start_at_home_or_at_the_sessions_live_directory_and_links_are_followed() {
    let desk = Computer::up();
    let (top, deep) = (desk.write("a.txt", "top"), desk.write("deep/a.txt", "deep"));
    symlink("deep/a.txt", desk.home().join("link")).unwrap();
    let mut wire = desk.wire();
    let shell = wire.spawn("echo ready; read _; cd deep; echo moved; read _");
    let in_session = |path| with(read(path), json!({"id": shell["id"]}));

    wire.output_until(&shell, "ready");
    assert_eq!(whole(&mut wire, in_session("a.txt")).bytes, b"top");
    wire.input(&shell, "\r");
    wire.output_until(&shell, "moved");
    for (request, opened) in [
        (in_session("a.txt"), &deep),
        (in_session("../a.txt"), &top),
        (in_session("~/a.txt"), &top),
        (read("a.txt"), &top),
        (read("link"), &deep),
    ] {
        let got = whole(&mut wire, request);
        assert_eq!(got.file["path"], opened.to_str().unwrap());
        assert_eq!(got.bytes, fs::read(opened).unwrap());
    }
}

#[test]
fn stat_answers_each_path_in_order_and_never_fails_on_one() {
    let desk = Computer::up();
    let mtime = desk.write("a.txt", "12345").metadata().unwrap().mtime();
    let _socket = UnixListener::bind(desk.home().join("sock")).unwrap();
    let mut wire = desk.wire();
    let missing = ["gone", "", "a\0b", &"x".repeat(4097), "a.txt/below"];
    let paths = [&["./a.txt", "~", "sock"], &missing[..]].concat();

    let entries = wire.request(json!({"type": "stat", "paths": paths}))["entries"].take();
    let file =
        json!({"path": "./a.txt", "exists": true, "kind": "file", "size": 5, "mtime": mtime});
    assert_eq!(entries[0], file);
    assert_eq!([&entries[1]["kind"], &entries[2]["kind"]], ["dir", "other"]);
    let absent = missing.map(|path| json!({"path": path, "exists": false}));
    assert_eq!(entries.as_array().unwrap()[3..], absent);
    assert_eq!(wire.request(json!({"type": "stat", "paths": []}))["entries"], json!([]));
    assert_eq!(
        refusal(&mut wire, json!({"type": "stat", "id": "nobody", "paths": []})),
        "not_found"
    );
}

#[test]
fn stat_takes_32_of_the_longest_paths_through_the_relay_and_not_33() {
    let (_relay, _desk, phone) = paired();
    let mut wire = phone.wire_to_desk();
    // JSON spells each of these in six bytes.
    let longest: Vec<_> = (0..32).map(|n| format!("{n:02}{}", "\u{1}".repeat(4094))).collect();
    let entries = wire.request(json!({"type": "stat", "paths": longest}))["entries"].take();
    let echoed: Vec<_> = entries.as_array().unwrap().iter().map(|it| it["path"].clone()).collect();
    assert_eq!(echoed, longest);
    assert_eq!(refusal(&mut wire, json!({"type": "stat", "paths": vec!["a"; 33]})), "bad_path");
}

#[test]
fn kind_and_charset_come_from_content_and_the_bytes_are_the_files_own() {
    let desk = Computer::up();
    let mut wire = desk.wire();
    let utf16: Vec<_> = "\u{feff}café\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let western = b"Le caf\xe9 co\xfbte 3 \x80, d\xe9j\xe0 pay\xe9.\r\n".to_vec();
    let late_western = [numbered_lines(MIB), western.clone()].concat();
    let split = format!("{}é and more", "a".repeat((32 << 10) - 1));
    let texts: [(&str, &[u8], &str); 12] = [
        ("empty", b"", "utf-8"),
        ("named.png", b"no final newline", "utf-8"),
        ("with spaces, \n and é.txt", b"a\r\nb\r\n", "utf-8"),
        ("bom", b"\xef\xbb\xbfcaf\xc3\xa9", "utf-8"),
        ("utf16", &utf16, "utf-16le"),
        ("western", &western, "windows-1252"),
        ("late", &late_western, "windows-1252"),
        ("split", split.as_bytes(), "utf-8"),
        ("colours", b"\x1b[31merror\x1b[0m \x1b(B\x07\n", "utf-8"),
        ("cars", b"BMW,Audi\nGIF,PNG\n", "utf-8"),
        ("logo.svg", b"<svg xmlns='http://www.w3.org/2000/svg'/>", "utf-8"),
        ("one line", &vec![b'x'; 5_000_000], "utf-8"),
    ];
    for (name, content, charset) in texts {
        desk.write(name, content);
        let Whole { file, bytes, .. } = whole(&mut wire, read(name));
        assert_eq!(file["kind"], "text", "{name}");
        assert_eq!(file["mime"], format!("text/plain; charset={charset}"), "{name}");
        assert!(bytes == content, "{name}");
    }

    desk.write("picture.txt", PNG);
    let file = whole(&mut wire, read("picture.txt")).file;
    assert_eq!([&file["kind"], &file["mime"]], ["image", "image/png"]);
    desk.write("paper.txt", "%PDF-1.7\n");
    assert_eq!(refusal(&mut wire, read("paper.txt")), "unsupported");
    let file = whole(&mut wire, with(read("paper.txt"), json!({"raw": true}))).file;
    assert_eq!([&file["kind"], &file["mime"]], ["binary", "application/pdf"]);
}

#[test]
fn content_comes_in_0x02_frames_of_at_most_32_kib_under_the_reads_ref() {
    let desk = Computer::up();
    let content = numbered_lines(MIB);
    desk.write("big", &content);
    // With no terminal on the channel, the scheduler allows its largest frames.
    let mut wire = desk.wire();
    let file = wire.request(read("big"));
    let mut bytes = Vec::new();
    while bytes.len() < MIB {
        let line = wire.wait_for(|_| true);
        assert_eq!((&line["frame"], &line["ref"]), (&json!(2), &file["ref"]));
        let chunk = Wire::payload(&line);
        assert!((1..=32 << 10).contains(&chunk.len()), "a chunk of {} bytes", chunk.len());
        bytes.extend(chunk);
    }
    assert!(bytes == content);
    assert_eq!(wire.wait_for(|_| true), json!({"type": "eof", "ref": file["ref"], "bytes": MIB}));
}

#[test]
fn text_stops_at_8_mib_even_inside_a_character_and_says_so() {
    let desk = Computer::up();
    let mut wire = desk.wire();
    let path = desk.write("log", [numbered_lines(8 * MIB - 1), "é".into()].concat());

    let Whole { file, bytes, eof } = whole(&mut wire, read("log"));
    assert_eq!((&file["size"], bytes.len()), (&json!(8 * MIB + 1), 8 * MIB));
    assert_eq!([&file["truncated"], &eof["truncated"]], [true, true]);
    let Whole { file, bytes, eof } = whole(&mut wire, with(read("log"), json!({"offset": 1})));
    assert!(bytes == fs::read(path).unwrap()[1..]);
    assert!(file["truncated"] == false && eof["truncated"].is_null());
}

#[test]
fn an_image_may_have_4_mib_and_not_a_byte_more_unless_it_is_read_raw() {
    let desk = Computer::up();
    let mut wire = desk.wire();
    let path = desk.write("shot", PNG);
    resize(&path, 4 * MIB as u64);
    assert_eq!(whole(&mut wire, read("shot")).bytes.len(), 4 * MIB);
    append(&path, b"!");
    assert_eq!(refusal(&mut wire, read("shot")), "too_large");
    let raw = whole(&mut wire, with(read("shot"), json!({"raw": true})));
    assert!(raw.file["kind"] == "image" && raw.bytes.len() == 4 * MIB + 1);
}

#[test]
fn each_refusal_has_its_code_and_keeps_no_place_and_no_descriptor() {
    let desk = Computer::up();
    desk.write("zeros", [0; 100_000]);
    resize(&desk.write("huge", PNG), 5 * MIB as u64);
    symlink("loop", desk.home().join("loop")).unwrap();
    let _socket = UnixListener::bind(desk.home().join("sock")).unwrap();
    let mut wire = desk.wire();
    for (path, code) in [
        ("gone", "not_found"),
        ("zeros/below", "not_found"),
        ("~", "is_dir"),
        ("huge", "too_large"),
        ("zeros", "unsupported"),
        ("sock", "unsupported"),
        ("/dev/null", "unsupported"),
        ("", "bad_path"),
        ("a\0b", "bad_path"),
        ("loop", "bad_path"),
        (&"x".repeat(300), "bad_path"),
        (&"x/".repeat(2049), "bad_path"),
    ] {
        assert_eq!(refusal(&mut wire, read(path)), code, "{path:.20}");
    }
    assert_eq!(refusal(&mut wire, with(read("zeros"), json!({"id": "nobody"}))), "not_found");
    #[cfg(target_os = "linux")]
    assert_eq!(open_files(&desk), 0);
}

#[test]
fn a_user_other_than_root_is_denied_a_file_and_told_that_a_closed_directory_is_one() {
    const NOBODY: u32 = 65_534;

    let desk = Computer::new();
    let (secret, inner) = (desk.write("secret", "x"), desk.write("closed/inner", "x"));
    // The build directory may be out of that user's reach.
    let binary = desk.home().join("transom");
    stdout_of(Command::new("cp").arg(env!("CARGO_BIN_EXE_transom")).arg(&binary).output().unwrap());
    let transom = |arguments: &[&str]| {
        let mut command = desk.program(&binary);
        if geteuid().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        command.args(arguments);
        command
    };
    if geteuid().is_root() {
        std::os::unix::fs::chown(desk.state().parent().unwrap(), Some(NOBODY), None).unwrap();
    }
    let closed = [&secret, inner.parent().unwrap()];
    closed.iter().for_each(|path| fs::set_permissions(path, Permissions::from_mode(0o0)).unwrap());

    let _daemon = Terminal::start(transom(&["up", "--foreground", "--port", "0"]), 80, 24);
    eventually("the daemon", || transom(&["ls"]).output().unwrap().status.success().then_some(()));
    let mut wire = Wire::start(transom(&["wire"]));
    assert_eq!(refusal(&mut wire, read("secret")), "denied");
    assert_eq!(refusal(&mut wire, read("closed/inner")), "denied");
    assert_eq!(refusal(&mut wire, read("closed")), "is_dir");
    assert_eq!(refusal(&mut wire, json!({"type": "browse", "path": "closed"})), "denied");
    let stats = wire.request(json!({"type": "stat", "paths": ["closed/inner"]}));
    assert_eq!(stats["entries"][0]["exists"], false);
    fs::set_permissions(closed[1], Permissions::from_mode(0o700)).unwrap();
}

#[test]
fn a_writer_parked_on_a_fifo_is_still_parked_after_the_refusal() {
    let desk = Computer::up();
    let mut wire = desk.wire();
    let writer = wire.spawn("mkfifo pipe; echo parking; echo kept > pipe; echo released");
    wire.output_until(&writer, "parking");
    #[cfg(target_os = "linux")]
    {
        let stat = format!("/proc/{}/stat", desk.session(writer["id"].as_str().unwrap())["pid"]);
        eventually("sleep", || fs::read_to_string(&stat).unwrap().contains(") S ").then_some(()));
    }
    for raw in [false, true] {
        assert_eq!(refusal(&mut wire, with(read("pipe"), json!({"raw": raw}))), "unsupported");
    }
    assert_eq!(refusal(&mut wire, with(read("pipe"), json!({"gunzip": true}))), "unsupported");
    assert_eq!(refusal(&mut wire, search("pipe", "kept")), "unsupported");
    assert_eq!(refusal(&mut wire, json!({"type": "readLines", "path": "pipe"})), "unsupported");
    let project = json!({"type": "searchProject", "id": writer["id"], "pattern": "kept"});
    assert_eq!(events(&mut wire, project).0.last().unwrap()["type"], "searched");
    // Had it been released, it would have died, and this would find no writer.
    let reader = wire.spawn("cat pipe");
    wire.output_until(&reader, "kept");
    assert_eq!(wire.collect(&writer).1["code"], 0);
}

#[test]
fn looking_moves_no_last_active_and_reaches_outside_the_project() {
    let desk = Computer::up();
    let plan = desk.write("plans/today.md", "# Plan");
    desk.write("project/a", "");
    let id = desk.run(&["run", "-d", "-C", "project", "--", "cat"]);
    let before =
        (desk.session(&id)["lastActive"].take(), plan.metadata().unwrap().modified().unwrap());
    let now = || std::time::UNIX_EPOCH.elapsed().unwrap().as_secs();
    eventually("a later second", || (now() > before.0.as_u64().unwrap()).then_some(()));

    let mut wire = desk.wire();
    let outside = with(read("../plans/today.md"), json!({"id": id}));
    assert_eq!(whole(&mut wire, outside).bytes, b"# Plan");
    assert_eq!(wire.request(json!({"type": "stat", "id": id, "paths": ["a"]}))["type"], "stats");
    assert_eq!(wire.request(json!({"type": "peek", "id": id}))["type"], "preview");
    let after =
        (desk.session(&id)["lastActive"].take(), plan.metadata().unwrap().modified().unwrap());
    assert_eq!(after, before);
}
