//! Printing characters.

use super::Terminal;
use crate::cell::{Cell, width};
use crate::extras::{Extra, ExtraId};
use crate::limits;
use crate::modes::Mode;
use crate::style::RareStyle;

impl Terminal {
    /// The fast path for plain text, which fills up to a row of cells at a time.
    pub(super) fn print_ascii(&mut self, mut text: &[u8]) {
        let is_plain = self.modes.is_on(Mode::AutoWrap) && !self.modes.is_on(Mode::Insert);
        if !is_plain || !self.charsets.is_ascii() {
            return text.iter().for_each(|&byte| self.print(self.charsets.translate(byte)));
        }
        self.send(text);
        self.last_printed = text.last().map(|&byte| byte.into());
        let (pen, blank, cols) = (self.pen(), self.blank(), self.active.cols());
        while !text.is_empty() {
            if self.active.x == cols {
                self.wrap();
            }
            let x = self.active.x;
            let (fitting, rest) = text.split_at(text.len().min(cols - x));
            let cells = self.active.overwrite(x..x + fitting.len(), blank);
            for (cell, &byte) in cells.iter_mut().zip(fitting) {
                *cell = Cell { c: byte.into(), ..pen };
            }
            self.active.x += fitting.len();
            text = rest;
        }
    }

    pub(super) fn print(&mut self, c: char) {
        // Some terminals obey C1 controls, and xterm.js skips soft hyphens and byte order marks.
        if c.is_control() || matches!(c, '\u{ad}' | '\u{feff}') {
            return;
        }
        let is_shown = match width(c) {
            0 => self.add_mark(c),
            width => {
                self.last_printed = Some(c);
                self.place(c, width)
            }
        };
        if is_shown {
            self.send(c.encode_utf8(&mut [0; 4]).as_bytes());
        }
    }

    /// REP. Viewers get the character first, as a snapshot may have come between it and the REP.
    pub(super) fn repeat(&mut self, count: usize) {
        let Some(c) = self.last_printed else { return };
        let mut count = count.min(limits::REPEAT);
        if !self.modes.is_on(Mode::AutoWrap) {
            count = count.min((self.active.cols() - self.active.x) / width(c));
        }
        if count > 0 {
            self.print(c);
        }
        if count > 1 {
            (1..count).for_each(|_| _ = self.place(c, width(c)));
            put!(&mut self.effects.output, "\x1b[{}b", count - 1);
        }
    }

    /// A cell in the current style.
    pub(super) fn pen(&mut self) -> Cell {
        let extra = match self.pen_extra {
            Some(extra) => extra,
            None if self.link.is_none() && self.style.rare == RareStyle::default() => ExtraId::NONE,
            None => {
                let (link, rare) = (self.link.clone(), self.style.rare);
                self.intern(Extra { link, rare, ..Extra::default() })
            }
        };
        self.pen_extra = Some(extra);
        Cell { c: '\0', fg: self.style.fg, bg: self.style.bg, flags: self.style.flags, extra }
    }

    /// Returns false for a wide character that has no room and may not wrap.
    fn place(&mut self, c: char, width: usize) -> bool {
        let (pen, blank, cols) = (self.pen(), self.blank(), self.active.cols());
        if self.active.x + width > cols {
            if self.modes.is_on(Mode::AutoWrap) {
                self.active.overwrite(self.active.x..cols, blank).fill(blank);
                self.wrap();
            } else if width == 2 {
                return false;
            } else {
                self.active.x = cols - 1;
                // Left to itself, xterm.js would keep the first half.
                if self.active.row(self.active.y)[cols - 1].is_second_half() {
                    self.send_position();
                }
            }
        }
        if self.modes.is_on(Mode::Insert) {
            self.active.insert_cells(width, blank);
        }
        let x = self.active.x;
        match self.active.overwrite(x..x + width, blank) {
            [only] => *only = Cell { c, ..pen },
            both => both.copy_from_slice(&pen.halves(c)),
        }
        self.active.x += width;
        true
    }

    fn wrap(&mut self) {
        self.active.x = 0;
        self.index();
        self.active.set_continues(self.active.y, true);
    }

    /// Adds a zero-width character to the one before the cursor, if there is one and it has room.
    fn add_mark(&mut self, mark: char) -> bool {
        let (before, after) = self.active.row(self.active.y).split_at(self.active.x);
        let Some(x) = before.iter().rposition(|cell| !cell.is_second_half()) else { return false };
        let extra = &self.extras[before[x].extra];
        if before[x].is_blank()
            || after.first().is_some_and(Cell::is_second_half)
            || extra.marks.len() + mark.len_utf8() > limits::MARK_BYTES
        {
            return false;
        }
        let marks = format!("{}{mark}", extra.marks).into();
        let extra = self.intern(Extra { marks, link: extra.link.clone(), rare: extra.rare });
        self.active.set_extra(x, extra);
        true
    }

    fn intern(&mut self, extra: Extra) -> ExtraId {
        if self.extras.is_full() {
            let mut renumber = self.extras.renumber();
            self.active.renumber_extras(&mut renumber);
            self.inactive.renumber_extras(&mut renumber);
            self.pen_extra = None;
        }
        self.extras.intern(extra)
    }
}
