//! Changing a buffer's size, with rows ending up where xterm.js would put them. Unlike xterm.js, it
//! keeps the text below the cursor.

use std::mem;

use transom_spec::Size;

use super::{Buffer, is_default_tab};
use crate::extras::Extras;
use crate::history::row_with;
use crate::row::Row;

impl Buffer {
    /// For the primary screen. Rows move to and from the history, which drops none of its lines.
    pub fn rewrap(&mut self, size: Size, extras: &Extras) {
        let (cols, rows) = (usize::from(size.cols), usize::from(size.rows));
        let (cursor, used) = (self.cursor_position(), self.used_rows().max(self.y + 1));
        // Below a history, the cursor keeps its row unless the screen was full.
        let lowest = if self.history.is_empty() || used == self.rows() { rows } else { self.y };

        let newest = self.history.newest.take();
        self.history.lines.extend(newest.iter().chain(self.grid.range(..used)), extras);
        let wrapped = self.history.take_rows(cursor, rows, cols);
        let at = row_with(&wrapped, cursor);
        self.x = (cursor.column - wrapped[at].start.column).min(cols as u64) as usize;
        self.y = at.min(lowest).min(rows.saturating_sub(wrapped.len() - at));

        let mut wrapped = wrapped.into_iter().map(|placed| placed.row);
        for row in wrapped.by_ref().take(at - self.y) {
            if let Some(above) = self.history.newest.replace(row) {
                self.history.lines.push(&above, self.history.newest.as_ref(), extras);
            }
        }
        self.grid = wrapped.take(rows).collect();
        self.finish_resize(cols, rows);
    }

    /// For the alternate screen, whose program draws it afresh.
    pub fn crop(&mut self, size: Size) {
        let (cols, rows) = (usize::from(size.cols), usize::from(size.rows));
        let above = (self.y + 1).saturating_sub(rows);
        self.grid.drain(..above);
        self.grid.iter_mut().for_each(|row| row.set_width(cols));
        (self.x, self.y) = (self.x.min(cols), self.y - above);
        self.history.clear(Default::default());
        self.finish_resize(cols, rows);
    }

    fn finish_resize(&mut self, cols: usize, rows: usize) {
        self.grid.resize(rows, Row::new(cols));
        self.region = 0..rows;
        let old = mem::take(&mut self.tabs);
        self.tabs = (0..cols).map(|x| old.get(x).copied().unwrap_or(is_default_tab(x))).collect();
    }
}
