//! Which crate may depend on which, checked against what Cargo reports.

use std::process::Command;

use serde_json::Value;

/// Each crate of the workspace, and those that it may depend on. The daemon may use them all.
const ALLOWED: &[(&str, &[&str])] = &[
    ("spec", &[]),
    ("store", &[]),
    ("platform", &["spec"]),
    ("screen", &["spec"]),
    ("files", &["spec"]),
    ("transcripts", &["spec"]),
    ("net", &["spec"]),
    ("pairing", &["spec", "store"]),
    ("holder", &["spec", "store", "platform", "screen"]),
    ("relay", &["spec", "net"]),
    ("client", &["spec", "store", "net", "pairing"]),
];

/// Parts of the names of crates that speak a network protocol.
const NETWORK: &[&str] =
    &["quinn", "rustls", "hyper", "http", "tungstenite", "web-transport", "yamux", "snow", "acme"];

fn cargo(arguments: &[&str]) -> String {
    let mut command = Command::new(env!("CARGO"));
    command.args(arguments).arg("--frozen").current_dir(env!("CARGO_MANIFEST_DIR"));
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Every crate that is compiled to build `package`.
fn built_for(package: &str) -> Vec<String> {
    let tree = cargo(&["tree", "-p", package, "--edges", "normal,build", "--prefix", "none"]);
    tree.lines().map(|line| line.split(' ').next().unwrap().to_owned()).collect()
}

#[test]
fn each_crate_depends_only_on_those_below_it() {
    let metadata = cargo(&["metadata", "--format-version", "1", "--no-deps"]);
    let metadata: Value = serde_json::from_str(&metadata).unwrap();
    let name_of = |it: &Value| it["name"].as_str().unwrap().replace("transom-", "");
    for package in metadata["packages"].as_array().unwrap() {
        let name = name_of(package);
        if name == "transom" {
            continue;
        }
        let Some((_, allowed)) = ALLOWED.iter().find(|(listed, _)| *listed == name) else {
            panic!("add the crate {name} to ALLOWED");
        };
        let dependencies = package["dependencies"].as_array().unwrap().iter();
        for used in dependencies.filter(|it| it["path"].is_string() && it["kind"] != "dev") {
            let used = name_of(used);
            assert!(allowed.contains(&used.as_str()), "{name} may not depend on {used}");
        }
    }
}

#[test]
fn the_holder_is_built_without_network_crates_and_without_the_web_app() {
    let built = built_for("transom-holder");
    assert!(built.iter().any(|name| name == "unicode-width"), "{built:?} is incomplete");
    for name in built {
        // The relay's build script runs npm.
        let is_banned = name == "transom-relay" || NETWORK.iter().any(|part| name.contains(part));
        assert!(!is_banned, "the holder depends on {name}");
    }
}

#[test]
fn the_relay_is_built_without_noise() {
    let built = built_for("transom-relay");
    assert!(built.iter().any(|name| name == "quinn"), "{built:?} is incomplete");
    assert!(!built.iter().any(|name| name == "snow"), "the relay could decrypt channels");
}
