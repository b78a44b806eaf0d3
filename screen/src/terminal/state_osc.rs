//! Transom's own OSC, which tells viewers the numbers of lines and the keyboard's flags.

use transom_spec::wire::terminal::{Position, STATE_OSC};

use super::{Terminal, keyboard::Keyboard};
use crate::history::Lines;

pub fn write_top(Position { line, column }: Position, out: &mut Vec<u8>) {
    put!(out, "\x1b]{STATE_OSC};top={line},{column}\x1b\\");
}

pub fn write_keyboard(flags: u16, out: &mut Vec<u8>) {
    put!(out, "\x1b]{STATE_OSC};keyboard={flags}\x1b\\");
}

impl Terminal {
    /// Call when the history of the screen that is showing has been cleared.
    pub(super) fn send_top(&mut self) {
        if !self.is_alternate && !self.is_replica {
            write_top(self.active.top(), &mut self.effects.output);
        }
    }

    /// Only a replica obeys it. A program could otherwise confuse every viewer.
    pub(super) fn take_state(&mut self, text: &str) {
        match text.split_once('=').filter(|_| self.is_replica) {
            Some(("keyboard", flags)) => {
                self.keyboard = Keyboard::fixed_at(flags.parse().unwrap_or(0));
            }
            Some(("top", position)) if self.primary().history.is_empty() => {
                let Some(top) = parse_position(position) else { return };
                self.primary_mut().history.lines = Lines::starting_at(top);
                self.is_numbered = true;
            }
            _ => {}
        }
    }
}

fn parse_position(text: &str) -> Option<Position> {
    let (line, column) = text.split_once(',')?;
    // Half of the range is left, so that counting on can't overflow.
    let number = |text: &str| text.parse::<i64>().ok()?.try_into().ok();
    Some(Position { line: number(line)?, column: number(column)? })
}
