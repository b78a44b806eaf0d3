//! Coding agents, played by `agents.bash`. `scripts/test-agents` drives the real ones.

use std::{fs::OpenOptions, io::Write, os::unix::fs::symlink};

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::harness::{Computer, Wire, eventually, signal};

/// A computer with the stand-in running, which asks about these commands.
struct Asking {
    desk: Computer,
    wire: Wire,
    id: String,
}

impl Asking {
    fn start(commands: &[&str]) -> Self {
        let desk = Computer::up();
        desk.write("agent", include_str!("agents.bash"));
        let claude = desk.home().join("claude");
        symlink("/bin/bash", &claude).unwrap();
        let id =
            desk.run(&[&["run", "-d", "--", claude.to_str().unwrap(), "agent"], commands].concat());
        Self { wire: desk.wire(), desk, id }
    }

    #[track_caller]
    fn agent_once(&mut self, what: &str, is_wanted: impl Fn(&Value) -> bool) -> Value {
        agent_once(&mut self.wire, what, is_wanted)
    }

    #[track_caller]
    fn question_about(&mut self, command: &str) -> Value {
        let summary = format!("Run: {command}");
        self.agent_once(command, |it| it["summary"] == summary && it["question"].is_string())["question"].take()
    }

    fn decide(&mut self, question: &Value, choice: usize) -> Value {
        self.wire.request(self.decision(question, choice))["outcome"].take()
    }

    fn decision(&self, question: &Value, choice: usize) -> Value {
        json!({"type": "decide", "id": self.id, "question": question, "choices": [choice]})
    }

    fn type_at_desk(&mut self, keys: &str) {
        let attached = self.wire.request(json!({"type": "attach", "id": self.id}));
        self.wire.input(&attached, keys);
    }
}

#[track_caller]
fn agent_once(wire: &mut Wire, what: &str, is_wanted: impl Fn(&Value) -> bool) -> Value {
    eventually(what, || {
        Some(wire.request(json!({"type": "listAgents"}))["agents"][0].clone()).filter(&is_wanted)
    })
}

#[test]
fn a_decision_is_applied_once_and_a_finished_turn_waits_until_it_is_read() {
    let mut it = Asking::start(&["make clean", "make clean"]);
    let first = it.question_about("make clean");
    let question = it.wire.request(json!({"type": "question", "id": it.id}))["question"].take();
    assert_eq!(question["subject"], json!({"format": "command", "text": "make clean"}));
    assert_eq!(question["choices"][1], json!({"label": "No", "role": "deny"}));
    eventually("the notice", || {
        (it.desk.session(&it.id)["notice"] == "Run: make clean").then_some(())
    });
    assert_eq!(it.wire.request(it.decision(&first, 2))["code"], "bad_message");

    assert_eq!(it.decide(&first, 0), "applied");
    let second =
        it.agent_once("the next", |it| it["question"].is_string() && it["question"] != first);
    assert_eq!(it.decide(&first, 0), "stale");
    assert_eq!(it.decide(&second["question"], 1), "applied");
    let finished = it.agent_once("the end", |it| it["state"] == "finished");
    assert_eq!(it.desk.read("verdicts"), "allowed make clean\ndenied make clean\n");
    assert_eq!(
        (&finished["name"], &finished["summary"]),
        (&json!("Claude Code"), &json!("All tidy"))
    );

    eventually("a wait", || (it.desk.session(&it.id)["notice"] == "All tidy").then_some(()));
    let attached = it.wire.request(json!({"type": "attach", "id": it.id}));
    it.wire.request(json!({"type": "watch", "ref": attached["ref"], "visible": true}));
    it.agent_once("rest", |it| it["state"] == "idle");
}

#[test]
fn a_question_waits_through_keys_and_a_restart_of_the_daemon() {
    let mut it = Asking::start(&["ls"]);
    let shown = it.question_about("ls");
    it.type_at_desk("x");
    let renewed =
        it.agent_once("a new id", |it| it["question"].is_string() && it["question"] != shown);
    assert_eq!(it.decide(&shown, 0), "stale");
    assert_eq!(it.desk.session(&it.id)["activity"], "waiting");

    it.desk.run(&["down"]);
    it.desk.start("true");
    it.wire = it.desk.wire();
    assert_eq!(it.question_about("ls"), renewed["question"]);
    assert_eq!(it.decide(&renewed["question"], 0), "applied");
}

#[test]
fn an_answer_never_reaches_the_question_that_follows_a_key_not_yet_read() {
    let mut it = Asking::start(&["ls", "rm -r photos"]);
    let shown = it.question_about("ls");
    let pid = it.desk.session(&it.id)["pid"].as_u64().unwrap();
    signal(pid, Signal::SIGSTOP);
    it.type_at_desk("\r");
    let renewed =
        it.agent_once("a new id", |it| it["question"].is_string() && it["question"] != shown);
    assert_eq!(it.decide(&renewed["question"], 0), "unconfirmed");

    signal(pid, Signal::SIGCONT);
    let next = eventually("the next question to be answered", || {
        let question = it.question_about("rm -r photos");
        Some(it.decide(&question, 1)).filter(|outcome| outcome != "stale")
    });
    assert_eq!(next, "applied");
    assert_eq!(it.desk.read("verdicts"), "allowed ls\ndenied rm -r photos\n");
}

