//! Requests about the daemon process itself.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use transom_spec::wire::{DaemonMessage, ErrorCode, Refusal, awake::AwakeReport};

use super::reply::{Handled, Reply};
use crate::{
    awake::Awake,
    channel::{
        outbox::ControlMessage,
        services::{Peer, ServerControl},
    },
};

/// The answer to `status`.
#[derive(Serialize, Deserialize)]
struct FullStatus {
    #[serde(flatten)]
    status: DaemonMessage,
    #[serde(flatten)]
    more: AwakeReport,
}

impl ControlMessage for FullStatus {}

/// `status`: the daemon's release, its relay and uplinks, and whether it keeps the computer awake.
pub fn status(server: &Arc<dyn ServerControl>, awake: &Awake, reply: Reply) -> Handled {
    let (server, more) = (server.clone(), AwakeReport { awake: Some(awake.status()) });
    reply.later(async move {
        Ok(FullStatus { status: DaemonMessage::Status(server.status().await), more })
    })
}

/// `reload`: makes the daemon follow its settings file.
pub fn reload(server: &Arc<dyn ServerControl>, peer: &Peer, reply: Reply) -> Handled {
    require_local(peer)?;
    let server = server.clone();
    reply.ok_later(async move { server.reload().await })
}

/// `shutdown`: stops the daemon.
pub fn shut_down(server: &Arc<dyn ServerControl>, peer: &Peer, reply: Reply) -> Handled {
    require_local(peer)?;
    server.shut_down();
    reply.ok()
}

fn require_local(peer: &Peer) -> Result<(), Refusal> {
    match peer {
        Peer::Local => Ok(()),
        Peer::Device(_) => {
            Err(Refusal::new(ErrorCode::Denied, "That can be done only at the desk."))
        }
    }
}
