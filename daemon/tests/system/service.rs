//! `transom service`, with a stand-in for systemd's manager and the real checker of its units.
#![cfg(target_os = "linux")]

use std::{fs, os::unix::fs::PermissionsExt, path::PathBuf};

use crate::harness::{Computer, is_alive, stdout_of};

/// Logs its calls, and starts and stops the daemon as the unit says.
const SYSTEMCTL: &str = r#"#!/bin/sh
echo "$*" >>"$HOME/calls"
unit=$HOME/.config/systemd/user/transom.service
case $2 in
restart) (exec >/dev/null 2>&1; eval "exec $(sed -n 's/^ExecStart=//p' "$unit")") & ;;
disable) transom down ;;
is-system-running) cat "$HOME/system-state" ;;
esac
"#;

fn computer_with(systemctl: &str, loginctl: &str) -> Computer {
    let mut computer = Computer::new();
    for (name, script) in [("bin/systemctl", systemctl), ("bin/loginctl", loginctl)] {
        // Written by a child, so that no thread of ours forks with the file open for writing.
        let write = ["-c", r#"mkdir -p bin; printf %s "$1" >"$0"; chmod +x "$0""#, name, script];
        stdout_of(computer.program("sh").args(write).output().unwrap());
    }
    let path = stdout_of(computer.program("printenv").arg("PATH").output().unwrap());
    let path = format!("{}:{}", computer.home().join("bin").display(), path.trim());
    computer.environment.push(("PATH", path.into()));
    computer
}

fn computer() -> Computer {
    computer_with(SYSTEMCTL, "#!/bin/sh\necho \"loginctl $*\" >>\"$HOME/calls\"")
}

fn unit(computer: &Computer) -> PathBuf {
    computer.home().join(".config/systemd/user/transom.service")
}

fn calls(computer: &Computer) -> String {
    fs::read_to_string(computer.home().join("calls")).unwrap_or_default()
}

#[test]
fn the_service_takes_over_from_a_running_daemon_and_sessions_outlive_both() {
    let desk = computer();
    let id = desk.start("exec cat");
    let (program, by_hand) =
        (desk.session(&id)["pid"].clone(), desk.json(&["status"])["pid"].clone());

    assert!(desk.run(&["service", "install"]).contains("transom.service"));
    assert_ne!(desk.json(&["status"])["pid"], by_hand);
    assert_eq!(desk.session(&id)["pid"], program);
    for call in ["--user daemon-reload", "--user enable transom.service", "enable-linger"] {
        assert!(calls(&desk).contains(call), "{call}");
    }

    assert!(desk.run(&["service", "uninstall"]).contains("removed"));
    assert!(calls(&desk).contains("--user disable --now transom.service"));
    assert!(!unit(&desk).exists() && is_alive(program.as_u64().unwrap()));
    assert_eq!(desk.run(&["service", "uninstall"]), "No service was installed.");
}

#[test]
fn systemd_accepts_the_unit_which_is_private_and_carries_the_proxy() {
    let mut desk = computer();
    desk.environment.push(("HTTPS_PROXY", r#"http://me:p%40"s\ $x@127.0.0.1:1"#.into()));
    desk.run(&["service", "install"]);

    let text = fs::read_to_string(unit(&desk)).unwrap();
    assert!(text.contains(r#"Environment="HTTPS_PROXY=http://me:p%%40\"s\\ $x@127.0.0.1:1""#));
    assert!(text.contains("\nKillMode=process\n"));
    assert_eq!(fs::metadata(unit(&desk)).unwrap().permissions().mode() & 0o077, 0);
    let mut verify = desk.program("systemd-analyze");
    verify.args(["--user", "verify"]).arg(unit(&desk)).env("XDG_RUNTIME_DIR", desk.home());
    let output = verify.output().unwrap();
    let complaints = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && !complaints.contains("transom.service"), "{complaints}");
}

#[test]
fn stopping_the_unit_signals_sessions_only_at_shutdown() {
    let desk = computer();
    desk.run(&["service", "install"]);
    let text = fs::read_to_string(unit(&desk)).unwrap();
    let hook = text.lines().find_map(|line| line.strip_prefix("ExecStopPost=-")).unwrap();
    for (state, signals) in [("running\n", false), ("stopping\n", true)] {
        desk.write("system-state", state);
        stdout_of(desk.program("sh").args(["-c", hook]).output().unwrap());
        assert_eq!(calls(&desk).contains("--user kill"), signals);
    }
}

#[test]
fn without_a_manager_nothing_changes_and_the_cause_is_named() {
    let desk = computer_with("#!/bin/sh\necho Failed to connect to bus >&2; exit 1", "");
    desk.run(&["up"]);
    let daemon = desk.json(&["status"])["pid"].clone();
    assert!(desk.fail(&["service", "install"]).contains("Failed to connect to bus"));
    assert!(!unit(&desk).exists());
    assert_eq!(desk.json(&["status"])["pid"], daemon);
}

#[test]
fn a_refusal_to_linger_is_a_warning_that_says_what_to_do() {
    let desk = computer_with(SYSTEMCTL, "#!/bin/sh\nexit 1");
    let output = desk.command(&["service", "install"]).output().unwrap();
    assert!(output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("sudo loginctl enable-linger"));
}

#[test]
fn a_unit_of_the_users_own_is_left_alone() {
    let desk = computer();
    desk.write(unit(&desk), "[Service]\n");
    for action in ["install", "uninstall"] {
        assert!(desk.fail(&["service", action]).contains("move it away"));
    }
    assert_eq!(fs::read_to_string(unit(&desk)).unwrap(), "[Service]\n");
}
