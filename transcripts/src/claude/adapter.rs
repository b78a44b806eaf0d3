//! Turns the rows of Claude Code's transcript into events.
//!
//! An `assistant` row has one block of the model's response. A `user` row has a prompt, a tool's
//! result, or text that Claude Code itself put there, usually in tags.

use serde_json::Value;

use super::tools;
use crate::{
    event::{Adapter, Event, Fields, Head},
    text::{self, quoted_after, tagged},
};

/// How the types start of the rows that Claude Code keeps for its own use.
const NOISE: &[&str] = &[
    "agent-",
    "ai-title",
    "api-request",
    "atis-",
    "call-",
    "cost-",
    "custom-title",
    "declined-call",
    "file-history-",
    "last-prompt",
    "mode",
    "permission-mode",
    "progress",
    "queue-operation",
    "summary",
    "tools-used",
];

pub struct Claude;

impl Adapter for Claude {
    fn classify(&self, head: &str) -> Head {
        if head.starts_with(r#"{"type":""#) {
            return quoted_after(head, r#""type":""#).map_or(Head::Relevant, classify_type);
        }
        match quoted_after(head, r#""attachment":{"type":""#) {
            Some("queued_command") | None => Head::Relevant,
            Some(_) => Head::Noise,
        }
    }

    fn events(&self, row: &Value, earlier: &mut dyn Iterator<Item = Value>) -> Option<Vec<Event>> {
        Some(match row.text("type") {
            "user" | "assistant" if row["isMeta"] == true || row["isCompactSummary"] == true => {
                Vec::new()
            }
            "user" => user(row, earlier)?,
            "assistant" => assistant(row)?,
            "system" => system(row),
            "attachment" => queued_message(&row["attachment"]),
            other if matches!(classify_type(other), Head::Noise) => Vec::new(),
            _ => vec![Event::Unknown],
        })
    }
}

fn classify_type(name: &str) -> Head {
    match name {
        "user" | "assistant" | "system" | "attachment" => Head::Relevant,
        _ if NOISE.iter().any(|start| name.starts_with(start)) => Head::Noise,
        _ => Head::Unknown,
    }
}

fn assistant(row: &Value) -> Option<Vec<Event>> {
    let message = &row["message"];
    if row["isApiErrorMessage"] == true {
        return Some(vec![Event::Note(tools::words(&message["content"])?)]);
    }
    // Claude Code fills gaps with answers such as "No response requested.", and doesn't show them.
    if message["model"] == "<synthetic>" {
        return Some(Vec::new());
    }
    let mut events = vec![Event::Response(message.text("id").to_owned())];
    for block in message["content"].as_array()? {
        events.push(match block.text("type") {
            "text" => Event::Answer(block["text"].as_str()?.to_owned()),
            "thinking" => Event::Thinking(block.text("thinking").to_owned()),
            "tool_use" => Event::Call(tools::call(block)?),
            _ => continue,
        });
    }
    Some(events)
}

fn user(row: &Value, earlier: &mut dyn Iterator<Item = Value>) -> Option<Vec<Event>> {
    let message = &row["message"];
    let results = message.list("content").iter().filter(|block| block["type"] == "tool_result");
    let mut events: Vec<_> = results.map(|it| tools::result(it, row)).collect::<Option<_>>()?;
    let words = tools::words(&message["content"])?;
    if words.starts_with("[Request interrupted by user") {
        events.extend([Event::Note(text::INTERRUPTED.into()), Event::TurnEnded]);
    } else if words.starts_with("<bash-stdout>") {
        events.extend(shell_output(&words, row, earlier));
    } else if words.starts_with("<local-command-std") {
        events.extend(unwrapped(words));
        events.push(Event::TurnEnded);
    } else if !words.is_empty() {
        if events.is_empty() {
            events.push(Event::TurnStarted(row.time("timestamp")));
        }
        events.extend(unwrapped(words));
    }
    Some(events)
}

/// A text in the user's name, without the tags that Claude Code wraps it in.
fn unwrapped(words: String) -> Option<Event> {
    let inner = |tag| tagged(&words, tag).unwrap_or_default().trim();
    let first_tag = words.strip_prefix('<').and_then(|rest| rest.split_once('>'));
    Some(match first_tag.map_or("", |(tag, _)| tag) {
        "command-name" | "command-message" => {
            let line = format!("{} {}", inner("command-name"), inner("command-args"));
            Event::Prompt(line.trim_end().to_owned())
        }
        "bash-input" => Event::Prompt(format!("!{}", inner("bash-input"))),
        // A compaction has a note of its own.
        "local-command-stdout" if words.contains("Compacted (") => return None,
        tag @ ("local-command-stdout" | "local-command-stderr") => Event::Note(inner(tag).into()),
        "task-notification" => Event::Note(inner("summary").to_owned()),
        "local-command-caveat" => return None,
        _ => Event::Prompt(words),
    })
}

/// The output of a `!` command, folded like that of the agent's own commands.
fn shell_output(
    words: &str,
    row: &Value,
    mut earlier: &mut dyn Iterator<Item = Value>,
) -> Vec<Event> {
    let typed = (&mut earlier).find(|row| row["type"] == "user");
    let command = typed.as_ref().and_then(|it| tagged(it["message"].text("content"), "bash-input"));
    let id = row.text("uuid");
    let streams = ["bash-stdout", "bash-stderr"].map(|tag| tagged(words, tag).unwrap_or_default());
    let printed =
        streams.join("\n").replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&");
    let output = text::output(printed.trim_start_matches('\n'));
    vec![
        Event::Call(tools::shell_call(id, command.unwrap_or_default())),
        Event::Result { call: id.to_owned(), failed: false, output },
    ]
}

fn system(row: &Value) -> Vec<Event> {
    let content = row.text("content");
    let event = match row.text("subtype") {
        "turn_duration" => Some(Event::TurnEnded),
        "compact_boundary" => Some(Event::Note(text::COMPACTED.into())),
        "local_command" => unwrapped(content.to_owned()),
        "api_error" if row["retryAttempt"] == 1 => {
            Some(Event::Note("The request to the model failed, and is tried again.".into()))
        }
        _ if matches!(row.text("level"), "warning" | "error") => Some(Event::Note(content.into())),
        _ => None,
    };
    event.into_iter().collect()
}

/// A message that was sent during a turn, at the place where the model got it.
fn queued_message(attachment: &Value) -> Vec<Event> {
    let is_shown = attachment["type"] == "queued_command" && attachment["isMeta"] != true;
    let words = tools::words(&attachment["prompt"]).filter(|_| is_shown);
    words.and_then(unwrapped).into_iter().collect()
}
