//! Activity and Web Push, as `notify.md` describes them.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{SessionId, is_false};

/// The `notice` of a session whose program asked for a person and gave no reason.
pub const DEFAULT_NOTICE: &str = "Waiting for you";
/// The `notice` of a session whose program exited with status 0.
pub const FINISHED_NOTICE: &str = "Finished";
/// The `notice` of a session whose program failed. A space and the status follow.
pub const FAILED_NOTICE: &str = "Failed with status";
/// The `notice` of a session that reached its runtime limit.
pub const TIME_LIMIT_NOTICE: &str = "Stopped at its time limit";

/// The fields of a session that say whether it needs a person.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(default)]
pub struct Attention {
    /// What the session's program is doing.
    pub activity: Activity,
    /// Why the session waits, as one short line.
    pub notice: Option<String>,
    /// The file that `transom show` offered last.
    pub offer: Option<Offer>,
    /// Whether the session's pushes are turned off.
    #[serde(default, skip_serializing_if = "is_false")]
    #[cfg_attr(test, ts(as = "Option<bool>", optional))]
    pub muted: bool,
}

/// What a session's program is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Activity {
    /// It is busy.
    Working,
    /// It needs a person.
    Waiting,
    /// Neither. A value from a later release is read as this too.
    #[default]
    #[serde(other)]
    Idle,
}

/// A file that a program in the session wants its user to see.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Offer {
    /// The file's absolute path.
    pub path: String,
    /// Rises with each offer, so that offering the same file again counts as new.
    pub serial: u32,
}

/// All that a daemon needs to send Web Push to one browser. The keys are in base64url.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Subscription {
    /// The URL at the browser's push service.
    pub endpoint: String,
    /// The browser's public key, to which pushes are encrypted.
    pub p256dh: String,
    /// The browser's authentication secret.
    pub auth: String,
    /// The public half of the key that signs pushes (VAPID).
    pub vapid_public: String,
    /// The private half. The browser makes the key, so that all its machines can share it.
    pub vapid_private: String,
}

/// The endpoint, too, is a secret.
impl fmt::Debug for Subscription {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Subscription").finish_non_exhaustive()
    }
}

/// What a push decrypts to.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct Push {
    /// The id of the machine that sent it.
    pub machine: String,
    /// That machine's host name.
    pub machine_name: String,
    /// The session that it is about. A test push has none.
    pub session: Option<SessionId>,
    /// The notification's title.
    pub title: String,
    /// The notification's text.
    pub body: String,
    /// The serial of the offered file, if it is about one.
    pub offer: Option<u32>,
    /// How many of the machine's sessions are waiting, for the app's badge.
    pub waiting: usize,
}
