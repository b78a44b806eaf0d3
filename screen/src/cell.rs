//! One cell of the grid, in 16 bytes that own nothing, so that history is small and cheap to recycle.

use alacritty_terminal::grid::GridCell;
use alacritty_terminal::term::cell::Flags;
use unicode_width::UnicodeWidthChar;

use crate::extras::ExtraId;
use crate::style::Color;

/// The flags that say where a cell stands in its line, not how it looks.
pub const LAYOUT: Flags = Flags::WRAPLINE
    .union(Flags::WIDE_CHAR)
    .union(Flags::WIDE_CHAR_SPACER)
    .union(Flags::LEADING_WIDE_CHAR_SPACER);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    /// NUL where nothing was printed, and in the second half of a wide character.
    pub c: char,
    pub fg: Color,
    pub bg: Color,
    pub flags: Flags,
    pub extra: ExtraId,
}

/// How many cells a character takes: 0, 1 or 2. The browser's table of widths is generated from
/// this.
pub fn width(c: char) -> usize {
    c.width().unwrap_or(0).min(2)
}

impl Cell {
    pub fn blank(bg: Color) -> Self {
        Self { c: '\0', fg: Color::Default, bg, flags: Flags::empty(), extra: ExtraId::NONE }
    }

    pub fn is_blank(&self) -> bool {
        self.c == '\0' && !self.is_second_half()
    }

    pub fn is_wide(&self) -> bool {
        self.flags.contains(Flags::WIDE_CHAR)
    }

    pub fn is_second_half(&self) -> bool {
        self.flags.contains(Flags::WIDE_CHAR_SPACER)
    }
}

impl Default for Cell {
    fn default() -> Self {
        Self::blank(Color::Default)
    }
}

impl GridCell for Cell {
    /// Whether narrowing the terminal may cut this cell off the end of a line.
    fn is_empty(&self) -> bool {
        self.flags.is_empty() && self.c == '\0'
    }

    fn reset(&mut self, template: &Self) {
        *self = *template;
    }

    fn flags(&self) -> &Flags {
        &self.flags
    }

    fn flags_mut(&mut self) -> &mut Flags {
        &mut self.flags
    }
}
