//! The gate takes each new connection from its first byte until it is refused, has paired a
//! device, or is authenticated and becomes a channel.
//!
//! Anyone who knows the machine's id can open a stream through the relay, and anyone who has seen
//! a device's first handshake message can replay it. So a connection counts as a device's only
//! once its first encrypted record has arrived. Until then it has a deadline, and needs a slot in
//! one of the bounded [`pools`].

mod pools;

use std::{future::pending, net::IpAddr, sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::{
    net::UnixStream,
    select,
    time::{sleep, timeout},
};
use transom_pairing::{
    ChannelError, FramedChannel, HandshakeError, RelayKind, channel::DeviceStatus,
};
use transom_spec::{limits, record::Message, wire::DeviceId};

use self::pools::{Pools, Slot};
use crate::{
    access::{Access, Admission},
    channel::{self, Peer, Services},
    clock,
    uplink::{Incoming, StreamKind},
};

/// Timers stand still while a computer sleeps, so a pairing's expiry is compared with the time of
/// day at least this often.
const EXPIRY_CHECK_SECONDS: u64 = 60;

/// Admits connections, and serves those that it has admitted as channels.
pub struct Gate {
    access: Arc<Access>,
    pools: Mutex<Pools>,
    /// Only passed on to channels.
    services: Services,
}

/// Proof that a connection is a paired device's: a finished handshake, and a first record.
struct Authenticated {
    device: DeviceId,
    first: Message,
    admission: Admission,
}

impl Gate {
    /// A gate whose channels are served by `services`.
    pub fn new(services: Services) -> Self {
        Self { access: services.access.clone(), pools: Mutex::default(), services }
    }

    /// Serves a connection to the local socket. The caller has checked its user id.
    pub async fn serve_local(self: Arc<Self>, socket: UnixStream) {
        let (reader, writer) = socket.into_split();
        let mut framed: FramedChannel = FramedChannel::over_bytes(reader, writer);
        if let Ok(Ok(first)) = timeout(limits::HANDSHAKE, framed.inbound.message()).await {
            channel::serve(self.services.clone(), Peer::Local, framed, first).await;
        }
    }

    /// Serves a stream that came through a relay: a pairing request, or a device's channel.
    pub async fn serve_remote(self: Arc<Self>, incoming: Incoming, relay: RelayKind) {
        let Incoming { kind, peer, reader, writer } = incoming;
        let mut framed = FramedChannel::over_bytes(reader, writer);
        let slot = self.pools.lock().enter_anonymous();
        if kind == StreamKind::Pairing {
            let _ = timeout(limits::HANDSHAKE, self.pair(&mut framed, slot, relay)).await;
            return;
        }
        let handshake = self.authenticate(&mut framed, slot, relay);
        match timeout(limits::HANDSHAKE, handshake).await.unwrap_or(Err(ChannelError::Silent)) {
            Ok(authenticated) => self.serve_device(framed, authenticated, peer).await,
            // Anyone can cause these, so they must not be able to fill the log.
            Err(error) => tracing::debug!(%peer, %error, "handshake failed"),
        }
    }

    async fn pair(
        &self,
        framed: &mut FramedChannel,
        mut slot: Slot,
        relay: RelayKind,
    ) -> Result<(), ChannelError> {
        let request = unless(&mut slot, framed.inbound.frame()).await?;
        let answer = self.access.pair(&request, relay).unwrap_or_else(transom_pairing::refusal);
        framed.outbound.frame(answer).await?;
        framed.outbound.close().await
    }

    async fn authenticate(
        &self,
        framed: &mut FramedChannel,
        mut slot: Slot,
        relay: RelayKind,
    ) -> Result<Authenticated, ChannelError> {
        let frame = unless(&mut slot, framed.inbound.frame()).await?;
        let handshake = match self.access.read_first_message(&frame) {
            Err(error @ (HandshakeError::PeerNewer | HandshakeError::PeerOlder)) => {
                unless(&mut slot, framed.outbound.frame(transom_pairing::refusal())).await?;
                return Err(error.into());
            }
            handshake => handshake?,
        };
        let device = handshake.key().device_id();
        let admission = match self.access.admit(&handshake.key(), relay) {
            Ok(admission) => admission,
            Err(status) => {
                unless(&mut slot, framed.outbound.frame(handshake.answer(status)?.0)).await?;
                return Err(ChannelError::Unknown);
            }
        };
        drop(slot);
        let slot = self.pools.lock().enter_unconfirmed(&device, admission.paired_devices);
        let (answer, sealer, opener) = handshake.answer(DeviceStatus::Ok)?;
        let confirmation = async {
            framed.outbound.frame(answer).await?;
            framed.secure(sealer, opener);
            framed.inbound.message().await
        };
        let first = unless(admission.revoked.cancelled(), unless(slot, confirmation)).await?;
        Ok(Authenticated { device, first, admission })
    }

    /// Serves a device's channel until it breaks, or the device is revoked or its pairing expires.
    async fn serve_device(&self, framed: FramedChannel, proof: Authenticated, peer: IpAddr) {
        let Authenticated { device, first, admission } = proof;
        tracing::info!(%device, %peer, "connected");
        let _connected = self.access.mark_connected(&device);
        let serving =
            channel::serve(self.services.clone(), Peer::Device(device.clone()), framed, first);
        let reason = select! {
            biased;
            () = admission.revoked.cancelled() => ChannelError::Revoked,
            () = expiry(admission.expires_at) => ChannelError::Expired,
            error = serving => error,
        };
        tracing::info!(%device, %reason, "disconnected");
    }
}

/// Does one step of a handshake, unless `evicted` resolves first.
async fn unless<T>(
    evicted: impl Future,
    step: impl Future<Output = Result<T, ChannelError>>,
) -> Result<T, ChannelError> {
    select! {
        biased;
        result = step => result,
        _ = evicted => Err(ChannelError::Closed),
    }
}

/// Resolves at the Unix time `expires_at`, or never if there is none.
async fn expiry(expires_at: Option<u64>) {
    let Some(expires_at) = expires_at else { return pending().await };
    while let left @ 1.. = expires_at.saturating_sub(clock::now()) {
        sleep(Duration::from_secs(left.min(EXPIRY_CHECK_SECONDS))).await;
    }
}
