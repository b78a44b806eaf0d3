//! Recognises the lines that a terminal's scrollback ends with, where their numbers can't be trusted.
//!
//! That is so when a program has cleared its history and printed it again, as coding agents do at
//! every resize, and when a snapshot comes from a release that doesn't number lines.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::history::BLANK;
use crate::text::{Line, Text};

/// As many as a screen can pull back from its history.
const LINES: u64 = transom_spec::limits::TERMINAL_SIDE as u64;
/// Fewer lines in a row may be the same by chance.
const CONVINCING: usize = 8;

/// Fingerprints of the newest lines in the scrollback, oldest first. A blank line's is 0.
#[derive(Default)]
pub struct Scrollback(Vec<u64>);

impl Scrollback {
    /// The scrollback of a terminal that has the lines before the number `end`.
    pub fn before(text: &Text, end: u64) -> Self {
        let lines = text.lines(end.saturating_sub(LINES)).take_while(|line| line.start.line < end);
        Self(lines.map(|line| fingerprint(&line)).collect())
    }

    /// Whether both end with the same `count` lines, as far as they go back.
    pub fn ends_like(&self, other: &Self, count: usize) -> bool {
        self.0.iter().rev().zip(other.0.iter().rev()).take(count).all(|(a, b)| a == b)
    }

    /// The number of the first line of `text` that follows these. Of places that fit equally well
    /// it takes the first, since a repeated line does less harm than a lost one.
    pub fn find_end(&self, text: &Text) -> Option<u64> {
        let lines: Vec<_> = text.lines(0).map(|line| fingerprint(&line)).collect();
        let overlap = |end: usize| {
            let pairs = lines[..end].iter().rev().zip(self.0.iter().rev());
            let same = pairs.take_while(|(a, b)| a == b).count();
            let is_whole = same >= CONVINCING.min(end).min(self.0.len());
            let has_text = lines[end - same..end].iter().any(|&line| line != 0);
            (is_whole && has_text).then_some((same, end))
        };
        let (_, end) = (1..=lines.len()).rev().filter_map(overlap).max_by_key(|&(same, _)| same)?;
        Some(text.start().line + end as u64)
    }
}

/// A program may skip a cell one time, and print a space in it another.
fn fingerprint(line: &Line) -> u64 {
    let mut hasher = DefaultHasher::new();
    line.trimmed().replace(BLANK, " ").hash(&mut hasher);
    if line.trimmed().is_empty() { 0 } else { hasher.finish() }
}
