//! A sequence of numbered logical lines, built from rows.

use std::collections::VecDeque;

use transom_spec::wire::terminal::Position;

use super::piece::{Packer, Piece};
use crate::extras::{ExtraId, Extras};
use crate::limits::PIECE_CELLS;
use crate::row::Row;

#[derive(Default)]
pub struct Lines {
    pieces: VecDeque<Piece>,
    /// Where the next row will start. Its column is 0 unless the last line goes on.
    end: Position,
    bytes: usize,
    packer: Packer,
}

impl Lines {
    pub fn starting_at(start: Position) -> Self {
        Self { end: start, ..Self::default() }
    }

    pub fn pieces(&self) -> &VecDeque<Piece> {
        &self.pieces
    }

    pub fn start(&self) -> Position {
        self.pieces.front().map_or(self.end, |piece| piece.start)
    }

    pub fn end(&self) -> Position {
        self.end
    }

    /// Adds a row. The row below it, `next`, tells whether its line ends there.
    pub fn push(&mut self, row: &Row, next: Option<&Row>, extras: &Extras) {
        let (length, width) = match next.filter(|next| next.continues) {
            Some(next) => (row.length_before(next), row.length_before(next)),
            None => {
                let used = row.used();
                let text = row[..used].iter().rposition(|cell| !cell.is_blank());
                // A row that a soft wrap began remains a row, even if it has been erased.
                let width = text.map_or(usize::from(row.continues), |x| x + 1);
                (used.max(width), width)
            }
        };
        let has_room =
            |last: &mut Piece| last.start.line == self.end.line && last.width < PIECE_CELLS;
        let open = self.pieces.pop_back_if(has_room).inspect(|open| self.bytes -= open.bytes());
        let mut piece = open.unwrap_or_else(|| Piece::new(self.end));
        self.packer.append(&mut piece, &row[..length], extras);
        piece.width += width as u32;
        self.bytes += piece.bytes();
        self.pieces.push_back(piece);
        self.end = position_after(self.end, row, next);
    }

    /// Adds consecutive rows, the last of which ends its line.
    pub fn extend<'a>(&mut self, rows: impl IntoIterator<Item = &'a Row>, extras: &Extras) {
        let mut rows = rows.into_iter().peekable();
        while let Some(row) = rows.next() {
            self.push(row, rows.peek().copied(), extras);
        }
    }

    /// Removes the pieces from `index` on.
    pub fn split_off(&mut self, index: usize) -> Vec<Piece> {
        let removed: Vec<_> = self.pieces.drain(index..).collect();
        self.end = removed.first().map_or(self.end, |piece| piece.start);
        self.bytes -= removed.iter().map(Piece::bytes).sum::<usize>();
        removed
    }

    /// Drops the lines before `line`, and then the oldest pieces until `bytes` are enough.
    pub fn trim(&mut self, line: u64, bytes: usize) {
        while let Some(piece) =
            self.pieces.pop_front_if(|it| it.start.line < line || self.bytes > bytes)
        {
            self.bytes -= piece.bytes();
        }
    }

    pub fn renumber_extras(&mut self, renumber: &mut impl FnMut(ExtraId) -> ExtraId) {
        self.pieces.iter_mut().rev().for_each(|piece| piece.renumber_extras(renumber));
    }
}

/// Where `next` starts, if `row` above it starts at `start`.
pub fn position_after(start: Position, row: &Row, next: Option<&Row>) -> Position {
    match next.filter(|next| next.continues) {
        Some(next) => Position { column: start.column + row.length_before(next) as u64, ..start },
        None => Position { line: start.line + 1, column: 0 },
    }
}
