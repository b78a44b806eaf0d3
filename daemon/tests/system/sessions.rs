//! Starting, listing, steering and ending sessions.

use std::{fs, time::SystemTime};

use serde_json::{Value, json};

use crate::harness::{Computer, eventually, is_alive, paired, stdout_of};

fn text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap()
}

fn wait_for(desk: &Computer, id: &str, field: &str, value: impl Into<Value>) -> Value {
    let value = value.into();
    eventually(field, || Some(desk.session(id)).filter(|session| session[field] == value))
}

#[test]
fn a_command_that_exits_at_once_keeps_its_output_and_status_until_dismissed() {
    let desk = Computer::up();
    let mut wire = desk.wire();
    let attached = wire.spawn("echo no such target >&2; exit 3");
    let (output, exit) = wire.collect(&attached);
    assert_eq!((text(output), &exit["code"]), ("no such target\r\n".into(), &json!(3)));

    let id = attached["id"].as_str().unwrap();
    assert_eq!(
        wait_for(&desk, id, "state", "exited")["exit"],
        json!({"code": 3, "reason": "exited"})
    );
    assert_eq!(desk.run(&["peek", id]), "no such target");
    let again = wire.request(json!({"type": "attach", "id": id}));
    assert!(text(wire.collect(&again).0).contains("no such target"));
    let resumed = wire.request(json!({"type": "attach", "id": id, "lastSeq": 3}));
    assert_eq!(text(wire.collect(&resumed).0), "such target\r\n");

    desk.run(&["kill", id]);
    assert_eq!(desk.json(&["ls"]), json!([]));
    assert_eq!(fs::read_dir(desk.state().join("sessions")).unwrap().count(), 0);
}

#[test]
fn an_ended_command_is_listed_as_it_was_typed() {
    let desk = Computer::up();
    let mut wire = desk.wire();
    let attached = wire.request(json!({"type": "spawn", "cmd": "echo built"}));
    wire.collect(&attached);
    wait_for(&desk, attached["id"].as_str().unwrap(), "state", "exited");
    let listed = desk.run(&["ls"]);
    assert!(listed.contains("  echo built") && !listed.contains("-l -i -c"), "{listed}");
}

#[test]
fn the_sessions_that_exited_last_are_kept_and_pinned_ones_before_them() {
    let desk = Computer::up();
    let pinned = desk.start("true");
    wait_for(&desk, &pinned, "state", "exited");
    desk.run(&["pin", &pinned]);
    let long_job = desk.start("echo begun; mkfifo go; read x <go; exit 3");
    desk.wait_for_screen(&long_job, "begun");
    // Activity is counted in seconds.
    let active = desk.session(&long_job)["lastActive"].as_u64();
    eventually("a later second", || {
        (SystemTime::UNIX_EPOCH.elapsed().ok().map(|it| it.as_secs()) > active).then_some(())
    });
    let oldest = desk.start("true");
    wait_for(&desk, &oldest, "state", "exited");
    for _ in 0..99 {
        desk.run(&["run", "-d", "true"]);
    }
    eventually("the oldest to go", || desk.session(&oldest).is_null().then_some(()));
    desk.write("go", "\n");
    eventually("the list's limit", || (desk.json(&["ls"]).as_array()?.len() == 100).then_some(()));
    assert_eq!(desk.session(&long_job)["exit"]["code"], 3);
    assert_eq!(desk.session(&pinned)["pinned"], true);
}

#[test]
fn a_command_that_cannot_start_is_an_error_that_names_it() {
    let (_relay, desk, phone) = paired();
    desk.write("not-executable", "");
    assert!(desk.fail(&["run", "-d", "no-such-program"]).contains("`no-such-program`"));
    assert!(desk.fail(&["run", "./not-executable"]).contains("`./not-executable`"));
    assert!(phone.fail(&["-m", "desk", "run", "no-such-program"]).contains("`no-such-program`"));
    assert!(phone.fail(&["-m", "desk", "run", "-C", "~/nowhere"]).contains("nowhere"));
    assert_eq!(desk.json(&["ls"]), json!([]));
}

