//! Codex's dialogs. Each is a panel with a background colour of its own. One that is too tall loses
//! rows from the end of its text and of its menu.

use transom_screen::Screen;
use transom_spec::wire::agents::{ChoiceRole, QuestionKind};
use transom_transcripts::{Action, PendingCall, Turn};

use super::{
    Dialog, Pick, TextEntry, asked, line,
    menu::Menu,
    quote::{Quote, knows_every_call},
    unwrapped,
};

const LAST_NUMBER_COLUMN: usize = 4;
const PLAN_TITLE: &str = "Implement this plan?";
/// How the other dialogs' titles start. Without colours, only these tell where a dialog does.
const TITLES: [&str; 3] = ["  Would you like to", "  Do you want to", "  Question "];
/// The least of a reason that can stand for its command, which it has pushed out of sight.
const TELLING_REASON: usize = 60;
const REFUSAL: &str = "No, and tell Codex what to do differently";

pub fn menu(rows: &[String]) -> Option<Menu<'_>> {
    Menu::read(rows, LAST_NUMBER_COLUMN).filter(|menu| menu.footer.contains("enter"))
}

pub fn read(screen: &Screen, rows: &[String], turn: &Turn) -> Option<Dialog> {
    let menu = menu(rows)?;
    let text = own_text(screen, menu.above);
    if menu.footer.contains("to add notes") {
        question(&menu, text?, turn)
    } else if !menu.shows_first() {
        None
    } else if is_plan(&menu) {
        plan(&menu, turn)
    } else {
        approval(&menu, text?, turn)
    }
}

/// Whether it asks to carry out a plan, for which it reports that its turn is done.
pub fn offers_plan(rows: &[String]) -> bool {
    menu(rows).is_some_and(|menu| is_plan(&menu))
}

/// The rows above the menu that are the dialog's, from its title on. The model's answer may stand
/// just above them, and can look the same but for its colour.
fn own_text<'a>(screen: &Screen, above: &'a [String]) -> Option<&'a [String]> {
    let color = |y| screen.background(0, y);
    let last = above.len().checked_sub(1)?;
    let top = if color(last).is_some() {
        let panel = (0..=last).rev().take_while(|&y| color(y) == color(last));
        panel.filter(|&y| !above[y].is_empty()).last()?
    } else {
        let mut titles = (0..=last).filter(|&y| TITLES.iter().any(|it| above[y].starts_with(it)));
        titles.next().filter(|_| titles.next().is_none())?
    };
    Some(&above[top..])
}

fn is_plan(menu: &Menu) -> bool {
    menu.above.iter().rfind(|row| !row.is_empty()).is_some_and(|row| row.trim() == PLAN_TITLE)
}

fn plan(menu: &Menu, turn: &Turn) -> Option<Dialog> {
    let mut dialog = Dialog::new(QuestionKind::Plan, PLAN_TITLE.into());
    dialog.about_plan(turn.plan.clone()?);
    for item in &menu.items {
        // On a wide screen, an explanation stands beside the label.
        let (label, detail) = match item.first_row().split_once("  ") {
            Some((label, _)) => (label.to_owned(), item.text().get(label.len()..).and_then(line)),
            None => (item.text(), None),
        };
        let (role, pick) = match &label[..] {
            "Yes, implement this plan" => (Some(ChoiceRole::Allow), Pick::Position(item.number)),
            "No, stay in Plan mode" => (Some(ChoiceRole::Deny), Pick::Escape),
            _ => (None, Pick::Position(item.number)),
        };
        dialog.offer(&label, role, pick);
        dialog.question.choices.last_mut()?.detail = detail;
    }
    dialog.text = Some(TextEntry::AsMessage(Pick::Escape));
    Some(dialog)
}

