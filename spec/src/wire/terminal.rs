//! The messages of the `terminal` capability, as `terminal.md` describes them.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Ref, SessionId, is_false};

/// The number of the OSC by which a session's output tells viewers of line numbers and of the
/// keyboard's mode. Terminals ignore an OSC that they don't know.
pub const STATE_OSC: u16 = 7755;

/// The variable in which a START frame can carry a [`Profile`] as JSON.
pub const PROFILE_VARIABLE: &str = "TRANSOM_TERMINAL";

/// A control message from a client to a daemon that has the `terminal` capability.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "TerminalRequest"))]
#[serde(tag = "type", rename_all = "camelCase")]
#[allow(missing_docs, reason = "each variant's line covers its fields")]
pub enum Request {
    /// Describes the terminal that shows this channel's attachments.
    DescribeTerminal(Profile),
    /// Opens a stream of one page of a session's history.
    ReadHistory {
        id: SessionId,
        #[serde(flatten)]
        page: PageRequest,
    },
    /// Opens a stream of all of a session's history, as plain text.
    ReadHistoryText { id: SessionId },
    /// Searches a session's history and screen.
    SearchHistory {
        id: SessionId,
        #[serde(flatten)]
        search: Search,
    },
}

/// A control message from a daemon that has the `terminal` capability.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "TerminalAnswer"))]
#[serde(tag = "type", rename_all = "camelCase")]
#[allow(missing_docs, reason = "each variant's line covers its fields")]
pub enum Answer {
    /// The answer to `readHistory`. The page follows under `ref`.
    History {
        r#ref: Ref,
        #[serde(flatten)]
        page: Page,
    },
    /// The answer to `readHistoryText`. The text follows under `ref`.
    HistoryText { r#ref: Ref },
    /// The answer to `searchHistory`.
    HistoryMatches(Matches),
}

/// What a viewer's terminal looks like and can do, so that a session can answer for it.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields, rename = "TerminalProfile"))]
#[serde(rename_all = "camelCase")]
pub struct Profile {
    /// The default colour of text.
    pub foreground: Option<Rgb>,
    /// The default background. The scheme, light or dark, follows from it.
    pub background: Option<Rgb>,
    /// The cursor's colour.
    pub cursor: Option<Rgb>,
    /// The first 16 indexed colours.
    pub palette: Option<[Rgb; 16]>,
    /// Whether it can send keys in the kitty keyboard protocol.
    #[serde(default, skip_serializing_if = "is_false")]
    #[cfg_attr(test, ts(as = "Option<bool>", optional))]
    pub kitty_keyboard: bool,
}

/// A colour, written `#rrggbb`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(type = "string"))]
#[serde(try_from = "String", into = "String")]
pub struct Rgb(pub [u8; 3]);

/// A cell of a session's text, which stays the same at every width.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "HistoryPosition"))]
pub struct Position {
    /// The number of its logical line, from 0 at the session's start.
    pub line: u64,
    /// How many cells come before it in that line, as if the line were never wrapped.
    pub column: u64,
}

/// Which rows of the history a client wants.
#[skip_serializing_none]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields, rename = "HistoryPageRequest"))]
pub struct PageRequest {
    /// The width to wrap lines at.
    pub cols: u32,
    /// The page is built around the row with this cell. The default is the last row.
    pub at: Option<Position>,
    /// How many rows before that row.
    pub before: u32,
    /// How many rows after it.
    pub after: u32,
}

/// Describes a page of history.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "HistoryPage"))]
#[serde(rename_all = "camelCase")]
pub struct Page {
    /// The page's first cell.
    pub start: Position,
    /// How many rows it has.
    pub rows: u32,
    /// The row with the cell that was asked for, or the nearest one if that cell isn't kept.
    pub row: u32,
    /// Whether the session has text before the page.
    pub has_older: bool,
    /// Whether it has text after the page.
    pub has_newer: bool,
}

/// What to search a history for. With neither position, the newest matches are given.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields, rename = "HistorySearch"))]
pub struct Search {
    /// Literal text. Letter case is ignored.
    pub query: String,
    /// Gives the matches that start nearest before this cell.
    pub before: Option<Position>,
    /// Gives the matches that start nearest after this cell. It is ignored beside `before`.
    pub after: Option<Position>,
}

/// What a search of a history found.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "HistoryMatches"))]
pub struct Matches {
    /// How many there are in the whole history and on the screen.
    pub total: u64,
    /// How many of those come before the first in `matches`.
    pub older: u64,
    /// Some consecutive matches, oldest first.
    pub matches: Vec<Match>,
}

/// One occurrence of the query.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "HistoryMatch"))]
pub struct Match {
    /// Its first cell.
    #[serde(flatten)]
    pub start: Position,
    /// How many cells it takes.
    pub width: u32,
}

impl Request {
    /// Whether a control message has the `type` of one of these, whatever its other fields.
    pub fn has_type_of(json: &[u8]) -> bool {
        #[derive(Deserialize)]
        #[serde(tag = "type", rename_all = "camelCase")]
        enum Type {
            DescribeTerminal {},
            ReadHistory {},
            ReadHistoryText {},
            SearchHistory {},
        }
        serde_json::from_slice::<Type>(json).is_ok()
    }
}

impl fmt::Display for Rgb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", hex::encode(self.0))
    }
}

impl From<Rgb> for String {
    fn from(color: Rgb) -> Self {
        color.to_string()
    }
}

impl TryFrom<String> for Rgb {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let channels = text.strip_prefix('#').and_then(|it| hex::FromHex::from_hex(it).ok());
        channels.map(Self).ok_or("a colour must be written #rrggbb")
    }
}
