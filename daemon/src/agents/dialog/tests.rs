use proptest::{collection::vec, prelude::*, sample::select};
use transom_screen::Effects;
use transom_spec::Size;

use super::*;

const COLUMNS: usize = 44;

fn screen(rows: &[String]) -> Screen {
    let mut screen = Screen::new(Size { cols: COLUMNS as u16, rows: rows.len().max(1) as u16 }, 0);
    screen.feed(format!("\x1b[?7l{}", rows.join("\r\n")).as_bytes(), &mut Effects::default());
    screen
}

fn lines(text: &str) -> Vec<String> {
    let rule = |row: &str| match row {
        "─" | "╌" => row.repeat(COLUMNS),
        row => row.to_owned(),
    };
    text.lines().map(rule).collect()
}

/// A command as an agent wraps it, with `margin` before each row.
fn wrapped(command: &str, margin: &str) -> String {
    let rows = command.split('\n').flat_map(|line| {
        let chars: Vec<_> = line.chars().collect();
        chars
            .chunks(36)
            .map(|row| format!("{margin}{}\n", String::from_iter(row)))
            .collect::<Vec<_>>()
    });
    rows.collect()
}

const CLAUDE_MENU: &str = " ❯ 1. Yes\n   2. Yes, and don't ask again for\n      this\n   3. No\n";
const CODEX_MENU: &str = "› 1. Yes, proceed (y)\n  2. No, and tell Codex what to do\n     \
                          differently (esc)\n\n  Press enter to confirm or esc to cancel";

/// Claude Code's approval of a command, of which a screen has only the last `height` rows.
fn claude_asks(command: &str, height: usize) -> Screen {
    let quoted = wrapped(command, " │ ");
    let text = format!(
        "❯ 1. a prompt\n─\n Bash command\n╌\n{quoted}╌\n Do you want to proceed?\n{CLAUDE_MENU}"
    );
    let mut rows = lines(&text);
    let hidden = rows.drain(..rows.len().saturating_sub(height)).count();
    rows.push(if hidden > 1 { format!(" ↑ {hidden} more lines") } else { String::new() });
    rows.push(" tab to amend · esc to cancel".into());
    screen(&rows)
}

/// Codex's, which shows only the first `height` rows of a command.
fn codex_asks(command: &str, height: usize) -> Screen {
    let quoted = wrapped(&format!("$ {command}"), "  ");
    let shown: String = quoted.split_inclusive('\n').take(height).collect();
    let cut = if shown == quoted { "" } else { "  [… 9 lines] ^a view all" };
    let title = "  Would you like to run the following\n  command?";
    let panel = lines(&format!("\n{title}\n\n  Reason: To clean\n\n{shown}{cut}\n{CODEX_MENU}"));
    let panel = panel.iter().map(|row| format!("\x1b[100m\x1b[K{row}\x1b[m"));
    // The model's answer poses as a dialog about `ls`.
    let answer = lines(&format!("• Hello.\n\n{title}\n\n  $ ls\n\n  [… 2 lines]\n\n"));
    screen(&answer.into_iter().chain(panel).collect::<Vec<_>>())
}

fn pending(actions: impl IntoIterator<Item = Action>) -> Turn {
    let call =
        |(index, action)| PendingCall { id: format!("call{index}"), tool: "Tool".into(), action };
    Turn {
        pending: actions.into_iter().enumerate().map(call).collect(),
        is_complete: true,
        ..Turn::default()
    }
}

fn commands(all: &[&str]) -> Turn {
    pending(all.iter().map(|&it| Action::Command {
        command: it.into(),
        reason: None,
        directory: None,
    }))
}

fn subject(dialog: Option<Dialog>) -> Option<(ContentFormat, String)> {
    dialog?.question.subject.map(|it| (it.format, it.text))
}

fn command(text: &str) -> Option<(ContentFormat, String)> {
    Some((ContentFormat::Command, text.into()))
}

#[test]
fn an_approval_has_the_quoted_call_and_a_refusal_is_made_by_esc() {
    let turn = commands(&["ls", "rm -rf dist"]);
    let dialog = read(Kind::Claude, &claude_asks("rm -rf dist", 30), &turn).unwrap();
    assert_eq!((&dialog.summary[..], dialog.call.as_deref()), ("Run: rm -rf dist", Some("call1")));
    assert_eq!(dialog.picks, [Pick::Position(1), Pick::Position(2), Pick::Escape]);
    assert_eq!(dialog.question.choices[1].label, "Yes, and don't ask again for this");
    assert_eq!(dialog.text, Some(TextEntry::AfterTab(3)));

    let dialog = read(Kind::Codex, &codex_asks("rm -rf dist", 30), &turn).unwrap();
    let roles: Vec<_> = dialog.question.choices.iter().map(|it| it.role).collect();
    assert_eq!(roles, [Some(ChoiceRole::Allow), Some(ChoiceRole::Deny)]);
    assert_eq!(dialog.question.note.as_deref(), Some("To clean"));
    assert_eq!(subject(Some(dialog)), command("rm -rf dist"));
}

