//! Writes a buffer's lines from top to bottom, so that history scrolls into place.

use crate::buffer::Buffer;
use crate::cell::{Cell, LAYOUT};
use crate::extras::{Extras, write_link};
use crate::limits::SNAPSHOT_LINK_BYTES;
use crate::style::{Color, Style};

pub struct Painter<'a> {
    pub out: Vec<u8>,
    extras: &'a Extras,
    style: Style,
    link: Option<&'a str>,
    link_budget: usize,
}

impl<'a> Painter<'a> {
    pub fn new(extras: &'a Extras, out: Vec<u8>) -> Self {
        Self { out, extras, style: Style::default(), link: None, link_budget: 0 }
    }

    /// Starts from the top left of a blank screen.
    pub fn paint(&mut self, buffer: &Buffer, history_lines: usize) {
        let first = -(history_lines as i32);
        let rows = buffer.rows() as i32;
        // Without history to push up, blank rows at the bottom need no line feeds.
        let is_needed =
            |&line: &i32| first < 0 || buffer.continues(line) || used(buffer.line(line)) > 0;
        let last = (first..rows).rfind(is_needed).unwrap_or(first);
        if buffer.continues(first) && rows > 1 {
            // Wraps into the second row, and deletes the first.
            put!(&mut self.out, "\x1b[{}G  \r\x1b[X\x1b[H\x1b[M", buffer.cols());
        }

        for line in first..=last {
            if line == first || line == 0 {
                self.link_budget = SNAPSHOT_LINK_BYTES;
            }
            let cells = buffer.line(line);
            let start = match line > first {
                true if buffer.continues(line) => self.wrap(buffer.line(line - 1), cells, rows > 1),
                true => self.new_line(),
                false => 0,
            };
            let wraps = line < last && buffer.continues(line + 1);
            self.cells(&cells[start..], wraps);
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
        let end = if wraps { cells.len() } else { used(cells) };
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

/// The length of a row without the blanks at its end.
fn used(cells: &[Cell]) -> usize {
    cells
        .iter()
        .rposition(|cell| !cell.is_blank() || cell.bg != Color::Default)
        .map_or(0, |x| x + 1)
}
