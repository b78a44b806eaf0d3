//! Gemini CLI's approvals. We don't read its transcript, so one counts only if all of it is visible.

use transom_spec::wire::agents::{ChoiceRole, QuestionKind};

use super::{Dialog, Pick, TextEntry, menu::Menu, unwrapped};

const LAST_NUMBER_COLUMN: usize = 2;

/// The rows inside the last frame that starts at the left edge.
pub fn unframed(rows: &[String]) -> Option<Vec<String>> {
    let top = rows.iter().rposition(|row| row.starts_with('╭'))?;
    let framed = &rows[top + 1..];
    let framed = &framed[..framed.iter().position(|row| row.starts_with('╰'))?];
    framed.iter().map(|row| inside(row)).collect()
}

pub fn menu(unframed: &[String]) -> Option<Menu<'_>> {
    Menu::read(unframed, LAST_NUMBER_COLUMN).filter(Menu::shows_first)
}

pub fn read(rows: &[String]) -> Option<Dialog> {
    let unframed = unframed(rows)?;
    let menu = menu(&unframed)?;
    // A heading, the subject in a frame of its own, and the question.
    let top = menu.above.iter().position(|row| row.starts_with('╭'))?;
    let bottom = menu.above.iter().rposition(|row| row.starts_with('╰'))?;
    let quoted = menu.above.get(top + 1..bottom)?.iter().map(|row| inside(row));
    let quoted = quoted.collect::<Option<Vec<_>>>()?;
    let is_cut =
        |row: &String| row.ends_with('…') || row.starts_with("...") && row.contains("hidden");
    let heading = unwrapped(&menu.above[..top]);
    if quoted.iter().any(is_cut) || !heading.starts_with("? Shell") {
        return None;
    }
    let mut dialog = Dialog::new(QuestionKind::Approval, unwrapped(&menu.above[bottom + 1..]));
    dialog.about_rows(&quoted);
    dialog.summary.insert_str(0, "Run: ");
    dialog.offer_items(&menu.items, |label| match label {
        "Allow once" => Some(ChoiceRole::Allow),
        "No, suggest changes" => Some(ChoiceRole::Deny),
        _ => None,
    });
    dialog.text =
        dialog.picks.contains(&Pick::Escape).then_some(TextEntry::AsMessage(Pick::Escape));
    Some(dialog)
}

fn inside(row: &str) -> Option<String> {
    Some(row.strip_prefix("│ ")?.strip_suffix('│')?.trim_end().to_owned())
}
