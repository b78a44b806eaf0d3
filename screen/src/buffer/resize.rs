//! Changing a buffer's size, with rows ending up where xterm.js would put them.

use alacritty_terminal::grid::Row;
use alacritty_terminal::index::{Column, Line, Point};
use alacritty_terminal::term::cell::Flags;
use transom_spec::Size;

use super::{Buffer, is_default_tab};
use crate::cell::Cell;

/// The width shrinks by at most this factor in one step. Each piece that the grid cuts off a row
/// takes as much memory as the whole rest of that row.
const MAX_SHRINK_FACTOR: usize = 8;

impl Buffer {
    pub fn resize(&mut self, size: Size, rewrap: bool) {
        for y in 0..self.rows() {
            self.set_wrap_flag(y as i32 - 1, self.continues[y]);
        }
        let column = Column(self.x.min(self.cols() - 1));
        self.grid.cursor.point = Point::new(Line(self.y as i32), column);
        self.grid.cursor.input_needs_wrap = self.x == self.cols();

        let (cols, rows) = (usize::from(size.cols), usize::from(size.rows));
        self.set_rows(rows);
        while self.cols() != cols {
            self.set_columns(cols.max(self.cols() / MAX_SHRINK_FACTOR), rewrap);
        }
        self.grid.truncate();

        let cursor = &self.grid.cursor;
        self.x = (cursor.point.column.0 + usize::from(cursor.input_needs_wrap)).min(cols);
        self.y = (cursor.point.line.0.max(0) as usize).min(rows - 1);
        self.region = 0..rows;
        self.tabs =
            (0..cols).map(|x| self.tabs.get(x).copied().unwrap_or(is_default_tab(x))).collect();
        self.continues = (0..rows as i32).map(|line| self.has_wrap_flag(line - 1)).collect();
        for line in self.lines() {
            repair_row(&mut self.grid[Line(line)][..], line < 0);
        }
    }

    fn set_rows(&mut self, rows: usize) {
        let line = self.grid.cursor.point.line;
        let is_at_bottom = self.y + 1 == self.rows();
        self.grid.resize(false, rows, self.cols());
        // History comes back into view only if the cursor was on the last row.
        let pulled = self.grid.cursor.point.line.0 - line.0;
        if pulled > 0 && !is_at_bottom {
            self.grid.cursor.template = Cell::default();
            self.grid.scroll_up(&(Line(0)..Line(rows as i32)), pulled as usize);
            self.grid.cursor.point.line = line;
        }
    }

    fn set_columns(&mut self, cols: usize, rewrap: bool) {
        if cols > self.cols() {
            // Allocate exactly: a growing `Vec` would double each row's memory.
            for line in self.lines() {
                let mut cells = Vec::with_capacity(cols);
                cells.extend_from_slice(self.line(line));
                self.grid[Line(line)] = Row::from_vec(cells, self.line(line).len());
            }
        } else {
            self.drop_history_with_no_room_at(cols);
        }
        let (rows, had_history) = (self.rows(), self.history_len() > 0);
        self.grid.resize(rewrap, rows, cols);
        if !had_history {
            // Rewrapped text uses up the blank rows at the bottom before it scrolls.
            let below = self.grid.cursor.point.line.0 + 1..rows as i32;
            let blank = below.rev().take_while(|&line| self.grid[Line(line)].is_clear()).count();
            self.grid.resize(false, rows - blank.min(self.history_len()), cols);
            self.grid.resize(false, rows, cols);
        }
    }

    /// Drops the oldest lines that won't fit the history at the new width. The grid would rewrap
    /// them first, which takes memory.
    fn drop_history_with_no_room_at(&mut self, cols: usize) {
        let mut room = self.history_limit * cols;
        let fits = |&line: &i32| {
            let length = self.line(line).iter().rposition(|cell| cell.c != '\0').unwrap_or(0);
            let had_room = room > 0;
            room = room.saturating_sub(length.max(cols));
            had_room
        };
        let kept = (self.lines().start..0).rev().take_while(fits).count();
        self.grid.update_history(kept);
        self.grid.update_history(self.history_limit);
    }
}

/// Clears what a resize leaves behind: halves of wide characters, and wrap flags out of place.
fn repair_row(cells: &mut [Cell], is_history: bool) {
    let wraps = is_history && cells.last().is_some_and(|cell| cell.flags.contains(Flags::WRAPLINE));
    for x in 0..cells.len() {
        let lacks_second =
            cells[x].is_wide() && !cells.get(x + 1).is_some_and(Cell::is_second_half);
        let lacks_first = cells[x].is_second_half() && (x == 0 || !cells[x - 1].is_wide());
        if lacks_second || lacks_first {
            cells[x] = Cell::blank(cells[x].bg);
        }
        let is_last = x + 1 == cells.len();
        cells[x].flags.set(Flags::WRAPLINE, wraps && is_last);
    }
}
