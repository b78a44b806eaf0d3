//! The terminal's state, and what each token does to it and sends on to viewers.

mod charsets;
mod cursor;
mod editing;
mod keyboard;
mod osc;
mod queries;
mod settings;
mod state_osc;
mod text;

use std::collections::VecDeque;
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use transom_spec::{Size, wire::terminal::Profile};

pub use charsets::Charsets;
pub use cursor::{SavedCursor, write_position};
pub use osc::split_osc;
pub use state_osc::{write_keyboard, write_top};

use crate::buffer::Buffer;
use crate::cell::Cell;
use crate::csi::Csi;
use crate::effects::{Effects, Event};
use crate::extras::{ExtraId, Extras, Link};
use crate::modes::{Mode, Modes};
use crate::palette::Palette;
use crate::scanner::Token;
use crate::style::{Flags, Style};

pub struct Terminal {
    /// The screen that is showing, and the cursor saved on it.
    pub active: Buffer,
    pub saved: SavedCursor,
    pub inactive: Buffer,
    pub inactive_saved: SavedCursor,
    pub is_alternate: bool,
    pub modes: Modes,
    pub style: Style,
    pub link: Option<Link>,
    pub extras: Extras,
    pub palette: Palette,
    /// The terminal that queries are answered for.
    pub profile: Profile,
    /// Whether the program wants to hear when that terminal's colours change (mode 2031).
    reports_scheme: bool,
    pub keyboard: keyboard::Keyboard,
    /// Whether it reads another emulator's output, and not a program's.
    pub is_replica: bool,
    /// Whether that output has told the numbers of its lines. Older releases don't.
    pub is_numbered: bool,
    pub title: String,
    /// The program's latest report of its state, and how many it has made.
    pub status: Option<String>,
    pub status_reports: u64,
    title_stack: VecDeque<String>,
    charsets: Charsets,
    /// The entry for `link` and the rare part of `style`, once text has needed it.
    pen_extra: Option<ExtraId>,
    /// What REP would repeat.
    last_printed: Option<char>,
    notification: osc::PartialNotification,
    effects: Effects,
}

impl Terminal {
    pub fn new(size: Size, history_lines: usize) -> Self {
        Self {
            active: Buffer::new(size, history_lines),
            saved: SavedCursor::default(),
            inactive: Buffer::new(size, 0),
            inactive_saved: SavedCursor::default(),
            is_alternate: false,
            modes: Modes::default(),
            style: Style::default(),
            link: None,
            extras: Extras::default(),
            palette: Palette::default(),
            profile: Profile::default(),
            keyboard: keyboard::Keyboard::default(),
            reports_scheme: false,
            is_replica: false,
            is_numbered: false,
            title: String::new(),
            status: None,
            status_reports: 0,
            title_stack: VecDeque::new(),
            charsets: Charsets::default(),
            pen_extra: None,
            last_printed: None,
            notification: osc::PartialNotification::default(),
            effects: Effects::default(),
        }
    }

    /// Runs `step`, and appends what it causes to `effects`. Those are handed back even if it
    /// panics.
    pub fn with_effects(&mut self, effects: &mut Effects, step: impl FnOnce(&mut Self)) {
        mem::swap(&mut self.effects, effects);
        let outcome = catch_unwind(AssertUnwindSafe(|| step(self)));
        mem::swap(&mut self.effects, effects);
        outcome.unwrap_or_else(|panic| resume_unwind(panic));
    }

    #[inline]
    pub fn apply(&mut self, token: Token) {
        match token {
            Token::Ascii(text) => return self.print_ascii(text),
            Token::Char(c) => return self.print(c),
            Token::Control(byte) => self.control(byte),
            Token::Escape(sequence) => self.escape(sequence),
            Token::Csi(csi) => self.csi(csi),
            Token::Osc(osc) => self.osc(&osc),
            Token::Dcs(body) => self.answer_dcs(body),
        }
        self.last_printed = None;
    }

    pub fn resize(&mut self, size: Size) {
        for (buffer, saved, is_primary) in [
            (&mut self.active, &mut self.saved, !self.is_alternate),
            (&mut self.inactive, &mut self.inactive_saved, self.is_alternate),
        ] {
            // The cursor that a full-screen program saved must stay with the shell's prompt.
            let follows = (saved.x, saved.y) == (buffer.x.min(buffer.cols() - 1), buffer.y);
            match is_primary {
                true => buffer.rewrap(size, &self.extras),
                false => buffer.crop(size),
            }
            if buffer.x == buffer.cols() && buffer.row(buffer.y)[buffer.x - 1].is_blank() {
                buffer.x -= 1;
            }
            let (x, y) = if follows { (buffer.x, buffer.y) } else { (saved.x, saved.y) };
            (saved.x, saved.y) = (x.min(buffer.cols() - 1), y.min(buffer.rows() - 1));
        }
    }

