//! The diff of a pending edit tells all that would happen to the files.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;
use transom_transcripts::{Action, Format};

use crate::rows::{File, claude, codex, command};

/// The diff of the call that `rows` makes from the path of a folder with these files.
fn diff(
    files: &[(&str, &[u8])],
    format: Format,
    rows: impl Fn(&str) -> Vec<String>,
) -> Option<String> {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    let path = folder.path().to_str().unwrap();
    match File::new(format, &rows(path)).pending().remove(0) {
        Action::Edit { diff, .. } => Some(diff.replace(path, "")),
        Action::Other { .. } => None,
        other => panic!("{other:?}"),
    }
}

fn of_claude(present: Option<&[u8]>, tool: &str, input: Value) -> Option<String> {
    diff(present.map(|bytes| ("f", bytes)).as_slice(), Format::Claude, |folder| {
        let mut input = input.clone();
        input["file_path"] = format!("{folder}/f").into();
        vec![claude::call("1", tool, input)]
    })
}

fn of_codex(files: &[(&str, &[u8])], patch: &str) -> Option<String> {
    let line = format!("apply_patch <<'EOF'\n*** Begin Patch\n{patch}\n*** End Patch\nEOF\n");
    let context = |folder: &str| codex::row("turn_context", json!({"cwd": folder}));
    diff(files, Format::Codex, |folder| vec![context(folder), codex::exec("1", &line)])
}

#[test]
fn a_write_shows_what_it_destroys() {
    let write = |present| of_claude(present, "Write", json!({"content": "new\n"}));
    assert_eq!(write(None).unwrap(), "--- /dev/null\n+++ /f\n@@ -0,0 +1,1 @@\n+new\n");
    let replaced = "--- /f\n+++ /f\n@@ -1,1 +1,1 @@\n-old\n\\ No newline at end of file\n+new\n";
    assert_eq!(write(Some(b"old")).unwrap(), replaced);
    assert_eq!(write(Some(b"\xff")), None);
}

#[test]
fn a_replacement_shows_every_place() {
    let edit = |present: &[u8], all: bool| {
        let input = json!({"old_string": "a", "new_string": "b", "replace_all": all});
        of_claude(Some(present), "Edit", input)
    };
    let both = "--- /f\n+++ /f\n@@ -1,3 +1,3 @@\n-a\n+b\n x\n-(a)\n+(b)\n";
    assert_eq!(edit(b"a\nx\n(a)\n", true).unwrap(), both);
    assert_eq!(edit(b"a\xff", false).unwrap(), "--- /f\n+++ /f\n@@ @@\n-a\n+b\n");
    assert_eq!(edit(b"a\xff", true), None);
}

#[test]
fn a_patch_shows_its_places_its_deletions_and_what_a_move_overwrites() {
    let files: &[(&str, &[u8])] = &[("f", b"a\nfn two\na\n"), ("g", b"lost\n")];
    let deleted = "--- /g\n+++ /dev/null\n@@ -1,1 +0,0 @@\n-lost\n";
    assert_eq!(of_codex(files, "*** Delete File: g").unwrap(), deleted);
    let moved = of_codex(files, "*** Update File: f\n*** Move to: g\n@@ fn two\n-a\n+b").unwrap();
    assert_eq!(moved, format!("{deleted}--- /f\n+++ /g\n@@ -1,3 +1,3 @@\n a\n fn two\n-a\n+b\n"));
    let added = of_codex(files, "*** Add File: g\n+new").unwrap();
    assert_eq!(added, "--- /g\n+++ /g\n@@ -1,1 +1,1 @@\n-lost\n+new\n");
    let unplaced = of_codex(files, "*** Update File: f\n@@\n- a\n+b").unwrap();
    assert_eq!(unplaced, "--- /f\n+++ /f\n@@ @@\n- a\n+b\n");
}

#[test]
fn a_command_that_does_more_than_patch_is_shown_as_a_command() {
    let patch = "*** Begin Patch\n*** Add File: /f\n+$(rm x)\n*** End Patch";
    for line in [
        format!("apply_patch <<'EOF'\n{patch}\nEOF\nrm x"),
        format!("rm x; apply_patch <<'EOF'\n{patch}\nEOF"),
        format!("apply_patch <<'EOF' && rm x\n{patch}\nEOF"),
        format!("apply_patch <<EOF\n{patch}\nEOF"),
        format!("apply_patch <<'+$(rm x)'\n{patch}\n+$(rm x)"),
        "apply_patch <<'E'\n*** Begin Patch\n*** Update File: /f\n *** Delete File: /g\n*** End Patch\nE".into(),
    ] {
        assert_eq!(File::new(Format::Codex, &[codex::exec("1", &line)]).pending(), [command(&line)]);
    }
}

#[test]
fn a_path_cannot_forge_lines_of_the_diff() {
    let input = json!({"file_path": "/no such/a\n+b", "content": ""});
    let file = File::new(Format::Claude, &[claude::call("1", "Write", input)]);
    let [Action::Edit { diff, .. }] = &file.pending()[..] else { panic!() };
    assert_eq!(diff, "--- /dev/null\n+++ \"/no such/a\\n+b\"\n");
}