fn approval(menu: &Menu, text: &[String], turn: &Turn) -> Option<Dialog> {
    let (title, body) = text.split_at(text.iter().position(String::is_empty)?);
    let last_row = body.iter().rposition(|row| !row.is_empty());
    let cut_at = last_row.filter(|&y| body[y].trim_start().starts_with("[…"));
    let visible = &body[..cut_at.unwrap_or(body.len())];

    let mut dialog = Dialog::new(QuestionKind::Approval, unwrapped(title));
    let call = match &dialog.question.title[..] {
        "Would you like to run the following command?" => command(visible, cut_at.is_none(), turn),
        "Would you like to make the following edits?" => edit(visible, turn),
        _ => None,
    };
    match call {
        Some((call, note)) => {
            dialog.about_call(call)?;
            dialog.question.note = line(&note);
        }
        // The dialog for a change names only its files, which is too little to approve.
        None if cut_at.is_some() || dialog.question.title.ends_with("edits?") => return None,
        None => {
            dialog.about_rows(body);
            if let Some(start) = body.iter().position(|row| row.starts_with("  $ ")) {
                dialog.summary = unwrapped(&body[start..]).replacen('$', "Run:", 1);
            }
        }
    }

    let (last, before_last) = menu.items.split_last()?;
    let is_menu_whole = last.text().ends_with("(esc)");
    dialog.offer_items(
        if is_menu_whole || before_last.is_empty() { &menu.items } else { before_last },
        |label| match label {
            "Yes, proceed" | "Yes, just this once" => Some(ChoiceRole::Allow),
            REFUSAL => Some(ChoiceRole::Deny),
            _ => None,
        },
    );
    if !is_menu_whole {
        dialog.offer(REFUSAL, Some(ChoiceRole::Deny), Pick::Escape);
    }
    dialog.text =
        dialog.picks.contains(&Pick::Escape).then_some(TextEntry::AsMessage(Pick::Escape));
    Some(dialog)
}

/// The pending command that the dialog quotes, and a note with what else matters about it.
fn command<'a>(
    body: &[String],
    is_whole: bool,
    turn: &'a Turn,
) -> Option<(&'a PendingCall, String)> {
    let start = body.iter().position(|row| row.starts_with("  $ "));
    let (facts, quoted) = body.split_at(start.unwrap_or(body.len()));
    let facts = unwrapped(facts);
    let facts = facts.trim_start_matches("Environment: local").trim_start();
    let call = match quoted {
        [] if !is_whole => by_reason(facts.strip_prefix("Reason: ")?, turn)?,
        _ => {
            let mut rows = quoted.to_vec();
            rows.first_mut()?.replace_range(.."  $ ".len(), "");
            Quote { rows, is_whole }.command(turn)?
        }
    };
    let Action::Command { directory, .. } = &call.action else { return None };
    let place = directory.as_ref().map(|it| format!("In {it}.")).unwrap_or_default();
    Some((call, format!("{place} {}", facts.trim_start_matches("Reason: "))))
}

/// The only pending call, if its reason starts with the one that is shown.
fn by_reason<'a>(shown: &str, turn: &'a Turn) -> Option<&'a PendingCall> {
    let [call @ PendingCall { action: Action::Command { reason: Some(reason), .. }, .. }] =
        &turn.pending[..]
    else {
        return None;
    };
    let [shown, reason] = [shown, reason].map(|text| text.split_whitespace().collect::<String>());
    (turn.is_complete && shown.len() >= TELLING_REASON && reason.starts_with(&shown))
        .then_some(call)
}

/// The dialog has no diff, so there must be only one pending change, and of the files that it names.
fn edit<'a>(body: &[String], turn: &'a Turn) -> Option<(&'a PendingCall, String)> {
    let named = body.concat().replace(' ', "");
    let mut edits = turn.pending.iter().filter_map(|call| match &call.action {
        Action::Edit { paths, .. } => Some((call, paths)),
        _ => None,
    });
    let (call, paths) =
        edits.next().filter(|_| edits.next().is_none() && knows_every_call(turn))?;
    let is_named = |path: &String| named.contains(&path.replace(' ', ""));
    paths.iter().any(is_named).then_some((call, String::new()))
}

fn question(menu: &Menu, text: &[String], turn: &Turn) -> Option<Dialog> {
    let (_, text) = text.split_first().filter(|(counter, _)| counter.starts_with("  Question "))?;
    let mut dialog = match asked(turn, text, &menu.items) {
        Some((call, all, index)) => Dialog::of_asked(call, all, index),
        None if menu.shows_first()
            && menu.items.last()?.text().starts_with("None of the above") =>
        {
            let mut dialog = Dialog::new(QuestionKind::Choice, unwrapped(text));
            for item in &menu.items[..menu.items.len() - 1] {
                let label = item.first_row().split("  ").next()?;
                dialog.offer(label, None, Pick::Position(item.number));
                dialog.question.choices.last_mut()?.detail =
                    item.text().get(label.len()..).and_then(line);
            }
            dialog
        }
        None => return None,
    };
    dialog.text = Some(TextEntry::AfterTab(dialog.picks.len() + 1));
    Some(dialog)
}
