//! Gives a session the SSH agent of the terminal that attaches to it.

use std::{env, path};

use tokio::net::UnixStream;
use transom_spec::wire::SessionId;

use super::{destination::Destination, output::warn};
use crate::sessions::ssh_agent::{AgentLinks, VARIABLE};

/// Does nothing for another machine's session, or without an agent that takes connections.
pub async fn share_with(destination: &Destination, id: &SessionId) {
    let Destination::Local(home) = destination else { return };
    let Some(agent) = env::var_os(VARIABLE).and_then(|it| path::absolute(it).ok()) else { return };
    if UnixStream::connect(&agent).await.is_ok()
        && let Err(error) = AgentLinks::of(home).point(id, &agent)
    {
        let directory = home.root().display();
        warn(format_args!("the session can't have your SSH agent: {directory}: {error}"));
    }
}
