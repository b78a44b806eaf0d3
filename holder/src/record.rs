//! A session's record: what the daemon needs to list it, and to restart it after its holder has
//! gone.

use std::{ffi::OsStr, os::unix::ffi::OsStrExt, path::PathBuf};

use serde::{Deserialize, Serialize};
use transom_spec::{
    Size, text,
    wire::{ErrorCode, Exit, Refusal, SessionId, agents::AgentState, notify::Attention},
};
use transom_store::{self as store, StoreError, Stored};

use crate::SessionPaths;

/// Everything about a session but its output. It is sent to the daemon at each change, and stored
/// as `sessions/ID.json`: by the holder until it has reported the exit, and by the daemon after
/// that.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct SessionRecord {
    /// The session's id.
    pub id: SessionId,
    /// The name that the user gave it, or nothing.
    pub name: String,
    /// Whether it is kept ahead of others when old exited sessions are removed.
    pub pinned: bool,
    /// The window title that the program set.
    pub title: String,
    /// The program's process id.
    pub pid: u32,
    /// The command and its arguments.
    pub argv: Vec<OsText>,
    /// The limit on its running time in seconds, or 0 for none.
    pub runtime: u32,
    /// The directory that the program was started in.
    pub started_in: OsText,
    /// The name of the program in the terminal's foreground. Empty after the exit.
    pub foreground: String,
    /// The working directories that the foreground has had, latest first.
    pub directories: Vec<OsText>,
    /// The terminal's size.
    pub size: Size,
    /// When it started, in Unix seconds.
    pub created_at: u64,
    /// Orders sessions that were created in the same second.
    pub created_nanos: u32,
    /// When there was last input or output, in Unix seconds.
    pub last_active: u64,
    /// How it ended. `None` while it runs.
    pub exit: Option<Exit>,
    /// Whether it is working, idle or waiting, and what it has to tell the user.
    pub attention: Attention,
    /// Set while it waits for its user and nobody has seen that.
    pub alert: Option<Alert>,
    /// Whether the foreground program reports its state by OSC 7501.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub reports_status: bool,
    /// What the daemon last said of the coding agent in the session, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<AgentReport>,
    /// What the daemon needs to find that agent's conversation again. Only the daemon reads it.
    #[serde(skip_serializing_if = "serde_json::Value::is_null")]
    pub conversation: serde_json::Value,
}

/// A coding agent's state, as the daemon has worked it out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AgentReport {
    /// What it is doing. It stays `Finished` after that has been seen.
    pub state: AgentState,
    /// Names the question or the turn's end, so that each is pushed once.
    pub event: String,
    /// What a push calls the session.
    pub title: String,
    /// What a push says.
    pub notice: String,
}

/// Says that a session waits for its user and nobody has seen it, so a push should be sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Alert {
    /// Counts the session's alerts, so that each is pushed once.
    pub serial: u32,
    /// Whether the session waits because it has offered a file.
    pub is_offer: bool,
}

/// A name from the operating system: a JSON string if it is UTF-8, and an array of bytes if not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum OsText {
    /// Valid UTF-8.
    Text(String),
    /// Any other bytes.
    Bytes(Vec<u8>),
}

impl Stored for SessionRecord {
    const VERSION: u32 = 1;
}

impl SessionRecord {
    /// Replaces the stored record.
    pub fn save(&self, paths: &SessionPaths) -> Result<(), StoreError> {
        store::save(&paths.record(&self.id), self)
    }

    /// Like [`Self::save`], for a change that the user asked for. The error tells the user that the
    /// change holds but wasn't stored.
    pub fn save_change(&self, paths: &SessionPaths) -> Result<(), Refusal> {
        self.save(paths).map_err(|error| {
            Refusal::new(ErrorCode::Failed, format!("Changed, but only for now: {error}."))
        })
    }

    /// Reads a stored record. `None` if there is none.
    pub fn load(paths: &SessionPaths, id: &SessionId) -> Result<Option<Self>, StoreError> {
        store::load(&paths.record(id))
    }

    /// Sets the name and the pin, each if it is given.
    pub fn update(&mut self, name: Option<&str>, pinned: Option<bool>) {
        if let Some(name) = name {
            self.name = text::label(name);
        }
        self.pinned = pinned.unwrap_or(self.pinned);
    }
}

impl OsText {
    /// The bytes that the operating system gave.
    pub fn as_bytes(&self) -> &[u8] {
        match self {
            Self::Text(text) => text.as_bytes(),
            Self::Bytes(bytes) => bytes,
        }
    }

    /// The same bytes as a path.
    pub fn to_path(&self) -> PathBuf {
        OsStr::from_bytes(self.as_bytes()).into()
    }
}

impl Default for OsText {
    fn default() -> Self {
        Self::Text(String::new())
    }
}

impl From<Vec<u8>> for OsText {
    fn from(bytes: Vec<u8>) -> Self {
        String::from_utf8(bytes).map_or_else(|error| Self::Bytes(error.into_bytes()), Self::Text)
    }
}

impl From<PathBuf> for OsText {
    fn from(path: PathBuf) -> Self {
        path.into_os_string().into_encoded_bytes().into()
    }
}
