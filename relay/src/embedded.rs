//! The same relay inside the daemon, on loopback, for when no other has been joined.

use std::{
    io::{self, ErrorKind},
    net::{Ipv4Addr, Ipv6Addr, UdpSocket},
};

use anyhow::{Context, Result, ensure};
use tokio::net::TcpListener;
use tokio_util::sync::DropGuard;
use transom_spec::{Origin, relay::JoinLink};

use crate::{
    certificates::Certificates,
    http::{self, Port},
    limiter::Limits,
    relay::{Ingress, Relay, Site},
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
        let ipv6 = if address.is_ipv4() { listen_on_ipv6(port)? } else { None };
        let socket = UdpSocket::bind((address.ip(), 0)).context("can't open a UDP port")?;
        let secret = Secret::random();
        let app: Origin = format!("http://localhost:{port}").parse()?;
        let link = secret.join_link(app.clone(), socket.local_addr()?.port());
        let endpoint = uplink::quic::endpoint(socket, &secret, "", &Certificates::new(&secret)?)?;

        let (preview, preview_ipv6) = listen_for_previews().context("can't open a TCP port")?;
        let site = Site { preview: Some(app.at_port(preview.local_addr()?.port())), app };
        let relay = Relay::new(&secret, Ingress::Loopback { port }, Some(site), Limits::DEFAULT);
        relay.tasks.spawn(uplink::quic::serve(relay.clone(), endpoint));
        for (port, first, ipv6) in
            [(Port::Main, listener, ipv6), (Port::Preview, preview, preview_ipv6)]
        {
            for listener in [first].into_iter().chain(ipv6) {
                relay.spawn_until_stop(http::serve(relay.clone(), port, listener, None));
            }
        }
        Ok(Self { link, _stop: relay.stopping.clone().drop_guard() })
    }

    /// Checks that `port` is free on both loopback addresses, from within a Tokio runtime.
    pub fn check_port(port: u16) -> Result<()> {
        sockets::tcp((Ipv4Addr::LOCALHOST, port).into())?;
        ensure!(listen_on_ipv6(port).is_ok(), "another program has it for IPv6");
        Ok(())
    }

    /// The link with which the daemon joins this relay.
    pub fn join_link(&self) -> JoinLink {
        self.link.clone()
    }
}

/// A port that is free on both loopback addresses. The app asks which it is, so any will do.
fn listen_for_previews() -> io::Result<(TcpListener, Option<TcpListener>)> {
    loop {
        let ipv4 = sockets::tcp((Ipv4Addr::LOCALHOST, 0).into())?;
        if let Ok(ipv6) = listen_on_ipv6(ipv4.local_addr()?.port()) {
            return Ok((ipv4, ipv6));
        }
    }
}

/// Browsers try `::1` first for `localhost`, so another program that had the port there would be
/// given the pairing link. That is the only error: a computer without IPv6 gives `None`.
fn listen_on_ipv6(port: u16) -> io::Result<Option<TcpListener>> {
    match sockets::tcp((Ipv6Addr::LOCALHOST, port).into()) {
        Err(error) if error.kind() == ErrorKind::AddrInUse => Err(error),
        listener => Ok(listener.ok()),
    }
}
