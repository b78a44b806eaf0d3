//! The terminal emulator that stands behind each Transom session.
//!
//! A [`Screen`] reads what a program prints, and passes on to viewers only the sequences that it
//! understands. Its state is therefore all that a viewer can have, and a [`Snapshot`] of it can
//! replace any amount of earlier output. Where terminals disagree about a sequence, the emulator
//! follows xterm.js, or sends viewers simpler sequences that have the same result everywhere.
//!
//! [`Mirror`] and [`ModeTracker`] are for a viewer that draws in the user's own terminal. Nothing
//! here does I/O.

#![warn(missing_docs)]

/// Formats into a byte vector, which can't fail.
macro_rules! put {
    ($out:expr, $($format:tt)*) => {{
        let _ = std::io::Write::write_fmt(&mut *$out, format_args!($($format)*));
    }};
}

mod buffer;
mod cell;
mod csi;
mod effects;
mod extras;
mod history;
mod limits;
mod mirror;
mod modes;
mod painter;
mod palette;
mod row;
mod scanner;
mod snapshot;
mod style;
mod terminal;
mod text;
mod tracker;

use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};

use transom_spec::Size;
use transom_spec::wire::terminal::{Matches, Page, PageRequest, Position, Profile, Search};

pub use cell::width;
pub use effects::{Effects, Event};
pub use mirror::Mirror;
pub use palette::parse_color;
pub use snapshot::Snapshot;
pub use tracker::ModeTracker;

use modes::Mode;
use scanner::Scanner;
use terminal::Terminal;
use text::Text;

/// One session's terminal. A panic inside it blanks the screen and never reaches the caller.
pub struct Screen {
    scanner: Scanner,
    terminal: Terminal,
    size: Size,
    history_lines: usize,
}

impl Screen {
    /// A blank screen that keeps up to `history_lines` logical lines of history, within
    /// [`HISTORY_BYTES`](transom_spec::limits::HISTORY_BYTES). A size that is out of range is
    /// clamped.
    pub fn new(size: Size, history_lines: usize) -> Self {
        let size = usable(size);
        let terminal = Terminal::new(size, history_lines);
        Self { scanner: Scanner::default(), terminal, size, history_lines }
    }

    /// A screen to feed with another's snapshots and output. It keeps all of their history, under
    /// the same line numbers.
    pub fn replica(size: Size) -> Self {
        let mut screen = Self::new(size, usize::MAX);
        screen.terminal.is_replica = true;
        screen
    }

    /// Takes the program's output, which may be split anywhere, and appends the results to
    /// `effects`.
    pub fn feed(&mut self, bytes: &[u8], effects: &mut Effects) {
        self.run(effects, |scanner, terminal| scanner.scan(bytes, |token| terminal.apply(token)));
    }

    /// Call when the program has ended. It shows a cut-off character as U+FFFD, and ends an open
    /// synchronized update.
    pub fn finish(&mut self, effects: &mut Effects) {
        self.run(effects, |scanner, terminal| {
            scanner.finish(|token| terminal.apply(token));
            terminal.end_frame();
        });
    }

    /// Changes the size, and rewraps lines as xterm.js does. A viewer's own rewrapping may still
    /// differ, which only a snapshot corrects.
    pub fn resize(&mut self, size: Size) {
        let size = usable(size);
        if mem::replace(&mut self.size, size) != size {
            self.catching_panics(|_, terminal| terminal.resize(size));
        }
    }

    /// Answers queries for this terminal from now on. If the program wants to hear of other
    /// colours, that is appended to `effects`.
    pub fn set_profile(&mut self, profile: Profile, effects: &mut Effects) {
        self.run(effects, |_, terminal| terminal.set_profile(profile));
    }

    /// The present size.
    pub fn size(&self) -> Size {
        self.size
    }

    /// A snapshot of both screens, all modes and the newest history, of which it has at most
    /// `history_lines` rows.
    pub fn snapshot(&mut self, history_lines: usize) -> Snapshot {
        self.catching_panics(|_, terminal| snapshot::take(terminal, history_lines))
            .unwrap_or_else(|| snapshot::take(&self.terminal, 0))
    }

    /// Some rows of the history and the screen, wrapped for a viewer, and the output that draws
    /// them on a blank terminal. A width that is out of range is clamped.
    pub fn page(&self, request: PageRequest) -> (Page, Vec<u8>) {
        let cols = Size::clamped(request.cols.max(1), 1).unwrap_or_default().cols;
        Text::of(&self.terminal).page(request, cols.into())
    }

    /// The history and the screen as plain UTF-8, with a line feed after each logical line.
    pub fn text(&self) -> Vec<u8> {
        Text::of(&self.terminal).plain()
    }

    /// Searches the history and the screen.
    pub fn search(&self, search: &Search) -> Matches {
        Text::of(&self.terminal).search(search)
    }

