//! A conversation with a coding agent, in one form for all agents, as `agents.md` describes it.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{SessionId, is_false};

/// Opens a stream of a conversation. With neither offset, it gives the last page and then follows.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct ReadConversation {
    /// The session.
    pub id: SessionId,
    /// The conversation that the offsets belong to. If the session has moved on to another, the
    /// request is refused.
    pub conversation: String,
    /// The `start` of a batch. The stream gives the page before it, and ends.
    pub before: Option<u64>,
    /// The `end` of a batch. The stream goes on from there, and follows.
    pub after: Option<u64>,
}

/// The entries of one stretch of a transcript. On the stream, each batch is one line of JSON.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Batch {
    /// The offset in the transcript at which the stretch starts. At 0, nothing comes before it.
    pub start: u64,
    /// The offset at which it ends.
    pub end: u64,
    /// Its entries, oldest first. There may be none.
    pub entries: Vec<Entry>,
}

/// One thing that was said or done.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields, rename = "ConversationEntry"))]
#[serde(tag = "type", rename_all = "camelCase")]
#[allow(missing_docs, reason = "each variant's line covers its fields")]
#[non_exhaustive]
pub enum Entry {
    /// What the user wrote.
    Prompt { content: Content },
    /// What the agent wrote.
    Answer { content: Content },
    /// The agent's reasoning, where it shows that.
    Thinking { content: Content },
    /// The agent uses a tool. `title` is one short line, such as the command or the file's path.
    Call { call: String, tool: String, title: String, input: Option<Content> },
    /// What came of the call with the id `call`. That call may be on an earlier page.
    Result { call: String, failed: bool, output: Option<Content> },
    /// A remark that is neither side's words: an interruption, or a row that could not be read.
    Note { text: String },
}

/// A text, and how to show it. Whatever its format, a model or a program wrote it.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Content {
    /// How to show it.
    pub format: ContentFormat,
    /// The text.
    pub text: String,
    /// Whether its end was left out, because it is over the limit.
    #[serde(default, skip_serializing_if = "is_false")]
    #[cfg_attr(test, ts(as = "Option<bool>", optional))]
    pub truncated: bool,
}

/// How to show a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ContentFormat {
    /// Markdown.
    Markdown,
    /// A command line for a shell.
    Command,
    /// A unified diff of one or more files, each with its `---` and `+++` lines.
    Diff,
    /// Plain text. A format from a later release is read as this too.
    #[serde(other)]
    Text,
}
