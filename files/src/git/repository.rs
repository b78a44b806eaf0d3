//! Runs git so that it writes nothing and starts nothing, whatever a repository's config says.

use std::{
    ffi::OsString,
    io::{self, ErrorKind},
    os::unix::ffi::{OsStrExt, OsStringExt},
    path::{Path, PathBuf},
    process::Stdio,
};

use tokio::{
    io::{AsyncRead, AsyncReadExt},
    process::Command,
};
use transom_spec::wire::{ErrorCode, Refusal};

use crate::{blocking, paths, refusals};

const ENVIRONMENT: [(&str, &str); 5] = [
    // No refreshed index is written back.
    ("GIT_OPTIONAL_LOCKS", "0"),
    // A partial clone would fetch what it lacks, by a command that its config names.
    ("GIT_NO_LAZY_FETCH", "1"),
    ("GIT_ALLOW_PROTOCOL", ""),
    ("GIT_LITERAL_PATHSPECS", "1"),
    ("LC_ALL", "C"),
];

const SETTINGS: [&str; 6] = [
    "core.fsmonitor=",
    "core.hooksPath=/dev/null",
    "diff.autoRefreshIndex=false",
    "diff.suppressBlankEmpty=false",
    "core.quotePath=false",
    // Larger files count as binary, and aren't loaded.
    "core.bigFileThreshold=64m",
];

/// The limit on output that is a path, a few names or an error message.
const SHORT_OUTPUT: u64 = 64 << 10;

pub struct Repository {
    pub root: PathBuf,
    /// Arguments that turn every configured filter off. Git has no switch for that.
    filters_off: Vec<OsString>,
}

pub struct Output {
    pub bytes: Vec<u8>,
    /// There was more than the limit.
    pub truncated: bool,
}

impl Repository {
    /// Finds the repository's root, and the filters that it configures.
    pub async fn containing(directory: &Path) -> Result<Self, Refusal> {
        let mut repository = Self { root: directory.to_owned(), filters_off: Vec::new() };
        let top = repository.git(&["rev-parse", "--show-toplevel"], SHORT_OUTPUT).await;
        let mut root = match top {
            Err(refusal) if refusal.msg.contains("not a git repository") => {
                let complaint = "is not in a git repository";
                return Err(refusals::about(directory, ErrorCode::NotFound, complaint));
            }
            top => top?.bytes,
        };
        root.pop_if(|last| *last == b'\n');
        let list = ["config", "-z", "--name-only", "--get-regexp", r"^filter\."];
        // List the filters from the root, where later commands run: `core.worktree` can put that
        // inside another repository.
        repository.root = OsString::from_vec(root).into();
        let keys = repository.git(&list, SHORT_OUTPUT).await?;
        if keys.truncated {
            return Err(failed("This repository configures too many filters to turn them off."));
        }
        for key in keys.bytes.split(|&byte| byte == 0).filter(|key| !key.is_empty()) {
            // Unlike `-c`, this form takes a key with "=" in it. An empty value is also false.
            let argument = [b"--config-env=", key, b"=TRANSOM_EMPTY"].concat();
            repository.filters_off.push(OsString::from_vec(argument));
        }
        Ok(repository)
    }

    /// Runs git, and keeps up to `limit` bytes of its output. Dropping the future kills git.
    pub async fn git(&self, arguments: &[&str], limit: u64) -> Result<Output, Refusal> {
        let broken = |error: io::Error| match error.kind() {
            ErrorKind::NotFound => failed("Git isn't installed on this machine."),
            _ => failed(format!("Git couldn't be run: {}.", refusals::cause(&error))),
        };
        let _permit = blocking::acquire_permit(("git", &self.root)).await?;
        let mut child = self
            .command()
            .args(arguments.iter().map(|it| paths::from_text(it)))
            .spawn()
            .map_err(broken)?;
        let stdout = child.stdout.take().expect("stdout is piped");
        let stderr = child.stderr.take().expect("stderr is piped");
        let (output, error) = tokio::join!(
            async {
                let output = read_up_to(stdout, limit).await?;
                if output.truncated {
                    child.start_kill()?;
                }
                Ok(output)
            },
            error_message(stderr)
        );
        let output = output.map_err(broken)?;
        let status = child.wait().await.map_err(broken)?;
        // Status 1 also says "they differ" or "no such key".
        let answered = status.code() == Some(1) && (error.is_empty() || !output.bytes.is_empty());
        if status.success() || output.truncated || answered {
            return Ok(output);
        }
        Err(failed(format!("Git failed: {error}")))
    }

    fn command(&self) -> Command {
        let mut command = Command::new("git");
        // The daemon may have been started from a hook, with GIT_DIR and the like.
        for (name, _) in std::env::vars_os() {
            if name.as_bytes().starts_with(b"GIT_") && !name.as_bytes().starts_with(b"GIT_CONFIG_")
            {
                command.env_remove(name);
            }
        }
        command.envs(ENVIRONMENT).env("TRANSOM_EMPTY", "");
        // Git changes directory itself, so that a dead mount hangs git and not the spawn.
        command.arg("-C").arg(&self.root).arg("--no-pager");
        command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).args(&self.filters_off);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command.kill_on_drop(true);
        command
    }
}

async fn read_up_to(pipe: impl AsyncRead + Unpin, limit: u64) -> io::Result<Output> {
    let mut bytes = Vec::new();
    pipe.take(limit + 1).read_to_end(&mut bytes).await?;
    let truncated = bytes.len() as u64 > limit;
    bytes.truncate(limit as usize);
    Ok(Output { bytes, truncated })
}

/// Git's last error, without the warnings before it and the hints after.
async fn error_message(mut stderr: impl AsyncRead + Unpin) -> String {
    let kept = read_up_to(&mut stderr, SHORT_OUTPUT).await.map(|output| output.bytes);
    let _ = tokio::io::copy(&mut stderr, &mut tokio::io::sink()).await;
    let text = String::from_utf8_lossy(kept.as_deref().unwrap_or_default());
    let mut errors = text
        .lines()
        .filter_map(|line| line.strip_prefix("fatal: ").or(line.strip_prefix("error: ")));
    errors.next_back().unwrap_or_default().chars().filter(|c| !c.is_control()).take(300).collect()
}

fn failed(msg: impl Into<String>) -> Refusal {
    Refusal::new(ErrorCode::Failed, msg)
}
