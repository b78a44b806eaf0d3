//! Repeats: small writes to a QUIC stream that are sent a second time, in a datagram.

use std::time::Duration;

use bytes::{BufMut, Bytes};

/// The most bytes of a stream in one repeat. With its header it fits any QUIC path's datagram.
pub const REPEAT_BYTES: usize = 1000;
/// From a write until its repeat, so that the two travel in different packets.
pub const REPEAT_DELAY: Duration = Duration::from_millis(5);
/// For how long after a key, or after a sign of one, small writes are repeated.
pub const HURRY: Duration = Duration::from_secs(1);
/// The most repeats that a receiver keeps while bytes before them are missing.
pub const REPEATS_AHEAD: usize = 8;

/// Bytes of a stream, and their place in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repeat {
    /// How many bytes of the stream come before these.
    pub offset: u64,
    /// From 1 to [`REPEAT_BYTES`] bytes.
    pub bytes: Vec<u8>,
}

impl Repeat {
    /// The datagram between a device and a relay.
    pub fn encode(&self) -> Bytes {
        [&self.offset.to_be_bytes()[..], &self.bytes].concat().into()
    }

    /// Reads what [`Self::encode`] gives. `None` for anything else.
    pub fn decode(datagram: &[u8]) -> Option<Self> {
        let (offset, bytes) = datagram.split_first_chunk()?;
        let offset = u64::from_be_bytes(*offset);
        offset.checked_add(bytes.len() as u64)?;
        (1..=REPEAT_BYTES).contains(&bytes.len()).then(|| Self { offset, bytes: bytes.into() })
    }

    /// The datagram on an uplink, which also names the stream by its QUIC stream id.
    pub fn encode_for(&self, stream: u64) -> Bytes {
        let mut datagram = stream.to_be_bytes().to_vec();
        datagram.put(self.encode());
        datagram.into()
    }

    /// Reads what [`Self::encode_for`] gives. `None` for anything else.
    pub fn decode_with_stream(datagram: &[u8]) -> Option<(u64, Self)> {
        let (stream, repeat) = datagram.split_first_chunk()?;
        Some((u64::from_be_bytes(*stream), Self::decode(repeat)?))
    }
}
