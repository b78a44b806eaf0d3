//! How devices reach the daemon: through the relay that it has joined, or the one inside it.

use std::{io, net::Ipv4Addr, time::Duration};

use anyhow::{Context, Result};
use tokio::{
    net::TcpListener,
    sync::{Mutex, mpsc, watch},
    time::timeout,
};
use tokio_util::task::AbortOnDropHandle;
use transom_pairing::{RelayKind, Secret};
use transom_relay::Embedded;
use transom_spec::{
    Origin,
    relay::JoinLink,
    wire::{ErrorCode, Refusal, UplinkState, UplinkStatus},
};

use crate::{
    home::Home,
    settings::Settings,
    uplink::{Incoming, SigningKey, Uplinks},
};

/// The embedded relay's port, unless the settings name one or it is taken.
const DEFAULT_PORT: u16 = 7427;
/// How many ports chosen by the system are tried. One that is free for IPv4 may be taken for IPv6.
const OTHER_PORT_ATTEMPTS: usize = 4;
/// How long a pairing link waits for an uplink: long enough for it to fall back to WebSocket.
const UPLINK_TIMEOUT: Duration = Duration::from_secs(6);

/// A stream that a device has opened, and the kind of relay that it came through.
pub type RelayedStream = (Incoming, RelayKind);

/// The daemon's connection to whichever relay its settings name.
pub struct RelayConnection {
    signing_seed: Secret,
    relayed: mpsc::Sender<RelayedStream>,
    active: Mutex<ActiveRelay>,
    origin: watch::Sender<Origin>,
}

/// One relay, with the uplinks to it.
struct ActiveRelay {
    link: JoinLink,
    /// `None` once they are closed.
    uplinks: Option<Uplinks>,
    embedded: Option<Embedded>,
    _forwarder: AbortOnDropHandle<()>,
}

impl RelayConnection {
    /// Starts to dial. The receiver gets the streams that devices open, also after a change of relay.
    pub async fn start(
        home: &Home,
        signing_seed: Secret,
    ) -> Result<(Self, mpsc::Receiver<RelayedStream>)> {
        let (relayed, receiver) = mpsc::channel(16);
        let active =
            ActiveRelay::start(home, Settings::load(home)?, &signing_seed, &relayed).await?;
        let origin = watch::Sender::new(active.link.origin.clone());
        Ok((Self { signing_seed, relayed, active: active.into(), origin }, receiver))
    }

    /// Always holds the origin of the relay that is in use.
    pub fn origin(&self) -> watch::Receiver<Origin> {
        self.origin.subscribe()
    }

    /// Moves to the relay that the settings now name. Returns true if that is another one.
    pub async fn follow_settings(&self, home: &Home) -> Result<bool> {
        let (mut active, settings) = (self.active.lock().await, Settings::load(home)?);
        let is_same = match &settings.relay {
            Some(link) => link.to_string() == active.link.to_string(),
            None => {
                let port = active.link.origin.port();
                active.embedded.is_some() && settings.port.unwrap_or(port) == port
            }
        };
        if !is_same {
            let next =
                ActiveRelay::start(home, settings, &self.signing_seed, &self.relayed).await?;
            self.origin.send_replace(next.link.origin.clone());
            std::mem::replace(&mut *active, next).close().await;
        }
        Ok(!is_same)
    }

    /// The relay's origin, whether it is the embedded one, and the uplinks to it.
    pub async fn describe(&self) -> (Origin, bool, Vec<UplinkStatus>) {
        let active = self.active.lock().await;
        let uplinks = active.uplinks.iter().flat_map(|it| it.status().borrow().clone()).collect();
        (active.link.origin.clone(), active.embedded.is_some(), uplinks)
    }

    /// The relay's origin, once a device that went there would find this machine.
    pub async fn reachable_origin(&self) -> Result<Origin, Refusal> {
        let is_up = |uplinks: &Vec<UplinkStatus>| {
            uplinks.iter().any(|it| it.state == UplinkState::Connected)
        };
        let status = self.active.lock().await.uplinks.as_ref().map(Uplinks::status);
        if let Some(mut status) = status {
            let _ = timeout(UPLINK_TIMEOUT, status.wait_for(is_up)).await;
        }
        let (origin, _, uplinks) = self.describe().await;
        if is_up(&uplinks) {
            return Ok(origin);
        }
        let cause = uplinks.into_iter().find_map(|uplink| uplink.error);
        let cause = cause.unwrap_or_else(|| "it hasn't answered".into());
        let msg = format!("The daemon isn't connected to the relay at {origin}: {cause}");
        Err(Refusal::new(ErrorCode::Offline, msg))
    }

    /// Closes the uplinks, so that the relay knows the machine to be offline.
    pub async fn close(&self) {
        self.active.lock().await.close().await;
    }
}

impl ActiveRelay {
    async fn start(
        home: &Home,
        settings: Settings,
        signing_seed: &Secret,
        relayed: &mpsc::Sender<RelayedStream>,
    ) -> Result<Self> {
        let (link, embedded, kind) = match settings.relay {
            Some(link) => (link, None, RelayKind::Joined),
            None => {
                let embedded = start_embedded(home, &settings).await?;
                (embedded.join_link(), Some(embedded), RelayKind::Embedded)
            }
        };
        let (sender, mut incoming) = mpsc::channel(16);
        let key = SigningKey::from_seed(signing_seed.expose());
        let uplinks = Uplinks::start(link.clone(), key, sender)?;
        let relayed = relayed.clone();
        let forwarder = tokio::spawn(async move {
            while let Some(stream) = incoming.recv().await {
                let _ = relayed.send((stream, kind)).await;
            }
        });
        Ok(Self {
            link,
            uplinks: Some(uplinks),
            embedded,
            _forwarder: AbortOnDropHandle::new(forwarder),
        })
    }

    async fn close(&mut self) {
        if let Some(uplinks) = self.uplinks.take() {
            uplinks.close().await;
        }
    }
}

/// Starts the relay inside the daemon, on loopback. Unless the settings fix a port, it prefers the
/// one that it had last, because a browser's pairing belongs to an origin with that port.
async fn start_embedded(home: &Home, settings: &Settings) -> Result<Embedded> {
    let start = |port| async move {
        Embedded::start(TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?)
    };
    if let Some(port) = settings.port {
        return start(port).await.with_context(|| {
            format!("could not use port {port}; choose another with `transom up --port`")
        });
    }
    let is_taken = |error: &anyhow::Error| {
        error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::AddrInUse)
    };
    let wanted = settings.last_port.unwrap_or(DEFAULT_PORT);
    let mut embedded = start(wanted).await;
    for _ in 0..OTHER_PORT_ATTEMPTS {
        if embedded.as_ref().is_err_and(is_taken) {
            embedded = start(0).await;
        }
    }
    let embedded = embedded?;
    let port = embedded.join_link().origin.port();
    if port != wanted
        && let Err(error) = Settings::update(home, |settings| settings.last_port = Some(port))
    {
        tracing::warn!(%error, "the built-in relay may have another port next time");
    }
    Ok(embedded)
}
