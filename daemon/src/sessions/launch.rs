//! Starting a session: from a START frame, from `spawn`, or again after its exit.

use std::{
    io,
    os::{
        fd::OwnedFd,
        unix::{ffi::OsStringExt, net, process::CommandExt},
    },
    path::PathBuf,
    process::{Command, Stdio},
    time::Duration,
};

use nix::{
    fcntl::{OFlag, open},
    sys::stat::Mode,
};
use tokio::{net::UnixStream, time::timeout};
use transom_holder::{
    OsText,
    protocol::{self, Launch, Launched},
};
use transom_pairing::random;
use transom_platform as platform;
use transom_spec::{
    Size, limits,
    start::Start,
    text,
    wire::{self, ErrorCode, Refusal, SessionId, Spawn, terminal::Profile},
};

use super::{Sessions, environment, holder_calls::not_answering};
use crate::{
    home::expand_home,
    idempotency::{Idempotent, check_key},
    settings::Settings,
};

/// For a new holder to start its program, which may be on a slow disk.
const LAUNCH_TIMEOUT: Duration = Duration::from_secs(30);

/// The sessions that recent requests have started, so that a repeated request starts no second one.
#[derive(Default)]
pub struct Launches {
    /// By `spawnId`.
    spawned: Idempotent<String, SessionId>,
    /// By the session that was replaced.
    restarted: Idempotent<SessionId, SessionId>,
}

/// The terminal that a new session is started for.
#[derive(Clone, Default)]
pub struct FirstViewer {
    pub size: Option<Size>,
    pub profile: Option<Profile>,
}

/// What a restarted session runs in place of its earlier command.
pub struct Replacement {
    /// The program and its arguments.
    pub argv: Vec<String>,
    /// `None` for the directory that the session started in.
    pub directory: Option<PathBuf>,
    /// A `NAME=value` entry to add to the login shell's environment.
    pub variable: Option<String>,
}

impl Sessions {
    /// Starts a session in `directory`. Returns once the program runs and the session is listed.
    pub async fn start(
        &self,
        start: Start,
        profile: Option<Profile>,
        directory: OwnedFd,
    ) -> Result<SessionId, Refusal> {
        // On a task of its own, so that a caller who gives up leaves no holder unlisted.
        let sessions = self.clone();
        let launch = tokio::spawn(async move { sessions.launch(start, profile, directory).await });
        launch.await.map_err(failure)?
    }

    /// Starts the session that a `spawn` request describes. A repeat with the same `spawn_id` gives
    /// the same session.
    pub async fn spawn(
        &self,
        spawn: Spawn,
        spawn_id: Option<String>,
        viewer: FirstViewer,
    ) -> Result<SessionId, Refusal> {
        let work = || self.clone().spawn_new(spawn, viewer);
        match spawn_id {
            None => work().await,
            Some(key) => {
                check_key("spawnId", &key)?;
                self.launches.spawned.run(key, work).await
            }
        }
    }

    /// Starts a program that the daemon has chosen, in the login shell's environment and with the
    /// SSH agent of the session `beside`.
    pub async fn start_beside(
        &self,
        beside: Option<&SessionId>,
        name: String,
        command: &str,
        arguments: &[&str],
        directory: PathBuf,
        viewer: FirstViewer,
    ) -> Result<SessionId, Refusal> {
        let mut environment = self.login.get().await;
        let beside = beside.filter(|id| self.record(id).is_ok());
        environment.extend(beside.and_then(|id| self.ssh_agents.entry(id)));
        let start = Start {
            command: command.as_bytes().into(),
            arguments: arguments.iter().map(|&word| word.into()).collect(),
            name: Some(text::label(&name)),
            size: viewer.size,
            environment: Some(environment),
            ..Start::default()
        };
        self.start(start, viewer.profile, open_directory(directory).await?).await
    }

    /// Runs an exited session's command again, or `instead` of it another, as a new session that
    /// replaces it. A repeat gives that same new session.
    pub async fn restart(
        &self,
        id: &SessionId,
        viewer: FirstViewer,
        instead: Option<Replacement>,
    ) -> Result<SessionId, Refusal> {
        self.launches
            .restarted
            .run(id.clone(), || self.clone().replace(id.clone(), viewer, instead))
            .await
    }

    async fn spawn_new(self, spawn: Spawn, viewer: FirstViewer) -> Result<SessionId, Refusal> {
        let shell = environment::login_shell().into_vec();
        let bytes = |words: &[&str]| words.iter().map(|&word| word.into()).collect();
        // A shell reads its own start-up files; any other program needs what they would set.
        let bare = || Some(environment::before_login());
        let (command, arguments, environment) = match &spawn.cmd {
            Some(wire::Command::Argv(argv)) if !argv.is_empty() => {
                let arguments = argv[1..].iter().map(|word| word.as_str().into()).collect();
                (argv[0].as_str().into(), arguments, None)
            }
            Some(wire::Command::Line(line)) if !line.trim().is_empty() => {
                (shell, bytes(&["-l", "-i", "-c", line]), bare())
            }
            _ => (shell, bytes(&["-l"]), bare()),
        };
        let (runtime, name, size) = (spawn.max_runtime.unwrap_or(0), spawn.name, viewer.size);
        let start =
            Start { runtime, command, arguments, name, size, environment, ..Start::default() };
        let directory = expand_home(spawn.cwd.as_deref().unwrap_or_default());
        self.start(start, viewer.profile, open_directory(directory).await?).await
    }

