//! Reads an agent's open dialog from its screen, as a question and the keys that answer it.
//!
//! The problem: the screen is the truth about *which* question is open, but it wraps and cuts what
//! the question is about. The transcript has the whole command or diff, but may have several calls
//! waiting, and a model chooses the text of them all.
//!
//! The policy: a question's subject is the one pending call that the screen quotes (`quote`), or
//! else the dialog's own text if all of that is visible. With neither there is no question, and the
//! dialog is answered in the terminal. The same holds for any layout that we don't know.
//!
//! Nothing here does I/O.

mod claude;
mod codex;
mod gemini;
mod menu;
mod opencode;
mod quote;
#[cfg(test)]
mod tests;

use transom_screen::Screen;
use transom_spec::{
    limits, text,
    wire::{
        agents::{Choice, ChoiceRole, Question, QuestionKind},
        conversation::{Content, ContentFormat},
    },
};
use transom_transcripts::{Action, AskedQuestion, PendingCall, Turn, plain_line};

use self::menu::Item;
use super::Kind;

/// The largest question, as JSON. It leaves room in a message for the rest.
const QUESTION_BYTES: usize = limits::MESSAGE - 4096;

/// An open dialog.
#[derive(Clone, Debug, PartialEq)]
pub struct Dialog {
    /// What it asks. The id is left empty.
    pub question: Question,
    /// The same in one line, for a list or a push.
    pub summary: String,
    /// The id of the tool call that it is about, if that is known.
    pub call: Option<String>,
    /// For each of the question's choices, how it is picked.
    pub picks: Vec<Pick>,
    /// How text is given, if it can be.
    pub text: Option<TextEntry>,
    /// The position of the row that sends a question with several choices.
    pub submit: Option<usize>,
    /// Whether it is one of several questions, whose answers are confirmed together at the end.
    pub ends_in_review: bool,
    /// Whether it only asks to confirm such answers, and all have been given.
    pub is_review: bool,
}

/// How a choice is picked. A *position* counts a menu's rows from 1, as its numbers do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pick {
    /// Move the highlight to this position, and press Enter.
    Position(usize),
    Escape,
}

/// How a dialog takes text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextEntry {
    /// The row at this position is a text field.
    Field(usize),
    /// Tab opens a text field at this position.
    AfterTab(usize),
    /// It takes none: refuse, and send the text as the next message.
    AsMessage(Pick),
}

/// The dialog on the screen, if it can be shown exactly. `turn` is empty if there is no transcript.
pub fn read(kind: Kind, screen: &Screen, turn: &Turn) -> Option<Dialog> {
    let rows: Vec<_> = screen.rows().collect();
    let mut dialog = match kind {
        Kind::Claude => claude::read(&rows, turn),
        Kind::Codex => codex::read(screen, &rows, turn),
        Kind::Gemini => gemini::read(&rows),
        Kind::Opencode => opencode::read(&rows),
    }?;
    dialog.question.takes_text = dialog.text.is_some();
    dialog.question.multiple = dialog.submit.is_some();
    dialog.summary = text::notice(&dialog.summary);
    let is_cut = |it: &Content| it.truncated || it.text.len() > limits::AGENT_TEXT;
    let fits = serde_json::to_vec(&dialog.question).is_ok_and(|it| it.len() <= QUESTION_BYTES);
    (fits && !dialog.question.subject.as_ref().is_some_and(is_cut)).then_some(dialog)
}

/// What a pending call asks, in one line.
pub fn summary_of(call: &PendingCall) -> Option<String> {
    line(&match &call.action {
        Action::Command { command, .. } => format!("Run: {command}"),
        Action::Edit { paths, .. } => {
            let names: Vec<_> = paths.iter().map(|path| file_name(path)).collect();
            format!("Edit: {}", names.join(", "))
        }
        Action::Questions(all) => all.first()?.text.clone(),
        Action::Plan { .. } | Action::Other { .. } => return None,
    })
}

