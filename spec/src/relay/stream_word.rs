//! The `u32` that comes before each frame on a WebTransport stream, which can also end a channel.

use super::CloseCode;
use crate::limits;

/// What the four bytes before a frame announce.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StreamWord {
    /// A frame of this length follows.
    Frame(usize),
    /// The channel ends. The relay says so in the stream, since resetting the stream could lose the
    /// frames before it.
    Close(CloseCode),
}

impl StreamWord {
    /// A word from here up holds a close code in its low 16 bits.
    pub(crate) const CLOSE: u32 = 0xffff_0000;

    /// The word as it is written.
    pub fn encode(self) -> [u8; 4] {
        match self {
            Self::Frame(length) => length as u32,
            Self::Close(code) => Self::CLOSE | code as u32,
        }
        .to_be_bytes()
    }

    /// Reads a word. `None` for a length over the cap, or an unknown code.
    pub fn decode(bytes: [u8; 4]) -> Option<Self> {
        match u32::from_be_bytes(bytes) {
            word if word >= Self::CLOSE => CloseCode::from_number(word as u16).map(Self::Close),
            length => (length as usize <= limits::FRAME).then_some(Self::Frame(length as usize)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_have_fixed_bytes() {
        for (word, bytes) in [
            (StreamWord::Frame(0), [0, 0, 0, 0]),
            (StreamWord::Frame(limits::FRAME), [0, 0x10, 0, 0]),
            (StreamWord::Close(CloseCode::MachineOffline), [0xff, 0xff, 0x11, 0x34]),
        ] {
            assert_eq!((word.encode(), StreamWord::decode(bytes)), (bytes, Some(word)));
        }
        assert_eq!(StreamWord::decode([0, 0x10, 0, 1]), None);
        assert_eq!(StreamWord::decode([0xff, 0xff, 0, 0]), None);
    }
}
