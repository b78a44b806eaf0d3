//! Starts real relays, daemons and clients, waits for what they do, and cleans up after them.

mod computer;
mod counting;
mod disk;
#[cfg(target_os = "linux")]
mod faults;
mod network;
mod old_holder;
mod raw;
mod relay;
mod terminal;
mod wire;

use std::{
    process::Output,
    thread,
    time::{Duration, Instant},
};

pub use computer::Computer;
pub use counting::Counting;
pub use disk::Disk;
pub use network::{Host, Internet, Nat, is_available, skip};
pub use raw::Raw;
pub use relay::{Relay, Server};
pub use terminal::Terminal;
pub use wire::Wire;

/// Long enough for any step on a busy machine. No test passes by being quick.
pub const DEADLINE: Duration = Duration::from_secs(60);

/// For a condition that no event announces.
#[track_caller]
pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(started.elapsed() < DEADLINE, "never happened: {what}");
        thread::sleep(Duration::from_millis(25));
    }
}

/// A relay, a desk that has joined it, and a device that is paired with that as `desk`.
pub fn paired() -> (Relay, Computer, Computer) {
    let relay = Relay::start();
    let desk = Computer::joined(&relay);
    let phone = Computer::device_of(&desk, &relay);
    (relay, desk, phone)
}

/// Whether the process exists and has not ended.
pub fn is_alive(pid: u64) -> bool {
    let state =
        std::process::Command::new("ps").args(["-o", "stat=", "-p", &pid.to_string()]).output();
    state.unwrap().stdout.trim_ascii().first().is_some_and(|&state| state != b'Z')
}

/// Signals a process that this test started.
pub fn signal(pid: u64, signal: nix::sys::signal::Signal) {
    nix::sys::signal::kill(nix::unistd::Pid::from_raw(pid as i32), signal).unwrap();
}

/// The standard output of a command that must have succeeded.
#[track_caller]
pub fn stdout_of(output: Output) -> String {
    assert!(
        output.status.success(),
        "{}: {}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

/// The standard error of a command that must have failed, and not by a panic or a signal.
#[track_caller]
pub fn stderr_of(output: Output) -> String {
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(matches!(output.status.code(), Some(1 | 2)), "{}: {stderr}", output.status);
    stderr
}
