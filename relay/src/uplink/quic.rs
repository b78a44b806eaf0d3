//! The UDP port, which takes daemons' QUIC uplinks and devices' WebTransport sessions.

use std::{
    net::{IpAddr, UdpSocket},
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Result;
use quinn::{
    Endpoint, EndpointConfig, Incoming,
    crypto::rustls::{HandshakeData, QuicServerConfig},
};
use quinn_proto::HashedConnectionIdGenerator;
use ring::hmac;
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::timeout,
};
use transom_net::{
    frame::write_frame,
    uplink::{CONNECTION_WINDOW, UplinkRepeats, quic_settings},
};
use transom_spec::{
    limits,
    relay::{ALPN, handshake::ACCEPTED},
};

use super::{Registration, authenticate};
use crate::{
    certificates::Certificates,
    limiter::{Attempt, ConnectionPermit},
    machines::{Uplink, UplinkTransport},
    relay::Relay,
    secret::Secret,
    webtransport,
};

/// Handshakes under way with addresses that may be forged. Past this, each must answer a Retry.
const UNVALIDATED_HANDSHAKES: usize = 32;
/// What a peer may send before it is admitted.
const HANDSHAKE_WINDOW: u32 = 4 << 10;

/// Makes the QUIC endpoint. `replica` must be the same after a restart, and differ between
/// replicas.
pub fn endpoint(
    socket: UdpSocket,
    secret: &Secret,
    replica: &str,
    certificates: &Arc<Certificates>,
) -> Result<Endpoint> {
    // With both keys stable, a restarted relay can tell each daemon that its uplink is gone.
    let reset_key = hmac::Key::new(hmac::HMAC_SHA256, &*secret.derive(&["reset ", replica]));
    let id_key = secret.derive(&["connection id ", replica]);
    let id_key = u64::from_be_bytes(std::array::from_fn(|index| id_key[index]));
    let mut config = EndpointConfig::new(Arc::new(reset_key));
    config
        .cid_generator(move || Box::new(HashedConnectionIdGenerator::from_key(id_key)))
        .min_reset_interval(Duration::ZERO);

    let mut settings = quic_settings();
    settings
        .max_concurrent_bidi_streams(1u8.into())
        .max_concurrent_uni_streams(webtransport::CONTROL_STREAMS.into())
        .receive_window(HANDSHAKE_WINDOW.into());
    let tls = QuicServerConfig::try_from(certificates.server_config(&[ALPN, webtransport::ALPN]))?;
    let mut server = quinn::ServerConfig::with_crypto(Arc::new(tls));
    server
        .transport_config(Arc::new(settings))
        .max_incoming(4096)
        .incoming_buffer_size(16 << 10)
        .incoming_buffer_size_total(4 << 20);
    Ok(Endpoint::new(config, Some(server), socket, Arc::new(quinn::TokioRuntime))?)
}

/// Accepts uplinks until the relay stops, and then tells every daemon so.
pub async fn serve(relay: Arc<Relay>, endpoint: Endpoint) {
    let unvalidated = Arc::new(Semaphore::new(UNVALIDATED_HANDSHAKES));
    while let Some(Some(incoming)) = relay.stopping.run_until_cancelled(endpoint.accept()).await {
        let peer = incoming.remote_address().ip().to_canonical();
        // An attempt is counted only once its address is validated, or a forger could use up
        // another's allowance. An address with no allowance left is sent a Retry and then refused,
        // which spares us the handshake's signature.
        let check = if incoming.remote_address_validated() {
            admit(&relay, peer).map(AddressCheck::Admitted)
        } else if !relay.limiter.is_exhausted(peer, Instant::now())
            && let Ok(permit) = unvalidated.clone().try_acquire_owned()
        {
            Some(AddressCheck::Unvalidated(permit))
        } else {
            relay.metrics.quic_retries.add(1);
            let _ = incoming.retry();
            continue;
        };
        match check {
            Some(check) => {
                relay.spawn_until_stop(carry(relay.clone(), Box::new(incoming), peer, check));
            }
            None => incoming.refuse(),
        }
    }
    endpoint.close(0u8.into(), b"relay stopping");
    let _ = timeout(Duration::from_secs(1), endpoint.wait_idle()).await;
}

/// Whether a new connection has been checked against the limits, or its address may be forged.
enum AddressCheck {
    Admitted([ConnectionPermit; 2]),
    Unvalidated(OwnedSemaphorePermit),
}

impl AddressCheck {
    /// Checks the limits if that is still to do. Call it once the handshake has validated the
    /// address.
    fn into_permits(self, relay: &Relay, peer: IpAddr) -> Option<[ConnectionPermit; 2]> {
        match self {
            Self::Admitted(permits) => Some(permits),
            Self::Unvalidated(_permit) => admit(relay, peer),
        }
    }
}

enum Opened<'a> {
    Uplink(Arc<UplinkRepeats>, Registration<'a>),
    Device(Box<web_transport_quinn::Request>),
}

fn admit(relay: &Relay, peer: IpAddr) -> Option<[ConnectionPermit; 2]> {
    let permits = relay.limiter.admit(peer);
    let permits =
        permits.filter(|_| relay.limiter.allows(Attempt::Handshake, peer, Instant::now()));
    relay.metrics.over_limit.add(permits.is_none().into());
    permits
}

async fn carry(relay: Arc<Relay>, incoming: Box<Incoming>, peer: IpAddr, check: AddressCheck) {
    // Boxed, so that an idle uplink does not keep the memory of its handshake.
    let opened = Box::pin(timeout(limits::HANDSHAKE, open(&relay, incoming, peer, check)));
    match opened.await {
        Ok(Some((Opened::Uplink(repeats, registration), _permits))) => {
            let _counted = relay.metrics.quic_uplinks.hold();
            // Only a device hurries the relay, or relay and daemon would keep each other hurried.
            registration.hold(peer, "quic", repeats.receive_all(|_| ())).await;
            repeats.connection().close(0u8.into(), b"replaced");
        }
        Ok(Some((Opened::Device(request), _permits))) => {
            Box::pin(webtransport::serve(&relay, *request, peer)).await;
        }
        _ => {}
    }
}

async fn open(
    relay: &Relay,
    incoming: Box<Incoming>,
    peer: IpAddr,
    check: AddressCheck,
) -> Option<(Opened<'_>, [ConnectionPermit; 2])> {
    let mut connecting = incoming.accept().ok()?;
    let hello = connecting.handshake_data().await.ok()?.downcast::<HandshakeData>().ok()?;
    if hello.protocol.as_deref() == Some(webtransport::ALPN) {
        let request = webtransport::request(connecting.into_0rtt().ok()?.0).await?;
        return Some((Opened::Device(request.into()), check.into_permits(relay, peer)?));
    }
    let connection = connecting.await.ok()?;
    let permits = check.into_permits(relay, peer)?;
    let (writer, reader) = connection.accept_bi().await.ok()?;
    connection.set_max_concurrent_bi_streams(0u8.into());
    let mut stream = tokio::io::join(reader, writer);
    let Some(admitted) = authenticate(relay, &mut stream, peer).await.ok()? else {
        // Closing now could discard the verdict.
        connection.closed().await;
        return None;
    };
    connection.set_receive_window(CONNECTION_WINDOW.into());
    let repeats = Arc::new(UplinkRepeats::new(connection));
    let registration =
        Registration::new(relay, admitted, Uplink::new(UplinkTransport::Quic(repeats.clone())));
    write_frame(&mut stream, &[ACCEPTED]).await.ok()?;
    Some((Opened::Uplink(repeats, registration), permits))
}
