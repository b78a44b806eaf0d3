//! Looks for the pasted text itself on the screen.

use std::iter::successors;

use unicode_width::UnicodeWidthStr;

use super::{Evidence, ScreenText, screen_text::normalize};

/// How many characters at the text's end are looked for. Its start may have scrolled out of sight.
const TAIL: usize = 24;
/// How many characters at its start are looked for too, if all of it should be in sight.
const HEAD: usize = 8;
/// How many pieces of `TAIL` characters are tried, from the end backwards, if a long text's very
/// end isn't drawn cleanly.
const STRETCHES: usize = 32;
/// A text shorter than this, such as "No", may well be among the words of a new dialog.
const DISTINCTIVE: usize = 12;

impl ScreenText {
    /// Whether `text` itself has appeared since the screen `before`.
    pub(super) fn evidence_of_echo(&self, text: &str, before: &Self) -> Option<Evidence> {
        let whole = normalize(text);
        let (tail, lines) = (last_chars(&whole, TAIL), lines_of_tail(text));
        // Only spaces or emoji, which can't be compared: the cursor must have moved right, alone.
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
        // Or the kernel echoed all of the text at the old prompt, and the cursor is now at a new
        // one.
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
        // A text that fits in two rows must show its start too.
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
        // It doesn't end at the cursor, but a distinctive piece may be new elsewhere.
        let stretches =
            successors(Some(&whole[..]), |rest| rest.strip_suffix(last_chars(rest, TAIL)))
                .map(|rest| last_chars(rest, TAIL))
                .take_while(|stretch| stretch.chars().count() >= DISTINCTIVE);
        stretches.take(if fits { 1 } else { STRETCHES }).any(is_new).then_some(Evidence::Shown)
    }

    /// For a text too short to be distinctive. It counts only if it was inserted into a row that
    /// was there before.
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
}

/// The last `count` characters of `text`.
fn last_chars(text: &str, count: usize) -> &str {
    &text[text.char_indices().rev().take(count).last().map_or(0, |(start, _)| start)..]
}

/// How many of the text's lines its tail comes from.
fn lines_of_tail(text: &str) -> usize {
    let lengths = text.rsplit(['\r', '\n']).map(|line| normalize(line).chars().count());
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
