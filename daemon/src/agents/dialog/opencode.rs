//! opencode's dialogs. They stand behind a bar at the bottom of the screen, in place of its prompt.

use transom_screen::Screen;
use transom_spec::wire::agents::{ChoiceRole, QuestionKind};
use unicode_width::UnicodeWidthStr;

use super::{Dialog, Pick, TextEntry};

const TITLE: &str = "Permission required";
/// Side by side, and the highlighted one differs only in colour.
const CHOICES: [&str; 3] = ["Allow once", "Allow always", "Reject"];
/// A longer command scrolls inside the dialog, with no sign that there is more.
const MOST_COMMAND_ROWS: usize = 4;
/// The rows that the dialog has besides its command, with some to spare.
const OTHER_ROWS: usize = 12;

/// Whether an approval or a question is open.
pub fn asks(rows: &[String]) -> bool {
    let barred = barred(rows);
    barred.iter().any(|row| row.ends_with(TITLE) || row.contains("↑↓ select"))
}

pub fn read(rows: &[String]) -> Option<Dialog> {
    let barred = barred(rows);
    let start = barred.iter().position(|row| !row.is_empty())?;
    let end = barred.iter().rposition(|row| has_choices(row))?;
    // Blank rows count as part of the command, so that they can't push the rest of it out of sight.
    let [title, "# Shell command", "", command @ .., "", ""] = barred.get(start..end)? else {
        return None;
    };
    let has_room = rows.len() >= command.len() + OTHER_ROWS;
    if !title.ends_with(TITLE) || command.len() > MOST_COMMAND_ROWS || !has_room {
        return None;
    }
    let mut dialog = Dialog::new(QuestionKind::Approval, TITLE.into());
    dialog.about_rows(command);
    dialog.summary = format!("Run: {}", dialog.summary.strip_prefix("$ ")?);
    // `Allow always` leads to a second dialog, which says what it would allow.
    dialog.offer(CHOICES[0], Some(ChoiceRole::Allow), Pick::Position(1));
    dialog.offer(CHOICES[2], Some(ChoiceRole::Deny), Pick::Escape);
    dialog.text = Some(TextEntry::AsMessage(Pick::Escape));
    Some(dialog)
}

pub fn highlight(screen: &Screen, rows: &[String]) -> Option<usize> {
    let y = rows.iter().rposition(|row| has_choices(row))?;
    let column = |label| rows[y].find(label).map_or(0, |at| rows[y][..at].width());
    let colors = CHOICES.map(|label| screen.background(column(label), y));
    let are_others_alike = |index: usize| {
        let (next, last) = (colors[(index + 1) % 3], colors[(index + 2) % 3]);
        next == last && colors[index] != next
    };
    (0..3).position(are_others_alike).map(|index| index + 1)
}

/// The text of the rows behind the bar, if they reach the bottom of the screen. The prompt's don't.
fn barred(rows: &[String]) -> Vec<&str> {
    let from_bottom = rows.iter().rev().skip_while(|row| row.is_empty());
    let texts = from_bottom.map_while(|row| row.trim_start().strip_prefix('┃'));
    let mut texts: Vec<_> = texts.map(str::trim_start).collect();
    texts.reverse();
    texts
}

fn has_choices(row: &str) -> bool {
    CHOICES.iter().all(|label| row.contains(label))
}
