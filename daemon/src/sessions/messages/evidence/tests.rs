//! Screens from before and after a paste, and the verdict on each.

use proptest::{collection::vec, prelude::*};
use transom_screen::{Effects, Screen};
use transom_spec::Size;

use super::{Evidence::*, *};

const DIALOG: &str = "Run this?\r\n  rm -rf dist\r\n> 1. Yes\r\n  2. No\r\nEnter confirms";

fn screen(output: &str) -> ScreenText {
    let mut screen = Screen::new(Size { cols: 30, rows: 12 }, 0);
    screen.feed(output.as_bytes(), &mut Effects::default());
    ScreenText::of(&screen)
}

/// `after` is printed over the screen that `before` left.
fn judge(before: &str, text: &str, after: &str) -> Option<Evidence> {
    screen(&format!("{before}{after}")).evidence_of(text, &screen(before))
}

#[test]
fn text_counts_however_it_is_laid_out() {
    for (before, text, after) in [
        ("$ ", "ls", "ls"),
        ("$ ls", "ls", "ls"),
        ("/a/long/way/down/the/tree/to $", "ls", "ls"),
        ("│ > ", "fix the tests, then stop", "fix the tests,   │\r\n│   then stop"),
        ("> ", "wrapped beside another pane", "wrapped beside a │ top\r\nnother pane"),
        (">>> ", "if a:\n  b", "if a:\r\n...   b"),
        ("% ", "curl http://a.test/?b=1&c", "curl http://a.test/\\?b\\=1\\&c"),
        ("❯ ", "日本語 👍🏽", "日本語 👍🏽"),
        ("% ", "fix ⚠️ it", "fix ⚠<fe0f> it"),
        ("% ", "नमस्ते <b>", "नमस<094d>त<0947> <b>"),
        ("❯ ", "!ls", "\r! ls\x1b7 -la\x1b8"),
        ("line 1 │$ ", "pwd", "\rline 2 │$ pwd"),
        ("  1 ", "one\n\ntwo", "one\r\n  2\r\n  3 two"),
        ("  1 ", "a\nb", "a\r\n  2 b"),
        ("❯ ", "one\ntwo", "[Pasted text #1 +1 lines]"),
        ("› [Image #1] ", "/tmp/b.png", "[Image #2] "),
        ("> [Pasted ~8 lines] ", "a\nb", "[Pasted ~8 lines]"),
        ("Key: ", "secret", "●●●●●●"),
        ("[sudo] password for dev: ", "secret", ""),
        ("Enter passphrase for key '/home/dev/id': ", "secret", ""),
    ] {
        assert_eq!(judge(before, text, after), Some(AtCursor), "{text}");
    }
}

#[test]
fn text_away_from_the_cursor_counts_for_less() {
    assert_eq!(judge("> \r\nhint", "yes", "\x1b7\x1b[1;3Hyes\x1b8"), Some(Shown));
    assert_eq!(judge("$ ", " 👍", " 👍"), Some(Shown));
    assert_eq!(judge("> ", "a\nb", "[Pasted Text: 2 lines]\r\nhint\r\n"), Some(Shown));
    let amid_output = "a\r\nb\r\nc\r\nd\r\n> please run the tests\r\n";
    assert_eq!(judge("", "please run the tests", amid_output), Some(Shown));
}

#[test]
fn a_dialog_is_no_evidence_whether_it_stood_or_has_just_come() {
    for text in ["No", "Yes", "confirms", "No! Do not run that", " ", "a\nb", "[y/n]"] {
        assert_eq!(judge(DIALOG, text, ""), None, "{text}");
        assert_eq!(judge(DIALOG, text, "\x1b]0;Action\x07\x1b7\x1b[9H⠋ 3s\x1b8"), None, "{text}");
        assert_eq!(judge("> ", text, &format!("\r{DIALOG}")), None, "{text}");
    }
    for small in ["Overwrite?\r\n(*) Yes / ( ) No", "No backup. Go on?", "Go on?\r\nYes\r\nNo\r\n"]
    {
        assert_eq!(judge("Installing\r\n", "No", small), None, "{small}");
        assert_eq!(judge("Installing\r\n", "👍", small), None, "{small}");
    }
    assert_eq!(judge("[Image #1]", "No", ""), None);
    assert_eq!(judge("Reset the password? [y/N] ", "No", ""), None);
    assert_eq!(judge("Keep the password? y/n:", "No", ""), None);
    assert_eq!(judge("password:\r\nDelete all [y/N]:", "No", ""), None);
    assert_eq!(judge("Working ", "No", "***"), None);
}

#[test]
fn a_text_that_has_lost_its_start_to_a_prompt_is_no_evidence() {
    for (text, after) in [
        ("no, keep the other files", "no,\r\n$  keep the other files"),
        ("no, keep the other files", "no, keep the other files\r\n$ o, keep the other files"),
        ("no >a", "no >a\r\n$ o >a"),
        ("no, keep the other files", "no, keep the other files\r\n$ "),
    ] {
        assert_eq!(judge("Delete? ", text, after), None, "{after}");
    }
    let (at_the_bottom, rest) = ("\n".repeat(20) + "Delete? ", "o, keep this. ".repeat(9));
    assert_eq!(judge(&at_the_bottom, &format!("n{rest}"), &format!("n\r\n$ {rest}")), None);
}

#[test]
fn a_prompt_for_more_is_told_from_a_new_question() {
    let follows = |prompt: &str, after: &str| {
        let entered = format!("{prompt}text");
        screen(&format!("{entered}\r\n{after}")).prompts_again(&screen(prompt), &screen(&entered))
    };
    assert!(follows(">>> ", "... ") && follows("db=# ", "db-# ") && follows("", ""));
    assert!(follows("dev$ ", "some\r\noutput\r\ndev$ "));
    assert!(!follows("Name: ", "Delete? [Y/n] ") && !follows("", "Delete?\r\n"));
    assert!(!follows("$ ", "Delete?\r\n> ") && !follows("> ", ""));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn an_echo_always_counts(prompt in "[a-z/$ ]{0,40}", lines in vec("[a-zé日 -]{0,70}[a-z]", 1..20)) {
        let evidence = judge(&prompt, &lines.join("\n"), &lines.join("\r\n"));
        prop_assert_eq!(evidence, Some(AtCursor));
    }

    #[test]
    fn a_screen_that_stays_as_it_was_never_does(shown in "[ab*\\[\\] \r\n]{0,200}", text in "[ab*\\[\\] \n]{1,30}") {
        prop_assert_eq!(judge(&shown, &text, ""), None);
    }
}
