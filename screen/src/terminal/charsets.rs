//! The VT100's character sets. Viewers get the translated text, and never see a set chosen.

/// DEC Special Graphics, from `` ` `` to `~`.
const LINE_DRAWING: [char; 31] = [
    '◆', '▒', '␉', '␌', '␍', '␊', '°', '±', '␤', '␋', '┘', '┐', '┌', '└', '┼', '⎺', '⎻', '─', '⎼',
    '⎽', '├', '┤', '┴', '┬', '│', '≤', '≥', 'π', '≠', '£', '·',
];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Charsets {
    /// For G0 to G3. Every other set is read as ASCII.
    draws_lines: [bool; 4],
    current: usize,
}

impl Charsets {
    /// Applies SO or SI, and ignores other controls.
    pub fn shift(&mut self, control: u8) {
        match control {
            0x0e => self.current = 1,
            0x0f => self.current = 0,
            _ => {}
        }
    }

    /// Applies a designation or a locking shift, and ignores other sequences.
    pub fn escape(&mut self, sequence: &[u8]) {
        match *sequence {
            [slot @ b'('..=b'+', set] => self.draws_lines[usize::from(slot - b'(')] = set == b'0',
            [b'n'] => self.current = 2,
            [b'o'] => self.current = 3,
            [b'%', b'@' | b'G'] => (self.current, self.draws_lines[0]) = (0, false),
            _ => {}
        }
    }

    pub fn is_ascii(&self) -> bool {
        !self.draws_lines[self.current]
    }

    pub fn translate(&self, byte: u8) -> char {
        match byte {
            b'`'..=b'~' if !self.is_ascii() => LINE_DRAWING[usize::from(byte - b'`')],
            _ => byte.into(),
        }
    }
}
