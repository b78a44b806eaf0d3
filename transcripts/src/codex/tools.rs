//! The calls of Codex's tools.

use serde_json::Value;

use super::{patch, script};
use crate::{
    call::{Call, Kind},
    event::Fields,
};

/// The tool through which most of Codex's models use all the others, by a script in JavaScript.
pub const SCRIPT_TOOL: &str = "exec";

/// Reads a call's row. A script whose calls can be told from its text stands for those calls.
pub fn calls(payload: &Value) -> Option<Vec<Call>> {
    let id = payload.optional("call_id")?;
    let (tool, input) = match payload.text("type") {
        "local_shell_call" => ("shell", payload["action"].clone()),
        "custom_tool_call" => (payload["name"].as_str()?, payload["input"].clone()),
        _ => {
            let arguments = serde_json::from_str(payload.text("arguments"));
            (payload["name"].as_str()?, arguments.unwrap_or_else(|_| payload["arguments"].clone()))
        }
    };
    // A tool of an MCP server may have the same name as one of Codex's own.
    if let Some(namespace) = payload.optional("namespace").filter(|it| it != "functions") {
        return Some(vec![Call {
            id,
            tool: format!("{namespace}.{tool}"),
            input,
            kind: Kind::Other,
        }]);
    }
    // What these say is in the rollout as a message too.
    if matches!(tool, "request_user_input_async" | "send_message_to_user_async") {
        return Some(Vec::new());
    }
    let source = input.as_str().filter(|_| tool == SCRIPT_TOOL);
    Some(match source.map(script::calls) {
        Some(Some(inner)) if !inner.is_empty() => {
            let numbered = inner.into_iter().enumerate();
            numbered
                .map(|(index, (tool, input))| call(format!("{id}/{index}"), &tool, input))
                .collect()
        }
        Some(_) => vec![Call { id, tool: tool.to_owned(), input, kind: Kind::Script }],
        None => vec![call(id, tool, input)],
    })
}

pub fn call(id: String, tool: &str, input: Value) -> Call {
    let kind = kind(tool, &input).unwrap_or(Kind::Other);
    Call { id, tool: tool.to_owned(), input, kind }
}

/// A command as a line for a shell. Codex gives either that, or a program and its arguments.
pub fn command_line(command: &Value) -> Option<String> {
    if let Some(line) = command.as_str() {
        return Some(line.to_owned());
    }
    let words: Vec<_> = command.as_array()?.iter().map(Value::as_str).collect::<Option<_>>()?;
    match words[..] {
        [shell, "-c" | "-lc", line] if is_usual_shell(shell) => Some(line.to_owned()),
        _ => shlex::try_join(words).ok(),
    }
}

fn kind(tool: &str, input: &Value) -> Option<Kind> {
    match tool {
        // With a `shell` of the model's own choice, the command line doesn't say what would run.
        "exec_command" if input["shell"].as_str().is_none_or(is_usual_shell) => {
            Some(command(input.optional("cmd")?, input))
        }
        "shell" | "shell_command" => Some(command(command_line(&input["command"])?, input)),
        "apply_patch" => {
            let edits = patch::parse(input.as_str().or(input["input"].as_str())?)?;
            Some(Kind::Edits { edits, directory: None })
        }
        "request_user_input" => Kind::questions(input),
        "update_plan" => Some(Kind::todos(input["plan"].as_array()?, "step")),
        _ => None,
    }
}

fn command(command: String, input: &Value) -> Kind {
    let directory = input.optional("workdir").or_else(|| input.optional("working_directory"));
    match patch::in_heredoc(&command).and_then(patch::parse) {
        Some(edits) => Kind::Edits { edits, directory },
        None => Kind::Command { command, reason: input.optional("justification"), directory },
    }
}

fn is_usual_shell(path: &str) -> bool {
    let (folder, name) = path.rsplit_once('/').unwrap_or(("/bin", path));
    matches!(folder, "/bin" | "/usr/bin" | "/usr/local/bin" | "/opt/homebrew/bin")
        && matches!(name, "bash" | "sh" | "zsh")
}
