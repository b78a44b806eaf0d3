//! The results of Codex's calls.
//!
//! A command or a patch ends with an item, which has its exit status and its real diff. Each call
//! also gets an output, which is the text for the model. The item is preferred where there is one.
//!
//! A script has one output for all its calls, and the items of those have ids of their own. So an
//! item is matched to its call by what it ran, in the rows before it.

use std::path::Path;

use serde_json::{Value, json};
use transom_spec::wire::conversation::{Content, ContentFormat};

use super::tools::{self, SCRIPT_TOOL};
use crate::{
    call::{Call, Kind},
    diff::{self, NO_FILE},
    event::{Event, Fields},
    text,
};

/// How the id starts of an item that a script caused.
const FROM_SCRIPT: &str = "exec-";
/// How the last output of a script starts.
const SCRIPT_ENDINGS: [&str; 4] =
    ["Script completed", "Script failed", "Script terminated", "aborted by user"];

pub fn of_item(item: &Value, earlier: &mut dyn Iterator<Item = Value>) -> Option<Vec<Event>> {
    let mut id = item.optional("id")?;
    let mut events = Vec::new();
    let command = tools::command_line(&item["command"]);
    if item["source"] == "user_shell" {
        events.push(Event::Prompt(format!("!{}", command.as_ref()?)));
    }
    let is_from_script = id.starts_with(FROM_SCRIPT);
    if is_from_script && let Some(call) = call_in_script(item, earlier) {
        id = call;
    } else if is_from_script || !events.is_empty() || item["type"] == "WebSearch" {
        // No other row shows this call.
        let (tool, input) = match (command, item["changes"].as_object()) {
            (Some(command), _) => ("exec_command", json!({ "cmd": command })),
            (_, Some(changes)) => {
                let paths: Vec<_> = changes.keys().map(String::as_str).collect();
                ("apply_patch", paths.join("\n").into())
            }
            _ => ("web_search", json!({ "query": item["query"] })),
        };
        events.push(Event::Call(tools::call(id.clone(), tool, input)));
    }
    let status = item.text("status");
    let output = match (status, item.text("type")) {
        ("declined", _) => text::output(text::DENIED),
        ("completed", "FileChange") => changes(item),
        (_, "FileChange") => text::output(item.text("stderr")),
        _ => text::output(item.text("aggregated_output")),
    };
    events.push(Event::Result {
        call: id,
        failed: matches!(status, "failed" | "declined"),
        output,
    });
    Some(events)
}

pub fn of_output(payload: &Value, earlier: &mut dyn Iterator<Item = Value>) -> Option<Vec<Event>> {
    let id = payload["call_id"].as_str()?;
    // What a script tells the model with `notify` is no result, whatever it says.
    if payload["name"] == SCRIPT_TOOL {
        return Some(Vec::new());
    }
    let words = words(&payload["output"]).unwrap_or_else(|| payload["output"].to_string());
    let (mut items, mut call_row) = (Vec::new(), Value::Null);
    for mut row in &mut *earlier {
        let payload = row.get_mut("payload").map(Value::take).unwrap_or_default();
        if payload["item"]["id"] == id && has_result(&payload["item"]) {
            return Some(Vec::new());
        } else if payload["call_id"] == id && payload.text("type").ends_with("_call") {
            call_row = payload;
            break;
        }
        items.extend(item_from_script(payload));
    }
    let (failed, output) = outcome(&words);
    let mut events = Vec::new();
    // A script also has outputs while it runs, and can still ask for approval after those.
    let ends_script = SCRIPT_ENDINGS.iter().any(|it| words.starts_with(it));
    if ends_script {
        let script = awaited_script(&call_row, earlier).unwrap_or_else(|| id.to_owned());
        events.push(Event::ScriptEnded(script));
    }
    let is_script = call_row["name"] == SCRIPT_TOOL;
    let (ids, mut output) = match tools::calls(&call_row) {
        Some(mut calls) => {
            items.iter().rev().for_each(|item| drop(take_call(&mut calls, item)));
            let output = answers(&calls, &words).or(output);
            (calls.into_iter().map(|call| call.id).collect(), output)
        }
        None => (vec![id.to_owned()], output),
    };
    events.extend(ids.into_iter().map(|call| match is_script && !ends_script {
        true => Event::Progress { call, output: output.take() },
        false => Event::Result { call, failed, output: output.take() },
    }));
    Some(events)
}

/// The id of the script that a call of `wait` waits for. It names the script by a number.
fn awaited_script(call_row: &Value, earlier: &mut dyn Iterator<Item = Value>) -> Option<String> {
    let calls = tools::calls(call_row).filter(|_| call_row["name"] == "wait")?;
    let cell = format!("Script running with cell ID {}", calls.first()?.input.text("cell_id"));
    let mut outputs = earlier.filter(|row| row["payload"]["type"] == "custom_tool_call_output");
    outputs.find_map(|row| {
        let is_it = words(&row["payload"]["output"])?.lines().next()? == cell;
        row["payload"].optional("call_id").filter(|_| is_it && row["payload"]["name"].is_null())
    })
}

