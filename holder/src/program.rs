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

/// The time between asking processes to end and killing them.
const GRACE: Duration = Duration::from_secs(2);
/// How often to check whether they have ended. They aren't all our children, so no signal tells us.
const POLL_INTERVAL: Duration = Duration::from_millis(40);

/// The process that was started for the session. It leads the terminal's Unix session.
pub struct Program {
    pub pid: Pid,
    /// The PTY's slave side. It is held open so that the terminal lasts even if the program closes
    /// it.
    pub terminal: OwnedFd,
}

/// What [`Program::reap`] found.
pub struct Reaped {
    /// Set if the program itself was among the children that had ended.
    pub exit: Option<Exit>,
    /// Whether the holder has no children left.
    pub is_childless: bool,
}

impl Program {
    /// Starts the program in the current directory. Also gives the PTY's master side, which doesn't
    /// block.
    pub fn start(start: &Start, size: Size) -> io::Result<(Self, OwnedFd)> {
        let pty = openpty(None, None).map_err(|error| match error {
            // The system's message for these, such as "No space left on device", would mislead.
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
        let with_detached = reason == ExitReason::RuntimeLimit;
        for pid in self.members(with_detached) {
            let _ = kill(pid, if with_detached { Signal::SIGTERM } else { Signal::SIGHUP });
            let _ = kill(pid, Signal::SIGCONT);
        }
        let asked = Instant::now();
        // Another user's process, or one stuck in the kernel, may never go.
        while asked.elapsed() < 2 * GRACE {
            sleep(POLL_INTERVAL).await;
            let remaining = self.members(with_detached);
            if remaining.is_empty() {
                return;
            }
            for pid in remaining.into_iter().filter(|_| asked.elapsed() >= GRACE) {
                let _ = kill(pid, Signal::SIGKILL);
            }
        }
    }

    /// The processes in the terminal's Unix session and, if `with_detached`, all other descendants
    /// of the holder.
    fn members(&self, with_detached: bool) -> HashSet<Pid> {
        let all = platform::processes();
        // Once the program is reaped and its session is empty, an unrelated process may get its id.
        let is_reused = all.iter().any(|each| each.pid == self.pid && each.parent != getpid());
        let in_session = all.iter().filter(|each| each.session == self.pid && !is_reused);
        let mut members: HashSet<Pid> = in_session.map(|each| each.pid).collect();
        let mut parents: Vec<Pid> = members.iter().copied().chain([getpid()]).collect();
        while let Some(parent) = parents.pop().filter(|_| with_detached) {
            let children = all.iter().filter(|each| each.parent == parent).map(|each| each.pid);
            parents.extend(children.filter(|&child| members.insert(child)));
        }
        members
    }
}

/// Makes `PWD` name the current directory, since programs such as make trust it. A value that is
/// already right is kept, since it may lead through a symlink.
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
