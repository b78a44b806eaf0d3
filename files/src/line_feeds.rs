//! Finds the line feeds in text without decoding it.

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use memchr::memchr_iter;

/// The bytes of a line feed in some encoding. Text that is given to it must start at a code unit.
#[derive(Clone, Copy)]
pub struct LineFeed(&'static [u8]);

impl LineFeed {
    pub fn of(encoding: &'static Encoding) -> Self {
        // In all other encodings of the Encoding Standard, this byte is never part of a character.
        Self(match encoding {
            _ if encoding == UTF_16LE => b"\n\0",
            _ if encoding == UTF_16BE => b"\0\n",
            _ => b"\n",
        })
    }

    /// The size of a code unit.
    pub fn unit(self) -> usize {
        self.0.len()
    }

    /// The offset after each line feed in `text`.
    pub fn ends(self, text: &[u8]) -> impl DoubleEndedIterator<Item = usize> {
        memchr_iter(b'\n', text).filter_map(move |at| {
            let start = at - at % self.unit();
            // In UTF-16 the byte can be half of another character, or both halves of one.
            text[start..].starts_with(self.0).then_some(start + self.unit())
        })
    }

    pub fn count(self, text: &[u8]) -> u64 {
        // The first is many times as fast, since it doesn't visit each line.
        (if self.unit() == 1 { memchr_iter(b'\n', text).count() } else { self.ends(text).count() })
            as u64
    }
}
