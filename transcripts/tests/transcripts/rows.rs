//! Rows in each agent's shape, and a transcript to put them in.

use std::{fs, io::Write, path::Path};

use serde_json::{Value, json};
use tempfile::TempDir;
use transom_spec::wire::conversation::{Content, Entry};
use transom_transcripts::{Action, Format, Transcript};

pub const TIME: &str = "2026-01-02T03:04:05.678Z";
pub const TIME_MS: u64 = 1_767_323_045_678;

pub struct File {
    pub transcript: Transcript,
    pub folder: TempDir,
}

impl File {
    pub fn new(format: Format, rows: &[String]) -> Self {
        let folder = TempDir::new().unwrap();
        let transcript = Transcript { format, path: folder.path().join("id.jsonl") };
        write(&transcript.path, rows);
        Self { transcript, folder }
    }

    pub fn append(&self, bytes: impl AsRef<[u8]>) {
        let mut file = fs::File::options().append(true).open(&self.transcript.path).unwrap();
        file.write_all(bytes.as_ref()).unwrap();
    }

    /// The last page, with one line for each entry.
    pub fn shown(&self) -> Vec<String> {
        self.transcript.page(None).unwrap().entries.iter().map(summary).collect()
    }

    pub fn pending(&self) -> Vec<Action> {
        self.transcript.latest_turn().unwrap().pending.into_iter().map(|it| it.action).collect()
    }

    pub fn is_complete(&self) -> bool {
        self.transcript.latest_turn().unwrap().is_complete
    }
}

pub fn write(path: &Path, rows: &[String]) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, rows.concat()).unwrap();
}

pub fn command(line: &str) -> Action {
    Action::Command { command: line.into(), reason: None, directory: None }
}

fn summary(entry: &Entry) -> String {
    let text = |content: &Option<Content>| content.clone().map(|it| it.text).unwrap_or_default();
    match entry {
        Entry::Prompt { content } => format!("> {}", content.text),
        Entry::Answer { content } => content.text.clone(),
        Entry::Thinking { content } => format!("thinking: {}", content.text),
        Entry::Call { call, tool, title, .. } => format!("{call} {tool}: {title}"),
        Entry::Result { call, failed: true, output } => format!("{call} failed: {}", text(output)),
        Entry::Result { call, output, .. } => format!("{call} gave: {}", text(output)),
        Entry::Note { text } => format!("note: {text}"),
        other => panic!("{other:?}"),
    }
}

pub mod claude {
    use super::*;

    pub fn row(fields: Value) -> String {
        format!("{fields}\n")
    }

    pub fn user(content: impl Into<Value>) -> String {
        let message = json!({"content": content.into()});
        row(
            json!({"type": "user", "message": message, "uuid": "u", "timestamp": TIME, "cwd": "/x"}),
        )
    }

    pub fn assistant(response: &str, block: Value) -> String {
        row(json!({"type": "assistant", "message": {"id": response, "content": [block]}}))
    }

    pub fn answer(text: &str) -> String {
        assistant("m", json!({"type": "text", "text": text}))
    }

    pub fn call(id: &str, name: &str, input: Value) -> String {
        assistant(id, json!({"type": "tool_use", "id": id, "name": name, "input": input}))
    }

    pub fn bash(id: &str, command: &str) -> String {
        call(id, "Bash", json!({"command": command}))
    }

    pub fn result(id: &str, words: &str, is_error: bool, facts: Value) -> String {
        let block = json!({"type": "tool_result", "tool_use_id": id, "content": words, "is_error": is_error});
        row(json!({"type": "user", "message": {"content": [block]}, "toolUseResult": facts}))
    }

    pub fn turn_end() -> String {
        row(json!({"type": "system", "subtype": "turn_duration"}))
    }

    pub fn blob(bytes: usize) -> String {
        format!("{{\"type\":\"api-request-blob\",\"message\":\"{}\"}}\n", "x".repeat(bytes))
    }
}

pub mod codex {
    use super::*;

    pub fn row(name: &str, payload: Value) -> String {
        format!("{{\"timestamp\":\"{TIME}\",\"type\":\"{name}\",\"payload\":{payload}}}\n")
    }

    pub fn event(name: &str) -> String {
        row("event_msg", json!({"type": name}))
    }

    pub fn item(item: Value) -> String {
        row("event_msg", json!({"type": "item_completed", "item": item}))
    }

    pub fn message(name: &str, text: &str) -> String {
        item(json!({"type": name, "content": [{"type": "text", "text": text}]}))
    }

    pub fn call(id: &str, name: &str, input: Value) -> String {
        let arguments = input.to_string();
        let call =
            json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments});
        row("response_item", call)
    }

    pub fn exec(id: &str, command: &str) -> String {
        call(id, "exec_command", json!({"cmd": command}))
    }

    pub fn output(id: &str, text: &str) -> String {
        row("response_item", json!({"type": "function_call_output", "call_id": id, "output": text}))
    }

    pub fn ran(id: &str, command: &str, status: &str, output: &str) -> String {
        item(json!({"type": "CommandExecution", "id": id, "command": ["/bin/bash", "-lc", command],
            "status": status, "aggregated_output": output}))
    }

    pub fn script(id: &str, source: &str) -> String {
        let call =
            json!({"type": "custom_tool_call", "call_id": id, "name": "exec", "input": source});
        row("response_item", call)
    }

    pub fn script_output(id: &str, text: &str) -> String {
        row(
            "response_item",
            json!({"type": "custom_tool_call_output", "call_id": id, "output": text}),
        )
    }
}
