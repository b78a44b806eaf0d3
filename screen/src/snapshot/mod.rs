//! Escape sequences that bring a viewer of the same size, in any state, to the terminal's state.

mod painter;

use crate::buffer::{Buffer, is_default_tab};
use crate::modes::{Mode, Modes, write_mode};
use crate::style::Style;
use crate::terminal::{SavedCursor, Terminal, write_position};
use painter::Painter;

/// Cancels any unfinished sequence, resets the viewer, and resets the two modes that xterm.js keeps
/// even then.
const RESET: &[u8] = b"\x18\x1bc\x1b[?25h\x1b[20l";

/// The state of a [`Screen`](crate::Screen), as output for a terminal of the same size.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    /// Escape sequences and text. They begin with a reset, so the terminal may be in any state.
    pub bytes: Vec<u8>,
    /// Lines of history, older than those in `bytes`, that were left out.
    pub omitted_lines: usize,
}

pub fn take(terminal: &Terminal, history_lines: usize) -> Snapshot {
    let primary = if terminal.is_alternate { &terminal.inactive } else { &terminal.active };
    let history_lines = history_lines.min(primary.history_len());
    let mut painter = Painter::new(&terminal.extras, RESET.to_vec());
    terminal.palette.write(&mut painter.out);
    if !terminal.title.is_empty() {
        put!(&mut painter.out, "\x1b]2;{}\x1b\\", terminal.title);
    }

    painter.paint(primary, history_lines);
    if terminal.is_alternate {
        write_layout(primary, &terminal.inactive_saved, b"\x1b[?1049h", &mut painter);
        // For the terminals whose two screens share their margins.
        put!(&mut painter.out, "\x1b[r\x1b[H");
        if terminal.inactive_saved.style.bg != Style::default().bg {
            put!(&mut painter.out, "\x1b[2J");
        }
        painter.paint(&terminal.active, 0);
    }
    write_layout(&terminal.active, &terminal.saved, b"\x1b7", &mut painter);
    write_cursor_and_modes(terminal, &mut painter);
    Snapshot { bytes: painter.out, omitted_lines: primary.history_len() - history_lines }
}

/// Writes the tab stops, the margins and the saved cursor. `save` is the sequence that saves it.
fn write_layout(buffer: &Buffer, saved: &SavedCursor, save: &[u8], painter: &mut Painter) {
    let out = &mut painter.out;
    if buffer.tabs.iter().enumerate().any(|(x, &stop)| stop != is_default_tab(x)) {
        put!(out, "\x1b[3g");
        for x in (0..buffer.cols()).filter(|&x| buffer.tabs[x]) {
            put!(out, "\x1b[{}G\x1bH", x + 1);
        }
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

fn write_cursor_and_modes<'a>(terminal: &'a Terminal, painter: &mut Painter<'a>) {
    let buffer = &terminal.active;
    // Origin mode moves the cursor, so it comes first; the others would change how a cell prints.
    let mut early = Modes::default();
    early.turn(Mode::Origin, terminal.modes.is_on(Mode::Origin));
    early.write_change(&Modes::default(), &mut painter.out);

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
