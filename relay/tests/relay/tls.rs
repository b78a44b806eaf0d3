//! Certificates from files and from an ACME authority, and a relay that faces clients itself.

use std::{
    fs, net::SocketAddr, os::unix::fs::PermissionsExt, path::Path, process::Stdio, sync::Arc,
};

use rcgen::{CertifiedKey, KeyPair};
use rustls::{
    ClientConfig, HandshakeKind, RootCertStore,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
};
use tempfile::TempDir;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    process::{Child, Command},
};
use tokio_rustls::{TlsAcceptor, TlsConnector, client::TlsStream};
use transom_net::{
    dial::{DialError, post_pairing},
    tls::crypto_provider,
};
use transom_spec::wire::Transport;

use crate::rig::*;

pub fn write_certificate(folder: &Path) -> CertificateDer<'static> {
    let CertifiedKey::<KeyPair> { cert, signing_key } =
        rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    fs::write(folder.join("cert.pem"), cert.pem()).unwrap();
    fs::write(folder.join("key.pem"), signing_key.serialize_pem()).unwrap();
    cert.into()
}

pub async fn with_files(folder: &Path, flags: &[&str]) -> Relay {
    let mut serve = Relay::serve("https://127.0.0.1", "127.0.0.1:0");
    Relay::run(
        serve.args(["--cert", "cert.pem", "--key", "key.pem"]).args(flags).current_dir(folder),
    )
    .await
}

async fn secure(
    socket: TcpStream,
    name: &str,
    root: &CertificateDer<'static>,
) -> std::io::Result<TlsStream<TcpStream>> {
    let mut roots = RootCertStore::empty();
    roots.add(root.clone()).unwrap();
    let config = ClientConfig::builder_with_provider(crypto_provider());
    let config =
        config.with_safe_default_protocol_versions().unwrap().with_root_certificates(roots);
    let tls = TlsConnector::from(Arc::new(config.with_no_client_auth()));
    tls.connect(name.to_owned().try_into().unwrap(), socket).await
}

async fn visit(
    address: SocketAddr,
    name: &str,
    root: &CertificateDer<'static>,
) -> std::io::Result<TlsStream<TcpStream>> {
    secure(TcpStream::connect(address).await?, name, root).await
}

async fn fetch(mut socket: TlsStream<TcpStream>, request: &str) -> String {
    let request = format!("{request}\r\nhost: a\r\nconnection: close\r\n\r\n");
    socket.write_all(request.as_bytes()).await.unwrap();
    let mut answer = String::new();
    let _ = soon(socket.read_to_string(&mut answer)).await;
    answer
}

/// Opens a channel over TLS, and returns a check that it is still the same live channel.
async fn lasting_channel(
    relay: &Relay,
    socket: TlsStream<TcpStream>,
) -> impl AsyncFnOnce() + use<> {
    let mut machine = relay.machine(Transport::Quic).await;
    let url = format!("wss://a/channel/{}", machine.id);
    let (mut device, _) = tokio_tungstenite::client_async(url, socket).await.unwrap();
    let mut stream = machine.accept().await;
    async move || {
        futures_util::SinkExt::send(&mut device, b"still here"[..].into()).await.unwrap();
        assert_eq!(stream.next().await.unwrap(), "still here");
        drop(machine);
    }
}

