//! `transom notify` and `transom show`, which act on the session that they are run in.

use std::{
    io::{self, IsTerminal, Read},
    time::Duration,
};

use anyhow::Result;
use serde::Deserialize;
use tokio::time::timeout;
use transom_spec::{text, wire::ClientMessage};

use super::{
    caller::{self, Caller, NoSession},
    cat, output,
};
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
    #[serde(rename = "thread-id")]
    thread_id: Option<String>,
}

pub async fn notify(home: Home, message: &str) -> Result<()> {
    let mut caller = Caller::find(home, None).await?;
    caller.ask(|id| ClientMessage::Notify { id, message: Some(text::notice(message)) }).await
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
    let telling = async {
        let mut caller = Caller::find(home, event.thread_id).await?;
        // The daemon has already pushed such an agent's question or answer, in better words.
        if caller.agent.as_ref().is_some_and(|agent| agent.notice.is_none()) {
            return Ok(());
        }
        caller.ask(|id| ClientMessage::Notify { id, message: Some(text::notice(&message)) }).await
    };
    if caller::named_session().is_some() {
        match timeout(HOOK_TIMEOUT, telling).await {
            Err(_) => output::warn(format_args!("the daemon didn't answer")),
            Ok(Err(error)) if !error.is::<NoSession>() => output::warn(format_args!("{error:#}")),
            Ok(_) => {}
        }
    }
    Ok(())
}

pub async fn show(home: Home, path: String) -> Result<()> {
    let mut caller = Caller::find(home, None).await?;
    let path = cat::from_here(path)?;
    caller.ask(|id| ClientMessage::Show { id, path }).await
}
