//! The name under which a relay knows a daemon.

use std::{fmt, str::FromStr};

use ring::digest;
use serde::{Deserialize, Serialize};

/// The first 128 bits of the SHA-256 of a daemon's Ed25519 public key; in text, 32 hex digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct MachineId(#[serde(with = "hex")] pub [u8; 16]);

/// A text is not a machine id.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("a machine id is 32 hexadecimal digits")]
pub struct BadMachineId;

impl MachineId {
    /// The id of the daemon that has this Ed25519 public key.
    pub fn of_signing_key(public_key: &[u8]) -> Self {
        let mut id = [0; 16];
        id.copy_from_slice(&digest::digest(&digest::SHA256, public_key).as_ref()[..16]);
        Self(id)
    }
}

impl fmt::Display for MachineId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

impl FromStr for MachineId {
    type Err = BadMachineId;

    fn from_str(text: &str) -> Result<Self, BadMachineId> {
        hex::FromHex::from_hex(text).map(Self).map_err(|_| BadMachineId)
    }
}
