//! Shows a session in the user's terminal until it ends or they detach, through any outage.

mod console;
mod detach_key;
mod input;
mod keyboard;
mod position;
mod probe;
mod replay;
mod reports;
mod signals;
mod size;
mod view;

use std::{process::ExitCode, time::Duration};

use anyhow::Result;
use transom_client::{Backoff, Connection, ReconnectingChannel};
use transom_spec::wire::{Attached, ExitReason};

use self::{
    console::Console,
    input::{Outcome, UserInput},
    probe::SavedSettings,
    view::View,
};
pub use self::{
    input::EndOfInput,
    probe::{Probe, describe},
    size::{dimensions, own_size},
};
use super::{destination::Destination, output::warn, sessions::describe_exit};

const REDIAL: Backoff = Backoff::new(Duration::from_millis(100), Duration::from_secs(1));

/// Gives the program's exit status, or success after a detach.
pub async fn show(
    destination: &Destination,
    connection: Connection,
    attached: Attached,
    probe: Probe,
    end_of_input: EndOfInput,
) -> Result<ExitCode> {
    // Signals are caught before the terminal is changed, so that it is always put back.
    let settings = probe.settings.or_else(SavedSettings::read);
    let user = UserInput::listen(probe.keyboard, settings.is_some(), end_of_input)?;
    drop(probe.guard);
    let console = Console::open(settings, own_size().unwrap_or(attached.size))?;
    let mut view = View::new(attached, console, user)?;
    let channel = ReconnectingChannel::new(connection, REDIAL, || destination.dial_for_terminal());
    let outcome = view.run(channel).await;
    view.user.keyboard.let_answers_arrive().await;
    let (message, code) = match outcome? {
        Outcome::Signalled(number) => return Ok(ExitCode::from(128 + number as u8)),
        Outcome::Exited(exit) if exit.reason == ExitReason::Exited => return Ok(exit.code.into()),
        Outcome::Exited(exit) => {
            (format!("session {}: {}", view.id, describe_exit(exit)), exit.code)
        }
        Outcome::Detached => (format!("detached; session {} keeps running", view.id), 0),
    };
    view.console.leave_for_message();
    warn(message);
    if view.is_cut {
        warn(format_args!(
            "the program isn't reading, so up to {} bytes of input were dropped",
            view.unread
        ));
    } else if view.unread > 0 {
        warn(format_args!("the program has not yet read the last {} bytes of input", view.unread));
    }
    Ok(code.into())
}
