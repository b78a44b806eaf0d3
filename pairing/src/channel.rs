//! The Noise handshake that opens a channel, and the ciphers that result from it.
//!
//! The device sends one message with [`ChannelInitiator`], and the daemon reads and answers it with
//! [`FirstMessage`].

use std::sync::Arc;

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use snow::StatelessTransportState;
use transom_spec::MachineId;

pub use crate::deprecated::channel::*;
use crate::{
    HandshakeError, MachineIdentity, PublicKey, StaticKey,
    noise::{Handshake, Setup},
};

const TAG: usize = 16;

/// Whether a device may open a channel, as the daemon says in its handshake message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DeviceStatus {
    /// The device is paired.
    Ok,
    /// Its pairing was revoked.
    Revoked,
    /// It was paired through the embedded relay, and its time is up or it came through another.
    Expired,
    /// The daemon doesn't know its key, or gave a status from a later release.
    #[serde(other)]
    Unknown,
}

/// The device's side, after it has made the first message.
pub struct ChannelInitiator(Handshake);

/// The daemon's side, after it has read a valid first message. That message may be a replay, so the
/// device is authenticated only once one of its records has been decrypted.
pub struct FirstMessage {
    handshake: Handshake,
    key: PublicKey,
}

/// Encrypts one direction's records, in order.
pub struct Sealer(Direction);

/// Decrypts one direction's records, in order.
pub struct Opener(Direction);

/// A record could not be encrypted or decrypted.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("a record is damaged, out of order or too large")]
pub struct BadCiphertext;

struct Direction {
    keys: Arc<StatelessTransportState>,
    nonce: u64,
}

#[derive(Serialize, Deserialize)]
struct Verdict {
    status: DeviceStatus,
}

impl ChannelInitiator {
    /// Starts the handshake. Also gives the frame to send.
    pub fn new(
        machine: &MachineIdentity,
        device: &StaticKey,
    ) -> Result<(Self, Vec<u8>), HandshakeError> {
        let setup = Setup { machine: machine.id, local: device, psk: None };
        let mut handshake = setup.initiate(&machine.key);
        let frame = handshake.write(&[])?;
        Ok((Self(handshake), frame))
    }

    /// Reads the daemon's answer, and gives the device's status and the channel's ciphers.
    pub fn finish(
        mut self,
        frame: &[u8],
    ) -> Result<(DeviceStatus, Sealer, Opener), HandshakeError> {
        let Verdict { status } = self.0.read_json(frame)?;
        let (sealer, opener) = ciphers(self.0)?;
        Ok((status, sealer, opener))
    }
}

impl FirstMessage {
    /// Decrypts a device's first frame with the daemon's key.
    pub fn read(
        frame: &[u8],
        machine: MachineId,
        daemon: &StaticKey,
    ) -> Result<Self, HandshakeError> {
        let mut handshake = Setup { machine, local: daemon, psk: None }.respond();
        handshake.read(frame)?;
        Ok(Self { key: handshake.remote_key()?, handshake })
    }

    /// The key of the device that made the message.
    pub fn key(&self) -> PublicKey {
        self.key
    }

    /// Gives the frame that tells the device its `status`, and the channel's ciphers.
    pub fn answer(
        mut self,
        status: DeviceStatus,
    ) -> Result<(Vec<u8>, Sealer, Opener), HandshakeError> {
        let frame = self.handshake.write_json(&Verdict { status })?;
        let (sealer, opener) = ciphers(self.handshake)?;
        Ok((frame, sealer, opener))
    }
}

impl Sealer {
    /// Encrypts the next record.
    pub fn seal(&mut self, record: &[u8]) -> Result<Bytes, BadCiphertext> {
        let mut frame = vec![0; record.len() + TAG];
        self.0.keys.write_message(self.0.nonce, record, &mut frame).map_err(|_| BadCiphertext)?;
        self.0.nonce += 1;
        Ok(frame.into())
    }
}

impl Opener {
    /// Decrypts the next frame.
    pub fn open(&mut self, frame: &[u8]) -> Result<Bytes, BadCiphertext> {
        let mut record = vec![0; frame.len()];
        let opened = self.0.keys.read_message(self.0.nonce, frame, &mut record);
        record.truncate(opened.map_err(|_| BadCiphertext)?);
        self.0.nonce += 1;
        Ok(record.into())
    }
}

fn ciphers(handshake: Handshake) -> Result<(Sealer, Opener), HandshakeError> {
    let keys = Arc::new(handshake.0.into_stateless_transport_mode()?);
    Ok((Sealer(Direction { keys: keys.clone(), nonce: 0 }), Opener(Direction { keys, nonce: 0 })))
}
