//! `transom app-url`, a relay with no app, and what `pair` and `doctor` say of them.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    os::unix::net::UnixListener,
    path::PathBuf,
    thread,
};

use serde_json::json;
use transom_pairing::AppLink;
use transom_spec::record::{Message, Packed};

use super::APP;
use crate::{doctor::assert_reports, harness::*};

/// Serves a directory until the tests end, and gives its URL. Its host is not the relay's.
fn serve(root: PathBuf) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://localhost:{}", listener.local_addr().unwrap().port());
    thread::spawn(move || {
        for mut socket in listener.incoming().flatten() {
            let lines = BufReader::new(&socket).lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let file = fs::read(root.join(&head[0].split(' ').nth(1).unwrap()[1..]));
            let status = if file.is_ok() { "200 OK" } else { "404 Not Found" };
            let head = format!("HTTP/1.0 {status}\r\n\r\n");
            let _ = socket.write_all(&[head.as_bytes(), &file.unwrap_or_default()].concat());
        }
    });
    url
}

#[test]
fn a_running_daemons_links_follow_the_setting_once_a_relay_is_joined() {
    let relay = Relay::start();
    let desk = Computer::trusting(&relay);
    desk.run(&["up"]);
    assert_eq!(desk.run(&["app-url"]), "");
    assert!(desk.run(&["app-url", " You.Example.net/transom\r\n"]).contains("lead to localhost"));
    assert!(desk.pairing_link().starts_with("http://localhost:"));

    desk.run(&["join", &relay.invite()]);
    let link: AppLink = desk.pairing_link().parse().unwrap();
    assert_eq!(link.app().to_string(), APP);
    assert_eq!(link.machines()[0].origin.to_string(), relay.url());

    for (typed, complaint) in [
        ("http://you.example.net", "must begin with https://"),
        (&*link.to_string(), "no ? or #"),
        (&*format!("{}/app", relay.url()), "the relay's own address"),
    ] {
        let said = desk.fail(&["app-url", typed]);
        assert!(said.contains(complaint) && !said.contains("#2."), "{said}");
    }
    assert_eq!([desk.run(&["app-url"]), desk.run(&["config", "get", "appUrl"])], [APP, APP]);
    let same_host = desk.command(&["app-url", "https://127.0.0.1:1"]).output().unwrap();
    assert!(String::from_utf8_lossy(&same_host.stderr).contains("the relay's own host"));

    desk.run(&["app-url", "--reset"]);
    assert!(desk.pairing_link().starts_with(&format!("{}/pair#1.", relay.url())));
    desk.write("../state/settings.json", r#"{"version": 1, "appUrl": "ftp://x"}"#);
    assert!(desk.fail(&["pair", "--json"]).contains("settings.json is damaged"));
    assert_eq!(desk.wire().request(json!({"type": "pair"}))["code"], "failed");
}

#[test]
fn a_daemon_that_would_ignore_the_setting_is_named() {
    let (relay, desk) = (Relay::plain(), Computer::new());
    desk.run(&["join", &relay.invite()]);
    let socket = desk.state().join("run/daemon.sock");
    let listener = UnixListener::bind(&socket).unwrap();
    let daemon = thread::spawn(move || {
        let welcome = json!({"type": "welcome", "version": 1, "caps": ["notify", "upload"],
            "release": "0.1.0", "machineName": "desk", "home": "/"});
        let (mut client, _) = listener.accept().unwrap();
        for record in Packed::from(Message::Json(welcome.to_string().into())).records() {
            client
                .write_all(&[&(record.len() as u32).to_be_bytes(), &record[..]].concat())
                .unwrap();
        }
        client
    });
    let said = desk.fail(&["app-url", APP]);
    assert!(
        said.contains("is saved") && said.contains("`transom down` and `transom up`"),
        "{said}"
    );
    daemon.join().unwrap();
}

#[test]
fn pair_and_doctor_lead_from_a_relay_with_no_app_to_a_published_one() {
    let relay = Relay::plain_with("--no-app");
    let desk = Computer::joined(&relay);
    let pairing = Terminal::start(desk.command(&["pair"]), 200, 50);
    let screen = pairing.wait_for("Waiting");
    assert!(screen.contains("serves no app") && screen.contains("export-app"), "{screen}");
    assert!(!screen.contains('█'));
    assert_reports(&desk, false, &["FAIL  App", "serves no app", "transom export-app"]);

    let url = format!("{}/app/", serve(desk.home()));
    desk.run(&["app-url", &url]);
    assert_reports(&desk, false, &["FAIL  App", "found no exported app", "404"]);
    desk.run(&["export-app", "app"]);
    let release = env!("CARGO_PKG_VERSION");
    assert_reports(&desk, true, &[&format!("ok    App        {url} has {release}")]);
    assert_reports(&desk, true, &["warn  Preview", "transom export-app --help"]);
    let preview = serve(desk.home().join("preview"));
    let flags = ["--preview-dir", "preview", "--preview-url", &preview, "--app-url", &url];
    desk.run(&[&["export-app", "app"], &flags[..]].concat());
    desk.run(&["export-app", "app"]);
    assert_reports(&desk, true, &["ok    Preview"]);
    let manifest = desk.read("app/transom-export.json");
    desk.write("app/transom-export.json", manifest.replacen(release, "0.0.1", 1));
    assert_reports(&desk, true, &["warn  App", "has 0.0.1", "transom export-app"]);

    let screen = Terminal::start(desk.command(&["pair"]), 250, 50).wait_for("Waiting");
    assert!(screen.contains(&format!("{url}#2.")) && screen.contains('█'), "{screen}");
    assert_eq!(Computer::device_of(&desk, &relay).json(&["-m", "desk", "ls"]), json!([]));
}
