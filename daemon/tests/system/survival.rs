//! What sessions live through: a crash, a replaced binary, a reboot.

use std::fs;

use nix::sys::signal::Signal;
use serde_json::json;

use crate::harness::{Computer, Terminal, eventually, is_alive, paired, signal, stdout_of};

/// Prints a numbered line whenever something is written to `tick`.
const COUNTER: &str =
    r#"mkfifo tick; exec 3<>tick; echo "line 0."; while read n <&3; do echo "line $n."; done"#;

fn end(pid: u64, with: Signal) {
    signal(pid, with);
    eventually("the process's end", || (!is_alive(pid)).then_some(()));
}

#[test]
fn killing_the_daemon_ends_no_session_and_viewers_carry_on_with_no_line_lost() {
    let (_relay, desk, phone) = paired();
    let id = desk.start(COUNTER);
    let pid = desk.session(&id)["pid"].clone();
    let viewers = [desk.command(&["attach", &id]), phone.command(&["-m", "desk", "attach", &id])];
    let viewers = viewers.map(|command| Terminal::start(command, 80, 24));
    let tick = |n: u32| fs::write(desk.home().join("tick"), format!("{n}\n")).unwrap();
    viewers.iter().for_each(|viewer| drop(viewer.wait_for("line 0.")));
    tick(1);
    viewers.iter().for_each(|viewer| drop(viewer.wait_for("line 1.")));

    end(desk.daemon_pid(), Signal::SIGKILL);
    (2..=100).for_each(tick);
    desk.run(&["up"]);
    assert_eq!(desk.session(&id)["pid"], pid);
    for viewer in &viewers {
        let written = viewer.wait_for_written("line 100.");
        assert!(
            (1..=100).all(|n| written.matches(&format!("line {n}.")).count() == 1),
            "{written}"
        );
    }
}

#[test]
fn keys_typed_during_an_outage_are_dropped_and_the_user_is_told() {
    let desk = Computer::up();
    let id = desk.start("echo ready; cat");
    let mut terminal = Terminal::start(desk.command(&["attach", &id]), 80, 24);
    terminal.wait_for("ready");
    desk.run(&["down"]);
    terminal.wait_for_written("reconnecting");
    terminal.type_in("s");
    terminal.wait_for("keys are not sent");
    desk.run(&["up"]);
    terminal.wait_for("ready");
    terminal.type_in("FRESH");
    assert_eq!(terminal.wait_for("FRESH"), "ready\nFRESH");
}

/// Both files are the same build. `scripts/test-upgrade` tests a real change of version.
#[test]
fn a_daemon_whose_file_is_replaced_by_a_copy_still_starts_sessions_and_they_outlive_it() {
    let desk = Computer::new();
    let binary = desk.home().join("transom");
    let install = || {
        // By a process of its own: a file that this one had open for writing could not be run.
        stdout_of(
            desk.program("cp").args([env!("CARGO_BIN_EXE_transom"), "next"]).output().unwrap(),
        );
        fs::rename(desk.home().join("next"), &binary).unwrap();
    };
    let run = |command| stdout_of(desk.program(&binary).arg(command).output().unwrap());
    install();
    run("up");
    let before = desk.start("cat");
    install();
    let after = desk.start("cat");
    let pids = || [&before, &after].map(|id| desk.session(id)["pid"].as_u64().unwrap());
    let started_as = pids();
    run("down");
    run("up");
    assert_eq!(pids(), started_as);
    let mut wire = desk.wire();
    let attached = wire.request(json!({"type": "attach", "id": before}));
    wire.input(&attached, "still here");
    wire.output_until(&attached, "still here");
}

#[test]
fn after_a_reboot_a_session_has_its_last_screen_and_can_be_started_again() {
    let desk = Computer::up();
    desk.write("project/x", "");
    let script = "trap 'clear; exit' HUP; seq 300; echo in $(pwd); read x";
    let id = desk.run(&["run", "-d", "--name", "work", "-C", "project", "--", "sh", "-c", script]);
    let last_line = format!("in {}/project", desk.home().display());
    eventually("output", || desk.run(&["peek", &id]).ends_with(&last_line).then_some(()));
    let (holder, pid) = (desk.holder_pid(&id), desk.session(&id)["pid"].as_u64().unwrap());
    end(desk.daemon_pid(), Signal::SIGTERM);
    end(holder, Signal::SIGTERM);
    assert!(!is_alive(pid));

    desk.run(&["up"]);
    assert_eq!(desk.session(&id)["exit"]["reason"], "shutdown");
    let mut wire = desk.wire();
    let attached = wire.request(json!({"type": "attach", "id": id}));
    let screen = String::from_utf8(wire.collect(&attached).0).unwrap();
    assert!(screen.contains("\n2\r\n3\r\n") && screen.contains(&last_line), "{screen}");

    let again = desk.run(&["restart", "-d", "work"]);
    eventually("output", || desk.run(&["peek", "work"]).ends_with(&last_line).then_some(()));
    assert_eq!(desk.session(&again)["state"], "running");
    assert!(desk.session(&id).is_null());
}

#[test]
fn a_holder_that_vanishes_ends_only_its_own_session() {
    let desk = Computer::up();
    let mut wire = desk.wire();
    let (doomed, other) = (wire.spawn("echo up; cat"), wire.spawn("cat"));
    wire.output_until(&doomed, "up");
    end(desk.holder_pid(doomed["id"].as_str().unwrap()), Signal::SIGKILL);
    assert_eq!(wire.collect(&doomed).1["reason"], "lost");
    assert_eq!(desk.session(other["id"].as_str().unwrap())["state"], "running");
}

#[cfg(target_os = "linux")]
#[test]
fn the_runtime_limit_ends_everything_that_the_session_started_while_the_daemon_is_down() {
    let desk = Computer::up();
    let stubborn =
        r#"(setsid sh -c 'trap "" TERM HUP; echo $$ >$0.tmp; mv $0.tmp $0; exec sleep 600' $0 &)"#;
    let stays = format!("{stubborn}; sleep 600");
    let leaves = format!("{stubborn}; until [ -e $0 ]; do sleep 0.05; done");
    let ids = [("a", stays), ("b", leaves)].map(|(file, script)| {
        desk.run(&["run", "-d", "--max-runtime", "5s", "--", "sh", "-c", &script, file])
    });
    desk.run(&["down"]);
    for file in ["a", "b"] {
        let pid = eventually("the orphan", || fs::read_to_string(desk.home().join(file)).ok());
        eventually("its end", || (!is_alive(pid.trim().parse().unwrap())).then_some(()));
    }
    desk.run(&["up"]);
    eventually("the reason", || {
        (desk.session(&ids[0])["exit"]["reason"] == "runtime_limit").then_some(())
    });
    assert!(desk.run(&["ls"]).contains("runtime limit"));
}
