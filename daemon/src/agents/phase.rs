//! Reads what an agent is doing from its status reports, or else its title or its screen.

use transom_screen::Screen;
use transom_spec::wire::agents::AgentState;

use super::{Kind, dialog};
use crate::sessions::ProgramStatus;

/// What an agent shows at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Working,
    Blocked,
    /// It says that its turn has ended.
    Done,
    /// It says that it has had no turn, or that the turn was interrupted.
    Idle,
    /// It waits for a prompt, and doesn't say what came before.
    Ready,
}

impl Phase {
    /// `None` if the agent shows nothing that we understand. `kind` is `None` for another program
    /// that reports its status.
    pub fn read(kind: Option<Kind>, status: ProgramStatus, screen: &Screen) -> Option<Self> {
        let reported = match status.state() {
            Some("working") => Some(Self::Working),
            Some("blocked") => Some(Self::Blocked),
            Some("done") => Some(Self::Done),
            Some("idle") => Some(Self::Idle),
            _ => None,
        };
        match reported {
            Some(Self::Working | Self::Blocked) => reported,
            _ if kind.is_some_and(|kind| dialog::is_unreported(kind, screen)) => {
                Some(Self::Blocked)
            }
            _ => reported.or_else(|| Self::inferred(kind?, screen)),
        }
    }

    /// The phase by the word that Claude Code keeps in a file, for when it reports nothing.
    pub fn of_stored_status(status: &str) -> Option<Self> {
        match status {
            "busy" => Some(Self::Working),
            "waiting" => Some(Self::Blocked),
            "idle" => Some(Self::Ready),
            _ => None,
        }
    }

    /// The state that follows from this phase, after the state `before`.
    pub fn state(self, before: Option<AgentState>) -> AgentState {
        match (self, before) {
            (Self::Working, _) => AgentState::Working,
            (Self::Blocked, _) => AgentState::NeedsDecision,
            (Self::Done, _) | (Self::Ready, Some(AgentState::Working | AgentState::Finished)) => {
                AgentState::Finished
            }
            (Self::Idle | Self::Ready, _) => AgentState::Idle,
        }
    }

    fn inferred(kind: Kind, screen: &Screen) -> Option<Self> {
        let title = screen.title();
        match kind {
            // At rest its title starts with `✳`, whether or not it asks something.
            Kind::Claude => {
                let is_spinner = |c: char| c != '✳' && !c.is_ascii() && !c.is_alphanumeric();
                title.starts_with(is_spinner).then_some(Self::Working)
            }
            // The mark between the brackets blinks, and the spinner is made of Braille patterns.
            Kind::Codex if title.contains("] Action Required") => Some(Self::Blocked),
            Kind::Codex => title.starts_with(|c| ('⠀'..='⣿').contains(&c)).then_some(Self::Working),
            Kind::Gemini => match title.chars().next()? {
                '✋' => Some(Self::Blocked),
                '✦' | '⏲' => Some(Self::Working),
                '◇' => Some(Self::Ready),
                _ => None,
            },
            // Under its prompt's box, opencode animates a bar while it works.
            Kind::Opencode => {
                let rows: Vec<_> = screen.rows().collect();
                let footer =
                    &rows[rows.iter().rposition(|row| row.trim_start().starts_with('╹'))?..];
                let is_bar = |row: &String| row.trim_start().starts_with(['⬝', '■']);
                Some(if footer.iter().any(is_bar) { Self::Working } else { Self::Ready })
            }
        }
    }
}
