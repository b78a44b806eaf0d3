//! Decides what to paint and when, while output can't be passed through.

use std::time::{Duration, Instant};

use transom_spec::{Size, limits::HISTORY_BYTES, wire::terminal::Position};

use super::KEPT_LINES;
use super::alignment::Alignment;
use super::frame::{Drawn, Layout};
use super::keyboard::KeyboardMode;
use super::landmarks::Landmarks;
use super::shown::Shown;
use super::wipes::Wipes;
use crate::painter::Painter;
use crate::terminal::Terminal;
use crate::text::Text;

const FRAME_INTERVAL: Duration = Duration::from_millis(33);
/// A program that drew its output again for another viewer's size will do so for ours too. It gets
/// this long to begin, and three times as long in all. Passed through, that would wipe the user's
/// scrollback, or repeat lines in it.
const REPRINT_WAIT: Duration = Duration::from_secs(1);
/// It has finished when it has been quiet for this long.
const REPRINT_QUIET: Duration = Duration::from_millis(200);

pub struct Painting {
    /// The terminal has the text before this in its scrollback, or above our rows.
    top: Position,
    landmarks: Landmarks,
    /// The replica's count of clears when `top` was last known to be right. `None` if it has been
    /// replaced by one whose lines may have other numbers.
    clears: Option<u64>,
    wipes: Wipes,
    /// The replica lacks some history, which a later snapshot will bring.
    has_gap: bool,
    /// When the session's size last changed.
    resized_at: Option<Instant>,
    /// The size before held so briefly that the program may not yet have shown how it reacts.
    was_brief: bool,
    changed_at: Instant,
    painted_at: Option<Instant>,
    is_stale: bool,
    shown: Shown,
}

impl Painting {
    /// For a terminal that shows nothing of the session, and has its defaults.
    pub fn afresh(terminal: &Terminal, now: Instant) -> Self {
        Self::new(terminal, terminal.primary().top(), Shown::default(), now)
    }

    /// For a terminal that has had all output until now.
    pub fn take_over(
        terminal: &Terminal,
        alignment: &Alignment,
        now: Instant,
        out: &mut Vec<u8>,
    ) -> Self {
        let shown = Shown::after_passing(terminal, alignment, out);
        Self::new(terminal, shown.drawn.top, shown, now)
    }

    pub fn note_change(&mut self, now: Instant) {
        (self.changed_at, self.is_stale) = (now, true);
    }

    /// The program has erased the screen's top row, or with `clears_history` the history.
    pub fn note_wipe(&mut self, terminal: &Terminal, clears_history: bool, now: Instant) {
        let answers_resize = self.is_reprint_due(REPRINT_WAIT, now);
        self.wipes.note(terminal.primary().top(), clears_history, answers_resize);
    }

    /// Output has scrolled lines into the history.
    pub fn note_scroll(&mut self, now: Instant) {
        self.wipes.has_new_lines |= !self.is_reprint_due(3 * REPRINT_WAIT, now);
    }

    pub fn note_resize(&mut self, now: Instant) {
        self.was_brief = self.resized_at.replace(now).is_some_and(|at| now < at + REPRINT_WAIT);
    }

    pub fn note_snapshot(&mut self, old: &Terminal, new: &Terminal, is_partial: bool) {
        let history = &new.primary().history;
        // Numbers that have moved past ours may be those of the same lines, printed again.
        let is_continuous = new.is_numbered && (is_partial || history.lines.start() <= self.top);
        self.clears = Some(history.clears).filter(|_| is_continuous && !self.is_renumbered(old));
        (self.has_gap, self.resized_at, self.wipes.is_reprint) = (is_partial, None, false);
    }

    /// The terminal has been resized, and has rewrapped what was drawn. Gives where the rows down
    /// to the cursor's now start.
    pub fn note_rewrap(&mut self, terminal: &Terminal, size: Size, now: Instant) -> Vec<Position> {
        let Layout { mut starts, cursor, .. } =
            Layout::new(terminal, self.shown.drawn.top, size.cols.into());
        self.shown.move_to(Drawn { cursor_row: cursor, ..self.shown.drawn });
        self.note_pushed(terminal, starts[(cursor + 1).saturating_sub(size.rows.into())]);
        self.note_change(now);
        starts.truncate(cursor + 1);
        starts
    }

    /// The terminal has pushed what was drawn before `top` into its scrollback.
    pub fn note_pushed(&mut self, terminal: &Terminal, top: Position) {
        // If rows were left out, they are still owed, and the pushed ones must come again after them.
        if self.shown.drawn.top == self.top && top > self.top {
            (self.top, self.shown.drawn.top) = (top, top);
            self.landmarks = Landmarks::at(&whole_text(terminal), top.line);
        }
    }

    pub fn forget_frame(&mut self) {
        self.shown.forget_frame();
    }

