//! Finds out which rows a terminal has pushed into its scrollback when it was resized.
//!
//! Terminals agree on how lines rewrap, but not on how many rows stay above the cursor. So the
//! terminal is asked for its cursor's row.

use std::time::{Duration, Instant};

use transom_spec::wire::terminal::Position;

/// How long painting waits for the answer.
const TIMEOUT: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct CursorQuery {
    unanswered: usize,
    /// When the last one was asked, and where the rows down to the cursor's started then.
    last: Option<(Instant, Vec<Position>)>,
}

impl CursorQuery {
    pub fn ask(&mut self, rows: Vec<Position>, now: Instant, out: &mut Vec<u8>) {
        put!(out, "\x1b[6n");
        self.unanswered += 1;
        self.last = Some((now, rows));
    }

    pub fn is_open(&self) -> bool {
        self.unanswered > 0
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.last.as_ref().map(|(asked_at, _)| *asked_at + TIMEOUT)
    }

    /// An answer that comes after a painting is of no use.
    pub fn abandon(&mut self) {
        self.last = None;
    }

    /// Takes an answer, and gives the first cell that is still on the screen if earlier ones have
    /// left it. While a window is dragged, only the last answer counts.
    pub fn answer(&mut self, row: usize) -> Option<Position> {
        self.unanswered = self.unanswered.saturating_sub(1);
        let (_, rows) = self.last.take_if(|_| self.unanswered == 0)?;
        rows.len().checked_sub(row + 1).filter(|&pushed| pushed > 0).map(|pushed| rows[pushed])
    }
}
