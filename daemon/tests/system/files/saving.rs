//! `checkSave` and `save`.

use std::{
    fs,
    os::unix::fs::{MetadataExt, PermissionsExt},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use ring::digest::{SHA256, digest};

use super::{repositories::sh, *};
use crate::harness::Disk;

/// A request that makes `new` of `old`, by replacing what follows their common start.
fn save(save_id: &str, path: impl AsRef<Path>, old: &[u8], new: &[u8]) -> Value {
    let offset = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let [before, after] = [old, new].map(|content| hex::encode(digest(&SHA256, content)));
    json!({
        "type": "save", "saveId": save_id, "path": path.as_ref(), "before": before, "after": after,
        "offset": offset, "remove": old.len() - offset, "insert": BASE64_STANDARD.encode(&new[offset..]),
    })
}

#[test]
fn a_save_keeps_the_link_the_mode_the_owner_and_the_attributes() {
    let desk = Computer::up();
    let (old, new) = (b"\xef\xbb\xbfa\r\nteh\xff", b"\xef\xbb\xbfa\r\nthe\xff");
    let real = desk.write("deep/-real", old);
    std::os::unix::fs::symlink(&real, desk.home().join("link")).unwrap();
    // Only root can give a file away, and not every file system has attributes.
    let _ = std::os::unix::fs::chown(&real, Some(1234), Some(5678));
    let _ = xattr::set(&real, "user.note", b"kept");
    fs::set_permissions(&real, fs::Permissions::from_mode(0o4750)).unwrap();
    let rights = || {
        let file = real.metadata().unwrap();
        (file.uid(), file.gid(), file.mode(), xattr::get(&real, "user.note").ok())
    };
    let before = rights();

    let mut wire = desk.wire();
    assert_eq!(wire.request(json!({"type": "checkSave", "path": "link"}))["type"], "ok");
    assert_eq!(wire.request(save("one", "link", old, new))["outcome"], "written");
    assert_eq!(fs::read(&real).unwrap(), new);
    assert_eq!(rights(), before);
    assert!(desk.home().join("link").is_symlink());
    assert_eq!(sh(&desk, "ls -A deep"), "-real\n");
}

#[test]
fn a_save_is_applied_once_and_never_over_another_change() {
    let desk = Computer::up();
    let mut wire = desk.wire();
    let mut outcome = |save_id| wire.request(save(save_id, "a", b"old", b"mine"))["outcome"].take();
    // The same size, and perhaps the same time, as what was read.
    desk.write("a", "new");
    assert_eq!((outcome("one"), desk.read("a")), (json!("conflict"), "new".into()));
    desk.write("a", "old");
    assert_eq!((outcome("one"), desk.read("a")), (json!("written"), "mine".into()));
    assert_eq!(outcome("after a restart"), "written");
    desk.write("a", "old");
    assert_eq!((outcome("one"), desk.read("a")), (json!("written"), "old".into()));
}

#[test]
fn of_many_saves_at_once_one_is_written() {
    let desk = Computer::up();
    desk.write("a", "old");
    let mut wire = desk.wire();
    let contents = Vec::from_iter((0..8).map(|number| format!("new {number}")));
    for content in &contents {
        wire.send(with(save(content, "a", b"old", content.as_bytes()), json!({"reqId": content})));
    }
    let is_written =
        |it: &&String| wire.wait_for(|line| line["reqId"] == **it)["outcome"] == "written";
    let written = Vec::from_iter(contents.iter().filter(is_written));
    assert_eq!(written, [&desk.read("a")]);
}

#[test]
fn what_cannot_be_saved_whole_is_refused_and_left_alone() {
    let desk = Computer::up();
    sh(&desk, "for name in locked linked fine; do printf old > $name; done");
    sh(&desk, "chmod a-w locked; ln linked twin; mkfifo pipe; mkdir folder");
    let largest = vec![b'x'; 512 << 10];
    desk.write("large", [&largest[..], b"x"].concat());
    let mut wire = desk.wire();
    for (path, code) in [
        ("locked", "denied"),
        ("linked", "unsupported"),
        ("pipe", "unsupported"),
        ("folder", "is_dir"),
        ("large", "too_large"),
        ("missing", "not_found"),
    ] {
        assert_eq!(refusal(&mut wire, json!({"type": "checkSave", "path": path})), code, "{path}");
        assert_eq!(refusal(&mut wire, save("id", path, b"old", b"new")), code, "{path}");
    }
    for damage in [json!({"offset": 9}), json!({"remove": u64::MAX}), json!({"insert": "bmV4"})] {
        let request = with(save("id", "fine", b"old", b"new"), damage);
        assert_eq!(refusal(&mut wire, request), "bad_message");
    }
    let too_long = [&largest[..], b"x"].concat();
    assert_eq!(refusal(&mut wire, save("id", "fine", b"old", &too_long)), "too_large");
    assert_eq!(sh(&desk, "cat locked linked fine; test ! -e missing"), "oldoldold");
    assert_eq!(wire.request(save("id", "fine", b"old", &largest))["outcome"], "written");
}

#[test]
fn a_full_or_read_only_disk_leaves_the_file_as_it_was() {
    let mut desk = Computer::new();
    let Some(disk) = Disk::for_state_of(&mut desk) else { return };
    desk.run(&["up"]);
    disk.sh("mkdir work; printf old > work/a");
    let (mut wire, request) =
        (desk.wire(), save("one", desk.state().join("work/a"), b"old", b"new"));
    let files = || disk.sh("ls -A work; cat work/a");
    disk.fill();
    assert_eq!(
        (refusal(&mut wire, request.clone()), files()),
        ("no_space".into(), "a\nold".into())
    );
    disk.repair();
    disk.make_read_only();
    assert_eq!((refusal(&mut wire, request.clone()), files()), ("denied".into(), "a\nold".into()));
    disk.repair();
    assert_eq!(
        (wire.request(request)["outcome"].take(), files()),
        (json!("written"), "a\nnew".into())
    );
}
