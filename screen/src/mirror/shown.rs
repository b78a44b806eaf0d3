//! The state that painting has left the user's terminal in, and how to get from it to the next.

use transom_spec::Size;

use super::alignment::Alignment;
use super::frame::{Drawn, Layout, draw_alternate};
use super::keyboard::KeyboardMode;
use crate::buffer::TAB_WIDTH;
use crate::extras::write_link;
use crate::modes::{Mode, Modes, write_mode};
use crate::painter::Painter;
use crate::palette::Palette;
use crate::snapshot::{write_cursor_and_modes, write_layout, write_tabs};
use crate::style::Style;
use crate::terminal::{Terminal, write_position};

#[derive(Default)]
pub struct Shown {
    pub drawn: Drawn,
    /// Our first row is the terminal's first.
    is_at_top: bool,
    is_alternate: bool,
    /// Resets the primary screen's tab stops, where each screen has its own, once it is back.
    primary_tabs: Vec<u8>,
    /// The output that last drew the primary screen, if that is still there.
    primary: Vec<u8>,
    modes: Modes,
    title: String,
    palette: Palette,
}

impl Shown {
    /// For a terminal that has had all output until now. Undoes what would disturb painting.
    pub fn after_passing(terminal: &Terminal, alignment: &Alignment, out: &mut Vec<u8>) -> Self {
        let (active, primary) = (&terminal.active, terminal.primary());
        let modes = for_painting(terminal.modes);
        modes.write_change(&terminal.modes, out);
        if active.region.len() < active.rows() || terminal.modes.is_on(Mode::Origin) {
            put!(out, "\x1b[r");
            write_position(0, active.y, out);
        }
        let mut primary_tabs = Vec::new();
        for (buffer, out) in [(active, &mut *out), (primary, &mut primary_tabs)] {
            if !buffer.has_default_tabs() {
                write_tabs((0..buffer.cols()).step_by(TAB_WIDTH), out);
            }
        }
        Style::default().write(out);
        if terminal.link.is_some() {
            write_link(None, out);
        }
        let cursor_row = primary.y.saturating_sub(alignment.missing_rows(primary));
        Self {
            drawn: Drawn::whole(alignment.top(primary), cursor_row),
            is_at_top: alignment.is_exact,
            is_alternate: terminal.is_alternate,
            primary_tabs,
            primary: Vec::new(),
            modes,
            title: terminal.title.clone(),
            palette: terminal.palette.clone(),
        }
    }

    /// The terminal has moved our rows by itself.
    pub fn move_to(&mut self, drawn: Drawn) {
        (self.drawn, self.is_at_top) = (drawn, false);
        self.forget_frame();
    }

    pub fn forget_frame(&mut self) {
        self.primary.clear();
    }

    /// Draws both screens, in a synchronized update that `end_frame` or `hand_back` must end.
    pub fn draw(
        &mut self,
        terminal: &Terminal,
        layout: &Layout,
        size: Size,
        most_rows: usize,
        keyboard: &mut KeyboardMode,
        painter: &mut Painter,
    ) {
        let drawn = layout.draw(self.drawn, size, most_rows, painter);
        let primary = std::mem::take(&mut painter.out);
        let out = &mut painter.out;
        write_mode(true, 2026, true, out);
        self.modes.turn(Mode::Synchronized, true);

        // Leaving the alternate screen at every frame would flicker.
        let is_primary_stale = primary != self.primary || drawn.top != self.drawn.top;
        if self.is_alternate && (is_primary_stale || !terminal.is_alternate) {
            self.switch_screen(keyboard, out);
            out.append(&mut self.primary_tabs);
            if self.is_at_top {
                // The program may have left margins here, or switched without saving the cursor.
                put!(out, "\x1b[r");
                write_position(0, self.drawn.cursor_row, out);
            }
            Style::default().write(out);
        }
        if is_primary_stale || !self.is_alternate {
            out.extend_from_slice(&primary);
            (self.drawn, self.primary) = (drawn, primary);
        }
        if terminal.is_alternate && !self.is_alternate {
            self.switch_screen(keyboard, out);
        }
        keyboard.set(terminal.keyboard.flags(), out);
        if self.title != terminal.title {
            self.title.clone_from(&terminal.title);
            put!(out, "\x1b]2;{}\x1b\\", self.title);
        }
        if self.palette != terminal.palette {
            self.palette.clone_from(&terminal.palette);
            self.palette.write(out);
        }
        if terminal.is_alternate {
            draw_alternate(terminal, size, painter);
        }
    }

    pub fn end_frame(&mut self, terminal: &Terminal, out: &mut Vec<u8>) {
        let old = std::mem::replace(&mut self.modes, for_painting(terminal.modes));
        self.modes.write_change(&old, out);
    }

    /// Gives the terminal the rest of the session's state, which painting had no use for.
    pub fn hand_back<'a>(&self, terminal: &'a Terminal, painter: &mut Painter<'a>) -> Alignment {
        let (active, primary) = (&terminal.active, terminal.primary());
        let mut alignment =
            Alignment::showing(self.drawn.top, primary.used_rows().saturating_sub(1));
        let is_plain = active.has_default_layout()
            && active.x < active.cols()
            && !terminal.modes.is_on(Mode::Origin);
        if is_plain && !terminal.is_alternate {
            painter.set_pen(terminal.style, terminal.link.as_deref());
            terminal.modes.write_change(&self.modes, &mut painter.out);
            return alignment;
        }
        if !terminal.is_alternate {
            alignment.align(terminal, &mut painter.out);
            Style::default().write(&mut painter.out);
        }
        write_layout(active, &terminal.saved, b"", painter);
        write_cursor_and_modes(terminal, self.modes, painter);
        alignment
    }

    fn switch_screen(&mut self, keyboard: &mut KeyboardMode, out: &mut Vec<u8>) {
        keyboard.set(0, out);
        self.is_alternate = !self.is_alternate;
        write_mode(true, 1049, self.is_alternate, out);
    }
}

/// The same modes, except for those that change how text is drawn.
fn for_painting(mut modes: Modes) -> Modes {
    for mode in [Mode::Insert, Mode::NewLine, Mode::Origin, Mode::Synchronized] {
        modes.turn(mode, false);
    }
    modes.turn(Mode::AutoWrap, true);
    modes
}
