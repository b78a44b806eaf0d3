//! Runs git so that it writes nothing and starts nothing, whatever a repository's config says.

use std::{
    ffi::{OsStr, OsString},
    io::{self, ErrorKind},
    os::unix::ffi::{OsStrExt, OsStringExt},
    path::{Component, Path, PathBuf},
    process::Stdio,
};

use tokio::{
    io::{AsyncRead, AsyncReadExt},
    process::Command,
};
use transom_spec::wire::{ErrorCode, Refusal};

use crate::{BaseDirs, blocking, paths, refusals};

const ENVIRONMENT: [(&str, &str); 4] = [
    // No refreshed index is written back.
    ("GIT_OPTIONAL_LOCKS", "0"),
    // A partial clone would fetch what it lacks, by a command that its config names.
    ("GIT_NO_LAZY_FETCH", "1"),
    ("GIT_ALLOW_PROTOCOL", ""),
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
/// The limit on a list of files: far more than one answer can have.
pub const LIST_OUTPUT: u64 = 4 << 20;

pub struct Repository {
    pub root: PathBuf,
    /// The configuration's keys for filters, each of which is turned off. Git has no switch for that.
    filter_keys: Vec<Vec<u8>>,
}

pub struct Output {
    pub bytes: Vec<u8>,
    /// There was more than the limit.
    pub truncated: bool,
}

impl Output {
    /// The bytes as paths travel, so that those which are paths can be asked for again.
    pub fn text(&self) -> String {
        paths::to_text(OsStr::from_bytes(&self.bytes).as_ref())
    }
}

impl Repository {
    /// The repository around the directory `root`, or else around the current one.
    pub async fn named(dirs: &BaseDirs, root: Option<String>) -> Result<Self, Refusal> {
        let directory = dirs.resolve(root.as_deref().unwrap_or("."))?;
        // Without the final `/.`, which a refusal would show.
        Self::containing(&directory.components().collect::<PathBuf>()).await
    }

    /// Finds the repository's root, and the filters that it configures.
    pub async fn containing(directory: &Path) -> Result<Self, Refusal> {
        let mut repository = Self { root: directory.to_owned(), filter_keys: Vec::new() };
        let top = repository.git(&["rev-parse", "--show-toplevel"], SHORT_OUTPUT).await;
        let mut root = match top {
            Err(refusal) if refusal.msg.contains("not a git repository") => {
                let complaint = "is not in a git repository";
                return Err(refusals::about(directory, ErrorCode::NotFound, complaint));
            }
            Err(refusal) if refusal.msg.contains("cannot change to") => {
                let complaint = "is no directory that can be entered";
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
        let keys = keys.bytes.split(|&byte| byte == 0).filter(|key| !key.is_empty());
        repository.filter_keys = keys.map(Vec::from).collect();
        Ok(repository)
    }

    /// Whether git would run a program for the files that have the filter `name`.
    pub fn has_filter(&self, name: &str) -> bool {
        let is_configured =
            |kind| self.filter_keys.contains(&format!("filter.{name}.{kind}").into());
        is_configured("clean") || is_configured("process")
    }

    /// The path from the root to `text`, which is absolute or relative to the root.
    pub fn relative(&self, text: &str) -> Result<String, Refusal> {
        paths::check(text)?;
        let path = self.path_of(text);
        let descends = |rest: &&Path| rest.components().all(|part| part != Component::ParentDir);
        let relative = path.strip_prefix(&self.root).ok().filter(descends);
        let relative = relative.map(|it| paths::to_text(&PathBuf::from_iter(it.components())));
        let outside =
            || refusals::about(&path, ErrorCode::BadPath, "is not a file of this repository");
        relative.filter(|relative| !relative.is_empty()).ok_or_else(outside)
    }

    /// The absolute path of a file that git has named.
    pub fn path_of(&self, text: &str) -> PathBuf {
        self.root.join(paths::from_text(text))
    }

    /// Where git keeps this working tree's index and HEAD.
    pub async fn state_directory(&self) -> Result<PathBuf, Refusal> {
        Ok(paths::from_text(&self.line(&["rev-parse", "--absolute-git-dir"]).await?))
    }

    /// Runs a git command that prints one line, or nothing, and gives that without its end.
    pub async fn line(&self, arguments: &[&str]) -> Result<String, Refusal> {
        let text = self.git(arguments, SHORT_OUTPUT).await?.text();
        Ok(text.strip_suffix('\n').unwrap_or(&text).to_owned())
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
        command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
        for key in &self.filter_keys {
            // Unlike `-c`, this form takes a key with "=" in it. An empty value is also false.
            let argument = [b"--config-env=", &key[..], b"=TRANSOM_EMPTY"].concat();
            command.arg(OsString::from_vec(argument));
        }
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
