//! The messages of the `review` capability, as `review.md` describes them.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay, skip_serializing_none};

use super::{
    Ref, SessionId,
    files::{Area, ChangeStatus},
    is_false,
};

/// A control message from a client to a daemon that has the `review` capability.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "ReviewRequest"))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Request {
    /// Asks what can be compared in a repository.
    DescribeRepository(InRepository),
    /// Streams the files that differ, as [`Entry`] lines.
    Compare(Compare),
    /// Streams the diffs of some files, as [`FileDiff`] lines.
    ReadDiffs(ReadDiffs),
    /// Reads content that git has stored.
    ReadBlob {
        /// A directory of the repository.
        root: String,
        /// The content's id.
        blob: ObjectId,
    },
}

/// A control message from a daemon that has the `review` capability.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "ReviewAnswer"))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Answer {
    /// The answer to `describeRepository`.
    Repository(RepositoryInfo),
    /// The answer to `compare`.
    Comparing {
        /// The stream of entries.
        r#ref: Ref,
        /// What is compared.
        #[serde(flatten)]
        summary: Summary,
    },
    /// The answer to `readDiffs`.
    Diffs {
        /// The stream of diffs.
        r#ref: Ref,
    },
}

/// Names a repository.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct InRepository {
    /// The session in whose directory a relative or absent `root` starts.
    pub id: Option<SessionId>,
    /// A directory of the working tree.
    pub root: Option<String>,
}

/// The answer to `describeRepository`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct RepositoryInfo {
    /// The top of the working tree.
    pub root: String,
    /// The branch that is checked out. Empty when HEAD is detached.
    pub branch: String,
    /// The last commits of HEAD, the newest first.
    pub commits: Vec<CommitInfo>,
    /// Other branches, any of which can be a base.
    pub branches: Vec<String>,
    /// The working trees that belong with this one.
    pub related: Vec<Related>,
}

/// A commit.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct CommitInfo {
    /// Its full id.
    pub id: ObjectId,
    /// The first paragraph of its message.
    pub subject: String,
    /// The rest of its message. Only `comparing` has it.
    pub body: Option<String>,
    /// Its author's name.
    pub author: String,
    /// When it was committed, in Unix seconds.
    pub time: i64,
}

/// A working tree that belongs with another.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Related {
    /// Its absolute path.
    pub path: String,
    /// What it is to the other.
    pub kind: Relation,
    /// The branch that a worktree has checked out.
    pub branch: Option<String>,
}

/// What one working tree is to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Relation {
    /// Another working tree of the same repository.
    Worktree,
    /// One of its submodules.
    Submodule,
    /// The repository whose submodule it is.
    Superproject,
    /// An unrelated repository in one of its directories.
    Repository,
}

/// Asks which files differ.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Compare {
    /// Where.
    #[serde(flatten)]
    pub repository: InRepository,
    /// Between what.
    pub comparison: Comparison,
}

/// What is compared with what.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Comparison {
    /// All that isn't committed.
    Working,
    /// One commit, against its first parent.
    Commit {
        /// Its id, or any other name that git has for it.
        commit: String,
    },
    /// The commits of HEAD since it left a base.
    Branch {
        /// A branch. By default the daemon chooses.
        #[cfg_attr(test, ts(optional))]
        base: Option<String>,
    },
}

/// What `comparing` says ahead of the entries.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields, rename = "ComparisonSummary"))]
pub struct Summary {
    /// The top of the working tree.
    pub root: String,
    /// The branch that is checked out. Empty when HEAD is detached.
    pub branch: String,
    /// How many entries follow.
    pub total: usize,
    /// More has changed than is listed.
    pub truncated: bool,
    /// What git is in the middle of.
    pub operation: Option<Operation>,
    /// For `working`: a digest of HEAD and all that is staged.
    pub staged: Option<String>,
    /// For `commit`: that commit.
    pub commit: Option<CommitInfo>,
    /// For `branch`: the name of the base.
    pub base: Option<String>,
    /// For `branch`: the number of commits since the merge base.
    pub ahead: Option<u64>,
}

/// A git command that has stopped part-way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "GitOperation"))]
#[serde(rename_all = "kebab-case")]
pub enum Operation {
    /// `git merge`, or anything else that has left conflicts.
    Merge,
    /// `git rebase` or `git am`.
    Rebase,
    /// `git cherry-pick`.
    CherryPick,
    /// `git revert`.
    Revert,
}

/// A file, and the two sides between which it is compared.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct FileSides {
    /// Relative to the root.
    pub path: String,
    /// Its path on the old side, if it was renamed.
    pub from: Option<String>,
    /// The earlier side.
    pub old: Side,
    /// The later side.
    pub new: Side,
}

