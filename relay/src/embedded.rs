//! The same relay inside the daemon, on loopback, for when no other has been joined.

use std::{
    io::ErrorKind,
    net::{Ipv6Addr, UdpSocket},
};

use anyhow::{Context, Result, ensure};
use tokio::net::TcpListener;
use tokio_util::sync::DropGuard;
use transom_spec::relay::JoinLink;

use crate::{
    certificates::Certificates,
    gate::Limits,
    http,
    relay::{Front, Relay},
    secret::Secret,
    sockets, uplink,
};

/// A relay at `http://localhost:PORT` with a random secret. Dropping it stops it.
pub struct Embedded {
    link: JoinLink,
    _stop: DropGuard,
}

impl Embedded {
    /// Serves on `listener`, which must be on loopback, from within a Tokio runtime.
    /// Fails with [`ErrorKind::AddrInUse`] if another program has the same port of `::1`.
    pub fn start(listener: TcpListener) -> Result<Self> {
        let address = listener.local_addr()?;
        ensure!(address.ip().is_loopback(), "the embedded relay serves only on loopback");
        let port = address.port();
        // Browsers try ::1 first, so whoever held the port there would be given the pairing link.
        let twin = match sockets::tcp((Ipv6Addr::LOCALHOST, port).into()) {
            Err(error) if error.kind() == ErrorKind::AddrInUse && address.is_ipv4() => {
                return Err(error.into());
            }
            twin => twin.ok(),
        };
        let socket = UdpSocket::bind((address.ip(), 0)).context("can't open a UDP port")?;
        let secret = Secret::random();
        let origin = format!("http://localhost:{port}").parse()?;
        let link = secret.join_link(origin, socket.local_addr()?.port());
        let endpoint = uplink::quic::endpoint(socket, &secret, "", &Certificates::new(&secret)?)?;

        let relay = Relay::new(&secret, Front::Loopback { port }, Limits::DEFAULT);
        relay.tasks.spawn(uplink::quic::serve(relay.clone(), endpoint));
        relay.spawn_until_stop(http::serve(relay.clone(), listener, None));
        if let Some(twin) = twin {
            relay.spawn_until_stop(http::serve(relay.clone(), twin, None));
        }
        Ok(Self { link, _stop: relay.stopping.clone().drop_guard() })
    }

    pub fn join_link(&self) -> JoinLink {
        self.link.clone()
    }
}
