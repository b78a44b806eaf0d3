//! `service install` and `service uninstall`.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use tokio::time::sleep;
use transom_client::Error;
use transom_spec::wire::{ClientMessage, ErrorCode, files::Browse};

use super::{
    args::ServiceAction,
    destination::Destination,
    output::{say, warn},
    process,
};
use crate::{home::Home, service};

const START_TIMEOUT: Duration = Duration::from_secs(20);

pub async fn run(home: &Home, action: ServiceAction) -> Result<()> {
    match action {
        ServiceAction::Install => install(home).await,
        ServiceAction::Uninstall if service::remove(service::manager())? => {
            say("The service is removed. Sessions keep running; `transom up` starts the daemon.")
        }
        ServiceAction::Uninstall => say("No service was installed."),
    }
}

async fn install(home: &Home) -> Result<()> {
    let manager = service::manager();
    service::write(manager, home)?;
    // Stop a daemon that was started by hand, and keep other commands from starting another.
    let lock = process::lock_commands(home)?;
    let was_running = process::stop(home).await?;
    let advice = manager.start().inspect_err(|_| {
        if was_running {
            warn("the daemon was stopped; `transom up` starts it again");
        }
    })?;

    let (here, deadline) = (Destination::Local(home.clone()), Instant::now() + START_TIMEOUT);
    while here.connect_if_up(&[]).await?.is_none() {
        ensure!(
            Instant::now() < deadline,
            "the service did not start; see {}",
            home.log().display()
        );
        sleep(Duration::from_millis(50)).await;
    }
    drop(lock);
    if let Some(advice) = advice {
        warn(advice);
    }
    say(format_args!("Transom now runs as a service, from {}.", manager.file().display()))?;
    ask_for_folders(&here, manager.protected_folders()).await
}

/// macOS asks for consent on its screen when the service first reads a protected folder. That
/// should happen now, not when the user is away with the phone. Consent is given to the process
/// that reads, so the daemon must do the reading.
async fn ask_for_folders(here: &Destination, folders: &[&str]) -> Result<()> {
    if folders.is_empty() {
        return Ok(());
    }
    say(format_args!(
        "macOS may now ask whether transom can use the local network, and {}.\n\
         Allow what your sessions will need: nobody can answer that from a phone.",
        folders.join(", ")
    ))?;
    let mut connection = here.connect(&[]).await?;
    for folder in folders {
        let browse = Browse { id: None, path: format!("~/{folder}"), after: None };
        match connection.request(ClientMessage::Browse(browse)).await {
            Err(Error::Refused(refusal)) if refusal.code == ErrorCode::NotFound => {}
            Err(error) => warn(format_args!("no access to {folder} yet: {error}")),
            Ok(_) => {}
        }
    }
    Ok(())
}
