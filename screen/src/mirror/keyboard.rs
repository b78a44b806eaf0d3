//! Puts the user's terminal in the kitty keyboard mode that the session's program has asked for.

use crate::scanner::Token;
use crate::terminal::Terminal;

/// Keeps at most one entry on the terminal's own stack of flags, so that what was there before
/// comes back when that is popped.
#[derive(Default)]
pub struct KeyboardMode {
    pub is_supported: bool,
    /// The flags of that entry, or 0 if there is none.
    pushed: u16,
}

impl KeyboardMode {
    /// Applies a token that is passed through. Each screen has a stack of its own, so the entry is
    /// popped before a switch of screens, and pushed again after it.
    pub fn apply(&mut self, token: Token, terminal: &mut Terminal) {
        let switches_screens = match &token {
            Token::Csi(csi) => csi.prefix == b'?' && matches!(csi.value(0), 47 | 1047 | 1049),
            Token::Escape(sequence) => *sequence == b"c",
            _ => false,
        };
        if switches_screens {
            self.set(0, terminal.output());
        }
        terminal.apply(token);
        self.set(terminal.keyboard.flags(), terminal.output());
    }

    pub fn set(&mut self, flags: u16, out: &mut Vec<u8>) {
        match (self.pushed, flags) {
            (old, new) if old == new || !self.is_supported => return,
            (0, _) => put!(out, "\x1b[>{flags}u"),
            (_, 0) => put!(out, "\x1b[<u"),
            _ => put!(out, "\x1b[={flags};1u"),
        }
        self.pushed = flags;
    }

    /// Someone else has popped the entry.
    pub fn forget(&mut self) {
        self.pushed = 0;
    }
}