#[tokio::test]
async fn changed_certificate_files_are_loaded_and_broken_ones_are_not() {
    let folder = TempDir::new().unwrap();
    let first = write_certificate(folder.path());
    let relay = with_files(folder.path(), &[]).await;
    let socket = visit(relay.tcp, "127.0.0.1", &first).await.unwrap();
    let assert_still_open = lasting_channel(&relay, socket).await;

    fs::write(folder.path().join("key.pem"), KeyPair::generate().unwrap().serialize_pem()).unwrap();
    relay.logged("keeping the certificate in use", 1).await;
    visit(relay.tcp, "127.0.0.1", &first).await.unwrap();

    let second = write_certificate(folder.path());
    relay.logged("certificate loaded", 2).await;
    visit(relay.tcp, "127.0.0.1", &second).await.unwrap();
    assert_still_open().await;

    let origin = format!("https://{}", relay.tcp).parse().unwrap();
    if !transom_net::dial::Dialler::to(&origin).is_proxied() {
        let untrusted = post_pairing(&origin, new_key().machine_id(), vec![]).await;
        assert!(matches!(untrusted, Err(DialError::BadCertificate { .. })), "{untrusted:?}");
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn without_a_proxy_limits_go_by_the_real_address_whatever_the_headers_say() {
    let folder = TempDir::new().unwrap();
    let root = write_certificate(folder.path());
    let flags = ["--pairings-per-minute", "1", "--connections-per-address", "3"];
    let relay = with_files(folder.path(), &flags).await;
    let from = async |source| {
        let socket = tokio::net::TcpSocket::new_v4().unwrap();
        socket.bind(SocketAddr::from(([127, 0, 0, source], 0))).unwrap();
        secure(socket.connect(relay.tcp).await?, "127.0.0.1", &root).await
    };
    for (source, claimed, status) in [(2, 1, "503"), (2, 2, "429"), (3, 1, "503")] {
        let id = new_key().machine_id();
        let request = format!("POST /api/pair/{id} HTTP/1.1\r\nx-forwarded-for: 192.0.2.{claimed}");
        assert_eq!(&fetch(from(source).await.unwrap(), &request).await[9..12], status);
    }
    let _held = [from(4).await.unwrap(), from(4).await.unwrap(), from(4).await.unwrap()];
    assert!(from(4).await.is_err() && from(5).await.is_ok());
}

/// Debian's test authority, on loopback, whose certificates last twelve seconds.
struct Pebble {
    _process: Child,
    folder: TempDir,
    api: SocketAddr,
    root: CertificateDer<'static>,
    /// Where it looks for the answers to its challenges.
    relay: SocketAddr,
}

impl Pebble {
    async fn start() -> Option<Self> {
        let folder = TempDir::new().unwrap();
        let own = write_certificate(folder.path());
        let [api, management, relay] = [free_port(), free_port(), free_port()];
        let config = serde_json::json!({"pebble": {
            "listenAddress": api, "managementListenAddress": management, "tlsPort": relay.port(),
            "certificate": "cert.pem", "privateKey": "key.pem", "certificateValidityPeriod": 12,
        }});
        fs::write(folder.path().join("config.json"), config.to_string()).unwrap();
        let mut pebble = Command::new("pebble");
        pebble
            .args(["-config", "config.json"])
            .current_dir(&folder)
            .kill_on_drop(true)
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        pebble.envs([
            ("PEBBLE_VA_NOSLEEP", "1"),
            ("PEBBLE_WFE_NONCEREJECT", "0"),
            ("PEBBLE_AUTHZREUSE", "0"),
        ]);
        let Ok(_process) = pebble.spawn() else {
            assert!(std::env::var_os("CI").is_none(), "pebble is not installed");
            eprintln!("skipped: pebble is not installed");
            return None;
        };
        eventually(async || TcpStream::connect(management).await.is_ok()).await;
        let socket = visit(management, "127.0.0.1", &own).await.unwrap();
        let root = fetch(socket, "GET /roots/0 HTTP/1.1").await;
        let root = CertificateDer::from_pem_slice(root.as_bytes()).unwrap();
        Some(Self { _process, folder, api, root, relay })
    }

    fn relay(&self, host: &str, listen: &str) -> Command {
        serve_by_acme(&self.folder, self.api, host, listen)
    }
}

/// `folder` holds the authority's own certificate, and gets the relay's cache.
fn serve_by_acme(folder: &TempDir, authority: SocketAddr, host: &str, listen: &str) -> Command {
    let mut serve = Relay::serve(&format!("https://{host}"), listen);
    serve.args(["--acme-directory", &format!("https://{authority}/dir"), "--acme-cache", "cache"]);
    serve.env("SSL_CERT_FILE", "cert.pem").current_dir(folder);
    serve
}

/// Below the range from which the kernel hands out ports, so that no other test is given it.
fn free_port() -> SocketAddr {
    let candidates =
        std::iter::repeat_with(|| 10_000 + u16::from_be_bytes(transom_net::random()) % 20_000);
    let mut free =
        candidates.filter_map(|port| std::net::TcpListener::bind(("127.0.0.1", port)).ok());
    free.next().unwrap().local_addr().unwrap()
}

async fn issues_renews_and_caches(host: &str) {
    let Some(pebble) = Pebble::start().await else { return };
    let relay = Relay::run(&mut pebble.relay(host, &pebble.relay.to_string())).await;
    let presented =
        |socket: &TlsStream<TcpStream>| socket.get_ref().1.peer_certificates().unwrap()[0].clone();
    relay.logged("certificate issued", 1).await;
    let socket = visit(relay.tcp, host, &pebble.root).await.unwrap();
    let first = presented(&socket);
    let assert_still_open = lasting_channel(&relay, socket).await;

    let renewed =
        async || visit(relay.tcp, host, &pebble.root).await.is_ok_and(|it| presented(&it) != first);
    eventually(renewed).await;
    assert_still_open().await;

    // At a port that the authority doesn't check, only the cache can supply a certificate.
    drop(relay);
    let relay = Relay::run(&mut pebble.relay(host, "127.0.0.1:0")).await;
    relay.logged("using the cached certificate", 1).await;
    let cached = fs::read_dir(pebble.folder.path().join("cache")).unwrap().flatten();
    let cached = cached.map(|it| it.path()).find(|it| it.extension().is_some()).unwrap();
    assert_eq!(cached.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let failure = relay.logged("can't get a certificate", 1).await;
    assert!(failure["error"].as_str().unwrap().contains("TCP port 443"), "{failure}");

    drop(relay);
    fs::write(&cached, "{").unwrap();
    let output = soon(pebble.relay(host, "127.0.0.1:0").output()).await.unwrap();
    assert!(String::from_utf8(output.stderr).unwrap().contains("move it away"));
    assert_eq!(fs::read_to_string(&cached).unwrap(), "{");
}

#[tokio::test]
async fn acme_keeps_to_retry_after_and_backs_off_further_across_restarts() {
    let authority = BusyAuthority::start().await;
    let mut waits = Vec::new();
    for _ in 0..7 {
        let failure = authority.relay().await.logged("can't get a certificate", 1).await;
        waits.push(failure["retry_in_s"].as_u64().unwrap());
    }
    assert_eq!(waits, [120, 240, 480, 960, 1920, 3840, 7680]);

    authority.headers.send_replace("retry-after: 200000\r\n");
    let failure = authority.relay().await.logged("can't get a certificate", 1).await;
    assert!((199_000..=200_001).contains(&failure["retry_in_s"].as_u64().unwrap()), "{failure}");
    let relay = authority.relay().await;
    relay.logged("can't get a certificate yet: the authority has asked for a pause", 1).await;
    assert!(relay.log.borrow().iter().all(|line| line["message"] != "asking for a certificate"));
}

/// Refuses every request as over a rate limit.
struct BusyAuthority {
    folder: TempDir,
    address: SocketAddr,
    /// Further headers of its answers.
    headers: tokio::sync::watch::Sender<&'static str>,
}

impl BusyAuthority {
    async fn start() -> Self {
        let folder = TempDir::new().unwrap();
        let certificate = write_certificate(folder.path());
        let key = PrivateKeyDer::from_pem_file(folder.path().join("key.pem")).unwrap();
        let config = rustls::ServerConfig::builder_with_provider(crypto_provider());
        let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
        let tls =
            TlsAcceptor::from(Arc::new(config.with_single_cert(vec![certificate], key).unwrap()));
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (address, (headers, extra)) =
            (listener.local_addr().unwrap(), tokio::sync::watch::channel(""));
        tokio::spawn(async move {
            let body = r#"{"type": "urn:ietf:params:acme:error:rateLimited", "status": 429}"#;
            loop {
                let socket = tls.accept(listener.accept().await.unwrap().0).await.unwrap();
                let mut lines = tokio::io::BufReader::new(socket).lines();
                while !lines.next_line().await.unwrap().unwrap().is_empty() {}
                let (length, extra) = (body.len(), *extra.borrow());
                let answer =
                    format!("HTTP/1.1 429 \r\ncontent-length: {length}\r\n{extra}\r\n{body}");
                lines.get_mut().write_all(answer.as_bytes()).await.unwrap();
                let _ = lines.get_mut().shutdown().await;
            }
        });
        Self { folder, address, headers }
    }

    async fn relay(&self) -> Relay {
        Relay::run(&mut serve_by_acme(&self.folder, self.address, "localhost", "127.0.0.1:0")).await
    }
}

#[tokio::test]
async fn acme_certifies_a_name() {
    issues_renews_and_caches("localhost").await;
}

#[tokio::test]
async fn acme_certifies_a_bare_address() {
    issues_renews_and_caches("127.0.0.1").await;
}

/// The client here offers what a browser does: a key for X25519, and P-256 and P-384 by name.
#[tokio::test]
async fn a_handshake_takes_one_round_trip() {
    let folder = tempfile::tempdir().unwrap();
    let root = write_certificate(folder.path());
    let relay = with_files(folder.path(), &[]).await;
    let socket = visit(relay.tcp, "127.0.0.1", &root).await.unwrap();
    assert_eq!(socket.get_ref().1.handshake_kind(), Some(HandshakeKind::Full));
}