/// One line of a `compare`: a file that differs.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields, rename = "ComparedFile"))]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    /// Which file, and between what.
    #[serde(flatten)]
    pub file: FileSides,
    /// What happened to it.
    pub status: ChangeStatus,
    /// For `working`: where the change is.
    pub area: Option<Area>,
    /// The old content, if there is any.
    pub old_blob: Option<ObjectId>,
    /// The new content, if git has it stored.
    pub new_blob: Option<ObjectId>,
    /// Changes when the content on either side does.
    pub version: String,
    /// Lines that were added.
    pub added: Option<u64>,
    /// Lines that were removed.
    pub removed: Option<u64>,
    /// Why there are no lines to show.
    pub opaque: Option<Opaque>,
    /// A tool wrote it, so it is seldom worth reading.
    #[serde(default, skip_serializing_if = "is_false")]
    #[cfg_attr(test, ts(as = "Option<bool>", optional))]
    pub generated: bool,
    /// It is a symbolic link.
    #[serde(default, skip_serializing_if = "is_false")]
    #[cfg_attr(test, ts(as = "Option<bool>", optional))]
    pub symlink: bool,
    /// The configured filter that it goes through.
    pub filter: Option<String>,
    /// It is another repository.
    pub nested: Option<Nested>,
}

/// Why a changed file has no lines to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Opaque {
    /// It isn't text.
    Binary,
    /// It is too large to compare.
    Large,
    /// Only its filter could tell what has changed.
    Filtered,
    /// It is no regular file, or may not be read.
    Unreadable,
}

/// A repository inside a working tree.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Nested {
    /// What it is to the outer one.
    pub kind: Relation,
    /// It is a submodule whose commit has changed, which is all that staging it records.
    #[serde(default, skip_serializing_if = "is_false")]
    #[cfg_attr(test, ts(as = "Option<bool>", optional))]
    pub moved: bool,
    /// How many files have changed inside it. Absent if it wasn't looked into.
    pub changed: Option<usize>,
    /// The first of those, relative to its own root.
    pub paths: Vec<String>,
}

/// Asks for the diffs of some files.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct ReadDiffs {
    /// A directory of the repository.
    pub root: String,
    /// The files.
    pub files: Vec<FileSides>,
    /// The bytes of the largest diff that is wanted.
    pub limit: Option<u64>,
}

/// One line of a `readDiffs`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum FileDiff {
    /// Git's unified diff.
    Text(String),
    /// The diff is over the limit. Always true.
    TooLarge(bool),
    /// Why there is no diff, as a sentence.
    Error(String),
}

/// One side of a comparison: `empty`, `index`, `working`, or a commit's full id.
#[derive(Clone, Debug, PartialEq, Eq, Hash, SerializeDisplay, DeserializeFromStr)]
#[cfg_attr(test, derive(ts_rs::TS), ts(type = "string"))]
pub enum Side {
    /// No files at all.
    Empty,
    /// A commit.
    Commit(ObjectId),
    /// What is staged.
    Index,
    /// The files on the disk.
    Working,
}

/// The full id of a git object. It is all hex digits, so git can't take it for an option.
#[derive(Clone, Debug, PartialEq, Eq, Hash, SerializeDisplay, DeserializeFromStr)]
#[cfg_attr(test, derive(ts_rs::TS), ts(type = "string"))]
pub struct ObjectId(String);

/// A text is not the full id of a git object.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("a git object's id has 40 or 64 hexadecimal digits")]
pub struct BadObjectId;

impl Request {
    /// Whether a control message has the `type` of one of these, whatever its other fields.
    pub fn has_type_of(json: &[u8]) -> bool {
        #[derive(Deserialize)]
        #[serde(tag = "type", rename_all = "camelCase")]
        enum Type {
            DescribeRepository {},
            Compare {},
            ReadDiffs {},
            ReadBlob {},
        }
        serde_json::from_slice::<Type>(json).is_ok()
    }
}

impl ObjectId {
    /// The digits.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for ObjectId {
    type Err = BadObjectId;

    fn from_str(text: &str) -> Result<Self, BadObjectId> {
        let is_id = [40, 64].contains(&text.len()) && text.bytes().all(|it| it.is_ascii_hexdigit());
        is_id.then(|| Self(text.to_ascii_lowercase())).ok_or(BadObjectId)
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl FromStr for Side {
    type Err = BadObjectId;

    fn from_str(text: &str) -> Result<Self, BadObjectId> {
        Ok(match text {
            "empty" => Self::Empty,
            "index" => Self::Index,
            "working" => Self::Working,
            id => Self::Commit(id.parse()?),
        })
    }
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Empty => "empty",
            Self::Index => "index",
            Self::Working => "working",
            Self::Commit(id) => id.as_str(),
        })
    }
}
