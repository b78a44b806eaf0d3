//! Colours and attributes, and the SGR sequences that set them.

use bitflags::bitflags;

use crate::csi::Csi;

bitflags! {
    /// The common attributes, and which half of a wide character a cell is.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Flags: u16 {
        const BOLD = 1;
        const DIM = 1 << 1;
        const ITALIC = 1 << 2;
        const INVERSE = 1 << 3;
        const HIDDEN = 1 << 4;
        const STRIKEOUT = 1 << 5;
        const UNDERLINE = 1 << 6;
        const DOUBLE_UNDERLINE = 1 << 7;
        const UNDERCURL = 1 << 8;
        const DOTTED_UNDERLINE = 1 << 9;
        const DASHED_UNDERLINE = 1 << 10;
        const ALL_UNDERLINES = 0b11111 << 6;
        const WIDE_CHAR = 1 << 11;
        const WIDE_CHAR_SPACER = 1 << 12;
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Color {
    #[default]
    Default,
    /// One of the first 16, set by its own code. Terminals brighten these when bold.
    Named(u8),
    Indexed(u8),
    Rgb(u8, u8, u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Style {
    pub fg: Color,
    pub bg: Color,
    pub flags: Flags,
    pub rare: RareStyle,
}

/// Attributes that get no room in a cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct RareStyle {
    underline_color: Color,
    blink: bool,
    overline: bool,
}

const UNDERLINES: [Flags; 6] = [
    Flags::empty(),
    Flags::UNDERLINE,
    Flags::DOUBLE_UNDERLINE,
    Flags::UNDERCURL,
    Flags::DOTTED_UNDERLINE,
    Flags::DASHED_UNDERLINE,
];

const FLAG_CODES: [(Flags, &str); 11] = [
    (Flags::BOLD, "1"),
    (Flags::DIM, "2"),
    (Flags::ITALIC, "3"),
    (Flags::UNDERLINE, "4"),
    (Flags::DOUBLE_UNDERLINE, "4:2"),
    (Flags::UNDERCURL, "4:3"),
    (Flags::DOTTED_UNDERLINE, "4:4"),
    (Flags::DASHED_UNDERLINE, "4:5"),
    (Flags::INVERSE, "7"),
    (Flags::HIDDEN, "8"),
    (Flags::STRIKEOUT, "9"),
];

impl Default for Style {
    fn default() -> Self {
        let (color, rare) = Default::default();
        Self { fg: color, bg: color, flags: Flags::empty(), rare }
    }
}

impl Style {
    /// Applies an SGR. Returns whether every terminal would read it the same way.
    pub fn apply(&mut self, sgr: &Csi) -> bool {
        let mut groups = sgr.groups();
        let mut portable = true;
        while let Some(group) = groups.next() {
            portable &= match *group {
                [target @ (38 | 48 | 58), ref rest @ ..] => {
                    let color = extended_color(rest, &mut groups);
                    let slot = match target {
                        38 => &mut self.fg,
                        48 => &mut self.bg,
                        _ => &mut self.rare.underline_color,
                    };
                    *slot = color.unwrap_or(*slot);
                    // xterm.js takes `38:2:r:g:b` to begin with a colour space.
                    color.is_some() && rest.len() != 4
                }
                [4, kind @ 0..=5] => {
                    self.underline(kind);
                    true
                }
                [code] => self.apply_code(code),
                _ => false,
            };
        }
        portable
    }

    /// Writes the SGR that sets this style whatever came before.
    pub fn write(&self, out: &mut Vec<u8>) {
        put!(out, "\x1b[{}m", self.parameters());
    }

    /// Writes a short SGR that gets here from `old`.
    pub fn write_change(&self, old: &Self, out: &mut Vec<u8>) {
        if *self == Self::default() {
            out.extend_from_slice(b"\x1b[m");
        } else if self.flags.contains(old.flags)
            && (self.rare == old.rare || old.rare == RareStyle::default())
        {
            out.push(0x1b);
            let start = out.len();
            self.write_additions(old, out);
            out[start] = b'[';
            out.push(b'm');
        } else {
            self.write(out);
        }
    }

    pub fn parameters(&self) -> String {
        let mut out = vec![b'0'];
        self.write_additions(&Self::default(), &mut out);
        String::from_utf8_lossy(&out).into_owned()
    }

    fn write_additions(&self, old: &Self, out: &mut Vec<u8>) {
        for (flag, code) in FLAG_CODES {
            if self.flags.difference(old.flags).contains(flag) {
                put!(out, ";{code}");
            }
        }
        if self.rare.blink && !old.rare.blink {
            put!(out, ";5");
        }
        if self.rare.overline && !old.rare.overline {
            put!(out, ";53");
        }
        for (base, color, old) in [
            (30, self.fg, old.fg),
            (40, self.bg, old.bg),
            (50, self.rare.underline_color, old.rare.underline_color),
        ] {
            match color {
                _ if color == old => {}
                Color::Default => put!(out, ";{}", base + 9),
                Color::Named(n @ 0..8) => put!(out, ";{}", base + n),
                Color::Named(n) => put!(out, ";{}", base + 60 + n - 8),
                Color::Indexed(n) => put!(out, ";{};5;{n}", base + 8),
                Color::Rgb(r, g, b) => put!(out, ";{};2;{r};{g};{b}", base + 8),
            }
        }
    }

    fn apply_code(&mut self, code: u16) -> bool {
        match code {
            0 => *self = Self::default(),
            1 => self.flags.insert(Flags::BOLD),
            2 => self.flags.insert(Flags::DIM),
            3 | 23 => self.flags.set(Flags::ITALIC, code == 3),
            4 => self.underline(1),
            5 | 25 => self.rare.blink = code == 5,
            7 | 27 => self.flags.set(Flags::INVERSE, code == 7),
            8 | 28 => self.flags.set(Flags::HIDDEN, code == 8),
            9 | 29 => self.flags.set(Flags::STRIKEOUT, code == 9),
            21 => self.underline(2),
            22 => self.flags.remove(Flags::DIM | Flags::BOLD),
            24 => self.underline(0),
            30..=37 => self.fg = Color::Named(code as u8 - 30),
            39 => self.fg = Color::Default,
            40..=47 => self.bg = Color::Named(code as u8 - 40),
            49 => self.bg = Color::Default,
            53 | 55 => self.rare.overline = code == 53,
            59 => {
                self.rare.underline_color = Color::Default;
                // xterm.js stores white instead.
                return false;
            }
            90..=97 => self.fg = Color::Named(code as u8 - 90 + 8),
            100..=107 => self.bg = Color::Named(code as u8 - 100 + 8),
            _ => return false,
        }
        true
    }

    fn underline(&mut self, kind: u16) {
        self.flags = self.flags.difference(Flags::ALL_UNDERLINES) | UNDERLINES[usize::from(kind)];
    }
}

/// The colour after 38, 48 or 58: in its subparameters, or else in the parameters that follow.
fn extended_color<'a>(
    subparameters: &[u16],
    following: &mut impl Iterator<Item = &'a [u16]>,
) -> Option<Color> {
    let byte = |value: u16| u8::try_from(value).ok();
    let mut next = || match following.next()? {
        &[value] => byte(value),
        _ => None,
    };
    match *subparameters {
        [] => match next()? {
            2 => Some(Color::Rgb(next()?, next()?, next()?)),
            5 => Some(Color::Indexed(next()?)),
            _ => None,
        },
        [2, r, g, b] | [2, _, r, g, b] => Some(Color::Rgb(byte(r)?, byte(g)?, byte(b)?)),
        [5, index] => Some(Color::Indexed(byte(index)?)),
        _ => None,
    }
}
