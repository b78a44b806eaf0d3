//! Pairing requests, the web app, and the embedded relay.

use std::net::SocketAddr;

use tokio::net::{TcpListener, UdpSocket};
use transom::uplink::StreamKind;
use transom_net::dial::{DialError, post_pairing};
use transom_relay::Embedded;
use transom_spec::{limits::PAIRING_BODY, wire::UplinkState};

use crate::rig::*;

#[tokio::test]
async fn a_pairing_body_and_its_answer_pass_untouched() {
    let relay = Relay::start(&[]).await;
    let origin = relay.link().await.origin;
    for transport in TRANSPORTS {
        let mut machine = relay.machine(transport).await;
        let (answer, ()) =
            tokio::join!(post_pairing(&origin, machine.id, pattern(PAIRING_BODY)), async {
                let mut stream = machine.accept().await;
                assert_eq!(stream.0.kind, StreamKind::Pairing);
                assert_eq!(stream.next().await.unwrap(), pattern(PAIRING_BODY));
                stream.send(b"the answer").await;
            });
        assert_eq!(answer.unwrap(), "the answer");
    }
}

#[tokio::test]
async fn each_way_in_which_pairing_fails_has_its_status() {
    let relay = Relay::start(&[]).await;
    let mut machine = relay.machine(TRANSPORTS[0]).await;
    let status = async |line: &str, headers, length| {
        request(relay.tcp, line, headers, pattern(length)).await.0
    };
    let post = format!("POST /api/pair/{}", machine.id);
    assert_eq!(status(&post, &[], PAIRING_BODY + 1).await, 413);
    assert_eq!(status(&post, &[("transfer-encoding", "chunked")], PAIRING_BODY + 1).await, 413);
    assert_eq!(status("POST /api/pair/nobody", &[], 1).await, 400);
    assert_eq!(status(&post.replace("POST", "GET"), &[], 0).await, 405);
    assert_eq!(tokio::join!(status(&post, &[], 1), async { drop(machine.accept().await) }).0, 504);

    let origin = relay.link().await.origin;
    let absent = post_pairing(&origin, new_key().machine_id(), vec![1]).await;
    assert_eq!(absent, Err(DialError::MachineOffline));
    let (lost, _stream) = tokio::join!(status(&post, &[], 1), async {
        let stream = machine.accept().await;
        machine.uplinks.close().await;
        stream
    });
    assert_eq!(lost, 503);
}

#[tokio::test]
async fn the_app_is_served_compressed_cached_and_locked_down() {
    let relay = Relay::start(&[]).await;
    let get = async |path: &str, headers: &[(&str, &str)]| {
        request(relay.tcp, &format!("GET {path}"), headers, "").await
    };
    let (status, headers, page) = get("/", &[]).await;
    assert_eq!((status, &*headers["cache-control"]), (200, "no-cache"));
    assert_eq!(get("/pair", &[]).await.2, page);
    assert_eq!(get("/", &[("if-none-match", &headers["etag"])]).await.0, 304);

    let page = String::from_utf8(page.to_vec()).unwrap();
    let scripts: Vec<_> =
        page.split("<script").skip(1).map(|it| it.split('>').next().unwrap()).collect();
    assert!(scripts.iter().all(|tag| tag.contains(" src=\"./")), "a script is inline or remote");
    let script = scripts[0].split(" src=\".").nth(1).unwrap().split('"').next().unwrap();
    let (_, headers, plain) = get(script, &[]).await;
    assert!(headers["cache-control"].contains("immutable"));
    assert!(headers["content-type"].starts_with("text/javascript"));
    for (accepted, used) in [("gzip, deflate, br", "br"), ("br;q=0, GZIP", "gzip")] {
        let (_, headers, packed) = get(script, &[("accept-encoding", accepted)]).await;
        assert!(headers["content-encoding"] == used && packed.len() < plain.len());
    }

    for (path, expected) in [
        ("/", 200),
        ("/healthz", 200),
        ("/metrics", 404),
        ("/../Cargo.toml", 404),
        ("/uplink", 426),
    ] {
        let (status, headers, _) = get(path, &[]).await;
        assert_eq!(status, expected, "{path}");
        let policy = &headers["content-security-policy"];
        assert!(policy.starts_with("default-src 'none'; script-src 'self' 'wasm-unsafe-eval';"));
        assert!(policy.contains("frame-ancestors 'none'"));
        let remote = policy.split("; ").filter(|directive| directive.contains("http"));
        let names = Vec::from_iter(remote.filter_map(|directive| directive.split(' ').next()));
        assert_eq!(names, ["connect-src", "frame-src"]);
        assert_eq!(headers["x-content-type-options"], "nosniff");
    }
}

