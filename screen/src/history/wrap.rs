//! Turns logical lines back into rows, at any width.

use transom_spec::wire::terminal::Position;

use super::piece::Piece;
use crate::cell::{Cell, width};
use crate::row::Row;

/// A row, and the position of its first cell.
pub struct PlacedRow {
    pub start: Position,
    pub row: Row,
}

/// The rows of consecutive pieces. At the width that they were written at, these are the very rows
/// that were packed.
pub fn wrap<'a>(
    pieces: impl IntoIterator<Item = &'a Piece>,
    cols: usize,
) -> impl Iterator<Item = PlacedRow> {
    let mut pieces = pieces.into_iter().peekable();
    let mut open = None;
    let batches = std::iter::from_fn(move || {
        let piece = pieces.next()?;
        let mut rows = Vec::new();
        let unfinished = open.take().unwrap_or_else(|| OpenRow::new(piece.start, cols));
        let last = unfinished.add(piece, &mut rows);
        match pieces.peek().is_some_and(|next| next.start.line == piece.start.line) {
            true => open = Some(last),
            false => rows.push(last.placed),
        }
        Some(rows)
    });
    batches.flatten()
}

/// How many of the pieces, which come newest first, surely make `rows` rows. All, if they can't.
pub fn pieces_for<'a>(
    newest_first: impl Iterator<Item = &'a Piece>,
    rows: usize,
    cols: usize,
) -> usize {
    let mut missing = rows;
    let is_needed = |piece: &&Piece| {
        let at_least = (piece.width as usize / cols).max((piece.start.column == 0).into());
        let was_missing = missing > 0;
        missing = missing.saturating_sub(at_least);
        was_missing
    };
    newest_first.take_while(is_needed).count()
}

/// The index of the row that has `position`, or of the nearest.
pub fn row_with(rows: &[PlacedRow], position: Position) -> usize {
    rows.partition_point(|row| row.start <= position).saturating_sub(1)
}

/// A row that is filled up to the column `x`.
struct OpenRow {
    placed: PlacedRow,
    x: usize,
}

impl OpenRow {
    fn new(start: Position, cols: usize) -> Self {
        let mut row = Row::new(cols);
        row.continues = start.column > 0;
        Self { placed: PlacedRow { start, row }, x: 0 }
    }

    /// Appends the rows that the piece completes to `full`, and gives the last.
    fn add(mut self, piece: &Piece, full: &mut Vec<PlacedRow>) -> Self {
        let (cols, end) = (self.placed.row.len(), piece.start.column + u64::from(piece.width));
        for cell in piece.characters() {
            let cells = if cell.c.is_ascii() { 1 } else { width(cell.c) };
            if self.x + cells > cols {
                let column = self.placed.start.column + self.x as u64;
                if column >= end {
                    break;
                }
                self.placed.row.edit(self.x..cols).fill(Cell::blank(cell.bg));
                let next = Self::new(Position { column, ..piece.start }, cols);
                full.push(std::mem::replace(&mut self, next).placed);
            }
            match self.placed.row.edit(self.x..self.x + cells) {
                [only] => *only = cell,
                both => both.copy_from_slice(&cell.halves(cell.c)),
            }
            self.x += cells;
        }
        self
    }
}