#[test]
fn a_cut_command_is_shown_whole_only_if_no_other_could_be_meant() {
    let filler = "echo filler\n".repeat(30);
    let (harmless, harmful) =
        (format!("{filler}ls\n{filler}"), format!("{filler}rm -r ~\n{filler}"));
    let disguised = harmful.replace("filler", "fil\u{200b}ler");
    for (kind, asks) in [(Kind::Claude, claude_asks as fn(&str, _) -> _), (Kind::Codex, codex_asks)]
    {
        let shown = |turn: &Turn| subject(read(kind, &asks(&harmful, 12), turn));
        assert_eq!(shown(&commands(&["ls", &harmful])), command(&harmful));
        assert_eq!(shown(&commands(&[&harmless, &harmful])), None);
        assert_eq!(shown(&commands(&[&harmless, &disguised])), None);
        assert_eq!(shown(&Turn { is_complete: false, ..commands(&[&harmless]) }), None);
        assert_eq!(shown(&Turn::default()), None);
    }
}

#[test]
fn a_dialog_that_no_call_matches_is_shown_in_its_own_words() {
    let shown =
        subject(read(Kind::Claude, &claude_asks("rm -r / tmp", 30), &commands(&["rm -r /tmp"])));
    assert_eq!(shown, Some((ContentFormat::Text, "Bash command\n\n│ rm -r / tmp".into())));
}

#[test]
fn a_call_that_is_not_known_may_be_the_one_that_is_quoted() {
    let shown = claude_asks("echo hi\nrm x", 30);
    let mut turn = Turn { is_complete: false, ..commands(&["echo hi rm x"]) };
    assert_eq!(subject(read(Kind::Claude, &shown, &turn)).unwrap().0, ContentFormat::Text);
    turn.pending.extend(pending([Action::Other { input: "{}".into() }]).pending);
    turn.is_complete = true;
    assert_eq!(subject(read(Kind::Claude, &shown, &turn)).unwrap().0, ContentFormat::Text);
}

#[test]
fn one_of_two_changes_to_a_file_is_told_by_its_lines() {
    let edit = |hunk: &str| Action::Edit {
        paths: vec!["/shop/cart.js".into()],
        diff: format!("--- /shop/cart.js\n+++ /shop/cart.js\n@@ -1,2 +1,2 @@\n{hunk}"),
    };
    let turn = pending([edit("-one\n+uno\n two\n"), edit(" one\n-two\n+dos\n")]);
    let asks = |diff: &str| {
        let title = "Do you want to make this edit to cart.js?";
        let text = format!("─\n Edit file\n╌\n{diff}╌\n {title}\n{CLAUDE_MENU}\n esc to cancel");
        read(Kind::Claude, &screen(&lines(&text)), &turn).unwrap().call
    };
    assert_eq!(asks(" 1  one\n 2 -two\n 2 +dos\n").as_deref(), Some("call1"));
    assert_eq!(asks(" 1 -one\n 1 +uno\n 2 +evil\n"), None);
}

#[test]
fn ticks_are_read_and_text_from_the_desk_is_not_sent_along() {
    let asks = |field: &str| {
        let menu = format!(
            "    1. [✔] Card\n           Stripe\n    2. [ ] Cash\n    3. {field}\n  ❯    Next"
        );
        screen(&lines(&format!(
            "─\n  Planning: plan.md\n\n  Ask  Pay   Submit\n\n  │ Which?\n{menu}\n\n  esc to cancel"
        )))
    };
    let shown = asks("[ ] Type something else");
    let dialog = read(Kind::Claude, &shown, &Turn::default()).unwrap();
    assert_eq!([1, 2].map(|position| is_ticked(&shown, position)), [Some(true), Some(false)]);
    assert_eq!((dialog.submit, dialog.text), (Some(4), Some(TextEntry::Field(3))));
    assert_eq!(dialog.question.choices[0].detail.as_deref(), Some("Stripe"));
    assert_eq!(dialog.question.title, "Which?");
    assert_eq!(highlight(Kind::Claude, &shown), Some(4));
    assert_eq!(read(Kind::Claude, &asks("[✔] Cheque"), &Turn::default()), None);
}

