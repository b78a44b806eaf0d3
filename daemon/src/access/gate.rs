//! A stream from the relay, from its first byte until it is refused, paired or authenticated.

use std::{future::pending, net::IpAddr, sync::Arc, time::Duration};

use tokio::{
    select,
    time::{sleep, timeout},
};
use transom_pairing::{
    ChannelError as Error, FramedChannel, HandshakeError, RelayKind,
    channel::{DeviceStatus, FirstMessage},
};
use transom_spec::{limits, record::Message, wire::DeviceId};

use super::{Access, Admission, pool::Place};
use crate::{
    channel::{self, Peer},
    clock,
    server::Daemon,
    uplink::{Incoming, StreamKind},
};

/// Timers stand still while a computer sleeps, so an expiry is checked against the clock.
const EXPIRY_CHECK: u64 = 60;

/// Only a finished handshake and a first record make one.
struct Authenticated {
    device: DeviceId,
    first: Message,
    admission: Admission,
}

/// Counts a channel for as long as it lives.
struct Counted<'a>(&'a Access, &'a DeviceId);

pub async fn serve(daemon: Arc<Daemon>, incoming: Incoming, route: RelayKind) {
    let Incoming { kind, peer, reader, writer } = incoming;
    let mut conduit = FramedChannel::over_bytes(reader, writer);
    let place = daemon.access.enter_anonymously();
    if kind == StreamKind::Pairing {
        let _ = timeout(limits::HANDSHAKE, pair(&daemon.access, &mut conduit, place, route)).await;
        return;
    }
    let handshake = authenticate(&daemon.access, &mut conduit, place, route);
    match timeout(limits::HANDSHAKE, handshake).await.unwrap_or(Err(Error::Silent)) {
        Ok(authenticated) => serve_device(daemon, conduit, authenticated, peer).await,
        // Anyone can cause these, so they must not be able to fill the log.
        Err(error) => tracing::debug!(%peer, %error, "handshake failed"),
    }
}

async fn pair(
    access: &Access,
    conduit: &mut FramedChannel,
    mut place: Place,
    route: RelayKind,
) -> Result<(), Error> {
    let body = holding(&mut place, conduit.inbound.frame()).await?;
    conduit
        .outbound
        .frame(access.pair(&body, route).unwrap_or_else(transom_pairing::refusal))
        .await?;
    conduit.outbound.close().await
}

async fn authenticate(
    access: &Access,
    conduit: &mut FramedChannel,
    mut place: Place,
    route: RelayKind,
) -> Result<Authenticated, Error> {
    let frame = holding(&mut place, conduit.inbound.frame()).await?;
    let knock = match FirstMessage::read(&frame, access.machine.id, &access.key) {
        Err(error @ (HandshakeError::PeerNewer | HandshakeError::PeerOlder)) => {
            holding(&mut place, conduit.outbound.frame(transom_pairing::refusal())).await?;
            return Err(error.into());
        }
        knock => knock?,
    };
    let device = knock.key().device_id();
    let mut admission = match access.admit(&knock.key(), route) {
        Ok(admission) => admission,
        Err(standing) => {
            holding(&mut place, conduit.outbound.frame(knock.answer(standing)?.0)).await?;
            return Err(Error::Unknown);
        }
    };
    drop(place);
    let (answer, sealer, opener) = knock.answer(DeviceStatus::Ok)?;
    let confirmation = async {
        conduit.outbound.frame(answer).await?;
        conduit.secure(sealer, opener);
        conduit.inbound.message().await
    };
    let first = holding(&mut admission.place, confirmation).await?;
    admission.place.close();
    Ok(Authenticated { device, first, admission })
}

async fn serve_device(
    daemon: Arc<Daemon>,
    conduit: FramedChannel,
    proof: Authenticated,
    peer: IpAddr,
) {
    let Authenticated { device, first, admission } = proof;
    tracing::info!(%device, %peer, "connected");
    daemon.access.count_channel(&device, 1);
    let _counted = Counted(&daemon.access, &device);
    let reason = select! {
        biased;
        () = admission.revoked.cancelled() => Error::Revoked,
        () = expiry(admission.expires_at) => Error::Expired,
        error = channel::serve(daemon.clone(), Peer::Device(device.clone()), conduit, first) => error,
    };
    tracing::info!(%device, %reason, "disconnected");
}

/// Does `step` unless the place is lost first.
async fn holding<T>(
    place: &mut Place,
    step: impl Future<Output = Result<T, Error>>,
) -> Result<T, Error> {
    select! {
        biased;
        result = step => result,
        _ = place => Err(Error::Closed),
    }
}

async fn expiry(expires_at: Option<u64>) {
    let Some(expires_at) = expires_at else { return pending().await };
    while let left @ 1.. = expires_at.saturating_sub(clock::now()) {
        sleep(Duration::from_secs(left.min(EXPIRY_CHECK))).await;
    }
}

impl Drop for Counted<'_> {
    fn drop(&mut self) {
        self.0.count_channel(self.1, -1);
    }
}
