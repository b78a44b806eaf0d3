//! A screen reduced to the characters that carry text. Programs wrap, indent and frame what is
//! typed, so screens and messages are compared only in this form.

use transom_screen::Screen;
use unicode_width::UnicodeWidthStr;

/// How many rows typing may change: the text's own, a hint, and a spinner or a ruler.
const ROWS_OF_TYPING: usize = 3;

/// The text on a screen, without spaces and frames.
#[derive(Clone, Debug, PartialEq)]
pub struct ScreenText {
    pub(super) rows: Vec<String>,
    /// The cursor's column and row.
    pub(super) cursor: (usize, usize),
    /// The text left of the cursor, in its row and its pane.
    pub(super) before_cursor: String,
    /// `before_cursor`, preceded by the row above if that is full and so may have wrapped.
    pub(super) prompt: String,
    pub(super) columns: usize,
}

impl ScreenText {
    /// Reads the visible rows of `screen`.
    pub fn of(screen: &Screen) -> Self {
        let (rows, cursor) = (Vec::from_iter(screen.rows()), screen.cursor());
        // Left of the last divider is another pane, whose text may be scrolling.
        let before_cursor =
            normalize(screen.text_before_cursor().rsplit('│').next().unwrap_or_default());
        let columns = usize::from(screen.size().cols);
        let is_full = |row: &&String| row.width() + 1 >= columns;
        let wrapped = rows[..cursor.1].last().filter(is_full).map_or("", String::as_str);
        Self {
            prompt: normalize(wrapped) + &before_cursor,
            rows: rows.iter().map(|row| normalize(row)).collect(),
            cursor,
            before_cursor,
            columns,
        }
    }

    /// Whether no more has changed than typing explains.
    pub fn is_like(&self, before: &Self) -> bool {
        self.rows_new_since(before).count() <= ROWS_OF_TYPING
    }

    /// All text from the top of the screen to the cursor.
    pub(super) fn up_to_cursor(&self) -> String {
        self.rows[..self.cursor.1].concat() + &self.before_cursor
    }

    /// How often `text` is on the screen, also across rows.
    pub(super) fn count(&self, text: &str) -> usize {
        self.rows.concat().matches(text).count()
    }

    /// The rows that are nowhere on the screen `before`. Rows that only scrolled aren't new.
    pub(super) fn rows_new_since<'a>(
        &'a self,
        before: &'a Self,
    ) -> impl Iterator<Item = &'a String> {
        self.rows.iter().filter(|row| !row.is_empty() && !before.rows.contains(row))
    }
}

/// Removes what programs add or draw in their own way: spaces, frames, zero-width marks and emoji;
/// the backslashes that shells and agents put into a pasted link or path; and the codes, such as
/// `<fe0f>`, that zsh shows for marks.
pub(super) fn normalize(text: &str) -> String {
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
