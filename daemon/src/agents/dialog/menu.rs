//! The numbered menu at the bottom of a screen.
//!
//! A model's text can look like a menu too. But an agent draws it above its own menu, or indents it
//! further. So a menu is read from the bottom up, and its numbers must stand at the left.

use super::{indent, unwrapped};

/// What agents draw before the highlighted item.
const HIGHLIGHTS: [char; 3] = ['❯', '›', '●'];
/// What they draw before an item to say that the menu scrolls.
const SCROLL_MARKS: [char; 2] = ['↑', '↓'];

/// A menu, and the rows around it.
#[derive(Debug)]
pub struct Menu<'a> {
    pub above: &'a [String],
    /// Numbered one by one, though from above 1 if the menu has scrolled.
    pub items: Vec<Item>,
    /// The highlighted item's number. A row with no number after the last item counts as the next.
    pub highlight: Option<usize>,
    /// The rows under the menu, as one line.
    pub footer: String,
}

/// One numbered item.
#[derive(Debug)]
pub struct Item {
    pub number: usize,
    /// Its text, as it is wrapped.
    pub rows: Vec<String>,
    /// Whether its box is ticked, if it has one.
    pub is_ticked: Option<bool>,
}

/// The first row of an item.
struct Head<'a> {
    number: usize,
    column: usize,
    is_highlighted: bool,
    text: &'a str,
}

impl<'a> Menu<'a> {
    /// The last menu in `rows` whose numbers stand at or before `last_column`. `None` if anything
    /// but hints follows it, since it is then only a part of the conversation.
    pub fn read(rows: &'a [String], last_column: usize) -> Option<Self> {
        let head_at = |y: usize| Head::of(&rows[y]).filter(|head| head.column <= last_column);
        let (last_y, last) = (0..rows.len()).rev().find_map(|y| Some((y, head_at(y)?)))?;
        let column = last.column;
        let continues = |row: &String| indent(row) > column;
        let end = last_y + 1 + rows[last_y + 1..].iter().take_while(|it| continues(it)).count();

        let mut heads = vec![(last_y, last)];
        for y in (0..last_y).rev() {
            let wanted = heads.last()?.1.number - 1;
            match head_at(y) {
                _ if wanted == 0 => break,
                Some(head) if (head.number, head.column) == (wanted, column) => {
                    heads.push((y, head))
                }
                _ if continues(&rows[y]) || rows[y].is_empty() => {}
                _ => break,
            }
        }
        heads.reverse();

        let ends = heads.iter().skip(1).map(|&(y, _)| y).chain([end]);
        let items = heads.iter().zip(ends).map(|((y, head), end)| head.item(&rows[y + 1..end]));
        let items: Vec<_> = items.collect();
        let is_highlighted = |row: &String| row.trim_start().starts_with(HIGHLIGHTS);
        let is_after_last = rows.get(end).is_some_and(is_highlighted);
        let footer = &rows[end + usize::from(is_after_last)..];
        if footer.iter().any(|row| is_highlighted(row) || row.contains("───")) {
            return None;
        }
        let highlighted = heads.iter().find(|(_, head)| head.is_highlighted);
        let above = &rows[..heads[0].0];
        Some(Self {
            above: above
                .split_last()
                .filter(|(last, _)| is_scroll_note(last))
                .map_or(above, |it| it.1),
            highlight: highlighted
                .map(|(_, head)| head.number)
                .or(is_after_last.then_some(items.last()?.number + 1)),
            items,
            footer: unwrapped(footer).to_lowercase(),
        })
    }

    /// Whether its first item is on the screen.
    pub fn shows_first(&self) -> bool {
        self.items[0].number == 1
    }
}

impl Item {
    /// All of its text, as one line.
    pub fn text(&self) -> String {
        unwrapped(&self.rows)
    }

    pub fn first_row(&self) -> &str {
        &self.rows[0]
    }
}

impl<'a> Head<'a> {
    fn of(row: &'a str) -> Option<Self> {
        let is_mark = |c| c == ' ' || HIGHLIGHTS.contains(&c) || SCROLL_MARKS.contains(&c);
        let numbered = row.trim_start_matches(is_mark);
        let marks = &row[..row.len() - numbered.len()];
        let (digits, text) = numbered.split_once('.')?;
        let number = digits.parse::<u8>().ok().filter(|&it| it > 0 && !digits.starts_with('+'))?;
        Some(Self {
            number: number.into(),
            column: marks.chars().count(),
            is_highlighted: marks.contains(HIGHLIGHTS),
            text: text.strip_prefix(' ')?,
        })
    }

    fn item(&self, more: &[String]) -> Item {
        let (is_ticked, text) =
            match (self.text.strip_prefix("[ ] "), self.text.strip_prefix("[✔] ")) {
                (Some(text), _) => (Some(false), text),
                (_, Some(text)) => (Some(true), text),
                _ => (None, self.text),
            };
        let rows = [text].into_iter().chain(more.iter().map(|row| row.trim_start()));
        Item { number: self.number, rows: rows.map(str::to_owned).collect(), is_ticked }
    }
}

/// Whether the row only counts the items that have scrolled out above, as in `↑ 3 more`.
fn is_scroll_note(row: &str) -> bool {
    let count = row.trim_start().strip_prefix("↑ ").and_then(|it| it.strip_suffix(" more"));
    count.is_some_and(|count| count.parse::<u8>().is_ok())
}
