//! Decides which pending call a dialog quotes.
//!
//! A model may make two calls that look alike, in the hope that a card shows the harmless one while
//! the dialog is about the other. So a call counts only if no other could be meant.

use transom_screen::width;
use transom_transcripts::{Action, PendingCall, Turn};

/// Tools that often wait beside a command or a change, and whose dialogs quote neither.
const UNLIKE_TOOLS: &str = "Agent Glob Grep Read Skill Task TaskCreate TaskUpdate TodoWrite ToolSearch \
                            WebFetch WebSearch update_plan view_image";

/// The rows of a dialog that show a command or a diff.
pub struct Quote {
    pub rows: Vec<String>,
    /// Whether none of it is cut or scrolled away.
    pub is_whole: bool,
}

impl Quote {
    /// The pending command that these rows show.
    pub fn command<'a>(&self, turn: &'a Turn) -> Option<&'a PendingCall> {
        let shown = squeezed(&self.rows.concat());
        self.only_match(turn, |action| match action {
            Action::Command { command, .. } if self.is_whole => Some(is_whole(&self.rows, command)),
            Action::Command { command, .. } => Some(squeezed(command).contains(&shown)),
            _ => None,
        })
    }

    /// The pending change that these rows of a numbered diff show, among those whose paths
    /// `is_named` accepts.
    pub fn edit<'a>(
        &self,
        turn: &'a Turn,
        is_named: impl Fn(&[String]) -> bool,
    ) -> Option<&'a PendingCall> {
        let is_edit = |call: &&PendingCall| matches!(call.action, Action::Edit { .. });
        // Two ways of diffing may mark other lines as changed. So signs are compared only where
        // they must tell changes apart.
        let by_sign = turn.pending.iter().filter(is_edit).count() > 1;
        self.only_match(turn, |action| match action {
            Action::Edit { paths, diff } => Some(is_named(paths) && self.is_in(diff, by_sign)),
            _ => None,
        })
    }

    /// The one call that `matches`, which gives `None` for calls of another sort.
    fn only_match<'a>(
        &self,
        turn: &'a Turn,
        matches: impl Fn(&Action) -> Option<bool>,
    ) -> Option<&'a PendingCall> {
        let judged = turn.pending.iter().filter_map(|call| Some((matches(&call.action)?, call)));
        let (matching, others): (Vec<_>, Vec<_>) = judged.partition(|&(is_match, _)| is_match);
        let (_, call) = *matching.first()?;
        let is_alone = matching.iter().all(|(_, other)| other.action == call.action);
        // A part of the text is proof only if every other call would look different.
        let rules_out_others = others.iter().all(|(_, other)| is_drawn_as_written(&other.action))
            && (others.is_empty() || !self.rows.iter().any(|row| row.contains('…')));
        let shows_any = self.rows.iter().any(|row| !row.trim().is_empty());
        let is_proved = knows_every_call(turn) && (self.is_whole || rules_out_others);
        (is_alone && shows_any && is_proved).then_some(call)
    }

    fn is_in(&self, diff: &str, by_sign: bool) -> bool {
        let side = |signs: &[char]| {
            squeezed(&diff.lines().filter_map(|line| line.strip_prefix(signs)).collect::<String>())
        };
        let (added, removed, all) = (side(&['+']), side(&['-']), side(&['+', '-', ' ']));
        // A new file is shown without signs.
        let is_new = diff.starts_with("--- /dev/null");
        let rows =
            self.rows.iter().map(|row| squeezed(row.trim_start().trim_start_matches(is_digit)));
        let rows: Vec<_> = rows.collect();
        let is_signed = |row: &String| row.starts_with(['+', '-']) && !is_new;
        let has_signs = rows.iter().any(is_signed);
        rows.iter().all(|row| match row.split_at_checked(1).filter(|_| is_signed(row)) {
            Some(("+", text)) if by_sign => added.contains(text),
            Some((_, text)) if by_sign => removed.contains(text),
            Some((_, text)) => all.contains(text),
            None => has_signs || all.contains(row),
        })
    }
}

/// Whether every pending call that could have a dialog like a command's or a change's is known.
pub fn knows_every_call(turn: &Turn) -> bool {
    let is_unknown = |call: &PendingCall| {
        matches!(call.action, Action::Other { .. })
            && !call.tool.starts_with("mcp__")
            && !UNLIKE_TOOLS.split(' ').any(|tool| tool == call.tool)
    };
    turn.is_complete && !turn.pending.iter().any(is_unknown)
}

/// Whether `rows` are all of `text`, wrapped.
pub fn is_whole(rows: &[String], text: &str) -> bool {
    let spaced = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let text = spaced(text);
    let rest =
        rows.iter().try_fold(&text[..], |rest, row| rest.trim_start().strip_prefix(&spaced(row)));
    rest == Some("")
}

/// Whether one of the texts begins with the other, as when a row holds only a part of a label, or a
/// label and more.
pub fn begins_alike(row: &str, label: &str) -> bool {
    let first_column = squeezed(row.split("  ").next().unwrap_or_default());
    let (row, label) = (first_column.trim_end_matches('…'), squeezed(label));
    label.starts_with(row) || row.starts_with(&label)
}

/// Agents drop or replace control and zero-width characters, each in its own way.
fn is_drawn_as_written(action: &Action) -> bool {
    let is_plain = |text: &str| {
        text.chars().all(|c| matches!(c, '\n' | '\t') || !c.is_control() && width(c) > 0)
    };
    match action {
        Action::Command { command, .. } => is_plain(command),
        Action::Edit { diff, .. } => is_plain(diff),
        _ => true,
    }
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

fn is_digit(c: char) -> bool {
    c.is_ascii_digit()
}
