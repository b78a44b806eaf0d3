//! The messages of the `send` capability, as `messages.md` describes them.
//!
//! They have enums of their own, so that a program which matches every [`super::ClientMessage`] or
//! [`super::DaemonMessage`] still compiles. Both kinds travel in an [`super::Envelope`].

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Ref, SessionId};
use crate::keys::KeyReport;

/// A control message from a client to a daemon that has the `send` capability.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "SendRequest"))]
#[serde(tag = "type", rename_all = "camelCase")]
#[allow(missing_docs, reason = "each variant's line covers its fields")]
pub enum Request {
    /// Types a message into a session, and presses Enter only if the program took the text.
    Send(Message),
    /// Drops the input that the session's program hasn't read.
    DiscardInput { id: SessionId },
    /// Asks for the daemon's time, by which a message says when it left.
    Clock,
}

/// A control message from a daemon that has the `send` capability.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "SendAnswer"))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[allow(missing_docs, reason = "each variant's line covers its fields")]
pub enum Answer {
    /// The answer to `send`.
    Sent { submit_id: String, outcome: Outcome },
    /// The answer to `clock`: the daemon's time, in Unix milliseconds.
    Clock { now: u64 },
    /// Some of the input that this attachment's next `inputAck` covers was dropped, not written.
    InputDiscarded { r#ref: Ref },
}

/// Text that a person composed, to be followed by Enter once the program has taken it.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields, rename = "Send"))]
#[serde(rename_all = "camelCase")]
pub struct Message {
    /// The session to type into.
    pub id: SessionId,
    /// Chosen by the client. A repeat with the same id gets the same outcome, and types nothing.
    pub submit_id: String,
    /// The text, in pieces that are each pasted separately, such as a picture's path and its
    /// caption.
    pub parts: Vec<String>,
    /// The offset of the output that the person had seen when they sent it.
    pub seen: Option<u64>,
    /// Milliseconds since the person sent it, if it didn't leave at once.
    pub waited: Option<u64>,
    /// When this copy left its sender, by the daemon's clock.
    pub left_at: Option<u64>,
}

/// What became of a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Outcome {
    /// The text and Enter were typed.
    Delivered,
    /// Its one character was pressed as a key.
    Key,
    /// Nothing was typed: the program waits for a permission or a choice.
    Blocked,
    /// Nothing was typed: the message waited, and the session has moved on.
    Changed,
    /// Nothing was typed: the message waited too long.
    Stale,
    /// It was dropped before the program had read all of it.
    Discarded,
    /// Text was typed, but the program didn't show it, so Enter wasn't.
    #[serde(other)]
    Unconfirmed,
}

impl Request {
    /// Whether a control message has the `type` of one of these, whatever its other fields.
    pub fn has_type_of(json: &[u8]) -> bool {
        #[derive(Deserialize)]
        #[serde(tag = "type", rename_all = "camelCase")]
        enum Type {
            Send {},
            DiscardInput {},
            Clock {},
        }
        serde_json::from_slice::<Type>(json).is_ok()
    }
}

impl Answer {
    /// The ref of a control message, if that is `inputDiscarded`.
    pub fn discarded_ref(json: &[u8]) -> Option<Ref> {
        match serde_json::from_slice(json) {
            Ok(Self::InputDiscarded { r#ref }) => Some(r#ref),
            _ => None,
        }
    }
}

/// The field by which a `spawn` can be repeated without starting a second session.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct SpawnOnce {
    /// Chosen by the client. A repeat with the same id attaches to the first one's session.
    pub spawn_id: Option<String>,
}

/// Whether a frame of input is Ctrl-C, Ctrl-Z or Ctrl-\\ alone, in any of the keyboard's modes.
pub fn is_interrupt(input: &[u8]) -> bool {
    let report = KeyReport::parse(input).filter(|key| key.length == input.len());
    matches!(input, b"\x03" | b"\x1a" | b"\x1c")
        || report.is_some_and(|key| "cz\\".chars().any(|c| key.is_press_of(c, KeyReport::CTRL)))
}
