//! Tracks the modes that a session's output sets in the user's own terminal, so that they can be
//! undone when the user detaches.

use crate::csi::Csi;
use crate::extras::write_link;
use crate::modes::{Mode, Modes, write_mode};
use crate::palette::{Palette, Request};
use crate::scanner::{Scanner, Token};
use crate::style::Style;
use crate::terminal::{Charsets, split_osc};

/// Knows which modes, styles and colours a real terminal has been left in. Give it everything that
/// is written to the terminal, snapshots included.
#[derive(Default)]
pub struct ModeTracker {
    scanner: Scanner,
    state: State,
}

#[derive(Default)]
struct State {
    modes: Modes,
    /// Some terminals keep each mouse mode as a switch of its own.
    mouse_modes: Vec<u16>,
    /// The mode that switched to the alternate screen.
    alternate: Option<u16>,
    /// For the primary and the alternate screen; whether they share one varies by terminal.
    has_region: [bool; 2],
    /// How many entries have been pushed on each screen's stack of kitty keyboard flags.
    keyboard_pushes: [usize; 2],
    style: Style,
    charsets: Charsets,
    /// What restoring the cursor brings back, on each screen.
    saved: [Option<(Style, Charsets, Modes)>; 2],
    in_link: bool,
    palette: Palette,
}

impl ModeTracker {
    /// Takes bytes that were written to the terminal, split anywhere.
    pub fn feed(&mut self, bytes: &[u8]) {
        self.scanner.scan(bytes, |token| self.state.apply(token));
    }

    /// The sequences that return the terminal to its defaults and leave the cursor where it is.
    /// Empty if nothing needs undoing.
    pub fn restore(&self) -> Vec<u8> {
        let mut out = Vec::new();
        if !self.scanner.is_between_tokens() {
            out.push(0x18);
        }
        self.state.undo(&mut out);
        out
    }
}

impl State {
    fn apply(&mut self, token: Token) {
        match token {
            Token::Csi(csi) => self.csi(csi),
            Token::Escape(b"c") => self.reset(),
            Token::Escape(b"7") => self.save(),
            Token::Escape(b"8") => self.restore(),
            Token::Escape(&[key @ (b'=' | b'>')]) => self.modes.turn(Mode::Keypad, key == b'='),
            Token::Escape(sequence) => self.charsets.escape(sequence),
            Token::Control(byte) => self.charsets.shift(byte),
            Token::Osc(osc) => self.osc(osc.body),
            Token::Ascii(_) | Token::Char(_) | Token::Dcs(_) => {}
        }
    }

    fn csi(&mut self, csi: &Csi) {
        match (csi.prefix, csi.intermediate, csi.action) {
            (0, 0, b'm') => drop(self.style.apply(csi)),
            (0, 0, b'r') => self.has_region[self.screen()] = csi.count(0) > 1 || csi.value(1) > 0,
            (0, 0, b's') => self.save(),
            (0, 0, b'u') => self.restore(),
            (b'>', 0, b'u') => self.keyboard_pushes[self.screen()] += 1,
            (b'<', 0, b'u') => {
                let pushes = &mut self.keyboard_pushes[self.screen()];
                *pushes = pushes.saturating_sub(csi.count(0));
            }
            (0, b'!', b'p') => {
                self.modes = self.modes.soft_reset();
                (self.style, self.charsets) = Default::default();
                self.has_region[self.screen()] = false;
            }
            (0 | b'?', 0, b'h' | b'l') => {
                for &number in csi.values() {
                    self.set_mode(csi.prefix == b'?', number, csi.action == b'h');
                }
            }
            _ => drop(self.modes.set_level(csi)),
        }
    }

    fn set_mode(&mut self, private: bool, number: u16, on: bool) {
        match (private, number) {
            (true, 47 | 1047 | 1049) => {
                if number == 1049 && on {
                    self.save();
                }
                self.alternate = on.then(|| self.alternate.unwrap_or(number));
                if !on {
                    self.has_region = [self.has_region.contains(&true), false];
                }
                if number == 1049 && !on {
                    self.restore();
                }
            }
            (true, 9 | 1000 | 1002 | 1003 | 1006 | 1016) => {
                self.mouse_modes.retain(|&mode| mode != number);
                self.mouse_modes.extend(on.then_some(number));
            }
            _ => drop(self.modes.set(private, number, on)),
        }
    }

    fn osc(&mut self, body: &[u8]) {
        let Some((number, body)) = split_osc(body) else { return };
        if number == 8 {
            self.in_link = body.split_once(';').is_some_and(|(_, url)| !url.is_empty());
        }
        for request in self.palette.requests(number, &body) {
            match request {
                Request::Set(slot, color) => self.palette.set(slot, Some(color), &mut Vec::new()),
                Request::Reset(slot) => self.palette.set(slot, None, &mut Vec::new()),
                Request::Report(_) => {}
            }
        }
    }

    /// A full reset. The palette stays marked as changed, since not every terminal resets its
    /// colours.
    fn reset(&mut self) {
        *self = Self { palette: std::mem::take(&mut self.palette), ..Self::default() };
    }

    fn screen(&self) -> usize {
        self.alternate.is_some().into()
    }

    fn save(&mut self) {
        self.saved[self.screen()] = Some((self.style, self.charsets, self.modes));
    }

    fn restore(&mut self) {
        let modes;
        (self.style, self.charsets, modes) = self.saved[self.screen()].unwrap_or_default();
        self.modes.turn(Mode::Origin, modes.is_on(Mode::Origin));
        // Only some terminals restore this, so it counts as off if either has it off.
        let wraps = modes.is_on(Mode::AutoWrap) && self.modes.is_on(Mode::AutoWrap);
        self.modes.turn(Mode::AutoWrap, wraps);
    }

    fn undo(&self, out: &mut Vec<u8>) {
        let mut after = Self { palette: Palette::default(), mouse_modes: Vec::new(), ..*self };
        let pop_keyboard = |screen: usize, out: &mut Vec<u8>| match self.keyboard_pushes[screen] {
            0 => {}
            pushes => put!(out, "\x1b[<{pushes}u"),
        };
        if let Some(number) = self.alternate {
            pop_keyboard(1, out);
            write_mode(true, number, false, out);
            after.set_mode(true, number, false);
        }
        pop_keyboard(0, out);
        let mut modes = after.modes;
        if modes.is_on(Mode::Origin) {
            // This homes the cursor, and a restored cursor would bring the mode back.
            put!(out, "\x1b[?6l\x1b[999H");
            modes.turn(Mode::Origin, false);
        }
        if self.has_region.contains(&true) {
            put!(out, "\x1b7\x1b[r\x1b8");
        }
        Modes::default().write_change(&modes, out);
        self.mouse_modes.iter().rev().for_each(|&number| write_mode(true, number, false, out));
        if [self.style, after.style] != [Style::default(); 2] {
            put!(out, "\x1b[m");
        }
        if [self.charsets, after.charsets] != [Charsets::default(); 2] {
            put!(out, "\x1b(B\x1b)B\x0f");
        }
        if self.in_link {
            write_link(None, out);
        }
        self.palette.clone().reset(out);
    }
}