#[tokio::test]
async fn with_no_app_it_serves_no_code_and_an_app_from_anywhere_can_use_it() {
    let relay = Relay::start(&["--no-app"]).await;
    let ask = async |line: &str| {
        request(relay.tcp, line, &[("origin", "https://you.example.net")], "").await
    };
    let files = transom_relay::app_files().map(|(path, _)| format!("/{path}")).step_by(50);
    for path in files.chain(["/", "/pair", "/index.html", "/sw.js"].map(String::from)) {
        let (status, headers, _) = ask(&format!("GET {path}")).await;
        assert_eq!((status, &*headers["content-type"]), (404, "text/plain; charset=utf-8"));
        let policy = &headers["content-security-policy"];
        assert!(policy.starts_with("default-src 'none';") && !policy.contains("self"));
        assert!(!headers.contains_key("access-control-allow-origin"));
    }
    let offline = format!("POST /api/pair/{}", new_key().machine_id());
    for (line, expected) in [("GET /healthz", 200), (&offline, 503), ("POST /api/pair/x", 400)] {
        let (status, headers, _) = ask(line).await;
        assert_eq!((status, &*headers["access-control-allow-origin"]), (expected, "*"));
    }
}

#[tokio::test]
async fn the_embedded_relay_serves_its_own_page_alone_and_frees_its_ports() {
    // On an address of its own, so that no other test can take the ports once they are free.
    let own = if cfg!(target_os = "linux") { "127.0.0.77:0" } else { "127.0.0.1:0" };
    let listener = TcpListener::bind(own).await.unwrap();
    let address = listener.local_addr().unwrap();
    let relay = Embedded::start(listener).unwrap();
    let mut link = relay.join_link();
    let port = address.port();
    assert_eq!(link.origin.to_string(), format!("http://localhost:{port}"));

    let (named, numeric) = (format!("localhost:{port}"), format!("127.0.0.1:{port}"));
    for (host, origin, expected) in [
        (&*named, format!("http://{named}"), 200),
        (&*numeric, format!("http://{numeric}"), 200),
        (&*format!("rebound.test:{port}"), format!("http://{named}"), 403),
        (&*named, "https://other.test".into(), 403),
        (&*named, "http://localhost:1".into(), 403),
        (&*named, "null".into(), 403),
    ] {
        let headers = [("host", host), ("origin", &*origin)];
        for line in ["GET /", "GET /healthz"] {
            let (status, answered, _) = request(address, line, &headers, "").await;
            assert_eq!(status, expected, "{headers:?}");
            assert!(!answered.contains_key("access-control-allow-origin"));
        }
    }

    link.origin = format!("http://{address}").parse().unwrap();
    let udp = SocketAddr::new(address.ip(), link.quic_port);
    let machine = Machine::dial(link, new_key(), Some(TRANSPORTS[0]));
    machine.reaches(UplinkState::Connected).await;
    drop(relay);
    machine.reaches(UplinkState::Connecting).await;
    drop(machine);
    eventually(async || {
        TcpListener::bind(address).await.is_ok() && UdpSocket::bind(udp).await.is_ok()
    })
    .await;
}
