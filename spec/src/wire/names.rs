//! The messages of the `names` capability, as `files.md` describes them.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{SessionId, files::Match, is_false};

/// A control message from a client to a daemon that has the `names` capability.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "NamesRequest"))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Request {
    /// Asks which files some names meant where they were printed.
    LocateNames(LocateNames),
    /// Asks which files fit a name, a path or a pattern that a person has typed.
    FindFiles(FindFiles),
}

/// A control message from a daemon that has the `names` capability.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "NamesAnswer"))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Answer {
    /// The answer to `locateNames`.
    NamesLocated(NamesLocated),
    /// The answer to `findFiles`.
    FilesFound(FilesFound),
}

/// Asks which files some names meant where they were printed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct LocateNames {
    /// The session that printed them.
    pub id: SessionId,
    /// The names to look for.
    pub names: Vec<PrintedName>,
    /// Also search the project for those that are missing, or that may have namesakes.
    #[serde(default, skip_serializing_if = "is_false")]
    #[cfg_attr(test, ts(as = "Option<bool>", optional))]
    pub search: bool,
}

/// A name in a session's output, and what the text around it says.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct PrintedName {
    /// The name.
    pub path: String,
    /// The logical line of the session's text that has it. Absent on the alternate screen.
    pub history_line: Option<u64>,
    /// Its row and column on the screen, from 0, if it is there.
    pub cell: Option<[u32; 2]>,
    /// The directories that a build has said it is in, the likeliest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(test, ts(as = "Option<Vec<String>>", optional))]
    pub entered: Vec<String>,
    /// The line of the file that is named with it, from 1.
    pub line: Option<u64>,
    /// A part of that line's text, as a compiler quotes it.
    pub quote: Option<String>,
}

/// The answer to `locateNames`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct NamesLocated {
    /// One for each name, in order.
    pub entries: Vec<Meaning>,
    /// The directories in which the first name was tried.
    pub tried: Vec<String>,
    /// False if the search ran out of time.
    pub complete: bool,
}

/// The files that one name can mean.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct Meaning {
    /// The likeliest comes first. If there are several, nothing decides among them.
    pub matches: Vec<Match>,
    /// A namesake elsewhere may be meant, so ask again with `search` before opening a match.
    #[serde(default, skip_serializing_if = "is_false")]
    #[cfg_attr(test, ts(as = "Option<bool>", optional))]
    pub needs_search: bool,
    /// Why the file that was meant may not be among the matches. Even a single one is only offered.
    pub doubt: Option<Doubt>,
}

/// Why the file that a name meant may not be among its matches.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Doubt {
    /// The search for namesakes ran out of time.
    Incomplete,
    /// The name has no file where it was printed, as after a deletion. The matches are namesakes.
    Missing,
}

/// Asks which files fit a name, a path or a pattern that a person has typed.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct FindFiles {
    /// The session whose project is searched.
    pub id: Option<SessionId>,
    /// What was typed.
    pub query: String,
    /// Also find the files that ignore files exclude.
    #[serde(default, skip_serializing_if = "is_false")]
    #[cfg_attr(test, ts(as = "Option<bool>", optional))]
    pub ignored: bool,
}

/// The answer to `findFiles`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct FilesFound {
    /// The directory that was searched.
    pub root: String,
    /// The best comes first.
    pub matches: Vec<Match>,
    /// False if the search ran out of time.
    pub complete: bool,
}

impl Request {
    /// Whether a control message has the `type` of one of these, whatever its other fields.
    pub fn has_type_of(json: &[u8]) -> bool {
        #[derive(Deserialize)]
        #[serde(tag = "type", rename_all = "camelCase")]
        enum Type {
            LocateNames {},
            FindFiles {},
        }
        serde_json::from_slice::<Type>(json).is_ok()
    }
}
