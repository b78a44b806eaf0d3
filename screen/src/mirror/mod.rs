//! Shows a session in a terminal that is someone's own: each line enters its scrollback once, and
//! it is never reset.
//!
//! While the session has that terminal's size, output is *passed through*, as it would reach the
//! bare terminal. When another viewer takes the size, or a snapshot replaces some output, that is
//! no longer possible. The mirror then *paints*: from a replica of the session it adds the lines
//! that the scrollback lacks, wrapped at the terminal's own width, and redraws the visible rows. As
//! soon as it can, it goes back to passing through.

mod alignment;
mod cursor_query;
mod frame;
mod keyboard;
mod landmarks;
mod painting;
mod shown;
mod wipes;

use std::collections::VecDeque;
use std::mem;
use std::time::Instant;

use transom_spec::{
    Size,
    wire::terminal::{Position, Profile},
};

use crate::scanner::Token;
use crate::terminal::{Terminal, split_osc};
use crate::{Effects, Screen, usable};
use alignment::Alignment;
use cursor_query::CursorQuery;
use keyboard::KeyboardMode;
use painting::Painting;

/// The lines of history that the replica keeps once the terminal has them. They are enough for any
/// resize, and to recognise the terminal's newest lines.
const KEPT_LINES: usize = 1000;

/// Turns what an attachment delivers into output for the user's terminal. It does no I/O, and is
/// told the time. After any call, write what [`Self::take_output`] gives.
pub struct Mirror {
    replica: Screen,
    /// A snapshot that is still arriving, and whether it leaves history out.
    incoming: Option<(Screen, bool)>,
    /// The sizes that the terminal has had and the session has yet to reach, and its present one.
    own_sizes: VecDeque<Size>,
    state: State,
    keyboard: KeyboardMode,
    /// `None` for a terminal that answers no queries.
    cursor_query: Option<CursorQuery>,
    effects: Effects,
}

enum State {
    Passing(Alignment),
    Painting(Box<Painting>),
}

impl Mirror {
    /// For a terminal of this size, whose cursor is at the start of an empty row, and a session
    /// that is still blank and as large.
    pub fn new(size: Size) -> Self {
        let mut replica = Screen::replica(size);
        replica.terminal.primary_mut().history.limit = KEPT_LINES;
        Self {
            own_sizes: [replica.size].into(),
            replica,
            incoming: None,
            state: State::Passing(Alignment::default()),
            keyboard: KeyboardMode::default(),
            cursor_query: None,
            effects: Effects::default(),
        }
    }

    /// The terminal has answered questions about itself, so it may be asked more.
    pub fn describe(&mut self, profile: &Profile) {
        self.cursor_query.get_or_insert_default();
        self.keyboard.is_supported = profile.kitty_keyboard;
        if matches!(self.state, State::Passing(_)) {
            self.keyboard.set(self.replica.terminal.keyboard.flags(), &mut self.effects.output);
        }
    }

    /// What is to be written to the terminal. It ends with a whole sequence.
    pub fn take_output(&mut self) -> Vec<u8> {
        mem::take(&mut self.effects).output
    }

    /// Takes the session's output, or part of a snapshot.
    pub fn feed(&mut self, bytes: &[u8], now: Instant) {
        let Self { replica, keyboard, effects, .. } = self;
        match (&mut self.incoming, &mut self.state) {
            (Some((snapshot, _)), _) => snapshot.feed(bytes, &mut Effects::default()),
            (None, State::Passing(alignment)) => replica.run(effects, |scanner, terminal| {
                scanner.scan(bytes, |token| match token {
                    Token::Ascii(_) | Token::Char(_) => terminal.apply(token),
                    _ => {
                        alignment.prepare_for(&token, terminal);
                        keyboard.apply(token, terminal);
                    }
                });
            }),
            (None, State::Painting(painting)) => {
                let top = replica.terminal.primary().top();
                replica.run(effects, |scanner, terminal| {
                    scanner.scan(bytes, |token| apply_unseen(token, terminal, painting, now));
                });
                painting.note_change(now);
                if replica.terminal.primary().top() > top {
                    painting.note_scroll(now);
                }
            }
        }
    }

    /// A snapshot begins, which leaves out `omitted_lines` of history. If there are any, one that
    /// has them is expected later.
    pub fn begin_snapshot(&mut self, size: Size, omitted_lines: usize) {
        self.incoming = Some((Screen::replica(size), omitted_lines > 0));
    }

    /// The snapshot is complete.
    pub fn end_snapshot(&mut self, now: Instant) {
        let Some((snapshot, is_partial)) = self.incoming.take() else { return };
        self.start_painting(now);
        let old = mem::replace(&mut self.replica, snapshot);
        self.own_sizes.drain(..self.own_sizes.len() - 1);
        if let State::Painting(painting) = &mut self.state {
            painting.note_snapshot(&old.terminal, &self.replica.terminal, is_partial);
        }
    }

    /// Later output was written at this size.
    pub fn session_resized(&mut self, size: Size, now: Instant) {
        let own = self.own_sizes.iter().position(|&own| own == size);
        self.own_sizes.drain(..own.unwrap_or(0));
        if size == self.replica.size {
            return;
        }
        if own.is_some() && matches!(self.state, State::Passing(_)) {
            return self.follow_terminal(size, now);
        }
        self.start_painting(now);
        if let State::Painting(painting) = &mut self.state {
            painting.note_resize(now);
        }
        self.replica.resize(size);
    }

