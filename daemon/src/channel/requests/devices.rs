//! Requests that pair, list, describe, rename or revoke devices.

use std::sync::Arc;

use transom_spec::wire::{
    DaemonMessage, DeviceId, ErrorCode, Refusal,
    origins::{self, Description},
};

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
        Ok(device) => outbox.message(None, origins::Answer::Paired { device, yours: true }),
        Err(refusal) => outbox.refuse(None, refusal),
    };
    reply.later(async move {
        let origin = server.reachable_origin().await?;
        let (url, expires_at) =
            access.make_link(origin, server.static_app()?, made_by, Arc::new(on_used))?;
        Ok(DaemonMessage::PairingLink { url, expires_at })
    })
}

/// `listDevices`: the paired devices.
pub fn list(access: &Access, reply: Reply) -> Handled {
    reply.now(origins::Answer::Devices { devices: access.devices() })
}

/// `describeDevice`: stores what the device that asks says of itself.
pub fn describe(
    access: &Arc<Access>,
    server: &Arc<dyn ServerControl>,
    peer: &Peer,
    claim: Description,
    reply: Reply,
) -> Handled {
    let not_a_device = || Refusal::new(ErrorCode::Denied, "Only a paired device can do that.");
    let id = peer.device().ok_or_else(not_a_device)?.clone();
    let (access, server) = (access.clone(), server.clone());
    reply.ok_later(async move { access.add_description(&id, &claim, &server.status().await.relay) })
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
