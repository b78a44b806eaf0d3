//! The messages of the `forward` capability, as `forward.md` describes them.

use std::net::IpAddr;

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Ref, SessionId};

/// A control message from a client to a daemon that has the `forward` capability.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "ForwardRequest"))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Request {
    /// Connects to a loopback port.
    OpenForward(OpenForward),
    /// Lets the daemon send more.
    ForwardCredit {
        /// The forward.
        r#ref: Ref,
        /// The offset up to which the daemon may send.
        credit: u64,
    },
    /// The client will send no more data.
    ForwardEnd {
        /// The forward.
        r#ref: Ref,
    },
    /// Asks which ports have a listener.
    ListPorts {
        /// The session whose own ports are marked.
        #[cfg_attr(test, ts(optional))]
        id: Option<SessionId>,
    },
}

/// A control message from a daemon that has the `forward` capability.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "ForwardAnswer"))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Answer {
    /// The answer to `openForward`.
    Forwarding {
        /// The new forward.
        r#ref: Ref,
        /// The offset up to which the client may send.
        credit: u64,
    },
    /// Lets the client send more.
    ForwardCredit {
        /// The forward.
        r#ref: Ref,
        /// The offset up to which the client may send.
        credit: u64,
    },
    /// The server will send no more data.
    ForwardEnd {
        /// The forward.
        r#ref: Ref,
    },
    /// The answer to `listPorts`.
    Ports {
        /// Lowest first.
        ports: Vec<ListeningPort>,
    },
}

/// Connects to a loopback port.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct OpenForward {
    /// The port.
    pub port: u16,
    /// A loopback address. Without one, `127.0.0.1` and then `::1` are tried.
    pub address: Option<IpAddr>,
    /// The first bytes to send, in base64.
    pub data: Option<String>,
    /// The offset up to which the daemon may send.
    pub credit: u64,
}

/// A TCP port that a forward could reach.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ListeningPort {
    /// Its number.
    pub port: u16,
    /// The name of the program that listens.
    pub program: String,
    /// Whether that program belongs to the session that was asked about.
    pub in_session: bool,
}

impl Request {
    /// Whether a control message has the `type` of one of these, whatever its other fields.
    pub fn has_type_of(json: &[u8]) -> bool {
        #[derive(Deserialize)]
        #[serde(tag = "type", rename_all = "camelCase")]
        enum Type {
            OpenForward {},
            ForwardCredit {},
            ForwardEnd {},
            ListPorts {},
        }
        serde_json::from_slice::<Type>(json).is_ok()
    }
}
