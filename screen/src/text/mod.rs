//! All of a terminal's text as one sequence of logical lines: its history, and then its screens.

mod search;

use std::borrow::Cow;
use std::ops::Range;

use transom_spec::limits::HISTORY_PAGE_ROWS;
use transom_spec::wire::terminal::{Page, PageRequest, Position};

use crate::extras::Extras;
use crate::history::{BLANK, Lines, Piece, PlacedRow, pieces_for, wrap};
use crate::painter::Painter;
use crate::terminal::Terminal;

/// A view of a terminal's text at one moment. Making one packs only the screens.
pub struct Text<'a> {
    history: &'a Lines,
    /// What follows `history`.
    screens: Lines,
    extras: &'a Extras,
}

/// A logical line's characters, with [`BLANK`] where nothing was printed.
pub struct Line<'a> {
    /// Its column isn't 0 if the line's beginning has been dropped.
    pub start: Position,
    pub text: Cow<'a, str>,
}

impl<'a> Text<'a> {
    /// With the used rows of the primary screen, and of the alternate one if that is showing.
    pub fn of(terminal: &'a Terminal) -> Self {
        let mut text = Self::of_primary(terminal, terminal.primary().used_rows());
        if terminal.is_alternate {
            let rows = terminal.active.grid.range(..terminal.active.used_rows());
            text.screens.extend(rows, text.extras);
        }
        text
    }

    /// With the first `rows` of the primary screen.
    pub fn of_primary(terminal: &'a Terminal, rows: usize) -> Self {
        let (primary, extras) = (terminal.primary(), &terminal.extras);
        let history = &primary.history;
        let mut screens = Lines::starting_at(history.lines.end());
        screens.extend(history.newest.iter().chain(primary.grid.range(..rows)), extras);
        Self { history: &history.lines, screens, extras }
    }

    pub fn start(&self) -> Position {
        self.history.start()
    }

    /// The lines from the number `first` on.
    pub fn lines(&self, first: u64) -> impl Iterator<Item = Line<'_>> {
        let first = self.count_pieces(|start| start.line < first);
        let mut pieces = self.pieces(first..self.len()).peekable();
        std::iter::from_fn(move || {
            let head = pieces.next()?;
            let mut line = Line { start: head.start, text: head.text().into() };
            while let Some(more) = pieces.next_if(|next| next.start.line == head.start.line) {
                line.text.to_mut().push_str(more.text());
            }
            Some(line)
        })
    }

    /// The rest of the line from `position`, or nothing if that isn't kept.
    pub fn line_from(&self, position: Position) -> String {
        let line = self.lines(position.line).next();
        let Some(line) = line.filter(|line| line.start <= position) else { return String::new() };
        let mut column = line.start.column;
        let is_before = |&c: &char| {
            let start = column;
            column += if c == BLANK { 1 } else { crate::width(c) as u64 };
            start < position.column
        };
        line.trimmed().chars().skip_while(is_before).collect::<String>().replace(BLANK, " ")
    }

    /// Everything as plain text, with a line feed after each line.
    pub fn plain(&self) -> Vec<u8> {
        let mut out = Vec::new();
        for line in self.lines(0) {
            let bytes = line.trimmed().bytes();
            out.extend(bytes.map(|byte| if byte == BLANK as u8 { b' ' } else { byte }));
            out.push(b'\n');
        }
        out
    }

    /// The rows at the width `cols`, from the one that has `position`, or the nearest.
    pub fn rows_from(&self, position: Position, cols: usize) -> impl Iterator<Item = PlacedRow> {
        self.rows_around(position, 0, cols).1
    }

    /// Some rows around a position, and the output that draws them on a blank terminal.
    pub fn page(&self, request: PageRequest, cols: usize) -> (Page, Vec<u8>) {
        let [before, after] =
            [request.before, request.after].map(|n| n.min(HISTORY_PAGE_ROWS) as usize);
        let at = request.at.unwrap_or(self.screens.end());
        let (mut rows, mut later) = self.rows_around(at, before, cols);
        let row = rows.len() as u32;
        rows.extend(later.by_ref().take(1 + after));
        let start = rows.first().map_or(self.start(), |first| first.start);
        let (has_older, has_newer) = (start > self.start(), later.next().is_some());
        let page = Page { start, rows: rows.len() as u32, row, has_older, has_newer };
        let mut painter = Painter::new(self.extras, Vec::new());
        painter.paint(rows.into_iter().map(|placed| (placed.row, false)), true);
        (page, painter.out)
    }

    /// Up to `before` rows that come before the one with `position`, and then all the others.
    fn rows_around(
        &self,
        position: Position,
        before: usize,
        cols: usize,
    ) -> (Vec<PlacedRow>, impl Iterator<Item = PlacedRow>) {
        let piece = self.count_pieces(|start| start <= position).saturating_sub(1);
        // One more row, since the screen's first piece may begin in the middle of one.
        let first = piece - pieces_for(self.pieces(0..piece).rev(), before + 1, cols);
        let mut rows = wrap(self.pieces(first..self.len()), cols).peekable();
        let mut earlier: Vec<_> =
            std::iter::from_fn(|| rows.next_if(|it| it.start <= position)).collect();
        let found = earlier.pop();
        earlier.drain(..earlier.len().saturating_sub(before));
        (earlier, found.into_iter().chain(rows))
    }

    fn len(&self) -> usize {
        self.history.pieces().len() + self.screens.pieces().len()
    }

    fn pieces(&self, range: Range<usize>) -> impl DoubleEndedIterator<Item = &Piece> {
        let (old, new) = (self.history.pieces(), self.screens.pieces());
        range.map(|index| old.get(index).unwrap_or_else(|| &new[index - old.len()]))
    }

    /// How many pieces have a start that `is_early`.
    fn count_pieces(&self, is_early: impl Fn(Position) -> bool) -> usize {
        let count = |lines: &Lines| lines.pieces().partition_point(|piece| is_early(piece.start));
        count(self.history) + count(&self.screens)
    }
}

impl Line<'_> {
    /// Without the spaces and blanks at its end.
    pub fn trimmed(&self) -> &str {
        self.text.trim_end_matches([' ', BLANK])
    }
}
