//! The daemon's connections to its relay, which are called uplinks.
//!
//! A relay's name may have several addresses, and they may lead to one relay process or to several,
//! which are called instances. A phone may reach any instance, so the daemon keeps exactly one
//! uplink to each. Every address gets a `supervisor` task, which dials it as `policy` says, and the
//! `table` keeps two addresses from both holding an uplink to the same instance.

mod active;
pub(crate) mod dial;
mod health;
mod policy;
mod quic;
mod supervisor;
mod table;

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

use table::UplinkTable;

/// How soon a replica that is added to the relay's name gets its uplink.
const RESOLVE_EVERY: Duration = Duration::from_secs(30);
const RESOLVE_WHILE_OFFLINE: Duration = Duration::from_secs(2);
/// More than any relay has, so that a strange answer from DNS can't use up the file descriptors.
const MAX_ADDRESSES: usize = 32;
const CLOSE_TIMEOUT: Duration = Duration::from_secs(2);

/// All of a daemon's uplinks. Dropping this closes them.
pub struct Uplinks(Arc<Shared>);

/// A stream that the relay opened for a device. Frames follow in both directions.
pub struct Incoming {
    /// Whether the stream is a channel or a pairing request.
    pub kind: StreamKind,
    /// The device's address, as the relay reports it.
    pub peer: IpAddr,
    /// Watch this for its end to learn that the device has left: a blocked write may never fail.
    pub reader: Box<dyn AsyncRead + Send + Unpin>,
    /// What was written still reaches the device after this is shut down or dropped.
    pub writer: Box<dyn AsyncWrite + Send + Unpin>,
}

/// An address of the relay, or none if only a proxy can resolve its name.
type RelayAddress = Option<IpAddr>;

/// What all the supervisors share.
struct Shared {
    link: JoinLink,
    key: SigningKey,
    dialler: Dialler,
    only: Option<Transport>,
    incoming: mpsc::Sender<Incoming>,
    table: UplinkTable,
    closing: CancellationToken,
    tasks: TaskTracker,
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
            table: UplinkTable::new(only.unwrap_or(Transport::Quic)),
            closing: CancellationToken::new(),
            tasks: TaskTracker::new(),
            link,
            key,
            only,
            incoming,
        });
        tokio::spawn(shared.closing.clone().run_until_cancelled_owned(follow_dns(shared.clone())));
        Ok(Self(shared))
    }

    /// The uplinks that are up; or, if none is, one entry that says why.
    pub fn status(&self) -> watch::Receiver<Vec<UplinkStatus>> {
        self.0.table.subscribe()
    }

    /// Closes every uplink, and waits until the relay has been told.
    pub async fn close(self) {
        self.0.closing.cancel();
        self.0.tasks.close();
        let _ = timeout(CLOSE_TIMEOUT, self.0.tasks.wait()).await;
    }
}

impl Drop for Uplinks {
    fn drop(&mut self) {
        self.0.closing.cancel();
    }
}

/// The one transport that `TRANSOM_TRANSPORT` allows, if it is set.
pub(crate) fn forced_transport() -> Result<Option<Transport>> {
    let value = env::var_os("TRANSOM_TRANSPORT").unwrap_or_default();
    match value.to_string_lossy().trim().to_ascii_lowercase().as_str() {
        "" => Ok(None),
        "quic" => Ok(Some(Transport::Quic)),
        "ws" => Ok(Some(Transport::Ws)),
        _ => bail!("TRANSOM_TRANSPORT is {value:?}, but must be quic or ws, or be unset"),
    }
}

/// Resolves the relay's name from time to time, and runs a supervisor for each address.
async fn follow_dns(shared: Arc<Shared>) {
    let mut supervisors: HashMap<RelayAddress, AbortOnDropHandle<()>> = HashMap::new();
    loop {
        let resolved = shared.dialler.resolve().await;
        shared.table.set_name_error(resolved.as_ref().err().map(ToString::to_string));
        let targets: Vec<RelayAddress> = match resolved {
            Ok(addresses) => addresses.into_iter().take(MAX_ADDRESSES).map(Some).collect(),
            Err(_) if shared.dialler.is_proxied() && shared.only != Some(Transport::Quic) => {
                vec![None]
            }
            // DNS is down, but the relay is probably still at the same addresses.
            Err(_) => supervisors.keys().copied().collect(),
        };
        supervisors
            .retain(|target, _| targets.contains(target) || shared.table.is_connected(*target));
        for target in targets {
            supervisors.entry(target).or_insert_with(|| {
                AbortOnDropHandle::new(tokio::spawn(supervisor::run(shared.clone(), target)))
            });
        }
        sleep(RESOLVE_WHILE_OFFLINE).await;
        let _ = timeout(RESOLVE_EVERY - RESOLVE_WHILE_OFFLINE, shared.table.offline()).await;
    }
}
