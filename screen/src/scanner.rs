//! Splits a byte stream into whole characters and whole sequences, however it was cut.

use crate::csi::Csi;
use crate::limits;

const BEL: u8 = 0x07;
const CAN: u8 = 0x18;
const SUB: u8 = 0x1a;
const ESC: u8 = 0x1b;

/// One whole unit of a program's output.
pub enum Token<'a> {
    /// A run of printable ASCII.
    Ascii(&'a [u8]),
    /// Any other character. Invalid UTF-8 arrives as U+FFFD.
    Char(char),
    Control(u8),
    /// What follows ESC, up to and including the final byte.
    Escape(&'a [u8]),
    Csi(&'a Csi<'a>),
    Osc(Osc<'a>),
    Dcs(&'a [u8]),
}

pub struct Osc<'a> {
    pub body: &'a [u8],
    /// BEL or ST. An answer ends as its query did.
    pub terminator: &'static str,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Ground,
    Character,
    Escape,
    Csi,
    Osc,
    Dcs,
    /// APC, PM and SOS, which carry nothing that the emulator knows.
    OtherString,
}

/// The parser's state between calls.
#[derive(Default)]
pub struct Scanner {
    state: State,
    /// The unfinished character or sequence.
    held: Vec<u8>,
    /// The unfinished sequence has passed its limit. It is read to its end, and then dropped.
    overflowed: bool,
}

impl Scanner {
    pub fn scan(&mut self, mut bytes: &[u8], mut emit: impl FnMut(Token)) {
        while !bytes.is_empty() {
            let used = match self.state {
                State::Ground => self.ground(bytes, &mut emit),
                State::Character => self.character(bytes[0], &mut emit),
                State::Escape => self.escape(bytes[0], &mut emit),
                State::Csi => self.csi(bytes, &mut emit),
                State::Osc | State::Dcs | State::OtherString => self.string(bytes, &mut emit),
            };
            bytes = &bytes[used..];
        }
    }

    pub fn finish(&mut self, mut emit: impl FnMut(Token)) {
        if self.state == State::Character {
            emit(Token::Char(char::REPLACEMENT_CHARACTER));
        }
        self.enter(State::Ground);
    }

    pub fn is_between_tokens(&self) -> bool {
        self.state == State::Ground
    }

    fn ground(&mut self, bytes: &[u8], emit: &mut impl FnMut(Token)) -> usize {
        match bytes[0] {
            b' '..=b'~' => {
                let run = leading(bytes, |byte| matches!(byte, b' '..=b'~'));
                emit(Token::Ascii(run));
                return run.len();
            }
            0x80.. => return self.non_ascii(leading(bytes, |byte| !byte.is_ascii()), emit),
            ESC => self.enter(State::Escape),
            control => emit(Token::Control(control)),
        }
        1
    }

    fn non_ascii(&mut self, run: &[u8], emit: &mut impl FnMut(Token)) -> usize {
        let mut chunks = run.utf8_chunks().peekable();
        while let Some(chunk) = chunks.next() {
            chunk.valid().chars().for_each(|c| emit(Token::Char(c)));
            match str::from_utf8(chunk.invalid()) {
                Ok(_) => {}
                Err(error) if error.error_len().is_none() && chunks.peek().is_none() => {
                    self.enter(State::Character);
                    self.held.extend_from_slice(chunk.invalid());
                }
                Err(_) => emit(Token::Char(char::REPLACEMENT_CHARACTER)),
            }
        }
        run.len()
    }

    fn character(&mut self, byte: u8, emit: &mut impl FnMut(Token)) -> usize {
        self.held.push(byte);
        let (c, used) = match str::from_utf8(&self.held) {
            Ok(text) => (text.chars().next(), 1),
            Err(error) if error.error_len().is_none() => return 1,
            Err(_) => (None, 0),
        };
        emit(Token::Char(c.unwrap_or(char::REPLACEMENT_CHARACTER)));
        self.enter(State::Ground);
        used
    }

    fn escape(&mut self, byte: u8, emit: &mut impl FnMut(Token)) -> usize {
        match (byte, self.held.is_empty()) {
            (b'[', true) => self.enter(State::Csi),
            (b']', true) => self.enter(State::Osc),
            (b'P', true) => self.enter(State::Dcs),
            (b'X' | b'^' | b'_', true) => self.enter(State::OtherString),
            (b' '..b'0', _) => self.hold(&[byte], limits::SEQUENCE_BYTES),
            (b'0'..=b'~', _) => {
                self.hold(&[byte], limits::SEQUENCE_BYTES);
                if !self.overflowed {
                    emit(Token::Escape(&self.held));
                }
                self.enter(State::Ground);
            }
            _ => return self.interrupt(byte, emit),
        }
        1
    }

    fn csi(&mut self, bytes: &[u8], emit: &mut impl FnMut(Token)) -> usize {
        let run = leading(bytes, |byte| matches!(byte, b' '..b'@'));
        self.hold(run, limits::SEQUENCE_BYTES);
        match bytes.get(run.len()) {
            None => run.len(),
            Some(&action @ b'@'..=b'~') => {
                if !self.overflowed
                    && let Some(csi) = Csi::parse(&self.held, action)
                {
                    emit(Token::Csi(&csi));
                }
                self.enter(State::Ground);
                run.len() + 1
            }
            Some(&other) => run.len() + self.interrupt(other, emit),
        }
    }

    /// Handles a byte that can't belong to the unfinished sequence. Controls act at once, as on a
    /// VT100.
    fn interrupt(&mut self, byte: u8, emit: &mut impl FnMut(Token)) -> usize {
        match byte {
            ESC => self.enter(State::Escape),
            CAN | SUB | 0x80.. => self.enter(State::Ground),
            control => emit(Token::Control(control)),
        }
        usize::from(byte.is_ascii())
    }

    fn string(&mut self, bytes: &[u8], emit: &mut impl FnMut(Token)) -> usize {
        let run = leading(bytes, |byte| byte >= b' ');
        if self.state != State::OtherString {
            self.hold(run, limits::STRING_BYTES);
        }
        match bytes.get(run.len()) {
            None => return run.len(),
            // The backslash of ST then arrives as an escape sequence that means nothing.
            Some(&ESC) => self.end_string("\x1b\\", State::Escape, emit),
            Some(&BEL) if self.state == State::Osc => self.end_string("\x07", State::Ground, emit),
            Some(&(CAN | SUB)) => self.enter(State::Ground),
            Some(_) => {}
        }
        run.len() + 1
    }

    fn end_string(&mut self, terminator: &'static str, next: State, emit: &mut impl FnMut(Token)) {
        match self.state {
            _ if self.overflowed => {}
            State::Osc => emit(Token::Osc(Osc { body: &self.held, terminator })),
            State::Dcs => emit(Token::Dcs(&self.held)),
            _ => {}
        }
        self.enter(next);
        self.held.shrink_to(limits::URL_BYTES);
    }

    fn hold(&mut self, bytes: &[u8], limit: usize) {
        self.overflowed |= self.held.len() + bytes.len() > limit;
        if !self.overflowed {
            self.held.extend_from_slice(bytes);
        }
    }

    fn enter(&mut self, state: State) {
        self.state = state;
        self.held.clear();
        self.overflowed = false;
    }
}

fn leading(bytes: &[u8], belongs: impl Fn(u8) -> bool) -> &[u8] {
    &bytes[..bytes.iter().position(|&byte| !belongs(byte)).unwrap_or(bytes.len())]
}
