//! Why a channel or a request failed.

use std::io;

use transom_pairing::{HandshakeError, channel::BadCiphertext};
use transom_spec::{
    record::BadRecord,
    wire::{BadFrame, Refusal},
};

use crate::dial::DialError;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    Dial(#[from] DialError),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("the connection was closed")]
    Closed,
    #[error("the other side stopped answering")]
    Silent,
    #[error("the daemon is there, but has not answered the request; it may still carry it out")]
    Unanswered,
    /// One of the connection's queues is at its bound. What didn't fit is lost, so the channel ends.
    #[error("too much is waiting on the connection: {0}")]
    Backlog(&'static str),

    #[error(transparent)]
    Handshake(#[from] HandshakeError),
    #[error("this device was revoked; to use the machine again, pair it anew")]
    Revoked,
    #[error("this device's pairing has expired; pair it anew")]
    Expired,
    #[error("the machine doesn't know this device; pair it anew")]
    Unknown,

    #[error(transparent)]
    Ciphertext(#[from] BadCiphertext),
    #[error(transparent)]
    Record(#[from] BadRecord),
    #[error(transparent)]
    Frame(#[from] BadFrame),
    #[error("the other side broke the protocol: {0}")]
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