#[test]
fn a_local_start_has_the_callers_environment_without_other_terminals_markers() {
    let desk = Computer::up();
    let mut run = desk.command(&["run", "--", "sh", "-c", "env; stty -a; yes | head -1"]);
    run.envs([
        ("MINE", "kept"),
        ("CLAUDECODE", "1"),
        ("CLAUDE_CODE_MESSAGING_SOCKET", "x"),
        ("CLAUDE_PID", "1"),
        ("AI_AGENT", "x"),
        ("TMUX", "x"),
        ("TERM_PROGRAM", "x"),
        ("TERM", "dumb"),
    ]);
    let printed = stdout_of(run.output().unwrap());
    for wanted in [
        "MINE=kept",
        "TERM=xterm-256color",
        "COLORTERM=truecolor",
        "FORCE_HYPERLINK=1",
        "UTF-8",
        " iutf8",
    ] {
        assert!(printed.contains(wanted), "{wanted} in {printed}");
    }
    // With SIGPIPE ignored, `yes` would complain of a broken pipe.
    for unwanted in ["CLAUDE", "AI_AGENT", "TMUX", "TERM_PROGRAM", "Broken pipe"] {
        assert!(!printed.contains(unwanted), "{unwanted} in {printed}");
    }
}

#[test]
fn a_start_from_a_device_has_only_the_login_shells_environment() {
    let desk = Computer::new();
    stdout_of(desk.command(&["run", "true"]).env("KEY", "secret").output().unwrap());
    desk.write(
        ".profile",
        "echo chatter; export FROM_PROFILE=yes; (while echo; do sleep 1; done &)\n",
    );
    desk.write("work/x", "");
    let mut wire = desk.wire();
    let script = "echo $FROM_PROFILE$KEY in $(pwd) at $(stty size)";
    for cmd in [json!(script), json!(["sh", "-c", script])] {
        let attached = wire.request(
            json!({"type": "spawn", "cmd": cmd, "cwd": "~/work", "cols": 1, "rows": 9000}),
        );
        let expected = format!("yes in {}/work at 500 2", desk.home().display());
        wire.output_until(&attached, &expected);
    }
}

#[test]
fn pwd_names_the_sessions_directory_by_the_callers_path_if_that_is_true() {
    let desk = Computer::up();
    let work = desk.write("work/x", "").with_file_name("");
    let (work, link) = (work.canonicalize().unwrap(), desk.home().join("link"));
    std::os::unix::fs::symlink(&work, &link).unwrap();
    for (given, expected) in [(&desk.home(), &work), (&link, &link)] {
        let mut run = desk.command(&["run", "-C", "work", "--", "printenv", "PWD"]);
        let printed = stdout_of(run.env("PWD", given).output().unwrap());
        assert_eq!(printed.lines().next().map(str::trim), expected.to_str());
    }
}

#[test]
fn an_exited_session_sends_as_much_history_as_is_asked_for() {
    let desk = Computer::up();
    let id = desk.start("seq 500");
    wait_for(&desk, &id, "state", "exited");
    let mut wire = desk.wire();
    // The screen has lines 478 to 500, above the cursor.
    for (history, first) in [(0, 478), (200, 278), (500, 1)] {
        let attached = wire.request(json!({"type": "attach", "id": id, "history": history}));
        assert_eq!(wire.next_under(&attached)["omitted"], first - 1);
        let lines = Vec::from_iter((first..=500).map(|n| n.to_string())).join("\r\n");
        let snapshot = text(wire.collect(&attached).0);
        assert!(
            snapshot.contains(&lines) && !snapshot.contains(&format!("\r\n{lines}")),
            "{snapshot}"
        );
    }
}

