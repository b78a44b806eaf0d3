//! `transom cat`.

use std::{
    fs,
    io::Read,
    process::{Child, Stdio},
};

use super::*;
use crate::harness::{Terminal, paired, stderr_of, stdout_of};

/// A `cat` that has begun, and can't get far until its output is taken. Gives its first byte too.
fn begin(computer: &Computer, arguments: &[&str]) -> (Child, u8) {
    let mut command = computer.command(arguments);
    let mut cat = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut first = [0];
    cat.stdout.as_mut().unwrap().read_exact(&mut first).unwrap();
    (cat, first[0])
}

#[test]
fn it_writes_any_file_whole_from_the_callers_directory_and_names_a_refusal() {
    let desk = Computer::up();
    let content = [b"\0\xff", &numbered_lines(9 * MIB)[..]].concat();
    let directory = desk.write("deep/blob", &content).with_file_name("");
    let output = desk.command(&["cat", "blob"]).current_dir(directory).output().unwrap();
    assert!(output.status.success() && output.stdout == content && output.stderr.is_empty());
    assert!(desk.fail(&["cat", "deep"]).contains("is a directory"));
    assert!(desk.fail(&["cat", "gone\x1b[2J"]).contains("gone\u{fffd}[2J” doesn't exist"));
}

#[test]
fn through_the_relay_it_resumes_after_a_restart_of_the_daemon() {
    let (_relay, desk, phone) = paired();
    let content = numbered_lines(12 * MIB);
    desk.write("big", &content);
    let (cat, first) = begin(&phone, &["-m", "desk", "cat", "big"]);
    desk.run(&["down"]);
    desk.run(&["up"]);
    let rest = stdout_of(cat.wait_with_output().unwrap());
    assert!([&[first], rest.as_bytes()].concat() == content);
}

#[test]
fn a_file_that_changed_during_the_break_is_a_failure_and_not_a_mixture() {
    let desk = Computer::up();
    let path = desk.write("big", numbered_lines(12 * MIB));
    let (cat, _) = begin(&desk, &["cat", "big"]);
    desk.run(&["down"]);
    append(&path, b"more");
    desk.run(&["up"]);
    assert!(stderr_of(cat.wait_with_output().unwrap()).contains("it changed"));
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let desk = Computer::up();
    desk.write("big", numbered_lines(MIB));
    let (mut cat, _) = begin(&desk, &["cat", "big"]);
    drop(cat.stdout.take());
    let output = cat.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn progress_shows_only_while_the_content_goes_elsewhere() {
    let desk = Computer::up();
    desk.write("note", "content");
    let shown = |script: &str| {
        let mut shell = desk.program("sh");
        shell.args(["-c", &format!("{script}; echo done")]);
        Terminal::start(shell, 80, 24).wait_for_written("done")
    };
    assert!(shown("transom cat note > copy").contains("100%"));
    assert_eq!(fs::read(desk.home().join("copy")).unwrap(), b"content");
    assert!(shown("transom cat note").starts_with("contentdone"));
}
