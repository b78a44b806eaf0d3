//! The messages of the `search` capability, as `search.md` describes them.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Ref, SessionId, files::File, is_false};

/// A control message from a client to a daemon that has the `search` capability.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "SearchRequest"))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Request {
    /// Opens a stream of the lines of one file that match.
    SearchFile(SearchFile),
    /// Opens a stream of the lines of a project's files that match.
    SearchProject(SearchProject),
    /// Opens a stream of a part of a file, with the number of its first line.
    ReadLines(ReadLines),
}

/// A control message from a daemon that has the `search` capability.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "SearchAnswer"))]
#[serde(tag = "type", rename_all = "camelCase")]
#[allow(missing_docs, reason = "each variant's line covers its fields")]
pub enum Answer {
    /// The answer to a search. `path` is the file, or the project's root. Events follow under `ref`.
    Searching { r#ref: Ref, path: String },
    /// The answer to `readLines`.
    Counting { r#ref: Ref },
    /// A `readLines` has counted the lines in `bytes` of the file's `size` bytes.
    CountProgress { r#ref: Ref, bytes: u64, size: u64 },
    /// A `readLines` has found its place, and the bytes follow.
    Counted {
        r#ref: Ref,
        #[serde(flatten)]
        place: Counted,
    },
}

/// The field that a daemon with the `search` capability takes in `read`, beside those of
/// [`super::files::Read`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Gunzip {
    /// The file is gzipped, and stands for its unpacked content.
    #[serde(default, skip_serializing_if = "is_false")]
    #[cfg_attr(test, ts(as = "Option<bool>", optional))]
    pub gunzip: bool,
}

/// A file, and how its bytes are read as text.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct TextFile {
    /// The session in whose directory a relative path starts. Without one it starts at home.
    pub id: Option<SessionId>,
    /// The file.
    pub path: String,
    /// A label that `TextDecoder` takes. The default is the one that `read` names, or else UTF-8.
    pub charset: Option<String>,
    /// The file is gzipped, and stands for its unpacked content.
    #[serde(default, skip_serializing_if = "is_false")]
    #[cfg_attr(test, ts(as = "Option<bool>", optional))]
    pub gunzip: bool,
}

/// What to search for.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields, rename = "SearchQuery"))]
#[serde(rename_all = "camelCase")]
pub struct Query {
    /// Literal text, unless `regex` is set.
    pub pattern: String,
    /// The pattern is a regular expression, in ripgrep's syntax.
    #[serde(default, skip_serializing_if = "is_false")]
    #[cfg_attr(test, ts(as = "Option<bool>", optional))]
    pub regex: bool,
    /// Letter case counts.
    #[serde(default, skip_serializing_if = "is_false")]
    #[cfg_attr(test, ts(as = "Option<bool>", optional))]
    pub match_case: bool,
    /// How many lines to send before and after each matching line.
    pub context: Option<u32>,
}

/// Searches one file. With neither `after` nor `before`, the first matching lines are sent.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct SearchFile {
    /// Where to search.
    #[serde(flatten)]
    pub file: TextFile,
    /// What to search for.
    #[serde(flatten)]
    pub query: Query,
    /// The most matching lines to send.
    pub limit: Option<u32>,
    /// Send the matching lines that come next after the line with this number.
    pub after: Option<u64>,
    /// Send those that come last before the line with this number. `after` is then ignored.
    pub before: Option<u64>,
    /// Send the last matching lines, and then those that are appended.
    #[serde(default, skip_serializing_if = "is_false")]
    #[cfg_attr(test, ts(as = "Option<bool>", optional))]
    pub follow: bool,
}

/// Searches the files of a project.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct SearchProject {
    /// The session whose project is searched.
    pub id: Option<SessionId>,
    /// What to search for.
    #[serde(flatten)]
    pub query: Query,
    /// Also search the files that ignore files exclude.
    #[serde(default, skip_serializing_if = "is_false")]
    #[cfg_attr(test, ts(as = "Option<bool>", optional))]
    pub ignored: bool,
}

/// One line of JSON in the stream of a search.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "SearchEvent"))]
#[serde(tag = "type", rename_all = "camelCase")]
#[allow(missing_docs, reason = "each variant's line covers its fields")]
pub enum Event {
    /// The next lines are from this file of a project, which has `total` matching lines. The path
    /// is relative to the project's root.
    File { path: String, total: u64 },
    /// A matching line, or a line of context.
    Line(Line),
    /// The search is still under way.
    Progress(Tally),
    /// Everything has been searched. A search that follows says so each time it has caught up.
    Searched(Tally),
    /// A followed file was truncated or replaced. Line numbers and counts start again.
    Reset,
}

/// A line that a search has found, or an excerpt of it if it is long.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields, rename = "FoundLine"))]
#[serde(rename_all = "camelCase")]
pub struct Line {
    /// Its number, from 1.
    pub line: u64,
    /// Without escape sequences and the line's end.
    pub text: String,
    /// Where each match starts and ends in `text`, in UTF-16 code units. Empty for context.
    pub matches: Vec<[u32; 2]>,
    /// For a matching line of a single file: how many matching lines come before it.
    pub index: Option<u64>,
    /// For a later piece of a very long line: the byte of the file at which the piece starts.
    pub offset: Option<u64>,
    /// How many UTF-16 code units of the line, or of the piece, come before `text`.
    pub column: Option<u32>,
    /// The line goes on after `text`.
    #[serde(default, skip_serializing_if = "is_false")]
    #[cfg_attr(test, ts(as = "Option<bool>", optional))]
    pub is_cut: bool,
}

/// How far a search has come.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields, rename = "SearchTally"))]
pub struct Tally {
    /// The matching lines so far, sent or not.
    pub total: u64,
    /// The bytes searched so far.
    pub bytes: u64,
    /// For a single file: its size.
    pub size: Option<u64>,
    /// For a project: the files searched so far.
    pub files: Option<u64>,
    /// For a project: the files that were left out as binary.
    pub binary: Option<u64>,
    /// For a project: the files and directories that couldn't be read.
    pub unreadable: Option<u64>,
}

/// Reads a part of a file, and counts the lines before it.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct ReadLines {
    /// The file to read.
    #[serde(flatten)]
    pub file: TextFile,
    /// The place is the start of the line with this number, or of the last line if there are fewer.
    pub line: Option<u64>,
    /// Without `line`, the place is this byte. The default is the end of the file.
    pub offset: Option<u64>,
    /// Start with the whole lines that lie within this many bytes before the place.
    pub before: Option<u64>,
    /// How many bytes to send from the place on.
    pub length: Option<u64>,
}

/// Where the bytes of a `readLines` lie.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Counted {
    /// As for a `read`. Its `offset` is that of the first byte that follows.
    pub file: File,
    /// The number of the line that holds the first byte that follows.
    pub first_line: u64,
    /// The number of the line that holds the place.
    pub line: u64,
}

impl Request {
    /// Whether a control message has the `type` of one of these, whatever its other fields.
    pub fn has_type_of(json: &[u8]) -> bool {
        #[derive(Deserialize)]
        #[serde(tag = "type", rename_all = "camelCase")]
        enum Type {
            SearchFile {},
            SearchProject {},
            ReadLines {},
        }
        serde_json::from_slice::<Type>(json).is_ok()
    }
}
