//! A program gets the login shell's variables without waiting for that shell, and never stale ones.

use std::{fs, path::Path};

use nix::sys::signal::Signal;
use serde_json::json;

use crate::harness::{Computer, Raw, Relay, Wire, eventually, is_alive, signal};

fn up_with(profile: &str) -> (Computer, Wire) {
    let desk = Computer::new();
    desk.write(".profile", profile);
    desk.run(&["up"]);
    let wire = desk.wire();
    (desk, wire)
}

/// The variable's value in a program that is started now.
fn value_of(wire: &mut Wire, variable: &str) -> String {
    let attached = wire.spawn(&format!("echo \"<${variable}>\""));
    wire.output_until(&attached, ">").split(['<', '>']).nth(1).unwrap().to_owned()
}

/// Asks for `count` programs, then opens the gate, and gives what each had as `WORD`.
fn words_of_starts_at_the_gate(desk: &Computer, count: usize) -> Vec<String> {
    let mut raw = Raw::open(desk);
    for _ in 0..count {
        raw.send(json!({"type": "spawn", "cmd": ["sh", "-c", "echo $WORD >>words"]}));
    }
    raw.send(json!({"type": "ping"}));
    raw.expect("pong");
    fs::remove_file(desk.home().join("gate")).unwrap();
    let words = || Vec::from_iter(desk.read("words").lines().map(String::from));
    eventually("the programs", || Some(words()).filter(|it| it.len() == count))
}

/// A desk whose shell has run `profile` because a device connected, and is held up at the gate.
fn up_at_the_gate(profile: &str) -> (Relay, Computer) {
    let relay = Relay::start();
    let desk = Computer::trusting(&relay);
    desk.write("gate", "");
    let wait = "echo $$ >arrived; while test -e gate; do sleep 0.05; done";
    desk.write(".profile", format!("cd; {profile}; {wait}"));
    let phone = Computer::trusting(&relay);
    relay.introduce(&desk, &phone);
    phone.run(&["-m", "desk", "ls"]);
    eventually("the shell", || (!desk.read("arrived").is_empty()).then_some(()));
    (relay, desk)
}

#[test]
fn the_shell_starts_no_session_and_ends_with_the_daemon() {
    let (_relay, desk) = up_at_the_gate("test -n \"$TRANSOM_SESSION\" || exit");
    let shell = desk.read("arrived").trim().parse().unwrap();
    desk.run(&["down"]);
    eventually("the shell's end", || (!is_alive(shell)).then_some(()));
}

#[test]
fn starts_share_the_shell_that_ran_for_a_device_and_wait_for_no_later_one() {
    let (_relay, desk) = up_at_the_gate("export WORD=secret-$$");
    let words = words_of_starts_at_the_gate(&desk, 3);
    assert!(words.iter().all(|it| it.starts_with("secret") && *it == words[0]), "{words:?}");

    // A shell that was waited for would time out now, and give nothing.
    desk.write("gate", "");
    assert!(value_of(&mut desk.wire(), "WORD").starts_with("secret"));
}

#[test]
fn the_next_start_sees_an_edit_of_each_shells_start_up_files() {
    let zdotdir = [(".zshenv", "ZDOTDIR=~/zsh"), ("zsh/.zshrc", "")];
    for (shell, others, edited) in [
        ("/bin/sh", &[(".profile", "ENV=~/rc")][..], "rc"),
        ("/bin/bash", &[(".bash_profile", ". ~/.bashrc"), (".bashrc", "")], ".bashrc"),
        ("/usr/bin/zsh", &zdotdir, "zsh/.zshrc"),
        ("/usr/bin/fish", &[], ".config/fish/conf.d/word.fish"),
    ] {
        if !Path::new(shell).exists() {
            eprintln!("skipped: there is no {shell}");
            continue;
        }
        let mut desk = Computer::new();
        desk.environment.push(("SHELL", shell.into()));
        others.iter().for_each(|(name, content)| drop(desk.write(name, content)));
        desk.run(&["up"]);
        let mut wire = desk.wire();
        assert_eq!(value_of(&mut wire, "WORD"), "");
        for word in ["one", "two"] {
            desk.write(edited, format!("export WORD={word}\n"));
            assert_eq!(value_of(&mut wire, "WORD"), word, "{shell}");
        }
    }
}

#[test]
fn an_edit_while_the_shell_runs_is_seen() {
    let (_relay, desk) = up_at_the_gate("test -e .bashrc && . ./.bashrc");
    desk.write(".bashrc", "export WORD=new");
    assert_eq!(words_of_starts_at_the_gate(&desk, 1), ["new"]);
}

#[test]
fn an_edit_of_a_sourced_file_is_picked_up_in_the_background() {
    let (desk, mut wire) = up_with("test -e ~/more && . ~/more");
    assert_eq!(value_of(&mut wire, "WORD"), "");
    desk.write("more", "export WORD=sourced");
    eventually("the edit", || (value_of(&mut wire, "WORD") == "sourced").then_some(()));
}

#[test]
fn a_shell_that_failed_is_run_again() {
    let (desk, mut wire) = up_with("test -e ~/mended || exit 1; export WORD=read");
    assert_eq!(value_of(&mut wire, "WORD"), "");
    assert!(desk.log().contains("did not report its environment"));
    desk.write("mended", "");
    assert_eq!(value_of(&mut wire, "WORD"), "read");
}

#[test]
fn what_the_profile_made_is_made_again_once_it_has_gone() {
    let (_desk, mut wire) = up_with(
        "export MADE=$(mktemp -d ~/made.XXXXXX)
        (while test -d $MADE; do sleep 0.2; done) & export SSH_AGENT_PID=$!",
    );
    fs::remove_dir(value_of(&mut wire, "MADE")).unwrap();
    assert!(Path::new(&value_of(&mut wire, "MADE")).exists());

    let agent = value_of(&mut wire, "SSH_AGENT_PID").parse().unwrap();
    signal(agent, Signal::SIGKILL);
    let pid = nix::unistd::Pid::from_raw(agent as i32);
    eventually("its end", || nix::sys::signal::kill(pid, None).err());
    assert!(is_alive(value_of(&mut wire, "SSH_AGENT_PID").parse().unwrap()));
}

#[test]
fn a_login_shell_reads_the_profile_once_also_at_a_restart() {
    let (_desk, mut wire) = up_with("export READ=x$READ");
    for cmd in [json!(null), json!("exec sh")] {
        let mut attached = wire.request(json!({"type": "spawn", "cmd": cmd}));
        for is_restarted in [false, true] {
            if is_restarted {
                attached = wire.request(json!({"type": "restart", "id": attached["id"]}));
            }
            wire.input(&attached, "echo read-$READ-times; exit\n");
            let output = String::from_utf8(wire.collect(&attached).0).unwrap();
            assert!(output.contains("read-x-times"), "{output}");
        }
    }
}
