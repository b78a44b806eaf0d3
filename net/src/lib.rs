//! Transom's networking below the encryption: dialling a relay, proxies, TLS, one HTTP client, one
//! back-off, and the transports of an uplink.
//!
//! The relay uses this crate, so it must never depend on Noise or on anything that holds a key.
#![warn(missing_docs)]

mod backoff;
mod congestion;
pub mod dial;
pub mod frame;
pub mod http;
mod proxy;
pub mod repeat;
pub mod tcp;
pub mod tls;
pub mod uplink;

use ring::rand::{SecureRandom, SystemRandom};
use tokio::io::{AsyncRead, AsyncWrite};

pub use backoff::Backoff;

/// A connection that carries bytes both ways, whether it is TCP, TLS or a tunnel through a proxy.
pub trait Socket: AsyncRead + AsyncWrite + Send + Unpin {}
impl<S: AsyncRead + AsyncWrite + Send + Unpin> Socket for S {}

/// Bytes from the operating system's secure generator.
pub fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    SystemRandom::new().fill(&mut bytes).expect("the system has random numbers");
    bytes
}
