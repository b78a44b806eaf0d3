//! TCP connections to a name that may have several addresses, not all of which work.

use std::{
    io,
    net::{IpAddr, SocketAddr},
    time::Duration,
};

use futures_util::{StreamExt, stream::FuturesUnordered};
use tokio::{
    net::{TcpStream, lookup_host},
    time::sleep,
};

/// How long one address is given before the next is tried in parallel (RFC 8305).
pub(crate) const HEAD_START: Duration = Duration::from_millis(250);

/// Connects to whichever address of `host` answers first. No proxy is used.
pub async fn connect(host: &str, port: u16) -> io::Result<TcpStream> {
    connect_to_any(lookup(host).await?, port).await
}

/// The addresses of `host`, each once, in the order that the resolver prefers.
pub(crate) async fn lookup(host: &str) -> io::Result<Vec<IpAddr>> {
    let mut addresses = Vec::new();
    for found in lookup_host((host.trim_matches(['[', ']']), 0)).await? {
        if !addresses.contains(&found.ip()) {
            addresses.push(found.ip());
        }
    }
    Ok(addresses)
}

/// Tries the addresses in order, each with a head start, and gives the first connection made.
pub(crate) async fn connect_to_any(addresses: Vec<IpAddr>, port: u16) -> io::Result<TcpStream> {
    let mut waiting = addresses.into_iter();
    let mut attempts = FuturesUnordered::new();
    let mut failure = io::Error::other("the name has no address");
    loop {
        attempts.extend(waiting.next().map(|ip| TcpStream::connect(SocketAddr::new(ip, port))));
        tokio::select! {
            attempt = attempts.next() => match attempt {
                Some(Ok(socket)) => return socket.set_nodelay(true).map(|()| socket),
                Some(Err(error)) => failure = error,
                None => return Err(failure),
            },
            () = sleep(HEAD_START), if waiting.len() > 0 => {}
        }
    }
}