    /// The last `rows` rows with text on the visible screen, plain and trimmed at the right.
    pub fn preview(&self, rows: usize) -> Vec<String> {
        let texts = self.rows().rev().filter(|text| !text.is_empty());
        let mut preview: Vec<_> = texts.take(rows).collect();
        preview.reverse();
        preview
    }

    /// Every row of the visible screen, plain and trimmed at the right.
    pub fn rows(&self) -> impl DoubleEndedIterator<Item = String> {
        (0..self.size.rows.into()).map(|y| self.terminal.row_text(y, self.size.cols.into()))
    }

    /// The background colour of the cell in column `x` of row `y`, to compare with another's. `None`
    /// if it has the default.
    pub fn background(&self, x: usize, y: usize) -> Option<impl PartialEq + Copy + use<>> {
        let row = (y < usize::from(self.size.rows)).then(|| self.terminal.active.row(y))?;
        Some(row.get(x)?.bg).filter(|&color| color != style::Color::Default)
    }

    /// The cursor's column and row, from 0, whether it is shown or hidden.
    pub fn cursor(&self) -> (usize, usize) {
        (self.terminal.active.x, self.terminal.active.y)
    }

    /// The position of the primary screen's cursor in the session's text.
    pub fn cursor_position(&self) -> Position {
        self.terminal.primary().cursor_position()
    }

    /// The position of the primary screen's first cell.
    pub fn top(&self) -> Position {
        self.terminal.primary().top()
    }

    /// The number of the oldest line that is kept.
    pub fn first_line(&self) -> u64 {
        self.terminal.primary().history.lines.start().line
    }

    /// How often the primary screen has been erased from its top.
    pub fn wipes(&self) -> u64 {
        self.terminal.primary().wipes
    }

    /// The rest of the logical line from `position`, plain and trimmed at the right.
    pub fn line_from(&self, position: Position) -> String {
        Text::of(&self.terminal).line_from(position)
    }

    /// The text on the cursor's row that is left of it, trimmed at the right.
    pub fn text_before_cursor(&self) -> String {
        let (x, y) = self.cursor();
        self.terminal.row_text(y, x)
    }

    /// The program's latest report of its state by OSC 7501, as it came, such as `state=working`.
    pub fn status(&self) -> Option<&str> {
        self.terminal.status.as_deref()
    }

    /// How many OSC 7501 reports there have been, counting those that repeat the last.
    pub fn status_reports(&self) -> u64 {
        self.terminal.status_reports
    }

    /// The window title that the program has set. It holds no control characters.
    pub fn title(&self) -> &str {
        &self.terminal.title
    }

    /// Whether the program has turned bracketed paste (mode 2004) on.
    pub fn bracketed_paste(&self) -> bool {
        self.terminal.modes.is_on(Mode::BracketedPaste)
    }

    /// Whether the program has asked for focus reports (mode 1004).
    pub fn reports_focus(&self) -> bool {
        self.terminal.modes.is_on(Mode::FocusReports)
    }

    /// Whether the program is part-way through a synchronized update (mode 2026).
    pub fn is_mid_frame(&self) -> bool {
        self.terminal.modes.is_on(Mode::Synchronized)
    }

    /// Runs `step`. If it panics, viewers get a snapshot of the blank screen in place of its
    /// output.
    fn run(&mut self, effects: &mut Effects, step: impl FnOnce(&mut Scanner, &mut Terminal)) {
        let whole = effects.output.len();
        let done = self.catching_panics(|scanner, terminal| {
            terminal.with_effects(effects, |t| step(scanner, t))
        });
        if done.is_none() {
            effects.output.truncate(whole);
            effects.output.append(&mut self.snapshot(0).bytes);
        }
    }

    /// Runs `step`. If it panics, the emulator starts afresh and the result is `None`.
    fn catching_panics<T>(
        &mut self,
        step: impl FnOnce(&mut Scanner, &mut Terminal) -> T,
    ) -> Option<T> {
        let result = catch_unwind(AssertUnwindSafe(|| step(&mut self.scanner, &mut self.terminal)));
        if result.is_err() {
            let old = mem::replace(self, Self::new(self.size, self.history_lines)).terminal;
            (self.terminal.profile, self.terminal.is_replica) = (old.profile, old.is_replica);
        }
        result.ok()
    }
}

fn usable(size: Size) -> Size {
    Size::clamped(size.cols.max(1).into(), size.rows.max(1).into()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_blanks_the_screen_for_everyone_and_keeps_earlier_output() {
        let mut screen = Screen::new(Size::default(), 10);
        let mut effects = Effects::default();
        screen.feed(b"before", &mut effects);
        screen.run(&mut effects, |_, _| panic!("a bug in the emulator"));
        screen.feed(b"after", &mut effects);
        assert_eq!(screen.preview(5), ["after"]);
        assert!(effects.output.starts_with(b"before\x18\x1bc"));
        assert!(effects.output.ends_with(b"after"));
    }
}
