//! The preview origin.

use std::net::SocketAddr;

use serde_json::{Value, json};
use tokio::net::TcpListener;
use transom_relay::Embedded;
use transom_spec::preview::{AppConfig, is_preview_file};

use crate::rig::*;

#[tokio::test]
async fn each_origin_serves_only_its_own_files_and_names_the_other() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let app = listener.local_addr().unwrap();
    let _relay = Embedded::start(listener).unwrap();
    let get = async |at: SocketAddr, path: &str| {
        let host = format!("localhost:{}", at.port());
        request(at, &format!("GET /{path}"), &[("host", &host)], "").await
    };
    let config: AppConfig = serde_json::from_slice(&get(app, "preview.json").await.2).unwrap();
    let preview = SocketAddr::new(app.ip(), config.origin.port());

    let (_, headers, body) = get(preview, "transom-preview.json").await;
    let app_origin = format!("http://localhost:{}", app.port());
    assert_eq!(serde_json::from_slice::<Value>(&body).unwrap(), json!({"app": app_origin}));
    assert_eq!(headers["content-security-policy"], format!("frame-ancestors 'self' {app_origin}"));
    for path in ["", "index.html", "sw.js", "healthz", "uplink", "preview.json"] {
        assert_eq!(get(preview, path).await.0, 404, "{path}");
    }
    for (path, _) in transom_relay::app_files().filter(|(path, _)| is_preview_file(path)) {
        assert_eq!([get(preview, path).await.0, get(app, path).await.0], [200, 404], "{path}");
    }
    let rebound = format!("rebound.test:{}", preview.port());
    assert_eq!(
        request(preview, "GET /transom-preview.json", &[("host", &rebound)], "").await.0,
        403
    );
}

#[tokio::test]
async fn a_relay_has_no_previews_unasked_without_its_app_or_on_a_port_that_is_taken() {
    let holder = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let taken = holder.local_addr().unwrap().to_string();
    for (flags, status) in [
        (&["--preview-port", "8443", "--preview-listen", "127.0.0.1:0"][..], 200),
        (&[], 404),
        (&["--preview-port", "8443", "--preview-listen", "127.0.0.1:0", "--no-app"], 404),
        (&["--preview-port", "8443", "--preview-listen", &taken], 404),
    ] {
        let relay = Relay::start(flags).await;
        assert_eq!(request(relay.tcp, "GET /preview.json", &[], "").await.0, status, "{flags:?}");
    }
}

#[tokio::test]
async fn previews_are_refused_the_app_s_own_origin() {
    let mut serve = Relay::serve("http://localhost", "127.0.0.1:0");
    let output = serve.args(["--behind-proxy", "--preview-port", "80"]).output().await.unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("need another port or host"));
}

#[tokio::test]
async fn all_the_cookies_that_a_page_can_set_lock_nobody_out() {
    let relay = Relay::start(&[]).await;
    let cookies = format!("a={}; ", "x".repeat(4093)).repeat(180);
    assert_eq!(request(relay.tcp, "GET /healthz", &[("cookie", &cookies)], "").await.0, 200);
}
