//! Stored files and a running holder, exactly as version 1 of each format has them.
//! Users have these, so add to this file and never edit what is in it.

use std::{
    fs,
    io::{Read, Write},
    os::unix::net::{UnixListener, UnixStream},
    sync::mpsc,
    thread,
};

use serde_json::{Value, json};

use crate::harness::{Computer, DEADLINE};

const IDENTITY: &str = r#"{"version": 1,
    "signingSeed": "02aa4c617f0db7e12913f0e4012536707070bb8c2527532df1bd845fb91ceb0d",
    "noiseKey": "1504e7e7ae7c671707c1794456c9695eaa8c17b820e2047d536ce9d9868663c2"}"#;
const DEVICES: &str = r#"{"version": 1, "devices": [{
    "key": "db7274ff40ceba90370f5a667f9fd9ceaa366d8a7e5972c2e8b247cc88d4f542", "label": "laptop",
    "pairedAt": 1798196689, "pairedBy": "0011223344556677", "expiresAt": null, "revokedAt": null}]}"#;
const MACHINE: &str = r#"{"version": 1, "origin": "ORIGIN",
    "machine": {"id": "029bfc2beac3a5b70b92bb6ac9ac78ff",
        "key": "06a33640a5b71a5f1769e7dab9174d16a74e5be4455842b136462fa24366d44b"},
    "key": "718a9d20175e5437caeb2d1c642e6fd53dcb6a244d3029403386a8a5291b2eb6",
    "grant": {"deviceId": "77cae9b17eb61d88", "machineName": "desk"}}"#;
const SETTINGS: &str = r#"{"version": 1, "port": 7000, "lastPort": null, "historyLines": null,
    "relay": "https://relay.test:8443/join#ASD7N6w8yfdBgrm0pCLLpUXC59S-8V4Ld_Y0PmM373Ke2O7UmxJgkGx_2Q0D4Aqz1NNeDCE4T35ftNvgzXkhot907A"}"#;
const FACTS: &str = r#"{"version": 1, "id": "444c12b6e32a", "name": "build", "pinned": true,
    "title": "make", "pid": 0, "argv": ["sh", [255]], "runtime": 0, "startedIn": "/",
    "foreground": "", "directories": ["/srv"], "size": {"cols": 80, "rows": 24},
    "createdAt": 1798196689, "createdNanos": 880380433, "lastActive": 1798196690,
    "exit": {"code": 3, "reason": "exited"}}"#;
const REMAINS: &str = r#"{"version": 1, "output": 7, "screen": 6,
    "about": {"head": 9, "size": {"cols": 80, "rows": 24}, "historyLines": 1, "preview": ["built"]}}"#;

fn store(computer: &Computer, name: &str, content: impl AsRef<[u8]>) {
    computer.write(computer.state().join(name), content);
}

fn packet(json: &str, bytes: &str) -> Vec<u8> {
    let lengths = [4 + json.len() + bytes.len(), json.len()].map(|it| (it as u32).to_be_bytes());
    [lengths.as_flattened(), json.as_bytes(), bytes.as_bytes()].concat()
}

#[test]
fn keys_devices_and_exited_sessions_open_whole() {
    let (desk, laptop) = (Computer::new(), Computer::new());
    store(&desk, "identity.json", IDENTITY);
    store(&desk, "devices.json", DEVICES);
    store(&desk, "sessions/444c12b6e32a.json", FACTS);
    store(&desk, "sessions/444c12b6e32a.screen", packet(REMAINS, "built\r\nscreenhistory"));
    desk.pairing_link();
    let origin = desk.json(&["status"])["relay"].as_str().unwrap().to_owned();
    store(&laptop, "machines/desk.json", MACHINE.replace("ORIGIN", &origin));

    assert_eq!(laptop.json(&["-m", "desk", "devices"])[0]["pairedBy"], "0011223344556677");
    let session = &laptop.json(&["-m", "desk", "ls"])[0];
    let shown =
        json!([session["name"], session["pinned"], session["cwd"], session["exit"]["code"]]);
    assert_eq!(shown, json!(["build", true, "/srv", 3]));
    assert_eq!(desk.run(&["peek", "build"]), "built");
    let mut wire = desk.wire();
    for (last_seq, history, expected) in [(2, 0, "built\r\n"), (0, 0, "screen"), (0, 9, "history")]
    {
        let attach =
            json!({"type": "attach", "id": session["id"], "lastSeq": last_seq, "history": history});
        let attached = wire.request(attach);
        assert_eq!(wire.collect(&attached).0, expected.as_bytes());
    }
}

