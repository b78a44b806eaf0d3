//! Runs the user's login shell, and reads the environment that it ends up with.

use std::{
    ffi::OsStr,
    os::unix::ffi::OsStrExt,
    path::Path,
    process::{Command, Stdio},
    time::Duration,
};

use tokio::{
    io::{AsyncBufReadExt, BufReader, Split},
    process::ChildStdout,
    time::timeout,
};
use transom_platform as platform;

use crate::sessions::environment::{self, Entries};

/// A shell's start-up files may never finish.
const TIMEOUT: Duration = Duration::from_secs(5);
/// Printed around the variables, to set them apart from whatever the start-up files print.
const FENCE: &str = "transom-environment";
/// Start-up files that begin a session unless they are in one look at this. So the shell has it,
/// with a value that is no session's id.
const IN_A_SESSION: (&str, &str) = ("TRANSOM_SESSION", "environment");

/// What the shell has once it has read its start-up files.
pub struct Report {
    /// The variables that it exports.
    pub entries: Entries,
    /// Those that name more start-up files, and do so even if they aren't exported.
    pub locations: Entries,
}

/// `None` if the shell fails or takes too long.
pub async fn ask() -> Option<Report> {
    timeout(TIMEOUT, run()).await.ok()?.filter(|report| !report.entries.is_empty())
}

/// Reads only up to the last fence: a job that the start-up files began may keep the pipe open.
async fn run() -> Option<Report> {
    let program = environment::login_shell();
    let fence = format!("printf '\\000{FENCE}\\000'");
    // Other shells, such as tcsh, fail at a variable that isn't set.
    let locations = match Path::new(&program).file_name().and_then(OsStr::to_str) {
        Some("zsh" | "sh" | "dash" | "ash" | "ksh") => {
            r#"printf '%s\000' "ZDOTDIR=${ZDOTDIR-}" "ENV=${ENV-}"; "#
        }
        _ => "",
    };
    let line = format!("{fence}; /usr/bin/env -0; {fence}; {locations}{fence}");
    let mut command = Command::new(program);
    platform::in_new_session(command.args(["-l", "-i", "-c", &line]), false).env_clear();
    for (name, value) in environment::before_login().iter().filter_map(|it| environment::split(it))
    {
        command.env(OsStr::from_bytes(name), OsStr::from_bytes(value));
    }
    command.env(IN_A_SESSION.0, IN_A_SESSION.1);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut shell = tokio::process::Command::from(command).kill_on_drop(true).spawn().ok()?;
    let mut printed = BufReader::new(shell.stdout.take()?).split(0);
    while printed.next_segment().await.ok()?? != FENCE.as_bytes() {}
    let mut entries = up_to_fence(&mut printed).await?;
    entries.retain(|it| environment::split(it).is_none_or(|it| it.0 != IN_A_SESSION.0.as_bytes()));
    Some(Report { entries, locations: up_to_fence(&mut printed).await? })
}

async fn up_to_fence(printed: &mut Split<BufReader<ChildStdout>>) -> Option<Entries> {
    let mut entries = Entries::new();
    loop {
        match printed.next_segment().await.ok()?? {
            fence if fence == FENCE.as_bytes() => return Some(entries),
            entry => entries.extend(entry.contains(&b'=').then_some(entry)),
        }
    }
}