/// The position of the highlight in the dialog's menu.
pub fn highlight(kind: Kind, screen: &Screen) -> Option<usize> {
    let rows: Vec<_> = screen.rows().collect();
    match kind {
        Kind::Claude => claude::menu(&rows)?.highlight,
        Kind::Codex => codex::menu(&rows)?.highlight,
        Kind::Gemini => gemini::menu(&gemini::unframed(&rows)?)?.highlight,
        Kind::Opencode => opencode::highlight(screen, &rows),
    }
}

/// Whether the box at a position is ticked, if it is in sight. Only Claude Code has boxes.
pub fn is_ticked(screen: &Screen, position: usize) -> Option<bool> {
    let rows: Vec<_> = screen.rows().collect();
    claude::menu(&rows)?.items.iter().find(|item| item.number == position)?.is_ticked
}

/// The last rows of the screen that have text. They show what is typed into a dialog, and when it
/// closes, but stop short of the spinners above it.
pub fn bottom(kind: Kind, screen: &Screen) -> Vec<String> {
    /// The rows above a menu that even the shortest dialog has.
    const ABOVE_MENU: usize = 3;
    const WITHOUT_MENU: usize = 8;

    let rows: Vec<_> = screen.rows().filter(|row| !row.is_empty()).collect();
    let menu = match kind {
        Kind::Claude => claude::menu(&rows),
        Kind::Codex => codex::menu(&rows),
        Kind::Gemini | Kind::Opencode => None,
    };
    let (end, above) = menu.map_or((rows.len(), WITHOUT_MENU), |it| (it.above.len(), ABOVE_MENU));
    rows[end.saturating_sub(above)..].to_vec()
}

/// The keys that move the highlight back and forward.
pub fn arrows(kind: Kind) -> [&'static str; 2] {
    if kind == Kind::Opencode { ["\x1b[D", "\x1b[C"] } else { ["\x1b[A", "\x1b[B"] }
}

/// Whether the screen has a dialog that the agent reports in no other way.
pub fn is_unreported(kind: Kind, screen: &Screen) -> bool {
    let rows: Vec<_> = screen.rows().collect();
    match kind {
        Kind::Codex => codex::offers_plan(&rows),
        Kind::Claude | Kind::Gemini => false,
        Kind::Opencode => opencode::asks(&rows),
    }
}

impl Dialog {
    /// Whether both are the same dialog, though perhaps with another row highlighted.
    pub fn asks_the_same_as(&self, other: &Self) -> bool {
        let (one, two) = (&self.question, &other.question);
        (&self.call, &one.title, &one.subject) == (&other.call, &two.title, &two.subject)
    }

    fn new(kind: QuestionKind, title: String) -> Self {
        Self {
            summary: title.clone(),
            question: Question {
                id: String::new(),
                kind,
                title,
                note: None,
                subject: None,
                choices: Vec::new(),
                multiple: false,
                takes_text: false,
            },
            call: None,
            picks: Vec::new(),
            text: None,
            submit: None,
            ends_in_review: false,
            is_review: false,
        }
    }

    fn offer(&mut self, label: &str, role: Option<ChoiceRole>, pick: Pick) {
        self.question.choices.push(Choice { label: label.into(), detail: None, role });
        self.picks.push(pick);
    }

    /// Offers a menu's items. `role` gives the role of the item with a label, and a refusal is made
    /// by Esc, which can approve nothing wherever it lands.
    fn offer_items(&mut self, items: &[Item], role: impl Fn(&str) -> Option<ChoiceRole>) {
        for item in items {
            let label = item.text();
            let label = without_shortcut(&label);
            match role(label) {
                role @ Some(ChoiceRole::Deny) => self.offer(label, role, Pick::Escape),
                role => self.offer(label, role, Pick::Position(item.number)),
            }
        }
    }