#[test]
fn settings_open_whole() {
    let desk = Computer::new();
    store(&desk, "settings.json", SETTINGS);
    assert!(desk.run(&["leave"]).contains("https://relay.test:8443"));
    assert!(fs::read_to_string(desk.state().join("settings.json")).unwrap().contains("7000"));
}

/// Answers as a holder of version 1 does, and reports the requests that change something.
fn hold(mut socket: UnixStream, changes: &mpsc::Sender<(Value, String)>) -> std::io::Result<()> {
    let size = json!({"cols": 80, "rows": 24});
    loop {
        let mut lengths = [0; 8];
        socket.read_exact(&mut lengths)?;
        let [whole, of_json] =
            [0, 4].map(|at| u32::from_be_bytes(lengths[at..][..4].try_into().unwrap()) as usize);
        let mut body = vec![0; whole - 4];
        socket.read_exact(&mut body)?;
        let request: Value = serde_json::from_slice(&body[..of_json])?;
        let (reply, bytes) = match request["type"].as_str().unwrap() {
            "watch" => {
                let mut facts: Value = serde_json::from_str(FACTS)?;
                facts["exit"] = Value::Null;
                (json!({"type": "facts", "version": 1, "facts": facts}), "")
            }
            "view" => (json!({"type": "viewing", "tail": 0, "head": 5, "size": size}), ""),
            "snapshot" if request["history"] == 7 => {
                (json!({"type": "snapshot", "seq": 5, "size": size, "omitted": 2}), "screen")
            }
            "read" if request["from"] == 5 && request["size"] == size => {
                (json!({"type": "output", "head": 9, "size": size}), "more")
            }
            "read" => (json!({"type": "exited", "exit": {"code": 4, "reason": "exited"}}), ""),
            "peek" if request["rows"] == 24 => (json!({"type": "preview", "lines": ["row"]}), ""),
            "submit" | "signal" | "update" => {
                changes.send((request, String::from_utf8_lossy(&body[of_json..]).into())).unwrap();
                (json!({"type": "done"}), "")
            }
            _ => (json!({"type": "unknown"}), ""),
        };
        socket.write_all(&packet(&reply.to_string(), bytes))?;
    }
}

#[test]
fn a_holder_that_was_already_running_is_served() {
    let desk = Computer::new();
    fs::create_dir_all(desk.state().join("run")).unwrap();
    let listener = UnixListener::bind(desk.state().join("run/444c12b6e32a.sock")).unwrap();
    let (sender, changes) = mpsc::channel();
    thread::spawn(move || {
        for (socket, sender) in listener.incoming().flatten().zip(std::iter::repeat(sender)) {
            thread::spawn(move || hold(socket, &sender));
        }
    });
    desk.run(&["up"]);
    let id = "444c12b6e32a";
    let (state, preview) = (desk.session(id)["state"].clone(), desk.run(&["peek", "build"]));
    let mut wire = desk.wire();
    let attached = wire.request(json!({"type": "attach", "id": id, "history": 7}));
    let (output, exit) = wire.collect(&attached);
    let sent = [
        json!({"type": "submit", "id": id, "submitId": "s", "text": "hi"}),
        json!({"type": "signal", "id": id, "sig": "int"}),
        json!({"type": "update", "id": id, "name": "new"}),
    ];
    let heard =
        sent.map(|request| (wire.request(request), changes.recv_timeout(DEADLINE).unwrap()).1);
    // This holder never ends, so the harness mustn't wait for it to.
    desk.run(&["down"]);

    assert_eq!((state, preview), (json!("running"), "row".into()));
    assert_eq!((output, &exit["code"]), (b"screenmore".into(), &json!(4)));
    assert_eq!(heard[0], (json!({"type": "submit", "submitId": "s", "enter": true}), "hi".into()));
    assert_eq!(heard[1].0, json!({"type": "signal", "name": "SIGINT"}));
    assert_eq!(heard[2].0, json!({"type": "update", "name": "new", "pinned": null}));
}
