//! The colours that a program has redefined, and those that it is told of when it asks.

use std::collections::BTreeMap;
use std::fmt;

use transom_spec::wire::terminal::{self, Profile};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slot {
    Indexed(u8),
    /// Foreground, background or cursor, by the number of its OSC: 10, 11 or 12.
    Special(u8),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Rgb([u8; 3]);

/// What one item of a colour OSC asks for.
pub enum Request {
    Set(Slot, Rgb),
    Reset(Slot),
    Report(Slot),
}

/// `None` marks a colour that was changed and reset, which a lagging viewer may still show.
#[derive(Clone, Default, PartialEq)]
pub struct Palette(BTreeMap<Slot, Option<Rgb>>);

/// xterm's own first 16 colours.
const NAMED: [u32; 16] = [
    0x000000, 0xcd0000, 0x00cd00, 0xcdcd00, 0x0000ee, 0xcd00cd, 0x00cdcd, 0xe5e5e5, 0x7f7f7f,
    0xff0000, 0x00ff00, 0xffff00, 0x5c5cff, 0xff00ff, 0x00ffff, 0xffffff,
];
const FOREGROUND: u32 = 0xe5e5e5;
const BACKGROUND: u32 = 0x000000;

impl Palette {
    /// The requests in OSC `number`; none if it is not about colours.
    pub fn requests(&self, number: u16, body: &str) -> Vec<Request> {
        let request = |slot, text| match text {
            "?" => Some(Request::Report(slot)),
            _ => Some(Request::Set(slot, Rgb::parse(text)?)),
        };
        let indexed = |text: &str| text.parse().ok().map(Slot::Indexed);
        let mut items = body.split(';');
        match number {
            4 => std::iter::from_fn(|| items.next().zip(items.next()))
                .take(crate::limits::QUERY_ITEMS)
                .filter_map(|(index, text)| request(indexed(index)?, text))
                .collect(),
            10..=12 => (number as u8..=12)
                .zip(items)
                .filter_map(|(number, text)| request(Slot::Special(number), text))
                .collect(),
            104 if body.is_empty() => {
                let slots = self.changed().filter(|slot| matches!(slot, Slot::Indexed(_)));
                slots.map(Request::Reset).collect()
            }
            104 => items.filter_map(indexed).map(Request::Reset).collect(),
            110..=112 => vec![Request::Reset(Slot::Special(number as u8 - 100))],
            _ => Vec::new(),
        }
    }

    /// Sets or resets a colour, and writes the sequence that does the same for a viewer.
    pub fn set(&mut self, slot: Slot, color: Option<Rgb>, out: &mut Vec<u8>) {
        if color.is_some() || self.0.contains_key(&slot) {
            self.0.insert(slot, color);
            write_color(slot, color, out);
        }
    }

    pub fn reset(&mut self, out: &mut Vec<u8>) {
        self.changed().collect::<Vec<_>>().into_iter().for_each(|slot| self.set(slot, None, out));
    }

    /// What the program has set, or else the viewer's colour, or else xterm's.
    pub fn get(&self, slot: Slot, viewer: &Profile) -> Rgb {
        let viewers = match slot {
            Slot::Indexed(index) => {
                viewer.palette.and_then(|all| all.get(usize::from(index)).copied())
            }
            Slot::BACKGROUND => viewer.background,
            Slot::Special(12) => viewer.cursor.or(viewer.foreground),
            Slot::Special(_) => viewer.foreground,
        };
        let viewers = viewers.map(|color| Rgb(color.0));
        self.0.get(&slot).copied().flatten().or(viewers).unwrap_or_else(|| default_color(slot))
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        self.0.iter().for_each(|(&slot, &color)| write_color(slot, color, out));
    }

    fn changed(&self) -> impl Iterator<Item = Slot> {
        self.0.iter().filter_map(|(&slot, color)| color.map(|_| slot))
    }
}

impl Slot {
    pub const BACKGROUND: Self = Self::Special(11);
}

/// Reads a colour as terminals report it, such as `rgb:ffff/8080/0000`.
pub fn parse_color(text: &str) -> Option<terminal::Rgb> {
    Rgb::parse(text).map(|color| terminal::Rgb(color.0))
}

impl Rgb {
    /// Whether it looks nearer to white than to black, by the weights of Rec. 601.
    pub fn is_light(self) -> bool {
        let [r, g, b] = self.0.map(u32::from);
        299 * r + 587 * g + 114 * b > 127_500
    }

    /// X11's `rgb:r/g/b` and `#rgb`, with one to four digits each.
    fn parse(text: &str) -> Option<Self> {
        let parts: Vec<_> = match (text.strip_prefix("rgb:"), text.strip_prefix('#')) {
            (Some(parts), _) => parts.as_bytes().split(|&byte| byte == b'/').collect(),
            (_, Some(digits)) => digits.as_bytes().chunks((digits.len() / 3).max(1)).collect(),
            _ => return None,
        };
        let channel = |digits: &[u8]| {
            let digits = str::from_utf8(digits).ok().filter(|digits| digits.len() <= 4)?;
            let value = u32::from_str_radix(digits, 16).ok()?;
            let full = (1 << (4 * digits.len())) - 1;
            Some(((value * 255 + full / 2) / full) as u8)
        };
        let [r, g, b] = parts[..] else { return None };
        Some(Self([channel(r)?, channel(g)?, channel(b)?]))
    }
}

impl fmt::Display for Rgb {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [r, g, b] = self.0.map(|channel| u16::from(channel) * 0x101);
        write!(f, "rgb:{r:04x}/{g:04x}/{b:04x}")
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Indexed(index) => write!(f, "4;{index}"),
            Self::Special(number) => write!(f, "{number}"),
        }
    }
}

fn write_color(slot: Slot, color: Option<Rgb>, out: &mut Vec<u8>) {
    match (slot, color) {
        (_, Some(color)) => put!(out, "\x1b]{slot};{color}\x1b\\"),
        (Slot::Indexed(index), None) => put!(out, "\x1b]104;{index}\x1b\\"),
        (Slot::Special(number), None) => put!(out, "\x1b]1{number}\x1b\\"),
    }
}

fn default_color(slot: Slot) -> Rgb {
    let unpack = |color: u32| [16, 8, 0].map(|shift| (color >> shift) as u8);
    let cube_level = |step: u8| if step == 0 { 0 } else { 55 + 40 * step };
    Rgb(match slot {
        Slot::BACKGROUND => unpack(BACKGROUND),
        Slot::Special(_) => unpack(FOREGROUND),
        Slot::Indexed(index @ 0..16) => unpack(NAMED[usize::from(index)]),
        Slot::Indexed(index @ 16..232) => {
            [36, 6, 1].map(|unit| cube_level((index - 16) / unit % 6))
        }
        Slot::Indexed(index) => [8 + 10 * (index - 232); 3],
    })
}
