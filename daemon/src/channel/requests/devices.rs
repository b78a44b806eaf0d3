//! Requests that pair, list, rename or revoke devices.

use std::sync::Arc;

use transom_spec::wire::{DaemonMessage, DeviceId};

use super::reply::{Handled, Reply};
use crate::{
    access::Access,
    channel::{
        outbox::Outbox,
        services::{Peer, ServerControl},
    },
};

/// `pair`: makes a pairing link. When a device uses it, this channel's `outbox` gets an event.
pub fn pair(
    access: &Arc<Access>,
    server: &Arc<dyn ServerControl>,
    peer: &Peer,
    outbox: &Outbox,
    reply: Reply,
) -> Handled {
    let (access, server, outbox) = (access.clone(), server.clone(), outbox.clone());
    let made_by = peer.device().cloned();
    let on_used = move |outcome| match outcome {
        Ok(device) => outbox.message(None, DaemonMessage::Paired { device, yours: true }),
        Err(refusal) => outbox.refuse(None, refusal),
    };
    reply.later(async move {
        let origin = server.reachable_origin().await?;
        let (link, expires_at) = access.make_link(origin, made_by, Arc::new(on_used))?;
        Ok(DaemonMessage::PairingLink { url: link.to_string(), expires_at })
    })
}

/// `listDevices`: the paired devices.
pub fn list(access: &Access, reply: Reply) -> Handled {
    reply.now(DaemonMessage::Devices { devices: access.devices() })
}

/// `renameDevice`: gives a device a new label.
pub fn rename(access: &Access, id: &DeviceId, label: &str, reply: Reply) -> Handled {
    access.rename(id, label)?;
    reply.ok()
}

/// `revoke`: cuts a device off and, with `cascade`, those that were paired through it.
pub fn revoke(access: &Access, id: &DeviceId, cascade: bool, reply: Reply) -> Handled {
    access.revoke(id, cascade)?;
    reply.ok()
}
