//! What the two ends of an uplink have in common. The daemon uses it too; it is no stable API.

pub mod mux;
pub mod pipe;

use std::{io, sync::Arc, time::Duration};

use bytes::{BufMut, Bytes, BytesMut};
use quinn::{TransportConfig, congestion::BbrConfig};
use ring::rand::{SecureRandom, SystemRandom};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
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

pub async fn write_frame(writer: &mut (impl AsyncWrite + Unpin), frame: &[u8]) -> io::Result<()> {
    writer.write_all(&[&(frame.len() as u32).to_be_bytes(), frame].concat()).await
}

/// Reads one frame and not a byte more, refusing one over `limit` from its length.
pub async fn read_frame(reader: &mut (impl AsyncRead + Unpin), limit: usize) -> io::Result<Bytes> {
    match reader.read_u32().await? as usize {
        length if length <= limit => read_exactly(reader, length).await,
        _ => Err(io::Error::new(io::ErrorKind::InvalidData, "the frame is too large")),
    }
}

pub(crate) async fn read_exactly(
    reader: &mut (impl AsyncRead + Unpin),
    length: usize,
) -> io::Result<Bytes> {
    let mut bytes = BytesMut::with_capacity(length).limit(length);
    while bytes.has_remaining_mut() {
        if reader.read_buf(&mut bytes).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    Ok(bytes.into_inner().freeze())
}

#[allow(deprecated, reason = "rustls would have a post-quantum provider, which ring is not")]
pub fn crypto_provider() -> Arc<rustls::crypto::CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

pub fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    SystemRandom::new().fill(&mut bytes).expect("the system has random numbers");
    bytes
}
