//! Programs see the colours and the keyboard of the terminal that is in use.

use std::time::Duration;

use nix::sys::signal::Signal;
use serde_json::json;
use transom_spec::wire::terminal::{Profile, Rgb};

use crate::harness::{Computer, Terminal, eventually, paired, signal};

/// Shows all input, with `^[` for Escape.
const SHOW_INPUT: &str = "stty raw -echo; exec cat -v";

fn light_with_kitty() -> Profile {
    Profile { background: Some(Rgb([0xfa; 3])), kitty_keyboard: true, ..Profile::default() }
}

fn asking(queries: &str) -> String {
    format!("stty raw -echo; printf '{queries}'; {SHOW_INPUT}")
}

#[test]
fn a_programs_first_questions_are_answered_for_the_terminal_that_started_it() {
    let (_relay, desk, laptop) = paired();
    let script =
        format!("echo \"[$TRANSOM_TERMINAL]\"; {}", asking(r"\033]11;?\007\033[?u\033[?996n"));
    for command in [
        desk.command(&["run", "--", "sh", "-c", &script]),
        laptop.command(&["-m", "desk", "run", "--", "sh", "-c", &script]),
    ] {
        let terminal = Terminal::with_profile(command, light_with_kitty());
        let shown = terminal.wait_for("997");
        assert_eq!(shown, "[]\n^[]11;rgb:fafa/fafa/fafa^G^[[?0u^[[?997;2n");
    }
    let terminal = Terminal::start(desk.command(&["run", "--", "sh", "-c", &script]), 80, 24);
    assert_eq!(terminal.wait_for("997"), "[]\n^[]11;rgb:0000/0000/0000^G^[[?997;1n");
}

#[test]
fn a_program_that_listens_hears_of_each_viewers_scheme_and_of_a_change_at_the_desk() {
    let desk = Computer::up();
    let command = desk.command(&["run", "--", "sh", "-c", &asking(r"\033[?2031hready")]);
    let mut terminal = Terminal::with_profile(command, light_with_kitty());
    terminal.wait_for("ready");
    let (id, mut phone) = (desk.json(&["ls"])[0]["id"].clone(), desk.wire());
    let (dark, light) = ("^[[?997;1n", "^[[?997;2n");

    phone.request(json!({"type": "describeTerminal", "background": "#101010"}));
    phone.request(json!({"type": "attach", "id": id, "cols": 79, "rows": 20}));
    terminal.wait_for(&format!("ready{dark}"));
    phone.request(json!({"type": "describeTerminal", "background": "#ffffff"}));
    terminal.wait_for(&format!("ready{dark}{light}"));
    drop(phone);
    terminal.wait_for(&format!("ready{dark}{light}{light}"));
    terminal.set_profile(Profile { background: Some(Rgb([0x20; 3])), ..light_with_kitty() });
    assert_eq!(
        terminal.wait_for(&format!("{light}{dark}")),
        format!("ready{dark}{light}{light}{dark}")
    );
}

#[test]
fn the_kitty_keyboard_is_on_while_attached_and_off_after_every_way_out() {
    let desk = Computer::up();
    let id = desk.start(&asking(r"\033[>1u\033[?1049h\033[>11uready"));
    for detaches in [true, false] {
        let mut terminal =
            Terminal::with_profile(desk.command(&["attach", &id]), light_with_kitty());
        terminal.wait_for("ready");
        eventually("the flags", || (terminal.answer("\x1b[?u") == "\x1b[?11u").then_some(()));
        terminal.type_in("\x1b[13;2u");
        terminal.wait_for("^[[13;2u");
        match detaches {
            true => terminal.type_in("\x1b[92;5u\x1b[92;5:3u\x1b[57442;1:3u\x1b[100u"),
            false => signal(terminal.pid(), Signal::SIGTERM),
        }
        terminal.exit_code();
        terminal.wait_for_written("\x1b[?2031l");
        assert_eq!(terminal.answer("\x1b[?u\x1b[?1049h\x1b[?u"), "\x1b[?0u\x1b[?0u");
    }

    let plain = Terminal::start(desk.command(&["attach", &id]), 80, 24);
    assert!(!plain.wait_for_written("ready").contains("11u"));
}

#[test]
fn only_keys_and_clicks_take_the_size() {
    let desk = Computer::up();
    let (id, mut wire) = (desk.start(&asking("ready")), desk.wire());
    let mut attach =
        |cols: u32| wire.request(json!({"type": "attach", "id": id, "cols": cols, "rows": 20}));
    let (at_desk, _) = (attach(100), attach(40));
    desk.wait_for_screen(&id, "ready");
    wire.input(&at_desk, "\x1b[I\x1b[<35;1;1M\x1b[<35;2;1M");
    desk.wait_for_screen(&id, "2;1M");
    assert_eq!(wire.request(json!({"type": "attach", "id": id}))["cols"], 40);
    wire.input(&at_desk, "\x1b[<0;2;1M");
    eventually("the desk's size", || (desk.session(&id)["cols"] == 100).then_some(()));
}

#[test]
fn late_answers_of_the_terminal_are_not_left_for_the_shell() {
    let desk = Computer::up();
    for program in ["true", "no-such-program"] {
        let mut shell = desk.program("sh");
        shell.args([
            "-c",
            &format!("transom run {program}; echo ended; read line; echo \"[$line]\""),
        ]);
        let mut terminal = Terminal::distant(shell, Duration::from_millis(400));
        terminal.wait_for("ended");
        terminal.type_in("typed\n");
        terminal.wait_for("[typed]");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_interrupt_while_connecting_leaves_the_terminal_as_it_was() {
    let desk = Computer::up();
    let daemon = desk.daemon_pid();
    signal(daemon, Signal::SIGSTOP);
    let mut terminal = Terminal::start(desk.command(&["run", "cat"]), 80, 24);
    // It opens the session's directory just before it waits for the daemon.
    eventually("the start", || {
        let mut open = std::fs::read_dir(format!("/proc/{}/fd", terminal.pid())).ok()?.flatten();
        open.find(|it| it.path().read_link().is_ok_and(|target| target == desk.home()))
    });
    assert!(terminal.is_raw());
    signal(terminal.pid(), Signal::SIGINT);
    let code = terminal.exit_code();
    // If it went on, it would start the session while the test is cleaning up.
    signal(daemon, Signal::SIGKILL);
    assert_eq!((code, terminal.is_raw()), (Some(130), false));
}
