//! `changes` and `diff`, on real repositories.

use serde_json::json;

use super::{repositories::*, *};

fn diff_request(id: &str, path: &str, area: &str) -> Value {
    json!({"type": "diff", "id": id, "path": path, "area": area})
}

/// Each change as `area status path`, with its diff.
fn look(wire: &mut Wire, id: &str) -> Vec<(String, String)> {
    let changed = wire.request(json!({"type": "changes", "id": id}));
    let files = changed["files"].as_array().unwrap_or_else(|| panic!("{changed}"));
    let describe = |file: &Value| {
        let [area, status, path] = ["area", "status", "path"].map(|it| file[it].as_str().unwrap());
        let diff = whole(wire, diff_request(id, path, area)).bytes;
        (format!("{area} {status} {path}"), String::from_utf8(diff).unwrap())
    };
    files.iter().map(describe).collect()
}

#[track_caller]
fn assert_changes(found: &[(String, String)], expected: &[(&str, &str)]) {
    assert_eq!(
        Vec::from_iter(found.iter().map(|it| &*it.0)),
        Vec::from_iter(expected.iter().map(|it| it.0))
    );
    for ((change, diff), (_, part)) in found.iter().zip(expected) {
        assert!(diff.contains(part) && !diff.contains('\x1b'), "{change}: {diff}");
    }
}

#[test]
fn every_kind_of_change_is_listed_with_its_own_diff() {
    let (desk, mut wire, id) = repository(
        "git config color.ui always; git config diff.noprefix true
        echo more >> edited; echo staged >> both; git add both; echo after >> both
        git mv old new; rm gone; echo café > 'src/é *.txt'; echo dash > ./-; echo x > 'src/é b.txt'",
    );
    let expected = [
        ("staged modified both", "\n+staged\n"),
        ("unstaged modified both", "\n staged\n+after\n"),
        ("unstaged modified edited", "+++ b/edited\n"),
        ("unstaged deleted gone", "\n-gone 20\n"),
        ("staged renamed new", "rename from old\n"),
        ("untracked added -", "\n+dash\n"),
        ("untracked added src/é *.txt", "\n+café\n"),
        ("untracked added src/é b.txt", "\n+x\n"),
    ];
    assert_changes(&look(&mut wire, &id), &expected);
    let changed = wire.request(json!({"type": "changes", "id": id}));
    assert_eq!(
        (&changed["root"], &changed["branch"]),
        (&json!(desk.home().join("repo")), &json!("main"))
    );
    assert!(whole(&mut wire, diff_request(&id, "src/deep", "unstaged")).bytes.is_empty());
}

#[test]
fn a_conflict_shows_its_markers() {
    let (_desk, mut wire, id) = repository(
        "git checkout -qb side; echo theirs >> both; git commit -qam side
        git checkout -q main; echo ours >> both; git commit -qam main; git merge side || true",
    );
    assert_changes(
        &look(&mut wire, &id),
        &[("unstaged conflicted both", "\n+<<<<<<< HEAD\n ours\n")],
    );
}

#[test]
fn looking_runs_nothing_that_a_config_names_and_changes_no_file() {
    let (desk, mut wire, id) = repository(TRAPS);
    let fingerprint = || sh(&desk, "find repo -type f | sort | xargs cksum; ls -i repo/.git/index");
    let before = fingerprint();
    let expected = [
        ("staged modified both", "+staged"),
        ("unstaged modified edited", "+changed"),
        ("unstaged modified sub", "+Subproject commit"),
        ("untracked added untracked", "+new"),
    ];
    assert_changes(&look(&mut wire, &id), &expected);
    assert_eq!(sh(&desk, "cat ran 2>/dev/null || true"), "");
    assert_eq!(fingerprint(), before);
    assert_ne!(
        sh(&desk, "git -C repo status > /dev/null 2>&1 || true; cat ran"),
        "",
        "no trap was set"
    );
}

#[test]
fn a_partial_clone_fetches_nothing() {
    let (desk, mut wire, id) = repository(
        r#"printf '#!/bin/sh\ntouch ~/ran\n' > ~/trap; chmod +x ~/trap
        blob=$(git rev-parse HEAD:edited | sed 's|..|&/|'); rm -f .git/objects/$blob
        git config remote.origin.url ../nowhere; git config remote.origin.uploadpack ~/trap
        git config remote.origin.promisor true; echo more >> edited"#,
    );
    let answer = wire.request(diff_request(&id, "edited", "unstaged"));
    assert!(answer["msg"].as_str().unwrap().starts_with("Git failed"), "{answer}");
    assert!(!desk.home().join("ran").exists());
}

#[test]
fn a_diff_passes_the_message_cap_and_stops_at_that_of_text() {
    let (desk, mut wire, id) = repository("");
    desk.write("repo/big", numbered_lines(9 * MIB));
    let Whole { file, bytes, eof } = whole(&mut wire, diff_request(&id, "big", "untracked"));
    assert!(file["truncated"] == true && eof["truncated"] == true && bytes.len() == 8 * MIB);
}

#[test]
fn what_is_no_file_of_a_repository_is_refused() {
    let (_desk, mut wire, id) = repository("mkfifo pipe");
    assert_eq!(refusal(&mut wire, json!({"type": "changes"})), "not_found");
    for (path, code) in [
        ("../.gitconfig", "bad_path"),
        ("src", "is_dir"),
        ("pipe", "unsupported"),
        ("no", "not_found"),
    ] {
        assert_eq!(refusal(&mut wire, diff_request(&id, path, "untracked")), code, "{path}");
    }
}
