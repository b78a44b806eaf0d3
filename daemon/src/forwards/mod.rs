//! Forwards: connections to this computer's loopback ports, on behalf of a client.

mod ports;
pub mod pump;

use std::{
    io::{self, ErrorKind},
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    time::Duration,
};

use tokio::{net::TcpStream, sync::watch, time::timeout};
use transom_spec::{
    limits,
    wire::{ErrorCode, Refusal},
};

pub use self::ports::listening_ports;

/// What `localhost` means, in the order tried.
pub const LOCALHOST: [IpAddr; 2] =
    [IpAddr::V4(Ipv4Addr::LOCALHOST), IpAddr::V6(Ipv6Addr::LOCALHOST)];

/// On loopback a connection is made at once, unless the server's queue of new ones is full. Then
/// the kernel would try again only after a second. A page asks for many files at once, and Python's
/// servers queue five connections, so we try again sooner.
const CONNECT_RETRY: Duration = Duration::from_millis(25);

/// Whether forwards are allowed. Clones share the one switch.
#[derive(Clone)]
pub struct Forwards {
    is_enabled: watch::Sender<bool>,
}

impl Forwards {
    /// `is_enabled` is the setting `forwarding`.
    pub fn new(is_enabled: bool) -> Self {
        Self { is_enabled: watch::Sender::new(is_enabled) }
    }

    /// Follows a change of the setting.
    pub fn set_enabled(&self, is_enabled: bool) {
        self.is_enabled.send_replace(is_enabled);
    }

    /// Fails while forwarding is off.
    pub fn check_enabled(&self) -> Result<(), Refusal> {
        if *self.is_enabled.borrow() { Ok(()) } else { Err(turned_off()) }
    }

    /// Waits until forwarding is off, and gives what a client is told then.
    pub async fn disabled(&self) -> Refusal {
        let _ = self.is_enabled.subscribe().wait_for(|is_enabled| !is_enabled).await;
        turned_off()
    }
}

/// Connects to `port` of a loopback `address`, or else of `localhost`.
pub async fn connect(address: Option<IpAddr>, port: u16) -> Result<TcpStream, Refusal> {
    if address.is_some_and(|address| !address.is_loopback()) {
        return Err(Refusal::new(ErrorCode::Denied, "Only loopback addresses are forwarded."));
    }
    let failed = |cause| Refusal::new(ErrorCode::Failed, format!("Port {port} {cause}."));
    for address in address.map_or(LOCALHOST.into(), |address| vec![address]) {
        match timeout(limits::FORWARD_CONNECT, connect_to((address, port).into())).await {
            Ok(Ok(socket)) => return Ok(socket),
            Ok(Err(error)) if means_no_listener(&error) => {}
            Ok(Err(error)) => return Err(failed(format!("can't be reached: {error}"))),
            Err(_) => return Err(failed("is open, but its server accepts no connection".into())),
        }
    }
    Err(Refusal::new(ErrorCode::NotFound, format!("Nothing listens on port {port}.")))
}

async fn connect_to(address: SocketAddr) -> io::Result<TcpStream> {
    loop {
        if let Ok(connected) = timeout(CONNECT_RETRY, TcpStream::connect(address)).await {
            return connected;
        }
    }
}

/// A computer without IPv6 gives one of the latter errors for `::1`.
fn means_no_listener(error: &io::Error) -> bool {
    use ErrorKind::{AddrNotAvailable, ConnectionRefused, NetworkUnreachable};
    matches!(error.kind(), ConnectionRefused | AddrNotAvailable | NetworkUnreachable)
        || error.raw_os_error() == Some(nix::libc::EAFNOSUPPORT)
}

fn turned_off() -> Refusal {
    let advice = "Forwarding is off on this machine. To turn it on, run \
        `transom config set forwarding true` there.";
    Refusal::new(ErrorCode::Denied, advice)
}
