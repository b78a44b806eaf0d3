//! `transom connect`, with links for several machines and relays that move.

use serde_json::json;
use transom_pairing::{AppLink, machines_in_link};

use super::APP;
use crate::harness::*;

/// One link with a part for each desk, as an app makes it.
fn joint_link(desks: &[&Computer]) -> String {
    let parts = desks.iter().flat_map(|desk| machines_in_link(&desk.pairing_link()).unwrap());
    AppLink::new(APP.parse().unwrap(), parts.collect()).unwrap().to_string()
}

#[test]
fn one_link_pairs_with_machines_on_two_relays_and_names_the_one_that_is_offline() {
    let relays = [Relay::plain(), Relay::plain()];
    let [asleep, first, second] = [0, 0, 1].map(|index| Computer::joined(&relays[index]));
    second.run(&["app-url", APP]);
    let link = joint_link(&[&asleep, &first, &second]);
    let asleep_id = asleep.json(&["status"])["machineId"].as_str().unwrap().to_owned();
    asleep.run(&["down"]);

    let laptop = Computer::new();
    assert!(laptop.fail(&["connect", &link, "--as", "desk"]).contains("leave out --as"));
    assert!(laptop.fail(&["connect", &link[..link.len() - 8]]).contains("cut short"));
    assert!(
        laptop.fail(&["connect", &link.replace("#2.", "#3.")]).contains("upgrade Transom here")
    );
    assert_eq!(first.json(&["devices"]), json!([]));

    let output = laptop.command(&["connect", &link]).output().unwrap();
    let report = String::from_utf8(output.stdout.clone()).unwrap();
    let said = stderr_of(output);
    for expected in [&asleep_id, "offline", "2 of 3"] {
        assert!(said.contains(expected), "{said}");
    }
    let names: Vec<_> = report.lines().map(|line| line.rsplit(' ').nth(1).unwrap()).collect();
    assert_eq!(names[1], format!("{}-2", names[0]));
    for (name, desk) in names.iter().zip([&first, &second]) {
        assert_eq!(laptop.json(&["-m", name, "status"])["pid"], desk.daemon_pid());
    }

    let [here, there] = [&first, &second].map(|desk| desk.json(&["devices"])[0].clone());
    // Its link led to the relay's app, whose code could have claimed the same.
    assert!(here["app"].is_null());
    assert!(here["installId"].is_string() && here["installId"] == there["installId"]);
    assert!(laptop.run(&["connect", &second.pairing_link()]).contains(names[1]));
}

#[test]
fn a_device_follows_its_machine_to_another_relay_only_once_it_answers_there() {
    let (old, new) = (Relay::plain(), Relay::plain());
    let desk = Computer::joined(&old);
    let laptop = Computer::device_of(&desk, &old);
    let follow = ["connect", "--as", "desk", "--relay", &new.url()];
    assert!(laptop.fail(&follow).contains("offline"));
    laptop.run(&["-m", "desk", "ls"]);

    desk.run(&["join", &new.invite()]);
    drop(old);
    laptop.run(&follow);
    assert_eq!(laptop.json(&["-m", "desk", "devices"]).as_array().unwrap().len(), 1);
}
