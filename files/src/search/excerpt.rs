//! Cuts a line down to what is sent of it, and says where the matches lie in that.

use grep_matcher::Matcher;
use grep_regex::RegexMatcher;
use transom_spec::{limits::SEARCH_EXCERPT, wire::search::Line};

use super::text::character_start;

/// How much of a long line is sent before its first match.
const LEAD: usize = SEARCH_EXCERPT / 5;

/// A line of context, which is sent from its start. The caller fills in the number.
pub fn context(line: &[u8]) -> Line {
    cut(without_line_end(line), 0).0
}

/// A matching line. `first` is its first match.
pub fn matching(line: &[u8], first: grep_matcher::Match, matcher: &RegexMatcher) -> Line {
    let line = without_line_end(line);
    let start = match line.len() > SEARCH_EXCERPT {
        true => character_start(line, first.start().min(line.len()).saturating_sub(LEAD)),
        false => 0,
    };
    let (mut excerpt, end) = cut(line, start);
    let (mut byte, mut unit) = (start, 0);
    let mut unit_at = |at: usize| {
        let at = character_start(line, at).clamp(byte, end);
        unit += utf16_length(&line[std::mem::replace(&mut byte, at)..at]);
        unit
    };
    excerpt.matches.push([unit_at(first.start()), unit_at(first.end())]);
    // Each further match could otherwise cost a pass over all of a long line.
    let near = &line[..line.len().min(end + SEARCH_EXCERPT)];
    let _ = matcher.find_iter_at(near, first.end().min(near.len()), |found| {
        if found.start() < end && !found.is_empty() {
            excerpt.matches.push([unit_at(found.start()), unit_at(found.end())]);
        }
        found.end() < end
    });
    excerpt
}

pub fn without_line_end(line: &[u8]) -> &[u8] {
    line.strip_suffix(b"\n").map_or(line, |line| line.strip_suffix(b"\r").unwrap_or(line))
}

/// Also gives the byte at which the excerpt ends.
fn cut(line: &[u8], start: usize) -> (Line, usize) {
    let end = character_start(line, line.len().min(start + SEARCH_EXCERPT));
    let excerpt = Line {
        text: String::from_utf8_lossy(&line[start..end]).into_owned(),
        column: (start > 0).then(|| utf16_length(&line[..start])),
        is_cut: end < line.len(),
        ..Line::default()
    };
    (excerpt, end)
}

fn utf16_length(text: &[u8]) -> u32 {
    String::from_utf8_lossy(text).encode_utf16().count() as u32
}
