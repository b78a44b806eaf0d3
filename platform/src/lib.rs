//! What differs between Linux and macOS, and every `unsafe` call.
#![allow(unsafe_code)]

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(any(target_os = "macos", test))]
mod procargs;
mod unix;

use std::path::PathBuf;

#[cfg(target_os = "linux")]
pub use linux::*;
#[cfg(target_os = "macos")]
pub use macos::*;
use nix::unistd::Pid;
pub use unix::*;

/// A living process.
#[derive(Clone, Debug)]
pub struct Process {
    pub pid: Pid,
    pub parent: Pid,
    pub session: Pid,
    /// The foreground process group of its terminal.
    pub foreground: Option<Pid>,
    pub name: String,
}

/// What a terminal is running just now.
#[derive(Clone, Debug)]
pub struct Foreground {
    pub name: String,
    pub directory: Option<PathBuf>,
}

/// The foreground of the terminal that `leader` was started on.
pub fn foreground(leader: Pid) -> Option<Foreground> {
    let leader = process(leader)?;
    let front = leader.foreground.and_then(process).unwrap_or_else(|| leader.clone());
    // Another user's directory, such as that of `sudo`, is hidden from us.
    let directory = working_directory(front.pid).or_else(|| working_directory(leader.pid));
    Some(Foreground { name: program_name(front), directory })
}

/// Makes property tests try the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
