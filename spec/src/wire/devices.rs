//! Paired devices, as the wire shows them.

use std::fmt;

use ring::digest;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

/// The first 8 bytes of the SHA-256 of a device's public key, in hex.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct DeviceId(pub String);

impl DeviceId {
    /// The id of the device that has this Noise public key.
    pub fn of_key(public_key: &[u8]) -> Self {
        Self(hex::encode(&digest::digest(&digest::SHA256, public_key).as_ref()[..8]))
    }
}

impl fmt::Display for DeviceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// A paired device.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct DeviceInfo {
    /// Its id, which comes from its key.
    pub id: DeviceId,
    /// What the user calls it.
    pub label: String,
    /// When it was paired, in Unix seconds.
    pub paired_at: u64,
    /// The device that made its pairing link. Absent if the link was made at the desk.
    pub paired_by: Option<DeviceId>,
    /// When its pairing ends, in Unix seconds. Only a pairing through the embedded relay does.
    pub expires_at: Option<u64>,
    /// Whether it has a channel open.
    pub connected: bool,
}
