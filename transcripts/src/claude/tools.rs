//! The calls and results of Claude Code's tools.

use serde_json::Value;
use transom_spec::wire::conversation::{Content, ContentFormat};

use crate::{
    call::{Call, Kind},
    diff,
    edit::{Change, Edit, Replacement},
    event::{Event, Fields},
    text,
};

/// Reads a `tool_use` block.
pub fn call(block: &Value) -> Option<Call> {
    let (tool, input) = (block.optional("name")?, block["input"].clone());
    let kind = kind(&tool, &input).unwrap_or(Kind::Other);
    Some(Call { id: block.optional("id")?, tool, input, kind })
}

/// A command that the user ran with `!`.
pub fn shell_call(id: &str, command: &str) -> Call {
    let kind = Kind::Command { command: command.to_owned(), reason: None, directory: None };
    Call { id: id.to_owned(), tool: "Bash".into(), input: Value::Null, kind }
}

/// Reads a `tool_result` block. It has the words for the model, and its row has the facts.
pub fn result(block: &Value, row: &Value) -> Option<Event> {
    let failed = block["is_error"] == true;
    let words = words(&block["content"]).unwrap_or_default();
    let facts = &row["toolUseResult"];
    let output = if failed {
        text::output(&failure(&words))
    } else if facts["status"] == "async_launched" {
        text::output("Started in the background")
    } else {
        patch(facts).or_else(|| answers(facts)).or_else(|| text::output(&words))
    };
    Some(Event::Result { call: block.optional("tool_use_id")?, failed, output })
}

/// The text of a message's or a result's content, without the reminders meant for the model.
pub fn words(content: &Value) -> Option<String> {
    if let Some(text) = content.as_str() {
        return Some(without_reminders(text).to_owned());
    }
    let parts = content.as_array()?.iter().map(|block| match block.text("type") {
        "text" => without_reminders(block.text("text")),
        "image" => text::IMAGE,
        "document" => "[Document]",
        _ => "",
    });
    let mut parts: Vec<_> = parts.filter(|part| !part.is_empty()).collect();
    // The text of a prompt usually marks where each of its pictures was pasted.
    if parts.iter().any(|part| part.contains("[Image #")) {
        parts.retain(|part| *part != text::IMAGE);
    }
    Some(parts.join("\n"))
}

/// Reminders come before or after a text. The same tags in its middle belong to the text.
fn without_reminders(mut text: &str) -> &str {
    const OPEN: &str = "<system-reminder>";
    const CLOSE: &str = "</system-reminder>";
    while let Some((_, rest)) = text.strip_prefix(OPEN).and_then(|it| it.split_once(CLOSE)) {
        text = rest.trim_start();
    }
    while let Some((rest, _)) =
        text.trim_end().strip_suffix(CLOSE).and_then(|it| it.rsplit_once(OPEN))
    {
        text = rest.trim_end();
    }
    text
}

fn kind(tool: &str, input: &Value) -> Option<Kind> {
    let edit = |change| {
        let edits = vec![Edit::new(input["file_path"].as_str()?, change)];
        Some(Kind::Edits { edits, directory: None })
    };
    match tool {
        "Bash" | "PowerShell" => Some(Kind::Command {
            command: input.optional("command")?,
            reason: input.optional("description"),
            directory: None,
        }),
        "Write" => edit(Change::Write(input["content"].as_str()?.to_owned())),
        "Edit" => edit(Change::Replace(vec![replacement(input)?])),
        "MultiEdit" => edit(Change::Replace(
            input.list("edits").iter().map(replacement).collect::<Option<_>>()?,
        )),
        "ExitPlanMode" => Some(Kind::Plan(input.optional("plan"))),
        "AskUserQuestion" => Kind::questions(input),
        "TodoWrite" => Some(Kind::todos(input["todos"].as_array()?, "content")),
        _ => None,
    }
}

fn replacement(input: &Value) -> Option<Replacement> {
    Some(Replacement {
        old: input["old_string"].as_str()?.to_owned(),
        new: input["new_string"].as_str()?.to_owned(),
        // Claude Code also takes the string "true".
        is_everywhere: !matches!(input["replace_all"], Value::Null | Value::Bool(false)),
    })
}

fn failure(words: &str) -> String {
    if !words.starts_with("The user doesn't want to proceed") {
        return text::tagged(words, "tool_use_error").unwrap_or(words).to_owned();
    }
    match words.split_once("the user said:\n") {
        Some((_, reason)) => format!("{}: {reason}", text::DENIED),
        None => text::DENIED.to_owned(),
    }
}

/// The change that an edit made, with its line numbers.
fn patch(facts: &Value) -> Option<Content> {
    let path = facts["filePath"].as_str()?;
    if facts["type"] == "create" {
        let hunks = diff::hunks("", facts.text("content"));
        return text::of_tool(ContentFormat::Diff, diff::header(diff::NO_FILE, path) + &hunks);
    }
    let mut patch = diff::header(path, path);
    for hunk in facts["structuredPatch"].as_array().filter(|hunks| !hunks.is_empty())? {
        let [old, old_count, new, new_count] =
            ["oldStart", "oldLines", "newStart", "newLines"].map(|key| hunk[key].as_u64());
        patch += &format!("@@ -{},{} +{},{} @@\n", old?, old_count?, new?, new_count?);
        patch.extend(hunk.list("lines").iter().filter_map(Value::as_str).flat_map(|it| [it, "\n"]));
    }
    text::of_tool(ContentFormat::Diff, patch)
}

/// Each question with the user's answer.
fn answers(facts: &Value) -> Option<Content> {
    let answered = facts.list("questions").iter().filter_map(|question| {
        let question = question.text("question");
        Some(format!("{question}\n{}", facts["answers"][question].as_str()?))
    });
    text::output(&answered.collect::<Vec<_>>().join("\n\n"))
}