    pub fn due(&self, terminal: &Terminal, size: Size) -> Option<Instant> {
        let next_frame = self.painted_at.map_or(self.changed_at, |at| at + FRAME_INTERVAL);
        let waits_for_reprint = has_size(terminal, size) && !self.has_gap;
        match self.is_stale {
            true => Some(next_frame),
            false => self.reprint_ends().filter(|_| waits_for_reprint),
        }
    }

    /// Paints a frame. If output can be passed through from here on, it gives how the rows lie.
    pub fn paint(
        &mut self,
        terminal: &mut Terminal,
        keyboard: &mut KeyboardMode,
        size: Size,
        now: Instant,
        is_last: bool,
        out: &mut Vec<u8>,
    ) -> Option<Alignment> {
        (self.painted_at, self.is_stale) = (Some(now), false);
        let is_own_size = has_size(terminal, size);
        let is_settled = self.reprint_ends().is_none_or(|at| is_own_size && at <= now);
        let adds_history = !self.has_gap && (is_settled || is_last || !self.wipes.is_reprint);
        if adds_history {
            self.top = self.first_new(terminal);
        }
        let from = if adds_history { self.top } else { terminal.primary().top() };
        let layout = Layout::new(terminal, from, size.cols.into());
        let most_rows = if is_last { usize::MAX } else { size.rows.into() };

        let mut painter = Painter::new(&terminal.extras, Vec::new());
        self.shown.draw(terminal, &layout, size, most_rows, keyboard, &mut painter);
        if adds_history {
            self.top = self.shown.drawn.next;
            self.landmarks = Landmarks::at(&whole_text(terminal), self.top.line);
            self.clears = Some(terminal.primary().history.clears);
            self.wipes.settle();
        }
        let alignment = (adds_history && is_own_size && is_settled)
            .then(|| self.shown.hand_back(terminal, &mut painter));
        if alignment.is_none() {
            self.shown.end_frame(terminal, &mut painter.out);
        }
        out.append(&mut painter.out);

        // The terminal's saved cursor is no longer the program's.
        terminal.saved.viewers_differ = true;
        if adds_history {
            let oldest = self.top.line.saturating_sub(KEPT_LINES as u64);
            terminal.primary_mut().history.lines.trim(oldest, HISTORY_BYTES);
        }
        alignment
    }

    fn new(terminal: &Terminal, top: Position, shown: Shown, now: Instant) -> Self {
        Self {
            top,
            landmarks: Landmarks::at(&whole_text(terminal), top.line),
            clears: Some(terminal.primary().history.clears),
            wipes: Wipes::default(),
            has_gap: false,
            resized_at: None,
            was_brief: false,
            changed_at: now,
            painted_at: None,
            is_stale: true,
            shown,
        }
    }

    fn is_renumbered(&self, terminal: &Terminal) -> bool {
        self.clears != Some(terminal.primary().history.clears)
    }

    fn is_reprint_due(&self, within: Duration, now: Instant) -> bool {
        self.resized_at.is_some_and(|at| now < at + within)
    }

    /// When the program will have drawn its output again for the last resize. `None` if it isn't
    /// one that does.
    fn reprint_ends(&self) -> Option<Instant> {
        let earliest = self.resized_at? + REPRINT_WAIT;
        match self.wipes.has_any {
            true => {
                Some((self.changed_at + REPRINT_QUIET).clamp(earliest, earliest + 2 * REPRINT_WAIT))
            }
            false => self.was_brief.then_some(earliest),
        }
    }

    /// The first cell that the terminal's scrollback lacks.
    fn first_new(&self, terminal: &Terminal) -> Position {
        let (text, screen) = (whole_text(terminal), terminal.primary().top());
        if self.wipes.starts_afresh {
            return text.start();
        }
        // If the screen begins as it did, whatever has scrolled off since was only drawn again.
        if self.wipes.is_reprint
            && !self.wipes.has_new_lines
            && Landmarks::at(&text, screen.line).precedes_same(&self.landmarks)
        {
            return screen;
        }
        let top = match self.is_renumbered(terminal) {
            true => self
                .landmarks
                .find(&text)
                .map_or(text.start(), |line| Position { line, ..self.top }),
            false => self.wipes.from.map_or(self.top, |wiped| wiped.min(self.top)),
        };
        // A taller screen has pulled lines back from the history, where the program can change them.
        let pulled = top.line.saturating_sub(screen.line) as usize;
        let is_intact = || {
            top <= terminal.primary().cursor_position()
                && Landmarks::at(&text, top.line).follows_same(&self.landmarks, pulled)
        };
        if top <= screen || is_intact() { top } else { screen }
    }
}

fn whole_text(terminal: &Terminal) -> Text<'_> {
    Text::of_primary(terminal, terminal.primary().rows())
}

fn has_size(terminal: &Terminal, size: Size) -> bool {
    (terminal.active.cols(), terminal.active.rows()) == (size.cols.into(), size.rows.into())
}