/// The text of a message's or an output's content.
pub fn words(content: &Value) -> Option<String> {
    if let Some(text) = content.as_str() {
        return Some(text.to_owned());
    }
    let blocks = content.as_array()?;
    // The text of a prompt usually marks where each of its pictures was pasted.
    let marks_images = blocks.iter().any(|block| block.text("text").contains("[Image #"));
    let parts = blocks.iter().filter_map(|block| match block.text("type").contains("image") {
        true => (!marks_images).then_some(text::IMAGE),
        false => block["text"].as_str().map(|text| text.strip_suffix('\n').unwrap_or(text)),
    });
    Some(parts.collect::<Vec<_>>().join("\n"))
}

fn has_result(item: &Value) -> bool {
    matches!(item.text("type"), "CommandExecution" | "FileChange")
}

fn item_from_script(mut payload: Value) -> Option<Value> {
    let item = payload.get_mut("item")?.take();
    (has_result(&item) && item.text("id").starts_with(FROM_SCRIPT)).then_some(item)
}

/// The id of the call that `item` ends: the first that fits it and has no earlier item, in the
/// latest script that has one.
fn call_in_script(item: &Value, earlier: &mut dyn Iterator<Item = Value>) -> Option<String> {
    let mut items = Vec::new();
    for mut row in earlier {
        let payload = row.get_mut("payload").map(Value::take).unwrap_or_default();
        if payload["type"] != "custom_tool_call" || payload["name"] != SCRIPT_TOOL {
            items.extend(item_from_script(payload));
            continue;
        }
        let mut calls = tools::calls(&payload).filter(|it| !it.iter().any(Call::hides_calls))?;
        items.iter().rev().for_each(|item| drop(take_call(&mut calls, item)));
        if let Some(call) = take_call(&mut calls, item) {
            return Some(call.id);
        }
    }
    None
}

fn take_call(calls: &mut Vec<Call>, item: &Value) -> Option<Call> {
    let is_changed = |path: &str| {
        // The item's paths are absolute, and the call's may start with `./` or `../`.
        let end = path.rsplit("./").next().unwrap_or(path);
        item["changes"]
            .as_object()
            .is_some_and(|it| it.keys().any(|it| Path::new(it).ends_with(end)))
    };
    let index = calls.iter().position(|call| match &call.kind {
        Kind::Command { command, .. } => {
            item.list("command").last().is_some_and(|line| line == command)
        }
        Kind::Edits { edits, .. } => edits.iter().all(|edit| is_changed(&edit.path)),
        _ => false,
    })?;
    Some(calls.remove(index))
}

/// The change that a patch made, with its line numbers.
fn changes(item: &Value) -> Option<Content> {
    let files =
        item["changes"].as_object()?.iter().map(|(path, change)| match change.text("type") {
            "add" => diff::header(NO_FILE, path) + &diff::hunks("", change.text("content")),
            "delete" => diff::header(path, NO_FILE) + &diff::hunks(change.text("content"), ""),
            _ => {
                let header = diff::header(path, change["move_path"].as_str().unwrap_or(path));
                header + change.text("unified_diff")
            }
        });
    text::of_tool(ContentFormat::Diff, files.collect())
}

/// Whether an output tells of a failure, and its text without the statistics that it starts with.
fn outcome(words: &str) -> (bool, Option<Content>) {
    let starts = ["Chunk ID:", "Wall time", "Exit code:", "Script "];
    let has_statistics = starts.iter().any(|start| words.starts_with(start));
    let split = words.split_once("\nOutput:").filter(|_| has_statistics);
    let (statistics, printed) = split.unwrap_or((if has_statistics { words } else { "" }, words));
    let failures =
        ["aborted", "Script failed", "unsupported call", "apply_patch verification failed"];
    let is_failure = |line: &str| {
        let code =
            line.strip_prefix("Process exited with code ").or(line.strip_prefix("Exit code: "));
        code.is_some_and(|code| code != "0") || failures.iter().any(|it| line.starts_with(it))
    };
    let failed = statistics.lines().chain(words.lines().take(1)).any(is_failure);
    (failed, text::output(printed.trim_start_matches('\n')))
}

/// Each question of a call with the user's answer.
fn answers(calls: &[Call], words: &str) -> Option<Content> {
    let [Call { kind: Kind::Questions(_), input, .. }] = calls else { return None };
    let output: Value = serde_json::from_str(words).ok()?;
    let answered = input.list("questions").iter().filter_map(|question| {
        let picked = output["answers"][question.text("id")]["answers"].as_array()?.iter();
        let picked =
            picked.filter_map(Value::as_str).map(|it| it.trim_start_matches("user_note: "));
        Some(format!("{}\n{}", question.text("question"), picked.collect::<Vec<_>>().join(", ")))
    });
    text::output(&answered.collect::<Vec<_>>().join("\n\n"))
}
