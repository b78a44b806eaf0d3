//! What the two handshakes share: the version byte, the prologue and JSON payloads.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use snow::{Builder, HandshakeState};
use transom_spec::{MachineId, limits};

use crate::{PublicKey, Secret, StaticKey};

/// The version of links, pairing and channels.
pub const VERSION: u8 = 1;

/// What a device must know of a daemon to reach it and trust it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MachineIdentity {
    /// The id by which the relay finds the machine.
    pub id: MachineId,
    /// The daemon's Noise key.
    pub key: PublicKey,
}

/// Why a handshake failed, for a pairing or for a channel.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum HandshakeError {
    /// The other side's version is higher than [`VERSION`].
    #[error("the other side speaks a newer version of Transom; upgrade Transom here")]
    PeerNewer,
    /// The other side's version is lower than [`VERSION`].
    #[error("the other side speaks an older version of Transom; upgrade Transom there")]
    PeerOlder,
    /// The daemon answered with the plain [`refusal`].
    #[error("the link has expired or was already used; run `transom pair` for a new one")]
    Refused,
    /// The message could not be decrypted or parsed.
    #[error("the handshake is damaged, or was made with other keys")]
    Invalid,
}

/// A daemon's whole answer to a pairing that it refuses, or to a version that it doesn't speak.
pub fn refusal() -> Vec<u8> {
    vec![VERSION]
}

/// One side of a handshake in progress.
pub(crate) struct Handshake(pub HandshakeState);

pub(crate) struct Setup<'a> {
    pub machine: MachineId,
    pub local: &'a StaticKey,
    /// Present for a pairing, absent for a channel.
    pub psk: Option<&'a Secret>,
}

impl Setup<'_> {
    pub fn initiate(&self, daemon: &PublicKey) -> Handshake {
        self.build(Some(daemon))
    }

    pub fn respond(&self) -> Handshake {
        self.build(None)
    }

    fn build(&self, daemon: Option<&PublicKey>) -> Handshake {
        let (pattern, purpose) = match self.psk {
            Some(_) => ("Noise_IKpsk1_25519_AESGCM_SHA256", "transom pairing"),
            None => ("Noise_IK_25519_AESGCM_SHA256", "transom channel"),
        };
        let prologue = [purpose.as_bytes(), &[VERSION], &self.machine.0].concat();
        let state = || {
            let mut builder = Builder::new(pattern.parse()?)
                .prologue(&prologue)?
                .local_private_key(self.local.0.expose())?;
            if let Some(psk) = self.psk {
                builder = builder.psk(1, psk.expose())?;
            }
            #[cfg(test)]
            let builder = crate::vectors::with_fixed_ephemeral(builder, daemon.is_some());
            match daemon {
                Some(daemon) => builder.remote_public_key(&daemon.0)?.build_initiator(),
                None => builder.build_responder(),
            }
        };
        Handshake(state().expect("the pattern is fixed and the keys have its sizes"))
    }
}

impl Handshake {
    /// Makes the next handshake message, with the version byte before it.
    pub fn write(&mut self, payload: &[u8]) -> Result<Vec<u8>, HandshakeError> {
        let mut message = vec![VERSION; limits::PAIRING_BODY];
        let length = self.0.write_message(payload, &mut message[1..])?;
        message.truncate(1 + length);
        Ok(message)
    }

    pub fn write_json(&mut self, payload: &impl Serialize) -> Result<Vec<u8>, HandshakeError> {
        self.write(&serde_json::to_vec(payload)?)
    }

    /// Checks the version, and gives the payload of the message after it.
    pub fn read(&mut self, bytes: &[u8]) -> Result<Vec<u8>, HandshakeError> {
        match bytes {
            [version, ..] if *version > VERSION => Err(HandshakeError::PeerNewer),
            [version, ..] if *version < VERSION => Err(HandshakeError::PeerOlder),
            [_] => Err(HandshakeError::Refused),
            [_, message @ ..] if bytes.len() <= limits::PAIRING_BODY => {
                let mut payload = vec![0; message.len()];
                let length = self.0.read_message(message, &mut payload)?;
                payload.truncate(length);
                Ok(payload)
            }
            _ => Err(HandshakeError::Invalid),
        }
    }

    pub fn read_json<T: DeserializeOwned>(&mut self, bytes: &[u8]) -> Result<T, HandshakeError> {
        Ok(serde_json::from_slice(&self.read(bytes)?)?)
    }

    pub fn remote_key(&self) -> Result<PublicKey, HandshakeError> {
        let key = self.0.get_remote_static().and_then(|key| key.try_into().ok());
        key.map(PublicKey).ok_or(HandshakeError::Invalid)
    }
}

impl From<snow::Error> for HandshakeError {
    fn from(_: snow::Error) -> Self {
        Self::Invalid
    }
}

impl From<serde_json::Error> for HandshakeError {
    fn from(_: serde_json::Error) -> Self {
        Self::Invalid
    }
}
