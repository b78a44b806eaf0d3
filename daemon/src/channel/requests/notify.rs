//! Requests about notifications: a session's alerts, and a device's Web Push subscription.

use std::sync::Arc;

use transom_spec::wire::{DeviceId, ErrorCode, Refusal, SessionId, notify::Subscription};

use super::reply::{Handled, Reply};
use crate::{channel::services::Peer, notify::Notifier, sessions::Sessions};

/// `mute`: stops or resumes the pushes about one session.
pub fn mute(sessions: &Sessions, id: SessionId, muted: bool, reply: Reply) -> Handled {
    let sessions = sessions.clone();
    reply.ok_later(async move { sessions.mute(&id, muted).await })
}

/// `notify`: marks a session as waiting for a person, with `message` as the reason.
pub fn alert(sessions: &Sessions, id: SessionId, message: Option<String>, reply: Reply) -> Handled {
    let (sessions, message) = (sessions.clone(), message.unwrap_or_default());
    reply.ok_later(async move { sessions.notify(&id, &message).await })
}

/// `pushSubscribe`: sets where this device's pushes go.
pub fn subscribe(
    notifier: &Arc<Notifier>,
    peer: &Peer,
    subscription: Subscription,
    reply: Reply,
) -> Handled {
    let (notifier, device) = (notifier.clone(), subscriber(peer)?);
    reply.ok_later(async move { notifier.subscribe(device, subscription).await })
}

/// `pushUnsubscribe`: stops all pushes to this device.
pub fn unsubscribe(notifier: &Notifier, peer: &Peer, reply: Reply) -> Handled {
    notifier.unsubscribe(&subscriber(peer)?)?;
    reply.ok()
}

/// `pushTest`: sends this device a push now.
pub fn test(notifier: &Arc<Notifier>, peer: &Peer, reply: Reply) -> Handled {
    let (notifier, device) = (notifier.clone(), subscriber(peer)?);
    reply.ok_later(async move { notifier.test(&device).await })
}

fn subscriber(peer: &Peer) -> Result<DeviceId, Refusal> {
    let local = || Refusal::new(ErrorCode::Denied, "Only a paired device can get pushes.");
    peer.device().cloned().ok_or_else(local)
}
