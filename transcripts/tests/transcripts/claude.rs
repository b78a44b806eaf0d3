use serde_json::{Value, json};
use transom_transcripts::{Action, Format::Claude};

use crate::rows::{File, TIME_MS, claude::*, command, write};

#[test]
fn what_the_user_typed_is_shown_as_typed_and_the_plumbing_is_not() {
    let queued = json!({"type": "queued_command", "prompt": "and tests"});
    let file = File::new(
        Claude,
        &[
            blob(10),
            row(json!({"type": "user", "isMeta": true, "message": {"content": "for the model"}})),
            user("<command-name>/model</command-name>\n <command-args>opus</command-args>"),
            user("<local-command-stdout>\u{1b}[2mModel set\u{1b}[22m</local-command-stdout>"),
            user("<bash-input>ls</bash-input>"),
            user("<bash-stdout>a &amp; b</bash-stdout><bash-stderr></bash-stderr>"),
            user(json!([
                {"type": "text", "text": "<system-reminder>\nBe good.\n</system-reminder>"},
                {"type": "image", "source": {"data": "AAAA"}},
                {"type": "text", "text": "Is <system-reminder>x</system-reminder> a tag?"},
            ])),
            row(json!({"type": "queue-operation", "content": "and tests"})),
            row(json!({"type": "attachment", "attachment": queued})),
            row(json!({"type": "attachment", "attachment": {"type": "date"}})),
            assistant("m", json!({"type": "thinking", "thinking": ""})),
            assistant("m", json!({"type": "thinking", "thinking": "Hm."})),
            answer("It **is**."),
            user("<task-notification><summary>Agent finished</summary></task-notification>"),
            user(json!([{"type": "text", "text": "[Request interrupted by user]"}])),
            row(json!({"type": "system", "subtype": "compact_boundary"})),
            row(
                json!({"type": "user", "isCompactSummary": true, "message": {"content": "So far"}}),
            ),
            row(
                json!({"type": "assistant", "isApiErrorMessage": true, "message": {"content": "API Error"}}),
            ),
        ],
    );
    assert_eq!(
        file.shown(),
        [
            "> /model opus",
            "note: Model set",
            "> !ls",
            "u Bash: ls",
            "u gave: a & b",
            "> [Image]\nIs <system-reminder>x</system-reminder> a tag?",
            "> and tests",
            "thinking: Hm.",
            "It **is**.",
            "note: Agent finished",
            "note: Interrupted",
            "note: Conversation compacted",
            "note: API Error",
        ]
    );
}

#[test]
fn results_show_the_output_the_reason_the_patch_or_the_answers() {
    let refusal = "The user doesn't want to proceed. To go on, the user said:\ntoo risky";
    let hunk =
        json!({"oldStart": 4, "oldLines": 1, "newStart": 4, "newLines": 1, "lines": ["-a", "+b"]});
    let todos =
        json!([{"content": "a", "status": "completed"}, {"content": "b", "status": "pending"}]);
    let file = File::new(
        Claude,
        &[
            result("1", "10%\r100%\r\n\u{1b}[31mred\u{1b}[0m\ttab\n", false, Value::Null),
            result("2", refusal, true, Value::Null),
            result("3", "Updated", false, json!({"filePath": "/f", "structuredPatch": [hunk]})),
            result(
                "4",
                "…",
                false,
                json!({"questions": [{"question": "Q?"}], "answers": {"Q?": "A"}}),
            ),
            result("5", "<tool_use_error>No such file</tool_use_error>", true, Value::Null),
            call("6", "TodoWrite", json!({"todos": todos})),
            call("7", "Grep", json!({"path": "src", "pattern": "total"})),
        ],
    );
    assert_eq!(
        file.shown(),
        [
            "1 gave: 100%\nred\ttab",
            "2 failed: Denied by the user: too risky",
            "3 gave: --- /f\n+++ /f\n@@ -4,1 +4,1 @@\n-a\n+b\n",
            "4 gave: Q?\nA",
            "5 failed: No such file",
            "6 TodoWrite: 1 of 2 done",
            "7 Grep: total",
        ]
    );
}

#[test]
fn the_latest_turn_has_its_own_calls_that_lack_a_result_uncut() {
    let long = "echo x\n".repeat(50_000);
    let file = File::new(
        Claude,
        &[
            user("first"),
            bash("0", "abandoned"),
            user("second"),
            answer("One."),
            bash("1", "done"),
            bash("2", &long),
            call("3", "ExitPlanMode", json!({"plan": "# Plan"})),
            call("4", "WebFetch", json!({"url": "u"})),
            result("1", "", false, Value::Null),
            answer("Two."),
        ],
    );
    let turn = file.transcript.latest_turn().unwrap();
    assert_eq!((turn.prompt.as_deref(), turn.answer.as_deref()), (Some("second"), Some("Two.")));
    assert_eq!((turn.started_at, turn.is_over, turn.is_complete), (Some(TIME_MS), false, true));
    let plan = Action::Plan { markdown: Some("# Plan".into()) };
    let other = Action::Other { input: "{\n  \"url\": \"u\"\n}".into() };
    assert_eq!(file.pending(), [command(&long), plan, other]);

    file.append(turn_end());
    assert!(file.transcript.latest_turn().unwrap().is_over);
    assert_eq!(file.pending(), []);
}

#[test]
fn questions_keep_their_choices() {
    let options = json!([{"label": "Card", "description": "Stripe"}]);
    let question =
        json!({"header": "Pay", "question": "How?", "multiSelect": true, "options": options});
    let file = File::new(Claude, &[call("1", "AskUserQuestion", json!({"questions": [question]}))]);
    let [Action::Questions(asked)] = &file.pending()[..] else { panic!() };
    let choice = &asked[0].choices[0];
    assert_eq!((&*asked[0].header, &*asked[0].text, asked[0].multiple), ("Pay", "How?", true));
    assert_eq!((&*choice.label, choice.detail.as_deref()), ("Card", Some("Stripe")));
}

#[test]
fn a_subagents_call_is_pending_after_the_turn_until_the_subagent_has_finished() {
    let file = File::new(Claude, &[user("go"), answer("Started."), turn_end()]);
    let subagent = file.folder.path().join("id/subagents/agent-1.jsonl");
    write(&subagent, &[user("task"), bash("1", "make")]);
    assert_eq!(file.pending(), [command("make")]);
    assert!(!file.transcript.latest_turn().unwrap().is_over);

    write(&subagent.with_extension("meta.json"), &[row(json!({"finished": true}))]);
    assert_eq!(file.pending(), []);
}

#[test]
fn a_turn_is_incomplete_only_while_a_row_that_was_not_read_could_be_a_pending_call() {
    for unread in ["{\"broken\n".to_owned(), blob(9 << 20)] {
        let file = File::new(Claude, &[user("go"), unread, bash("1", "ls")]);
        assert!(!file.is_complete());
        file.append(result("1", "", false, Value::Null) + &bash("2", "pwd"));
        assert!(file.is_complete());
        assert_eq!(file.pending(), [command("pwd")]);
    }
}
