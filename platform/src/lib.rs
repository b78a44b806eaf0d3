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
#[cfg(target_os = "linux")]
mod power_supply;
#[cfg(any(target_os = "macos", test))]
mod procargs;
mod unix;

use std::path::{Path, PathBuf};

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
    /// The id of its process group.
    pub group: Pid,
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

/// How a process was started.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Invocation {
    /// The program and its arguments.
    pub arguments: Vec<String>,
    /// `NAME=value` entries.
    pub environment: Vec<String>,
}

impl Invocation {
    /// The program's name and its own arguments. For a script that Node or Bun runs, those are the
    /// script's.
    pub fn program(&self) -> Option<(&str, &[String])> {
        fn name(path: &str) -> Option<&str> {
            Path::new(path).file_name()?.to_str()
        }
        let (first, rest) = self.arguments.split_first()?;
        let script = rest.iter().position(|word| !word.starts_with('-'));
        // Only a path is taken for a script: any other word may be an option's value, or code.
        match script.filter(|&at| rest[at].starts_with('/') && is_script_runner(name(first))) {
            Some(at) => Some((name(&rest[at])?, &rest[at + 1..])),
            None => Some((name(first)?, rest)),
        }
    }

    /// The value of an environment variable.
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.environment.iter().find_map(|entry| entry.strip_prefix(name)?.strip_prefix('='))
    }
}

/// Newer versions of Node give their process the name of its main thread.
fn is_script_runner(name: Option<&str>) -> bool {
    matches!(name, Some("node" | "bun" | "MainThread" | "node-MainThread"))
}

/// The strings of a block in which each ends with a NUL.
fn strings(block: &[u8]) -> impl Iterator<Item = String> {
    let ended = block.split_inclusive(|&byte| byte == 0);
    ended.map(|string| String::from_utf8_lossy(string.strip_suffix(b"\0").unwrap_or(string)).into())
}

/// The foreground of the terminal that `leader` was started on.
pub fn foreground(leader: Pid) -> Option<Foreground> {
    let leader = process(leader)?;
    let front = leader.foreground.and_then(process).unwrap_or_else(|| leader.clone());
    // Another user's directory, such as that of `sudo`, is hidden from us.
    let directory = working_directory(front.pid).or_else(|| working_directory(leader.pid));
    let (pid, name) = (front.pid, program_name(front));
    let script = || Some(invocation(pid)?.program()?.0.to_owned());
    let script = is_script_runner(Some(&name)).then(script).flatten();
    Some(Foreground { name: script.unwrap_or(name), directory })
}

/// Up to `most` of a process's descendants. Each comes after its parent.
pub fn descendants(ancestor: Pid, most: usize) -> Vec<Pid> {
    let (mut found, mut next) = (children(ancestor), 0);
    while let Some(&parent) = found.get(next).filter(|_| found.len() < most) {
        found.extend(children(parent));
        next += 1;
    }
    found.truncate(most);
    found
}

/// Makes property tests try the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_child_of_any_thread_is_a_descendant() {
        let look = || {
            let mut child = std::process::Command::new("sleep").arg("60").spawn().unwrap();
            let found = descendants(Pid::this(), 32).contains(&Pid::from_raw(child.id() as i32));
            child.kill().and_then(|()| child.wait()).unwrap();
            found
        };
        assert!(std::thread::spawn(look).join().unwrap());
    }
}
