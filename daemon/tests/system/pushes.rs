//! Subscriptions, against a push service on loopback. The app's tests decrypt what is pushed.

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::TcpListener,
    sync::mpsc::{self, Receiver},
    thread,
};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use ring::{
    rand::SystemRandom,
    signature::{ECDSA_P256_SHA256_FIXED_SIGNING as P256, EcdsaKeyPair},
};
use serde_json::{Value, json};

use crate::harness::*;

/// Answers each push with the status that its path begins with.
struct PushService {
    origin: String,
    /// Each request's Authorization header.
    authorizations: Receiver<String>,
}

impl PushService {
    fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let (sender, authorizations) = mpsc::channel();
        thread::spawn(move || {
            for mut socket in listener.incoming().flatten().map(BufReader::new) {
                let lines = socket.by_ref().lines().map(Result::unwrap);
                let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                let header = |name| head.iter().find_map(|it| it.strip_prefix(name)).unwrap();
                socket
                    .read_exact(&mut vec![0; header("content-length: ").parse().unwrap()])
                    .unwrap();
                let _ = sender.send(header("authorization: ").to_owned());
                let status = &header("POST /")[..3];
                write!(socket.get_mut(), "HTTP/1.1 {status} \r\ncontent-length: 0\r\n\r\n")
                    .unwrap();
            }
        });
        Self { origin, authorizations }
    }

    fn subscription(&self, path: &str) -> Value {
        // ring's PKCS#8 document has a fixed layout, with the scalar here and the point last.
        let document = EcdsaKeyPair::generate_pkcs8(&P256, &SystemRandom::new()).unwrap();
        let (scalar, point) = (&document.as_ref()[36..68], &document.as_ref()[73..]);
        json!({
            "type": "pushSubscribe", "endpoint": format!("{}/{path}", self.origin),
            "p256dh": BASE64.encode(point), "auth": BASE64.encode([7; 16]),
            "vapidPublic": BASE64.encode(point), "vapidPrivate": BASE64.encode(scalar),
        })
    }
}

fn paired_for_pushes() -> (Relay, Computer, Computer) {
    let relay = Relay::start();
    let (mut desk, phone) = (Computer::trusting(&relay), Computer::trusting(&relay));
    desk.environment.push(("TRANSOM_PUSH_TO_LOOPBACK", "1".into()));
    relay.introduce(&desk, &phone);
    (relay, desk, phone)
}

#[test]
fn an_endpoint_that_has_ended_is_refused_also_after_a_restart() {
    let ((_relay, desk, phone), service) = (paired_for_pushes(), PushService::start());
    let (tested, pushed) = (service.subscription("410"), service.subscription("404"));
    let mut wire = phone.wire_to_desk();
    assert_eq!(wire.request(tested.clone())["type"], "ok");
    assert_eq!(wire.request(json!({"type": "pushTest"}))["code"], "not_found");
    assert_eq!(wire.request(tested.clone())["code"], "not_found");
    assert_eq!(wire.request(pushed.clone())["type"], "ok");
    desk.start("transom notify; read _");
    eventually("a refusal", || (wire.request(pushed.clone())["code"] == "not_found").then_some(()));

    desk.run(&["down"]);
    desk.pairing_link();
    let mut wire = phone.wire_to_desk();
    assert_eq!(wire.request(service.subscription("201"))["type"], "ok");
    for ended in [tested, pushed] {
        assert_eq!(wire.request(ended)["code"], "not_found");
    }
    assert_eq!(wire.request(json!({"type": "pushTest"}))["type"], "ok");
}

#[test]
fn with_a_damaged_file_the_daemon_runs_without_pushes_and_says_so() {
    let ((_relay, desk, phone), service) = (paired_for_pushes(), PushService::start());
    let (file, cause) = (desk.state().join("push.json"), "push.json is damaged");
    desk.run(&["down"]);
    fs::write(&file, "{ damaged").unwrap();
    desk.pairing_link();
    let mut wire = phone.wire_to_desk();
    let others = ["pushTest", "pushUnsubscribe"].map(|kind| json!({"type": kind}));
    for request in others.into_iter().chain([service.subscription("201")]) {
        let refusal = wire.request(request);
        assert!(refusal["code"] == "failed" && refusal["msg"].as_str().unwrap().contains(cause));
    }
    let [status, doctor] = ["status", "doctor"].map(|it| desk.command(&[it]).output().unwrap());
    assert!(status.status.success());
    for said in [status.stderr, doctor.stdout, desk.log().into()] {
        assert!(String::from_utf8(said).unwrap().contains(cause));
    }
    assert_eq!(fs::read(&file).unwrap(), b"{ damaged");

    fs::remove_file(file).unwrap();
    assert_eq!(wire.request(service.subscription("201"))["type"], "ok");
}

#[test]
fn turning_pushes_off_on_a_full_disk_is_an_error_until_it_is_stored() {
    let (relay, service) = (Relay::start(), PushService::start());
    let (mut desk, phone) = (Computer::trusting(&relay), Computer::trusting(&relay));
    desk.environment.push(("TRANSOM_PUSH_TO_LOOPBACK", "1".into()));
    let Some(disk) = Disk::for_state_of(&mut desk) else { return };
    relay.introduce(&desk, &phone);
    let mut wire = phone.wire_to_desk();
    assert_eq!(wire.request(service.subscription("201"))["type"], "ok");
    disk.fill();
    for _ in 0..2 {
        assert_eq!(wire.request(json!({"type": "pushUnsubscribe"}))["code"], "failed");
    }
    assert_eq!(wire.request(json!({"type": "pushTest"}))["code"], "not_found");
    disk.repair();
    eventually("the save", || (!disk.sh("cat push.json").contains("endpoint")).then_some(()));
}

#[test]
fn a_second_message_and_a_later_failure_are_each_pushed() {
    let ((_relay, desk, phone), service) = (paired_for_pushes(), PushService::start());
    phone.wire_to_desk().request(service.subscription("201"));
    let id = desk.start(
        "after() { until [ -e ~/$1 ]; do sleep 0.05; done; }
        transom notify Building; after 0; transom notify Deploying; after 1; sleep 3; exit 3",
    );
    for (step, notice) in ["Building", "Deploying", "Failed with status 3"].iter().enumerate() {
        service.authorizations.recv_timeout(DEADLINE).expect(notice);
        assert_eq!(desk.session(&id)["notice"], *notice);
        desk.write(step.to_string(), "");
    }
}

#[test]
fn pushes_share_one_token_which_names_no_private_relay() {
    let ((_relay, _desk, phone), service) = (paired_for_pushes(), PushService::start());
    let mut wire = phone.wire_to_desk();
    wire.request(service.subscription("201"));
    let [first, second] = [(); 2].map(|()| {
        assert_eq!(wire.request(json!({"type": "pushTest"}))["type"], "ok");
        service.authorizations.recv().unwrap()
    });
    let claims = BASE64.decode(first.split('.').nth(1).unwrap()).unwrap();
    let claims: Value = serde_json::from_slice(&claims).unwrap();
    assert!(claims["sub"].as_str().unwrap().starts_with("mailto:") && first == second, "{claims}");
}
