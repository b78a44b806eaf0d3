//! Requests about the daemon process itself.

use std::sync::Arc;

use transom_spec::wire::{DaemonMessage, ErrorCode, Refusal};

use super::reply::{Handled, Reply};
use crate::channel::services::{Peer, ServerControl};

/// `status`: the daemon's release, its relay, and the state of its uplinks.
pub fn status(server: &Arc<dyn ServerControl>, reply: Reply) -> Handled {
    let server = server.clone();
    reply.later(async move { Ok(DaemonMessage::Status(server.status().await)) })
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
