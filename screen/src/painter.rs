//! Writes rows from top to bottom, so that history scrolls into place.

use std::borrow::Borrow;

use crate::cell::{Cell, LAYOUT};
use crate::extras::{Extras, write_link};
use crate::limits::SNAPSHOT_LINK_BYTES;
use crate::row::Row;
use crate::style::{Color, Style};

/// Keeps track of the pen, to write only its changes.
pub struct Painter<'a> {
    pub out: Vec<u8>,
    extras: &'a Extras,
    style: Style,
    link: Option<&'a str>,
    link_budget: usize,
}

impl<'a> Painter<'a> {
    pub fn new(extras: &'a Extras, out: Vec<u8>) -> Self {
        Self { out, extras, style: Style::default(), link: None, link_budget: SNAPSHOT_LINK_BYTES }
    }

    /// Paints rows on blank ones, from the start of the cursor's row. `can_go_up` is false on a
    /// terminal of one row. Each row comes with whether it begins a screen, which gets a budget for
    /// links of its own.
    pub fn paint(&mut self, rows: impl Iterator<Item = (impl Borrow<Row>, bool)>, can_go_up: bool) {
        let mut rows = rows.peekable();
        let mut above = None;
        while let Some((next, begins_screen)) = rows.next() {
            if begins_screen {
                self.link_budget = SNAPSHOT_LINK_BYTES;
            }
            let row = next.borrow();
            let start = match above.as_ref().map(Borrow::<Row>::borrow) {
                Some(above) if row.continues => self.wrap(above, row, can_go_up),
                Some(_) => self.new_line(),
                None => 0,
            };
            let wraps = rows.peek().is_some_and(|(below, _)| below.borrow().continues);
            self.cells(&row[start..if wraps { row.len() } else { row.used() }], wraps);
            above = Some(next);
        }
        self.set_pen(Style::default(), None);
    }

    pub fn print(&mut self, cell: &Cell) {
        let extra = &self.extras[cell.extra];
        let style =
            Style { fg: cell.fg, bg: cell.bg, flags: cell.flags - LAYOUT, rare: extra.rare };
        self.set_pen(style, extra.link.as_deref().filter(|_| self.link_budget > 0));
        match u8::try_from(cell.c) {
            Ok(byte @ 0..0x80) => self.out.push(byte),
            _ => self.out.extend_from_slice(cell.c.encode_utf8(&mut [0; 4]).as_bytes()),
        }
        self.out.extend_from_slice(extra.marks.as_bytes());
    }

    pub fn set_pen(&mut self, style: Style, link: Option<&'a str>) {
        if style != self.style {
            style.write_change(&self.style, &mut self.out);
            self.style = style;
        }
        let is_same = link.map(str::as_ptr) == self.link.map(str::as_ptr) || link == self.link;
        if !is_same {
            write_link(link, &mut self.out);
            self.link_budget = self.link_budget.saturating_sub(link.map_or(0, str::len));
        }
        self.link = link;
    }

    /// Paints the rest of a row. If it `wraps`, the cursor ends in or after the last column.
    fn cells(&mut self, cells: &[Cell], wraps: bool) {
        let end = cells.len();
        let mut x = 0;
        while x < end {
            let cell = &cells[x];
            if cell.is_blank() {
                let same = cells[x..end].iter().take_while(|c| c.is_blank() && c.bg == cell.bg);
                let count = same.count();
                if cell.bg != Color::Default {
                    self.set_background(cell.bg);
                    put!(&mut self.out, "\x1b[{count}X");
                }
                x += count;
                if x < end || wraps {
                    put!(&mut self.out, "\x1b[{count}C");
                }
            } else {
                if !cell.is_second_half() {
                    self.print(cell);
                }
                x += 1;
            }
        }
    }

    /// A row that scrolls in takes the pen's background.
    fn new_line(&mut self) -> usize {
        self.set_background(Color::Default);
        self.out.extend_from_slice(b"\r\n");
        0
    }

    /// Gets from the end of `above` into `row` by a soft wrap, which only printing can do.
    /// Returns how many cells of `row` that painted.
    fn wrap(&mut self, above: &[Cell], row: &[Cell], can_go_up: bool) -> usize {
        let (cols, last, first) = (above.len(), above[above.len() - 1], row[0]);
        let is_natural = !last.is_blank() || (first.is_wide() && first.bg == last.bg);
        if is_natural && !first.is_blank() {
            self.print(&first);
            let painted = 1 + usize::from(first.is_wide());
            if first.bg != Color::Default && row.iter().any(Cell::is_blank) {
                self.set_background(Color::Default);
                self.out.extend_from_slice(b"\x1b[K");
            }
            return painted;
        }
        // Spaces stand in for the blank cells on either side, and are then erased.
        self.set_pen(Style::default(), None);
        self.out.extend_from_slice(if last.is_blank() { b"  \r\x1b[X" } else { b" \r\x1b[X" });
        if last.is_blank() && can_go_up {
            self.set_background(last.bg);
            put!(&mut self.out, "\x1b[A\x1b[{cols}G\x1b[X\x1b[B\r");
        }
        0
    }

    fn set_background(&mut self, bg: Color) {
        self.set_pen(Style { bg, ..self.style }, self.link);
    }
}
