//! The file-read contract and the verbs around it, through a real daemon.

mod cat;
mod changes;
mod contract;
#[cfg(target_os = "linux")]
mod faults;
#[cfg(target_os = "linux")]
mod flow;
mod ranges;
mod search;

use std::{fs::File, os::unix::fs::FileExt, path::Path};

use serde_json::{Value, json};

use crate::harness::{Computer, Wire};

const MIB: usize = 1 << 20;
const PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR";

struct Whole {
    file: Value,
    bytes: Vec<u8>,
    eof: Value,
}

fn read(path: &str) -> Value {
    json!({"type": "read", "path": path})
}

fn with(mut request: Value, more: Value) -> Value {
    request.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    request
}

#[track_caller]
fn whole(wire: &mut Wire, request: Value) -> Whole {
    let file = wire.request(request);
    assert_eq!(file["type"], "file", "{file}");
    let (bytes, eof) = wire.collect(&file);
    assert_eq!(eof["bytes"], bytes.len());
    Whole { file, bytes, eof }
}

#[track_caller]
fn refusal(wire: &mut Wire, request: Value) -> String {
    let answer = wire.request(request);
    assert!(answer["msg"].as_str().is_some_and(|msg| msg.ends_with('.')), "{answer}");
    answer["code"].as_str().unwrap().to_owned()
}

/// Text in which no stretch repeats, so that a misplaced chunk shows.
fn numbered_lines(length: usize) -> Vec<u8> {
    let mut text = String::with_capacity(length + 256);
    while text.len() < length {
        text += &format!("{:<255}\n", text.len());
    }
    text.truncate(length);
    text.into_bytes()
}

fn append(path: &Path, bytes: &[u8]) {
    let file = File::options().write(true).open(path).unwrap();
    file.write_all_at(bytes, file.metadata().unwrap().len()).unwrap();
}

fn resize(path: &Path, length: u64) {
    File::options().write(true).open(path).unwrap().set_len(length).unwrap();
}

/// A session that sits in `directory`.
fn session_in(desk: &Computer, directory: &str) -> String {
    desk.run(&["run", "-d", "-C", directory, "--", "sh"])
}

/// How many files under its user's home the daemon has open.
#[cfg(target_os = "linux")]
fn open_files(desk: &Computer) -> usize {
    let descriptors = std::fs::read_dir(format!("/proc/{}/fd", desk.daemon_pid())).unwrap();
    let targets = descriptors.flatten().filter_map(|entry| entry.path().read_link().ok());
    targets.filter(|target| target.starts_with(desk.home())).count()
}

/// How many of the daemon's threads are at work on a file request.
#[cfg(target_os = "linux")]
fn file_threads(desk: &Computer) -> usize {
    let threads = std::fs::read_dir(format!("/proc/{}/task", desk.daemon_pid())).unwrap();
    let names = threads.flatten().filter_map(|it| std::fs::read(it.path().join("comm")).ok());
    names.filter(|name| name == b"files\n").count()
}
