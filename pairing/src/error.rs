//! Why a channel ended, in terms that fit either end.

use std::io;

use transom_spec::{
    record::BadRecord,
    wire::{BadFrame, Refusal},
};

use crate::{HandshakeError, channel::BadCiphertext};

/// Why a channel could not be opened, or can't go on.
#[derive(Debug, thiserror::Error)]
pub enum ChannelError {
    /// Reading or writing the underlying stream failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The other side closed the stream.
    #[error("the connection was closed")]
    Closed,
    /// The other side missed a deadline.
    #[error("the other side stopped answering")]
    Silent,

    /// The Noise handshake failed.
    #[error(transparent)]
    Handshake(#[from] HandshakeError),
    /// The device's pairing was revoked.
    #[error("this device was revoked; to use the machine again, pair it anew")]
    Revoked,
    /// The device's pairing was temporary, and its time is up.
    #[error("this device's pairing has expired; pair it anew")]
    Expired,
    /// The daemon has no pairing for the device's key.
    #[error("the machine doesn't know this device; pair it anew")]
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
    /// The other side broke a rule of the wire protocol, which the text names.
    #[error("the other side broke the protocol: {0}")]
    Protocol(&'static str),
    /// The daemon refused the channel with an `error` message.
    #[error(transparent)]
    Refused(#[from] Refusal),
}

impl ChannelError {
    /// Whether the network is to blame, so that a new channel might work.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Io(_) | Self::Closed | Self::Silent)
    }
}
