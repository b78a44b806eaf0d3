//! Erasing, inserting and deleting.

use std::ops::Range;

use super::Terminal;
use crate::cell::Cell;
use crate::csi::Csi;
use crate::style::Style;

impl Terminal {
    pub(super) fn erase_display(&mut self, part: u16) {
        let (x, y, blank) = (self.active.x, self.active.y, self.blank());
        let (cols, rows) = (self.active.cols(), self.active.rows());
        match part {
            0 => {
                self.erase_rest_of_row(x);
                self.active.fill_rows(y + 1..rows, blank);
            }
            1 if x + 1 >= cols => {
                self.active.fill_rows(0..y + 1, blank);
                // From the last column, xterm.js also unwraps an unrelated line of history.
                self.send(b"\r\x1b[1J\x1b[2K");
                return self.send_position();
            }
            1 => {
                self.active.fill_rows(0..y, blank);
                self.erase(0..x + 1);
                self.active.set_continues(y, false);
            }
            2 => self.active.fill_rows(0..rows, blank),
            3 => {
                self.active.clear_history();
                self.saved.viewers_differ = true;
                self.send_erase(part, b'J');
                return self.send_top();
            }
            _ => return,
        }
        self.send_erase(part, b'J');
    }

    pub(super) fn erase_line(&mut self, part: u16) {
        match part {
            0 => self.erase_rest_of_row(self.active.x),
            1 => self.erase(0..self.column() + 1),
            2 => self.erase_rest_of_row(0),
            _ => return,
        }
        self.send_erase(part, b'K');
    }

    /// ICH, DCH and ECH.
    pub(super) fn edit_cells(&mut self, csi: &Csi) {
        let (x, blank) = (self.column(), self.blank());
        let count = csi.count(0).min(self.active.cols() - x);
        self.active.x = x;
        match csi.action {
            b'@' => {
                // xterm.js would push the second half along without its first.
                if self.active.row(self.active.y)[x].is_second_half() {
                    self.send(b"\x1b[X");
                }
                self.active.insert_cells(count, blank);
            }
            b'P' => self.active.delete_cells(count, blank),
            _ => self.erase(x..x + count),
        }
        self.send_count(csi, count);
    }

    /// IL, DL, SU and SD.
    pub(super) fn edit_rows(&mut self, csi: &Csi) {
        let (y, top, blank) = (self.active.y, self.active.region.start, self.blank());
        let count = csi.count(0).min(self.active.rows());
        match csi.action {
            b'S' => self.active.delete_rows(top, count, blank),
            b'T' => self.active.insert_rows(top, count, Cell::default()),
            _ if !self.active.region.contains(&y) => return,
            b'L' => self.active.insert_rows(y, count, blank),
            _ => self.active.delete_rows(y, count, blank),
        }
        if matches!(csi.action, b'L' | b'M') {
            self.active.x = 0;
        }
        self.send_count(csi, count);
        self.cancel_wrap_after_blank();
    }

    /// DECALN, always in the default style.
    pub(super) fn alignment_pattern(&mut self) {
        self.active.fill_rows(0..self.active.rows(), Cell { c: 'E', ..Cell::default() });
        self.active.region = 0..self.active.rows();
        (self.style, self.pen_extra) = (Style::default(), None);
        self.set_link(None);
        self.go_to(0, 0);
        self.send(b"\x1b[m\x1b[r\x1b#8");
    }

    fn erase(&mut self, columns: Range<usize>) {
        let blank = self.blank();
        self.active.overwrite(columns, blank).fill(blank);
    }

    fn erase_rest_of_row(&mut self, x: usize) {
        match x {
            0 => self.active.fill_rows(self.active.y..self.active.y + 1, self.blank()),
            _ => self.erase(x..self.active.cols()),
        }
    }

    /// The selective forms erase like the plain ones, as no cell is ever protected.
    fn send_erase(&mut self, part: u16, action: u8) {
        match part {
            0 => self.send(&[0x1b, b'[', action]),
            _ => self.send(&[0x1b, b'[', b'0' + part as u8, action]),
        }
        self.cancel_wrap_after_blank();
    }

    /// xterm.js loops as often as it is told to.
    fn send_count(&mut self, csi: &Csi, count: usize) {
        match count == csi.count(0) {
            true => self.forward(csi),
            false => put!(&mut self.effects.output, "\x1b[{count}{}", char::from(csi.action)),
        }
    }
}
