//! Keeping the computer awake, against the stand-ins in `tests/inhibitors`.

use std::fs;

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::harness::*;

const INHIBITOR: &str = transom_platform::SLEEP_INHIBITOR[0];
/// Any program can say what it is doing, as a coding agent does.
const WORK: &str = r"printf '\033]7501;state=working\007'; cat";

/// A computer whose inhibitors leave their process ids in its home. `None` on a battery.
fn on_mains(mut desk: Computer) -> Option<Computer> {
    if !transom_platform::is_on_mains() {
        skip("this computer is on battery");
        return None;
    }
    desk.environment.push(("INHIBITORS", desk.home().into()));
    Some(desk)
}

#[track_caller]
fn until(desk: &Computer, held: bool, reason: &str) -> Value {
    let is_wanted = |it: &Value| it["held"] == held && it["reason"] == reason;
    eventually(reason, || Some(desk.json(&["status"])["awake"].take()).filter(is_wanted))
}

#[track_caller]
fn until_failed(desk: &Computer, cause: &str) {
    eventually(cause, || {
        let awake = desk.json(&["status"])["awake"].take();
        (awake["held"] == false && awake["error"].as_str()?.contains(cause)).then_some(())
    });
}

#[track_caller]
fn pid_of(desk: &Computer, inhibitor: &str) -> u64 {
    eventually(inhibitor, || desk.read(inhibitor).trim().parse().ok().filter(|&pid| is_alive(pid)))
}

#[track_caller]
fn until_ended(pid: u64) {
    eventually("the inhibitor's end", || (!is_alive(pid)).then_some(()));
}

#[test]
fn one_lock_lasts_through_work_a_decision_and_the_time_after_until_it_is_turned_off() {
    let Some(desk) = on_mains(Computer::new()) else { return };
    let id = desk.start(
        r"stty -echo; for state in working blocked; do read _; printf '\033]7501;state=%s\007' $state; done; cat",
    );
    let mut wire = desk.wire();
    let attached = wire.request(json!({"type": "attach", "id": id}));
    assert!(desk.run(&["status"]).contains("Awake    may sleep: nothing is going on"));
    assert_eq!(desk.read(INHIBITOR), "");

    wire.input(&attached, "\n");
    assert_eq!(until(&desk, true, "working"), json!({"held": true, "reason": "working"}));
    let lock = pid_of(&desk, INHIBITOR);
    wire.input(&attached, "\n");
    until(&desk, true, "decision");
    desk.run(&["kill", &id]);
    assert!(until(&desk, true, "recent")["until"].is_u64());
    assert!(desk.run(&["status"]).contains("min more: sessions were in use"));
    assert_eq!(pid_of(&desk, INHIBITOR), lock);

    desk.run(&["config", "set", "keepAwake", "off"]);
    until(&desk, false, "off");
    until_ended(lock);
    desk.run(&["down"]);
    desk.start(WORK);
    until(&desk, false, "off");
    desk.run(&["config", "unset", "keepAwake"]);
    until(&desk, true, "working");
}

#[test]
fn a_device_counts_while_it_is_attached() {
    let relay = Relay::start();
    let Some(desk) = on_mains(Computer::trusting(&relay)) else { return };
    desk.run(&["join", &relay.invite()]);
    let id = desk.start("cat");
    let phone = Computer::device_of(&desk, &relay);
    let mut wire = phone.wire_to_desk();
    assert_eq!(wire.request(json!({"type": "status"}))["awake"]["reason"], "idle");

    let attach = json!({"type": "attach", "id": id});
    let attached = wire.request(attach.clone());
    until(&desk, true, "device");
    wire.send(json!({"type": "detach", "ref": attached["ref"]}));
    until(&desk, true, "recent");
    wire.request(attach);
    until(&desk, true, "device");
    desk.run(&["kill", &id]);
    until(&desk, true, "recent");
}

#[test]
fn a_session_that_has_notified_counts_from_its_last_output_also_for_the_next_daemon() {
    let Some(desk) = on_mains(Computer::new()) else { return };
    let id = desk.start("transom notify Deploying; cat");
    eventually("the wait", || (desk.session(&id)["activity"] == "waiting").then_some(()));
    desk.run(&["down"]);
    desk.run(&["up"]);
    until(&desk, true, "recent");
}

#[test]
fn no_lock_outlives_the_daemon() {
    let Some(desk) = on_mains(Computer::new()) else { return };
    let inhibitors = [Some(INHIBITOR), transom_platform::DESKTOP_SLEEP_INHIBITOR.map(|it| it[0])];
    for ending in [Signal::SIGKILL, Signal::SIGTERM] {
        desk.start(WORK);
        until(&desk, true, "working");
        let locks: Vec<_> = inhibitors.iter().flatten().map(|name| pid_of(&desk, name)).collect();
        // A holder that starts now must not inherit the pipe that the lock depends on.
        desk.start("cat");
        let daemon = desk.daemon_pid();
        signal(daemon, ending);
        locks.into_iter().chain([daemon]).for_each(until_ended);
    }
}

#[test]
fn a_lock_that_is_refused_or_lost_is_reported_and_asked_for_again() {
    let Some(desk) = on_mains(Computer::new()) else { return };
    desk.start(WORK);
    until(&desk, true, "working");
    let refusal = desk.write(format!("{INHIBITOR}.refusal"), "Failed to inhibit: Access denied\n");
    signal(pid_of(&desk, INHIBITOR), Signal::SIGKILL);
    until_failed(&desk, "Access denied");
    let line = format!("may sleep, though a session is working: {INHIBITOR}: Failed to inhibit");
    assert!(desk.run(&["status"]).contains(&line));

    fs::remove_file(refusal).unwrap();
    assert_eq!(until(&desk, true, "working")["error"], Value::Null);
    assert_eq!(desk.log().matches("Access denied").count(), 1);
}

#[test]
fn a_missing_inhibitor_is_named() {
    let Some(desk) = on_mains(Computer::new()) else { return };
    stdout_of(desk.command(&["up"]).env("PATH", desk.home()).output().unwrap());
    desk.start(WORK);
    until_failed(&desk, &format!("{INHIBITOR}: not found"));
}

#[test]
fn a_laptop_on_its_battery_may_sleep() {
    let supplies = "/sys/class/power_supply";
    if !cfg!(target_os = "linux")
        || !is_available(&["unshare", "--mount", "mount", "-t", "tmpfs", "tmpfs", supplies])
    {
        return;
    }
    let mut desk = Computer::new();
    desk.environment.push(("INHIBITORS", desk.home().into()));
    desk.write("supplies/BAT0/type", "Battery\n");
    desk.write("supplies/BAT0/status", "Discharging\n");
    let laptop = desk.home().join("supplies");
    let host = desk.host.insert(Host::with_own_mounts());
    host.sh(&format!("mount --bind {} {supplies}", laptop.display()));
    desk.start(WORK);
    until(&desk, false, "battery");
    assert_eq!(desk.read(INHIBITOR), "");
}
