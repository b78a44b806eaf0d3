//! Finding the conversations of a process or a directory.

use std::{
    fs,
    path::Path,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use serde_json::{Value, json};
use tempfile::TempDir;
use transom_spec::limits;
use transom_transcripts::{Conversation, claude, codex};

use crate::rows::{self, TIME, TIME_MS, claude::row, write};

fn at(seconds: u64) -> SystemTime {
    UNIX_EPOCH + Duration::from_secs(seconds)
}

fn store(path: &Path, seconds: u64, rows: &[String]) {
    write(path, rows);
    fs::File::open(path).unwrap().set_modified(at(seconds)).unwrap();
}

fn titles(conversations: Vec<Conversation>) -> Vec<String> {
    conversations.into_iter().map(|it| format!("{} {}", it.id, it.title)).collect()
}

fn prompt(directory: &str, text: &str) -> String {
    row(json!({"type": "user", "cwd": directory, "message": {"content": text}}))
}

#[test]
fn a_claude_process_leads_to_its_transcript_wherever_that_is() {
    let home = TempDir::new().unwrap();
    let running = |id: &str| {
        let record = row(json!({"sessionId": id, "cwd": "/a.b c_é😀", "status": "idle"}));
        write(&home.path().join("sessions/7.json"), &[record]);
        claude::running(home.path(), 7).map(|it| it.transcript.path)
    };
    assert_eq!(running("id-1"), Some(home.path().join("projects/-a-b-c----/id-1.jsonl")));
    let resumed = home.path().join("projects/-elsewhere/id-1.jsonl");
    write(&resumed, &[]);
    assert_eq!(running("id-1"), Some(resumed));
    for id in ["", "../x", "a;b", "--help"] {
        assert_eq!(running(id), None);
    }
    assert_eq!(claude::running(home.path(), 8), None);
}

#[test]
fn claudes_past_is_of_one_directory_newest_first_and_not_empty() {
    let home = TempDir::new().unwrap();
    let path = |id: &str| home.path().join(format!("projects/-no-such/{id}.jsonl"));
    let title = |kind: &str, text: &str| {
        row(json!({"type": format!("{kind}-title"), format!("{kind}Title"): text}))
    };
    let (hi, clear) = (
        prompt("/no/such", "hi\nthere"),
        prompt("/no/such", "<command-name>/clear</command-name>"),
    );
    store(&path("a"), 1, &[clear.clone(), hi.clone()]);
    store(
        &path("b"),
        3,
        &[hi.clone(), title("ai", "Old"), rows::claude::blob(3 << 20), title("ai", "New")],
    );
    store(&path("c"), 2, &[title("custom", "Mine"), hi.clone(), title("ai", "Its")]);
    store(&path("empty"), 4, &[clear]);
    store(&path("namesake"), 4, &[prompt("/no-such", "hi")]);
    store(&path("$(id)"), 4, std::slice::from_ref(&hi));
    let past = || claude::past(home.path(), Path::new("/no/such/"));
    assert_eq!(titles(past()), ["b New", "c Mine", "a hi there"]);
    assert_eq!(past()[0].updated_at, 3000);

    (0..40).for_each(|id| store(&path(&id.to_string()), 9, std::slice::from_ref(&hi)));
    assert_eq!(past().len(), limits::PAST_CONVERSATIONS);
}

#[test]
fn a_long_directory_is_found_without_its_hash() {
    let (home, directory) = (TempDir::new().unwrap(), format!("/{}", "x".repeat(250)));
    let folder = home.path().join(format!("projects/-{}-aalxwu", "x".repeat(199)));
    write(&folder.join("a.jsonl"), &[prompt(&directory, "hi")]);
    write(&folder.join("b.jsonl"), &[prompt(&format!("{directory}/below"), "hi")]);
    assert_eq!(titles(claude::past(home.path(), Path::new(&directory))), ["a hi"]);
}

#[test]
fn codex_lists_the_users_own_threads() {
    let home = TempDir::new().unwrap();
    let path = |id: &str| home.path().join(format!("sessions/2020/01/02/rollout-{id}.jsonl"));
    let thread = |id: &str, seconds, directory: &str, source: Value, prompt: &str| {
        let meta = json!({"id": id, "cwd": directory, "source": source, "timestamp": TIME});
        let rows =
            [rows::codex::row("session_meta", meta), rows::codex::message("UserMessage", prompt)];
        store(&path(id), seconds, &rows);
    };
    thread("old", 1, "/a \"b\"", "cli".into(), "first");
    thread("named", 5, "/a \"b\"", "vscode".into(), "second");
    thread("empty", 6, "/a \"b\"", "cli".into(), "");
    thread("other", 7, "/c", "cli".into(), "third");
    thread("subagent", 8, "/a \"b\"", json!({"subagent": {}}), "task");
    thread("a b", 8, "/a \"b\"", "cli".into(), "bad id");
    let name = |name| row(json!({"id": "named", "thread_name": name}));
    write(&home.path().join("session_index.jsonl"), &[name("Before"), name("After")]);

    assert_eq!(
        titles(codex::past(home.path(), Path::new("/a \"b\""))),
        ["named After", "old first"]
    );
    assert_eq!(titles(codex::past(home.path(), Path::new("/c"))), ["other third"]);
    assert_eq!(
        titles(codex::changed_since(home.path(), at(5))),
        ["other third", "empty ", "named After"]
    );
    let named = codex::of_rollout(&path("named")).unwrap();
    assert_eq!((&*named.title, named.created_at, named.updated_at), ("After", TIME_MS, 5000));
    assert_eq!(codex::of_rollout(&path("subagent")), None);
}
