//! Finding and reading files, as `files.md` describes it.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Ref, SessionId, is_false};

/// Asks whether some paths exist, and what they are.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Stat {
    /// The session in whose directory a relative path starts. Without one it starts at home.
    pub id: Option<SessionId>,
    /// The paths to look at.
    #[serde(default)]
    pub paths: Vec<String>,
}

/// What `stat` found at one path.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct StatEntry {
    /// The path, as it was asked.
    pub path: String,
    /// False also for a path that is malformed or out of reach.
    pub exists: bool,
    /// What is there.
    pub kind: Option<EntryKind>,
    /// Its size in bytes. Absent means zero.
    pub size: Option<u64>,
    /// When it was last changed, in Unix seconds. Absent means zero.
    pub mtime: Option<i64>,
}

/// What a path names, with symlinks followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum EntryKind {
    /// A regular file.
    File,
    /// A directory.
    Dir,
    /// Anything else, such as a socket or a device.
    Other,
}

/// Opens a stream of a file's bytes.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct Read {
    /// The session in whose directory a relative path starts. Without one it starts at home.
    pub id: Option<SessionId>,
    /// The file to read.
    pub path: String,
    /// The byte to start at. A negative one counts back from the end.
    pub offset: Option<i64>,
    /// The most bytes to send.
    pub length: Option<u64>,
    /// Keep sending what is appended, like `tail -F`.
    #[serde(default, skip_serializing_if = "is_false")]
    #[cfg_attr(test, ts(as = "Option<bool>", optional))]
    pub follow: bool,
    /// Send any regular file, without the caps on text and images.
    #[serde(default, skip_serializing_if = "is_false")]
    #[cfg_attr(test, ts(as = "Option<bool>", optional))]
    pub raw: bool,
    /// If the file still has this etag, send no content.
    pub if_none_match: Option<String>,
    /// Ignore `offset` unless the file still has this etag. This is how a cut read resumes.
    pub if_range: Option<String>,
}

/// The answer to `read` or `diff`, which comes before the content.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "FileHeader"))]
pub struct File {
    /// The stream on which the content follows.
    pub r#ref: Ref,
    /// What was opened: absolute, with symlinks resolved.
    pub path: String,
    /// The whole file's size in bytes, when it was opened.
    pub size: u64,
    /// Its media type. For text this names the character set.
    pub mime: String,
    /// What its content looks like.
    pub kind: ContentKind,
    /// Whether the cap on text will cut this read short.
    pub truncated: bool,
    /// An opaque value that changes when the file does.
    pub etag: String,
    /// When it was last changed, in Unix seconds.
    pub mtime: i64,
    /// The position in the file of the first byte that follows.
    pub offset: u64,
    /// The file matched `ifNoneMatch`, so no content follows.
    #[serde(default, skip_serializing_if = "is_false")]
    pub unchanged: bool,
}

/// What a file holds, judged from its first bytes and never from its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum ContentKind {
    /// Text, in any character set.
    Text,
    /// A picture that browsers can show.
    Image,
    /// Anything else. Only a `raw` read gets it.
    Binary,
}

/// The end of a read.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Eof {
    /// The read that has ended.
    pub r#ref: Ref,
    /// How many bytes were sent.
    pub bytes: u64,
    /// Whether the cap on text held some back.
    #[serde(default, skip_serializing_if = "is_false")]
    #[cfg_attr(test, ts(as = "Option<bool>", optional))]
    pub truncated: bool,
    /// Why reading failed part-way, as a sentence.
    pub error: Option<String>,
}

/// Asks which files some names mean, as a program in a session printed them.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Locate {
    /// The session whose directories are tried.
    pub id: Option<SessionId>,
    /// The names to look for.
    #[serde(default)]
    pub paths: Vec<String>,
    /// Also search the project for names that none of those directories has.
    #[serde(default, skip_serializing_if = "is_false")]
    #[cfg_attr(test, ts(as = "Option<bool>", optional))]
    pub search: bool,
}

/// The answer to `locate`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Located {
    /// One for each name, in order.
    pub entries: Vec<LocatedEntry>,
    /// The directories in which the names were tried.
    pub tried: Vec<String>,
    /// False if the search ran out of time.
    pub complete: bool,
}

/// The files that one name can mean.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct LocatedEntry {
    /// The name, as it was asked.
    pub path: String,
    /// The nearest to the session's directory comes first.
    pub matches: Vec<Match>,
}

/// A file or directory that fits a name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Match {
    /// Its absolute path.
    pub path: String,
    /// What is there.
    pub kind: EntryKind,
}

/// Asks for one page of a directory's entries.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Browse {
    /// The session in whose directory a relative path starts. Without one it starts at home.
    pub id: Option<SessionId>,
    /// The directory.
    pub path: String,
    /// The `next` of the page before.
    pub after: Option<String>,
}

/// One page of a directory's entries.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Listing {
    /// The directory: absolute, with symlinks resolved.
    pub path: String,
    /// Directories first, then the rest, each by name.
    pub entries: Vec<ListingEntry>,
    /// The number of entries on all pages.
    pub total: usize,
    /// What to pass as `after` for the next page. Absent on the last.
    pub next: Option<String>,
}

/// One entry of a directory. A symlink is described by its target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ListingEntry {
    /// Its name in the directory.
    pub name: String,
    /// What it is.
    pub kind: EntryKind,
    /// Its size in bytes.
    pub size: u64,
    /// When it was last changed, in Unix seconds.
    pub mtime: i64,
}

/// Searches a project's file names.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Find {
    /// The session whose project is searched.
    pub id: Option<SessionId>,
    /// A fuzzy pattern. An empty one gives the files that were changed last.
    pub query: String,
}

/// The answer to `find`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Found {
    /// The directory that was searched.
    pub root: String,
    /// Relative to `root`, the best match first.
    pub paths: Vec<String>,
    /// False if the search ran out of time.
    pub complete: bool,
}

/// Asks what is uncommitted in a git repository.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Changes {
    /// The session whose directory lies in the repository.
    pub id: Option<SessionId>,
}

/// The answer to `changes`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Changed {
    /// The repository's top directory.
    pub root: String,
    /// The current branch. Empty when HEAD is detached.
    pub branch: String,
    /// The changes. A file may appear in two areas.
    pub files: Vec<ChangedFile>,
    /// Whether more has changed than the list can take.
    pub truncated: bool,
}

/// An uncommitted change to one file.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct ChangedFile {
    /// Relative to the repository's top directory.
    pub path: String,
    /// Where git keeps the change.
    pub area: Area,
    /// What happened to the file.
    pub status: ChangeStatus,
    /// The earlier path of a renamed file.
    pub from: Option<String>,
}

/// Where git keeps an uncommitted change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Area {
    /// In the index.
    Staged,
    /// Only in the working tree.
    Unstaged,
    /// In a file that git doesn't track.
    Untracked,
}

/// What happened to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum ChangeStatus {
    /// It is new.
    Added,
    /// Its content, mode or type changed.
    Modified,
    /// It is gone.
    Deleted,
    /// It has another path.
    Renamed,
    /// A merge left it unresolved.
    Conflicted,
}

/// Opens a stream of git's unified diff for one file.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Diff {
    /// The session whose directory lies in the repository.
    pub id: Option<SessionId>,
    /// The file: absolute, or relative to the repository's top directory.
    pub path: String,
    /// Which of its changes to show.
    pub area: Area,
}
