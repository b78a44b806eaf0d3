//! Requests about forwards and listening ports.

use base64::{Engine, prelude::BASE64_STANDARD};
use tokio::task::spawn_blocking;
use transom_spec::{
    limits,
    wire::{
        ErrorCode, Refusal, SessionId,
        forward::{Answer, OpenForward},
    },
};

use super::reply::{Handled, Reply};
use crate::{
    channel::streams::{ForwardTarget, Streams},
    forwards::{Forwards, listening_ports},
    sessions::Sessions,
};

/// `openForward`: connects to a loopback port.
pub fn open(
    forwards: &Forwards,
    streams: &mut Streams,
    request: OpenForward,
    reply: Reply,
) -> Handled {
    let OpenForward { port, address, data, credit } = request;
    let bad = |fault| Refusal::new(ErrorCode::BadMessage, fault);
    if port == 0 {
        return Err(bad("A port is a number from 1 to 65535."));
    }
    let decoded = BASE64_STANDARD.decode(data.unwrap_or_default());
    let first_bytes = decoded.map_err(|_| bad("`data` must be base64."))?;
    if first_bytes.len() > limits::FORWARD_FIRST_BYTES {
        return Err(Refusal::new(ErrorCode::TooLarge, "`data` can have 64 KiB at most."));
    }
    streams.forward(reply.req_id, forwards, ForwardTarget { address, port, first_bytes }, credit)
}

/// `listPorts`: the ports that have a listener, with those of session `id` marked.
pub fn list_ports(
    forwards: &Forwards,
    sessions: &Sessions,
    id: Option<SessionId>,
    reply: Reply,
) -> Handled {
    forwards.check_enabled()?;
    let sessions = sessions.clone();
    reply.later(async move {
        let roots = match id {
            Some(id) => sessions.first_processes(&id).await?,
            None => Vec::new(),
        };
        let listed = spawn_blocking(move || listening_ports(&roots)).await;
        let ports =
            listed.map_err(|_| Refusal::new(ErrorCode::Failed, "The listing crashed."))??;
        Ok(Answer::Ports { ports })
    })
}
