//! One of the two screens: its cells, history, cursor, margins and tab stops.
//!
//! Every edit here keeps the two halves of a wide character together.

mod resize;

use std::collections::VecDeque;
use std::ops::Range;

use transom_spec::{Size, wire::terminal::Position};

use crate::cell::Cell;
use crate::extras::{ExtraId, Extras};
use crate::history::{History, position_after};
use crate::row::Row;

pub const TAB_WIDTH: usize = 8;

pub struct Buffer {
    pub grid: VecDeque<Row>,
    pub history: History,
    /// The cursor's column. It equals the number of columns while the next character is due to
    /// wrap.
    pub x: usize,
    pub y: usize,
    /// The rows that scroll.
    pub region: Range<usize>,
    pub tabs: Vec<bool>,
    /// How often the top row has been erased, which is how a program begins to draw afresh.
    pub wipes: u64,
}

impl Buffer {
    pub fn new(size: Size, history_lines: usize) -> Self {
        let (cols, rows) = (size.cols.into(), size.rows.into());
        Self {
            grid: vec![Row::new(cols); rows].into(),
            history: History::new(history_lines),
            x: 0,
            y: 0,
            region: 0..rows,
            tabs: (0..cols).map(is_default_tab).collect(),
            wipes: 0,
        }
    }

    pub fn cols(&self) -> usize {
        self.tabs.len()
    }

    pub fn rows(&self) -> usize {
        self.grid.len()
    }

    pub fn row(&self, y: usize) -> &Row {
        &self.grid[y]
    }

    /// Whether it has no margins, and the usual tab stops.
    pub fn has_default_layout(&self) -> bool {
        self.region.len() == self.rows() && self.has_default_tabs()
    }

    pub fn has_default_tabs(&self) -> bool {
        self.tabs.iter().enumerate().all(|(x, &stop)| stop == is_default_tab(x))
    }

    /// How many rows there are without the empty ones at the bottom.
    pub fn used_rows(&self) -> usize {
        self.grid.iter().rposition(|row| !row.is_unused()).map_or(0, |y| y + 1)
    }

    /// The position of each row's first cell, from the top.
    pub fn row_starts(&self) -> impl Iterator<Item = Position> {
        (0..self.rows()).scan(self.top(), |start, y| {
            let next = position_after(*start, self.row(y), self.grid.get(y + 1));
            Some(std::mem::replace(start, next))
        })
    }

    /// The position of the screen's first cell.
    pub fn top(&self) -> Position {
        self.history.end(self.row(0))
    }

    pub fn cursor_position(&self) -> Position {
        let start = self.row_starts().nth(self.y).unwrap_or_default();
        Position { column: start.column + self.x as u64, ..start }
    }

    pub fn set_continues(&mut self, y: usize, continues: bool) {
        self.grid[y].continues = continues;
    }

    /// The cells in `columns` of the cursor's row, to be overwritten. A wide character that lies
    /// across either end turns into `blank`.
    pub fn overwrite(&mut self, columns: Range<usize>, blank: Cell) -> &mut [Cell] {
        self.split_at(columns.start, blank);
        self.split_at(columns.end, blank);
        self.grid[self.y].edit(columns)
    }

    pub fn set_extra(&mut self, x: usize, extra: ExtraId) {
        self.grid[self.y].edit(x..x + 1)[0].extra = extra;
    }

    pub fn insert_cells(&mut self, count: usize, blank: Cell) {
        let (x, cols) = (self.x, self.cols());
        let count = count.min(cols - x);
        self.overwrite(cols - count..cols, blank).fill(blank);
        self.overwrite(x..cols, blank).rotate_right(count);
    }

    pub fn delete_cells(&mut self, count: usize, blank: Cell) {
        let (x, cols) = (self.x, self.cols());
        let count = count.min(cols - x);
        self.overwrite(x..x + count, blank).fill(blank);
        self.overwrite(x..cols, blank).rotate_left(count);
    }

    pub fn fill_rows(&mut self, rows: Range<usize>, cell: Cell) {
        self.wipes += u64::from(rows.contains(&0));
        self.grid.range_mut(rows).for_each(|row| row.fill(cell));
    }

    /// Scrolls the region by a line, into history if it starts at the top.
    pub fn scroll(&mut self, blank: Cell, extras: &Extras) {
        let Range { start, end } = self.region;
        let Some(mut row) = self.grid.remove(start) else { return };
        if start == 0 {
            row = self.history.push(row, extras);
        }
        row.fill(blank);
        self.grid.insert(end - 1, row);
    }

    /// Removes rows at `top` and pulls the rest of the region up. History gets nothing.
    pub fn delete_rows(&mut self, top: usize, count: usize, blank: Cell) {
        let end = self.region.end;
        let count = count.min(end - top);
        (top..end - count).for_each(|y| self.grid.swap(y, y + count));
        self.fill_rows(end - count..end, blank);
    }

    pub fn insert_rows(&mut self, top: usize, count: usize, blank: Cell) {
        let end = self.region.end;
        let count = count.min(end - top);
        (top..end - count).rev().for_each(|y| self.grid.swap(y, y + count));
        self.fill_rows(top..top + count, blank);
    }

    /// The screen's lines keep their numbers.
    pub fn clear_history(&mut self) {
        self.history.clear(Position { column: 0, ..self.top() });
    }

    /// Clears the history, cursor, margins and tab stops, and fills the screen with `blank`.
    pub fn reset(&mut self, blank: Cell) {
        self.clear_history();
        self.fill_rows(0..self.rows(), blank);
        (self.x, self.y, self.region) = (0, 0, 0..self.rows());
        self.tabs.iter_mut().enumerate().for_each(|(x, stop)| *stop = is_default_tab(x));
    }

    /// Replaces each cell's [`ExtraId`], going from the newest cell to the oldest.
    pub fn renumber_extras(&mut self, renumber: &mut impl FnMut(ExtraId) -> ExtraId) {
        self.grid.iter_mut().rev().for_each(|row| row.renumber_extras(renumber));
        self.history.renumber_extras(renumber);
    }

    fn split_at(&mut self, x: usize, blank: Cell) {
        let row = &mut self.grid[self.y];
        if row.get(x).is_some_and(Cell::is_second_half) {
            row.edit(x - 1..x + 1).fill(blank);
        }
    }
}

fn is_default_tab(x: usize) -> bool {
    x.is_multiple_of(TAB_WIDTH)
}
