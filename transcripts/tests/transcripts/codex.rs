use serde_json::json;
use transom_transcripts::{Action, Format::Codex};

use crate::rows::{File, TIME_MS, codex::*, command};

#[test]
fn each_message_is_shown_once() {
    let for_model =
        |text| row("response_item", json!({"type": "message", "content": [{"text": text}]}));
    let error = json!({"message": r#"{"error":{"message":"It broke"}}"#});
    let file = File::new(
        Codex,
        &[
            for_model("<environment_context>"),
            for_model("hi"),
            item(
                json!({"type": "UserMessage", "content": [{"type": "local_image"}, {"text": "hi"}]}),
            ),
            item(json!({"type": "Reasoning", "summary_text": ["Hm."]})),
            call("1", "send_message_to_user_async", json!({"message": "Hello."})),
            message("AgentMessage", "Hello."),
            output("1", r#"{"accepted":true}"#),
            event("task_complete"),
            item(json!({"type": "CommandExecution", "id": "2", "source": "user_shell",
            "command": ["/bin/zsh", "-lc", "ls"], "aggregated_output": "src\n"})),
            event("turn_aborted"),
            row("compacted", json!({"message": "So far"})),
            item(json!({"type": "ContextCompaction"})),
            row("event_msg", json!({"type": "task_complete", "error": error})),
        ],
    );
    assert_eq!(
        file.shown(),
        [
            "> [Image]\nhi",
            "thinking: Hm.",
            "Hello.",
            "> !ls",
            "2 exec_command: ls",
            "2 gave: src",
            "note: Interrupted",
            "note: Conversation compacted",
            "note: Error: It broke",
        ]
    );
}

#[test]
fn a_call_is_shown_while_it_is_pending_and_only_once() {
    let input = json!({"cmd": "make", "justification": "May I?", "workdir": "/w"});
    let file = File::new(Codex, &[event("task_started"), call("1", "exec_command", input)]);
    let (reason, directory) = (Some("May I?".into()), Some("/w".into()));
    assert_eq!(file.pending(), [Action::Command { command: "make".into(), reason, directory }]);
    assert_eq!(file.shown(), ["1 exec_command: make"]);

    file.append(ran("1", "make", "declined", "") + &output("1", "aborted by user"));
    assert_eq!(file.pending(), []);
    assert_eq!(file.shown(), ["1 exec_command: make", "1 failed: Denied by the user"]);
}

#[test]
fn results_show_the_output_the_patch_or_the_answers() {
    let change =
        json!({"type": "update", "unified_diff": "@@ -4 +4 @@\n-a\n+b\n", "move_path": "/g"});
    let file = File::new(
        Codex,
        &[
            output("1", "Chunk ID: 1\nProcess exited with code 2\nOutput:\nno\nOutput:\n"),
            output("2", "Chunk ID: 2\nProcess running with session ID 7\nOutput:\nExit code: 1\n"),
            item(
                json!({"type": "FileChange", "id": "3", "status": "completed", "changes": {"/f": change}}),
            ),
            output("3", "Success."),
            call("4", "request_user_input", json!({"questions": [{"id": "q", "question": "Q?"}]})),
            output("4", r#"{"answers":{"q":{"answers":["A","user_note: but soon"]}}}"#),
        ],
    );
    assert_eq!(
        file.shown(),
        [
            "1 failed: no\nOutput:",
            "2 gave: Exit code: 1",
            "3 gave: --- /f\n+++ /g\n@@ -4 +4 @@\n-a\n+b\n",
            "4 request_user_input: Q?",
            "4 gave: Q?\nA, but soon",
        ]
    );
}

#[test]
fn a_plan_belongs_to_the_turn_that_proposed_it() {
    let plan = item(json!({"type": "Plan", "text": "# Plan"}));
    let rows =
        [event("task_started"), message("UserMessage", "plan"), plan, event("task_complete")];
    let file = File::new(Codex, &rows);
    let turn = file.transcript.latest_turn().unwrap();
    assert_eq!((turn.plan.unwrap().text, turn.prompt.unwrap()), ("# Plan".into(), "plan".into()));
    assert_eq!((turn.started_at, turn.is_over), (Some(TIME_MS), true));

    file.append(event("task_started"));
    let turn = file.transcript.latest_turn().unwrap();
    assert_eq!((turn.plan, turn.is_over), (None, false));
}

#[test]
fn a_command_is_given_only_as_what_would_run() {
    let pending = |row| File::new(Codex, &[row]).pending().remove(0);
    let shell = |words| pending(call("1", "shell", json!({"command": words})));
    assert_eq!(shell(["bash", "-lc", "ls | wc"]), command("ls | wc"));
    assert_eq!(shell(["./bash", "-lc", "ls | wc"]), command("./bash -lc 'ls | wc'"));
    let own_shell = call("1", "exec_command", json!({"cmd": "ls", "shell": "/tmp/bash"}));
    assert!(matches!(pending(own_shell), Action::Other { input } if input.contains("/tmp/bash")));
}

#[test]
fn a_turn_is_incomplete_while_a_subagent_works() {
    let subagent =
        |kind| item(json!({"type": "SubAgentActivity", "agent_thread_id": "a", "kind": kind}));
    let file = File::new(Codex, &[event("task_started"), subagent("started")]);
    assert!(!file.is_complete());
    file.append(subagent("completed"));
    assert!(file.is_complete());
}
