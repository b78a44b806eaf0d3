//! A `transom-relay` process: on loopback with TLS, unless a test wants otherwise.

use std::{
    fs,
    io::{BufRead, BufReader},
    net::SocketAddr,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::Arc,
    thread,
};

use serde_json::Value;
use tempfile::TempDir;

use super::{Computer, Host, stdout_of};

const SECRET: &str = "a secret that only tests use";
const WITH_TLS: &str = "--cert cert.pem --key key.pem";

pub struct Relay {
    process: Option<Server>,
    /// Holds `cert.pem` and `key.pem`.
    pub directory: Arc<TempDir>,
    program: PathBuf,
    host: Option<Host>,
    flags: String,
    url: String,
    pub tcp: SocketAddr,
    pub udp: SocketAddr,
    /// What it logged before it listened.
    pub start_log: Vec<Value>,
}

/// A process that is killed when this is dropped.
pub struct Server(pub Child);

impl Relay {
    /// Its name in a network of namespaces.
    pub const NAME: &str = "relay.example.com";

    pub fn start() -> Self {
        Self::start_from(Self::binary())
    }

    pub fn start_from(program: PathBuf) -> Self {
        Self::on_loopback(program, "https", WITH_TLS)
    }

    /// Without TLS, so that the test's own process can dial it and see its traffic.
    pub fn plain() -> Self {
        Self::on_loopback(Self::binary(), "http", "--behind-proxy")
    }

    /// The same, with more flags for `serve`.
    pub fn plain_with(flags: &str) -> Self {
        Self::on_loopback(Self::binary(), "http", &format!("--behind-proxy {flags}"))
    }

    /// At port 443 of every address of `host`.
    pub fn on(host: &Host) -> Self {
        Self::on_with(host, WITH_TLS)
    }

    pub fn on_with(host: &Host, flags: &str) -> Self {
        let url = format!("https://{}", Self::NAME);
        Self::new(Self::binary(), certificate(), Some(host), url, flags)
    }

    pub fn replica_on(&self, host: &Host) -> Self {
        let flags = format!("{} --replica second", self.flags);
        Self::new(Self::binary(), self.directory.clone(), Some(host), self.url(), &flags)
    }

    /// Cargo doesn't rebuild another package's binary for these tests, so it may be out of date.
    pub fn binary() -> PathBuf {
        let binary = Path::new(env!("CARGO_BIN_EXE_transom")).with_file_name("transom-relay");
        assert!(binary.with_extension("d").exists(), "run `cargo build --workspace` first");
        if let Some(source) = changed_source(&binary) {
            panic!("{source} is newer than transom-relay; run `cargo build --workspace` first");
        }
        binary
    }

    /// `transom-relay` with the tests' secret.
    pub fn command() -> Command {
        let mut command = Command::new(Self::binary());
        command.env("TRANSOM_RELAY_SECRET", SECRET);
        command
    }

    pub fn url(&self) -> String {
        self.url.clone()
    }

    pub fn certificate(&self) -> PathBuf {
        self.directory.path().join("cert.pem")
    }

    /// The join link.
    pub fn invite(&self) -> String {
        self.invite_at(&self.url)
    }

    /// The join link, for something that forwards `url` to the relay.
    pub fn invite_at(&self, url: &str) -> String {
        let arguments = ["invite", "--url", url, "--quic-port", &self.udp.port().to_string()];
        stdout_of(Self::command().args(arguments).output().unwrap()).trim().to_owned()
    }

    /// Has `desk` join, and pairs `phone` with it under the name `desk`.
    pub fn introduce(&self, desk: &Computer, phone: &Computer) {
        desk.run(&["join", &self.invite()]);
        desk.run(&["up"]);
        phone.run(&["connect", &desk.pairing_link(), "--as", "desk"]);
    }

    pub fn pid(&self) -> u64 {
        self.process.as_ref().unwrap().0.id().into()
    }

    /// With SIGKILL, so that it says no goodbye.
    pub fn kill(&mut self) {
        self.process = None;
    }

    /// Only a relay in a namespace comes back at the same ports.
    pub fn restart(&mut self) {
        self.kill();
        let directory = self.directory.path();
        let mut command = match &self.host {
            Some(host) => host.command_in(directory, &self.program),
            None => Command::new(&self.program),
        };
        command.current_dir(directory).env("TRANSOM_RELAY_SECRET", SECRET).stderr(Stdio::piped());
        command
            .args(["serve", "--url", &self.url, "--log-format", "json"])
            .args(self.flags.split(' '));
        let process = self.process.insert(Server::start(&mut command));
        let mut log =
            BufReader::new(process.0.stderr.take().unwrap()).lines().map_while(Result::ok);
        let parse = |line: String| serde_json::from_str::<Value>(&line).expect(&line);
        self.start_log.clear();
        let mut lines = log.by_ref().map(parse).inspect(|it| self.start_log.push(it.clone()));
        let listening = lines.find(|it| it["message"] == "listening").unwrap();
        thread::spawn(move || log.for_each(|line| eprintln!("relay: {line}")));
        [self.tcp, self.udp] =
            ["tcp", "udp"].map(|it| listening[it].as_str().unwrap().parse().unwrap());
    }

    fn on_loopback(program: PathBuf, scheme: &str, flags: &str) -> Self {
        let flags = format!("{flags} --listen 127.0.0.1:0 --quic-listen 127.0.0.1:0");
        let mut relay =
            Self::new(program, certificate(), None, format!("{scheme}://127.0.0.1"), &flags);
        relay.url = format!("{scheme}://{}", relay.tcp);
        relay
    }

    fn new(
        program: PathBuf,
        directory: Arc<TempDir>,
        host: Option<&Host>,
        url: String,
        flags: &str,
    ) -> Self {
        let (host, flags, unknown) = (host.cloned(), flags.to_owned(), ([0; 4], 0).into());
        let mut relay = Self {
            process: None,
            directory,
            program,
            host,
            flags,
            url,
            tcp: unknown,
            udp: unknown,
            start_log: Vec::new(),
        };
        relay.restart();
        relay
    }
}

impl Server {
    pub fn start(command: &mut Command) -> Self {
        Self(command.spawn().unwrap())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// A Rust file that has changed since `binary` was built from it. `cargo build` lists the sources
/// beside the binary, as a Makefile rule in which spaces within a path are escaped.
fn changed_source(binary: &Path) -> Option<String> {
    let modified = |path: &Path| fs::metadata(path).and_then(|it| it.modified()).ok();
    let built = modified(binary);
    let rule = fs::read_to_string(binary.with_extension("d")).unwrap().replace("\\ ", "\0");
    let mut sources = rule.split_whitespace().map(|path| path.replace('\0', " "));
    sources.find(|path| path.ends_with(".rs") && modified(path.as_ref()) > built)
}

fn certificate() -> Arc<TempDir> {
    let directory = tempfile::tempdir().unwrap();
    let made =
        rcgen::generate_simple_self_signed(["127.0.0.1".into(), Relay::NAME.into()]).unwrap();
    fs::write(directory.path().join("cert.pem"), made.cert.pem()).unwrap();
    fs::write(directory.path().join("key.pem"), made.signing_key.serialize_pem()).unwrap();
    Arc::new(directory)
}
