//! What the daemon believes of a device's app, and how `devices` and `doctor` show it.

use serde_json::{Value, json};
use transom_client::Device;
use transom_pairing::machines_in_link;

use super::APP;
use crate::{doctor::assert_reports, harness::*};

/// Pairs as an app would that gives this description. The computer can then act as that device.
fn pair(link: &str, label: &str, description: Value) -> Computer {
    let link = machines_in_link(link).unwrap().remove(0);
    let pairing =
        Device::pair_described(&link, label, serde_json::from_value(description).unwrap());
    let device = tokio::runtime::Runtime::new().unwrap().block_on(pairing).unwrap();
    let phone = Computer::new();
    phone.write("../state/machines/desk.json", "");
    transom_store::save(&phone.state().join("machines/desk.json"), &device).unwrap();
    phone
}

fn link_from(phone: &Computer) -> String {
    phone.json(&["-m", "desk", "pair"])["url"].as_str().unwrap().to_owned()
}

/// Each device's `app`, by its label.
fn judgements(desk: &Computer) -> Value {
    let devices = desk.json(&["devices"]);
    let entry = |it: &Value| (it["label"].as_str().unwrap().to_owned(), it["app"].clone());
    Value::Object(devices.as_array().unwrap().iter().map(entry).collect())
}

#[test]
fn a_claim_to_be_safe_counts_only_if_the_link_never_met_the_relays_code() {
    let relay = Relay::plain();
    let desk = Computer::joined(&relay);
    let from_host = || json!({"app": "static", "appOrigin": "https://you.example.net"});
    let served = pair(&desk.pairing_link(), "served", json!({"app": "relay"}));
    pair(&desk.pairing_link(), "by a relay's link", from_host());
    assert_reports(&desk, true, &["ok    Devices    “served”", "may have been paired through"]);

    pair(&desk.pairing_link(), "poses as a shell", json!({"app": "none"}));
    for (url, label) in
        [("127.0.0.1:1", "by the relay's host"), ("you.example.net/pair", "by another relay")]
    {
        desk.run(&["app-url", url]);
        pair(&desk.pairing_link(), label, from_host());
    }

    desk.run(&["app-url", APP]);
    pair(&desk.pairing_link(), "shell", json!({"app": "none"}));
    pair(
        &desk.pairing_link(),
        "elsewhere",
        json!({"app": "static", "appOrigin": "https://other.example.net"}),
    );
    let phone = pair(&desk.pairing_link(), "phone", from_host());
    pair(
        &desk.pairing_link(),
        "beside",
        json!({"app": "static", "appOrigin": "http://127.0.0.1:1"}),
    );
    pair(&link_from(&served), "by served", from_host());
    pair(&link_from(&served), "shell by served", json!({"app": "none"}));
    desk.run(&["app-url", "--reset"]);
    pair(&link_from(&phone), "by phone", from_host());

    let expected = json!({
        "served": "relay", "by a relay's link": null, "phone": "static", "beside": "relay",
        "by served": null, "shell by served": null, "by phone": "static",
        "poses as a shell": null, "by the relay's host": null, "by another relay": null,
        "shell": "none", "elsewhere": null,
    });
    assert_eq!(judgements(&desk), expected);
    desk.run(&["down"]);
    assert_eq!(judgements(&desk), expected);
    let table = desk.run(&["devices"]);
    for (label, app) in [
        ("served", "  from the relay"),
        ("by a relay's link", "maybe from the relay"),
        ("phone", "you.example.net"),
    ] {
        let row = table.lines().find(|row| row.contains(&format!("  {label}  "))).unwrap();
        assert!(row.ends_with(app), "{table}");
    }
}

#[test]
fn a_later_description_is_stored_once_and_cannot_make_a_device_look_safe() {
    let relay = Relay::plain_with("--no-app");
    let desk = Computer::joined(&relay);
    let phone = pair(&desk.pairing_link(), "old", json!({}));
    let mut wire = phone.wire_to_desk();
    let mut describe = |app: &str, install_id: &str| {
        wire.request(json!({"type": "describeDevice", "app": app, "installId": install_id}))
    };
    let (first_id, other_id) = ("ab".repeat(16), "cd".repeat(16));
    assert_eq!(describe("static", "short")["code"], "bad_message");
    for app in ["static", "none"] {
        assert_eq!(describe(app, &first_id)["type"], "ok");
        assert_eq!(judgements(&desk), json!({"old": null}));
    }
    assert_reports(&desk, false, &["warn  Devices", "may have been", "transom revoke"]);
    describe("relay", &other_id);
    let event = wire.wait_for(|it| it["type"] == "devices" && it["devices"][0]["app"] == "relay");
    assert_eq!(event["devices"][0]["installId"], first_id);

    desk.run(&["down"]);
    desk.run(&["up"]);
    assert_eq!(judgements(&desk), json!({"old": "relay"}));
    let from_the_desk = desk.wire().request(json!({"type": "describeDevice", "app": "none"}));
    assert_eq!(from_the_desk["code"], "denied");
}
