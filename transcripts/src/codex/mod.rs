//! Codex's transcripts, which it calls rollouts. Its `home` is `~/.codex`, or `CODEX_HOME`.

mod adapter;
mod patch;
mod results;
mod script;
mod threads;
mod tools;

pub(crate) use adapter::Codex;
pub use threads::{changed_since, of_rollout, past};
