//! One of the two screens: its cells, history, cursor, margins and tab stops.
//!
//! Alacritty's grid stores, scrolls and rewraps the rows. Every edit here keeps the two halves of a
//! wide character together.

mod resize;

use std::mem;
use std::ops::Range;

use alacritty_terminal::grid::{Dimensions, Grid};
use alacritty_terminal::index::{Column, Line};
use alacritty_terminal::term::cell::Flags;
use transom_spec::Size;

use crate::cell::Cell;
use crate::extras::ExtraId;

pub const TAB_WIDTH: usize = 8;

pub struct Buffer {
    grid: Grid<Cell>,
    history_limit: usize,
    /// Whether each visible row is the wrapped continuation of the one above. xterm.js keeps this
    /// flag on the lower row and Alacritty's grid on the upper, which matters when rows move. So it
    /// is kept here, and copied to the grid only for history and rewrapping.
    continues: Vec<bool>,
    /// The cursor's column. It equals the number of columns while the next character is due to
    /// wrap.
    pub x: usize,
    pub y: usize,
    /// The rows that scroll.
    pub region: Range<usize>,
    pub tabs: Vec<bool>,
}

impl Buffer {
    pub fn new(size: Size, history_lines: usize) -> Self {
        let (cols, rows) = (size.cols.into(), size.rows.into());
        Self {
            grid: Grid::new(rows, cols, history_lines),
            history_limit: history_lines,
            continues: vec![false; rows],
            x: 0,
            y: 0,
            region: 0..rows,
            tabs: (0..cols).map(is_default_tab).collect(),
        }
    }

    pub fn cols(&self) -> usize {
        self.grid.columns()
    }

    pub fn rows(&self) -> usize {
        self.grid.screen_lines()
    }

    pub fn history_len(&self) -> usize {
        self.grid.history_size()
    }

    /// The cells of a line. Line 0 is the top visible row, and negative lines are history.
    pub fn line(&self, line: i32) -> &[Cell] {
        &self.grid[Line(line)][..]
    }

    pub fn row(&self, y: usize) -> &[Cell] {
        self.line(y as i32)
    }

    pub fn continues(&self, line: i32) -> bool {
        match usize::try_from(line) {
            Ok(y) => self.continues[y],
            Err(_) => self.has_wrap_flag(line - 1),
        }
    }

    pub fn set_continues(&mut self, y: usize, continues: bool) {
        self.continues[y] = continues;
    }

    /// The cells in `columns` of the cursor's row, to be overwritten. A wide character that lies
    /// across either end turns into `blank`.
    pub fn overwrite(&mut self, columns: Range<usize>, blank: Cell) -> &mut [Cell] {
        self.split_at(columns.start, blank);
        self.split_at(columns.end, blank);
        &mut self.grid[Line(self.y as i32)][Column(columns.start)..Column(columns.end)]
    }

    pub fn set_extra(&mut self, x: usize, extra: ExtraId) {
        self.grid[Line(self.y as i32)][Column(x)].extra = extra;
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
        self.continues[rows.clone()].fill(false);
        rows.for_each(|y| self.grid[Line(y as i32)].reset(&cell));
    }

    /// Scrolls the region by a line, into history if it starts at the top.
    pub fn scroll(&mut self, blank: Cell) {
        let Range { start, end } = self.region;
        if start == 0 {
            self.set_wrap_flag(-1, self.continues[0]);
        }
        self.grid.cursor.template = blank;
        self.grid.scroll_up(&(Line(start as i32)..Line(end as i32)), 1);
        self.continues.copy_within(start + 1..end, start);
        self.continues[end - 1] = false;
    }

    /// Removes rows at `top` and pulls the rest of the region up. History gets nothing.
    pub fn delete_rows(&mut self, top: usize, count: usize, blank: Cell) {
        let end = self.region.end;
        let count = count.min(end - top);
        (top..end - count).for_each(|y| self.swap_rows(y, y + count));
        self.fill_rows(end - count..end, blank);
    }

    pub fn insert_rows(&mut self, top: usize, count: usize, blank: Cell) {
        let end = self.region.end;
        let count = count.min(end - top);
        (top..end - count).rev().for_each(|y| self.swap_rows(y, y + count));
        self.fill_rows(top..top + count, blank);
    }

    pub fn clear_history(&mut self) {
        self.grid.clear_history();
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
        for line in self.lines().rev() {
            if self.line(line).iter().any(|cell| cell.extra != ExtraId::NONE) {
                let cells = self.grid[Line(line)][..].iter_mut();
                cells.rev().for_each(|cell| cell.extra = renumber(cell.extra));
            }
        }
    }

    fn lines(&self) -> Range<i32> {
        -(self.history_len() as i32)..self.rows() as i32
    }

    fn split_at(&mut self, x: usize, blank: Cell) {
        if self.row(self.y).get(x).is_some_and(Cell::is_second_half) {
            self.grid[Line(self.y as i32)][Column(x - 1)..Column(x + 1)].fill(blank);
        }
    }

    fn swap_rows(&mut self, a: usize, b: usize) {
        self.continues.swap(a, b);
        let (a, b) = (Line(a as i32), Line(b as i32));
        let first = mem::take(&mut self.grid[a]);
        self.grid[a] = mem::replace(&mut self.grid[b], first);
    }

    fn has_wrap_flag(&self, line: i32) -> bool {
        self.lines().contains(&line)
            && self.line(line)[self.cols() - 1].flags.contains(Flags::WRAPLINE)
    }

    fn set_wrap_flag(&mut self, line: i32, wraps: bool) {
        // Writing to the last cell makes the grid clear the whole row when it is reused.
        if self.lines().contains(&line) && self.has_wrap_flag(line) != wraps {
            let last = self.grid.last_column();
            self.grid[Line(line)][last].flags.set(Flags::WRAPLINE, wraps);
        }
    }
}

pub fn is_default_tab(x: usize) -> bool {
    x.is_multiple_of(TAB_WIDTH)
}
