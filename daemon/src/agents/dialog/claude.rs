//! Claude Code's dialogs. Each starts with a solid rule from the left edge, and quotes its subject
//! between dashed rules. All other text is indented, so it can't pose as either.

use transom_spec::wire::{
    agents::{ChoiceRole, QuestionKind},
    conversation::{Content, ContentFormat},
};
use transom_transcripts::{Action, Turn};

use super::{Dialog, Pick, TextEntry, asked, file_name, line, menu::Menu, quote::Quote, unwrapped};

const LAST_NUMBER_COLUMN: usize = 5;
/// The placeholder in the field for one's own answer.
const OWN_ANSWER: &str = "Type something";
const QUESTION_HINTS: [&str; 4] = ["to navigate", "to select", "to submit", "to toggle"];

pub fn menu(rows: &[String]) -> Option<Menu<'_>> {
    Menu::read(rows, LAST_NUMBER_COLUMN).filter(|menu| menu.footer.contains("esc to"))
}

pub fn read(rows: &[String], turn: &Turn) -> Option<Dialog> {
    let menu = menu(rows)?;
    let top = menu.above.iter().rposition(|row| row.starts_with(['─', '▔']));
    let body = &menu.above[top.map_or(0, |top| top + 1)..];
    let is_whole = top.is_some() && !menu.footer.contains("more line");
    // In Plan mode, the plan's path comes before a question's heading.
    let is_quoting = body.iter().any(|row| row.trim_start().starts_with('╌'));
    match body.iter().position(|row| row.starts_with("  Ask ")).filter(|_| !is_quoting) {
        Some(heading) => return question(&menu, &body[heading..], true, turn),
        // Hints come and go with the width, so they count only where the heading is out of sight.
        None if top.is_none() && QUESTION_HINTS.iter().any(|hint| menu.footer.contains(hint)) => {
            return question(&menu, body, false, turn);
        }
        None => {}
    }
    let is_break = |row: &String| row.is_empty() || row.trim_start().starts_with(['╌', '─']);
    let end = body.iter().rposition(|row| !row.is_empty())? + 1;
    let start = body[..end].iter().rposition(is_break).map_or(0, |at| at + 1);
    let title = unwrapped(&body[start..end]);
    match &title[..] {
        _ if !menu.shows_first() || !menu.items[0].text().starts_with("Yes") => None,
        "Would you like to proceed?" => plan(&menu, title, turn),
        _ => approval(&menu, title, &body[..start], is_whole, turn),
    }
}

fn approval(
    menu: &Menu,
    title: String,
    body: &[String],
    is_whole: bool,
    turn: &Turn,
) -> Option<Dialog> {
    let is_dashed = |row: &String| row.starts_with('╌');
    let mut dialog = Dialog::new(QuestionKind::Approval, title);
    let pending = match body.split(is_dashed).collect::<Vec<_>>()[..] {
        [heading, quoted, remarks] => Some((heading, quoted, remarks, true)),
        [quoted, remarks] if !is_whole => Some((&[][..], quoted, remarks, false)),
        _ => None,
    }
    .and_then(|(heading, quoted, remarks, has_start)| {
        let is_whole = has_start && !menu.footer.contains('↓');
        let quote = Quote { rows: quoted.iter().map(|row| unbarred(row)).collect(), is_whole };
        let title = dialog.question.title.replace(' ', "");
        let is_named = |paths: &[String]| {
            paths.iter().all(|it| title.ends_with(&format!("{}?", file_name(it).replace(' ', ""))))
        };
        let call = match dialog.question.title.ends_with("proceed?") {
            true => quote.command(turn),
            false => quote.edit(turn, is_named),
        };
        Some((call?, heading, remarks))
    });
    match pending {
        Some((call, heading, remarks)) => {
            dialog.about_call(call)?;
            let usual = ["Bash command", "Edit file", "Create file"];
            let mut notes: Vec<_> = heading.iter().map(|row| row.trim()).collect();
            notes.retain(|row| !usual.contains(row));
            if let Action::Command { reason: Some(reason), .. } = &call.action
                && heading.is_empty()
            {
                notes.push(reason);
            }
            // Claude Code's own warnings come first, so that the model's words can't push them out.
            dialog.question.note = line(&format!("{} {}", unwrapped(remarks), unwrapped(&notes)));
        }
        None if is_whole => {
            let undashed = |row: &String| if is_dashed(row) { String::new() } else { row.clone() };
            dialog.about_rows(&body.iter().map(undashed).collect::<Vec<_>>());
        }
        None => return None,
    }
    dialog.offer_items(&menu.items, |label| match label {
        "Yes" => Some(ChoiceRole::Allow),
        "No" | "No, and tell Claude what to do differently" => Some(ChoiceRole::Deny),
        _ => None,
    });
    let refusal = dialog.picks.iter().position(|&pick| pick == Pick::Escape);
    dialog.text = refusal.map(|index| {
        match menu.items[index].text() == "No" && menu.footer.contains("to amend") {
            true => TextEntry::AfterTab(index + 1),
            false => TextEntry::AsMessage(Pick::Escape),
        }
    });
    Some(dialog)
}

