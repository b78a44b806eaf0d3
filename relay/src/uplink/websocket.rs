//! Uplinks over a WebSocket, for networks that block UDP.

use std::net::IpAddr;

use tokio::{io::DuplexStream, time::timeout};
use transom_net::{
    frame::write_frame,
    uplink::mux::{self, Mux},
};
use transom_spec::{limits, relay::handshake::ACCEPTED};

use super::{Registration, authenticate};
use crate::{
    machines::{Uplink, UplinkTransport},
    relay::Relay,
};

pub async fn serve(relay: &Relay, mut pipe: DuplexStream, peer: IpAddr) {
    let handshake = timeout(limits::HANDSHAKE, authenticate(relay, &mut pipe, peer));
    let Some(Ok(Ok(Some(admitted)))) = relay.stopping.run_until_cancelled(handshake).await else {
        return;
    };
    let (opener, requests) = mux::opener();
    let registration =
        Registration::new(relay, admitted, Uplink::new(UplinkTransport::WebSocket(opener)));
    if write_frame(&mut pipe, &[ACCEPTED]).await.is_err() {
        return;
    }
    let _counted = relay.metrics.websocket_uplinks.hold();
    let mut mux = Mux::for_relay(pipe);
    registration.hold(peer, "ws", mux.serve(requests)).await;
    mux.close().await;
}
