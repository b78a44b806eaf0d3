//! What all control messages share: request ids, errors, the greeting and the daemon's status.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_with::skip_serializing_none;

use super::DeviceId;
use crate::{MachineId, Origin};

/// Capabilities that a client names in `hello`, and a daemon in `welcome`.
pub mod caps {
    /// The client can inflate, so the daemon may deflate what it sends.
    pub const DEFLATE: &str = "deflate";
    /// The client can decode zstd, so the daemon may send a long read as one zstd stream.
    pub const ZSTD: &str = "zstd";
    /// The client wants events: `sessions`, `devices` and `paired`, unasked. This isn't Web Push.
    pub const PUSHES: &str = "pushes";

    /// The daemon understands the messages of [`crate::wire::agents`]. From a client: it wants the
    /// `agents` event.
    pub const AGENTS: &str = "agents";
    /// The daemon understands the messages of [`crate::wire::lists`]. From a client: it wants
    /// changes in place of whole lists.
    pub const LIST_CHANGES: &str = "listChanges";

    /// The daemon understands the messages of [`crate::wire::forward`].
    pub const FORWARD: &str = "forward";
    /// The daemon understands the messages of [`crate::wire::names`].
    pub const NAMES: &str = "names";
    /// The daemon reports each session's activity, and sends Web Push.
    pub const NOTIFY: &str = "notify";
    /// The daemon understands the messages of [`crate::wire::origins`].
    pub const ORIGINS: &str = "origins";
    /// The daemon understands the messages of [`crate::wire::upload`].
    pub const RESUMABLE_UPLOAD: &str = "resumableUpload";
    /// The daemon understands the messages of [`crate::wire::review`].
    pub const REVIEW: &str = "review";
    /// The daemon understands the messages of [`crate::wire::search`].
    pub const SEARCH: &str = "search";
    /// The daemon understands the messages of [`crate::wire::send`].
    pub const SEND: &str = "send";
    /// The daemon understands the messages of [`crate::wire::terminal`].
    pub const TERMINAL: &str = "terminal";
    /// The daemon takes uploads.
    pub const UPLOAD: &str = "upload";
    /// The daemon understands the messages of [`crate::wire::write`].
    pub const WRITE: &str = "write";

    /// All that a client can name.
    pub const OF_CLIENT: &[&str] = &[AGENTS, DEFLATE, LIST_CHANGES, PUSHES, ZSTD];
    /// All that a daemon can name. A daemon of this release names them all.
    pub const OF_DAEMON: &[&str] = &[
        AGENTS,
        FORWARD,
        LIST_CHANGES,
        NAMES,
        NOTIFY,
        ORIGINS,
        RESUMABLE_UPLOAD,
        REVIEW,
        SEARCH,
        SEND,
        TERMINAL,
        UPLOAD,
        WRITE,
    ];
}

/// An id that a client gives a request, and that comes back on the answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(untagged, expecting = "reqId must be a string or a whole number")]
pub enum ReqId {
    /// A whole number.
    Number(i64),
    /// Any string.
    Text(String),
}

impl ReqId {
    /// The id in a JSON object, whatever is wrong with its other fields.
    pub fn within(json: &[u8]) -> Option<Self> {
        #[derive(Deserialize)]
        struct Identified {
            #[serde(rename = "reqId")]
            req_id: ReqId,
        }
        serde_json::from_slice::<Identified>(json).ok().map(|it| it.req_id)
    }
}

/// A control message and the id of the request that it is or answers.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Envelope<M> {
    /// The message, whose fields stand beside `reqId` in the JSON.
    #[serde(flatten)]
    pub message: M,
    /// Absent on events, and on requests that need no answer.
    #[serde(rename = "reqId")]
    pub req_id: Option<ReqId>,
}

impl<M: Serialize + DeserializeOwned> Envelope<M> {
    /// The message as JSON.
    pub fn encode(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("messages hold only what JSON can")
    }

    /// Reads JSON. If that fails, the error is the refusal to send back, under the `reqId` if one
    /// could be read.
    pub fn decode(json: &[u8]) -> Result<Self, Envelope<Refusal>> {
        serde_json::from_slice(json).map_err(|error| {
            // The cause quotes the input, which may be as large as a whole message.
            let cause: String = error.to_string().chars().take(120).collect();
            Envelope {
                message: Refusal::new(ErrorCode::BadMessage, format!("Bad message: {cause}")),
                req_id: ReqId::within(json),
            }
        })
    }
}

