//! Sessions, as the wire shows them.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Ref, notify::Attention};
use crate::Size;

/// A session's id: 12 hexadecimal digits.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct SessionId(pub String);

impl fmt::Display for SessionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// A session, as the list shows it.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct SessionInfo {
    /// Its id.
    pub id: SessionId,
    /// What the user calls it. May be empty.
    pub name: String,
    /// The terminal title that its program set. May be empty.
    pub title: String,
    /// Whether its program still runs.
    pub state: SessionState,
    /// The id of the process that was started.
    pub pid: u32,
    /// That process's program and arguments.
    pub cmd: Vec<String>,
    /// The name of the foreground process.
    pub foreground: String,
    /// The working directory of the foreground process.
    pub cwd: String,
    /// Its terminal's size.
    #[serde(flatten)]
    pub size: Size,
    /// Whether the user pinned it. A pinned session isn't removed to make room after it exits.
    pub pinned: bool,
    /// When it started, in Unix seconds.
    pub created_at: u64,
    /// When it last had input or output, in Unix seconds.
    pub last_active: u64,
    /// How it ended, if it has.
    pub exit: Option<Exit>,
    /// Whether it needs a person.
    #[serde(flatten)]
    pub attention: Attention,
}

/// Whether a session's program still runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum SessionState {
    /// It runs.
    Running,
    /// It has ended. Its last screen can still be viewed.
    Exited,
}

/// How a session ended.
#[skip_serializing_none]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Exit {
    /// The exit status, or 128 plus the number of the signal.
    pub code: u8,
    /// The number of the signal that ended the process, if one did.
    pub signal: Option<u8>,
    /// What brought the end about.
    pub reason: ExitReason,
}

/// What ended a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum ExitReason {
    /// A client closed it.
    Closed,
    /// It reached the longest runtime that it was given.
    RuntimeLimit,
    /// Its holder was told to stop, as at a reboot.
    Shutdown,
    /// Its holder vanished, so the exit status is unknown.
    Lost,
    /// The program ended by itself. A reason from a later release is read as this too.
    #[serde(other)]
    Exited,
}

/// What a new session runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(untagged, expecting = "cmd must be a string or an array of strings")]
pub enum Command {
    /// A command line for the user's login shell.
    Line(String),
    /// A program and its arguments.
    Argv(Vec<String>),
}

/// Starts a session.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct Spawn {
    /// Its directory, which may begin with `~`. The default is home.
    pub cwd: Option<String>,
    /// What it runs. The default is the user's login shell.
    pub cmd: Option<Command>,
    /// Its terminal's width. The default is 80.
    pub cols: Option<u32>,
    /// Its terminal's height. The default is 24.
    pub rows: Option<u32>,
    /// What the user calls it.
    pub name: Option<String>,
    /// The seconds after which it is ended.
    pub max_runtime: Option<u32>,
}

/// Starts viewing a session.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct Attach {
    /// The session.
    pub id: SessionId,
    /// The output offset that the client already has, from which it would like to go on.
    pub last_seq: Option<u64>,
    /// The viewer's width. A viewer that gives no size never resizes the session.
    pub cols: Option<u32>,
    /// The viewer's height.
    pub rows: Option<u32>,
    /// The most lines of history in a snapshot. The default is all.
    pub history: Option<u32>,
    /// Whether a viewer that was skipped ahead gets the history again afterwards. The default is
    /// yes.
    pub refill: Option<bool>,
}

/// An attachment is open.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Attached {
    /// The attachment's stream.
    pub r#ref: Ref,
    /// The session.
    pub id: SessionId,
    /// The offset at which its output starts.
    pub seq: u64,
    /// The offset that the session has reached. Output below it is a replay.
    pub head: u64,
    /// The terminal's size.
    #[serde(flatten)]
    pub size: Size,
    /// Whether a snapshot comes first.
    pub snapshot: bool,
    /// The offset up to which the client may send input.
    pub credit: u64,
}

/// A session, by its id or by an attachment to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(untagged, expecting = "a session's id or an attachment's ref is needed")]
#[allow(missing_docs, reason = "each variant's line covers its fields")]
pub enum Target {
    /// The session with this id.
    Session { id: SessionId },
    /// The session that this attachment views.
    Attachment { r#ref: Ref },
}

/// Text to type into a session as a paste, followed by Enter whatever the screen shows.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct Submit {
    /// The session to type into.
    pub id: SessionId,
    /// Chosen by the client. A repeat with the same id types nothing.
    pub submit_id: String,
    /// The text.
    pub text: String,
    /// Whether Enter follows. The default is yes.
    pub enter: Option<bool>,
}
