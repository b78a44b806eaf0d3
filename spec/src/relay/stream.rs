//! What the relay writes first on each stream of an uplink.

use std::net::{IpAddr, Ipv6Addr};

/// What a stream of an uplink carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum StreamKind {
    /// Frames in both directions, until either side ends.
    Channel = 1,
    /// One frame from the device, and one in answer.
    Pairing = 2,
}

/// The first bytes on a stream that the relay opens to a daemon.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StreamHeader {
    /// What follows.
    pub kind: StreamKind,
    /// The device's IP address. The daemon has only the relay's word for it.
    pub peer: IpAddr,
}

/// A stream's header names a kind that this release doesn't know.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("the relay opened a stream of the unknown kind {0}")]
pub struct BadStreamHeader(pub u8);

impl StreamHeader {
    /// The header's size: one byte for the kind, and an IPv6 address.
    pub const LENGTH: usize = 17;

    /// The header's bytes. An IPv4 address is mapped into IPv6.
    pub fn encode(&self) -> [u8; Self::LENGTH] {
        let peer = match self.peer {
            IpAddr::V4(address) => address.to_ipv6_mapped(),
            IpAddr::V6(address) => address,
        };
        let mut bytes = [self.kind as u8; Self::LENGTH];
        bytes[1..].copy_from_slice(&peer.octets());
        bytes
    }

    /// Reads a header.
    pub fn decode([kind, peer @ ..]: [u8; Self::LENGTH]) -> Result<Self, BadStreamHeader> {
        let kind = match kind {
            1 => StreamKind::Channel,
            2 => StreamKind::Pairing,
            other => return Err(BadStreamHeader(other)),
        };
        Ok(Self { kind, peer: Ipv6Addr::from(peer).to_canonical() })
    }
}
