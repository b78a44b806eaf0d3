//! The messages of the `origins` capability, as `pairing.md` describes them.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{DeviceInfo, is_false};
use crate::Origin;

/// A control message from a client to a daemon that has the `origins` capability.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "OriginsRequest"))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Request {
    /// Describes a device that was paired without a description. It changes nothing that is set.
    DescribeDevice(Description),
}

/// The messages about devices, with the fields that this capability adds. Each can also be read as
/// the [`super::DaemonMessage`] of the same name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "OriginsAnswer"))]
#[serde(tag = "type", rename_all = "camelCase")]
#[allow(missing_docs, reason = "each variant's line covers its fields")]
pub enum Answer {
    /// All paired devices: the answer to `listDevices`, and an event when they change.
    Devices { devices: Vec<DescribedDevice> },
    /// A device has paired. `yours` says that this channel asked for its link.
    Paired {
        device: DescribedDevice,
        #[serde(default, skip_serializing_if = "is_false")]
        #[cfg_attr(test, ts(as = "Option<bool>", optional))]
        yours: bool,
    },
}

/// A paired device, and what the daemon knows of its app.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct DescribedDevice {
    /// The fields that every release gives.
    #[serde(flatten)]
    pub info: DeviceInfo,
    /// Here `app` is the daemon's judgement, and is absent if it can't tell.
    #[serde(flatten)]
    pub description: Description,
}

/// Where a device's code comes from, and how to find its pairings on other machines.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields, rename = "DeviceDescription"))]
#[serde(rename_all = "camelCase")]
pub struct Description {
    /// Who serves the device's code.
    pub app: Option<AppSource>,
    /// The origin of a browser's app.
    #[cfg_attr(test, ts(as = "Option<String>"))]
    pub app_origin: Option<Origin>,
    /// The same for all of this device's pairings.
    #[cfg_attr(test, ts(as = "Option<String>"))]
    pub install_id: Option<InstallId>,
}

/// Who serves a device's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum AppSource {
    /// A relay, which could therefore use the device's keys.
    Relay,
    /// A host that serves an exported app.
    Static,
    /// Nobody: the device is a command line.
    None,
    /// A source from a later release.
    #[serde(other)]
    Other,
}

/// 16 random bytes, in hex, that one installation of the app or the command line gives to every
/// machine. Its keys differ from machine to machine, so they can't serve for that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InstallId(#[serde(with = "hex")] pub [u8; 16]);

impl Request {
    /// Whether a control message has the `type` of one of these, whatever its other fields.
    pub fn has_type_of(json: &[u8]) -> bool {
        #[derive(Deserialize)]
        #[serde(tag = "type", rename_all = "camelCase")]
        enum Type {
            DescribeDevice {},
        }
        serde_json::from_slice::<Type>(json).is_ok()
    }
}
