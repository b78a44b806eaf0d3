//! Paired devices, as the wire shows them.

use std::fmt;

use ring::digest;
use serde::{Deserialize, Serialize};

/// The first 8 bytes of the SHA-256 of a device's public key, in hex.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct DeviceId(pub String);

impl DeviceId {
    pub fn of_key(public_key: &[u8]) -> Self {
        Self(hex::encode(&digest::digest(&digest::SHA256, public_key).as_ref()[..8]))
    }
}

impl fmt::Display for DeviceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DeviceInfo {
    pub id: DeviceId,
    pub label: String,
    pub paired_at: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paired_by: Option<DeviceId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<u64>,
    pub connected: bool,
}
