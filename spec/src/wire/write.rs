//! The messages of the `write` capability, as `write.md` describes them.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::SessionId;

/// A control message from a client to a daemon that has the `write` capability.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "WriteRequest"))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Request {
    /// Asks whether a file could be saved.
    CheckSave {
        /// The file.
        path: String,
    },
    /// Changes a file, unless something else has.
    Save(Save),
    /// Adds files to git's index.
    Stage(IndexPaths),
    /// Takes the changes to files out of git's index, and leaves the files alone.
    Unstage(IndexPaths),
    /// Starts a session that commits what is staged.
    Commit(Commit),
}

/// A control message from a daemon that has the `write` capability.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "WriteAnswer"))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Answer {
    /// The answer to `save`.
    Saved {
        /// Whether the file was written.
        outcome: SaveOutcome,
    },
    /// The answer to `commit`.
    Committing {
        /// The session in which git runs.
        id: SessionId,
    },
}

/// Replaces one range of a file's bytes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Save {
    /// Names this save, so that a repeat writes nothing.
    pub save_id: String,
    /// The file.
    pub path: String,
    /// The SHA-256 of the content that was edited, in hex.
    pub before: String,
    /// The SHA-256 of the result, in hex.
    pub after: String,
    /// Where the range begins.
    pub offset: usize,
    /// Its length.
    pub remove: usize,
    /// The bytes that take its place, in base64.
    pub insert: String,
}

/// How a `save` ended, if it wasn't refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum SaveOutcome {
    /// The file has the new content.
    Written,
    /// The file has changed since it was read, and was left alone.
    Conflict,
}

/// Files to stage or unstage.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct IndexPaths {
    /// A directory of the repository.
    pub root: String,
    /// Relative to the repository's root.
    pub paths: Vec<String>,
}

/// Commits what is staged.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct Commit {
    /// Names this request, so that a repeat starts no second session.
    pub commit_id: String,
    /// A directory of the repository.
    pub root: String,
    /// The commit's message.
    pub message: String,
    /// The digest from `comparing`, so that only what the user saw is committed.
    pub staged: String,
    /// The session whose SSH agent may sign the commit.
    pub id: Option<SessionId>,
    /// The width of the new session's terminal.
    pub cols: Option<u32>,
    /// Its height.
    pub rows: Option<u32>,
}

impl Request {
    /// Whether a control message has the `type` of one of these, whatever its other fields.
    pub fn has_type_of(json: &[u8]) -> bool {
        #[derive(Deserialize)]
        #[serde(tag = "type", rename_all = "camelCase")]
        enum Type {
            CheckSave {},
            Save {},
            Stage {},
            Unstage {},
            Commit {},
        }
        serde_json::from_slice::<Type>(json).is_ok()
    }
}
