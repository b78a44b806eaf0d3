//! The transports of an uplink, as far as the daemon's end and the relay's end share them.
//!
//! An uplink carries one stream for each channel. QUIC has streams built in. Where UDP is blocked,
//! [`pipe`] turns a WebSocket into a stream of bytes, and [`mux`] runs many streams over that.

pub mod mux;
pub mod pipe;
mod repeats;

use std::time::Duration;

use quinn::TransportConfig;
use tokio::io::{AsyncRead, AsyncWrite};
use transom_spec::{limits, relay::UPLINK_SILENCE};

pub use self::repeats::UplinkRepeats;
use crate::congestion;

/// The receiving half of one stream, on either transport.
pub type Reader = Box<dyn AsyncRead + Send + Unpin>;
/// The sending half of one stream, on either transport.
pub type Writer = Box<dyn AsyncWrite + Send + Unpin>;

/// The unread bytes that one stream may have. This allows 130 Mbit/s at a round trip of 30 ms.
pub const STREAM_WINDOW: u32 = 512 << 10;
/// The most streams on an uplink: one for each channel, and as many again for channels that have
/// ended but that the other end has not yet released.
pub const STREAMS: u32 = 2 * limits::CHANNELS_PER_MACHINE as u32;
/// Enough for every stream to stall with its window full, so that none can block another.
pub const CONNECTION_WINDOW: u32 = STREAMS * STREAM_WINDOW;
/// Datagrams carry only repeats, which are of no use once they have waited.
pub(crate) const DATAGRAM_BUFFER: usize = 4 << 10;

/// The QUIC settings of both ends. Each must still set how many streams its peer may open.
pub fn quic_settings() -> TransportConfig {
    let mut settings = TransportConfig::default();
    settings
        .max_concurrent_uni_streams(0u8.into())
        .datagram_receive_buffer_size(Some(DATAGRAM_BUFFER))
        .datagram_send_buffer_size(DATAGRAM_BUFFER)
        .stream_receive_window(STREAM_WINDOW.into())
        .receive_window(CONNECTION_WINDOW.into())
        .send_window(4 * u64::from(STREAM_WINDOW))
        .max_idle_timeout(UPLINK_SILENCE.try_into().ok())
        // A lost first packet is repeated after three times this.
        .initial_rtt(Duration::from_millis(100))
        .congestion_controller_factory(congestion::bbr());
    settings
}
