//! What all control messages share: request ids, errors, the greeting and the daemon's status.

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::DeviceId;
use crate::{MachineId, Origin};

/// Capabilities that a client names in `hello`, and a daemon in `welcome`.
pub mod caps {
    pub const DEFLATE: &str = "deflate";
    pub const PUSHES: &str = "pushes";

    pub const NOTIFY: &str = "notify";
    pub const SEND: &str = "send";
    pub const UPLOAD: &str = "upload";
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "reqId must be a string or a whole number")]
pub enum ReqId {
    Number(i64),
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
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Envelope<M> {
    #[serde(flatten)]
    pub message: M,
    #[serde(rename = "reqId", skip_serializing_if = "Option::is_none")]
    pub req_id: Option<ReqId>,
}

impl<M: Serialize + DeserializeOwned> Envelope<M> {
    pub fn encode(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("messages hold only what JSON can")
    }

    /// A message that can't be understood gives the refusal, under whatever id it did carry.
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    BadMessage,
    Version,
    NotFound,
    SpawnFailed,
    Busy,
    Offline,
    Denied,
    TooLarge,
    IsDir,
    BadPath,
    Unsupported,
    NoSpace,
    #[serde(other)]
    Failed,
}

/// The body of `error`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{msg}")]
pub struct Refusal {
    pub code: ErrorCode,
    pub msg: String,
}

impl Refusal {
    pub fn new(code: ErrorCode, msg: impl Into<String>) -> Self {
        Self { code, msg: msg.into() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hello {
    pub version: u32,
    #[serde(default)]
    pub caps: Vec<String>,
}

impl Hello {
    pub fn has(&self, capability: &str) -> bool {
        self.caps.iter().any(|named| named == capability)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Welcome {
    pub version: u32,
    pub caps: Vec<String>,
    pub release: String,
    pub machine_name: String,
    pub home: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub device_id: Option<DeviceId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub pid: u32,
    pub release: String,
    pub machine_id: MachineId,
    pub relay: Origin,
    pub embedded: bool,
    pub start_socket: String,
    pub uplinks: Vec<UplinkStatus>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct UplinkStatus {
    pub state: UplinkState,
    pub transport: Transport,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub address: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum UplinkState {
    Connecting,
    Connected,
    Refused,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Transport {
    Quic,
    Ws,
}