#[test]
fn a_conversation_follows_past_bad_rows_and_resumes_from_an_offset() {
    let mut it = Asking::start(&[]);
    it.agent_once("the end", |it| it["state"] == "finished");
    let request = json!({"type": "readConversation", "id": it.id, "conversation": "talk-1"});
    let with = |key: &str, value: Value| {
        let mut request = request.clone();
        request[key] = value;
        request
    };
    let batch = |wire: &mut Wire, stream: &Value| -> Value {
        serde_json::from_slice(&Wire::payload(&wire.next_under(stream))).unwrap()
    };
    assert_eq!(it.wire.request(with("conversation", json!("other")))["code"], "not_found");
    let following = it.wire.request(request.clone());
    let page = batch(&mut it.wire, &following);
    assert_eq!(page["entries"][1]["content"]["text"], "## All **tidy**");

    let path = it.desk.home().join(".claude/projects/project/talk-1.jsonl");
    let mut transcript = OpenOptions::new().append(true).open(path).unwrap();
    transcript
        .write_all(b"{\"type\": \"user\", broken\n{\"type\": \"user\", \"message\": ")
        .unwrap();
    let broken = batch(&mut it.wire, &following);
    assert_eq!((&broken["start"], &broken["entries"][0]["type"]), (&page["end"], &json!("note")));
    transcript.write_all(b"{\"content\": \"More\"}}\n").unwrap();
    let rest = batch(&mut it.wire, &following);
    assert_eq!(rest["entries"][0]["content"]["text"], "More");

    let resumed = it.wire.request(with("after", broken["end"].clone()));
    assert_eq!(batch(&mut it.wire, &resumed), rest);
    let earlier = it.wire.request(with("before", page["end"].clone()));
    assert_eq!(batch(&mut it.wire, &earlier), page);
    assert_eq!(it.wire.next_under(&earlier)["type"], "eof");
}

#[test]
fn an_old_holder_keeps_its_conversation_and_says_why_it_has_no_card() {
    let mut it = Asking::start(&["ls"]);
    let question = it.question_about("ls");
    it.desk.make_holder_old(&it.id);
    assert_eq!(it.decide(&question, 0), "stale");
    it.type_at_desk("x");
    let agent =
        it.agent_once("a notice", |it| it["notice"].is_string() && it["question"].is_null());
    assert!(agent["notice"].as_str().unwrap().contains("older Transom"), "{agent}");
    assert_eq!(agent["conversation"], "talk-1");
}

#[test]
fn another_programs_report_is_bounded_text_and_ends_with_the_program() {
    let desk = Computer::up();
    let mut wire = desk.wire();
    let message = r"$(printf '<b>\033[31m%05000d' 0 | base64 | tr -d '\n')";
    let report = format!(r"printf '\033]7501;state=blocked:app=deploy:msg=%s\007' {message}");
    desk.write("deploy", format!("{report}; read _"));
    let attached = wire.spawn("set -m; sh deploy; read _");
    let agent = agent_once(&mut wire, "a decision", |it| it["state"] == "needs_decision");
    assert_eq!(agent["name"], "deploy");
    assert_eq!(agent["summary"], format!("<b>[31m{}…", "0".repeat(192)));
    assert!(agent["question"].is_null() && agent["notice"].is_string(), "{agent}");

    wire.input(&attached, "\r");
    agent_once(&mut wire, "no agent", Value::is_null);
    let id = attached["id"].as_str().unwrap();
    eventually("rest", || (desk.session(id)["activity"] == "idle").then_some(()));
}

#[test]
fn an_agent_that_shows_no_known_state_gets_a_notice_and_keeps_the_usual_signals() {
    let desk = Computer::up();
    let mut wire = desk.wire();
    let codex = desk.home().join("codex");
    symlink("/bin/bash", &codex).unwrap();
    let script =
        r"printf '\033[?2004h\033]7501;state=pondering\007'; read; printf '\033]9;Look\007'; read";
    let id = desk.run(&["run", "-d", "--", codex.to_str().unwrap(), "-c", script]);
    let agent = agent_once(&mut wire, "a notice", |it| it["notice"].is_string());
    assert!(agent["notice"].as_str().unwrap().contains("may not know its version"), "{agent}");
    assert_eq!(agent["name"], "Codex");

    wire.request(json!({"type": "submit", "id": id, "submitId": "1", "text": "go"}));
    eventually("its own notice", || (desk.session(&id)["notice"] == "Look").then_some(()));
}

#[test]
fn an_agent_that_was_ended_with_its_session_is_read_and_resumed() {
    let mut it = Asking::start(&["ls"]);
    it.question_about("ls");
    eventually("a wait", || (it.desk.session(&it.id)["activity"] == "waiting").then_some(()));
    signal(it.desk.holder_pid(&it.id), Signal::SIGTERM);
    let ended = it.agent_once("its end", |it| it["state"] == "idle");
    assert_eq!(ended["conversation"], "talk-1");

    let restarted = it.wire.request(json!({"type": "restart", "id": it.id}));
    let command = it.desk.session(restarted["id"].as_str().unwrap())["cmd"].take();
    assert_eq!(command, json!([it.desk.home().join("claude"), "--resume", "talk-1"]));
}
