//! The search of one file: finds its matching lines, numbers them, and adds their context.

use std::{collections::VecDeque, io};

use bytes::Bytes;
use encoding_rs::{Encoding, UTF_8};
use grep_matcher::{LineTerminator, Match, Matcher};
use grep_regex::RegexMatcher;
use grep_searcher::{Searcher, SearcherBuilder, Sink, SinkMatch};
use transom_spec::{limits, wire::search::Line};

use super::{
    excerpt,
    selection::Selection,
    text::{Text, TextCutter},
};
use crate::line_feeds::LineFeed;

/// Is given a file's bytes from its start. It does no I/O.
pub struct Scan<'a> {
    /// The matching lines so far, wanted or not.
    pub total: u64,
    matcher: &'a RegexMatcher,
    cutter: TextCutter,
    selection: Selection,
    /// The number of the line that comes next.
    line: u64,
    context: usize,
    /// The last lines that didn't match, in case the next one does.
    recent: VecDeque<Line>,
    /// How many more lines are context of the last match.
    context_due: usize,
}

impl<'a> Scan<'a> {
    pub fn new(
        matcher: &'a RegexMatcher,
        encoding: &'static Encoding,
        selection: Selection,
        context: Option<u32>,
    ) -> Self {
        let context = context.unwrap_or(0).min(limits::SEARCH_CONTEXT) as usize;
        let (cutter, recent) = (TextCutter::new(encoding), VecDeque::new());
        Self { total: 0, matcher, cutter, selection, line: 1, context, recent, context_due: 0 }
    }

    /// Searches the next block, and gives the lines that can be sent.
    pub fn push(&mut self, block: Bytes) -> io::Result<Vec<Line>> {
        self.cutter.push(block);
        self.search_held(false)?;
        Ok(self.selection.take_settled(self.line))
    }

    /// Gives the lines that were held back until the end. If the file `may_grow`, a last line
    /// without a line feed isn't searched yet.
    pub fn reach_end(&mut self, may_grow: bool) -> io::Result<Vec<Line>> {
        self.search_held(!may_grow)?;
        Ok(self.selection.take_all())
    }

    fn search_held(&mut self, has_ended: bool) -> io::Result<()> {
        // Line numbers and context reach across blocks, so they aren't left to the searcher.
        let mut builder = SearcherBuilder::new();
        builder.line_terminator(LineTerminator::crlf()).line_number(false).bom_sniffing(false);
        let mut searcher = None;
        while let Some(text) = self.cutter.next_text(has_ended) {
            let matcher = self.matcher;
            let mut pass = Pass { scan: self, text: &text, searched: 0 };
            let searcher = searcher.get_or_insert_with(|| builder.build());
            searcher.search_slice(matcher, &text.bytes, &mut pass)?;
            pass.skip_to(text.bytes.len());
        }
        Ok(())
    }
}

/// The part of a scan that goes through one text.
struct Pass<'p, 'a> {
    scan: &'p mut Scan<'a>,
    text: &'p Text,
    /// The offset in the text up to which its lines have been dealt with.
    searched: usize,
}

impl Sink for Pass<'_, '_> {
    type Error = io::Error;

    fn matched(&mut self, _: &Searcher, found: &SinkMatch<'_>) -> io::Result<bool> {
        let (start, line) = (found.absolute_byte_offset() as usize, found.bytes());
        self.skip_to(start);
        let is_wanted = self.scan.selection.wants(self.scan.line);
        if is_wanted || self.text.later_piece.is_some() {
            let Some(first) = self.first_match(line) else { return Ok(true) };
            if is_wanted {
                self.select(line, first);
            }
        }
        let scan = &mut *self.scan;
        scan.recent.clear();
        scan.context_due = if is_wanted { scan.context } else { 0 };
        scan.total += 1;
        scan.line += u64::from(line.ends_with(b"\n"));
        self.searched = start + line.len();
        Ok(true)
    }
}

impl Pass<'_, '_> {
    /// In a later piece, what lies wholly in the overlap has been found already.
    fn first_match(&self, line: &[u8]) -> Option<Match> {
        let line = excerpt::without_line_end(line);
        let mut first = None;
        let _ = self.scan.matcher.find_iter(line, |found| {
            let is_new = self.text.later_piece.is_none_or(|piece| found.end() > piece.overlap);
            first = is_new.then_some(found);
            !is_new
        });
        first
    }

    fn select(&mut self, line: &[u8], first: Match) {
        let found =
            self.numbered(self.scan.line, excerpt::matching(line, first, self.scan.matcher));
        let found = Line { index: Some(self.scan.total), ..found };
        let lines = self.scan.recent.drain(..).chain([found]).collect();
        self.scan.selection.add_match(lines);
    }

    /// Passes the lines up to `end`, which don't match.
    fn skip_to(&mut self, end: usize) {
        let gap = &self.text.bytes[std::mem::replace(&mut self.searched, end)..end];
        let first_line = self.scan.line;
        self.scan.line += LineFeed::of(UTF_8).count(gap);
        // A later piece is no context: its line has been given already.
        if self.scan.context == 0 || self.text.later_piece.is_some() {
            return;
        }
        let mut lines = gap.split_inclusive(|&byte| byte == b'\n');
        let due = self.scan.context_due;
        for (number, line) in (first_line..).zip(lines.by_ref().take(due)) {
            let line = self.numbered(number, excerpt::context(line));
            self.scan.selection.add_context(line);
            self.scan.context_due -= 1;
        }
        let last_line = self.scan.line - u64::from(gap.ends_with(b"\n"));
        let last: Vec<_> = (0..=last_line).rev().zip(lines.rev().take(self.scan.context)).collect();
        for (number, line) in last.into_iter().rev() {
            let line = self.numbered(number, excerpt::context(line));
            if self.scan.recent.len() == self.scan.context {
                self.scan.recent.pop_front();
            }
            self.scan.recent.push_back(line);
        }
    }

    fn numbered(&self, line: u64, excerpt: Line) -> Line {
        let offset = self.text.later_piece.map(|piece| piece.offset);
        Line { line, offset, is_cut: excerpt.is_cut || self.text.is_cut, ..excerpt }
    }
}
