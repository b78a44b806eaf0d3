//! Calls that both systems share, and that have no safe form.

use std::{
    fs,
    io::{self, IoSliceMut},
    os::{
        fd::{AsFd, AsRawFd, FromRawFd, OwnedFd, RawFd},
        unix::process::{CommandExt, ExitStatusExt},
    },
    process::{Command, ExitStatus},
};

use nix::{
    errno::Errno,
    libc,
    pty::Winsize,
    sys::{
        signal::{SigHandler, SigSet, Signal, signal},
        socket::{ControlMessageOwned, recvmsg},
        termios::{LocalFlags, tcgetattr},
    },
    unistd::{Pid, setsid},
};
use tokio::io::unix::AsyncFd;
use transom_spec::Size;

/// More descriptors than either kernel lets one message carry, so that none is cut off unseen.
const MAX_DESCRIPTORS: usize = 512;

/// Starts the command as the leader of a new session, with every signal as a fresh login has it.
/// If `on_terminal`, its standard input becomes its controlling terminal.
pub fn in_new_session(command: &mut Command, on_terminal: bool) -> &mut Command {
    let prepare = move || {
        setsid()?;
        for each in Signal::iterator() {
            // SAFETY: the default disposition runs none of our code.
            let _ = unsafe { signal(each, SigHandler::SigDfl) };
        }
        SigSet::empty().thread_set_mask()?;
        if on_terminal {
            // SAFETY: this request takes a plain integer.
            Errno::result(unsafe { libc::ioctl(0, libc::TIOCSCTTY as _, 0) })?;
        }
        Ok(())
    };
    // SAFETY: `prepare` makes only system calls, which are safe between fork and exec.
    unsafe { command.pre_exec(prepare) }
}

/// Collects one child that has ended, without waiting. It is an error to have no children.
/// nix's own call loses a child that died of a real-time signal.
pub fn reap_child() -> io::Result<Option<(Pid, ExitStatus)>> {
    let mut status = 0;
    // SAFETY: it writes one integer.
    let pid = Errno::result(unsafe { libc::waitpid(-1, &mut status, libc::WNOHANG) })?;
    Ok((pid > 0).then(|| (Pid::from_raw(pid), ExitStatus::from_raw(status))))
}

/// Registers the descriptor with Tokio, which then reports when it is ready.
pub fn watch(descriptor: OwnedFd) -> io::Result<AsyncFd<OwnedFd>> {
    // SAFETY: an `OwnedFd` stays open, and the same, for as long as it is held.
    Ok(unsafe { AsyncFd::register(descriptor) }?)
}

/// The terminal's size. `None` if it is no terminal, or has no size.
pub fn terminal_size(terminal: impl AsFd) -> Option<Size> {
    let mut size = Winsize { ws_row: 0, ws_col: 0, ws_xpixel: 0, ws_ypixel: 0 };
    // SAFETY: this request fills a `Winsize`.
    unsafe { libc::ioctl(terminal.as_fd().as_raw_fd(), libc::TIOCGWINSZ, &mut size) };
    Size::clamped(size.ws_col.into(), size.ws_row.into()).ok()
}

/// Whether the terminal is in line (canonical) mode, where the kernel collects and edits lines.
pub fn is_line_mode(terminal: impl AsFd) -> bool {
    tcgetattr(terminal).is_ok_and(|modes| modes.local_flags.contains(LocalFlags::ICANON))
}

/// Sets the terminal's size. If that is a change, its foreground gets SIGWINCH.
pub fn set_terminal_size(terminal: impl AsFd, size: Size) -> io::Result<()> {
    let size = Winsize { ws_row: size.rows, ws_col: size.cols, ws_xpixel: 0, ws_ypixel: 0 };
    // SAFETY: this request reads a `Winsize`.
    Errno::result(unsafe { libc::ioctl(terminal.as_fd().as_raw_fd(), libc::TIOCSWINSZ, &size) })?;
    Ok(())
}

/// Takes a descriptor that the parent process left open, and makes it close-on-exec.
/// Call it once for each number, before this process has opened anything.
pub fn inherited_descriptor(number: RawFd) -> io::Result<OwnedFd> {
    close_on_exec(number)?;
    // SAFETY: it is open, and nothing else in this process owns it.
    Ok(unsafe { OwnedFd::from_raw_fd(number) })
}

/// Makes every descriptor above 2 close-on-exec. Our parent may have left one open, such as a pipe
/// that it waits on, and a long-lived child must not inherit that.
pub fn withhold_inherited_descriptors() {
    let entries = fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let numbers = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    for number in numbers.filter(|&number| number > 2) {
        let _ = close_on_exec(number);
    }
}

/// Reads from a socket, and appends the descriptors that came with those bytes to `descriptors`.
pub fn receive_with_descriptors(
    socket: impl AsFd,
    buffer: &mut [u8],
    descriptors: &mut Vec<OwnedFd>,
) -> io::Result<usize> {
    let mut control = nix::cmsg_space!([RawFd; MAX_DESCRIPTORS]);
    let mut parts = [IoSliceMut::new(buffer)];
    let socket = socket.as_fd().as_raw_fd();
    let received = recvmsg::<()>(socket, &mut parts, Some(&mut control), super::RECEIVE_FLAGS)?;
    for message in received.cmsgs()? {
        let ControlMessageOwned::ScmRights(numbers) = message else { continue };
        for number in numbers {
            let _ = close_on_exec(number);
            // SAFETY: the kernel has just made this descriptor for us.
            descriptors.push(unsafe { OwnedFd::from_raw_fd(number) });
        }
    }
    Ok(received.bytes)
}

fn close_on_exec(number: RawFd) -> io::Result<()> {
    // SAFETY: it changes one flag, and fails on a number that isn't open.
    Errno::result(unsafe { libc::fcntl(number, libc::F_SETFD, libc::FD_CLOEXEC) })?;
    Ok(())
}
