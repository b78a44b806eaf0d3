//! Moving, saving and restoring the cursor.

use super::{Charsets, Terminal};
use crate::csi::Csi;
use crate::modes::{Mode, write_mode};
use crate::style::{Flags, RareStyle, Style};

#[derive(Clone, Copy, PartialEq)]
pub struct SavedCursor {
    pub x: usize,
    pub y: usize,
    pub style: Style,
    pub origin: bool,
    /// It is not restored, but some viewers do restore it.
    pub auto_wrap: bool,
    pub(super) charsets: Charsets,
    /// A viewer's own copy can't be trusted. For one, xterm.js lets it scroll away with the text.
    pub viewers_differ: bool,
}

impl Default for SavedCursor {
    fn default() -> Self {
        let (style, charsets) = Default::default();
        Self { x: 0, y: 0, style, origin: false, auto_wrap: true, charsets, viewers_differ: true }
    }
}

pub fn write_position(x: usize, y: usize, out: &mut Vec<u8>) {
    match (x, y) {
        (0, 0) => put!(out, "\x1b[H"),
        (0, _) => put!(out, "\x1b[{}H", y + 1),
        _ => put!(out, "\x1b[{};{}H", y + 1, x + 1),
    }
}

impl Terminal {
    /// The row that positions count from.
    pub fn origin(&self) -> usize {
        if self.modes.is_on(Mode::Origin) { self.active.region.start } else { 0 }
    }

    /// The cursor's column, which is the last one while a wrap is due.
    pub(super) fn column(&self) -> usize {
        self.active.x.min(self.active.cols() - 1)
    }

    pub(super) fn go_to(&mut self, x: usize, y: usize) {
        let rows = match self.modes.is_on(Mode::Origin) {
            true => self.active.region.clone(),
            false => 0..self.active.rows(),
        };
        self.active.x = x.min(self.active.cols() - 1);
        self.active.y = y.clamp(rows.start, rows.end - 1);
    }

    /// Tells viewers where the cursor is. No wrap is due afterwards.
    pub(super) fn send_position(&mut self) {
        self.go_to(self.active.x, self.active.y);
        write_position(self.active.x, self.active.y - self.origin(), &mut self.effects.output);
    }

    /// A snapshot can make a wrap due only by printing the last cell, so a blank one cancels it.
    pub(super) fn cancel_wrap_after_blank(&mut self) {
        let cols = self.active.cols();
        if self.active.x == cols && self.active.row(self.active.y)[cols - 1].is_blank() {
            self.send_position();
        }
    }

    pub(super) fn move_cursor(&mut self, csi: &Csi) {
        let (x, y, n) = (self.column(), self.active.y, csi.count(0));
        let region = &self.active.region;
        let up = y.saturating_sub(n).max(if y >= region.start { region.start } else { 0 });
        let down = if y < region.end { (y + n).min(region.end - 1) } else { y + n };
        let (x, y) = match csi.action {
            b'A' => (x, up),
            b'B' => (x, down),
            b'C' | b'a' => (x + n, y),
            b'D' => (x.saturating_sub(n), y),
            b'E' => (0, down),
            b'F' => (0, up),
            b'G' | b'`' => (n - 1, y),
            b'd' => (x, self.origin() + n - 1),
            b'e' => (x, y + n),
            _ => (csi.count(1) - 1, self.origin() + n - 1),
        };
        self.go_to(x, y);
        // In origin mode xterm.js adds the top margin to relative moves too.
        if self.origin() > 0 { self.send_position() } else { self.forward(csi) }
    }

    pub(super) fn line_feed(&mut self) {
        if self.modes.is_on(Mode::NewLine) {
            self.active.x = 0;
        }
        let from = self.active.y;
        self.index();
        if self.active.y != from {
            self.active.set_continues(self.active.y, false);
        }
    }

    pub(super) fn index(&mut self) {
        self.active.x = self.column();
        if self.active.y + 1 == self.active.region.end {
            self.active.scroll(self.blank(), &self.extras);
            self.saved.viewers_differ = true;
        } else if self.active.y + 1 < self.active.rows() {
            self.active.y += 1;
        }
    }

    pub(super) fn reverse_index(&mut self) {
        self.active.x = self.column();
        if self.active.y == self.active.region.start {
            self.active.insert_rows(self.active.y, 1, self.blank());
        } else {
            self.active.y = self.active.y.saturating_sub(1);
        }
    }

    pub(super) fn tabulate(&mut self, csi: &Csi) {
        let count = csi.count(0).min(self.active.cols());
        match (csi.action, csi.value(0)) {
            (b'I', _) => self.tab_forward(count),
            (b'Z', _) => self.tab_back(count),
            (_, 0) => self.set_tab(false),
            (_, 3) => self.active.tabs.fill(false),
            _ => return,
        }
        let parameter = if csi.action == b'g' { csi.value(0).into() } else { count };
        put!(&mut self.effects.output, "\x1b[{parameter}{}", char::from(csi.action));
    }

    pub(super) fn tab_forward(&mut self, count: usize) {
        let (x, cols) = (self.active.x, self.active.cols());
        if x < cols {
            let mut stops = (x + 1..cols).filter(|&x| self.active.tabs[x]);
            self.active.x = stops.nth(count - 1).unwrap_or(cols - 1);
        }
    }

    fn tab_back(&mut self, count: usize) {
        if self.active.x < self.active.cols() {
            let mut stops = (0..self.active.x).rev().filter(|&x| self.active.tabs[x]);
            self.active.x = stops.nth(count - 1).unwrap_or(0);
        }
    }

    pub(super) fn set_tab(&mut self, is_stop: bool) {
        if let Some(stop) = self.active.tabs.get_mut(self.active.x) {
            *stop = is_stop;
        }
    }

    pub(super) fn save_cursor(&mut self) {
        self.saved = SavedCursor {
            x: self.column(),
            y: self.active.y,
            style: self.style,
            origin: self.modes.is_on(Mode::Origin),
            auto_wrap: self.modes.is_on(Mode::AutoWrap),
            charsets: self.charsets,
            viewers_differ: false,
        };
    }

    /// Sends `sequence`, which restores a viewer's cursor, and then whatever that may get wrong.
    /// Wrapping stays as it is, as in xterm and tmux.
    pub(super) fn restore_cursor(&mut self, sequence: &[u8]) {
        let (saved, old_style, old_modes) = (self.saved, self.style, self.modes);
        (self.style, self.charsets, self.pen_extra) = (saved.style, saved.charsets, None);
        self.modes.turn(Mode::Origin, saved.origin);
        self.go_to(saved.x, saved.y);
        self.send(sequence);

        // xterm.js saves no underline style or colour, and loses track of an open link.
        let is_extended = |style: Style| {
            style.flags.intersects(Flags::ALL_UNDERLINES) || style.rare != RareStyle::default()
        };
        let style_differs =
            is_extended(old_style) || is_extended(saved.style) || self.link.is_some();
        if saved.viewers_differ || style_differs {
            self.style.write(&mut self.effects.output);
        }
        if saved.viewers_differ || self.modes != old_modes || saved.origin {
            write_mode(true, 6, saved.origin, &mut self.effects.output);
            self.send_position();
        }
        // xterm.js has gone back to the wrapping that it saved.
        let wraps = self.modes.is_on(Mode::AutoWrap);
        if saved.viewers_differ || saved.auto_wrap != wraps {
            write_mode(true, 7, wraps, &mut self.effects.output);
        }
    }
}
