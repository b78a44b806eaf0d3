//! Sessions, as the wire shows them.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Ref, notify::Attention};
use crate::Size;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SessionId(pub String);

impl fmt::Display for SessionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SessionInfo {
    pub id: SessionId,
    pub name: String,
    pub title: String,
    pub state: SessionState,
    pub pid: u32,
    pub cmd: Vec<String>,
    pub foreground: String,
    pub cwd: String,
    #[serde(flatten)]
    pub size: Size,
    pub pinned: bool,
    pub created_at: u64,
    pub last_active: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit: Option<Exit>,
    #[serde(flatten)]
    pub attention: Attention,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SessionState {
    Running,
    Exited,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exit {
    pub code: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signal: Option<u8>,
    pub reason: ExitReason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ExitReason {
    Closed,
    RuntimeLimit,
    Shutdown,
    Lost,
    #[serde(other)]
    Exited,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "cmd must be a string or an array of strings")]
pub enum Command {
    Line(String),
    Argv(Vec<String>),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Spawn {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cmd: Option<Command>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cols: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_runtime: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Attach {
    pub id: SessionId,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_seq: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cols: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub history: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refill: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attached {
    pub r#ref: Ref,
    pub id: SessionId,
    pub seq: u64,
    pub head: u64,
    #[serde(flatten)]
    pub size: Size,
    pub snapshot: bool,
    pub credit: u64,
}

/// A session, by its id or by an attachment to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a session's id or an attachment's ref is needed")]
pub enum Target {
    Session { id: SessionId },
    Attachment { r#ref: Ref },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Submit {
    pub id: SessionId,
    pub submit_id: String,
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub enter: Option<bool>,
}
