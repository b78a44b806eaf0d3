//! A session's `SSH_AUTH_SOCK`, with real agents.

use std::{
    fs,
    path::PathBuf,
    process::{Command, Stdio},
};

use nix::sys::signal::Signal;
use serde_json::json;

use crate::harness::*;

/// For each line that it is given, prints that line and the name of its agent's key.
const ASKER: &str = r#"while read word; do echo "$word=$(ssh-add -l | cut -d' ' -f3)."; done"#;

/// An `ssh-agent` with one key, which has the agent's name.
struct Agent {
    process: Server,
    socket: PathBuf,
}

impl Agent {
    /// `None` without OpenSSH.
    fn start<const N: usize>(desk: &Computer, names: [&str; N]) -> Option<[Self; N]> {
        is_available(&["sh", "-c", "command -v ssh-agent"]).then(|| {
            names.map(|name| {
                let socket = desk.home().join(format!("{name}.agent"));
                let mut agent = desk.program("ssh-agent");
                let process = Server::start(agent.arg("-Da").arg(&socket).stdout(Stdio::null()));
                let mut keygen = desk.program("ssh-keygen");
                keygen.args(["-t", "ed25519", "-N", "", "-C", name, "-f", name]);
                stdout_of(keygen.output().unwrap());
                let mut add = desk.program("ssh-add");
                add.arg(name).env("SSH_AUTH_SOCK", &socket);
                eventually("the agent", || add.output().unwrap().status.success().then_some(()));
                Self { process, socket }
            })
        })
    }

    /// A `transom` command in the login that has this agent.
    fn command(&self, computer: &Computer, arguments: &[&str]) -> Command {
        let mut command = computer.command(arguments);
        command.env("SSH_AUTH_SOCK", &self.socket);
        command
    }

    #[track_caller]
    fn run(&self, desk: &Computer, arguments: &[&str]) -> String {
        stdout_of(self.command(desk, arguments).output().unwrap()).trim().to_owned()
    }

    #[track_caller]
    fn start_asker(&self, desk: &Computer) -> String {
        self.run(desk, &["run", "-d", "--", "sh", "-c", ASKER])
    }

    /// At SIGTERM it removes its socket, as sshd does at a logout. At SIGKILL that stays.
    fn end(mut self, by: Signal) -> PathBuf {
        signal(self.process.0.id().into(), by);
        self.process.0.wait().unwrap();
        self.socket
    }
}

/// The key that a session which runs [`ASKER`] has now. Asking doesn't change its agent.
#[track_caller]
fn key_in(desk: &Computer, id: &str) -> String {
    let word = fastrand::u64(..).to_string();
    desk.wire().request(json!({"type": "submit", "id": id, "submitId": word, "text": word}));
    eventually("the session's answer", || {
        let screen = desk.run(&["peek", id]);
        Some(screen.split_once(&format!("{word}="))?.1.split_once('.')?.0.to_owned())
    })
}

/// The same, typed into a command that attaches. Also gives all that the command wrote.
#[track_caller]
fn key_through(attach: Command) -> (String, String) {
    let (mut terminal, word) = (Terminal::start(attach, 80, 24), fastrand::u64(..).to_string());
    eventually("the attach", || terminal.is_raw().then_some(()));
    terminal.type_in(&format!("{word}\r"));
    let key = eventually("the session's answer", || {
        let screen = terminal.wait_for(&format!("{word}="));
        Some(screen.split_once(&format!("{word}="))?.1.split_once('.')?.0.to_owned())
    });
    (key, terminal.wait_for_written(&word))
}

fn links(desk: &Computer) -> usize {
    let directories = ["run", "run/ssh-earlier"].map(|it| fs::read_dir(desk.state().join(it)));
    directories
        .into_iter()
        .flatten()
        .flatten()
        .flatten()
        .filter(|it| it.path().is_symlink())
        .count()
}

#[test]
fn the_agent_follows_the_latest_attach_that_has_a_live_one_and_goes_back_when_that_ends() {
    let desk = Computer::up();
    let Some([first, second, third, killed]) = Agent::start(&desk, ["a", "b", "c", "d"]) else {
        return;
    };
    let (id, other) = (first.start_asker(&desk), first.start_asker(&desk));
    let attach = ["attach", id.as_str()];
    assert_eq!(key_in(&desk, &id), "a");
    assert_eq!(key_through(second.command(&desk, &attach)).0, "b");
    assert_eq!(key_through(third.command(&desk, &attach)).0, "c");
    assert_eq!(key_in(&desk, &other), "a");

    assert_eq!(key_through(desk.command(&attach)).0, "c");
    let with_dead_agent = killed.command(&desk, &attach);
    assert!(killed.end(Signal::SIGKILL).exists());
    assert_eq!(key_through(with_dead_agent).0, "c");

    desk.run(&["down"]);
    desk.run(&["up"]);
    third.end(Signal::SIGTERM);
    let next =
        eventually("an earlier agent", || Some(key_in(&desk, &id)).filter(|it| it.len() == 1));
    assert_eq!(next, "b");

    stderr_of(first.command(&desk, &["run", "-d", "--", "no-such-program"]).output().unwrap());
    desk.run(&["kill", &id]);
    desk.run(&["kill", &other]);
    eventually("the removal of all links", || (links(&desk) == 0).then_some(()));
}

