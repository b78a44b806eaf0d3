//! Claude Code's transcripts. Its `home` is `~/.claude`, or `CLAUDE_CONFIG_DIR`.

mod adapter;
mod projects;
mod subagents;
mod tools;

pub(crate) use adapter::Claude;
pub use projects::{Running, past, running};
pub(crate) use subagents::add_calls_of_subagents;
