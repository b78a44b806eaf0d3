//! A computer with a home and a Transom state of its own.

use std::{
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use serde_json::Value;
use tempfile::TempDir;

use super::{Host, Relay, Wire, eventually, stderr_of, stdout_of};

/// Stand-ins for the programs that keep a computer awake.
const INHIBITORS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/inhibitors");

/// Dropping it ends its sessions and its daemon.
pub struct Computer {
    directory: TempDir,
    /// Set for each of its commands, after the defaults.
    pub environment: Vec<(&'static str, OsString)>,
    /// The network namespace that its commands run in, if not the test's own.
    pub host: Option<Host>,
}

impl Computer {
    /// With nothing running.
    pub fn new() -> Self {
        let directory = tempfile::Builder::new().prefix("transom").tempdir_in("/tmp").unwrap();
        let computer = Self { directory, environment: Vec::new(), host: None };
        fs::create_dir(computer.home()).unwrap();
        computer
    }

    /// With a daemon and its embedded relay.
    pub fn up() -> Self {
        let computer = Self::new();
        computer.run(&["up"]);
        computer
    }

    /// With a daemon that has joined the relay. `pair` waits for the uplink.
    pub fn joined(relay: &Relay) -> Self {
        let computer = Self::trusting(relay);
        computer.run(&["join", &relay.invite()]);
        computer.run(&["up"]);
        computer
    }

    /// Paired with `desk`, which it calls `desk`.
    pub fn device_of(desk: &Self, relay: &Relay) -> Self {
        let device = Self::trusting(relay);
        device.run(&["connect", &desk.pairing_link(), "--as", "desk"]);
        device
    }

    /// With nothing running, and the relay's certificate among its roots.
    pub fn trusting(relay: &Relay) -> Self {
        let mut computer = Self::new();
        computer.environment.push(("SSL_CERT_FILE", relay.certificate().into()));
        computer
    }

    /// The user's home, where commands start.
    pub fn home(&self) -> PathBuf {
        self.directory.path().canonicalize().unwrap().join("home")
    }

    /// `TRANSOM_HOME`.
    pub fn state(&self) -> PathBuf {
        self.directory.path().join("state")
    }

    /// Writes a file under the user's home, with the directories above it.
    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.home().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// A file under the user's home, which is empty while it doesn't exist.
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.home().join(name)).unwrap_or_default()
    }

    /// Any program, with this computer's environment.
    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let binaries = Path::new(env!("CARGO_BIN_EXE_transom")).parent().unwrap().display();
        let mut command = match &self.host {
            Some(host) => host.command_in(&self.home(), program.as_ref()),
            None => Command::new(program.as_ref()),
        };
        command
            .current_dir(self.home())
            .env_clear()
            .env("PATH", format!("{binaries}:{INHIBITORS}:{}", std::env::var("PATH").unwrap()))
            .env("HOME", self.home())
            .env("TRANSOM_HOME", self.state())
            .env("SHELL", "/bin/sh")
            .envs(self.environment.iter().cloned())
            .stdin(Stdio::null());
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_transom"));
        command.args(arguments);
        command
    }

    /// Runs `transom`, which must succeed, and gives its output, trimmed.
    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> String {
        stdout_of(self.command(arguments).output().unwrap()).trim().to_owned()
    }

    /// Runs `transom`, which must fail, and gives its complaint.
    #[track_caller]
    pub fn fail(&self, arguments: &[&str]) -> String {
        stderr_of(self.command(arguments).output().unwrap())
    }

    /// Runs `transom` with `--json` added.
    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.run(&[arguments, &["--json"]].concat())).unwrap()
    }

    /// Starts a shell script as a session, and gives its id.
    #[track_caller]
    pub fn start(&self, script: &str) -> String {
        self.run(&["run", "-d", "--", "sh", "-c", script])
    }

    /// A session's entry in `ls`, or null.
    pub fn session(&self, id: &str) -> Value {
        let sessions = self.json(&["ls"]);
        sessions.as_array().unwrap().iter().find(|it| it["id"] == id).cloned().unwrap_or_default()
    }

    /// Waits until a session's screen has something on it, and that includes `text`.
    #[track_caller]
    pub fn wait_for_screen(&self, id: &str, text: &str) {
        let mut last = String::new();
        eventually(text, || {
            let screen = self.run(&["peek", id]);
            if screen != last {
                eprintln!("screen:\n{screen}");
                last = screen;
            }
            (!last.is_empty() && last.contains(text)).then_some(())
        });
    }

    pub fn holder_pid(&self, id: &str) -> u64 {
        let pid = self.session(id)["pid"].to_string();
        let parent = Command::new("ps").args(["-o", "ppid=", "-p", &pid]).output().unwrap();
        stdout_of(parent).trim().parse().unwrap()
    }

    pub fn pairing_link(&self) -> String {
        self.json(&["pair"])["url"].as_str().unwrap().to_owned()
    }

    pub fn daemon_pid(&self) -> u64 {
        self.json(&["status"])["pid"].as_u64().unwrap()
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.state().join("daemon.log")).unwrap_or_default()
    }

    /// `transom wire`, to its own daemon.
    pub fn wire(&self) -> Wire {
        Wire::start(self.command(&["wire"]))
    }

    /// `transom -m desk wire`.
    pub fn wire_to_desk(&self) -> Wire {
        Wire::start(self.command(&["-m", "desk", "wire"]))
    }
}

impl Drop for Computer {
    fn drop(&mut self) {
        let quietly = |arguments: &[&str]| self.command(arguments).output().unwrap();
        if std::thread::panicking() {
            eprintln!("daemon.log:\n{}", self.log());
        }
        // Only a daemon can end the sessions, and the test may have stopped it.
        let sessions = self.program("ls").arg(self.state().join("sessions")).output();
        if sessions.is_ok_and(|listing| !listing.stdout.is_empty()) {
            quietly(&["up"]);
        }
        let sessions = serde_json::from_slice::<Vec<Value>>(&quietly(&["ls", "--json"]).stdout);
        for session in sessions.unwrap_or_default().iter().filter(|it| it["state"] == "running") {
            quietly(&["kill", session["id"].as_str().unwrap()]);
        }
        quietly(&["down"]);
    }
}