    /// The terminal has a new size, which the session is being asked to take.
    pub fn terminal_resized(&mut self, size: Size, now: Instant) {
        let size = usable(size);
        if self.size() != size {
            self.own_sizes.push_back(size);
            if let State::Painting(painting) = &mut self.state {
                let rows = painting.note_rewrap(&self.replica.terminal, size, now);
                self.ask_for_cursor(rows, now);
            }
        }
    }

    /// Whether the terminal owes an answer for [`Self::cursor_reported`].
    pub fn expects_cursor(&self) -> bool {
        self.cursor_query.as_ref().is_some_and(CursorQuery::is_open)
    }

    /// The terminal has reported that its cursor is in this row, counted from 0.
    pub fn cursor_reported(&mut self, row: usize) {
        let Some(top) = self.cursor_query.as_mut().and_then(|query| query.answer(row)) else {
            return;
        };
        match &mut self.state {
            State::Passing(alignment) => alignment.note_pushed(top),
            State::Painting(painting) => painting.note_pushed(&self.replica.terminal, top),
        }
    }

    /// Call before something else draws on the terminal, and leaves the cursor where it was.
    pub fn invalidate(&mut self, now: Instant) {
        self.start_painting(now);
        if let State::Painting(painting) = &mut self.state {
            painting.forget_frame();
        }
    }

    /// The terminal was restored and used by others. Its cursor is at the start of an empty row.
    pub fn start_again(&mut self, now: Instant) {
        self.keyboard.forget();
        self.replica.terminal.primary_mut().history.limit = usize::MAX;
        self.state = State::Painting(Painting::afresh(&self.replica.terminal, now).into());
    }

    /// When [`Self::paint`] should be called next.
    pub fn paint_at(&self) -> Option<Instant> {
        let State::Painting(painting) = &self.state else { return None };
        let due = painting.due(&self.replica.terminal, self.size())?;
        Some(
            self.cursor_query
                .as_ref()
                .and_then(CursorQuery::deadline)
                .map_or(due, |at| at.max(due)),
        )
    }

    /// Brings the terminal up to date.
    pub fn paint(&mut self, now: Instant) {
        self.paint_frame(now, false);
    }

    /// Paints for the last time, with everything that was held back.
    pub fn finish(&mut self, now: Instant) {
        self.paint_frame(now, true);
    }

    fn paint_frame(&mut self, now: Instant, is_last: bool) {
        let size = self.size();
        let State::Painting(painting) = &mut self.state else { return };
        self.cursor_query.iter_mut().for_each(CursorQuery::abandon);
        let (terminal, out) = (&mut self.replica.terminal, &mut self.effects.output);
        if let Some(alignment) =
            painting.paint(terminal, &mut self.keyboard, size, now, is_last, out)
        {
            terminal.primary_mut().history.limit = KEPT_LINES;
            self.state = State::Passing(alignment);
        }
    }

    fn start_painting(&mut self, now: Instant) {
        // The terminal may have been resized, and the session not yet.
        if self.replica.size != self.size() {
            self.follow_terminal(self.size(), now);
        }
        match &mut self.state {
            State::Painting(painting) => painting.note_change(now),
            State::Passing(alignment) => {
                let (terminal, out) = (&mut self.replica.terminal, &mut self.effects.output);
                terminal.primary_mut().history.limit = usize::MAX;
                self.state =
                    State::Painting(Painting::take_over(terminal, alignment, now, out).into());
            }
        }
    }

    /// While output is passed through, the terminal rewraps its lines by itself, as it would without
    /// Transom. This makes the replica do the same.
    fn follow_terminal(&mut self, size: Size, now: Instant) {
        let State::Passing(alignment) = &mut self.state else { return };
        alignment.note_rewrap();
        self.replica.resize(size);
        let primary = self.replica.terminal.primary();
        self.ask_for_cursor(primary.row_starts().take(primary.y + 1).collect(), now);
    }

    fn ask_for_cursor(&mut self, rows: Vec<Position>, now: Instant) {
        if let Some(query) =
            self.cursor_query.as_mut().filter(|_| !self.replica.terminal.is_alternate)
        {
            query.ask(rows, now, &mut self.effects.output);
        }
    }

    fn size(&self) -> Size {
        self.own_sizes.back().copied().unwrap_or_default()
    }
}

/// Applies a token while the terminal is painted, and so gets none of the output as it is.
fn apply_unseen(token: Token, terminal: &mut Terminal, painting: &mut Painting, now: Instant) {
    let counts = |it: &Terminal| (it.primary().wipes, it.primary().history.clears);
    let (length, is_passed) = (terminal.output().len(), is_for_the_user(&token));
    let (wipes, clears) = counts(terminal);
    terminal.apply(token);
    terminal.output().truncate(if is_passed { usize::MAX } else { length });
    if counts(terminal) != (wipes, clears) {
        painting.note_wipe(terminal, counts(terminal).1 != clears, now);
    }
}

/// Whether a token does something that no painting could: a bell, a notification, a clipboard
/// write, or a report of the directory.
fn is_for_the_user(token: &Token) -> bool {
    match token {
        Token::Control(byte) => *byte == 0x07,
        Token::Osc(osc) => matches!(split_osc(osc.body), Some((7 | 9 | 52 | 99 | 777, _))),
        _ => false,
    }
}
