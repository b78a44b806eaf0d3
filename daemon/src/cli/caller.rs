//! Finds the session that a command was run in.
//!
//! That is normally in the environment. But Codex's terminals share one background server, which
//! runs their commands with the environment of whichever started it. There the session is found by
//! Codex's thread.

use std::{env, iter::successors, time::Duration};

use anyhow::Result;
use nix::unistd::getppid;
use tokio::time::{Instant, timeout_at};
use transom_client::{Connection, Event};
use transom_platform as platform;
use transom_spec::wire::{
    ClientMessage, DaemonMessage, SessionId,
    agents::{self, AgentInfo},
    caps,
};

use super::destination::Destination;
use crate::home::Home;

/// For the daemon to match a thread whose first turn has only just begun.
const MATCH_TIMEOUT: Duration = Duration::from_secs(2);

/// The session that this process runs in, and a channel to its daemon.
pub struct Caller {
    connection: Connection,
    session: SessionId,
    /// The coding agent in that session.
    pub agent: Option<AgentInfo>,
}

/// The command was not run in a session, or not in one that can be told.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct NoSession(&'static str);

const OUTSIDE: NoSession =
    NoSession("this works only inside a session; start one with `transom run`");
const UNMATCHED: NoSession = NoSession(
    "no session is known to show this Codex conversation; if one does, start Codex with `--no-daemon`",
);

impl Caller {
    /// `thread` is Codex's thread, if that is known from elsewhere than the environment.
    pub async fn find(home: Home, thread: Option<String>) -> Result<Self> {
        // A subagent has a thread of its own, and its parent's as the session's.
        let threads = [thread, variable("CODEX_THREAD_ID"), variable("CODEX_SESSION_ID")];
        let threads: Vec<_> = threads.into_iter().flatten().collect();
        let is_shared = !threads.is_empty() && is_under_codex_server();
        let named = named_session().filter(|_| !is_shared);
        if named.is_none() && !is_shared {
            return Err(OUTSIDE.into());
        }
        let connecting = Destination::Local(home).connect(&[caps::AGENTS]).await;
        let mut connection = connecting.map_err(name_sandbox)?;
        let is_ours = |agent: &AgentInfo| match &named {
            Some(id) => agent.id == *id,
            None => agent.conversation.as_ref().is_some_and(|it| threads.contains(it)),
        };
        let (deadline, mut agent) = (Instant::now() + MATCH_TIMEOUT, None);
        while let Ok(listed) = timeout_at(deadline, next_agents(&mut connection)).await {
            let Some(listed) = listed? else { break };
            // An exited session may have had the same conversation.
            let ours = listed.into_iter().filter(is_ours);
            agent = ours.min_by_key(|it| it.state == agents::AgentState::Idle);
            if agent.is_some() || named.is_some() {
                break;
            }
        }
        let session = named.or(agent.as_ref().map(|it| it.id.clone())).ok_or(UNMATCHED)?;
        Ok(Self { connection, session, agent })
    }

    /// Makes a request about the session.
    pub async fn ask(&mut self, request: impl FnOnce(SessionId) -> ClientMessage) -> Result<()> {
        Ok(self.connection.request(request(self.session.clone())).await.map(drop)?)
    }
}

/// The session that the environment names.
pub fn named_session() -> Option<SessionId> {
    variable("TRANSOM_SESSION").map(SessionId)
}

/// Adds the likely cause to an error that Codex's sandbox would give.
fn name_sandbox(error: anyhow::Error) -> anyhow::Error {
    let is_sandboxed = ["CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED"].map(variable);
    let mut causes = error.chain().map(ToString::to_string);
    if is_sandboxed.iter().any(Option::is_some) && causes.any(|it| is_forbidden(&it)) {
        return error.context(
            "Codex's sandbox keeps this command from the daemon; run it outside the sandbox, with approval",
        );
    }
    error
}

/// By the words of the system's errors, since the libraries between don't all keep their codes.
fn is_forbidden(cause: &str) -> bool {
    use nix::errno::Errno;
    [Errno::EPERM, Errno::EACCES, Errno::EROFS].iter().any(|errno| cause.contains(errno.desc()))
}

/// The next list of agents. `None` if the daemon is too old to send any.
async fn next_agents(connection: &mut Connection) -> Result<Option<Vec<AgentInfo>>> {
    loop {
        let Event::Control { message, json } = connection.next().await? else { continue };
        if let Some(DaemonMessage::Welcome(welcome)) = message.map(|it| it.message)
            && !welcome.has(caps::AGENTS)
        {
            return Ok(None);
        } else if let Ok(agents::Answer::Agents { agents }) = serde_json::from_slice(&json) {
            return Ok(Some(agents));
        }
    }
}

fn is_under_codex_server() -> bool {
    let ancestors = successors(platform::process(getppid()), |it| platform::process(it.parent));
    let mut invocations = ancestors.filter_map(|process| platform::invocation(process.pid));
    invocations.any(|it| {
        it.program()
            .is_some_and(|(name, rest)| name == "codex" && rest.iter().any(|it| it == "app-server"))
    })
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}
