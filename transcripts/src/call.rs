//! An agent's use of a tool: as an entry of the conversation, and as something to approve.

use std::path::{Path, PathBuf};

use serde_json::Value;
use transom_spec::{
    text::notice,
    wire::{
        agents::Choice,
        conversation::{ContentFormat, Entry},
    },
};

use crate::{edit::Edit, event::Fields, text};

/// A call that has no result yet.
#[derive(Clone, Debug, PartialEq)]
pub struct PendingCall {
    /// Its id in the transcript.
    pub id: String,
    /// The agent's name for the tool.
    pub tool: String,
    /// What it would do. Nothing here is cut.
    pub action: Action,
}

/// What a call would do.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each variant's line covers its fields")]
pub enum Action {
    /// Run a command line, for the agent's `reason`, in `directory` if the call names one.
    Command { command: String, reason: Option<String>, directory: Option<String> },
    /// Change files. `diff` is a unified diff against the files as they are now.
    Edit { paths: Vec<String>, diff: String },
    /// Leave plan mode, and carry out this plan.
    Plan { markdown: Option<String> },
    /// Ask the user.
    Questions(Vec<AskedQuestion>),
    /// Anything else, and an edit that no diff can show whole. `input` is the tool's input, as
    /// indented JSON unless it is one text.
    Other { input: String },
}

/// One of the questions of a call.
#[derive(Clone, Debug, PartialEq)]
pub struct AskedQuestion {
    /// Its topic, in a word or two.
    pub header: String,
    /// The question.
    pub text: String,
    /// The answers that the model offers.
    pub choices: Vec<Choice>,
    /// Whether several can be picked together.
    pub multiple: bool,
}

/// A call as its row describes it.
pub struct Call {
    pub id: String,
    pub tool: String,
    pub input: Value,
    pub kind: Kind,
}

/// What an adapter makes of a call's input.
pub enum Kind {
    Command {
        command: String,
        reason: Option<String>,
        directory: Option<String>,
    },
    /// Relative paths start from `directory`, which itself starts from the turn's.
    Edits {
        edits: Vec<Edit>,
        directory: Option<String>,
    },
    Plan(Option<String>),
    Questions(Vec<AskedQuestion>),
    /// A to-do list, as each item's text and status.
    Todos(Vec<(String, String)>),
    /// A program that may call any tool.
    Script,
    Other,
}

impl Kind {
    /// Reads the list `questions`, which has the same shape in both agents.
    pub fn questions(input: &Value) -> Option<Self> {
        let choice = |option: &Value| Choice {
            label: option.text("label").to_owned(),
            detail: option.optional("description"),
            role: None,
        };
        let questions = input["questions"].as_array()?.iter().map(|question| {
            Some(AskedQuestion {
                header: question.text("header").to_owned(),
                text: question.optional("question")?,
                choices: question.list("options").iter().map(choice).collect(),
                multiple: question["multiSelect"] == true,
            })
        });
        questions.collect::<Option<_>>().map(Self::Questions)
    }

    pub fn todos(items: &[Value], text_key: &str) -> Self {
        let item = |it: &Value| (it.text(text_key).to_owned(), it.text("status").to_owned());
        Self::Todos(items.iter().map(item).collect())
    }
}

impl Call {
    pub fn hides_calls(&self) -> bool {
        matches!(self.kind, Kind::Script)
    }

    pub fn into_entry(self) -> Entry {
        use ContentFormat::{Command, Diff, Markdown, Text};
        let (title, input) = match self.kind {
            Kind::Command { command, .. } => (notice(&command), text::of_tool(Command, command)),
            Kind::Edits { edits, .. } => {
                let paths: Vec<_> = edits.iter().flat_map(Edit::paths).collect();
                let diff = edits.iter().map(Edit::as_written).collect();
                (notice(&paths.join(", ")), text::of_tool(Diff, diff))
            }
            Kind::Plan(plan) => {
                let plan = plan.unwrap_or_default();
                let title = text::plain_line(plan.trim_start().lines().next().unwrap_or("Plan"));
                (title, text::of_tool(Markdown, plan))
            }
            Kind::Questions(questions) => {
                let texts: Vec<_> = questions.iter().map(|it| it.text.as_str()).collect();
                (notice(&texts.join(" ")), text::of_tool(Text, question_list(&questions)))
            }
            Kind::Todos(items) => {
                let done = items.iter().filter(|(_, status)| status == "completed").count();
                let title = format!("{done} of {} done", items.len());
                (title, text::of_tool(Text, todo_list(&items)))
            }
            Kind::Script | Kind::Other => {
                (notice(main_argument(&self.input)), text::of_tool(Text, pretty(&self.input)))
            }
        };
        Entry::Call { call: self.id, tool: notice(&self.tool), title, input }
    }

    /// Whether it changes files.
    pub fn is_edit(&self) -> bool {
        matches!(self.kind, Kind::Edits { .. })
    }

    /// Reads the files that the call would change, from the turn's directory if that is known.
    pub fn into_pending(self, turn_directory: Option<&Path>) -> PendingCall {
        let action = match self.kind {
            Kind::Command { command, reason, directory } => {
                Some(Action::Command { command, reason, directory })
            }
            Kind::Edits { edits, directory } => {
                let base = [turn_directory, directory.as_deref().map(Path::new)];
                edit_action(edits, &base.into_iter().flatten().collect::<PathBuf>())
            }
            Kind::Plan(markdown) => Some(Action::Plan { markdown }),
            Kind::Questions(questions) => Some(Action::Questions(questions)),
            Kind::Todos(_) | Kind::Script | Kind::Other => None,
        };
        let action = action.unwrap_or_else(|| Action::Other { input: pretty(&self.input) });
        PendingCall { id: self.id, tool: self.tool, action }
    }
}

fn edit_action(edits: Vec<Edit>, base: &Path) -> Option<Action> {
    let edits: Vec<_> = edits.into_iter().map(|it| it.resolved(base)).collect::<Option<_>>()?;
    Some(Action::Edit {
        paths: edits.iter().flat_map(Edit::paths).map(str::to_owned).collect(),
        diff: edits.iter().map(Edit::against_disk).collect::<Option<_>>()?,
    })
}

fn pretty(input: &Value) -> String {
    input.as_str().map_or_else(|| format!("{input:#}"), str::to_owned)
}

/// The argument that says most about a call of a tool that we don't know.
fn main_argument(input: &Value) -> &str {
    const KEYS: [&str; 10] = [
        "pattern",
        "query",
        "url",
        "file_path",
        "notebook_path",
        "path",
        "subject",
        "description",
        "skill",
        "message",
    ];
    let named = KEYS.iter().find_map(|key| input[key].as_str());
    let any = || input.as_object()?.values().find_map(Value::as_str);
    input.as_str().or(named).or_else(any).unwrap_or_default()
}

fn question_list(questions: &[AskedQuestion]) -> String {
    let choice = |choice: &Choice| match &choice.detail {
        Some(detail) => format!("\n- {}: {detail}", choice.label),
        None => format!("\n- {}", choice.label),
    };
    let question =
        |it: &AskedQuestion| it.text.clone() + &it.choices.iter().map(choice).collect::<String>();
    questions.iter().map(question).collect::<Vec<_>>().join("\n\n")
}

fn todo_list(items: &[(String, String)]) -> String {
    let line = |(text, status): &(String, String)| match status.as_str() {
        "completed" => format!("[x] {text}"),
        "in_progress" => format!("[ ] {text} (in progress)"),
        _ => format!("[ ] {text}"),
    };
    items.iter().map(line).collect::<Vec<_>>().join("\n")
}
