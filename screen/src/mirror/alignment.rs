//! Lets the session's rows be higher or lower on the user's screen than in the session.
//!
//! A session starts wherever the user's cursor is, below what the terminal shows already. And after
//! a resize its screen may have pulled back rows that the terminal has in its scrollback, which must
//! not be shown twice. Output that moves the cursor only relatively doesn't notice either. Before
//! any other, the screen is scrolled so that both agree.

use transom_spec::wire::terminal::Position;

use crate::buffer::Buffer;
use crate::scanner::Token;
use crate::style::Style;
use crate::terminal::{Terminal, write_position};

/// How the primary screen's rows lie on the terminal, while output is passed through.
#[derive(Default)]
pub struct Alignment {
    /// Each row is where the session has it.
    pub is_exact: bool,
    /// The terminal doesn't show the session's rows before this.
    top: Position,
    /// The lowest of the session's rows that surely exists on the terminal.
    lowest: usize,
}

impl Alignment {
    /// The terminal shows the session's text from `top` down to its row `lowest`.
    pub fn showing(top: Position, lowest: usize) -> Self {
        Self { is_exact: false, top, lowest }
    }

    /// The terminal has moved its rows by itself.
    pub fn note_rewrap(&mut self) {
        (self.is_exact, self.lowest) = (false, 0);
    }

    /// It has pushed the text before `top` into its scrollback.
    pub fn note_pushed(&mut self, top: Position) {
        if !self.is_exact {
            self.top = self.top.max(top);
        }
    }

    /// The first cell of the screen that the terminal shows.
    pub fn top(&self, primary: &Buffer) -> Position {
        self.top.max(primary.top())
    }

    /// How many rows at the top of the session's screen the terminal doesn't show.
    pub fn missing_rows(&self, primary: &Buffer) -> usize {
        primary.row_starts().skip(1).take_while(|&next| next <= self.top).count()
    }

    /// Call before a token is passed through.
    #[inline]
    pub fn prepare_for(&mut self, token: &Token, terminal: &mut Terminal) {
        if self.is_exact || terminal.is_alternate {
            return;
        }
        let primary = &terminal.active;
        self.lowest = self.lowest.max(primary.y);
        if primary.y + 1 == primary.rows() && self.top <= primary.top() {
            // Both are on their last row.
            self.is_exact = true;
        } else if self.is_needed_for(token, terminal) {
            let mut out = Vec::new();
            self.align(terminal, &mut out);
            terminal.output().append(&mut out);
            terminal.saved.viewers_differ = true;
        }
    }

    /// Makes it exact. The primary screen must be showing, without margins.
    pub fn align(&mut self, terminal: &Terminal, out: &mut Vec<u8>) {
        let (primary, missing) = (&terminal.active, self.missing_rows(&terminal.active));
        // New rows would take the pen's background.
        Style::default().write(out);
        // From any row that is lower than it should be, this scrolls by just the difference.
        let rows_below = primary.rows() - 1 - primary.y.saturating_sub(missing);
        out.extend_from_slice(&b"\x1bD".repeat(rows_below));
        if missing > 0 {
            put!(out, "\x1b[H\x1b[{missing}L");
        }
        write_position(primary.x.min(primary.cols() - 1), primary.y, out);
        terminal.style.write(out);
        *self = Self { is_exact: true, ..Self::default() };
    }

    fn is_needed_for(&self, token: &Token, terminal: &Terminal) -> bool {
        let (primary, saved) = (&terminal.active, &terminal.saved);
        let leaves_the_top = |rows: usize| rows + self.missing_rows(primary) > primary.y;
        match token {
            Token::Escape(b"c" | b"#8") => true,
            Token::Escape(b"8") => saved.viewers_differ,
            Token::Escape(b"M") => leaves_the_top(1),
            Token::Csi(csi) => match (csi.prefix, csi.action) {
                (0, b'H' | b'f' | b'd') => true,
                (0, b'A' | b'F') => leaves_the_top(csi.count(0)),
                (0, b'B' | b'E' | b'e') => primary.y + csi.count(0) > self.lowest,
                // Programs reset the margins between saving and restoring the cursor.
                (0, b'r') => csi.values() != [0] || saved.viewers_differ || saved.y != primary.y,
                (b'?', b'h' | b'l') => matches!(csi.value(0), 6 | 47 | 1047),
                _ => false,
            },
            _ => false,
        }
    }
}
