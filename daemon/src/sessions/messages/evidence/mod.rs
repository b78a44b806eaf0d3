//! Whether a program has taken a pasted text, judged from its screen before and after. No I/O.
//!
//! A wrong "yes" presses Enter at a dialog, and a wrong "no" costs a tap, so doubt counts as no.
//! Programs wrap, indent and frame what is typed, so only the characters that carry the text are
//! compared. Shells, editors and coding agents keep the cursor at its end, even where they hide it.

use std::iter::successors;

use transom_screen::Screen;
use unicode_width::UnicodeWidthStr;

/// The end of the text that is looked for. Its start may have scrolled out of sight.
const TAIL: usize = 24;
/// The start of a text, which is looked for too where all of it should be in sight.
const HEAD: usize = 8;
/// Stretches of a long text that are looked for, where its very end isn't drawn cleanly.
const STRETCHES: usize = 32;
/// A text shorter than this, such as "No", may well be among the words of a new dialog.
const DISTINCTIVE: usize = 12;
/// Rows that typing alters: the text's own, a hint, and a spinner or a ruler.
const ROWS_OF_TYPING: usize = 3;
/// How agents begin what they show in place of a long paste or a picture's path, in lower case.
const PLACEHOLDERS: [&str; 3] = ["[paste", "[image", "[pdf"];
const MASKS: [char; 5] = ['*', '•', '●', '·', '∙'];
/// What a prompt for hidden input names, in lower case and without spaces.
const SECRETS: [&str; 9] = [
    "passw",
    "passphrase",
    "passcode",
    "enterpin",
    "verificationcode",
    "motdepasse",
    "contraseña",
    "пароль",
    "密码",
];

/// The text on a screen, without spaces and frames.
#[derive(Clone, Debug, PartialEq)]
pub struct ScreenText {
    rows: Vec<String>,
    /// Its column and its row.
    cursor: (usize, usize),
    before_cursor: String,
    /// The same, after the row above if that is full and so may have wrapped.
    prompt: String,
    columns: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    /// The text is new somewhere on the screen.
    Shown,
    /// It ends where the cursor now is.
    AtCursor,
}

impl ScreenText {
    pub fn of(screen: &Screen) -> Self {
        let (rows, cursor) = (Vec::from_iter(screen.rows()), screen.cursor());
        // Left of the last divider is another pane, whose text may be scrolling.
        let before_cursor =
            essence(screen.text_before_cursor().rsplit('│').next().unwrap_or_default());
        let columns = usize::from(screen.size().cols);
        let is_full = |row: &&String| row.width() + 1 >= columns;
        let wrapped = rows[..cursor.1].last().filter(is_full).map_or("", String::as_str);
        Self {
            prompt: essence(wrapped) + &before_cursor,
            rows: rows.iter().map(|row| essence(row)).collect(),
            cursor,
            before_cursor,
            columns,
        }
    }

    /// What this screen shows of `text`, which was pasted into the screen `before`.
    pub fn evidence_of(&self, text: &str, before: &Self) -> Option<Evidence> {
        let placeholders = |screen: &Self| -> usize {
            let all = screen.rows.concat().to_lowercase();
            PLACEHOLDERS.iter().map(|start| all.matches(start).count()).sum()
        };
        if self.has_stand_in_at_cursor(text, before) {
            return Some(Evidence::AtCursor);
        }
        let has_placeholder = placeholders(self) > placeholders(before);
        self.evidence_of_itself(text, before).or(has_placeholder.then_some(Evidence::Shown))
    }

    /// Whether no more has changed than typing explains.
    pub fn is_like(&self, before: &Self) -> bool {
        self.rows_new_since(before).count() <= ROWS_OF_TYPING
    }

    /// Whether the program, given Enter on the screen `entered`, asks for more of the same: with
    /// the prompt that it had on the screen `prompted`, or with a bare one such as `...`.
    pub fn prompts_again(&self, prompted: &Self, entered: &Self) -> bool {
        let words =
            |screen: &Self| screen.before_cursor.replace(|c: char| !c.is_alphanumeric(), "");
        let is_alone = self.rows_new_since(entered).all(|row| *row == self.before_cursor);
        if self.before_cursor.is_empty() {
            return is_alone && prompted.before_cursor.is_empty();
        }
        self.before_cursor == prompted.before_cursor
            || is_alone && (words(self).is_empty() || words(self) == words(prompted))
    }

