//! Stages and unstages files with the user's own git: its filters, hooks and environment.

use std::{
    ffi::OsStr,
    io::{self, ErrorKind},
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::{Arc, Weak},
    time::Duration,
};

use futures_util::FutureExt;
use nix::{
    sys::signal::{Signal, killpg},
    unistd::Pid,
};
use parking_lot::Mutex;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWriteExt},
    sync::Mutex as TaskMutex,
    task::unconstrained,
    time::timeout,
};
use tokio_util::task::AbortOnDropHandle;
use transom_files as files;
use transom_platform as platform;
use transom_spec::{
    limits, text,
    wire::{ErrorCode, Refusal, write::IndexPaths},
};

use crate::{
    home::at_home,
    sessions::{
        LoginEnvironment,
        environment::{self, Entries},
    },
};

/// What `git add` does to a file. Unlike that, it can be repeated for one that is deleted.
const STAGE: &[&str] = &[
    "update-index",
    "--add",
    "--remove",
    "--replace",
    "--ignore-skip-worktree-entries",
    "-z",
    "--stdin",
];
const UNSTAGE: &[&str] = &["reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul"];
/// The bytes that are kept of git's complaint.
const COMPLAINT: usize = 1500;
/// How long its end is waited for after git has exited. A program that a filter left running may
/// keep the pipe open.
const COMPLAINT_TIMEOUT: Duration = Duration::from_secs(1);

/// Into git's index, or out of it.
#[derive(Clone, Copy)]
pub enum Direction {
    Stage,
    Unstage,
}

/// Gives the requests for each repository their turns, since git fails if its index is locked.
#[derive(Default)]
pub struct Staging {
    /// By `root`, as the requests spell it.
    turns: Mutex<Vec<(String, Weak<TaskMutex<()>>)>>,
}

impl Staging {
    /// Starts the work, behind earlier requests for the same repository.
    pub fn run(
        &self,
        login: LoginEnvironment,
        direction: Direction,
        request: IndexPaths,
    ) -> impl Future<Output = Result<(), Refusal>> + use<> {
        let mut turn = Box::pin(unconstrained(self.turns_at(&request.root).lock_owned()));
        // Polling joins the queue now. Tasks start in any order, and "unstage" must follow "stage".
        let granted = turn.as_mut().now_or_never();
        let work = tokio::spawn(async move {
            let _turn = match granted {
                Some(turn) => turn,
                None => turn.await,
            };
            let (root, paths) = files::ready_to_stage(at_home(), request).await?;
            run_git(direction, &root, &paths, login.get().await).await
        });
        async { work.await.map_err(|_| failed("The request failed; see the log."))? }
    }

    fn turns_at(&self, root: &str) -> Arc<TaskMutex<()>> {
        let mut turns = self.turns.lock();
        turns.retain(|(_, queue)| queue.strong_count() > 0);
        turns.iter().find(|it| it.0 == root).and_then(|it| it.1.upgrade()).unwrap_or_else(|| {
            let queue = Arc::default();
            turns.push((root.to_owned(), Arc::downgrade(&queue)));
            queue
        })
    }
}

async fn run_git(
    direction: Direction,
    root: &Path,
    paths: &[PathBuf],
    variables: Entries,
) -> Result<(), Refusal> {
    let (arguments, prefix) = match direction {
        Direction::Stage => (STAGE, ""),
        Direction::Unstage => (UNSTAGE, ":(literal)"),
    };
    let list = paths.iter().flat_map(|it| [prefix.as_bytes(), it.as_os_str().as_bytes(), b"\0"]);
    let list = Vec::from_iter(list).concat();
    let mut command = Command::new("git");
    command.arg("-C").arg(root).args(arguments).env_clear();
    for (name, value) in variables.iter().filter_map(|entry| environment::split(entry)) {
        command.env(OsStr::from_bytes(name), OsStr::from_bytes(value));
    }
    // Without a terminal, a filter that wants to ask something fails, where it would wait unseen.
    platform::in_new_session(&mut command, false);
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut git = tokio::process::Command::from(command).spawn().map_err(not_run)?;
    let mut stdin = git.stdin.take().expect("stdin is piped");
    let stderr = git.stderr.take().expect("stderr is piped");
    let complaint = AbortOnDropHandle::new(tokio::spawn(read_complaint(stderr)));
    let running = async {
        // If git has failed early, its status says so.
        let _ = stdin.write_all(&list).await;
        drop(stdin);
        git.wait().await
    };
    let Ok(status) = timeout(limits::STAGING_TIME, running).await else {
        // On this signal git removes its lock.
        let _ = git.id().map(|id| killpg(Pid::from_raw(id as i32), Signal::SIGTERM));
        let minutes = limits::STAGING_TIME.as_secs() / 60;
        return Err(failed(format!("Git was stopped after {minutes} minutes.")));
    };
    let status = status.map_err(not_run)?;
    if status.success() {
        return Ok(());
    }
    let complaint = timeout(COMPLAINT_TIMEOUT, complaint).await.ok().and_then(Result::ok);
    let words = complaint.filter(|words| !words.is_empty()).unwrap_or_else(|| status.to_string());
    Err(failed(format!("Git failed: {words}")))
}

/// The end of what git and its filters print, on one line.
async fn read_complaint(mut stderr: impl AsyncRead + Unpin) -> String {
    let mut kept = Vec::with_capacity(2 * COMPLAINT);
    while matches!(stderr.read_buf(&mut kept).await, Ok(1..)) {
        kept.drain(..kept.len().saturating_sub(COMPLAINT));
    }
    let said = String::from_utf8_lossy(&kept);
    let lines = said.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
    Vec::from_iter(lines.map(text::printable)).join("\n")
}

fn not_run(error: io::Error) -> Refusal {
    match error.kind() {
        ErrorKind::NotFound => failed("Git isn't on your login shell's PATH."),
        _ => failed(format!("Git couldn't be run: {error}.")),
    }
}

fn failed(msg: impl Into<String>) -> Refusal {
    Refusal::new(ErrorCode::Failed, msg)
}
