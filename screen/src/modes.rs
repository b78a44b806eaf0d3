//! The modes that programs set, and the sequences that get from one set of them to another.

use crate::csi::Csi;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Insert,
    NewLine,
    CursorKeys,
    ReverseVideo,
    Origin,
    AutoWrap,
    CursorBlink,
    CursorVisible,
    Keypad,
    FocusReports,
    Utf8Mouse,
    AlternateScroll,
    UrxvtMouse,
    BracketedPaste,
    Synchronized,
}

/// Each on-or-off mode, whether it is a DEC private one, and its number.
const SWITCHES: [(Mode, bool, u16); 15] = [
    (Mode::Insert, false, 4),
    (Mode::NewLine, false, 20),
    (Mode::CursorKeys, true, 1),
    (Mode::ReverseVideo, true, 5),
    (Mode::Origin, true, 6),
    (Mode::AutoWrap, true, 7),
    (Mode::CursorBlink, true, 12),
    (Mode::CursorVisible, true, 25),
    (Mode::Keypad, true, 66),
    (Mode::FocusReports, true, 1004),
    (Mode::Utf8Mouse, true, 1005),
    (Mode::AlternateScroll, true, 1007),
    (Mode::UrxvtMouse, true, 1015),
    (Mode::BracketedPaste, true, 2004),
    (Mode::Synchronized, true, 2026),
];
const MOUSE_PROTOCOLS: [u16; 4] = [9, 1000, 1002, 1003];
const MOUSE_ENCODINGS: [u16; 2] = [1006, 1016];

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Modes {
    switches: u16,
    mouse_protocol: Option<u16>,
    mouse_encoding: Option<u16>,
    /// The parameter of DECSCUSR, where 0 leaves the choice to the viewer.
    pub cursor_shape: u16,
    pub modify_other_keys: u16,
}

impl Default for Modes {
    fn default() -> Self {
        Self {
            switches: 1 << Mode::AutoWrap as u16 | 1 << Mode::CursorVisible as u16,
            mouse_protocol: None,
            mouse_encoding: None,
            cursor_shape: 0,
            modify_other_keys: 0,
        }
    }
}

impl Modes {
    pub fn is_on(&self, mode: Mode) -> bool {
        self.switches & 1 << mode as u16 != 0
    }

    pub fn turn(&mut self, mode: Mode, on: bool) {
        self.switches = self.switches & !(1 << mode as u16) | u16::from(on) << mode as u16;
    }

    /// Returns whether the mode is known.
    pub fn set(&mut self, private: bool, number: u16, on: bool) -> bool {
        if let Some(mode) = switch(private, number) {
            self.turn(mode, on);
        } else if private && MOUSE_PROTOCOLS.contains(&number) {
            self.mouse_protocol = on.then_some(number);
        } else if private && MOUSE_ENCODINGS.contains(&number) {
            self.mouse_encoding = on.then_some(number);
        } else {
            return false;
        }
        true
    }

    pub fn get(&self, private: bool, number: u16) -> Option<bool> {
        if private && (MOUSE_PROTOCOLS.contains(&number) || MOUSE_ENCODINGS.contains(&number)) {
            return Some([self.mouse_protocol, self.mouse_encoding].contains(&Some(number)));
        }
        switch(private, number).map(|mode| self.is_on(mode))
    }

    /// Applies DECSCUSR or XTMODKEYS, and returns whether `csi` was one of them.
    pub fn set_level(&mut self, csi: &Csi) -> bool {
        match (csi.prefix, csi.intermediate, csi.action, csi.values()) {
            (0, b' ', b'q', &[shape @ 0..=6]) => self.cursor_shape = shape,
            (b'>', 0, b'm', &[4, level @ 0..=3]) => self.modify_other_keys = level,
            (b'>', 0, b'm', [0 | 4]) | (b'>', 0, b'n', [4]) => self.modify_other_keys = 0,
            _ => return false,
        }
        true
    }

    /// The modes after DECSTR, as xterm.js has them.
    pub fn soft_reset(&self) -> Self {
        use Mode::*;
        let mut reset = Self { switches: Self::default().switches, cursor_shape: 0, ..*self };
        for kept in [NewLine, ReverseVideo, CursorBlink, Utf8Mouse, AlternateScroll, UrxvtMouse] {
            reset.turn(kept, self.is_on(kept));
        }
        reset
    }

    /// Writes what gets here from `old`. A change of origin mode also moves the cursor.
    pub fn write_change(&self, old: &Self, out: &mut Vec<u8>) {
        for (mode, private, number) in SWITCHES {
            match self.is_on(mode) {
                on if on == old.is_on(mode) => {}
                // More terminals know this form than mode 66.
                on if mode == Mode::Keypad => put!(out, "\x1b{}", if on { '=' } else { '>' }),
                on => write_mode(private, number, on, out),
            }
        }
        let protocols = (self.mouse_protocol, old.mouse_protocol);
        for change in [protocols, (self.mouse_encoding, old.mouse_encoding)] {
            match change {
                (Some(number), old) if old != Some(number) => write_mode(true, number, true, out),
                (None, Some(number)) => write_mode(true, number, false, out),
                _ => {}
            }
        }
        if self.cursor_shape != old.cursor_shape {
            put!(out, "\x1b[{} q", self.cursor_shape);
        }
        if self.modify_other_keys != old.modify_other_keys {
            put!(out, "\x1b[>4;{}m", self.modify_other_keys);
        }
    }
}

pub fn write_mode(private: bool, number: u16, on: bool, out: &mut Vec<u8>) {
    put!(out, "\x1b[{}{number}{}", if private { "?" } else { "" }, if on { 'h' } else { 'l' });
}

fn switch(private: bool, number: u16) -> Option<Mode> {
    SWITCHES.iter().find(|switch| (switch.1, switch.2) == (private, number)).map(|switch| switch.0)
}