    fn evidence_of_itself(&self, text: &str, before: &Self) -> Option<Evidence> {
        let whole = essence(text);
        let (tail, lines) = (last_chars(&whole, TAIL), lines_of_tail(text));
        if tail.is_empty() {
            let has_advanced = self.cursor.1 == before.cursor.1 && self.cursor.0 > before.cursor.0;
            let is_alone = self.before_cursor == before.before_cursor && self.is_like(before);
            return (has_advanced && is_alone).then_some(Evidence::Shown);
        }
        // A prompt for one key takes the first letter, and leaves the rest to whatever comes next.
        let (typed, rest) = (self.up_to_cursor(), &whole[whole.ceil_char_boundary(1)..]);
        let is_one_line = !text.contains(['\r', '\n']);
        if is_one_line && !rest.is_empty() && typed.ends_with(rest) && !typed.ends_with(&whole) {
            return None;
        }
        // The kernel may have echoed all of it there, and then the next prompt shows none of it.
        let has_left_its_prompt = !before.before_cursor.is_empty()
            && typed.contains(&format!("{}{whole}", before.before_cursor))
            && !self.before_cursor.is_empty()
            && !typed.ends_with(&whole);
        if is_one_line && has_left_its_prompt {
            return None;
        }
        if tail.chars().count() < DISTINCTIVE && lines == 1 && tail == whole {
            return self.evidence_of_short(tail, before);
        }
        let is_new = |stretch: &str| self.count(stretch) > before.count(stretch);
        let fits = is_one_line && text.width() <= 2 * self.columns;
        if fits && !is_new(&String::from_iter(whole.chars().take(HEAD))) {
            return None;
        }
        let has_moved = self.cursor.0 != before.cursor.0;
        if self.ends_with(tail, lines)
            && (is_new(tail) || has_moved || !before.ends_with(tail, lines))
        {
            return Some(Evidence::AtCursor);
        }
        let stretches =
            successors(Some(&whole[..]), |rest| rest.strip_suffix(last_chars(rest, TAIL)))
                .map(|rest| last_chars(rest, TAIL))
                .take_while(|stretch| stretch.chars().count() >= DISTINCTIVE);
        stretches.take(if fits { 1 } else { STRETCHES }).any(is_new).then_some(Evidence::Shown)
    }

    /// Such a text counts only where it was put into a row that was there before.
    fn evidence_of_short(&self, text: &str, before: &Self) -> Option<Evidence> {
        let typed = format!("{}{text}", before.before_cursor);
        let has_wrapped = !before.before_cursor.is_empty() && self.up_to_cursor().ends_with(&typed);
        // Claude Code shows the `!` of a shell command in place of its prompt.
        let is_the_prompt = self.before_cursor == text && self.cursor.1 == before.cursor.1;
        if self.cursor != before.cursor
            && (self.before_cursor == typed || has_wrapped || is_the_prompt)
        {
            return Some(Evidence::AtCursor);
        }
        let is_put_into = |(y, (row, old)): (usize, (&String, &String))| {
            row.rsplit_once(text).is_some_and(|(left, right)| {
                (y == before.cursor.1 || !left.is_empty())
                    && old.starts_with(left)
                    && old.ends_with(right)
            })
        };
        let is_new = self.count(text) > before.count(text) && self.is_like(before);
        let is_typed = self.rows.iter().zip(&before.rows).enumerate().any(is_put_into);
        (is_new && is_typed).then_some(Evidence::Shown)
    }

    /// A placeholder, a mask, or the nothing that a password prompt shows.
    fn has_stand_in_at_cursor(&self, text: &str, before: &Self) -> bool {
        let masks = |screen: &Self| {
            screen.up_to_cursor().chars().rev().take_while(|c| MASKS.contains(c)).count()
        };
        let placeholder = self.placeholder_at_cursor();
        let is_new_placeholder = placeholder.as_ref().is_some_and(|shown| {
            placeholder != before.placeholder_at_cursor() || self.count(shown) > before.count(shown)
        });
        let is_one_line = !text.contains(['\r', '\n']);
        is_new_placeholder
            || masks(self) == masks(before) + text.chars().count()
            || is_one_line && self.asks_for_secret() && self.before_cursor == before.before_cursor
    }

