//! What the two ends of an uplink have in common. The daemon uses it too; it is no stable API.

pub mod mux;
pub mod pipe;

use std::{sync::Arc, time::Duration};

use quinn::{TransportConfig, congestion::BbrConfig};
use tokio::io::{AsyncRead, AsyncWrite};
use transom_spec::{limits, relay::UPLINK_SILENCE};

pub type Reader = Box<dyn AsyncRead + Send + Unpin>;
pub type Writer = Box<dyn AsyncWrite + Send + Unpin>;

/// What one stream may have unread: 130 Mbit/s at a round trip of 30 ms.
pub const STREAM_WINDOW: u32 = 512 << 10;
/// Streams on an uplink: the channels, and as many that the other end has yet to let go of.
pub const STREAMS: u32 = 2 * limits::CHANNELS_PER_MACHINE as u32;
/// Room for every stream to stall with its window full, so that none can block another.
pub const CONNECTION_WINDOW: u32 = STREAMS * STREAM_WINDOW;

/// QUIC's settings for either end, which then says how many streams its peer may open.
pub fn quic_settings() -> TransportConfig {
    let mut settings = TransportConfig::default();
    settings
        .max_concurrent_uni_streams(0u8.into())
        .datagram_receive_buffer_size(None)
        .stream_receive_window(STREAM_WINDOW.into())
        .receive_window(CONNECTION_WINDOW.into())
        .send_window(4 * u64::from(STREAM_WINDOW))
        .max_idle_timeout(UPLINK_SILENCE.try_into().ok())
        // A lost first packet is repeated after three times this.
        .initial_rtt(Duration::from_millis(100))
        // Cubic takes the random loss of a radio link for congestion.
        .congestion_controller_factory(Arc::new(BbrConfig::default()));
    settings
}