    /// The environment isn't stored, since it may hold secrets; the login shell's takes its place.
    async fn replace(
        self,
        id: SessionId,
        viewer: FirstViewer,
        instead: Option<Replacement>,
    ) -> Result<SessionId, Refusal> {
        let old = self.record(&id)?;
        if old.exit.is_none() {
            return Err(Refusal::new(ErrorCode::Busy, "That session is still running."));
        }
        let (argv, directory, variable) = match instead {
            Some(it) => {
                (it.argv.into_iter().map(OsText::Text).collect(), it.directory, it.variable)
            }
            None => (old.argv, None, None),
        };
        let added = variable.map(Vec::from).into_iter().chain(self.ssh_agents.entry(&id));
        let base = if is_login_shell(&argv) {
            environment::before_login()
        } else {
            self.login.get().await
        };
        let environment = Some([base, added.collect()].concat());
        let directory = directory.unwrap_or_else(|| old.started_in.to_path());
        let mut argv = argv.iter().map(|word| word.as_bytes().to_vec());
        let start = Start {
            runtime: old.runtime,
            command: argv.next().unwrap_or_default(),
            arguments: argv.collect(),
            name: Some(old.name.clone()),
            size: viewer.size.or(Some(old.size)),
            environment,
            ..Start::default()
        };
        let new = self.start(start, viewer.profile, open_directory(directory).await?).await?;
        // The command runs now, so nothing below may fail the request and invite a second start.
        if old.pinned {
            let _ = self.update(&new, None, Some(true)).await;
        }
        if old.attention.muted {
            let _ = self.mute(&new, true).await;
        }
        let _ = self.close(&id).await;
        Ok(new)
    }

    /// Starts a holder, sends it the START frame, and waits until the session is listed.
    async fn launch(
        &self,
        mut start: Start,
        profile: Option<Profile>,
        directory: OwnedFd,
    ) -> Result<SessionId, Refusal> {
        start.check().map_err(failure)?;
        let id = SessionId(hex::encode(random::<6>()));
        let base = match start.environment.take() {
            Some(given) => given,
            None => self.login.get().await,
        };
        let variables = start.environment.insert(environment::for_session(base, &id, &self.home));
        let agent_link = self.ssh_agents.insert(&id, variables);
        let start = start.encode().map_err(failure)?;
        let history_lines = Settings::load(&self.home).map_err(failure)?.history_lines;
        let history_lines = history_lines.unwrap_or(limits::HISTORY_LINES);
        let launch = Launch { id: id.clone(), history_lines, open_files: self.open_files, profile };

        let (mut reader, mut writer) =
            protocol::split(self.run_holder(directory).map_err(failure)?);
        writer.send(&launch, &start[4..]).await.map_err(failure)?;
        // On a task of its own, so that a program which starts after the deadline is still listed.
        let sessions = self.clone();
        let listing = tokio::spawn(async move {
            let (launched, _writer) = (reader.receive::<Launched>().await, writer);
            launched.map_err(failure)?.0?;
            agent_link.keep();
            sessions.adopt(&id, LAUNCH_TIMEOUT).await;
            sessions.record(&id).map(|_| id).map_err(|_| not_answering())
        });
        let late = "it has not started in 30 s. Its disk may hang; it is listed if it does start";
        timeout(LAUNCH_TIMEOUT, listing).await.map_err(|_| failure(late))?.map_err(failure)?
    }

    /// Starts the holder's process, and gives the socket on which it expects its `Launch`.
    fn run_holder(&self, directory: OwnedFd) -> io::Result<UnixStream> {
        let (ours, theirs) = net::UnixStream::pair()?;
        let mut command = Command::new(platform::own_executable()?);
        command.arg0("transom").arg("holder").env("TRANSOM_HOME", self.home.root());
        command.stdin(OwnedFd::from(theirs)).stdout(directory);
        command
            .stderr(crate::home::open_private(&self.home.log()).map_or(Stdio::null(), Stdio::from));
        platform::in_new_session(&mut command, false);
        let mut holder = tokio::process::Command::from(command).spawn()?;
        tokio::spawn(async move { holder.wait().await });
        ours.set_nonblocking(true)?;
        UnixStream::from_std(ours)
    }
}

/// Whether the command is one of the two in which `spawn` runs the user's shell. Those read the
/// start-up files themselves.
fn is_login_shell(argv: &[OsText]) -> bool {
    match Vec::from_iter(argv.iter().map(OsText::as_bytes))[..] {
        [shell, b"-l"] | [shell, b"-l", b"-i", b"-c", _] => {
            shell == environment::login_shell().as_encoded_bytes()
        }
        _ => false,
    }
}

async fn open_directory(path: PathBuf) -> Result<OwnedFd, Refusal> {
    let opening = tokio::task::spawn_blocking(move || {
        open(&path, OFlag::O_DIRECTORY | OFlag::O_CLOEXEC, Mode::empty()).map_err(|error| {
            let shown = text::printable(&path.to_string_lossy());
            Refusal::new(
                ErrorCode::SpawnFailed,
                format!("Could not enter {shown}: {}", error.desc()),
            )
        })
    });
    opening.await.map_err(failure)?
}

fn failure(cause: impl std::fmt::Display) -> Refusal {
    Refusal::new(ErrorCode::SpawnFailed, format!("Could not start the session: {cause}"))
}
