//! The kitty keyboard protocol: the flags that a program has asked for.
//!
//! Viewers are told only the flags that apply, so a snapshot needs no stack.

use std::collections::VecDeque;

use super::{Terminal, write_keyboard};
use crate::csi::Csi;
use crate::limits::KEYBOARD_STACK;

/// The five flags that the protocol defines.
const ALL_FLAGS: u16 = 0b11111;

#[derive(Default)]
pub struct Keyboard {
    /// For the primary and the alternate screen. The flags at the front apply.
    stacks: [VecDeque<u16>; 2],
    /// The flags that viewers have been told.
    flags: u16,
}

impl Keyboard {
    pub fn flags(&self) -> u16 {
        self.flags
    }

    /// Flags that stay whichever screen is showing.
    pub fn fixed_at(flags: u16) -> Self {
        let flags = flags & ALL_FLAGS;
        Self { stacks: [[flags].into(), [flags].into()], flags }
    }
}

impl Terminal {
    pub(super) fn kitty_keyboard(&mut self, csi: &Csi) {
        let stack = &mut self.keyboard.stacks[usize::from(self.is_alternate)];
        let (old, given) = (self.keyboard.flags, csi.value(0) & ALL_FLAGS);
        match (csi.prefix, csi.count(1)) {
            (b'>', _) => {
                stack.truncate(KEYBOARD_STACK - 1);
                stack.push_front(given);
            }
            (b'<', _) => drop(stack.drain(..csi.count(0).min(stack.len()))),
            (b'=', how @ 1..=3) => {
                stack.pop_front();
                stack.push_front([given, old | given, old & !given][how - 1]);
            }
            // Silence is how a terminal says that it lacks the protocol.
            (b'?', _) if self.profile.kitty_keyboard => {
                put!(&mut self.effects.replies, "\x1b[?{old}u");
            }
            _ => {}
        }
        self.send_keyboard();
    }

    /// Tells viewers the flags of the screen that is showing, if they have changed.
    pub(super) fn send_keyboard(&mut self) {
        let flags =
            self.keyboard.stacks[usize::from(self.is_alternate)].front().map_or(0, |it| *it);
        if std::mem::replace(&mut self.keyboard.flags, flags) != flags {
            write_keyboard(flags, &mut self.effects.output);
        }
    }
}
