//! What differs between Linux and macOS, and all of Transom's `unsafe` code.
//!
//! `linux` and `macos` define the same items, and `unix` has the calls that both systems share and
//! that have no safe wrapper.
//!
//! This crate is internal to the `transom` binary, and its Rust API carries no compatibility
//! promise.
#![allow(unsafe_code)]
#![warn(missing_docs)]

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

/// A process that is running, as the kernel describes it.
#[derive(Clone, Debug)]
pub struct Process {
    /// Its id.
    pub pid: Pid,
    /// Its parent's id.
    pub parent: Pid,
    /// The id of its Unix session.
    pub session: Pid,
    /// The foreground process group of its terminal.
    pub foreground: Option<Pid>,
    /// The kernel's name for it. On macOS that can differ from what the user typed.
    pub name: String,
}

/// The process in a terminal's foreground.
#[derive(Clone, Debug)]
pub struct Foreground {
    /// The program's name, as the user knows it.
    pub name: String,
    /// Its working directory or, if that is hidden, that of the terminal's first process.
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