    fn placeholder_at_cursor(&self) -> Option<String> {
        let text = self.up_to_cursor();
        let bracketed = &text[text.strip_suffix(']')?.rfind('[')?..];
        let name = bracketed.to_lowercase();
        PLACEHOLDERS.iter().any(|start| name.starts_with(start)).then(|| bracketed.to_owned())
    }

    /// Behind ssh or tmux, such a prompt isn't in line mode.
    fn asks_for_secret(&self) -> bool {
        let prompt = self.prompt.to_lowercase();
        prompt.ends_with([':', '：'])
            && !prompt.contains('?')
            && SECRETS.iter().any(|word| prompt.contains(word))
    }

    /// Whether `tail` ends at the cursor. The rows above may have other text beside their share
    /// of it, such as line numbers, a second prompt or another pane.
    fn ends_with(&self, tail: &str, lines: usize) -> bool {
        let mut rest = strip_longest_end(tail, |end| self.before_cursor.ends_with(end));
        // A blank line of the text may have its line number.
        let is_blank = |row: &str| row.chars().all(|c| c.is_ascii_digit()) && !tail.contains(row);
        let above = self.rows[..self.cursor.1].iter().rev();
        for row in above.filter(|row| !row.is_empty() && !is_blank(row)).take(lines + 1) {
            rest = match rest {
                Some("") | None => break,
                Some(rest) => strip_longest_end(rest, |end| row.contains(end)),
            };
        }
        rest == Some("")
    }

    fn up_to_cursor(&self) -> String {
        self.rows[..self.cursor.1].concat() + &self.before_cursor
    }

    fn count(&self, text: &str) -> usize {
        self.rows.concat().matches(text).count()
    }

    fn rows_new_since<'a>(&'a self, before: &'a Self) -> impl Iterator<Item = &'a String> {
        self.rows.iter().filter(|row| !row.is_empty() && !before.rows.contains(row))
    }
}

/// Shells and agents put backslashes into a pasted link or path, so those go too. So do emoji,
/// which every program draws in its own way, and the codes such as `<fe0f>` that zsh shows for marks.
fn essence(text: &str) -> String {
    let is_frame = |c| ('\u{2500}'..='\u{259f}').contains(&c);
    let is_emoji = |c| ('\u{1f000}'..='\u{1faff}').contains(&c);
    let is_layout = |c: char| c.is_whitespace() || is_frame(c) || transom_screen::width(c) == 0;
    let kept = text.replace(|c| c == '\\' || is_layout(c) || is_emoji(c), "");
    let mut pieces = kept.split('<');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |all, piece| match piece.split_once('>') {
        Some((code, rest)) if code.len() == 4 && u16::from_str_radix(code, 16).is_ok() => {
            all + rest
        }
        _ => all + "<" + piece,
    })
}

fn last_chars(text: &str, count: usize) -> &str {
    &text[text.char_indices().rev().take(count).last().map_or(0, |(start, _)| start)..]
}

/// How many of the text's lines its tail comes from.
fn lines_of_tail(text: &str) -> usize {
    let lengths = text.rsplit(['\r', '\n']).map(|line| essence(line).chars().count());
    let (mut lines, mut covered) = (0, 0);
    for length in lengths.filter(|&length| length > 0) {
        (lines, covered) = (lines + 1, covered + length);
        if covered >= TAIL {
            break;
        }
    }
    lines
}

/// What is left of `text` without its longest end that is `found`. `None` if no end is.
fn strip_longest_end(text: &str, found: impl Fn(&str) -> bool) -> Option<&str> {
    text.char_indices().find(|&(start, _)| found(&text[start..])).map(|(start, _)| &text[..start])
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*};
    use transom_screen::Effects;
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
            assert_eq!(
                judge(DIALOG, text, "\x1b]0;Action\x07\x1b7\x1b[9H⠋ 3s\x1b8"),
                None,
                "{text}"
            );
            assert_eq!(judge("> ", text, &format!("\r{DIALOG}")), None, "{text}");
        }
        for small in
            ["Overwrite?\r\n(*) Yes / ( ) No", "No backup. Go on?", "Go on?\r\nYes\r\nNo\r\n"]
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
            screen(&format!("{entered}\r\n{after}"))
                .prompts_again(&screen(prompt), &screen(&entered))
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
}
