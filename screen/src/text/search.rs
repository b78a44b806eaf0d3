//! Finds literal text in a terminal's lines, whatever its letter case.

use regex::{Regex, RegexBuilder};
use transom_spec::limits::HISTORY_MATCHES;
use transom_spec::wire::terminal::{Match, Matches, Position, Search};

use super::{Line, Text};
use crate::cell::width;

impl Text<'_> {
    /// It counts first, and measures the columns of only those matches that it gives.
    pub fn search(&self, search: &Search) -> Matches {
        let Some(pattern) = pattern(&search.query) else { return Matches::default() };
        let bound = search.before.or(search.after);
        let is_early = |start: Position| match search.before {
            Some(before) => start < before,
            None => search.after.is_none_or(|after| start <= after),
        };

        // Each line that has a match, with the number of matches before it.
        let (mut lines, mut total, mut early) = (Vec::new(), 0, 0);
        for line in self.lines(0) {
            let count = pattern.find_iter(&line.text).count();
            if count > 0 {
                lines.push((line.start.line, total));
                total += count;
                early += match bound.is_some_and(|bound| bound.line == line.start.line) {
                    true => locate(&pattern, &line).take_while(|it| is_early(it.start)).count(),
                    false => count * usize::from(is_early(line.start)),
                };
            }
        }

        let wanted = match (search.before, search.after) {
            (None, Some(_)) => early..total.min(early + HISTORY_MATCHES),
            _ => early.saturating_sub(HISTORY_MATCHES)..early,
        };
        let mut matches = Vec::with_capacity(wanted.len());
        let first = lines.partition_point(|&(_, older)| older <= wanted.start).saturating_sub(1);
        for &(number, older) in lines[first..].iter().take_while(|(_, older)| *older < wanted.end) {
            let Some(line) = self.lines(number).next() else { continue };
            let found = locate(&pattern, &line).take(wanted.end - older);
            matches.extend(found.skip(wanted.start.saturating_sub(older)));
        }
        Matches { total: total as u64, older: wanted.start as u64, matches }
    }
}

/// A space also matches a cell that the program skipped, which looks the same.
fn pattern(query: &str) -> Option<Regex> {
    let pattern = regex::escape(query).replace(' ', r"[ \x00]");
    RegexBuilder::new(&pattern).case_insensitive(true).build().ok().filter(|_| !query.is_empty())
}

fn locate(pattern: &Regex, line: &Line) -> impl Iterator<Item = Match> {
    let cells = |text: &str| {
        text.chars().map(|c| if c.is_ascii() { 1 } else { width(c) as u64 }).sum::<u64>()
    };
    let (mut start, mut measured) = (line.start, 0);
    pattern.find_iter(&line.text).map(move |found| {
        start.column += cells(&line.text[measured..found.start()]);
        measured = found.start();
        Match { start, width: cells(found.as_str()) as u32 }
    })
}
