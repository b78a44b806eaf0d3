//! A `transom-relay` process on loopback, with TLS.

use std::{
    fs,
    io::{BufRead, BufReader},
    net::SocketAddr,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    thread,
};

use serde_json::Value;
use tempfile::TempDir;

use super::stdout_of;

pub struct Relay {
    process: Child,
    directory: TempDir,
    pub tcp: SocketAddr,
    pub udp: SocketAddr,
}

impl Relay {
    pub fn start() -> Self {
        let directory = tempfile::tempdir().unwrap();
        let made = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
        fs::write(directory.path().join("cert.pem"), made.cert.pem()).unwrap();
        fs::write(directory.path().join("key.pem"), made.signing_key.serialize_pem()).unwrap();
        let any = "127.0.0.1:0".parse().unwrap();
        let (process, tcp, udp) = serve(directory.path(), any, any);
        Self { process, directory, tcp, udp }
    }

    /// `transom-relay` with the tests' secret.
    pub fn command() -> Command {
        let binary = Path::new(env!("CARGO_BIN_EXE_transom")).with_file_name("transom-relay");
        assert!(binary.exists(), "run `cargo build --workspace` first");
        let mut command = Command::new(binary);
        command.env("TRANSOM_RELAY_SECRET", "a secret that only tests use");
        command
    }

    pub fn url(&self) -> String {
        format!("https://{}", self.tcp)
    }

    pub fn certificate(&self) -> PathBuf {
        self.directory.path().join("cert.pem")
    }

    /// The join link.
    pub fn invite(&self) -> String {
        let port = self.udp.port().to_string();
        let arguments = ["invite", "--url", &self.url(), "--quic-port", &port];
        stdout_of(Self::command().args(arguments).output().unwrap()).trim().to_owned()
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn serve(directory: &Path, tcp: SocketAddr, udp: SocketAddr) -> (Child, SocketAddr, SocketAddr) {
    let mut process = Relay::command()
        .current_dir(directory)
        .args(["serve", "--url", "https://127.0.0.1", "--cert", "cert.pem", "--key", "key.pem"])
        .args(["--listen", &tcp.to_string(), "--quic-listen", &udp.to_string()])
        .args(["--log-format", "json"])
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut log = BufReader::new(process.stderr.take().unwrap()).lines().map_while(Result::ok);
    let parse = |line: String| serde_json::from_str::<Value>(&line).expect(&line);
    let listening = log.by_ref().map(parse).find(|entry| entry["message"] == "listening").unwrap();
    thread::spawn(move || log.for_each(|line| eprintln!("relay: {line}")));
    let address = |name: &str| listening[name].as_str().unwrap().parse().unwrap();
    (process, address("tcp"), address("udp"))
}
