//! Remembers how a program has erased its screen or history while the terminal was being painted.
//!
//! A wipe just after a resize begins a *reprint*: the same text again, which the terminal's
//! scrollback must not get twice. Any other is a `clear`, and all that follows it is new, however
//! much it looks like what was there.

use transom_spec::wire::terminal::Position;

/// Except for `has_any`, it covers the time since lines were last added to the scrollback.
#[derive(Default)]
pub struct Wipes {
    /// There has been one, so the program may well reprint at the next resize.
    pub has_any: bool,
    /// The program has reprinted, so its later wipes are taken for reprints too.
    pub is_reprint: bool,
    /// The history was cleared, and not for a reprint.
    pub starts_afresh: bool,
    /// The first cell that was erased. Text from here on has been replaced.
    pub from: Option<Position>,
    /// Lines have scrolled off that belong to no reprint.
    pub has_new_lines: bool,
}

impl Wipes {
    /// `screen` is the position of the screen's first cell.
    pub fn note(&mut self, screen: Position, clears_history: bool, answers_resize: bool) {
        self.has_any = true;
        self.is_reprint |= answers_resize;
        self.starts_afresh |= clears_history && !self.is_reprint;
        self.from = Some(self.from.map_or(screen, |earlier| earlier.min(screen)));
    }

    /// The scrollback is up to date.
    pub fn settle(&mut self) {
        *self = Self { has_any: self.has_any, ..Self::default() };
    }
}
