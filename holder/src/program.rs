//! The program that a session runs: starting it on a PTY, reaping it, and ending it.

use std::{
    collections::HashSet,
    env,
    ffi::OsStr,
    fs, io,
    os::{
        fd::OwnedFd,
        unix::{ffi::OsStrExt, fs::MetadataExt, process::ExitStatusExt},
    },
    process::Command,
    time::Duration,
};

use nix::{
    errno::Errno,
    fcntl::{FcntlArg, FdFlag, OFlag, fcntl},
    pty::openpty,
    sys::{
        signal::{Signal, kill},
        termios::{InputFlags, SetArg, tcgetattr, tcsetattr},
    },
    unistd::{Pid, getpid},
};
use tokio::time::{Instant, sleep};
use transom_spec::{
    Size,
    start::Start,
    wire::{Exit, ExitReason},
};

use transom_platform as platform;

/// Between asking processes to end and killing them.
const GRACE: Duration = Duration::from_secs(2);
/// They aren't all our children, so no signal tells us when they have gone.
const LOOK_AGAIN: Duration = Duration::from_millis(40);

pub struct Program {
    pub pid: Pid,
    /// Held open so that the terminal lasts even while the program has it closed.
    pub terminal: OwnedFd,
}

/// What [`Program::reap`] found.
pub struct Reaped {
    pub exit: Option<Exit>,
    pub is_childless: bool,
}

impl Program {
    /// Starts it in the current directory. Also gives the PTY's master side, which doesn't block.
    pub fn start(start: &Start, size: Size) -> io::Result<(Self, OwnedFd)> {
        let pty = openpty(None, None).map_err(|error| match error {
            // The systems' own words for this speak of disks and devices.
            Errno::ENOSPC | Errno::EAGAIN | Errno::ENXIO => {
                io::Error::other("the system has no pseudo-terminal left; close some terminals")
            }
            other => other.into(),
        })?;
        for side in [&pty.master, &pty.slave] {
            fcntl(side, FcntlArg::F_SETFD(FdFlag::FD_CLOEXEC))?;
        }
        fcntl(&pty.master, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
        platform::set_terminal_size(&pty.slave, size)?;
        let mut modes = tcgetattr(&pty.slave)?;
        modes.input_flags |= InputFlags::IUTF8;
        tcsetattr(&pty.slave, SetArg::TCSANOW, &modes)?;

        let environment = start.environment.iter().flatten().filter_map(|entry| {
            let (name, value) = entry.split_at(entry.iter().position(|&byte| byte == b'=')?);
            Some((OsStr::from_bytes(name), OsStr::from_bytes(&value[1..])))
        });
        let mut command = Command::new(OsStr::from_bytes(&start.command));
        command
            .args(start.arguments.iter().map(|argument| OsStr::from_bytes(argument)))
            .env_clear()
            .envs(environment)
            .stdin(pty.slave.try_clone()?)
            .stdout(pty.slave.try_clone()?)
            .stderr(pty.slave.try_clone()?);
        correct_pwd(&mut command);
        let pid = platform::in_new_session(&mut command, true).spawn()?.id();
        Ok((Self { pid: Pid::from_raw(pid as i32), terminal: pty.slave }, pty.master))
    }

    /// Collects every child that has ended, adopted orphans too.
    pub fn reap(&self) -> Reaped {
        let mut exit = None;
        loop {
            match platform::reap_child() {
                Ok(Some((pid, status))) if pid == self.pid => {
                    let signal = status.signal().map(|number| number as u8);
                    let code = signal.map_or(status.code().unwrap_or(0) as u8, |n| 128 + n);
                    exit = Some(Exit { code, signal, reason: ExitReason::Exited });
                }
                Ok(Some(_)) => {}
                none_ended => return Reaped { exit, is_childless: none_ended.is_err() },
            }
        }
    }

    /// Asks processes to end, and kills those that remain after a grace period.
    ///
    /// Closing is like closing a terminal's window, and spares what has detached itself from it.
    /// The runtime limit spares nothing.
    pub async fn end(&self, reason: ExitReason) {
        let is_total = reason == ExitReason::RuntimeLimit;
        for pid in self.family(is_total) {
            let _ = kill(pid, if is_total { Signal::SIGTERM } else { Signal::SIGHUP });
            let _ = kill(pid, Signal::SIGCONT);
        }
        let asked = Instant::now();
        // Another user's process, or one stuck in the kernel, may never go.
        while asked.elapsed() < 2 * GRACE {
            sleep(LOOK_AGAIN).await;
            let remaining = self.family(is_total);
            if remaining.is_empty() {
                return;
            }
            for pid in remaining.into_iter().filter(|_| asked.elapsed() >= GRACE) {
                let _ = kill(pid, Signal::SIGKILL);
            }
        }
    }

    /// The processes in the terminal's session and, if asked, all others below the holder.
    fn family(&self, with_detached: bool) -> HashSet<Pid> {
        let all = platform::processes();
        // Once the program is reaped and its session is empty, a stranger may be given its number.
        let is_reused = all.iter().any(|each| each.pid == self.pid && each.parent != getpid());
        let in_session = all.iter().filter(|each| each.session == self.pid && !is_reused);
        let mut family: HashSet<Pid> = in_session.map(|each| each.pid).collect();
        let mut parents: Vec<Pid> = family.iter().copied().chain([getpid()]).collect();
        while let Some(parent) = parents.pop().filter(|_| with_detached) {
            let children = all.iter().filter(|each| each.parent == parent).map(|each| each.pid);
            parents.extend(children.filter(|&child| family.insert(child)));
        }
        family
    }
}

/// Programs such as make believe `PWD`. A true one is kept, since it may lead through a symlink.
fn correct_pwd(command: &mut Command) {
    let identity = |path: &OsStr| fs::metadata(path).ok().map(|found| (found.dev(), found.ino()));
    let given = command.get_envs().find_map(|(name, value)| value.filter(|_| name == "PWD"));
    if given.and_then(identity) != identity(".".as_ref()) {
        match env::current_dir() {
            Ok(directory) => command.env("PWD", directory),
            Err(_) => command.env_remove("PWD"),
        };
    }
}
