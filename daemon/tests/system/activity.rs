//! Working, waiting and idle, as real programs on real terminals bring them about.

use serde_json::{Value, json};

use crate::harness::{Computer, eventually};

#[track_caller]
fn until(desk: &Computer, id: &str, activity: &str) -> Value {
    eventually(activity, || Some(desk.session(id)).filter(|it| it["activity"] == activity))
}

#[test]
fn each_signal_makes_a_session_wait_until_it_is_answered() {
    let desk = Computer::up();
    let mut wire = desk.wire();
    for (signal, notice) in [
        ("transom notify Build is 'done\n!'", "Build is done !"),
        ("transom notify", "Waiting for you"),
        (r#"echo '{"message": "Allow Bash?"}' | transom notify --hook"#, "Allow Bash?"),
        (r#"echo '{"last_assistant_message": "Fixed."}' | transom notify --hook"#, "Fixed."),
        (r#"transom notify --hook '{"last-assistant-message": "Renamed."}'"#, "Renamed."),
        (r"printf '\033]9;Nine\007'", "Nine"),
        (r"printf '\033]99;;Kitty\033\\'", "Kitty"),
        (r"printf '\033]777;notify;Tests;12 passed\007'", "Tests: 12 passed"),
        (r"printf '\007'", "The bell rang"),
    ] {
        let id = desk.start(&format!("{signal}; cat"));
        assert_eq!(until(&desk, &id, "waiting")["notice"], notice);
        wire.request(
            json!({"type": "submit", "id": id, "submitId": "1", "text": "y", "enter": false}),
        );
        eventually("an end to the wait", || desk.session(&id)["notice"].is_null().then_some(()));
    }
}

#[test]
fn output_is_work_and_progress_or_a_title_is_no_signal() {
    let desk = Computer::up();
    let id = desk.start(
        r"while [ ! -e stop ]; do printf '\033]9;4;1;50\007\033]0;title\007.'; sleep 0.1; done; cat",
    );
    until(&desk, &id, "working");
    desk.write("stop", "");
    until(&desk, &id, "idle");
}

#[test]
fn long_work_ends_in_a_wait_without_any_help_from_the_program() {
    let desk = Computer::up();
    let job = desk.start("set -m; echo start; sleep 13; echo end; read _");
    let quiet = desk.start("for i in $(seq 48); do printf .; sleep 0.25; done; read _");
    let marked =
        desk.start(r"printf '\033]133;C\007'; sleep 12; printf '\033]133;D;2\007'; read _");
    assert_eq!(until(&desk, &job, "waiting")["notice"], "sleep has finished");
    assert_eq!(until(&desk, &marked, "waiting")["notice"], "The command failed with status 2");
    assert_eq!(until(&desk, &quiet, "waiting")["notice"], "Output has stopped");
}

#[test]
fn a_wait_and_a_mute_outlast_the_daemon_and_an_exit_waits_until_it_is_looked_at() {
    let desk = Computer::up();
    let (asking, failing) = (desk.start("transom notify Ready; cat"), desk.start("exit 3"));
    for id in [&asking, &failing] {
        until(&desk, id, "waiting");
        assert_eq!(
            desk.wire().request(json!({"type": "mute", "id": id, "muted": true}))["type"],
            "ok"
        );
    }
    desk.run(&["down"]);
    desk.run(&["up"]);
    assert!(desk.run(&["ls"]).contains("waiting"));
    for (id, notice) in [(&asking, "Ready"), (&failing, "Failed with status 3")] {
        let session = until(&desk, id, "waiting");
        assert!(session["notice"] == notice && session["muted"] == true, "{session}");
    }
    desk.wire().request(json!({"type": "attach", "id": failing}));
    until(&desk, &failing, "idle");
}

#[test]
fn a_program_that_asks_is_told_when_somebody_looks_and_when_nobody_does() {
    let desk = Computer::up();
    let mut wire = desk.wire();
    let program = wire.spawn(r"stty raw -echo; printf '\033[?1004h'; cat -v");
    assert!(wire.output_until(&program, "^[[O").ends_with("^[[O"));
    wire.send(json!({"type": "watch", "ref": program["ref"], "visible": true}));
    assert_eq!(wire.output_until(&program, "I"), "^[[I");
    // A viewer's own report would tell it twice, or contradict another viewer.
    wire.input(&program, "\x1b[O");
    wire.send(json!({"type": "watch", "ref": program["ref"], "visible": false}));
    assert_eq!(wire.output_until(&program, "O"), "^[[O");
    wire.input(&program, "x");
    assert_eq!(wire.output_until(&program, "x"), "^[[Ix");
}

#[test]
fn show_offers_a_file_from_the_callers_directory_and_refuses_what_cannot_be_read() {
    let desk = Computer::up();
    let chart = desk.write("out/chart one.png", [0; 10]);
    let mut wire = desk.wire();
    let id = desk
        .start("(cd out; transom show gone; transom show .; transom show 'chart one.png'); cat");
    let session = wire.request(json!({"type": "attach", "id": id, "lastSeq": 0}));
    assert!(wire.output_until(&session, "is a directory").contains("doesn't exist"));
    let listed = until(&desk, &id, "waiting");
    assert_eq!(listed["offer"], json!({"path": chart, "serial": 1}));
}

#[test]
fn outside_a_session_notify_explains_itself_and_a_hook_stays_silent() {
    let desk = Computer::new();
    assert!(desk.fail(&["notify", "hello"]).contains("only inside a session"));
    assert_eq!(desk.run(&["notify", "--hook", "not json"]), "");
}
