//! `run`, `restart` and `attach`: the ways to get a session into this terminal.

use std::{
    env,
    ffi::OsString,
    fs::File,
    os::unix::{ffi::OsStringExt, net::UnixStream},
    path::Path,
    process::ExitCode,
};

use anyhow::{Context, Result, anyhow, ensure};
use nix::{
    fcntl::{OFlag, open},
    sys::stat::Mode,
    unistd::getsid,
};
use transom_client::Connection;
use transom_spec::{
    start::Start,
    text,
    wire::{
        Attach, Attached, ClientMessage, Command, DaemonMessage, SessionId, Spawn,
        terminal::{PROFILE_VARIABLE, Profile},
    },
};

use super::{
    announce,
    args::Run,
    attach::{self, EndOfInput, Probe, dimensions, own_size},
    destination::Destination,
    output::say,
    process::ensure_running,
    sessions, ssh_agent, start,
};
use crate::{home::Home, sessions::environment};

pub async fn run(destination: &Destination, options: Run) -> Result<ExitCode> {
    if let (Destination::Local(home), true) = (destination, options.detach) {
        return print_id(&start_here(home, options, None).await?);
    }
    let probe = probe_unless(options.detach).await;
    let profile = probe.as_ref().and_then(Probe::profile);
    let opened = async {
        let request = match destination {
            Destination::Local(home) => {
                let id = start_here(home, options, profile.clone()).await?;
                let (cols, rows) = dimensions();
                ClientMessage::Attach(Attach {
                    id,
                    last_seq: Some(0),
                    cols,
                    rows,
                    ..Attach::default()
                })
            }
            Destination::Remote(_) => ClientMessage::Spawn(spawn_there(options)?),
        };
        open_session(destination.connect_for_terminal().await?, request, profile).await
    };
    show(destination, opened.await, probe, EndOfInput::PassOn).await
}

pub async fn restart(destination: &Destination, wanted: &str, detach: bool) -> Result<ExitCode> {
    let mut connection = destination.connect_for_terminal().await?;
    let old = sessions::choose(&sessions::fetch(&mut connection).await?, wanted)?;
    if old.exit.is_some() {
        // The new session takes over the old one's agent.
        ssh_agent::share_with(destination, &old.id).await;
    }
    let (cols, rows) = dimensions();
    let request = ClientMessage::Restart { id: old.id, cols, rows };
    let probe = probe_unless(detach).await;
    let opened = open_session(connection, request, probe.as_ref().and_then(Probe::profile)).await;
    show(destination, opened, probe, EndOfInput::Ignore).await
}

pub async fn attach(destination: &Destination, wanted: &str) -> Result<ExitCode> {
    let mut connection = destination.connect_for_terminal().await?;
    let session = sessions::choose(&sessions::fetch(&mut connection).await?, wanted)?;
    let is_own_terminal = matches!(destination, Destination::Local(_))
        && session.exit.is_none()
        && getsid(None)?.as_raw() as u32 == session.pid;
    ensure!(
        !is_own_terminal && env::var_os("TRANSOM_SESSION").is_none_or(|own| *own != *session.id.0),
        "you are inside that session, and it can't be attached to itself"
    );
    ssh_agent::share_with(destination, &session.id).await;
    let (cols, rows) = dimensions();
    let request = ClientMessage::Attach(Attach { id: session.id, cols, rows, ..Attach::default() });
    let probe = Probe::start().await;
    let opened = open_session(connection, request, probe.profile()).await;
    show(destination, opened, Some(probe), EndOfInput::Ignore).await
}

async fn probe_unless(detach: bool) -> Option<Probe> {
    if detach { None } else { Some(Probe::start().await) }
}

async fn open_session(
    mut connection: Connection,
    request: ClientMessage,
    profile: Option<Profile>,
) -> Result<(Connection, Attached)> {
    attach::describe(&connection, profile);
    let attached = answer!(connection, request, DaemonMessage::Attached(it) => it);
    Ok((connection, attached))
}

/// Without a `probe`, it only prints the session's id.
async fn show(
    destination: &Destination,
    opened: Result<(Connection, Attached)>,
    probe: Option<Probe>,
    end_of_input: EndOfInput,
) -> Result<ExitCode> {
    let Some(probe) = probe else { return print_id(&opened?.1.id) };
    let (connection, attached) = match opened {
        Ok(opened) => opened,
        Err(error) => {
            probe.abandon().await;
            return Err(error);
        }
    };
    let code = attach::show(destination, connection, attached, probe, end_of_input).await;
    if let Destination::Local(home) = destination {
        announce::new_devices(home);
    }
    code
}

async fn start_here(home: &Home, options: Run, profile: Option<Profile>) -> Result<SessionId> {
    let path = Path::new(options.directory.as_deref().unwrap_or(".".as_ref()));
    let directory =
        open(path, OFlag::O_DIRECTORY | OFlag::O_CLOEXEC, Mode::empty()).map_err(|error| {
            anyhow!("could not open the directory {}: {}", path.display(), error.desc())
        })?;
    let mut words = options.command.into_iter().map(OsString::into_vec);
    let mut variables = environment::of_this_process();
    if let Some(profile) = profile {
        variables
            .insert(0, format!("{PROFILE_VARIABLE}={}", serde_json::to_string(&profile)?).into());
    }
    let start = Start {
        runtime: options.max_runtime.unwrap_or(0),
        command: words.next().unwrap_or_else(|| environment::login_shell().into_vec()),
        arguments: words.collect(),
        name: options.name,
        size: own_size(),
        environment: Some(variables),
        ..Start::default()
    };
    start.check()?;
    ensure_running(home).await?;
    let socket = UnixStream::connect(home.start_socket()).context("could not reach the daemon")?;
    start::send(socket, &File::from(directory), start)
}

fn spawn_there(options: Run) -> Result<Spawn> {
    let text = |word: OsString| {
        word.into_string().map_err(|word| anyhow!("with -m, {word:?} must be UTF-8"))
    };
    let argv = options.command.into_iter().map(text).collect::<Result<Vec<_>>>()?;
    let (cols, rows) = dimensions();
    Ok(Spawn {
        cwd: options.directory.map(text).transpose()?,
        cmd: (!argv.is_empty()).then_some(Command::Argv(argv)),
        cols,
        rows,
        name: options.name,
        max_runtime: options.max_runtime,
    })
}

fn print_id(id: &SessionId) -> Result<ExitCode> {
    say(text::printable(&id.0)).map(|()| ExitCode::SUCCESS)
}
