//! The rows that have scrolled off a screen, kept as packed logical lines.
//!
//! Lines are wrapped only for whoever asks. So the limit doesn't depend on the width, a resize
//! touches only about one screen, and a line takes little more memory than its text.

mod lines;
mod piece;
mod wrap;

use std::collections::VecDeque;

use transom_spec::{limits::HISTORY_BYTES, wire::terminal::Position};

pub use lines::{Lines, position_after};
pub use piece::{BLANK, Piece};
pub use wrap::{PlacedRow, pieces_for, row_with, wrap};

use crate::cell::Cell;
use crate::extras::{ExtraId, Extras};
use crate::row::Row;

pub struct History {
    pub lines: Lines,
    /// The row just above the screen. It stays unpacked, because the screen's top row can still
    /// change whether its line goes on.
    pub newest: Option<Row>,
    /// How many logical lines are kept.
    pub limit: usize,
    /// How often it has been cleared.
    pub clears: u64,
}

impl History {
    pub fn new(limit: usize) -> Self {
        Self { lines: Lines::default(), newest: None, limit, clears: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.newest.is_none() && self.lines.pieces().is_empty()
    }

    /// Takes the row that leaves the screen, and gives one of the same width to reuse.
    pub fn push(&mut self, row: Row, extras: &Extras) -> Row {
        let spare = self.newest.take().inspect(|above| self.lines.push(above, Some(&row), extras));
        let spare = spare.unwrap_or_else(|| Row::new(row.len()));
        self.newest = Some(row);
        self.lines
            .trim((self.lines.end().line + 1).saturating_sub(self.limit as u64), HISTORY_BYTES);
        spare
    }

    /// The position of the row `below` the history.
    pub fn end(&self, below: &Row) -> Position {
        let start = self.lines.end();
        self.newest.as_ref().map_or(start, |row| position_after(start, row, Some(below)))
    }

    /// Drops everything. The row below will have the position `end`.
    pub fn clear(&mut self, end: Position) {
        (self.lines, self.newest) = (Lines::starting_at(end), None);
        self.clears += 1;
    }

    /// The newest rows at the screen's width, up to `most`, and the position of the first.
    pub fn last_rows(&self, most: usize) -> Option<(Position, Box<dyn Iterator<Item = Row> + '_>)> {
        let newest = self.newest.clone().filter(|_| most > 0 && self.limit > 0)?;
        let (pieces, cols, older) = (self.lines.pieces(), newest.len(), most - 1);
        let first = pieces.len() - pieces_for(pieces.iter().rev(), older, cols);
        let rows = || wrap(pieces.range(first..), cols);
        // No piece has more rows than bytes, so a request for all needs no count.
        let surplus = if older > HISTORY_BYTES { 0 } else { rows().count().saturating_sub(older) };
        let mut rows = rows().skip(surplus).peekable();
        let start = rows.peek().map_or(self.lines.end(), |first| first.start);
        // If the newest row's first character wrapped early, the blank that it left wasn't packed.
        let (end, gap) = (self.lines.end(), Cell::blank(newest[0].bg));
        let rows = rows.map(move |PlacedRow { start, mut row }| {
            if (start.line, start.column + cols as u64 - 1) == (end.line, end.column) {
                row.edit(cols - 1..cols).fill(gap);
            }
            row
        });
        Some((start, Box::new(rows.chain([newest]))))
    }

    /// How many lines have text before `position`.
    pub fn lines_before(&self, position: Position) -> usize {
        let start = self.lines.start();
        match position > start && self.limit > 0 {
            true => (position.line - start.line) as usize + usize::from(position.column > 0),
            false => 0,
        }
    }

    /// Removes enough of the packed lines to make `rows` rows before `position`, and all after it.
    pub fn take_rows(&mut self, position: Position, rows: usize, cols: usize) -> Vec<PlacedRow> {
        let pieces = self.lines.pieces();
        let first = piece_with(pieces, position);
        let first = first - pieces_for(pieces.range(..first).rev(), rows, cols);
        wrap(&self.lines.split_off(first), cols).collect()
    }

    pub fn renumber_extras(&mut self, renumber: &mut impl FnMut(ExtraId) -> ExtraId) {
        self.newest.iter_mut().for_each(|row| row.renumber_extras(renumber));
        self.lines.renumber_extras(renumber);
    }
}

/// The index of the piece that has `position`, or of the nearest.
fn piece_with(pieces: &VecDeque<Piece>, position: Position) -> usize {
    pieces.partition_point(|piece| piece.start <= position).saturating_sub(1)
}
