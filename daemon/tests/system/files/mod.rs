//! The file-read contract and the verbs around it, through a real daemon.

mod cat;
mod changes;
mod committing;
mod contents;
mod contract;
#[cfg(target_os = "linux")]
mod faults;
#[cfg(target_os = "linux")]
mod flow;
mod gzip;
mod lines;
mod names;
mod ranges;
mod repositories;
mod review;
mod saving;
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

fn search(path: &str, pattern: &str) -> Value {
    json!({"type": "searchFile", "path": path, "pattern": pattern})
}

/// The events of a search, and its `eof`.
#[track_caller]
fn events(wire: &mut Wire, request: Value) -> (Vec<Value>, Value) {
    let searching = wire.request(request);
    assert_eq!(searching["type"], "searching", "{searching}");
    let (bytes, eof) = wire.collect(&searching);
    (serde_json::Deserializer::from_slice(&bytes).into_iter().map(Result::unwrap).collect(), eof)
}

/// The `counted` of a `readLines`, its data and its `eof`.
#[track_caller]
fn read_lines(wire: &mut Wire, path: &str, fields: Value) -> (Value, Vec<u8>, Value) {
    let counting = wire.request(with(json!({"type": "readLines", "path": path}), fields));
    assert_eq!(counting["type"], "counting", "{counting}");
    let counted = wire.wait_for(|line| line["ref"] == counting["ref"] && line["type"] == "counted");
    let (bytes, eof) = wire.collect(&counting);
    (counted, bytes, eof)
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

#[cfg(target_os = "linux")]
fn until_nothing_is_held(desk: &Computer) {
    let is_free = || (open_files(desk) + file_threads(desk) == 0).then_some(());
    crate::harness::eventually("no file or thread", is_free);
}