impl<M> From<M> for Envelope<M> {
    fn from(message: M) -> Self {
        Self { message, req_id: None }
    }
}

/// Why a request was refused, for programs to act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    /// Not JSON, an unknown type, or a missing or wrong field.
    BadMessage,
    /// The two sides share no version of the wire.
    Version,
    /// No such session, attachment, device or file.
    NotFound,
    /// The command could not be started.
    SpawnFailed,
    /// Too much is open or waiting, or a session to restart is still running.
    Busy,
    /// The daemon can't reach its relay.
    Offline,
    /// Not allowed to this client, or by the file system.
    Denied,
    /// An image, an upload or a message's text is over its limit.
    TooLarge,
    /// A directory was named where a file is needed.
    IsDir,
    /// A malformed path or query, or too many paths.
    BadPath,
    /// The file is of a kind that can't be read this way.
    Unsupported,
    /// There is no room for an upload.
    NoSpace,
    /// Anything else. A code from a later release is read as this too.
    #[serde(other)]
    Failed,
}

/// The body of `error`: why a request was not carried out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[error("{msg}")]
pub struct Refusal {
    /// The cause, for programs.
    pub code: ErrorCode,
    /// The cause, as a sentence for a person.
    pub msg: String,
}

impl Refusal {
    /// A refusal with this code and sentence.
    pub fn new(code: ErrorCode, msg: impl Into<String>) -> Self {
        Self { code, msg: msg.into() }
    }
}

/// A client's first message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Hello {
    /// The newest version of the wire that the client speaks.
    pub version: u32,
    /// The client's capabilities.
    #[serde(default)]
    pub caps: Vec<String>,
}

impl Hello {
    /// Whether the client named this capability, one of [`caps`].
    pub fn has(&self, capability: &str) -> bool {
        self.caps.iter().any(|named| named == capability)
    }
}

/// A daemon's first message.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct Welcome {
    /// The version of the wire that both sides now use.
    pub version: u32,
    /// The daemon's capabilities: the optional features that it has.
    pub caps: Vec<String>,
    /// The daemon's release, such as `0.1.0`.
    pub release: String,
    /// The computer's host name.
    pub machine_name: String,
    /// The home directory of the daemon's user.
    pub home: String,
    /// The client's own id. A local client has none.
    pub device_id: Option<DeviceId>,
}

impl Welcome {
    /// Whether the daemon named this capability, one of [`caps`].
    pub fn has(&self, capability: &str) -> bool {
        self.caps.iter().any(|named| named == capability)
    }
}

/// What `transom status` shows about a running daemon.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Status {
    /// The daemon's process id.
    pub pid: u32,
    /// The daemon's release, such as `0.1.0`.
    pub release: String,
    /// The name under which a relay knows the daemon.
    #[cfg_attr(test, ts(type = "string"))]
    pub machine_id: MachineId,
    /// The relay's origin.
    #[cfg_attr(test, ts(type = "string"))]
    pub relay: Origin,
    /// Whether the relay runs inside the daemon, because no other was joined.
    pub embedded: bool,
    /// The path of the socket that takes START frames.
    pub start_socket: String,
    /// The daemon's connections to the relay.
    pub uplinks: Vec<UplinkStatus>,
}

/// One connection from the daemon to its relay.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct UplinkStatus {
    /// How far it has come.
    pub state: UplinkState,
    /// What carries it.
    pub transport: Transport,
    /// The relay's IP address and port, where known.
    pub address: Option<String>,
    /// Why the last attempt failed, as a sentence.
    pub error: Option<String>,
}

/// How far an uplink has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum UplinkState {
    /// The daemon is dialling, or waiting to dial again.
    Connecting,
    /// Devices can reach the daemon through it.
    Connected,
    /// The relay and the daemon did not accept each other.
    Refused,
}

/// What carries an uplink.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Transport {
    /// QUIC, which is tried first.
    Quic,
    /// A WebSocket, for networks that block UDP.
    Ws,
}
