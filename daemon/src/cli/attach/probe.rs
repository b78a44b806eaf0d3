//! Learns the colours and the keyboard of the user's terminal before a session starts in it, since
//! programs ask for them at once.

use std::{
    env,
    io::{self, IsTerminal},
    process, thread,
    time::Duration,
};

use nix::{
    sys::termios::{LocalFlags, SetArg, SpecialCharacterIndices, Termios, tcgetattr, tcsetattr},
    unistd::{getpgrp, tcgetpgrp},
};
use tokio::{runtime, select, sync::oneshot, time::timeout};
use transom_client::Connection;
use transom_spec::{
    record::Message,
    wire::{
        Envelope,
        terminal::{Profile, Request},
    },
};

use super::{keyboard::Keyboard, reports::queries, signals::EndingSignals};
use crate::cli::output;

/// A terminal on this computer answers within milliseconds. Later answers still count; they only
/// reach the session later.
const WAIT: Duration = Duration::from_millis(100);
const WAIT_OVER_SSH: Duration = Duration::from_secs(1);

/// The user's terminal, from the questions until the session is shown.
pub struct Probe {
    pub(super) keyboard: Keyboard,
    /// Present if they have been changed for the questions.
    pub(super) settings: Option<SavedSettings>,
    /// Puts them back if a signal ends us before the session is shown.
    pub(super) guard: Option<oneshot::Sender<()>>,
}

/// The terminal's settings as the user had them. Dropping it puts them back.
pub struct SavedSettings(pub Termios);

impl Probe {
    /// Asks only if both input and output are a terminal, and we aren't a background job, which
    /// would be stopped for it before the session has started.
    pub async fn start() -> Self {
        let can_ask = io::stdout().is_terminal()
            && env::var_os("TERM").is_none_or(|it| it != "dumb")
            && !tcgetpgrp(io::stdin()).is_ok_and(|foreground| foreground != getpgrp());
        let settings = can_ask.then(SavedSettings::read).flatten();
        let guard = settings.as_ref().map(|saved| restore_at_signal(saved.0.clone()));
        let has_asked = settings.as_ref().is_some_and(|saved| ask(&saved.0));
        let mut keyboard = Keyboard::new(has_asked);
        if has_asked {
            let wait = if env::var_os("SSH_CONNECTION").is_some() { WAIT_OVER_SSH } else { WAIT };
            let _ = timeout(wait, keyboard.wait_for_profile()).await;
        }
        Self { keyboard, settings, guard }
    }

    /// For when there is no session to show after all.
    pub async fn abandon(mut self) {
        self.keyboard.let_answers_arrive().await;
    }

    /// `None` unless the terminal has answered.
    pub fn profile(&self) -> Option<Profile> {
        self.keyboard.profile()
    }
}

impl SavedSettings {
    /// `None` unless input is a terminal.
    pub fn read() -> Option<Self> {
        tcgetattr(io::stdin()).ok().map(Self)
    }

    pub fn restore(&self) {
        let _ = tcsetattr(io::stdin(), SetArg::TCSANOW, &self.0);
    }
}

impl Drop for SavedSettings {
    fn drop(&mut self) {
        self.restore();
    }
}

/// Tells the daemon of the terminal. An older daemon answers with an error, which nobody waits for.
pub fn describe(connection: &Connection, profile: Option<Profile>) {
    if let Some(profile) = profile {
        let request = Envelope::from(Request::DescribeTerminal(profile));
        connection.send_raw(Message::Json(request.encode().into()));
    }
}

/// Watches until the result is dropped. It has a thread of its own, since starting a session blocks
/// this one.
fn restore_at_signal(settings: Termios) -> oneshot::Sender<()> {
    let (guard, dropped) = oneshot::channel();
    let watch = async move {
        let mut signals = EndingSignals::listen()?;
        select! {
            _ = dropped => io::Result::Ok(()),
            number = signals.next() => {
                SavedSettings(settings).restore();
                process::exit(128 + number);
            }
        }
    };
    thread::spawn(|| runtime::Builder::new_current_thread().enable_io().build()?.block_on(watch));
    guard
}

/// The answers must not be echoed or wait for Enter. Ctrl-C goes on working while we connect.
fn ask(settings: &Termios) -> bool {
    let mut quiet = settings.clone();
    quiet.local_flags.remove(LocalFlags::ECHO | LocalFlags::ICANON);
    quiet.control_chars[SpecialCharacterIndices::VMIN as usize] = 1;
    quiet.control_chars[SpecialCharacterIndices::VTIME as usize] = 0;
    tcsetattr(io::stdin(), SetArg::TCSANOW, &quiet).is_ok()
        && output::write(&mut io::stdout(), queries().as_bytes()).is_ok()
}
