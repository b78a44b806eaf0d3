//! `transom config`.

use std::{fs, net::TcpListener};

use serde_json::{Value, json};

use crate::harness::*;

#[test]
fn a_change_keeps_the_join_link_and_unknown_fields_and_shows_no_secret() {
    let (desk, relay) = (Computer::new(), Relay::start());
    let (link, file) = (relay.invite(), desk.state().join("settings.json"));
    assert_eq!(
        desk.json(&["config"]),
        json!({"appUrl": null, "forwarding": true, "historyLines": 10000, "keepAwake": true, "port": null, "relay": null})
    );
    fs::write(&file, r#"{"version": 1, "fromALaterRelease": [1]}"#).unwrap();
    let said = [
        desk.run(&["config", "set", "relay", &link]),
        desk.run(&["config", "set", "historyLines", "50000"]),
        desk.run(&["config"]),
        desk.run(&["config", "list", "--json"]),
        desk.run(&["config", "get", "relay"]),
    ];
    assert!(!said.concat().contains(&link[link.len() - 20..]));
    assert_eq!(said[4], relay.url());
    assert_eq!(desk.run(&["config", "get", "relay", "--show-secret"]), link);
    assert_eq!(desk.json(&["config", "get", "history-lines"]), 50000);

    desk.run(&["config", "unset", "historyLines"]);
    desk.run(&["config", "unset", "relay"]);
    assert_eq!(
        desk.json(&["config"]),
        json!({"appUrl": null, "forwarding": true, "historyLines": 10000, "keepAwake": true, "port": null, "relay": null})
    );
    let stored: Value = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
    assert_eq!(stored["fromALaterRelease"], json!([1]));
}

#[test]
fn a_wrong_name_or_value_is_explained_and_changes_nothing() {
    let desk = Computer::new();
    for (name, value, complaint) in [
        ("colour", "red", "historyLines, keepAwake, port, relay"),
        ("keepAwake", "sometimes", "true or false"),
        ("historyLines", "-1", "from 0 to 100000"),
        ("historyLines", "100001", "from 0 to 100000"),
        ("port", "many", "from 1 to 65535"),
        ("relay", "nonsense", "link"),
    ] {
        let said = desk.fail(&["config", "set", name, value]);
        assert!(said.contains(complaint), "{said}");
    }
    assert!(!desk.state().join("settings.json").exists());
}

#[test]
fn a_running_daemon_follows_a_change() {
    let desk = Computer::up();
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
    assert!(desk.run(&["config", "set", "port", &port]).contains("from now"));
    assert!(desk.json(&["status"])["relay"].as_str().unwrap().ends_with(&port));

    desk.run(&["config", "set", "historyLines", "5"]);
    let id = desk.start("seq 1000 1100; echo end; read _");
    eventually("the output", || desk.run(&["peek", &id]).contains("end").then_some(()));
    let mut wire = desk.wire();
    let attached = wire.request(json!({"type": "attach", "id": id, "history": 1000}));
    let snapshot = wire.output_until(&attached, "end");
    assert!(snapshot.contains("1076") && !snapshot.contains("1060"), "{snapshot}");
}
