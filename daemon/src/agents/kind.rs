//! The coding agents that Transom knows, and how each shows itself.

use serde::{Deserialize, Serialize};
use transom_spec::text;
use transom_transcripts::Format;

/// A coding agent. The names in JSON are stored with sessions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Claude,
    Codex,
    Gemini,
    Opencode,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Claude, Self::Codex, Self::Gemini, Self::Opencode];

    /// The agent whose executable or script has this file name.
    pub fn of_program(name: &str) -> Option<Self> {
        let stem = name.trim_start_matches('.').split('.').next()?;
        Self::ALL.into_iter().find(|kind| kind.program() == stem)
    }

    /// The agent that calls itself `app` in its status reports.
    pub fn of_app(app: &str) -> Option<Self> {
        match app {
            "claude-code" => Some(Self::Claude),
            "codex" => Some(Self::Codex),
            _ => None,
        }
    }

    /// Whether a terminal's title may be that of an agent that makes no status reports.
    pub fn is_title_of_any(title: &str) -> bool {
        ["◇", "✦", "✋", "⏲", "OC | ", "OpenCode"].iter().any(|start| title.starts_with(start))
    }

    /// Its name for people.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
            Self::Opencode => "opencode",
        }
    }

    /// The command that starts it.
    pub fn program(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Opencode => "opencode",
        }
    }

    /// The variable that moves its settings and transcripts.
    pub fn home_variable(self) -> Option<&'static str> {
        match self {
            Self::Claude => Some("CLAUDE_CONFIG_DIR"),
            Self::Codex => Some("CODEX_HOME"),
            Self::Gemini | Self::Opencode => None,
        }
    }

    /// The format of its transcripts, if we can read them.
    pub fn format(self) -> Option<Format> {
        match self {
            Self::Claude => Some(Format::Claude),
            Self::Codex => Some(Format::Codex),
            Self::Gemini | Self::Opencode => None,
        }
    }

    /// What the terminal's title says of the conversation, without spinners and states.
    pub fn topic(self, title: &str) -> Option<String> {
        let is_spinner = |c: char| !c.is_ascii() && !c.is_alphanumeric() || c.is_whitespace();
        let topic = match self {
            Self::Claude => Some(title.trim_start_matches(is_spinner)),
            // `[ ! ] Action Required | topic | directory`, of which only the last is always there.
            Self::Codex => {
                let before_directory = title.rsplit_once(" | ")?.0;
                let topic = before_directory.rsplit("Action Required").next()?;
                Some(topic.trim_start_matches(|c| c == '|' || is_spinner(c)))
            }
            Self::Gemini => None,
            Self::Opencode => title.strip_prefix("OC | "),
        };
        topic.map(text::label).filter(|topic| !topic.is_empty() && topic != self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_topic_has_no_spinner_state_or_directory() {
        for (kind, title, topic) in [
            (Kind::Claude, "✳ Écrire les tests", Some("Écrire les tests")),
            (Kind::Claude, "⠂ Claude Code", None),
            (Kind::Codex, "[ ! ] Action Required | Fix a | b | shop", Some("Fix a | b")),
            (Kind::Codex, "[ . ] Action Required | shop", None),
            (Kind::Codex, "⠹ Fix the cart | shop", Some("Fix the cart")),
            (Kind::Codex, "shop", None),
            (Kind::Opencode, "OC | Fix the cart", Some("Fix the cart")),
        ] {
            assert_eq!(kind.topic(title).as_deref(), topic, "{title}");
        }
    }
}
