//! The messages of the `agents` capability, as `agents.md` describes them.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{
    Ref, SessionId,
    conversation::{Content, ReadConversation},
    is_false,
};

/// A control message from a client to a daemon that has the `agents` capability.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "AgentsRequest"))]
#[serde(tag = "type", rename_all = "camelCase")]
#[allow(missing_docs, reason = "each variant's line covers its fields")]
pub enum Request {
    /// Asks which sessions have a coding agent, and what each is doing.
    ListAgents,
    /// Asks for the question that a session's agent has open.
    Question { id: SessionId },
    /// Answers that question, if it is still open and unchanged.
    Decide(Decision),
    /// Stops the turn of a session's agent.
    Interrupt { id: SessionId },
    /// Opens a stream of a session's conversation.
    ReadConversation(ReadConversation),
    /// Asks which agents are installed, and which conversations they have had in a directory.
    FindAgents { cwd: String },
}

/// A control message from a daemon that has the `agents` capability.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "AgentsAnswer"))]
#[serde(tag = "type", rename_all = "camelCase")]
#[allow(missing_docs, reason = "each variant's line covers its fields")]
pub enum Answer {
    /// The answer to `listAgents`, and the event at each change.
    Agents { agents: Vec<AgentInfo> },
    /// The answer to `question`.
    Question { id: SessionId, question: Question },
    /// The answer to `decide`.
    Decided { outcome: DecisionOutcome },
    /// The answer to `readConversation`. Its batches follow on the stream.
    Conversation { r#ref: Ref },
    /// The answer to `findAgents`.
    AgentsFound { installed: Vec<InstalledAgent>, conversations: Vec<PastConversation> },
}

/// The coding agent in a session.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct AgentInfo {
    /// The session.
    pub id: SessionId,
    /// The agent's name for people, such as `Claude Code`.
    pub name: String,
    /// What its conversation is about: its terminal's title, without spinners and states.
    pub topic: Option<String>,
    /// What it is doing.
    pub state: AgentState,
    /// Its open question, or else its last answer, as one short line of plain text.
    pub summary: Option<String>,
    /// The id of the open question, if that can be answered by `decide`.
    pub question: Option<String>,
    /// The id of its conversation, if that can be read.
    pub conversation: Option<String>,
    /// A sentence on what doesn't work for this agent just now, and what to do instead.
    pub notice: Option<String>,
}

/// What an agent is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum AgentState {
    /// It is in the middle of a turn.
    Working,
    /// It can't go on until a person answers.
    NeedsDecision,
    /// Its turn has ended, and nobody has looked since.
    Finished,
    /// It waits for a prompt, or has exited. A value from a later release is read as this too.
    #[serde(other)]
    Idle,
}

/// What an agent asks its user.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct Question {
    /// Names this one asking. The same words, asked again, get another id.
    pub id: String,
    /// What sort of question it is.
    pub kind: QuestionKind,
    /// The question itself, such as `Do you want to proceed?`.
    pub title: String,
    /// A line of context, such as the agent's reason for a command, or `Database, 1 of 2`.
    pub note: Option<String>,
    /// The whole command, diff or plan that it is about.
    pub subject: Option<Content>,
    /// The choices, in the agent's order.
    pub choices: Vec<Choice>,
    /// Whether several choices can be picked together.
    #[serde(default, skip_serializing_if = "is_false")]
    #[cfg_attr(test, ts(as = "Option<bool>", optional))]
    pub multiple: bool,
    /// Whether the answer can have text: the reason for refusing an approval or a plan, or one's
    /// own answer to a choice.
    #[serde(default, skip_serializing_if = "is_false")]
    #[cfg_attr(test, ts(as = "Option<bool>", optional))]
    pub takes_text: bool,
}

/// What sort of question an agent asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum QuestionKind {
    /// It asks for permission to run a command, change a file or use a tool.
    Approval,
    /// It asks whether to carry out a plan.
    Plan,
    /// It asks the user to choose. A value from a later release is read as this too.
    #[serde(other)]
    Choice,
}

/// One possible answer to a question.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Choice {
    /// The agent's words for it.
    pub label: String,
    /// The agent's explanation of it.
    pub detail: Option<String>,
    /// Set on the plain yes and the plain no of an approval or a plan.
    pub role: Option<ChoiceRole>,
}

/// What a choice does, where that is certain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ChoiceRole {
    /// Allows this one thing, and grants nothing more.
    Allow,
    /// Refuses it.
    Deny,
}

/// A person's answer to a question.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Decision {
    /// The session.
    pub id: SessionId,
    /// The id of the question that the person was shown.
    pub question: String,
    /// The picked choices, counted from 0.
    pub choices: Vec<usize>,
    /// The reason for a refusal, or one's own answer. It stands in place of a choice, unless the
    /// question takes several.
    pub text: Option<String>,
}

/// What became of a decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DecisionOutcome {
    /// The agent took it, with its text.
    Applied,
    /// It was not applied: the question had been answered, or had changed.
    Stale,
    /// The agent took the refusal, but its reason was not delivered.
    WithoutReason,
    /// Keys were typed, but the agent didn't react as expected. Its terminal shows how things stand.
    #[serde(other)]
    Unconfirmed,
}

/// An agent that the user's login shell can start.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct InstalledAgent {
    /// Its name for people.
    pub name: String,
    /// The command line that starts it, for `spawn`.
    pub command: String,
}

/// A conversation that can be resumed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct PastConversation {
    /// Its id, as in [`AgentInfo::conversation`].
    pub id: String,
    /// Its agent's name for people.
    pub agent: String,
    /// The agent's title for it, or else its first prompt, as one short line.
    pub title: String,
    /// When it last changed, in Unix seconds.
    pub updated_at: u64,
    /// The command line that resumes it, for `spawn`.
    pub command: String,
}

/// The field that the `ok` for a `close` may have.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct CloseNotice {
    /// A sentence that says that the session's agent may go on working without it.
    pub notice: Option<String>,
}

impl Request {
    /// Whether a control message has the `type` of one of these, whatever its other fields.
    pub fn has_type_of(json: &[u8]) -> bool {
        #[derive(Deserialize)]
        #[serde(tag = "type", rename_all = "camelCase")]
        enum Type {
            ListAgents {},
            Question {},
            Decide {},
            Interrupt {},
            ReadConversation {},
            FindAgents {},
        }
        serde_json::from_slice::<Type>(json).is_ok()
    }
}
