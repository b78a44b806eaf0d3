//! The pairing handshake: one request from the device, one answer from the daemon.

use serde::{Deserialize, Serialize};
use transom_spec::{MachineId, text, wire::DeviceId};

use crate::{
    HandshakeError, PairingLink, PublicKey, Secret, StaticKey,
    noise::{Handshake, Setup},
};

/// What the daemon tells a device that it has paired.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Grant {
    pub device_id: DeviceId,
    pub machine_name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<u64>,
}

/// A device that has sent its request.
pub struct Asking(Handshake);

/// A request that was made with a link's secret.
pub struct Request {
    handshake: Handshake,
    key: PublicKey,
    label: String,
}

#[derive(Serialize, Deserialize)]
struct Introduction {
    label: String,
}

impl Asking {
    /// Also gives the request's body.
    pub fn new(
        link: &PairingLink,
        device: &StaticKey,
        label: &str,
    ) -> Result<(Self, Vec<u8>), HandshakeError> {
        let setup = Setup { machine: link.machine.id, local: device, psk: Some(&link.secret) };
        let mut handshake = setup.initiate(&link.machine.key);
        let body = handshake.write_json(&Introduction { label: text::label(label) })?;
        Ok((Self(handshake), body))
    }

    pub fn finish(mut self, answer: &[u8]) -> Result<Grant, HandshakeError> {
        self.0.read_json(answer)
    }
}

impl Request {
    pub(crate) fn read(
        body: &[u8],
        machine: MachineId,
        daemon: &StaticKey,
        secret: &Secret,
    ) -> Result<Self, HandshakeError> {
        let mut handshake = Setup { machine, local: daemon, psk: Some(secret) }.respond();
        let Introduction { label } = handshake.read_json(body)?;
        Ok(Self { key: handshake.remote_key()?, label: text::label(&label), handshake })
    }

    pub fn key(&self) -> PublicKey {
        self.key
    }

    pub fn label(&self) -> &str {
        &self.label
    }

    /// The answer's body.
    pub fn grant(mut self, grant: &Grant) -> Result<Vec<u8>, HandshakeError> {
        self.handshake.write_json(grant)
    }
}
