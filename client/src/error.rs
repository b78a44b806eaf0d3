//! Why a channel or a request failed.

use std::io;

use transom_net::dial::DialError;
use transom_pairing::{ChannelError, HandshakeError, channel::BadCiphertext};
use transom_spec::{
    record::BadRecord,
    wire::{BadFrame, Refusal},
};

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    Dial(#[from] DialError),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("{}", ChannelError::Closed)]
    Closed,
    #[error("{}", ChannelError::Silent)]
    Silent,
    #[error("the daemon is there, but has not answered the request; it may still carry it out")]
    Unanswered,
    /// One of the connection's queues is at its bound. What didn't fit is lost, so the channel ends.
    #[error("too much is waiting on the connection: {0}")]
    Backlog(&'static str),

    #[error(transparent)]
    Handshake(#[from] HandshakeError),
    #[error("{}", ChannelError::Revoked)]
    Revoked,
    #[error("{}", ChannelError::Expired)]
    Expired,
    #[error("{}", ChannelError::Unknown)]
    Unknown,

    #[error(transparent)]
    Ciphertext(#[from] BadCiphertext),
    #[error(transparent)]
    Record(#[from] BadRecord),
    #[error(transparent)]
    Frame(#[from] BadFrame),
    #[error("{}", ChannelError::Protocol(.0))]
    Protocol(&'static str),

    /// The daemon's `error`.
    #[error(transparent)]
    Refused(#[from] Refusal),
}

impl Error {
    /// Whether a new channel might fare better.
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
