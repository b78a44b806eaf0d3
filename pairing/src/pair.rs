//! The pairing handshake: one request from the device, one answer from the daemon.

use serde::{Deserialize, Serialize};
use transom_spec::{
    MachineId, text,
    wire::{DeviceId, Refusal, origins::Description},
};

pub use crate::deprecated::pair::*;
use crate::{
    HandshakeError, PairingLink, PublicKey, Secret, StaticKey,
    noise::{Handshake, Setup},
};

/// What the daemon tells a device that it has paired.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Grant {
    /// The id that the daemon knows the device by.
    pub device_id: DeviceId,
    /// The machine's name, for people.
    pub machine_name: String,
    /// When the pairing ends, in Unix seconds, if it was made through the embedded relay.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<u64>,
}

/// The device's side, after it has made its request.
pub struct PairingInitiator(Handshake);

/// The daemon's side: a request that was made with a link's secret.
pub struct Request {
    handshake: Handshake,
    key: PublicKey,
    label: String,
    takes_errors: bool,
    description: Description,
}

#[derive(Serialize, Deserialize)]
struct Introduction {
    label: String,
    /// The device can read an error in place of a grant.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    errors: bool,
    /// One that can't be read counts as none, so that it never stops a pairing.
    #[serde(flatten)]
    description: Option<Description>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Answer {
    Failed { error: Refusal },
    Granted(Grant),
}

impl PairingInitiator {
    /// Starts the handshake. Also gives the body of the request to send.
    pub fn new(
        link: &PairingLink,
        device: &StaticKey,
        label: &str,
    ) -> Result<(Self, Vec<u8>), HandshakeError> {
        let label = text::label(label);
        Self::ask(link, device, &Introduction { label, errors: false, description: None })
    }

    /// Like [`Self::new`], and asks to be told why if the daemon accepts the link but can't
    /// pair. Read the answer with [`Self::outcome`].
    pub fn with_errors(
        link: &PairingLink,
        device: &StaticKey,
        label: &str,
    ) -> Result<(Self, Vec<u8>), HandshakeError> {
        Self::described(link, device, label, Description::default())
    }

    /// Like [`Self::with_errors`], and says where the device's code comes from.
    pub fn described(
        link: &PairingLink,
        device: &StaticKey,
        label: &str,
        description: Description,
    ) -> Result<(Self, Vec<u8>), HandshakeError> {
        let (label, description) = (text::label(label), Some(description));
        Self::ask(link, device, &Introduction { label, errors: true, description })
    }

    /// Reads the daemon's answer to a request from [`Self::new`].
    pub fn finish(mut self, answer: &[u8]) -> Result<Grant, HandshakeError> {
        self.0.read_json(answer)
    }

    /// Reads the daemon's answer to a request from [`Self::with_errors`]. The inner error is the
    /// daemon's own, and the link can still be used after it.
    pub fn outcome(mut self, answer: &[u8]) -> Result<Result<Grant, Refusal>, HandshakeError> {
        Ok(match self.0.read_json(answer)? {
            Answer::Granted(grant) => Ok(grant),
            Answer::Failed { error } => Err(error),
        })
    }

    fn ask(
        link: &PairingLink,
        device: &StaticKey,
        introduction: &Introduction,
    ) -> Result<(Self, Vec<u8>), HandshakeError> {
        let setup = Setup { machine: link.machine.id, local: device, psk: Some(&link.secret) };
        let mut handshake = setup.initiate(&link.machine.key);
        let body = handshake.write_json(introduction)?;
        Ok((Self(handshake), body))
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
        let Introduction { label, errors, description } = handshake.read_json(body)?;
        let key = handshake.remote_key()?;
        let description = description.unwrap_or_default();
        Ok(Self { key, label: text::label(&label), handshake, takes_errors: errors, description })
    }

    /// The key of the device that wants to pair.
    pub fn key(&self) -> PublicKey {
        self.key
    }

    /// The name that the device gave itself, cleaned for display.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// What the device says of itself, which nothing has checked.
    pub fn description(&self) -> &Description {
        &self.description
    }

    /// Accepts the request, and gives the body of the answer.
    pub fn grant(mut self, grant: &Grant) -> Result<Vec<u8>, HandshakeError> {
        self.handshake.write_json(grant)
    }

    /// The answer's body when the link is good but the daemon can't pair. A device that didn't
    /// ask for errors gets the plain refusal.
    pub fn fail(mut self, error: Refusal) -> Result<Vec<u8>, HandshakeError> {
        match self.takes_errors {
            true => self.handshake.write_json(&Answer::Failed { error }),
            false => Ok(crate::refusal()),
        }
    }
}
