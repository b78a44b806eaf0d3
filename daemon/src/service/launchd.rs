//! A launchd agent.

use std::{
    env,
    net::{Ipv4Addr, UdpSocket},
    path::PathBuf,
    thread,
    time::Duration,
};

use anyhow::{Context, Result};
use nix::unistd::getuid;

use super::{Definition, Manager, SIGNATURE, plain, run};
use crate::home::user_home;

const LABEL: &str = "transom.daemon";
/// `bootout` returns before launchd has let go of the job, and `bootstrap` fails until it has.
const BOOTSTRAP_ATTEMPTS: u32 = 40;
const BETWEEN_ATTEMPTS: Duration = Duration::from_millis(250);

pub struct Launchd;

impl Manager for Launchd {
    fn file(&self) -> PathBuf {
        user_home().join(format!("Library/LaunchAgents/{LABEL}.plist"))
    }

    fn describe(&self, Definition { program, environment, log }: &Definition) -> Result<String> {
        let entry = |(name, value): &(_, String)| {
            format!("    <key>{name}</key><string>{}</string>\n", escaped(value))
        };
        let environment: String = environment.iter().map(entry).collect();
        let (program, log) = (escaped(program), escaped(log));
        Ok(format!(
            r#"<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<!-- {SIGNATURE} -->
<plist version="1.0">
<dict>
  <key>Label</key><string>{LABEL}</string>
  <key>ProgramArguments</key>
  <array><string>{program}</string><string>up</string><string>--foreground</string></array>
  <key>EnvironmentVariables</key>
  <dict>
{environment}  </dict>
  <key>StandardErrorPath</key><string>{log}</string>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <!-- Sessions outlive the daemon, and must not be throttled as background work. -->
  <key>AbandonProcessGroup</key><true/>
  <key>ProcessType</key><string>Interactive</string>
</dict>
</plist>
"#
        ))
    }

    fn check(&self) -> Result<()> {
        run("launchctl", &["print", &domain()])
            .context("this user isn't logged in at the Mac's screen, which a launchd agent needs")
    }

    fn start(&self) -> Result<Option<String>> {
        self.stop()?;
        run("launchctl", &["enable", &target()])?;
        let file = plain(&self.file())?;
        let bootstrap = || run("launchctl", &["bootstrap", &domain(), &file]);
        with_retries(BETWEEN_ATTEMPTS, bootstrap).map(|()| None)
    }

    fn protected_folders(&self) -> &'static [&'static str] {
        &["Documents", "Desktop", "Downloads"]
    }

    fn stop(&self) -> Result<()> {
        let is_loaded = run("launchctl", &["print", &target()]).is_ok();
        if is_loaded { run("launchctl", &["bootout", &target()]) } else { Ok(()) }
    }
}

/// Makes macOS ask for Local Network access, if launchd started this daemon and macOS has not asked
/// before. The first such start is during `service install`, when someone is at the screen.
pub fn ask_for_local_network() {
    const MULTICAST_DISCARD: (Ipv4Addr, u16) = (Ipv4Addr::new(224, 0, 0, 1), 9);

    if cfg!(target_os = "macos") && env::var_os("XPC_SERVICE_NAME").is_some_and(|it| it == LABEL) {
        // Connecting a UDP socket counts as access (Apple's TN3179), and sends nothing.
        let _ = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0)).map(|it| it.connect(MULTICAST_DISCARD));
    }
}

fn with_retries(pause: Duration, mut attempt: impl FnMut() -> Result<()>) -> Result<()> {
    for _ in 1..BOOTSTRAP_ATTEMPTS {
        if attempt().is_ok() {
            return Ok(());
        }
        thread::sleep(pause);
    }
    attempt()
}

fn domain() -> String {
    format!("gui/{}", getuid())
}

fn target() -> String {
    format!("{}/{LABEL}", domain())
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn bootstrap_is_repeated_until_it_works_but_not_for_ever() {
        for (failures, works, calls) in
            [(0, true, 1), (3, true, 4), (999, false, BOOTSTRAP_ATTEMPTS)]
        {
            let mut made = 0;
            let outcome = with_retries(Duration::ZERO, || {
                made += 1;
                (made > failures).then_some(()).context("Bootstrap failed: 5")
            });
            assert_eq!((outcome.is_ok(), made), (works, calls));
        }
    }

    #[test]
    fn the_agent_is_a_property_list_that_keeps_awkward_paths_whole() {
        let awkward = "/Users/a & b/<x>]]>";
        let environment = vec![("TRANSOM_HOME", awkward.into())];
        let definition = Definition { program: awkward.into(), environment, log: awkward.into() };
        let text = Launchd.describe(&definition).unwrap();
        let script =
            "import json, plistlib, sys; print(json.dumps(plistlib.loads(sys.argv[1].encode())))";
        let output = Command::new("python3").args(["-c", script, &text]).output().unwrap();
        let agent: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(agent["ProgramArguments"], json!([awkward, "up", "--foreground"]));
        assert_eq!(agent["EnvironmentVariables"], json!({"TRANSOM_HOME": awkward}));
        assert_eq!(agent["AbandonProcessGroup"], true);
    }
}
