//! The relay protocol: join links, the uplink's handshake, its streams, and how channels end.
//! The prose is in `relay.md`.

mod congestion;
mod first_frame;
pub mod handshake;
mod keys;
mod link;
mod repeat;
mod stream;
mod stream_word;

use std::time::Duration;

pub use congestion::Congestion;
pub use first_frame::{
    FIRST_FRAME_BYTES, FIRST_FRAME_PREFIX, SUBPROTOCOL, decode_first_frame, encode_first_frame,
};
pub use keys::{Identity, SigningKey, Token};
pub use link::{BadJoinLink, JoinLink};
pub use repeat::{HURRY, REPEAT_BYTES, REPEAT_DELAY, REPEATS_AHEAD, Repeat};
pub use stream::{BadStreamHeader, StreamHeader, StreamKind};
pub use stream_word::StreamWord;

/// The ALPN protocol of a QUIC uplink.
pub const ALPN: &[u8] = b"transom/1";
/// Below the time in which NATs forget a UDP flow.
pub const UPLINK_KEEP_ALIVE: Duration = Duration::from_secs(10);
/// An uplink this silent has missed two keep-alives, and is taken for dead.
pub const UPLINK_SILENCE: Duration = Duration::from_secs(25);
/// Well below the minute after which proxies close a quiet WebSocket.
pub const CHANNEL_KEEP_ALIVE: Duration = Duration::from_secs(20);

/// Why the relay closed a channel, as a WebSocket close code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u16)]
pub enum CloseCode {
    /// The daemon ended the channel, and all its frames were delivered.
    Ended = 1000,
    /// The relay is shutting down.
    Stopping = 1001,
    /// The device sent text, where only binary frames are allowed.
    TextMessage = 1003,
    /// The device sent a frame over the limit.
    TooLarge = 1009,
    /// The daemon has no uplink to this relay, or lost it.
    MachineOffline = 4404,
    /// The relay or the machine has no room for the channel.
    Busy = 4429,
}

impl CloseCode {
    /// Every code.
    pub const ALL: [Self; 6] = [
        Self::Ended,
        Self::Stopping,
        Self::TextMessage,
        Self::TooLarge,
        Self::MachineOffline,
        Self::Busy,
    ];

    /// The code with this number, if it is one of ours.
    pub fn from_number(number: u16) -> Option<Self> {
        Self::ALL.into_iter().find(|code| *code as u16 == number)
    }

    /// The text that goes with the code, for people who read traces.
    pub fn reason(self) -> &'static str {
        match self {
            Self::Ended => "ended",
            Self::Stopping => "relay stopping",
            Self::TextMessage => "text message",
            Self::TooLarge => "frame too large",
            Self::MachineOffline => "machine offline",
            Self::Busy => "busy",
        }
    }
}
