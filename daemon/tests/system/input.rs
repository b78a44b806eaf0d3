//! Input that a program is slow to read is delivered or refused, and can be interrupted.

use std::{io::Write, process::Stdio};

use serde_json::{Value, json};

use crate::harness::*;

/// A part of `lines` that is echoed although nothing reads it. macOS takes only 1 KiB ahead.
const PASTE_HAS_BEGUN: &str = "000050";

fn lines(bytes: usize) -> String {
    (0..bytes / 16).map(|n| format!("echo {n:06} >>x\n")).collect()
}

fn attach_and_interrupt(desk: &Computer, id: &Value) -> Value {
    let mut wire = desk.wire();
    let attached = wire.request(json!({"type": "attach", "id": id}));
    wire.input(&attached, "\x03");
    wire.collect(&attached).1
}

#[test]
fn a_line_longer_than_the_kernel_keeps_arrives_whole() {
    let desk = Computer::up();
    let line = "0123456789".repeat(1500);
    let mut wire = desk.wire();
    let attached = wire.spawn("head -n 1 >sent");
    wire.request(json!({"type": "submit", "id": attached["id"], "submitId": "a", "text": line}));
    wire.collect(&attached);
    assert_eq!(desk.read("sent").len(), line.len() + 1);

    let mut run = desk.command(&["run", "--", "sh", "-c", "cat >piped"]);
    let mut run = run.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    run.stdin.take().unwrap().write_all(format!("{line}\n{line}").as_bytes()).unwrap();
    assert!(run.wait().unwrap().success());
    assert!(desk.read("piped") == format!("{line}\n{line}"));
}

#[cfg(target_os = "linux")]
#[test]
fn an_old_holder_is_sent_no_line_that_it_would_cut() {
    let desk = Computer::up();
    let id = desk.start("cat");
    desk.make_holder_old(&id);
    let submit = json!({"type": "submit", "id": id, "submitId": "a", "text": "x".repeat(5000)});
    let refusal = desk.wire().request(submit);
    assert_eq!(refusal["code"], "too_large");
    assert!(refusal["msg"].as_str().unwrap().contains("4095 bytes"));
}

#[test]
fn a_paste_outlasts_the_detach_and_the_user_hears_what_is_unread() {
    let desk = Computer::up();
    // Longer than any short wait for a parting viewer's input.
    let id =
        desk.start("mkfifo go; echo deaf; read x <go; sleep 3; head -c 48000 >pasted; echo all");
    let mut terminal = Terminal::start(desk.command(&["attach", &id]), 80, 24);
    terminal.wait_for("deaf");
    terminal.type_in(&format!("{}\x1cd", lines(48_000)));
    assert_eq!(terminal.exit_code(), Some(0));
    desk.write("go", "\n");
    desk.wait_for_screen(&id, "all");
    assert!(desk.read("pasted") == lines(48_000));
    terminal.wait_for_written("has not yet read");
}

#[test]
fn a_detach_says_so_when_it_drops_input() {
    let desk = Computer::up();
    let id = desk.start("echo deaf; sleep 600");
    let mut terminal = Terminal::start(desk.command(&["attach", &id]), 80, 24);
    terminal.wait_for("deaf");
    terminal.type_in(&format!("{}\x1cd", lines(400_000)));
    terminal.wait_for_written("bytes of input were dropped");
}

#[test]
fn ctrl_c_gets_past_a_message_whose_sender_has_left() {
    let desk = Computer::up();
    let mut wire = desk.wire();
    let attached = wire.spawn("echo deaf; sleep 600");
    wire.output_until(&attached, "deaf");
    wire.send(
        json!({"type": "submit", "id": attached["id"], "submitId": "a", "text": lines(200_000)}),
    );
    wire.output_until(&attached, PASTE_HAS_BEGUN);
    drop(wire);
    assert_eq!(attach_and_interrupt(&desk, &attached["id"])["code"], 130);
}

#[test]
fn ctrl_c_also_drops_the_messages_that_wait_their_turn() {
    let desk = Computer::up();
    let mut wire = desk.wire();
    let attached = wire.spawn("trap : INT; echo deaf; sleep 600; cat");
    wire.output_until(&attached, "deaf");
    for (id, text) in [("long", lines(200_000)), ("behind", "behind".into())] {
        wire.send(json!({"type": "send", "id": attached["id"], "submitId": id, "parts": [text]}));
    }
    wire.output_until(&attached, PASTE_HAS_BEGUN);
    wire.input(&attached, "\x03");
    assert_eq!(wire.wait_for(|answer| answer["submitId"] == "behind")["outcome"], "discarded");
}

#[test]
fn keys_that_a_raw_program_read_do_not_count_towards_a_later_line() {
    let desk = Computer::up();
    let mut wire = desk.wire();
    let attached = wire.spawn(
        "stty raw -echo; echo raw; head -c 5000 >keys; stty sane; echo line; head -n 1 >answer",
    );
    wire.output_until(&attached, "raw");
    wire.input(&attached, "x".repeat(5000));
    wire.output_until(&attached, "line");
    wire.input(&attached, "y\x7fn\r");
    wire.collect(&attached);
    assert_eq!(desk.read("answer"), "n\n");
}

#[test]
fn ctrl_c_gets_past_a_paste_that_has_used_up_its_credit() {
    let desk = Computer::up();
    let id = desk.start("echo deaf; sleep 600");
    let mut terminal = Terminal::start(desk.command(&["attach", &id]), 80, 24);
    terminal.wait_for("deaf");
    terminal.type_in(&lines(400_000));
    // The first may be read together with the end of the paste, and is then a part of it.
    eventually("the interrupt", || {
        terminal.type_in("\x03");
        (desk.session(&id)["exit"]["code"] == 130).then_some(())
    });
}

#[test]
fn after_another_viewers_ctrl_c_the_rest_of_a_paste_is_not_sent() {
    let desk = Computer::up();
    let id = desk.start("trap : INT; echo deaf; sleep 600; echo awake; head -n 1 >first");
    let mut paster = desk.wire();
    let attached = paster.request(json!({"type": "attach", "id": id}));
    paster.output_until(&attached, "deaf");
    paster.input(&attached, lines(400_000));
    paster.output_until(&attached, PASTE_HAS_BEGUN);
    let mut other = desk.wire();
    let others = other.request(json!({"type": "attach", "id": id}));
    other.input(&others, "\x03");
    paster.wait_for(|message| message["type"] == "inputDiscarded");
    paster.input(&attached, "typed later\r");
    paster.collect(&attached);
    assert_eq!(desk.read("first"), "typed later\n");
}

#[test]
fn discarding_ends_the_messages_that_wait_and_leaves_none_of_their_lines() {
    let desk = Computer::up();
    let mut wire = desk.wire();
    let attached = wire.spawn("mkfifo go; echo deaf; read x <go; head -n 1 >first");
    wire.output_until(&attached, "deaf");
    let send =
        |id, text| json!({"type": "send", "id": attached["id"], "submitId": id, "parts": [text]});
    wire.send(send("long", lines(200_000)));
    wire.send(send("behind", "behind".into()));
    wire.output_until(&attached, PASTE_HAS_BEGUN);
    assert_eq!(wire.request(json!({"type": "discardInput", "id": attached["id"]}))["type"], "ok");
    for id in ["long", "behind"] {
        assert_eq!(wire.wait_for(|answer| answer["submitId"] == id)["outcome"], "discarded");
    }
    assert_eq!(wire.request(send("later", "later".into()))["outcome"], "delivered");
    desk.write("go", "\n");
    wire.collect(&attached);
    assert_eq!(desk.read("first"), "later\n");
}
