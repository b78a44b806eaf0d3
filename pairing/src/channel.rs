//! The channel handshake, and the ciphers that it leaves.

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

/// What the daemon thinks of a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DeviceStatus {
    Ok,
    Revoked,
    Expired,
    #[serde(other)]
    Unknown,
}

/// A device that has sent message 1.
pub struct ChannelInitiator(Handshake);

/// A valid message 1, which may be a replay.
pub struct FirstMessage {
    handshake: Handshake,
    key: PublicKey,
}

/// Encrypts one direction's records, in order.
pub struct Sealer(Direction);

/// Decrypts the other direction's.
pub struct Opener(Direction);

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
    /// Also gives the first frame.
    pub fn new(
        machine: &MachineIdentity,
        device: &StaticKey,
    ) -> Result<(Self, Vec<u8>), HandshakeError> {
        let setup = Setup { machine: machine.id, local: device, psk: None };
        let mut handshake = setup.initiate(&machine.key);
        let frame = handshake.write(&[])?;
        Ok((Self(handshake), frame))
    }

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
    pub fn read(
        frame: &[u8],
        machine: MachineId,
        daemon: &StaticKey,
    ) -> Result<Self, HandshakeError> {
        let mut handshake = Setup { machine, local: daemon, psk: None }.respond();
        handshake.read(frame)?;
        Ok(Self { key: handshake.remote_key()?, handshake })
    }

    pub fn key(&self) -> PublicKey {
        self.key
    }

    /// The daemon's first frame, and the ciphers for what follows.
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
    pub fn seal(&mut self, record: &[u8]) -> Result<Bytes, BadCiphertext> {
        let mut frame = vec![0; record.len() + TAG];
        self.0.keys.write_message(self.0.nonce, record, &mut frame).map_err(|_| BadCiphertext)?;
        self.0.nonce += 1;
        Ok(frame.into())
    }
}

impl Opener {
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
