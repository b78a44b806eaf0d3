//! Escape sequences that bring a viewer of the same size, in any state, to the terminal's state.

use std::borrow::Cow;

use crate::buffer::Buffer;
use crate::modes::{Mode, Modes, write_mode};
use crate::painter::Painter;
use crate::row::Row;
use crate::style::Style;
use crate::terminal::{SavedCursor, Terminal, write_keyboard, write_position, write_top};

/// Cancels any unfinished sequence, resets the viewer, and resets the two modes that xterm.js keeps
/// even then.
const RESET: &[u8] = b"\x18\x1bc\x1b[?25h\x1b[20l";

/// The state of a [`Screen`](crate::Screen), as output for a terminal of the same size.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    /// Escape sequences and text. They begin with a reset, so the terminal may be in any state.
    pub bytes: Vec<u8>,
    /// Logical lines of history that were left out, wholly or in part.
    pub omitted_lines: usize,
}

pub fn take(terminal: &Terminal, history_rows: usize) -> Snapshot {
    let primary = terminal.primary();
    let history = primary.history.last_rows(history_rows);
    let (top, history) = history.unwrap_or((primary.top(), Box::new(std::iter::empty())));
    let mut painter = Painter::new(&terminal.extras, RESET.to_vec());
    write_top(top, &mut painter.out);
    terminal.palette.write(&mut painter.out);
    if !terminal.title.is_empty() {
        put!(&mut painter.out, "\x1b]2;{}\x1b\\", terminal.title);
    }

    paint_screen(history, primary, &mut painter);
    if terminal.is_alternate {
        write_layout(primary, &terminal.inactive_saved, b"\x1b[?1049h", &mut painter);
        // For the terminals whose two screens share their margins.
        put!(&mut painter.out, "\x1b[r\x1b[H");
        if terminal.inactive_saved.style.bg != Style::default().bg {
            put!(&mut painter.out, "\x1b[2J");
        }
        paint_screen(std::iter::empty(), &terminal.active, &mut painter);
    }
    write_layout(&terminal.active, &terminal.saved, b"\x1b7", &mut painter);
    write_cursor_and_modes(terminal, Modes::default(), &mut painter);
    if terminal.keyboard.flags() != 0 {
        write_keyboard(terminal.keyboard.flags(), &mut painter.out);
    }
    Snapshot { bytes: painter.out, omitted_lines: primary.history.lines_before(top) }
}

/// Paints `history` and then the buffer's rows, from the top left of a blank screen.
fn paint_screen(history: impl Iterator<Item = Row>, buffer: &Buffer, painter: &mut Painter) {
    let mut history = history.peekable();
    // Without history to push up, blank rows at the bottom need no line feeds.
    let rows = if history.peek().is_some() { buffer.rows() } else { buffer.used_rows() };
    if history.peek().unwrap_or(buffer.row(0)).continues && buffer.rows() > 1 {
        // Wraps into the second row, and deletes the first.
        put!(&mut painter.out, "\x1b[{}G  \r\x1b[X\x1b[H\x1b[M", buffer.cols());
    }
    let screen = (0..rows).map(|y| (Cow::Borrowed(buffer.row(y)), y == 0));
    painter.paint(history.map(|row| (Cow::Owned(row), false)).chain(screen), buffer.rows() > 1);
}

/// Writes the tab stops, the margins and the saved cursor. `save` is the sequence that saves it.
pub fn write_layout(buffer: &Buffer, saved: &SavedCursor, save: &[u8], painter: &mut Painter) {
    let out = &mut painter.out;
    if !buffer.has_default_tabs() {
        write_tabs((0..buffer.cols()).filter(|&x| buffer.tabs[x]), out);
    }
    let region = &buffer.region;
    if region.len() < buffer.rows() {
        put!(out, "\x1b[{};{}r", region.start + 1, region.end);
    }
    // Origin mode needn't be saved: when such a cursor is restored, viewers are sent the mode too.
    write_position(saved.x, saved.y, out);
    painter.set_pen(saved.style, None);
    if !saved.auto_wrap {
        write_mode(true, 7, false, &mut painter.out);
    }
    painter.out.extend_from_slice(save);
    if !saved.auto_wrap {
        write_mode(true, 7, true, &mut painter.out);
    }
    painter.set_pen(Style::default(), None);
}

/// Replaces the tab stops. It moves the cursor within its row.
pub fn write_tabs(stops: impl Iterator<Item = usize>, out: &mut Vec<u8>) {
    put!(out, "\x1b[3g");
    stops.for_each(|x| put!(out, "\x1b[{}G\x1bH", x + 1));
}

/// Places the cursor, and sets the pen and the modes. The viewer has the modes `old`, in which
/// text prints as it does by default.
pub fn write_cursor_and_modes<'a>(terminal: &'a Terminal, old: Modes, painter: &mut Painter<'a>) {
    let buffer = &terminal.active;
    // Origin mode moves the cursor, so it comes first; the others would change how a cell prints.
    let mut early = old;
    early.turn(Mode::Origin, terminal.modes.is_on(Mode::Origin));
    early.write_change(&old, &mut painter.out);

    let y = buffer.y - terminal.origin();
    if buffer.x < buffer.cols() {
        write_position(buffer.x, y, &mut painter.out);
    } else {
        // Only printing in the last column makes a wrap due.
        let row = buffer.row(buffer.y);
        let x = buffer.x - 1 - usize::from(row[buffer.x - 1].is_second_half());
        write_position(x, y, &mut painter.out);
        painter.print(&row[x]);
    }
    painter.set_pen(terminal.style, terminal.link.as_deref());
    terminal.modes.write_change(&early, &mut painter.out);
}