fn plan(menu: &Menu, title: String, turn: &Turn) -> Option<Dialog> {
    let mut plans = turn.pending.iter().filter_map(|call| match &call.action {
        Action::Plan { markdown } => Some((call, markdown.clone())),
        _ => None,
    });
    let (call, text) = plans.next().filter(|_| plans.next().is_none())?;
    let mut dialog = Dialog::new(QuestionKind::Plan, title);
    dialog.about_plan(Content { format: ContentFormat::Markdown, text: text?, truncated: false });
    dialog.call = Some(call.id.clone());
    let yeses = menu.items.iter().take_while(|item| item.text().starts_with("Yes")).count();
    let (items, others) = menu.items.split_at(yeses);
    dialog.offer_items(items, |label| {
        (label == "Yes, manually approve edits").then_some(ChoiceRole::Allow)
    });
    dialog.offer("No", Some(ChoiceRole::Deny), Pick::Escape);
    let field = others.iter().find(|item| item.text().starts_with("Tell Claude what to change"));
    dialog.text = field.map(|item| TextEntry::Field(item.number));
    Some(dialog)
}

fn question(menu: &Menu, body: &[String], is_whole: bool, turn: &Turn) -> Option<Dialog> {
    // A row of tabs comes first, and may wrap.
    let after_tabs = body.iter().position(String::is_empty).filter(|_| is_whole);
    // A long question has a bar at its left.
    let text: Vec<_> = body[after_tabs.unwrap_or(0)..].iter().map(|row| unbarred(row)).collect();
    let text = &text[..];
    let tabs = body[..after_tabs.unwrap_or(body.len())].concat();
    let last = menu.items.last()?;
    if menu.items[0].text() == "Submit answers" && last.text() == "Cancel" {
        let mut dialog = Dialog::new(QuestionKind::Choice, "Submit these answers?".into());
        dialog.about_rows(text);
        dialog.offer_items(&menu.items, |_| None);
        let answered = tabs.matches('✔').count();
        let has_so_many =
            |it: &Action| matches!(it, Action::Questions(all) if all.len() == answered);
        dialog.is_review = turn.pending.iter().any(|call| has_so_many(&call.action));
        return is_whole.then_some(dialog);
    }
    let mut dialog = match asked(turn, text, &menu.items) {
        Some((call, all, index)) => Dialog::of_asked(call, all, index),
        None if is_whole && menu.shows_first() && last.first_row().starts_with(OWN_ANSWER) => {
            let mut dialog = Dialog::new(QuestionKind::Choice, unwrapped(text));
            for item in &menu.items[..menu.items.len() - 1] {
                dialog.offer(item.first_row(), None, Pick::Position(item.number));
                dialog.question.choices.last_mut()?.detail = line(&unwrapped(&item.rows[1..]));
            }
            dialog
        }
        None => return None,
    };
    dialog.ends_in_review = tabs.contains("Submit");
    let field = dialog.picks.len() + 1;
    let field_item = menu.items.iter().find(|item| item.number == field);
    let is_empty = field_item.is_none_or(|item| item.first_row().starts_with(OWN_ANSWER));
    dialog.text = is_empty.then_some(TextEntry::Field(field));
    if menu.items.iter().all(|item| item.is_ticked.is_some()) {
        // Text that was typed at the desk would be sent along.
        if !is_empty {
            return None;
        }
        dialog.submit = Some(field + 1);
    }
    Some(dialog)
}

fn unbarred(row: &str) -> String {
    row.trim_start().strip_prefix('│').unwrap_or(row).to_owned()
}
