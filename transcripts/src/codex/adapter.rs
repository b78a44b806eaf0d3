//! Turns the rows of Codex's rollout into events.
//!
//! Most things are there twice: as a `response_item`, which is what the model sees, and as an
//! `event_msg`, which is what the user sees. Messages are taken from the latter. Calls are taken
//! from the former, which alone is written while a call waits for approval.

use serde_json::Value;

use super::{results, tools};
use crate::{
    event::{Adapter, Event, Fields, Head},
    text::{self, quoted_after},
};

pub struct Codex;

impl Adapter for Codex {
    fn classify(&self, head: &str) -> Head {
        let Some((outer, payload)) = head.split_once(r#""payload":{"#) else {
            return Head::Relevant;
        };
        let Some(name) = quoted_after(outer, r#""type":""#) else { return Head::Relevant };
        let inner = payload.strip_prefix(r#""type":""#).and_then(|it| it.split('"').next());
        match (name, inner) {
            (
                "response_item",
                Some("message" | "reasoning" | "additional_tools" | "compaction"),
            )
            | ("event_msg", Some("thread_settings_applied")) => Head::Noise,
            _ => classify_type(name),
        }
    }

    fn events(&self, row: &Value, earlier: &mut dyn Iterator<Item = Value>) -> Option<Vec<Event>> {
        let payload = &row["payload"];
        Some(match (row.text("type"), payload.text("type")) {
            ("response_item", "function_call" | "custom_tool_call" | "local_shell_call") => {
                tools::calls(payload)?.into_iter().map(Event::Call).collect()
            }
            ("response_item", "function_call_output" | "custom_tool_call_output") => {
                results::of_output(payload, earlier)?
            }
            ("event_msg", "item_completed") => item(&payload["item"], earlier)?,
            ("event_msg", "task_started") => vec![Event::TurnStarted(row.time("timestamp"))],
            // One of these follows each response, once its calls have their results.
            ("event_msg", "token_count") => vec![Event::Response(row.text("timestamp").into())],
            ("event_msg", _) => event(payload),
            ("turn_context", _) => {
                payload.optional("cwd").map(Event::Directory).into_iter().collect()
            }
            (other, _) if matches!(classify_type(other), Head::Unknown) => vec![Event::Unknown],
            _ => Vec::new(),
        })
    }
}

fn classify_type(name: &str) -> Head {
    match name {
        "response_item" | "event_msg" | "turn_context" => Head::Relevant,
        "session_meta" | "compacted" | "world_state" | "token_usage_record"
        | "retained_context" => Head::Noise,
        _ => Head::Unknown,
    }
}

fn event(payload: &Value) -> Vec<Event> {
    let message = || payload.text("message").to_owned();
    match payload.text("type") {
        "task_complete" => vec![Event::Note(error(&payload["error"])), Event::TurnEnded],
        "turn_aborted" => vec![Event::Note(text::INTERRUPTED.into()), Event::TurnEnded],
        "error" => vec![Event::Note(error(payload))],
        "thread_rolled_back" => vec![Event::Note("Went back to an earlier message".into())],
        // Older rollouts have these in place of `item_completed`.
        "user_message" => vec![Event::Prompt(message())],
        "agent_message" => vec![Event::Answer(message())],
        "agent_reasoning" => vec![Event::Thinking(payload.text("text").to_owned())],
        "context_compacted" => vec![Event::Note(text::COMPACTED.into())],
        _ => Vec::new(),
    }
}

fn item(item: &Value, earlier: &mut dyn Iterator<Item = Value>) -> Option<Vec<Event>> {
    Some(vec![match item["type"].as_str()? {
        "UserMessage" => Event::Prompt(results::words(&item["content"])?),
        "AgentMessage" => Event::Answer(results::words(&item["content"])?),
        "Plan" => Event::Plan(item["text"].as_str()?.to_owned()),
        "Reasoning" => {
            let parts: Vec<_> =
                item.list("summary_text").iter().filter_map(Value::as_str).collect();
            Event::Thinking(parts.join("\n\n"))
        }
        "SubAgentActivity" => Event::Subagent {
            id: item.text("agent_thread_id").to_owned(),
            is_working: !matches!(item.text("kind"), "completed" | "interrupted"),
        },
        "ContextCompaction" => Event::Note(text::COMPACTED.into()),
        "CommandExecution" | "FileChange" | "WebSearch" => return results::of_item(item, earlier),
        _ => return Some(Vec::new()),
    }])
}

/// An error's sentence, or nothing. That of a model's API comes wrapped in the JSON of its answer.
fn error(error: &Value) -> String {
    let Some(message) = error.optional("message") else { return String::new() };
    let answer = serde_json::from_str::<Value>(&message).unwrap_or_default();
    format!("Error: {}", answer["error"].optional("message").unwrap_or(message))
}
