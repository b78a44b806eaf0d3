//! Everything that can come from the user's side while attached: input and signals.

use std::io;

use nix::libc;
use tokio::{
    select,
    signal::unix::{Signal, SignalKind, signal},
};
use transom_spec::wire::{Exit, terminal::Profile};

use super::{
    detach_key::DetachKeyFilter,
    keyboard::{Keyboard, Typed},
    signals::EndingSignals,
};

/// Stdin and signals, as one stream of [`Action`]s.
pub struct UserInput {
    pub keyboard: Keyboard,
    has_ended: bool,
    /// Present only if stdin is a terminal: piped input has no detach key.
    pub keys: Option<DetachKeyFilter>,
    end_of_input: EndOfInput,
    is_mid_line: bool,
    wants_detach: bool,
    resized: Signal,
    suspended: Signal,
    ended: EndingSignals,
}

/// What the user did, or their terminal said.
pub enum Action {
    Input(Vec<u8>),
    Resize,
    Suspend,
    Leave(Outcome),
    /// The terminal has described itself.
    Profile(Profile),
    /// Its colours have changed.
    Scheme,
    /// It has told its cursor's row.
    Cursor(usize),
}

/// What the end of piped input means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EndOfInput {
    /// The program was started to read it, and should see it end.
    PassOn,
    Ignore,
}

/// How showing a session ended.
pub enum Outcome {
    Exited(Exit),
    Detached,
    Signalled(i32),
}

impl UserInput {
    pub fn listen(
        keyboard: Keyboard,
        is_terminal: bool,
        end_of_input: EndOfInput,
    ) -> io::Result<Self> {
        let listen = |number| signal(SignalKind::from_raw(number));
        Ok(Self {
            resized: listen(libc::SIGWINCH)?,
            suspended: listen(libc::SIGTSTP)?,
            ended: EndingSignals::listen()?,
            keyboard,
            has_ended: false,
            keys: is_terminal.then(DetachKeyFilter::default),
            end_of_input,
            is_mid_line: false,
            wants_detach: false,
        })
    }

    /// `None` unless the terminal has described itself.
    pub fn profile(&self) -> Option<Profile> {
        self.keyboard.profile()
    }

    /// Cancel-safe. Input is left unread unless `takes_input`.
    pub async fn next(&mut self, takes_input: bool, expects_cursor: bool) -> Action {
        while !self.wants_detach {
            let is_reading = takes_input && !self.has_ended;
            let typed = select! {
                typed = self.keyboard.next(expects_cursor), if is_reading => typed,
                _ = self.resized.recv() => return Action::Resize,
                _ = self.suspended.recv() => return Action::Suspend,
                number = self.ended.next() => return Action::Leave(Outcome::Signalled(number)),
            };
            let input = match typed {
                Typed::Keys(keys) => self.interpret(Some(keys)),
                Typed::End => self.interpret(None),
                Typed::Profile => return Action::Profile(self.profile().unwrap_or_default()),
                Typed::Scheme => return Action::Scheme,
                Typed::Cursor(row) => return Action::Cursor(row),
            };
            if !input.is_empty() {
                return Action::Input(input);
            }
        }
        Action::Leave(Outcome::Detached)
    }

    fn interpret(&mut self, typed: Option<Vec<u8>>) -> Vec<u8> {
        match (typed, &mut self.keys) {
            (Some(typed), Some(keys)) => {
                let (input, wants_detach) = keys.filter(&typed);
                self.wants_detach = wants_detach;
                input
            }
            (Some(piped), None) => {
                self.is_mid_line = !piped.ends_with(b"\n");
                piped
            }
            (None, keys) => {
                // A terminal's input ends only when the terminal has gone, so detach.
                (self.has_ended, self.wants_detach) = (true, keys.is_some());
                let is_passed_on = keys.is_none() && self.end_of_input == EndOfInput::PassOn;
                // In mid-line, a first Ctrl-D only ends the line.
                vec![0x04; if is_passed_on { 1 + usize::from(self.is_mid_line) } else { 0 }]
            }
        }
    }
}
