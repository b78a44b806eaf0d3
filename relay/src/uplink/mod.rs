//! The relay's end of daemons' uplinks: the handshake, and their entries in the machine table.

pub mod quic;
pub mod websocket;

use std::{future::Future, io, net::IpAddr, sync::Arc};

use tokio::io::{AsyncRead, AsyncWrite};
use tracing::info;
use transom_net::{
    frame::{read_frame, write_frame},
    random,
};
use transom_spec::relay::handshake::{ACCEPTED, Admitted, Challenge, MESSAGE_LIMIT, Purpose};

use crate::{machines::Uplink, relay::Relay};

/// A machine's entry in the table, which is removed when this is dropped.
struct Registration<'a> {
    relay: &'a Relay,
    admitted: Admitted,
    uplink: Arc<Uplink>,
}

/// Runs the handshake. For a refusal or a probe, it sends the verdict and gives `None`. For an
/// accepted uplink, the caller sends the verdict after registering it.
async fn authenticate(
    relay: &Relay,
    stream: &mut (impl AsyncRead + AsyncWrite + Unpin),
    peer: IpAddr,
) -> io::Result<Option<Admitted>> {
    let hello = read_frame(stream, MESSAGE_LIMIT).await?;
    let release = env!("CARGO_PKG_VERSION");
    let challenge = Challenge::new(&hello, random(), relay.instance, release, &relay.key)
        .map_err(io::Error::other)?;
    write_frame(stream, challenge.message()).await?;
    let verdict = match challenge.judge(&read_frame(stream, MESSAGE_LIMIT).await?, &relay.token) {
        Ok(Admitted { purpose: Purpose::Probe, .. }) => ACCEPTED,
        Ok(admitted) => return Ok(Some(admitted)),
        Err(refusal) => {
            relay.metrics.bad_handshakes.add(1);
            info!(%peer, cause = ?refusal, "uplink refused");
            refusal as u8
        }
    };
    write_frame(stream, &[verdict]).await.map(|()| None)
}

impl<'a> Registration<'a> {
    /// Call this before sending the verdict, so that a daemon is reachable once it says
    /// "connected".
    fn new(relay: &'a Relay, admitted: Admitted, uplink: Arc<Uplink>) -> Self {
        relay.machines.insert(admitted.machine, &uplink, admitted.purpose == Purpose::TakeOver);
        Self { relay, admitted, uplink }
    }

    /// Stays registered until the uplink is `lost` or replaced, or the relay stops.
    async fn hold(self, peer: IpAddr, transport: &str, lost: impl Future) {
        // A prefix tells machines apart, but is not enough to open a channel to one.
        let machine = &self.admitted.machine.to_string()[..8];
        info!(machine, %peer, transport, "uplink opened");
        let cause = tokio::select! {
            _ = lost => "closed or lost",
            () = self.uplink.replaced.cancelled() => "replaced",
            () = self.relay.stopping.cancelled() => "relay stopping",
        };
        info!(machine, %peer, transport, cause, "uplink closed");
    }
}

impl Drop for Registration<'_> {
    fn drop(&mut self) {
        self.relay.machines.remove(self.admitted.machine, &self.uplink);
    }
}
