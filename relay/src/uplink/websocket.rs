//! Uplinks over a WebSocket, for networks that block UDP.

use std::net::IpAddr;

use tokio::{io::DuplexStream, time::timeout};
use transom_net::{
    frame::write_frame,
    uplink::mux::{self, Mux},
};
use transom_spec::{limits, relay::handshake::ACCEPTED};

use super::{Listing, examine};
use crate::{
    machines::{Carrier, Uplink},
    relay::Relay,
};

pub async fn serve(relay: &Relay, mut pipe: DuplexStream, peer: IpAddr) {
    let examined = timeout(limits::HANDSHAKE, examine(relay, &mut pipe, peer));
    let Some(Ok(Ok(Some(admitted)))) = relay.stopping.run_until_cancelled(examined).await else {
        return;
    };
    let (opener, requests) = mux::opener();
    let listing = Listing::new(relay, admitted, Uplink::new(Carrier::WebSocket(opener)));
    if write_frame(&mut pipe, &[ACCEPTED]).await.is_err() {
        return;
    }
    let _counted = relay.metrics.websocket_uplinks.hold();
    let mut mux = Mux::for_relay(pipe);
    listing.hold(peer, "ws", mux.serve(requests)).await;
    mux.close().await;
}
