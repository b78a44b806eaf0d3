//! A user's terminal: a PTY with a command on it, and an emulator that shows what it wrote.

use std::{
    fs::File,
    io::{Read, Write},
    os::fd::OwnedFd,
    process::{Child, Command},
    sync::{Arc, Condvar, Mutex},
    thread,
    time::Duration,
};

use nix::{
    fcntl::{FcntlArg, FdFlag, fcntl},
    pty::{Winsize, openpty},
    sys::{
        signal::Signal,
        termios::{LocalFlags, tcgetattr},
    },
};
use transom_screen::{Effects, Screen};
use transom_spec::{Size, wire::terminal::Profile};

use super::{DEADLINE, eventually, signal, stdout_of};

pub struct Terminal {
    process: Child,
    master: File,
    slave: OwnedFd,
    display: Arc<(Mutex<Display>, Condvar)>,
}

struct Display {
    screen: Screen,
    written: Vec<u8>,
}

impl Terminal {
    /// Like a real terminal, it answers any query that reaches it.
    pub fn start(command: Command, cols: u16, rows: u16) -> Self {
        Self::open(command, cols, rows, Profile::default(), Duration::ZERO)
    }

    /// One of 80 by 24 whose answers take this long, as over a slow link.
    pub fn distant(command: Command, delay: Duration) -> Self {
        Self::open(command, 80, 24, Profile::default(), delay)
    }

    /// One of 80 by 24 with other colours, or with the kitty keyboard protocol.
    pub fn with_profile(mut command: Command, profile: Profile) -> Self {
        // Transom then waits longer for the answers, which a busy machine may delay.
        command.env("SSH_CONNECTION", "127.0.0.1 1 127.0.0.1 22");
        Self::open(command, 80, 24, profile, Duration::ZERO)
    }

    fn open(mut command: Command, cols: u16, rows: u16, profile: Profile, delay: Duration) -> Self {
        let size = Winsize { ws_col: cols, ws_row: rows, ws_xpixel: 0, ws_ypixel: 0 };
        let pty = openpty(&size, None).unwrap();
        for side in [&pty.master, &pty.slave] {
            fcntl(side, FcntlArg::F_SETFD(FdFlag::FD_CLOEXEC)).unwrap();
        }
        let side = || pty.slave.try_clone().unwrap();
        let process = command.stdin(side()).stdout(side()).stderr(side()).spawn().unwrap();
        let mut screen = Screen::new(Size { cols, rows }, 0);
        screen.set_profile(profile, &mut Effects::default());
        let display =
            Arc::new((Mutex::new(Display { screen, written: Vec::new() }), Condvar::new()));
        let master = File::from(pty.master);
        let (mut reader, shared) = (master.try_clone().unwrap(), display.clone());
        thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = reader.read(&mut buffer) {
                let (mut display, mut effects) = (shared.0.lock().unwrap(), Effects::default());
                display.screen.feed(&buffer[..count], &mut effects);
                display.written.extend(&buffer[..count]);
                thread::sleep(if effects.replies.is_empty() { Duration::ZERO } else { delay });
                let _ = reader.write_all(&effects.replies);
                shared.1.notify_all();
            }
        });
        Self { process, master, slave: pty.slave, display }
    }

    pub fn pid(&self) -> u64 {
        self.process.id().into()
    }

    pub fn type_in(&mut self, keys: &str) {
        self.master.write_all(keys.as_bytes()).unwrap();
    }

    /// Changes its colours, and reports that if it was asked to.
    pub fn set_profile(&mut self, profile: Profile) {
        let mut effects = Effects::default();
        self.display.0.lock().unwrap().screen.set_profile(profile, &mut effects);
        self.master.write_all(&effects.replies).unwrap();
    }

    /// What it would answer to a query now.
    pub fn answer(&self, query: &str) -> String {
        let mut effects = Effects::default();
        self.display.0.lock().unwrap().screen.feed(query.as_bytes(), &mut effects);
        String::from_utf8(effects.replies).unwrap()
    }

    pub fn resize(&mut self, cols: u16, rows: u16) {
        self.display.0.lock().unwrap().screen.resize(Size { cols, rows });
        let mut stty = Command::new("stty");
        stty.args(["cols", &cols.to_string(), "rows", &rows.to_string()]);
        stdout_of(stty.stdin(self.slave.try_clone().unwrap()).output().unwrap());
        // The PTY isn't the command's controlling terminal, so the kernel doesn't tell it.
        signal(self.pid(), Signal::SIGWINCH);
    }

    /// Waits until the screen shows `text`, and gives the screen.
    #[track_caller]
    pub fn wait_for(&self, text: &str) -> String {
        let shown = |display: &Display| display.screen.preview(500).join("\n");
        self.wait(text, shown)
    }

    /// Waits until `text` has been written, and gives all that was.
    #[track_caller]
    pub fn wait_for_written(&self, text: &str) -> String {
        self.wait(text, |display| String::from_utf8_lossy(&display.written).into_owned())
    }

    pub fn is_raw(&self) -> bool {
        !tcgetattr(&self.slave).unwrap().local_flags.contains(LocalFlags::ICANON)
    }

    #[track_caller]
    pub fn exit_code(&mut self) -> Option<i32> {
        eventually("the command's end", || self.process.try_wait().unwrap()).code()
    }

    #[track_caller]
    fn wait(&self, text: &str, look: impl Fn(&Display) -> String) -> String {
        let (display, changed) = &*self.display;
        let is_missing = |display: &mut Display| !look(display).contains(text);
        let seen = look(
            &changed.wait_timeout_while(display.lock().unwrap(), DEADLINE, is_missing).unwrap().0,
        );
        assert!(seen.contains(text), "no {text:?} in:\n{seen}");
        seen
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
