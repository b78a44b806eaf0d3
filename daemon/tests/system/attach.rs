//! `run` and `attach` in a user's terminal.

use std::{fs, io::Write, process::Stdio};

use nix::sys::signal::Signal;
use serde_json::json;

use crate::harness::{Computer, Terminal, eventually, paired, signal, stderr_of, stdout_of};

const FULL_SCREEN: &str = r"printf '\033[?1049h\033[?1000h\033[?25lfull screen'; cat";

#[test]
fn run_feels_like_the_plain_terminal_here_and_through_the_relay() {
    let (_relay, desk, phone) = paired();
    for command in [desk.command(&["run", "--", "sh"]), phone.command(&["-m", "desk", "run"])] {
        let mut terminal = Terminal::start(command, 70, 20);
        eventually("raw mode", || terminal.is_raw().then_some(()));
        terminal.type_in("printf '\\033[31m%s\\n' \"size $(stty size)\"\r");
        assert!(!terminal.wait_for_written("\x1b[31msize 20 70").contains("\x1bc"), "it was reset");
        terminal.resize(90, 30);
        terminal
            .type_in("until [ \"$(stty size)\" = '30 90' ]; do sleep 0.05; done; echo re''sized\r");
        terminal.wait_for("resized");

        terminal.type_in("sh -c 'echo sleep''ing; exec sleep 600'\r");
        terminal.wait_for("sleeping");
        terminal.type_in("\x1a");
        terminal.wait_for("Stopped");
        terminal.type_in("kill -9 %1; fg; exit 7\r");
        assert_eq!(terminal.exit_code(), Some(7));
        assert!(!terminal.is_raw());
    }
}

#[test]
fn every_way_out_restores_the_terminal_and_leaves_the_session() {
    let desk = Computer::up();
    let id = desk.start(FULL_SCREEN);
    for way_out in [None, Some(Signal::SIGTERM), Some(Signal::SIGHUP), Some(Signal::SIGINT)] {
        let mut terminal = Terminal::start(desk.command(&["attach", &id]), 80, 24);
        terminal.wait_for("full screen");
        assert!(terminal.is_raw());
        match way_out {
            Some(each) => signal(terminal.pid(), each),
            None => terminal.type_in("\x1cd"),
        }
        assert_eq!(terminal.exit_code(), Some(way_out.map_or(0, |each| 128 + each as i32)));
        assert!(!terminal.is_raw());
        for undone in ["\x1b[?1049l", "\x1b[?1000l"] {
            terminal.wait_for_written(undone);
        }
    }
    assert_eq!(desk.session(&id)["state"], "running");
}

#[test]
fn the_desk_is_repainted_when_it_takes_the_size_back() {
    let desk = Computer::up();
    let mut terminal = Terminal::start(
        desk.command(&["run", "--name", "s", "--", "sh", "-c", FULL_SCREEN]),
        100,
        30,
    );
    terminal.wait_for("full screen");
    let id = desk.json(&["ls"])[0]["id"].clone();
    let mut phone = desk.wire();
    let attached = phone.request(json!({"type": "attach", "id": id, "cols": 40, "rows": 20}));
    phone.input(&attached, "from the phone");
    terminal.wait_for("from the phone");
    terminal.type_in("!");
    terminal.wait_for("from the phone!");
    assert!(!terminal.wait_for_written("!").contains("\x1bc"), "it was reset");
    assert_eq!(desk.json(&["ls"])[0]["cols"], 100);
}

#[test]
fn a_session_cannot_be_attached_to_itself() {
    let desk = Computer::up();
    let script = "transom attach me; env -u TRANSOM_SESSION transom attach me";
    let output = desk
        .command(&["run", "--name", "me", "--", "sh", "-c", &format!("read x; {script}")])
        .output()
        .unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout).matches("attached to itself").count(), 2);
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn run_takes_piped_input_to_its_end_and_passes_on_a_signal_as_a_status() {
    let desk = Computer::new();
    let mut run = desk.command(&["run", "--", "wc", "-c"]);
    let mut run = run.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    run.stdin.take().unwrap().write_all(b"ab\ncd").unwrap();
    assert!(stdout_of(run.wait_with_output().unwrap()).trim_end().ends_with('5'));
    let killed = desk.command(&["run", "--", "sh", "-c", "kill -9 $$"]).output().unwrap();
    assert_eq!(killed.status.code(), Some(137));
}

#[test]
fn a_paste_is_not_cut_short_when_it_takes_the_size_back() {
    let desk = Computer::up();
    let id = desk.start("stty raw -echo; mkfifo go; echo deaf; read x <go; head -c 300000 >pasted");
    let mut terminal = Terminal::start(desk.command(&["attach", &id]), 100, 30);
    terminal.wait_for("deaf");
    let mut phone = desk.wire();
    phone.request(json!({"type": "attach", "id": id, "cols": 40, "rows": 20}));
    let paste: String = (0..50_000).map(|n| format!("{n:05} ")).collect();
    terminal.type_in(&paste);
    eventually("the desk's size", || (desk.session(&id)["cols"] == 100).then_some(()));
    desk.write("go", "\n");
    assert_eq!(terminal.exit_code(), Some(0));
    assert!(fs::read_to_string(desk.home().join("pasted")).unwrap() == paste);
}

#[test]
fn piped_input_that_a_broken_connection_loses_is_an_error() {
    let desk = Computer::up();
    let id = desk.start("stty raw -echo; echo deaf; sleep 600");
    eventually("raw mode", || (desk.run(&["peek", &id]) == "deaf").then_some(()));
    let mut attach = desk.command(&["attach", &id]);
    attach.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut attach = attach.spawn().unwrap();
    attach.stdin.take().unwrap().write_all(&vec![b'x'; 4 << 20]).unwrap();
    desk.run(&["down"]);
    assert!(stderr_of(attach.wait_with_output().unwrap()).contains("piped input"));
}
