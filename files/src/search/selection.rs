//! Chooses which of a file's matching lines are sent, and holds them until then.

use std::collections::VecDeque;

use transom_spec::wire::search::Line;

/// Either the first matching lines after some line, or the last ones before some line.
#[derive(Clone)]
pub struct Selection {
    /// Only the lines between these two are wanted.
    after: u64,
    before: u64,
    limit: Limit,
    /// Each matching line with its context.
    held: VecDeque<Vec<Line>>,
}

#[derive(Clone, Copy)]
enum Limit {
    /// This many more are wanted. They can be sent at once.
    First(usize),
    /// The last this many are wanted, so they are held while later ones may push them out.
    Last(usize),
}

impl Selection {
    pub fn first(count: usize, after: u64) -> Self {
        Self { after, before: u64::MAX, limit: Limit::First(count), held: VecDeque::new() }
    }

    pub fn last(count: usize, before: u64) -> Self {
        Self { after: 0, before, limit: Limit::Last(count), held: VecDeque::new() }
    }

    /// Whether a match in this line would be wanted.
    pub fn wants(&self, line: u64) -> bool {
        let (Limit::First(count) | Limit::Last(count)) = self.limit;
        count > 0 && self.after < line && line < self.before
    }

    /// Adds a wanted matching line, which is the last of `lines`. The others are its context.
    pub fn add_match(&mut self, lines: Vec<Line>) {
        match &mut self.limit {
            Limit::First(count) => *count -= 1,
            Limit::Last(count) if self.held.len() == *count => drop(self.held.pop_front()),
            Limit::Last(_) => {}
        }
        self.held.push_back(lines);
    }

    /// Adds a line of context after the last match.
    pub fn add_context(&mut self, line: Line) {
        match self.held.back_mut() {
            Some(lines) => lines.push(line),
            None => self.held.push_back(vec![line]),
        }
    }

    /// The lines that can be sent, now that all before `next_line` has been searched.
    pub fn take_settled(&mut self, next_line: u64) -> Vec<Line> {
        match self.limit {
            Limit::Last(_) if next_line < self.before => Vec::new(),
            _ => self.held.drain(..).flatten().collect(),
        }
    }

    /// The lines that are held at the file's end. Every match that is appended later is wanted.
    pub fn take_all(&mut self) -> Vec<Line> {
        self.limit = Limit::First(usize::MAX);
        self.take_settled(u64::MAX)
    }
}
