//! One cell of a screen, in 16 bytes that own nothing, so that rows are cheap to fill and to move.

use unicode_width::UnicodeWidthChar;

use crate::extras::ExtraId;
use crate::style::{Color, Flags};

/// The flags that say where a cell stands in its line, not how it looks.
pub const LAYOUT: Flags = Flags::WIDE_CHAR.union(Flags::WIDE_CHAR_SPACER);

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

    /// The two cells of the wide character `c`, in this cell's style.
    pub fn halves(self, c: char) -> [Self; 2] {
        [
            Self { c, flags: self.flags | Flags::WIDE_CHAR, ..self },
            Self { c: '\0', flags: self.flags | Flags::WIDE_CHAR_SPACER, ..self },
        ]
    }

    pub fn is_blank(&self) -> bool {
        self.c == '\0' && !self.is_second_half()
    }

    /// An ASCII character or a blank, with no style.
    pub fn is_plain_ascii(&self) -> bool {
        self.c.is_ascii() && *self == Self { c: self.c, ..Self::default() }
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
