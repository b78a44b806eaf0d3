//! Whether the daemon keeps its computer awake, as the answer to `status` tells it.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

/// The field that `status` has beside those of [`super::Status`].
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct AwakeReport {
    /// Absent if the daemon is too old to keep its computer awake.
    pub awake: Option<AwakeStatus>,
}

/// Whether the computer is being kept awake, and why.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct AwakeStatus {
    /// Whether the system has granted a lock against sleep, which the daemon still has.
    pub held: bool,
    /// Why the daemon wants that lock, or why it doesn't.
    pub reason: AwakeReason,
    /// With the reason `recent`: when that ends, in Unix seconds.
    pub until: Option<u64>,
    /// Why a lock that is wanted could not be had.
    pub error: Option<String>,
}

/// Why the computer should stay awake, or why it may sleep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum AwakeReason {
    /// A session is working.
    Working,
    /// A session waits for a decision.
    Decision,
    /// A paired device is attached to a session.
    Device,
    /// One of those was so a short while ago.
    Recent,
    /// It may sleep, because the setting is off.
    Off,
    /// It may sleep, because it runs on a battery.
    Battery,
    /// It may sleep, because nothing is going on.
    Idle,
    /// A reason from a later release.
    #[serde(other)]
    Other,
}
