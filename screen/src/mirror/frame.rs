//! Draws a replica's screens on a terminal of another size, moving the cursor only relatively on
//! the primary one, where what is above isn't ours.

use transom_spec::{Size, wire::terminal::Position};

use crate::painter::Painter;
use crate::row::Row;
use crate::terminal::{Terminal, write_position};
use crate::text::Text;

/// Erases from the start of the cursor's row to the end of the screen. Done in one step from the top
/// left corner, it would make tmux copy the screen into its scrollback.
const ERASE_DOWN: &str = "\r\x1b[C\x1b[J\r\x1b[X";

/// The primary screen's text from some position on, wrapped for the terminal.
pub struct Layout<'a> {
    text: Text<'a>,
    from: Position,
    cols: usize,
    /// Where each row starts.
    pub starts: Vec<Position>,
    /// The index of the first row that has text of the screen. Those before can no longer change.
    screen: usize,
    /// The cursor's index among the rows, and its column.
    pub cursor: usize,
    x: usize,
}

/// What a frame has left on the terminal's primary screen.
#[derive(Clone, Copy, Default)]
pub struct Drawn {
    /// The first cell that hasn't scrolled off.
    pub next: Position,
    /// The first cell in view. It is `next` unless rows were left out.
    pub top: Position,
    /// How many rows below that the cursor is.
    pub cursor_row: usize,
}

impl Drawn {
    /// With no rows left out.
    pub fn whole(top: Position, cursor_row: usize) -> Self {
        Self { next: top, top, cursor_row }
    }
}

impl<'a> Layout<'a> {
    pub fn new(terminal: &'a Terminal, from: Position, cols: usize) -> Self {
        let primary = terminal.primary();
        let text = Text::of_primary(terminal, primary.used_rows().max(primary.y + 1));
        let starts: Vec<_> = text.rows_from(from, cols).map(|row| row.start).collect();
        let row_with = |position| starts.partition_point(|&it| it <= position).saturating_sub(1);
        let position = primary.cursor_position();
        let (cursor, x) = match cols == primary.cols() {
            true => (
                row_with(Position { column: position.column - primary.x as u64, ..position }),
                primary.x,
            ),
            false => {
                let cursor = row_with(position);
                (cursor, position.column.saturating_sub(starts[cursor].column) as usize)
            }
        };
        Self { screen: row_with(primary.top()), text, from, cols, starts, cursor, x }
    }

    /// Replaces what was drawn `before`. All rows of history are drawn, and scroll off as they must.
    /// Of the screen it takes at most `most_rows`, around the cursor, so that none scrolls off that
    /// might yet change.
    pub fn draw(
        &self,
        before: Drawn,
        size: Size,
        most_rows: usize,
        painter: &mut Painter,
    ) -> Drawn {
        let first = self.starts.len().saturating_sub(most_rows).min(self.cursor).max(self.screen);
        let shown = first..self.starts.len().min(first.saturating_add(most_rows));
        // Rows that are left out must not break a line in the scrollback.
        let is_whole =
            |start: &Position| first == self.screen || start.line < self.starts[self.screen].line;
        let history = self.starts[..self.screen].partition_point(is_whole);
        let rows = self.text.rows_from(self.from, self.cols).enumerate();
        let rows = rows.filter(|(index, _)| *index < history || shown.contains(index));

        write_up(before.cursor_row, &mut painter.out);
        put!(&mut painter.out, "{ERASE_DOWN}");
        let rows = rows.map(|(index, mut placed)| {
            placed.row.continues &= index != first || first == self.screen;
            (placed.row, index == first)
        });
        painter.paint(rows, size.rows > 1);
        write_up(shown.end.saturating_sub(self.cursor + 1), &mut painter.out);
        put!(&mut painter.out, "\x1b[{}G", self.x.min(self.cols - 1) + 1);

        let scrolled = (history + shown.len()).saturating_sub(size.rows.into());
        let cursor_row = (history + self.cursor.saturating_sub(first)).saturating_sub(scrolled);
        let top = self.starts[if first > self.screen { first } else { scrolled }];
        Drawn { next: self.starts[scrolled], top, cursor_row }
    }
}

/// Draws as much of the alternate screen as fits.
pub fn draw_alternate(terminal: &Terminal, size: Size, painter: &mut Painter) {
    let (buffer, cols, rows) = (&terminal.active, usize::from(size.cols), usize::from(size.rows));
    let cut = |row: &Row| {
        let mut row = row.clone();
        row.continues &= cols == row.len();
        row.set_width(cols);
        (row, false)
    };
    put!(&mut painter.out, "\x1b[H{ERASE_DOWN}");
    painter.paint(buffer.grid.iter().take(rows.min(buffer.used_rows())).map(cut), rows > 1);
    write_position(buffer.x.min(cols - 1), buffer.y.min(rows - 1), &mut painter.out);
}

fn write_up(rows: usize, out: &mut Vec<u8>) {
    if rows > 0 {
        put!(out, "\x1b[{rows}A");
    }
}
