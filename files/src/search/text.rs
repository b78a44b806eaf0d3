//! Makes a file's bytes into the text that a reader sees: whole lines, in UTF-8, without a byte
//! order mark or escape sequences.

use std::{borrow::Cow, sync::LazyLock};

use bytes::{Bytes, BytesMut};
use encoding_rs::{Encoding, UTF_8};
use regex::bytes::Regex;
use transom_spec::limits;

use crate::line_feeds::LineFeed;

/// How much the pieces of a long line overlap. It is more than a literal pattern has in any
/// encoding, so no match of one is lost at a cut.
const OVERLAP: usize = 4 * limits::SEARCH_PATTERN;

/// Control sequences, operating system commands, and the short escapes.
static ESCAPES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-Z\\^-~])")
        .expect("the pattern is valid")
});

/// Some whole lines, or one piece of a very long line.
pub struct Text {
    pub bytes: Bytes,
    /// Set if it goes on with a line whose start came earlier.
    pub later_piece: Option<LaterPiece>,
    /// Whether another piece follows.
    pub is_cut: bool,
}

#[derive(Clone, Copy)]
pub struct LaterPiece {
    /// Where it starts in the file.
    pub offset: u64,
    /// How many of its first bytes the piece before had too.
    pub overlap: usize,
}

/// Is given a file's bytes from its start, and gives them back as [`Text`].
pub struct TextCutter {
    encoding: &'static Encoding,
    line_feed: LineFeed,
    /// The start of a line that reaches into `block`, or beyond it.
    held: BytesMut,
    block: Bytes,
    /// Where `held` starts in the file.
    offset: u64,
    later_piece: Option<LaterPiece>,
}

impl TextCutter {
    pub fn new(encoding: &'static Encoding) -> Self {
        let line_feed = LineFeed::of(encoding);
        let (held, block) = Default::default();
        Self { encoding, line_feed, held, block, offset: 0, later_piece: None }
    }

    /// Call only when [`Self::next_text`] has nothing more.
    pub fn push(&mut self, block: Bytes) {
        self.block = block;
    }

    /// The next text that is complete. If the file `has_ended`, a line needs no line feed for that.
    pub fn next_text(&mut self, has_ended: bool) -> Option<Text> {
        // Most lines lie within one block, and are searched there without a copy.
        let last_end = self.line_feed.ends(&self.block).next_back();
        if let Some(end) = last_end.filter(|_| self.held.is_empty()) {
            let raw = self.block.split_to(end);
            return Some(self.whole_lines(raw));
        }
        let is_aligned = self.held.len().is_multiple_of(self.line_feed.unit());
        let rest_of_line = self.line_feed.ends(&self.block).next().filter(|_| is_aligned);
        self.held.extend_from_slice(&self.block.split_to(rest_of_line.unwrap_or(self.block.len())));

        let first_end = self.line_feed.ends(&self.held).next();
        if first_end.unwrap_or(self.held.len()) > limits::SEARCH_PIECE {
            return Some(self.cut_piece());
        }
        let end = match self.later_piece {
            Some(_) => first_end,
            None => self.line_feed.ends(&self.held).next_back(),
        };
        let end = end.or((has_ended && !self.held.is_empty()).then_some(self.held.len()))?;
        let raw = self.held.split_to(end).freeze();
        Some(self.whole_lines(raw))
    }

    fn whole_lines(&mut self, raw: Bytes) -> Text {
        let length = raw.len() as u64;
        let bytes = self.clean(raw);
        self.offset += length;
        Text { bytes, later_piece: self.later_piece.take(), is_cut: false }
    }

    fn cut_piece(&mut self) -> Text {
        let end = self.character_start(limits::SEARCH_PIECE);
        let next = self.character_start(end - OVERLAP);
        let piece = Bytes::copy_from_slice(&self.held[..end]);
        let bytes = self.clean(piece.clone());
        drop(self.held.split_to(next));
        self.offset += next as u64;
        let overlap = self.clean(piece.slice(next..)).len();
        let later_piece = self.later_piece.replace(LaterPiece { offset: self.offset, overlap });
        Text { bytes, later_piece, is_cut: true }
    }

    /// In other encodings a cut may spoil a character, but the overlap has it whole.
    fn character_start(&self, at: usize) -> usize {
        if self.encoding == UTF_8 { character_start(&self.held, at) } else { at }
    }

    /// `raw` starts at `self.offset`.
    fn clean(&self, raw: Bytes) -> Bytes {
        let mark = Encoding::for_bom(&raw).filter(|it| self.offset == 0 && it.0 == self.encoding);
        let mut bytes = raw.slice(mark.map_or(0, |(_, length)| length)..);
        // The searcher takes UTF-8 with stray bytes in it, so that needs no pass of its own.
        if self.encoding != UTF_8
            && let (Cow::Owned(decoded), _) = self.encoding.decode_without_bom_handling(&bytes)
        {
            bytes = decoded.into();
        }
        match ESCAPES.replace_all(&bytes, &[]) {
            Cow::Owned(plain) => plain.into(),
            Cow::Borrowed(_) => bytes,
        }
    }
}

/// The start of the UTF-8 character that has the byte `at`.
pub fn character_start(text: &[u8], at: usize) -> usize {
    let is_start = |&at: &usize| text.get(at).is_none_or(|byte| byte & 0xc0 != 0x80);
    (at.saturating_sub(3)..=at).rev().find(is_start).unwrap_or(at)
}