    /// The question with this index in the call, whose choices are the first in the menu.
    fn of_asked(call: &PendingCall, all: &[AskedQuestion], index: usize) -> Self {
        let asked = &all[index];
        let mut dialog = Self::new(QuestionKind::Choice, asked.text.clone());
        let note = match all.len() {
            1 => asked.header.clone(),
            count => format!("{}, {} of {count}", asked.header, index + 1),
        };
        dialog.question.note = line(note.trim_start_matches(", "));
        dialog.question.choices.clone_from(&asked.choices);
        dialog.picks = (1..=asked.choices.len()).map(Pick::Position).collect();
        dialog.call = Some(call.id.clone());
        dialog
    }

    /// Makes a pending call the subject. `None` for a call that is no command or change.
    fn about_call(&mut self, call: &PendingCall) -> Option<()> {
        let (format, text) = match &call.action {
            Action::Command { command, .. } => (ContentFormat::Command, command),
            Action::Edit { diff, .. } => (ContentFormat::Diff, diff),
            _ => return None,
        };
        self.summary = summary_of(call)?;
        self.question.subject = Some(Content { format, text: text.clone(), truncated: false });
        self.call = Some(call.id.clone());
        Some(())
    }

    /// Makes the dialog's own rows the subject.
    fn about_rows(&mut self, rows: &[impl AsRef<str>]) {
        let rows: Vec<_> = rows.iter().map(AsRef::as_ref).collect();
        let margin = rows.iter().filter(|row| !row.is_empty()).map(|row| indent(row)).min();
        let lines: Vec<_> =
            rows.iter().map(|it| &it[margin.unwrap_or(0).min(it.len())..]).collect();
        let text = lines.join("\n").trim_matches('\n').to_owned();
        if !text.is_empty() {
            self.summary.clone_from(&text);
            let subject = Content { format: ContentFormat::Text, text, truncated: false };
            self.question.subject = Some(subject);
        }
    }

    fn about_plan(&mut self, plan: Content) {
        let heading = plain_line(plan.text.trim_start().lines().next().unwrap_or_default());
        self.summary = format!("Approve the plan: {}", heading.trim_start_matches("Plan: "));
        self.question.subject = Some(plan);
    }
}

/// The pending question that `rows` quote and whose choices `items` show, with its call and index.
fn asked<'a>(
    turn: &'a Turn,
    rows: &[String],
    items: &[Item],
) -> Option<(&'a PendingCall, &'a [AskedQuestion], usize)> {
    let is_shown = |question: &AskedQuestion| {
        let shows_choice = |item: &Item| match question.choices.get(item.number - 1) {
            Some(choice) => quote::begins_alike(item.first_row(), &choice.label),
            None => true,
        };
        quote::is_whole(rows, &question.text) && items.iter().all(shows_choice)
    };
    let mut shown = turn.pending.iter().flat_map(|call| {
        let all = if let Action::Questions(all) = &call.action { &all[..] } else { &[] };
        (0..all.len()).filter(|&index| is_shown(&all[index])).map(move |index| (call, all, index))
    });
    shown.next().filter(|_| shown.next().is_none())
}

/// Rows of wrapped prose as one line.
fn unwrapped(rows: &[impl AsRef<str>]) -> String {
    rows.iter().flat_map(|row| row.as_ref().split_whitespace()).collect::<Vec<_>>().join(" ")
}

fn line(text: &str) -> Option<String> {
    Some(text::notice(text)).filter(|line| !line.is_empty())
}

fn indent(row: &str) -> usize {
    row.len() - row.trim_start_matches(' ').len()
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// A label without the key that an agent names after it, as in `Yes, proceed (y)`.
fn without_shortcut(label: &str) -> &str {
    match label.strip_suffix(')').and_then(|it| it.rsplit_once(" (")) {
        Some((label, key)) if key.len() == 1 || ["esc", "shift+tab"].contains(&key) => label,
        _ => label,
    }
}
