//! How devices reach the daemon: through the relay that it has joined, or the one inside it.

use std::{io, net::Ipv4Addr, time::Duration};

use anyhow::{Context, Result};
use tokio::{
    net::TcpListener,
    sync::{Mutex, mpsc},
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

const USUAL_PORT: u16 = 7427;
/// A port that is free for IPv4 may still be taken for IPv6.
const SPARE_PORTS: usize = 4;
/// Long enough for an uplink to fall back to WebSocket.
const UPLINK_PATIENCE: Duration = Duration::from_secs(6);

pub type Arrival = (Incoming, RelayKind);

pub struct Reach {
    signing_seed: Secret,
    arrivals: mpsc::Sender<Arrival>,
    current: Mutex<Current>,
}

struct Current {
    link: JoinLink,
    /// Taken only to close it.
    uplinks: Option<Uplinks>,
    embedded: Option<Embedded>,
    _forwarder: AbortOnDropHandle<()>,
}

impl Reach {
    pub async fn start(
        home: &Home,
        signing_seed: Secret,
    ) -> Result<(Self, mpsc::Receiver<Arrival>)> {
        let (arrivals, receiver) = mpsc::channel(16);
        let current = Current::start(home, Settings::load(home)?, &signing_seed, &arrivals).await?;
        Ok((Self { signing_seed, arrivals, current: current.into() }, receiver))
    }

    /// Moves to the relay that the settings now name. True if that is another one.
    pub async fn follow_settings(&self, home: &Home) -> Result<bool> {
        let (mut current, settings) = (self.current.lock().await, Settings::load(home)?);
        let is_same = match &settings.relay {
            Some(link) => link.to_string() == current.link.to_string(),
            None => {
                let port = current.link.origin.port();
                current.embedded.is_some() && settings.port.unwrap_or(port) == port
            }
        };
        if !is_same {
            let next = Current::start(home, settings, &self.signing_seed, &self.arrivals).await?;
            std::mem::replace(&mut *current, next).close().await;
        }
        Ok(!is_same)
    }

    /// The relay, whether it is the embedded one, and the uplinks to it.
    pub async fn describe(&self) -> (Origin, bool, Vec<UplinkStatus>) {
        let current = self.current.lock().await;
        let uplinks = current.uplinks.iter().flat_map(|it| it.status().borrow().clone()).collect();
        (current.link.origin.clone(), current.embedded.is_some(), uplinks)
    }

    /// The relay's origin, once a device that went there would find this machine.
    pub async fn reachable_origin(&self) -> Result<Origin, Refusal> {
        let is_up = |uplinks: &Vec<UplinkStatus>| {
            uplinks.iter().any(|it| it.state == UplinkState::Connected)
        };
        let status = self.current.lock().await.uplinks.as_ref().map(Uplinks::status);
        if let Some(mut status) = status {
            let _ = timeout(UPLINK_PATIENCE, status.wait_for(is_up)).await;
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

    pub async fn close(&self) {
        self.current.lock().await.close().await;
    }
}

impl Current {
    async fn start(
        home: &Home,
        settings: Settings,
        signing_seed: &Secret,
        arrivals: &mpsc::Sender<Arrival>,
    ) -> Result<Self> {
        let (link, embedded, route) = match settings.relay {
            Some(link) => (link, None, RelayKind::Joined),
            None => {
                let embedded = start_embedded(home, &settings).await?;
                (embedded.join_link(), Some(embedded), RelayKind::Embedded)
            }
        };
        let (sender, mut incoming) = mpsc::channel(16);
        let key = SigningKey::from_seed(signing_seed.expose());
        let uplinks = Uplinks::start(link.clone(), key, sender)?;
        let arrivals = arrivals.clone();
        let forwarder = tokio::spawn(async move {
            while let Some(stream) = incoming.recv().await {
                let _ = arrivals.send((stream, route)).await;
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
    let wanted = settings.last_port.unwrap_or(USUAL_PORT);
    let mut embedded = start(wanted).await;
    for _ in 0..SPARE_PORTS {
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