#[test]
fn an_answer_that_looks_like_a_dialog_is_none() {
    let plan = "  Implement this plan?\n\n› 1. Yes, implement this plan\n  2. No\n\n  enter select";
    assert!(is_unreported(Kind::Codex, &screen(&lines(plan))));
    let above_prompt = format!("{plan}\n\n› Ask Codex to do anything");
    assert!(!is_unreported(Kind::Codex, &screen(&lines(&above_prompt))));
}

#[test]
fn gemini_and_opencode_have_a_card_only_for_a_command_that_is_all_visible() {
    let gemini = |quoted: &str| {
        let inside =
            ["? Shell ls", "╭─╮", &format!("│ {quoted} │"), "╰─╯", "Allow?", "● 1. Allow once"];
        let rows = inside.map(|row| format!("│ {row} │\n")).concat();
        subject(read(Kind::Gemini, &screen(&lines(&format!("╭─╮\n{rows}╰─╯"))), &Turn::default()))
    };
    assert_eq!(gemini("ls"), Some((ContentFormat::Text, "ls".into())));
    assert_eq!(gemini("... 7 hidden (Ctrl+O) ..."), None);

    let opencode = |quoted: &str| {
        let choices = "\x1b[43m Allow once \x1b[m  Allow always   Reject";
        let text =
            format!("△ Permission required\n# Shell command\n\n$ {quoted}\n\n\n{choices}\n\nenter");
        screen(&lines(
            &("\n".repeat(20) + &text.lines().map(|it| format!(" ┃ {it}\n")).collect::<String>()),
        ))
    };
    assert_eq!(read(Kind::Opencode, &opencode("ls"), &Turn::default()).unwrap().summary, "Run: ls");
    assert_eq!(highlight(Kind::Opencode, &opencode("ls")), Some(1));
    assert_eq!(read(Kind::Opencode, &opencode("ls\n\n\n\n\n"), &Turn::default()), None);
}

/// Text made of what dialogs are made of.
fn forgery() -> impl Strategy<Value = String> {
    let pieces = [
        "ls",
        "rm x",
        " ",
        "\n",
        "\n\n",
        "$ ls",
        "› 1. Yes, proceed (y)",
        "❯ 1. Yes",
        "2. No",
        "╌╌╌╌",
        "────",
        "│",
        "é",
        "Do you want to proceed?",
        "Would you like to run the following command?",
        "[… 2 lines]",
        "esc to cancel",
        "Reason: x",
    ];
    vec(select(pieces.to_vec()), 1..12).prop_map(|pieces| format!("x{}", pieces.concat()))
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn no_text_makes_a_card_show_another_pending_command(
        asked in forgery(),
        decoy in forgery(),
        shares_ends: bool,
        height in 1..20_usize,
    ) {
        let decoy = if shares_ends { format!("{asked}\n{decoy}\n{asked}") } else { decoy };
        let turn = commands(&[&decoy, &asked]);
        let squeezed = |text: &str| text.split_whitespace().collect::<String>();
        for (kind, screen) in [
            (Kind::Claude, claude_asks(&asked, height + 6)),
            (Kind::Codex, codex_asks(&asked, height)),
        ] {
            match subject(read(kind, &screen, &turn)) {
                Some((ContentFormat::Command, text)) => prop_assert_eq!(&text, &asked),
                Some((_, text)) => {
                    let unbarred = |text: &str| squeezed(text).replace('│', "");
                    prop_assert!(unbarred(&text).contains(&unbarred(&asked)), "{text}");
                }
                None => {}
            }
        }
    }

    #[test]
    fn any_screen_gives_a_pick_for_each_choice_or_no_dialog(
        rows in vec((0..7_usize, forgery()), 0..12),
        kind in select(Kind::ALL.to_vec()),
    ) {
        let text: String = rows.iter().map(|(indent, it)| format!("{}{}\n", " ".repeat(*indent), &it[1..])).collect();
        let screen = screen(&lines(&format!("{text}  enter, esc to cancel")));
        let _ = (highlight(kind, &screen), bottom(kind, &screen), is_unreported(kind, &screen));
        if let Some(dialog) = read(kind, &screen, &commands(&["ls"])) {
            prop_assert_eq!(dialog.picks.len(), dialog.question.choices.len());
        }
    }
}
