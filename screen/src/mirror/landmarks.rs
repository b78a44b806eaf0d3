//! Finds the place where a terminal's scrollback ends by its text, when line numbers don't tell.
//!
//! Coding agents draw their output again at every resize: some clear the history and print all of
//! it, and others erase the screen and print the last screenful. And a snapshot from an older
//! release has no line numbers.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use crate::history::BLANK;
use crate::text::{Line, Text};

/// As many lines as a screen can pull back from its history.
const REMEMBERED: u64 = transom_spec::limits::TERMINAL_SIDE as u64;
/// Fewer lines in a row may be the same by chance.
const CONVINCING: usize = 8;

/// Fingerprints of the lines on both sides of that place, oldest first. A blank line's is 0.
pub struct Landmarks {
    before: Vec<u64>,
    after: Vec<u64>,
}

impl Landmarks {
    /// For the place just above the line with this number.
    pub fn at(text: &Text, line: u64) -> Self {
        Self {
            before: fingerprints(text, line.saturating_sub(REMEMBERED)..line),
            after: fingerprints(text, line..line + CONVINCING as u64),
        }
    }

    /// Whether the same `count` lines come before both places, as far as they go back.
    pub fn follows_same(&self, other: &Self, count: usize) -> bool {
        self.before.iter().rev().zip(other.before.iter().rev()).take(count).all(|(a, b)| a == b)
    }

    /// Whether the same text comes after both places.
    pub fn precedes_same(&self, other: &Self) -> bool {
        self.after == other.after && has_text(&self.after)
    }

    /// The number of the line in `text` that follows the same lines. Of places that fit equally well
    /// it takes the first, since a repeated line does less harm than a lost one.
    pub fn find(&self, text: &Text) -> Option<u64> {
        let lines = fingerprints(text, 0..u64::MAX);
        let overlap = |end: usize| {
            let pairs = lines[..end].iter().rev().zip(self.before.iter().rev());
            let same = pairs.take_while(|(a, b)| a == b).count();
            let is_convincing = same >= CONVINCING.min(end).min(self.before.len());
            (is_convincing && has_text(&lines[end - same..end])).then_some((same, end))
        };
        let (_, end) = (1..=lines.len()).rev().filter_map(overlap).max_by_key(|&(same, _)| same)?;
        Some(text.start().line + end as u64)
    }
}

fn fingerprints(text: &Text, numbers: Range<u64>) -> Vec<u64> {
    let lines = text.lines(numbers.start).take_while(|line| line.start.line < numbers.end);
    lines.map(|line| fingerprint(&line)).collect()
}

/// A program may skip a cell one time, and print a space in it another.
fn fingerprint(line: &Line) -> u64 {
    let mut hasher = DefaultHasher::new();
    line.trimmed().replace(BLANK, " ").hash(&mut hasher);
    if line.trimmed().is_empty() { 0 } else { hasher.finish() }
}

fn has_text(fingerprints: &[u64]) -> bool {
    fingerprints.iter().any(|&line| line != 0)
}
