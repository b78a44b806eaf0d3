//! What the relay writes first on each stream of an uplink.

use std::net::{IpAddr, Ipv6Addr};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum StreamKind {
    /// Frames in both directions, until either side ends.
    Channel = 1,
    /// One frame from the device, and one in answer.
    Pairing = 2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StreamHeader {
    pub kind: StreamKind,
    /// The device's address, as the relay tells it.
    pub peer: IpAddr,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("the relay opened a stream of the unknown kind {0}")]
pub struct BadStreamHeader(pub u8);

impl StreamHeader {
    pub const LENGTH: usize = 17;

    pub fn encode(&self) -> [u8; Self::LENGTH] {
        let peer = match self.peer {
            IpAddr::V4(address) => address.to_ipv6_mapped(),
            IpAddr::V6(address) => address,
        };
        let mut bytes = [self.kind as u8; Self::LENGTH];
        bytes[1..].copy_from_slice(&peer.octets());
        bytes
    }

    pub fn decode([kind, peer @ ..]: [u8; Self::LENGTH]) -> Result<Self, BadStreamHeader> {
        let kind = match kind {
            1 => StreamKind::Channel,
            2 => StreamKind::Pairing,
            other => return Err(BadStreamHeader(other)),
        };
        Ok(Self { kind, peer: Ipv6Addr::from(peer).to_canonical() })
    }
}
