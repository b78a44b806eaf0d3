//! The user's own terminal while a session is shown in it. Dropping it puts the terminal back.

use std::{
    fs::File,
    io::{self, IsTerminal},
    os::fd::AsFd,
    time::Instant,
};

use anyhow::Result;
use nix::sys::{
    signal::{Signal, raise},
    termios::{SetArg, cfmakeraw, tcsetattr},
};
use transom_screen::{Mirror, ModeTracker};
use transom_spec::{Size, text, wire::terminal::Profile};

use super::{probe::SavedSettings, reports::queries};
use crate::cli::output;

/// Mode 2031 makes a terminal report when its colours change.
const SCHEME_REPORTS: [&str; 2] = ["\x1b[?2031h", "\x1b[?2031l"];

pub struct Console {
    /// Unbuffered, unlike `io::stdout`, which would split a write at its last newline.
    out: File,
    /// The terminal's settings before raw mode. Present if input is a terminal.
    cooked: Option<SavedSettings>,
    /// Present if output is a terminal. Anything else gets the output as it comes.
    mirror: Option<Mirror>,
    /// The modes that the session has switched on, to be undone.
    modes: ModeTracker,
    reports_scheme: bool,
    is_title_borrowed: bool,
    is_mid_line: bool,
}

impl Console {
    pub fn open(cooked: Option<SavedSettings>, size: Size) -> Result<Self> {
        let console = Self {
            out: io::stdout().as_fd().try_clone_to_owned()?.into(),
            cooked,
            mirror: io::stdout().is_terminal().then(|| Mirror::new(size)),
            modes: ModeTracker::default(),
            reports_scheme: false,
            is_title_borrowed: false,
            is_mid_line: false,
        };
        console.make_raw().map(|()| console)
    }

    /// Takes the session's output, or part of a snapshot.
    pub fn show(&mut self, output: &[u8]) -> Result<()> {
        match self.mirror {
            Some(_) => self.update(|mirror, now| mirror.feed(output, now)),
            None => self.write(output),
        }
    }

    /// Tells the mirror something, and writes what follows from it.
    pub fn update(&mut self, tell: impl FnOnce(&mut Mirror, Instant)) -> Result<()> {
        let Some(mirror) = &mut self.mirror else { return Ok(()) };
        tell(mirror, Instant::now());
        let output = mirror.take_output();
        self.modes.feed(&output);
        self.write(&output)
    }

    pub fn mirror(&self) -> Option<&Mirror> {
        self.mirror.as_ref()
    }

    /// The terminal has answered questions about itself.
    pub fn describe(&mut self, profile: &Profile) -> Result<()> {
        if !std::mem::replace(&mut self.reports_scheme, true) {
            self.control(SCHEME_REPORTS[0]);
        }
        self.update(|mirror, _| mirror.describe(profile))
    }

    /// Asks those questions again, if it answers them.
    pub fn ask_again(&mut self) {
        if self.reports_scheme {
            self.control(&queries());
        }
    }

    /// Shows a status in the window's title, where it disturbs nothing. `None` restores the title.
    pub fn set_status(&mut self, status: Option<&str>) {
        let was_borrowed = std::mem::replace(&mut self.is_title_borrowed, status.is_some());
        match status.map(text::printable) {
            Some(status) if self.mirror.is_none() && !was_borrowed => output::warn(status),
            Some(status) if !was_borrowed => {
                self.control(&format!("\x1b[22;2t\x1b]2;transom: {status}\x07"))
            }
            None if was_borrowed => self.control("\x1b[23;2t"),
            _ => {}
        }
    }

    /// Writes over the top row, until the next painting.
    pub fn interrupt_with(&mut self, notice: &str) {
        let _ = self.update(Mirror::invalidate);
        self.control(&format!("\x1b7\x1b[H\x1b[0;7m transom: {notice} \x1b[K\x1b8"));
    }

    /// Asks the terminal for a desktop notification.
    pub fn notify(&mut self, message: &str) {
        self.control(&format!("\x1b]9;Transom: {}\x07", text::printable(message)));
    }

    /// Stops this process, with the terminal as it was, until it is continued.
    pub fn suspend(&mut self) -> Result<()> {
        self.restore();
        raise(Signal::SIGSTOP)?;
        self.make_raw()?;
        if self.reports_scheme {
            self.control(SCHEME_REPORTS[0]);
        }
        self.update(Mirror::start_again)
    }

    /// Restores the terminal, and moves the cursor to a fresh line for a final message.
    pub fn leave_for_message(mut self) {
        self.restore();
        if self.is_mid_line {
            self.control("\r\n");
        }
        // Dropping must paint nothing more.
        self.mirror = None;
    }

    fn make_raw(&self) -> Result<()> {
        if let Some(mut raw) = self.cooked.as_ref().map(|saved| saved.0.clone()) {
            cfmakeraw(&mut raw);
            tcsetattr(io::stdin(), SetArg::TCSANOW, &raw)?;
        }
        Ok(())
    }

    fn restore(&mut self) {
        self.set_status(None);
        let _ = self.update(Mirror::finish);
        let undo = std::mem::take(&mut self.modes).restore();
        let _ = output::write(&mut self.out, &undo);
        if self.reports_scheme {
            self.control(SCHEME_REPORTS[1]);
        }
        self.cooked.iter().for_each(SavedSettings::restore);
    }

    fn write(&mut self, output: &[u8]) -> Result<()> {
        self.is_mid_line = output.last().map_or(self.is_mid_line, |&last| last != b'\n');
        output::write(&mut self.out, output)
    }

    fn control(&mut self, sequence: &str) {
        if self.mirror.is_some() {
            let _ = output::write(&mut self.out, sequence.as_bytes());
        }
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        self.restore();
    }
}
