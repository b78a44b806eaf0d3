//! Learns the colours and the keyboard of the user's terminal before a session starts in it, since
//! programs ask for them at once.

use std::{
    env,
    io::{self, IsTerminal},
    time::Duration,
};

use nix::sys::termios::{
    LocalFlags, SetArg, SpecialCharacterIndices, Termios, tcgetattr, tcsetattr,
};
use tokio::time::timeout;
use transom_client::Connection;
use transom_spec::{
    record::Message,
    wire::{
        Envelope,
        terminal::{Profile, Request},
    },
};

use super::{keyboard::Keyboard, reports::queries};
use crate::cli::output;

/// A terminal on this computer answers within milliseconds. Later answers still count; they only
/// reach the session later.
const WAIT: Duration = Duration::from_millis(100);
const WAIT_OVER_SSH: Duration = Duration::from_secs(1);

/// The user's terminal, from the questions until the session is shown.
pub struct Probe {
    pub(super) keyboard: Keyboard,
    pub(super) settings: Option<SavedSettings>,
}

/// The terminal's settings as the user had them. Dropping it puts them back.
pub struct SavedSettings(pub Termios);

impl Probe {
    /// Asks only if both input and output are a terminal.
    pub async fn start() -> Self {
        let settings = tcgetattr(io::stdin()).ok().map(SavedSettings);
        let can_ask =
            io::stdout().is_terminal() && env::var_os("TERM").is_none_or(|it| it != "dumb");
        let has_asked = can_ask && settings.as_ref().is_some_and(|saved| ask(&saved.0));
        let mut keyboard = Keyboard::new(has_asked);
        if has_asked {
            let wait = if env::var_os("SSH_CONNECTION").is_some() { WAIT_OVER_SSH } else { WAIT };
            let _ = timeout(wait, keyboard.wait_for_profile()).await;
        }
        Self { keyboard, settings }
    }

    /// `None` unless the terminal has answered.
    pub fn profile(&self) -> Option<Profile> {
        self.keyboard.profile()
    }
}

impl SavedSettings {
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

/// The answers must not be echoed or wait for Enter. Ctrl-C goes on working while we connect.
fn ask(settings: &Termios) -> bool {
    let mut quiet = settings.clone();
    quiet.local_flags.remove(LocalFlags::ECHO | LocalFlags::ICANON);
    quiet.control_chars[SpecialCharacterIndices::VMIN as usize] = 1;
    quiet.control_chars[SpecialCharacterIndices::VTIME as usize] = 0;
    tcsetattr(io::stdin(), SetArg::TCSANOW, &quiet).is_ok()
        && output::write(&mut io::stdout(), queries().as_bytes()).is_ok()
}
