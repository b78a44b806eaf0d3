//! `transom notify` and `transom show`, which act on the session that they are run in.

use std::{
    env,
    io::{self, IsTerminal, Read},
    time::Duration,
};

use anyhow::{Context, Result, anyhow};
use serde::Deserialize;
use tokio::time::timeout;
use transom_spec::{
    text,
    wire::{ClientMessage, SessionId},
};

use super::{cat, destination::Destination, output};
use crate::home::Home;

/// An agent's event quotes its last answer, which can be long.
const LONGEST_EVENT: u64 = 4 << 20;
/// The agent is blocked while its hook runs.
const HOOK_TIMEOUT: Duration = Duration::from_secs(5);

/// The parts of Claude Code's and Codex's hook events that are worth showing.
#[derive(Default, Deserialize)]
struct AgentEvent {
    message: Option<String>,
    #[serde(alias = "last-assistant-message")]
    last_assistant_message: Option<String>,
}

pub async fn notify(home: Home, message: &str) -> Result<()> {
    let request =
        ClientMessage::Notify { id: own_session()?, message: Some(text::notice(message)) };
    ask(home, request).await
}

/// `notify --hook`. Outside a session it does nothing, since the agent also runs without Transom.
/// If the daemon fails, it only warns, so that the agent goes on.
pub async fn hook(home: Home, argument: &str) -> Result<()> {
    let mut json = argument.as_bytes().to_vec();
    if json.is_empty() && !io::stdin().is_terminal() {
        io::stdin().take(LONGEST_EVENT).read_to_end(&mut json)?;
    }
    let event: AgentEvent = serde_json::from_slice(&json).unwrap_or_default();
    let message = event.message.or(event.last_assistant_message).unwrap_or_default();
    if own_session().is_ok() {
        let outcome = timeout(HOOK_TIMEOUT, notify(home, &message)).await;
        if let Err(error) = outcome.unwrap_or_else(|_| Err(anyhow!("the daemon didn't answer"))) {
            output::warn(format_args!("{error:#}"));
        }
    }
    Ok(())
}

pub async fn show(home: Home, path: String) -> Result<()> {
    ask(home, ClientMessage::Show { id: own_session()?, path: cat::from_here(path)? }).await
}

async fn ask(home: Home, request: ClientMessage) -> Result<()> {
    Ok(Destination::Local(home).connect(&[]).await?.request(request).await.map(drop)?)
}

fn own_session() -> Result<SessionId> {
    let id = env::var("TRANSOM_SESSION").ok().filter(|id| !id.is_empty());
    id.map(SessionId).context("this works only inside a session; start one with `transom run`")
}
