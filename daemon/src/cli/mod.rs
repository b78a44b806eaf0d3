//! The `transom` command: parses the arguments, and hands each subcommand to its module.
//!
//! Imports run one way. `output` and `destination` are at the bottom. `announce`, `app`,
//! `health`, `status` and `process` build on them and are shared by the subcommands.

/// Makes a request and destructures its answer, which must match the pattern.
macro_rules! answer {
    ($connection:expr, $request:expr, $answer:pat => $value:expr) => {
        match $connection.request($request).await? {
            $answer => $value,
            _ => anyhow::bail!("the daemon gave an answer of the wrong type"),
        }
    };
}

mod announce;
mod app;
mod args;
mod attach;
mod caller;
mod cat;
mod config;
mod connect;
mod destination;
mod devices;
mod doctor;
mod forward;
mod health;
mod lifecycle;
mod notify;
mod output;
mod pair;
mod process;
mod relay;
mod run;
mod service;
mod sessions;
mod ssh_agent;
mod start;
mod status;
mod wire;

use std::{io, process::ExitCode, time::Duration};

use anyhow::{Result, bail};
use clap::{CommandFactory, Parser};
use tokio::runtime::Builder;
use transom_relay::manual;

use self::{
    args::{Cli, Command, Json},
    destination::Destination,
};
use crate::home::Home;

/// The kernel closes a TCP connection after we exit, but QUIC needs a moment to send its close.
const QUIC_CLOSE_DELAY: Duration = Duration::from_millis(2);

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(code) => code,
        // As with `transom ls | head -1`: the reader has what it wanted, so this is no failure.
        Err(error) if error.is::<output::StdoutClosed>() => ExitCode::SUCCESS,
        Err(error) => {
            output::warn(format_args!("{error:#}"));
            ExitCode::FAILURE
        }
    }
}

fn run(cli: Cli) -> Result<ExitCode> {
    let mut runtime = match &cli.command {
        // This must come before anything is opened, which could take descriptor 3 or 4.
        Command::StartFd { arguments } => return start::from_descriptors(arguments),
        Command::Daemon | Command::Up { foreground: true, .. } => Builder::new_multi_thread(),
        _ => Builder::new_current_thread(),
    };
    let runtime = runtime.enable_all().build()?;
    let is_remote = cli.machine.is_some();
    let result = runtime.block_on(dispatch(cli));
    if is_remote {
        runtime.block_on(async { tokio::time::sleep(QUIC_CLOSE_DELAY).await });
    }
    // A read that hangs on a dead file system mustn't keep the process from end_of_input.
    runtime.shutdown_background();
    result
}

async fn dispatch(Cli { machine, command }: Cli) -> Result<ExitCode> {
    let there = || Destination::named(machine.as_deref());
    let here = || match machine {
        Some(_) => bail!("this command acts only on this computer, so it doesn't take -m"),
        None => Home::open(),
    };
    match command {
        Command::Up { foreground, port } => lifecycle::up(here()?, foreground, port).await?,
        Command::Down => lifecycle::down(&here()?).await?,
        Command::Status(Json { json }) => return status::run(&there()?, json).await,
        Command::Service { action } => service::run(&here()?, action).await?,
        Command::Join { link } => relay::join(&here()?, &link).await?,
        Command::Leave => relay::leave(&here()?).await?,
        Command::ExportApp { directory, preview } => {
            here().and_then(|_| app::export(&directory, preview))?
        }
        Command::AppUrl { url: Some(url), .. } => app::set_url(&here()?, &url).await?,
        Command::AppUrl { reset: true, .. } => app::reset_url(&here()?)?,
        Command::AppUrl { .. } => app::show_url(&here()?).await?,
        Command::Config { action, format } => config::run(&here()?, action, format.json).await?,
        Command::Doctor => return doctor::run(&here()?).await,

        Command::Pair(Json { json }) => pair::pair(&there()?, json).await?,
        Command::Devices(Json { json }) => devices::list(&there()?, json).await?,
        Command::Revoke { device, cascade } => devices::revoke(&there()?, &device, cascade).await?,
        Command::Connect { name: Some(name), relay: Some(relay), .. } => {
            connect::follow_relay(&here()?, &name, &relay).await?
        }
        Command::Connect { link, name, .. } => {
            connect::pair(&here()?, &link.unwrap_or_default(), name.as_deref()).await?
        }

        Command::Run(options) => return run::run(&there()?, options).await,
        Command::Ls(Json { json }) => sessions::list(&there()?, json).await?,
        Command::Attach(session) => return run::attach(&there()?, &session.which).await,
        Command::Restart { session, detach } => {
            return run::restart(&there()?, &session.which, detach).await;
        }
        Command::Kill(session) => sessions::kill(&there()?, &session.which).await?,
        Command::Rename { session, name } => {
            sessions::update(&there()?, &session.which, Some(name), None).await?;
        }
        Command::Pin(session) => {
            sessions::update(&there()?, &session.which, None, Some(true)).await?
        }
        Command::Unpin(session) => {
            sessions::update(&there()?, &session.which, None, Some(false)).await?
        }
        Command::Peek { session, rows } => sessions::peek(&there()?, &session.which, rows).await?,

        Command::Notify { hook: true, message } => {
            notify::hook(here()?, &message.join(" ")).await?
        }
        Command::Notify { message, .. } => notify::notify(here()?, &message.join(" ")).await?,
        Command::Show { path } => notify::show(here()?, path).await?,
        Command::Cat { path } => cat::run(&there()?, path).await?,
        Command::Forward { ports } => forward::run(&there()?, ports).await?,
        Command::Wire => wire::run(&there()?).await?,
        Command::StartFd { .. } => unreachable!("it needs no runtime"),
        Command::Completions { shell } => {
            let script = manual::completions("transom", &Cli::command(), shell);
            output::write(&mut io::stdout(), &script)?;
        }
        Command::ManPages { directory } => manual::write_man_pages(Cli::command(), &directory)?,
        Command::Daemon => lifecycle::serve_in_background(here()).await?,
        Command::Holder => transom_holder::run(|| Ok(Home::open()?.session_paths())).await?,
    }
    Ok(ExitCode::SUCCESS)
}
