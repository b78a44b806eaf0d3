//! The user's own terminal while a session is shown in it. Dropping it puts the terminal back.

use std::{
    fs::File,
    io::{self, IsTerminal, Read},
    os::fd::AsFd,
    thread,
};

use anyhow::Result;
use nix::sys::{
    signal::{Signal, raise},
    termios::{SetArg, Termios, cfmakeraw, tcgetattr, tcsetattr},
};
use tokio::sync::mpsc;
use transom_screen::ModeTracker;
use transom_spec::text;

use crate::cli::output;

pub struct Console {
    /// Unbuffered, unlike `io::stdout`, which would split a write at its last newline.
    out: File,
    /// The terminal's settings before raw mode. Present if input is a terminal.
    cooked: Option<Termios>,
    /// The modes that the session has switched on, to be undone. Present if output is a terminal.
    modes: Option<ModeTracker>,
    is_title_borrowed: bool,
    is_mid_line: bool,
}

impl Console {
    pub fn open() -> Result<Self> {
        let console = Self {
            out: io::stdout().as_fd().try_clone_to_owned()?.into(),
            cooked: tcgetattr(io::stdin()).ok(),
            modes: io::stdout().is_terminal().then(ModeTracker::default),
            is_title_borrowed: false,
            is_mid_line: false,
        };
        console.make_raw().map(|()| console)
    }

    pub fn has_keyboard(&self) -> bool {
        self.cooked.is_some()
    }

    pub fn show(&mut self, output: &[u8]) -> Result<()> {
        if let Some(modes) = &mut self.modes {
            modes.feed(output);
        }
        self.is_mid_line = output.last().map_or(self.is_mid_line, |&last| last != b'\n');
        output::write(&mut self.out, output)
    }

    /// Shows a status in the window's title, where it disturbs nothing. `None` restores the title.
    pub fn set_status(&mut self, status: Option<&str>) {
        let was_borrowed = std::mem::replace(&mut self.is_title_borrowed, status.is_some());
        match status.map(text::printable) {
            Some(status) if self.modes.is_none() && !was_borrowed => output::warn(status),
            Some(status) if !was_borrowed => {
                self.control(&format!("\x1b[22;2t\x1b]2;transom: {status}\x07"))
            }
            None if was_borrowed => self.control("\x1b[23;2t"),
            _ => {}
        }
    }

    /// Writes over the top row, so the screen will need a snapshot.
    pub fn interrupt_with(&mut self, notice: &str) {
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
        self.make_raw()
    }

    /// Restores the terminal, and moves the cursor to a fresh line for a final message.
    pub fn leave_for_message(mut self) {
        self.restore();
        if self.is_mid_line {
            self.control("\r\n");
        }
    }

    fn make_raw(&self) -> Result<()> {
        if let Some(mut raw) = self.cooked.clone() {
            cfmakeraw(&mut raw);
            tcsetattr(io::stdin(), SetArg::TCSANOW, &raw)?;
        }
        Ok(())
    }

    fn restore(&mut self) {
        self.set_status(None);
        if let Some(modes) = self.modes.as_mut().map(std::mem::take) {
            let _ = output::write(&mut self.out, &modes.restore());
        }
        if let Some(cooked) = &self.cooked {
            let _ = tcsetattr(io::stdin(), SetArg::TCSANOW, cooked);
        }
    }

    fn control(&mut self, sequence: &str) {
        if self.modes.is_some() {
            let _ = output::write(&mut self.out, sequence.as_bytes());
        }
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        self.restore();
    }
}

/// What is typed, until input ends. A thread reads it, since making the descriptor non-blocking
/// would change it for the user's shell too.
pub fn typed() -> mpsc::Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel(1);
    thread::spawn(move || {
        let mut buffer = vec![0; 16 << 10];
        loop {
            match io::stdin().read(&mut buffer) {
                Ok(count @ 1..) if sender.blocking_send(buffer[..count].to_vec()).is_ok() => {}
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                _ => return,
            }
        }
    });
    receiver
}
