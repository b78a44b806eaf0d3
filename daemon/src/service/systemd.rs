//! A systemd user unit.

use std::{env, path::PathBuf};

use anyhow::{Context, Result, ensure};

use super::{Definition, Manager, SIGNATURE, run};
use crate::home::user_home;

const UNIT: &str = "transom.service";

pub struct Systemd;

impl Manager for Systemd {
    fn file(&self) -> PathBuf {
        let configured = env::var_os("XDG_CONFIG_HOME").map(PathBuf::from);
        let folder = configured.filter(|path| path.is_absolute());
        folder.unwrap_or_else(|| user_home().join(".config")).join("systemd/user").join(UNIT)
    }

    fn describe(&self, Definition { program, environment, log }: &Definition) -> Result<String> {
        ensure!(
            !program.contains(['"', '\'', '\\']),
            "systemd runs no program whose path has a quote or a backslash; move {program}"
        );
        let assignment = |(name, value): &(_, _)| {
            format!("Environment={}\n", quoted(&format!("{name}={value}")))
        };
        let environment: String = environment.iter().map(assignment).collect();
        let (program, log) = (quoted(program), log.replace('%', "%%"));
        Ok(format!(
            r#"# {SIGNATURE}
[Unit]
Description=Transom, your terminals on your phone

[Service]
ExecStart={program} up --foreground
{environment}StandardError=append:{log}
Restart=on-failure
RestartSec=2
# Sessions outlive the daemon.
KillMode=process
OOMPolicy=continue
# At shutdown they get SIGTERM, and a moment to store their screens, before the final SIGKILL.
ExecStopPost=-/bin/sh -c 'systemctl --user is-system-running | grep -qx stopping || exit 0; trap "" TERM; systemctl --user kill %n; sleep 2'

[Install]
WantedBy=default.target
"#
        ))
    }

    fn check(&self) -> Result<()> {
        systemctl(&["show-environment"]).context(
            "this user has no systemd manager; start `transom up` from your login script instead",
        )
    }

    fn start(&self) -> Result<Option<String>> {
        systemctl(&["daemon-reload"])?;
        systemctl(&["enable", UNIT])?;
        systemctl(&["restart", UNIT])?;
        Ok(run("loginctl", &["--no-ask-password", "enable-linger"]).err().map(|error| {
            format!(
                "sessions will end when you log out, until you run \
                 `sudo loginctl enable-linger $USER` ({error:#})"
            )
        }))
    }

    fn stop(&self) -> Result<()> {
        systemctl(&["disable", "--now", UNIT])
    }
}

fn systemctl(arguments: &[&str]) -> Result<()> {
    run("systemctl", &[&["--user"], arguments].concat())
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"").replace('%', "%%"))
}
