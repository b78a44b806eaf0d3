//! TCP's congestion control towards phones. Linux's usual one, CUBIC, takes each lost packet for
//! congestion, so on a mobile link it uses a fraction of what BBR does.
//!
//! The relay asks for BBR on each connection, and gets it once the kernel's module is loaded. Behind
//! a proxy, it is the proxy's socket that leads to the phone, and that has its host's default.

use std::net::IpAddr;

use socket2::{Domain, SockRef, Socket, Type};
use tracing::warn;
use transom_spec::relay::Congestion;

use crate::relay::Ingress;

/// Asks for BBR on the socket. If the kernel lacks it, [`warn_unless_bbr`] has said so.
pub fn prefer_bbr(socket: SockRef) {
    #[cfg(target_os = "linux")]
    let _ = socket.set_tcp_congestion(b"bbr");
    #[cfg(not(target_os = "linux"))]
    let _ = socket;
}

/// What a phone's connection gets now, if the relay can tell. `peer` is the address from which
/// requests arrive: a proxy that isn't on loopback may be on another host.
pub fn towards_phones(ingress: &Ingress, peer: IpAddr) -> Option<Congestion> {
    let is_proxied = match ingress {
        Ingress::Direct => false,
        Ingress::Proxy if peer.is_loopback() => true,
        Ingress::Proxy | Ingress::Loopback { .. } => return None,
    };
    // A socket is asked, since the packaged service can't read /proc/sys.
    let socket = Socket::new(Domain::IPV4, Type::STREAM, None).ok()?;
    if !is_proxied {
        prefer_bbr((&socket).into());
    }
    Some(Congestion { algorithm: algorithm_of(&socket)?, is_proxied })
}

/// For the start of a relay that listens at `address`.
pub fn warn_unless_bbr(ingress: &Ingress, address: IpAddr) {
    if let Some(congestion) = towards_phones(ingress, address).filter(|it| !it.is_bbr()) {
        warn!("{}. {}", congestion.finding(), congestion.remedy());
    }
}

#[cfg(target_os = "linux")]
fn algorithm_of(socket: &Socket) -> Option<String> {
    let padded = String::from_utf8(socket.tcp_congestion().ok()?).ok()?;
    padded.split('\0').next().map(String::from)
}

#[cfg(not(target_os = "linux"))]
fn algorithm_of(_: &Socket) -> Option<String> {
    None
}