#[test]
fn the_list_follows_title_foreground_and_directory_and_is_pushed() {
    let desk = Computer::up();
    desk.write("project/x", "");
    let (mut watcher, mut wire) = (desk.wire(), desk.wire());
    watcher.request(json!({"type": "ping"}));
    let shell = wire.request(json!({"type": "spawn", "name": "first"}));
    wire.input(&shell, "cd project; printf '\\033]2;a title\\007'; cat\r");
    let directory = desk.home().join("project");
    let is_current = |it: &Value| {
        it["title"] == "a title" && it["foreground"] == "cat" && it["cwd"] == json!(directory)
    };
    watcher.wait_for(|push| is_current(&push["sessions"][0]));

    desk.run(&["rename", "FIRST", "second"]);
    desk.run(&["pin", "second"]);
    let listed = desk.session(shell["id"].as_str().unwrap());
    assert!(
        is_current(&listed) && listed["name"] == "second" && listed["pinned"] == true,
        "{listed}"
    );
    assert!(desk.run(&["ls"]).contains("~/project"));

    wire.request(json!({"type": "signal", "ref": shell["ref"], "sig": "term"}));
    watcher.wait_for(|push| {
        push["sessions"][0]["foreground"] == "sh" && push["sessions"][0]["name"] == "second"
    });
}

#[test]
fn kill_ends_a_session_that_ignores_the_hangup_and_tells_its_viewers() {
    let (_relay, desk, phone) = paired();
    let mut wire = desk.wire();
    let attached = wire.spawn("trap '' HUP TERM; sleep 600 & echo child $! .; wait");
    let child = wire.output_until(&attached, " .").split(' ').nth(1).unwrap().parse().unwrap();
    phone.run(&["-m", "desk", "kill", &attached["id"].as_str().unwrap()[..5]]);
    assert!(!is_alive(child));
    assert_eq!(wire.collect(&attached).1["reason"], "closed");
    assert_eq!(desk.json(&["ls"]), json!([]));
}

#[test]
fn a_name_that_fits_two_running_sessions_is_refused() {
    let desk = Computer::up();
    let [first, second] = [(); 2].map(|()| desk.run(&["run", "-d", "--name", "twin", "cat"]));
    let complaint = desk.fail(&["kill", "twin"]);
    assert!(complaint.contains(&first) && complaint.contains(&second));
    assert!(desk.fail(&["kill", ""]).contains("no session"));
}

#[test]
fn a_submit_is_a_paste_then_enter_and_is_applied_once() {
    let desk = Computer::up();
    let mut wire = desk.wire();
    let attached = wire.spawn(r"stty raw -echo; printf '\033[?2004hready'; cat >typed");
    wire.output_until(&attached, "ready");
    let submit =
        |id, text| json!({"type": "submit", "id": attached["id"], "submitId": id, "text": text});
    assert_eq!(wire.request(submit("a", "one\ntwo\x1b[201~"))["submitId"], "a");

    desk.run(&["down"]);
    desk.run(&["up"]);
    let mut wire = desk.wire();
    wire.send(submit("a", "one\ntwo\x1b[201~"));
    wire.send(submit("b", "three"));
    wire.request(submit("c", ""));
    let expected = "\x1b[200~one\rtwo\x1b[201~\r\x1b[200~three\x1b[201~\r\r";
    let typed = || fs::read_to_string(desk.home().join("typed")).ok();
    assert_eq!(eventually("the text", || typed().filter(|it| it.ends_with("\r\r"))), expected);
}

#[test]
fn a_paste_that_is_not_being_read_blocks_nothing_else_and_loses_nothing() {
    let (_relay, desk, phone) = paired();
    let mut wire = phone.wire_to_desk();
    let deaf =
        wire.spawn("stty raw -echo; mkfifo go; echo deaf; read x <go; head -c 600000 >pasted");
    wire.output_until(&deaf, "deaf");
    let paste: String = (0..100_000).map(|n| format!("{n:05} ")).collect();
    wire.input(&deaf, &paste);

    let other = wire.spawn("read x; echo heard $x; echo >go");
    wire.input(&other, "this\r");
    wire.output_until(&other, "heard this");
    assert_eq!(wire.collect(&deaf).1["code"], 0);
    assert!(fs::read_to_string(desk.home().join("pasted")).unwrap() == paste);
}

