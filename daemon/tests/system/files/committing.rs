//! `stage`, `unstage` and `commit`, with real hooks, filters and signing.

use super::{repositories::*, *};

fn index(wire: &mut Wire, verb: &str, paths: &[&str]) -> Value {
    wire.request(json!({"type": verb, "root": "repo", "paths": paths}))
}

/// A request to commit what is staged now.
fn commit_request(wire: &mut Wire, commit_id: &str, message: &str) -> Value {
    let staged = working(wire, "repo").0["staged"].take();
    json!({"type": "commit", "commitId": commit_id, "root": "repo", "message": message, "staged": staged})
}

#[track_caller]
fn attach_to(wire: &mut Wire, committing: &Value) -> Value {
    assert_eq!(committing["type"], "committing", "{committing}");
    wire.request(json!({"type": "attach", "id": committing["id"]}))
}

fn status(desk: &Computer) -> String {
    sh(desk, "git -C repo status --short | sed 's/^ /./'").trim().into()
}

#[test]
fn staging_takes_names_as_they_are_and_can_be_repeated_and_undone() {
    let (desk, mut wire, _) =
        repository("echo a > ./-A; echo b > '*'; echo more >> edited; rm gone; mv old new");
    let before = status(&desk);
    let paths = ["-A", "*", "gone", "old", "new"];
    for _ in 0..2 {
        assert_eq!(index(&mut wire, "stage", &paths)["type"], "ok");
    }
    assert_eq!(status(&desk), "A  *\nA  -A\n.M edited\nD  gone\nR  old -> new");
    assert_eq!(index(&mut wire, "unstage", &["*"])["type"], "ok");
    assert!(status(&desk).starts_with("A  -A"));

    // Quick taps neither meet git's lock nor overtake each other.
    for verb in ["stage", "unstage"].repeat(3) {
        wire.send(json!({"type": verb, "root": "repo", "paths": paths, "reqId": "tap"}));
    }
    for _ in 0..6 {
        assert_eq!(wire.wait_for(|answer| answer["reqId"] == "tap")["type"], "ok");
    }
    assert_eq!(status(&desk), before);
    assert_eq!(index(&mut wire, "unstage", &[])["code"], "bad_path");
    assert_eq!(index(&mut wire, "stage", &["../.gitconfig"])["code"], "bad_path");
}

#[test]
fn staging_runs_a_filter_from_the_login_shells_path_and_reports_its_failure() {
    let (desk, mut wire, _) = repository(
        r#"mkdir ~/bin; printf '#!/bin/sh\ntr a-z A-Z\n' > ~/bin/shout; chmod +x ~/bin/shout
        echo 'export PATH=$HOME/bin:$PATH' > ~/.profile
        git config filter.upper.clean shout; git config filter.locked.required true
        git config filter.locked.clean 'echo The key is locked. >&2; false'
        printf 'a filter=upper\nb filter=locked\n' > .gitattributes; echo quiet | tee a > b"#,
    );
    assert_eq!(index(&mut wire, "stage", &["a"])["type"], "ok");
    assert_eq!(sh(&desk, "git -C repo show :a"), "QUIET\n");
    let refused = index(&mut wire, "stage", &["b"]);
    assert!(refused["msg"].to_string().contains("The key is locked."), "{refused}");
}

#[test]
fn a_commit_gives_its_hook_a_terminal_and_is_made_once() {
    let (desk, mut wire, _) = repository(
        r#"printf '#!/bin/sh\necho Sure?; read a < $GPG_TTY; test $a = yes\n' > .git/hooks/pre-commit
        chmod +x .git/hooks/pre-commit; echo more >> edited; git add edited"#,
    );
    let message = "--amend $(touch ran) `id` \"it\"\n\n# Not a comment";
    for (commit_id, answer, code) in [("first", "no\r", 1), ("second", "yes\r", 0)] {
        let request = commit_request(&mut wire, commit_id, message);
        let committing = wire.request(request.clone());
        let attached = attach_to(&mut wire, &committing);
        wire.output_until(&attached, "Sure?");
        wire.input(&attached, answer);
        assert_eq!(wire.collect(&attached).1["code"], code);
        assert_eq!(desk.wire().request(request)["id"], committing["id"]);
    }
    assert_eq!(sh(&desk, "git -C repo log --format=%B"), format!("{message}\n\nfirst\n\n"));
    assert_eq!(status(&desk), "");
}

#[test]
fn the_first_commit_is_signed_with_a_key_that_asks_for_its_passphrase() {
    let (desk, mut wire, _) = repository(
        "rm -rf .git; git init -q; ssh-keygen -q -t ed25519 -a 1 -N sesame -f ~/key
        git config gpg.format ssh; git config user.signingKey ~/key; git config commit.gpgSign true",
    );
    assert_eq!(index(&mut wire, "stage", &["edited", "gone"])["type"], "ok");
    assert_eq!(index(&mut wire, "unstage", &["gone"])["type"], "ok");
    let request = commit_request(&mut wire, "one", "Begin");
    let committing = wire.request(request);
    let attached = attach_to(&mut wire, &committing);
    wire.output_until(&attached, "passphrase");
    wire.input(&attached, "sesame\r");
    assert_eq!(wire.collect(&attached).1["code"], 0);
    assert!(sh(&desk, "git -C repo cat-file commit HEAD").contains("BEGIN SSH SIGNATURE"));
    assert_eq!(sh(&desk, "git -C repo ls-tree --name-only HEAD"), "edited\n");
}

#[test]
fn only_what_was_seen_is_committed_and_nothing_during_a_merge() {
    let (desk, mut wire, _) = repository("");
    let refused = |wire: &mut Wire, request: Value, words: &str| {
        let answer = wire.request(request);
        assert!(answer["msg"].to_string().contains(words), "{answer}");
    };
    let request = commit_request(&mut wire, "a", "Message");
    refused(&mut wire, request, "Nothing is staged");
    sh(&desk, "cd repo; echo ours >> both; git add both");
    let request = commit_request(&mut wire, "a", "Message");
    refused(&mut wire, with(request.clone(), json!({"message": " \n"})), "needs a message");
    refused(&mut wire, with(request.clone(), json!({"message": "x".repeat(40_000)})), "32 KiB");
    sh(&desk, "cd repo; echo unseen >> both; git add both");
    refused(&mut wire, request, "changed since you looked");

    sh(
        &desk,
        "cd repo; git commit -qm ours; git checkout -qb side HEAD~; echo theirs >> both
        git commit -qam theirs; git merge main || true",
    );
    let (summary, entries) = working(&mut wire, "repo");
    assert_eq!(
        (&summary["operation"], &entries[0]["status"]),
        (&json!("merge"), &json!("conflicted"))
    );
    let request = commit_request(&mut wire, "a", "Message");
    refused(&mut wire, request, "A merge is in progress");
    assert_eq!(index(&mut wire, "stage", &["both"])["code"], "busy");
    assert_eq!(status(&desk), "UU both");
}
