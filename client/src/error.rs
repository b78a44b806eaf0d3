//! Why a channel or a request failed.

use std::io;

use transom_net::dial::DialError;
use transom_pairing::{ChannelError, HandshakeError, channel::BadCiphertext};
use transom_spec::{
    record::BadRecord,
    wire::{BadFrame, Refusal},
};

/// Why pairing, a channel or a request failed, as a sentence for the user.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The relay or the machine could not be reached.
    #[error(transparent)]
    Dial(#[from] DialError),
    /// Reading or writing a socket failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The daemon closed the channel.
    #[error("{}", ChannelError::Closed)]
    Closed,
    /// The daemon answers nothing, not even pings.
    #[error("{}", ChannelError::Silent)]
    Silent,
    /// A request's deadline passed. The channel can still be used.
    #[error("the daemon is there, but has not answered the request; it may still carry it out")]
    Unanswered,
    /// The named queue is full. What didn't fit is lost, so the channel ends.
    #[error("too much is waiting on the connection: {0}")]
    Backlog(&'static str),

    /// The Noise handshake failed.
    #[error(transparent)]
    Handshake(#[from] HandshakeError),
    /// This device's pairing was revoked.
    #[error("{}", ChannelError::Revoked)]
    Revoked,
    /// This device's pairing was temporary, and has ended.
    #[error("{}", ChannelError::Expired)]
    Expired,
    /// The daemon has no pairing for this device's key.
    #[error("{}", ChannelError::Unknown)]
    Unknown,

    /// A record could not be encrypted or decrypted.
    #[error(transparent)]
    Ciphertext(#[from] BadCiphertext),
    /// The records could not be put together into a message.
    #[error(transparent)]
    Record(#[from] BadRecord),
    /// A binary message is malformed.
    #[error(transparent)]
    Frame(#[from] BadFrame),
    /// The daemon broke a rule of the wire protocol, which the text names.
    #[error("{}", ChannelError::Protocol(.0))]
    Protocol(&'static str),

    /// The daemon answered with an `error` message.
    #[error(transparent)]
    Refused(#[from] Refusal),
}

impl Error {
    /// Whether the network is to blame, so that a new channel might work.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Dial(_) | Self::Io(_) | Self::Closed | Self::Silent)
    }
}

impl From<ChannelError> for Error {
    fn from(error: ChannelError) -> Self {
        match error {
            ChannelError::Io(error) => Self::Io(error),
            ChannelError::Closed => Self::Closed,
            ChannelError::Silent => Self::Silent,
            ChannelError::Handshake(error) => Self::Handshake(error),
            ChannelError::Revoked => Self::Revoked,
            ChannelError::Expired => Self::Expired,
            ChannelError::Unknown => Self::Unknown,
            ChannelError::Ciphertext(error) => Self::Ciphertext(error),
            ChannelError::Record(error) => Self::Record(error),
            ChannelError::Frame(error) => Self::Frame(error),
            ChannelError::Protocol(rule) => Self::Protocol(rule),
            ChannelError::Refused(refusal) => Self::Refused(refusal),
        }
    }
}
