//! Styles, modes, margins, the choice of screen, and resets.

use std::mem;

use super::{SavedCursor, Terminal};
use crate::cell::Cell;
use crate::csi::Csi;
use crate::modes::{Mode, Modes, write_mode};

impl Terminal {
    pub fn end_frame(&mut self) {
        if self.modes.is_on(Mode::Synchronized) {
            self.set_mode(true, 2026, false);
        }
    }

    pub(super) fn set_style(&mut self, sgr: &Csi) {
        self.pen_extra = None;
        match self.style.apply(sgr) {
            true => self.forward(sgr),
            false => self.style.write(&mut self.effects.output),
        }
    }

    pub(super) fn set_modes(&mut self, csi: &Csi) {
        for &number in csi.values() {
            self.set_mode(csi.prefix == b'?', number, csi.action == b'h');
        }
    }

    pub(super) fn set_level_or_answer(&mut self, csi: &Csi) {
        if !self.modes.set_level(csi) {
            self.answer(csi);
        } else if csi.action == b'q' {
            // With no parameter, some terminals choose a blinking block.
            put!(&mut self.effects.output, "\x1b[{} q", self.modes.cursor_shape);
        } else {
            self.forward(csi);
        }
    }

    pub(super) fn set_region(&mut self, csi: &Csi) {
        let rows = self.active.rows();
        let top = csi.count(0);
        let bottom = if csi.value(1) == 0 { rows } else { csi.count(1).min(rows) };
        if top < bottom {
            self.active.region = top - 1..bottom;
            self.go_to(0, 0);
            // A viewer that is taller than the session must not be left with a margin.
            match self.active.region.len() == rows {
                true => self.send(b"\x1b[r"),
                false => put!(&mut self.effects.output, "\x1b[{top};{bottom}r"),
            }
        }
    }

    pub(super) fn soft_reset(&mut self) {
        self.set_link(None);
        let reset = self.modes.soft_reset();
        // Terminals differ on which modes this covers, so viewers are sent each change.
        let mut old = mem::replace(&mut self.modes, reset);
        old.turn(Mode::Origin, false);
        self.send(b"\x1b[!p");
        reset.write_change(&old, &mut self.effects.output);
        (self.style, self.charsets, self.saved, self.pen_extra) = Default::default();
        self.active.region = 0..self.active.rows();
    }

    pub(super) fn full_reset(&mut self) {
        self.set_link(None);
        self.show_alternate(false);
        self.active.reset(Cell::default());
        (self.style, self.charsets, self.saved, self.inactive_saved) = Default::default();
        (self.pen_extra, self.status) = (None, None);
        self.send(b"\x1bc");
        // xterm.js keeps a hidden cursor, new-line mode and the colours.
        let old = mem::take(&mut self.modes);
        Modes::default().write_change(&old, &mut self.effects.output);
        self.palette.reset(&mut self.effects.output);
        (self.keyboard, self.reports_scheme) = Default::default();
        self.send_top();
    }

    fn set_mode(&mut self, private: bool, number: u16, on: bool) {
        match (private, number, on) {
            (true, 1048, _) => self.escape(if on { b"7" } else { b"8" }),
            (true, 1049, false) => {
                self.show_alternate(false);
                self.restore_cursor(b"\x1b[?1049l");
                self.send_keyboard();
            }
            (true, 47 | 1047 | 1049, _) => {
                if number == 1049 {
                    self.save_cursor();
                }
                self.show_alternate(on);
                write_mode(private, number, on, &mut self.effects.output);
                if self.modes.is_on(Mode::Origin) {
                    self.send_position();
                }
                self.cancel_wrap_after_blank();
                self.send_keyboard();
            }
            // The session itself reports the scheme, so viewers must not.
            (true, 2031, _) => self.reports_scheme = on,
            _ => {
                if self.modes.set(private, number, on) {
                    write_mode(private, number, on, &mut self.effects.output);
                }
                if (private, number) == (true, 6) {
                    self.go_to(0, 0);
                }
                // Shells turn bracketed paste off for each command. So a report doesn't outlast
                // a program that was killed before it could withdraw it, even behind ssh.
                if (private, number, on) == (true, 2004, false) {
                    self.status = None;
                }
            }
        }
    }

    /// The cursor keeps its place, and the alternate screen starts afresh each time.
    fn show_alternate(&mut self, on: bool) {
        if mem::replace(&mut self.is_alternate, on) == on {
            return;
        }
        mem::swap(&mut self.active, &mut self.inactive);
        mem::swap(&mut self.saved, &mut self.inactive_saved);
        if on {
            self.active.reset(self.blank());
            // A snapshot of the primary screen leaves this one's saved cursor out.
            self.saved = SavedCursor { viewers_differ: true, ..self.saved };
        }
        (self.active.x, self.active.y) = (self.inactive.x, self.inactive.y);
    }
}
