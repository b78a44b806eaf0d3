//! What a channel is given by the layers above it: who its peer is, and the services to call.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use transom_pairing::AppUrl;
use transom_spec::{
    Origin,
    wire::{DeviceId, Refusal, Status},
};

use crate::{
    access::Access, agents::Agents, awake::Awake, forwards::Forwards, inbox::Inbox,
    notify::Notifier, sessions::Sessions, writes::Writes,
};

/// Who is at the other end of a channel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Peer {
    /// A process of the daemon's own user, on the local socket.
    Local,
    /// A paired device that has proved its key.
    Device(DeviceId),
}

/// The services that requests are dispatched to. It goes no further than the dispatcher, which
/// gives each handler only those that it uses.
#[derive(Clone)]
pub struct Services {
    /// The terminal sessions.
    pub sessions: Sessions,
    /// The coding agents in them.
    pub agents: Agents,
    /// Keeps the computer awake.
    pub awake: Awake,
    /// The paired devices and the pairing links.
    pub access: Arc<Access>,
    /// Web Push.
    pub notifier: Arc<Notifier>,
    /// Where uploads are saved.
    pub inbox: Arc<Inbox>,
    /// Saving, staging and committing.
    pub writes: Arc<Writes>,
    /// Whether ports may be forwarded.
    pub forwards: Forwards,
    /// The daemon process itself.
    pub server: Arc<dyn ServerControl>,
}

/// What a channel may ask of the server that runs it. The server implements this, so that the
/// channel needn't import the server.
pub trait ServerControl: Send + Sync {
    /// The answer to `status`.
    fn status(&self) -> BoxFuture<'_, Status>;

    /// Reads the settings again and follows them, to another relay if they name one.
    fn reload(&self) -> BoxFuture<'_, Result<(), Refusal>>;

    /// Makes the daemon stop. Sessions go on.
    fn shut_down(&self);

    /// The relay's origin, once a device that went there would find this machine.
    fn reachable_origin(&self) -> BoxFuture<'_, Result<Origin, Refusal>>;

    /// The app on a static host that pairing links lead to, if there is one.
    fn static_app(&self) -> Result<Option<AppUrl>, Refusal>;
}

impl Peer {
    /// The device's id, or `None` for a local process.
    pub fn device(&self) -> Option<&DeviceId> {
        match self {
            Self::Local => None,
            Self::Device(id) => Some(id),
        }
    }
}
