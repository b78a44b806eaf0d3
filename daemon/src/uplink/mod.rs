//! The daemon's way out: one uplink to each instance of its relay, redialled for ever.

mod board;
mod carrier;
pub(crate) mod dial;
mod health;
mod keeper;
mod quic;

use std::{collections::HashMap, env, net::IpAddr, sync::Arc, time::Duration};

use anyhow::{Result, bail};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    sync::{mpsc, watch},
    time::{sleep, timeout},
};
use tokio_util::{
    sync::CancellationToken,
    task::{AbortOnDropHandle, TaskTracker},
};
use transom_net::dial::Dialler;
pub use transom_spec::relay::{SigningKey, StreamKind};
use transom_spec::{
    relay::JoinLink,
    wire::{Transport, UplinkStatus},
};

use board::Board;

/// How soon a replica that is added to the relay's name gets its uplink.
const RESOLVE_EVERY: Duration = Duration::from_secs(30);
const RESOLVE_WHILE_OFFLINE: Duration = Duration::from_secs(2);
/// More than any relay has, so that a strange answer from DNS can't use up the descriptors.
const MAX_ADDRESSES: usize = 32;
const GOODBYE: Duration = Duration::from_secs(2);

/// Dropping this closes every uplink.
pub struct Uplinks(Arc<Shared>);

/// A stream that the relay opened for a device. Frames follow in both directions.
pub struct Incoming {
    pub kind: StreamKind,
    /// The device's address, as the relay tells it.
    pub peer: IpAddr,
    /// Its end is the sign that the device has left: a blocked write may never fail.
    pub reader: Box<dyn AsyncRead + Send + Unpin>,
    /// What was written still reaches the device after this is shut down or dropped.
    pub writer: Box<dyn AsyncWrite + Send + Unpin>,
}

/// An address of the relay, or none if only a proxy can resolve its name.
type Target = Option<IpAddr>;

struct Shared {
    link: JoinLink,
    key: SigningKey,
    dialler: Dialler,
    only: Option<Transport>,
    incoming: mpsc::Sender<Incoming>,
    board: Board,
    closing: CancellationToken,
    carriers: TaskTracker,
}

impl Uplinks {
    /// Starts dialling, from within a Tokio runtime.
    pub fn start(
        link: JoinLink,
        key: SigningKey,
        incoming: mpsc::Sender<Incoming>,
    ) -> Result<Self> {
        Self::start_with(link, key, incoming, forced_transport()?)
    }

    /// As [`Uplinks::start`], with `only` in place of `TRANSOM_TRANSPORT`.
    pub fn start_with(
        link: JoinLink,
        key: SigningKey,
        incoming: mpsc::Sender<Incoming>,
        only: Option<Transport>,
    ) -> Result<Self> {
        let shared = Arc::new(Shared {
            dialler: Dialler::to(&link.origin),
            board: Board::new(only.unwrap_or(Transport::Quic)),
            closing: CancellationToken::new(),
            carriers: TaskTracker::new(),
            link,
            key,
            only,
            incoming,
        });
        tokio::spawn(shared.closing.clone().run_until_cancelled_owned(follow_name(shared.clone())));
        Ok(Self(shared))
    }

    /// The uplinks that are up; or, if none is, one entry that says why.
    pub fn status(&self) -> watch::Receiver<Vec<UplinkStatus>> {
        self.0.board.subscribe()
    }

    /// Closes every uplink, and waits until the relay has been told.
    pub async fn close(self) {
        self.0.closing.cancel();
        self.0.carriers.close();
        let _ = timeout(GOODBYE, self.0.carriers.wait()).await;
    }
}

impl Drop for Uplinks {
    fn drop(&mut self) {
        self.0.closing.cancel();
    }
}

pub(crate) fn forced_transport() -> Result<Option<Transport>> {
    let value = env::var_os("TRANSOM_TRANSPORT").unwrap_or_default();
    match value.to_string_lossy().trim().to_ascii_lowercase().as_str() {
        "" => Ok(None),
        "quic" => Ok(Some(Transport::Quic)),
        "ws" => Ok(Some(Transport::Ws)),
        _ => bail!("TRANSOM_TRANSPORT is {value:?}, but must be quic or ws, or be unset"),
    }
}

/// Gives each address of the relay's name a task that keeps its uplink.
async fn follow_name(shared: Arc<Shared>) {
    let mut keepers: HashMap<Target, AbortOnDropHandle<()>> = HashMap::new();
    loop {
        let resolved = shared.dialler.resolve().await;
        shared.board.set_name_error(resolved.as_ref().err().map(ToString::to_string));
        let targets: Vec<Target> = match resolved {
            Ok(addresses) => addresses.into_iter().take(MAX_ADDRESSES).map(Some).collect(),
            Err(_) if shared.dialler.is_proxied() && shared.only != Some(Transport::Quic) => {
                vec![None]
            }
            // The relay is probably where it was.
            Err(_) => keepers.keys().copied().collect(),
        };
        keepers.retain(|target, _| targets.contains(target) || shared.board.is_connected(*target));
        for target in targets {
            keepers.entry(target).or_insert_with(|| {
                AbortOnDropHandle::new(tokio::spawn(keeper::keep(shared.clone(), target)))
            });
        }
        sleep(RESOLVE_WHILE_OFFLINE).await;
        let _ = timeout(RESOLVE_EVERY - RESOLVE_WHILE_OFFLINE, shared.board.offline()).await;
    }
}
