//! One row of cells.

use std::ops::{Deref, Range};

use crate::cell::Cell;
use crate::extras::ExtraId;
use crate::style::Color;

#[derive(Clone)]
pub struct Row {
    cells: Vec<Cell>,
    /// From here on, no cell has been written. Most rows are short, and this saves reading and
    /// clearing the rest.
    touched: usize,
    /// Whether it is the soft-wrapped continuation of the row above. xterm.js also keeps this on
    /// the lower row, which matters when rows move.
    pub continues: bool,
}

impl Row {
    pub fn new(cols: usize) -> Self {
        Self { cells: vec![Cell::default(); cols], touched: 0, continues: false }
    }

    pub fn edit(&mut self, columns: Range<usize>) -> &mut [Cell] {
        self.touched = self.touched.max(columns.end);
        &mut self.cells[columns]
    }

    /// Makes it a row of `cell` that continues nothing.
    pub fn fill(&mut self, cell: Cell) {
        let touched = if cell == Cell::default() { 0 } else { self.cells.len() };
        self.cells[..self.touched.max(touched)].fill(cell);
        (self.touched, self.continues) = (touched, false);
    }

    /// Cuts or extends it at the right.
    pub fn set_width(&mut self, cols: usize) {
        if self.cells.get(cols).is_some_and(Cell::is_second_half) {
            self.cells[cols - 1] = Cell::blank(self.cells[cols - 1].bg);
        }
        self.cells.resize(cols, Cell::default());
        self.cells.shrink_to_fit();
        self.touched = self.touched.min(cols);
    }

    /// Replaces each cell's [`ExtraId`], from right to left.
    pub fn renumber_extras(&mut self, renumber: &mut impl FnMut(ExtraId) -> ExtraId) {
        let cells = self.cells[..self.touched].iter_mut();
        cells.rev().for_each(|cell| cell.extra = renumber(cell.extra));
    }

    /// Its length up to the last character or coloured blank.
    pub fn used(&self) -> usize {
        let shows = |cell: &Cell| !cell.is_blank() || cell.bg != Color::Default;
        self.cells[..self.touched].iter().rposition(shows).map_or(0, |x| x + 1)
    }

    pub fn is_unused(&self) -> bool {
        !self.continues && self.used() == 0
    }

    /// How many of its cells belong to its line, given that the line goes on in `next`. A wide
    /// character that found no room leaves a blank behind, which is no part of the text.
    pub fn length_before(&self, next: &Row) -> usize {
        let last = self.cells[self.len() - 1];
        self.len() - usize::from(last.is_blank() && next[0].is_wide() && next[0].bg == last.bg)
    }
}

impl Deref for Row {
    type Target = [Cell];

    fn deref(&self) -> &[Cell] {
        &self.cells
    }
}