#[test]
fn any_output_leaves_the_session_alive() {
    let desk = Computer::up();
    let id = desk.start(
        r"stty -echo; head -c 4000000 /dev/urandom; printf '\033]2;'; head -c 9000000 /dev/zero | tr '\0' x
          printf '\030\033calive\n'; sleep 600",
    );
    eventually("the last line", || (desk.run(&["peek", &id]) == "alive").then_some(()));
    assert_eq!(desk.session(&id)["state"], "running");
}

#[test]
fn the_history_setting_bounds_what_a_new_session_keeps() {
    let desk = Computer::new();
    fs::create_dir(desk.state()).unwrap();
    fs::write(desk.state().join("settings.json"), r#"{"version": 1, "historyLines": 50}"#).unwrap();
    let id = desk.start("seq 500; read x");
    eventually("output", || desk.run(&["peek", &id]).ends_with("500").then_some(()));
    let mut wire = desk.wire();
    let attached = wire.request(json!({"type": "attach", "id": id, "history": 20}));
    assert_eq!(wire.next_under(&attached)["omitted"], 30);
}

#[test]
fn a_repeated_restart_or_spawn_starts_one_session() {
    let desk = Computer::up();
    desk.write(".profile", "sleep 0.5\n");
    let old = desk.start("echo ran >>runs");
    wait_for(&desk, &old, "state", "exited");
    let mut wires = [desk.wire(), desk.wire()];
    wires[0].request(json!({"type": "mute", "id": old, "muted": true}));
    let spawn = json!({"type": "spawn", "cmd": "echo ran >>runs", "spawnId": "a", "reqId": "it"});
    let [restarted, _] =
        [json!({"type": "restart", "id": old, "reqId": "it"}), spawn].map(|request| {
            wires.iter_mut().for_each(|wire| wire.send(request.clone()));
            let [first, second] =
                wires.each_mut().map(|wire| wire.wait_for(|it| it["reqId"] == "it"));
            wires[0].collect(&first);
            assert_eq!(first["id"], second["id"]);
            assert_eq!(first["id"], wires[0].request(request)["id"]);
            first["id"].as_str().unwrap().to_owned()
        });
    assert_eq!(desk.read("runs"), "ran\n".repeat(3));
    assert_eq!(desk.session(&restarted)["muted"], true);
}

#[test]
fn commands_work_with_a_list_that_would_not_fit_in_a_message() {
    let desk = Computer::up();
    // JSON spells each of these bytes with six, so that fewer sessions fill a message.
    let deep = vec!["\x01".repeat(200); if cfg!(target_os = "linux") { 19 } else { 4 }].join("/");
    let directory = desk.write(format!("{deep}/x"), "").with_file_name("");
    let start = || desk.run(&["run", "-d", "-C", directory.to_str().unwrap(), "true"]);
    let ids = Vec::from_iter((0..50).map(|_| start()));
    desk.run(&["kill", &ids[0]]);
    assert_eq!(desk.json(&["ls"]).as_array().unwrap().len(), 49);
}

#[cfg(target_os = "linux")]
#[test]
fn a_look_at_an_exited_session_does_not_read_its_history() {
    let desk = Computer::up();
    let id = desk.start("seq -f %079g 10000");
    wait_for(&desk, &id, "state", "exited");
    let counters = format!("/proc/{}/io", desk.daemon_pid());
    let bytes_read = || -> u64 {
        fs::read_to_string(&counters).unwrap().split_whitespace().nth(1).unwrap().parse().unwrap()
    };
    let socket = desk.state().join(format!("run/{id}.sock"));
    eventually("the holder's end", || (!socket.exists()).then_some(()));
    let before = bytes_read();
    assert!(desk.run(&["peek", &id]).ends_with("10000"));
    assert!(bytes_read() - before < 100_000);
}