    /// The screen that has the history, whether or not it is showing.
    pub fn primary(&self) -> &Buffer {
        if self.is_alternate { &self.inactive } else { &self.active }
    }

    pub fn primary_mut(&mut self) -> &mut Buffer {
        if self.is_alternate { &mut self.inactive } else { &mut self.active }
    }

    /// What is to be sent to viewers, during [`Self::with_effects`].
    pub fn output(&mut self) -> &mut Vec<u8> {
        &mut self.effects.output
    }

    /// The text in the first `columns` of a row, trimmed at the right.
    pub fn row_text(&self, y: usize, columns: usize) -> String {
        let mut text = String::new();
        for cell in self.active.row(y)[..columns].iter().filter(|cell| !cell.is_second_half()) {
            let is_hidden = cell.flags.contains(Flags::HIDDEN);
            text.push(if cell.is_blank() || is_hidden { ' ' } else { cell.c });
            text.push_str(&self.extras[cell.extra].marks);
        }
        text.truncate(text.trim_end().len());
        text
    }

    fn control(&mut self, byte: u8) {
        match byte {
            0x07 if self.effects.events.last() == Some(&Event::Bell) => {}
            0x07 => self.effects.events.push(Event::Bell),
            0x08 => self.active.x = self.column().saturating_sub(1),
            b'\t' => self.tab_forward(1),
            b'\n' | 0x0b | 0x0c => self.line_feed(),
            b'\r' => self.active.x = 0,
            _ => return self.charsets.shift(byte),
        }
        self.effects.output.push(byte);
    }

    fn escape(&mut self, sequence: &[u8]) {
        match sequence {
            b"7" => self.save_cursor(),
            b"8" => return self.restore_cursor(b"\x1b8"),
            b"D" => self.index(),
            b"E" => {
                self.active.x = 0;
                self.index();
            }
            b"H" => self.set_tab(true),
            b"M" => self.reverse_index(),
            b"Z" => return self.identify(),
            b"c" => return self.full_reset(),
            b"=" | b">" => self.modes.turn(Mode::Keypad, sequence == b"="),
            b"#8" => return self.alignment_pattern(),
            _ => return self.charsets.escape(sequence),
        }
        self.send(b"\x1b");
        self.send(sequence);
    }

    fn csi(&mut self, csi: &Csi) {
        match (csi.prefix, csi.intermediate, csi.action) {
            (0, 0, b'm') => self.set_style(csi),
            (0, 0, b'A'..=b'H' | b'`' | b'a' | b'd' | b'e' | b'f') => self.move_cursor(csi),
            (0, 0, b'I' | b'Z' | b'g') => self.tabulate(csi),
            (0 | b'?', 0, b'J') => self.erase_display(csi.value(0)),
            (0 | b'?', 0, b'K') => self.erase_line(csi.value(0)),
            (0, 0, b'@' | b'P' | b'X') => self.edit_cells(csi),
            (0, 0, b'L' | b'M' | b'S' | b'T') if csi.values().len() == 1 => self.edit_rows(csi),
            (0, 0, b'b') => self.repeat(csi.count(0)),
            (0, 0, b'r') => self.set_region(csi),
            (0, 0, b's') if csi.values() == [0] => self.escape(b"7"),
            (0, 0, b'u') if csi.values() == [0] => self.escape(b"8"),
            (b'<'..=b'?', 0, b'u') => self.kitty_keyboard(csi),
            (0, 0, b't') if matches!(csi.value(0), 22 | 23) => self.stack_title(csi),
            (0 | b'?', 0, b'h' | b'l') => self.set_modes(csi),
            (0, b'!', b'p') => self.soft_reset(),
            _ => self.set_level_or_answer(csi),
        }
    }

    /// What erasing leaves behind.
    fn blank(&self) -> Cell {
        Cell::blank(self.style.bg)
    }

    fn send(&mut self, bytes: &[u8]) {
        self.effects.output.extend_from_slice(bytes);
    }

    fn forward(&mut self, csi: &Csi) {
        csi.write(&mut self.effects.output);
    }
}
