//! Pairing and revoking, through a relay.

use serde_json::{Value, json};

use crate::harness::{Computer, Relay, Terminal, paired};

fn ids(devices: &Value) -> Vec<&str> {
    devices.as_array().unwrap().iter().map(|device| device["id"].as_str().unwrap()).collect()
}

#[test]
fn pair_waits_and_its_link_serves_one_device() {
    let relay = Relay::start();
    let desk = Computer::joined(&relay);
    let mut terminal = Terminal::start(desk.command(&["pair"]), 200, 50);
    let screen = terminal.wait_for("Waiting");
    let link = screen.lines().find(|line| line.starts_with("https://")).unwrap();
    assert!(screen.contains('█'));

    let (phone, latecomer) = (Computer::trusting(&relay), Computer::trusting(&relay));
    let (kept, last) = link.split_at(link.len() - 5);
    let guess = format!("{kept}{}{}", if last.starts_with('A') { 'B' } else { 'A' }, &last[1..]);
    let wrong_secret = latecomer.fail(&["connect", &guess, "--as", "desk"]);
    phone.run(&["connect", link, "--as", "Desk"]);
    assert_eq!(latecomer.fail(&["connect", link, "--as", "desk"]), wrong_secret);

    terminal.wait_for(ids(&desk.json(&["devices"]))[0]);
    assert_eq!(terminal.exit_code(), Some(0));
    assert_eq!(phone.json(&["-m", "desk", "ls"]), json!([]));
}

#[test]
fn revoking_cuts_live_channels_and_voids_the_links_that_the_device_made() {
    let (relay, desk, phone) = paired();
    let mut wire = phone.wire_to_desk();
    let link = wire.request(json!({"type": "pair"}))["url"].as_str().unwrap().to_owned();
    let devices = desk.json(&["devices"]);
    assert_eq!(devices[0]["connected"], true);

    desk.run(&["revoke", &ids(&devices)[0][..6]]);
    wire.until_closed();
    assert!(phone.fail(&["-m", "desk", "ls"]).contains("revoked"));
    assert!(Computer::trusting(&relay).fail(&["connect", &link, "--as", "x"]).contains("expired"));
    assert_eq!(desk.json(&["devices"]), json!([]));
    for event in ["paired", "connected", "revoked"] {
        assert!(desk.log().contains(&format!("{event} device={}", ids(&devices)[0])), "{event}");
    }
}

#[test]
fn a_pairing_made_by_a_device_is_shown_everywhere_and_can_be_revoked_with_it() {
    let (relay, desk, phone) = paired();
    let first = desk.json(&["devices"])[0]["id"].as_str().unwrap().to_owned();
    let mut watcher = phone.wire_to_desk();
    watcher.request(json!({"type": "ping"}));
    let attached =
        Terminal::start(desk.command(&["run", "--", "sh", "-c", "echo here; read x"]), 80, 24);
    attached.wait_for("here");

    let tablet = Computer::trusting(&relay);
    let link = phone.json(&["-m", "desk", "pair"]);
    tablet.run(&["connect", link["url"].as_str().unwrap(), "--as", "desk"]);
    let pushed = watcher.wait_for(|message| message["type"] == "paired");
    assert_eq!(pushed["device"]["pairedBy"], first);
    attached.wait_for_written("was paired");
    Terminal::start(desk.command(&["ls"]), 200, 24).wait_for(&format!("by device {first}"));

    let second = pushed["device"]["id"].as_str().unwrap();
    watcher.request(json!({"type": "renameDevice", "id": second, "label": " Tab\u{1b}let\n"}));
    let mut revoking = Terminal::start(desk.command(&["revoke", &first]), 200, 24);
    revoking.wait_for("It paired “Tablet”");
    revoking.type_in("y\n");
    assert_eq!(revoking.exit_code(), Some(0));
    assert!(tablet.fail(&["-m", "desk", "ls"]).contains("revoked"));
}

#[test]
fn pairings_outlast_the_daemon_and_can_be_revoked_while_it_is_down() {
    let (relay, desk, phone) = paired();
    let lost = Computer::device_of(&desk, &relay);
    desk.run(&["down"]);
    assert!(phone.fail(&["-m", "desk", "ls"]).contains("offline"));
    desk.run(&["revoke", ids(&desk.json(&["devices"]))[1]]);
    desk.pairing_link();
    assert_eq!(phone.json(&["-m", "desk", "ls"]), json!([]));
    assert!(lost.fail(&["-m", "desk", "ls"]).contains("revoked"));
}

#[test]
fn a_device_cannot_stop_the_daemon() {
    let (_relay, _desk, phone) = paired();
    assert_eq!(phone.wire_to_desk().request(json!({"type": "shutdown"}))["code"], "denied");
}

#[test]
fn revoking_again_is_harmless_and_can_add_the_cascade() {
    let (relay, desk, phone) = paired();
    let id = desk.json(&["devices"])[0]["id"].as_str().unwrap().to_owned();
    let (tablet, laptop) = (Computer::trusting(&relay), Computer::device_of(&desk, &relay));
    let link = phone.json(&["-m", "desk", "pair"]);
    tablet.run(&["connect", link["url"].as_str().unwrap(), "--as", "desk"]);
    desk.run(&["revoke", &id]);
    desk.run(&["revoke", &id[..6]]);
    tablet.run(&["-m", "desk", "ls"]);
    laptop.run(&["-m", "desk", "revoke", "--cascade", &id]);
    assert!(tablet.fail(&["-m", "desk", "ls"]).contains("revoked"));
    let unknown = json!({"type": "revoke", "id": "0000000000000000"});
    assert_eq!(desk.wire().request(unknown)["code"], "not_found");
}