#[test]
fn what_was_started_inside_a_session_keeps_its_agent_when_that_session_goes() {
    let desk = Computer::new();
    let Some([agent]) = Agent::start(&desk, ["a"]) else { return };
    desk.write("asker", ASKER);
    let wait = "until [ -e go ]; do sleep 0.05; done";
    let script = "transom down; transom up; transom run -d -- sh asker > id; mv id inner; cat";
    let outer = agent.run(&desk, &["run", "-d", "--", "sh", "-c", &format!("{wait}; {script}")]);
    desk.write("go", "");
    let inner =
        eventually("the inner session", || Some(desk.read("inner")).filter(|it| !it.is_empty()));
    desk.run(&["kill", &outer]);

    assert_eq!(key_in(&desk, inner.trim()), "a");
    assert_eq!(key_in(&desk, desk.wire().spawn(ASKER)["id"].as_str().unwrap()), "a");
}

#[test]
fn a_profile_that_keeps_a_link_of_its_own_makes_no_loop() {
    let desk = Computer::new();
    let Some([mut agent]) = Agent::start(&desk, ["a"]) else { return };
    let fixed = desk.home().join("fixed");
    std::os::unix::fs::symlink("a.agent", &fixed).unwrap();
    agent.socket = fixed;
    let script = format!(r#"ln -sf "$SSH_AUTH_SOCK" fixed; {ASKER}"#);
    let id = agent.run(&desk, &["run", "-d", "--", "sh", "-c", &script]);
    assert_eq!(key_in(&desk, &id), "a");
    assert_eq!(key_through(agent.command(&desk, &["attach", &id])).0, "a");
}

#[test]
fn a_session_without_an_agent_has_no_variable_until_a_restart_brings_one() {
    let desk = Computer::new();
    let Some([agent]) = Agent::start(&desk, ["a"]) else { return };
    let id = desk.start(&format!(r#"[ "${{SSH_AUTH_SOCK+set}}" ] || exit 7; {ASKER}"#));
    eventually("the exit", || (desk.session(&id)["exit"]["code"] == 7).then_some(()));
    assert_eq!(key_in(&desk, &agent.run(&desk, &["restart", "-d", &id])), "a");
}

#[test]
fn a_device_gets_the_daemons_agent_and_never_brings_its_own() {
    let relay = Relay::start();
    let desk = Computer::trusting(&relay);
    let Some([first, second]) = Agent::start(&desk, ["a", "b"]) else { return };
    desk.run(&["join", &relay.invite()]);
    first.run(&desk, &["up"]);
    let phone = Computer::device_of(&desk, &relay);
    let id = second.run(&phone, &["-m", "desk", "run", "-d", "--", "sh", "-c", ASKER]);
    assert_eq!(key_through(second.command(&phone, &["-m", "desk", "attach", &id])).0, "a");
    assert_eq!(links(&phone), 0);
    assert_eq!(key_through(second.command(&desk, &["attach", &id])).0, "b");
}

#[test]
fn the_link_works_in_a_state_directory_whose_path_is_too_long_for_a_socket() {
    let mut desk = Computer::new();
    desk.environment.push(("TRANSOM_HOME", desk.home().join("long".repeat(40)).into()));
    let Some([first, second]) = Agent::start(&desk, ["a", "b"]) else { return };
    let id = first.start_asker(&desk);
    assert_eq!(key_through(second.command(&desk, &["attach", &id])).0, "b");
}

#[test]
fn on_a_disk_that_takes_no_link_an_attach_says_so_and_the_session_keeps_its_agent() {
    let mut desk = Computer::new();
    let Some(disk) = Disk::for_state_of(&mut desk) else { return };
    let Some([first, second]) = Agent::start(&desk, ["a", "b"]) else { return };
    let id = first.start_asker(&desk);
    disk.use_up_inodes();
    let (key, written) = key_through(second.command(&desk, &["attach", &id]));
    assert!(key == "a" && written.contains("No space left"), "{written}");
}
