//! Finds the pending calls of Claude Code's subagents, whose dialogs open in the same terminal.
//!
//! Each has a transcript of its own under `<conversation's id>/subagents`, and may run on after
//! the turn that started it.

use std::path::Path;

use serde_json::Value;

use super::adapter::Claude;
use crate::{
    event::Reader,
    listing::{Stored, transcripts_in},
    rows::read_small,
    turn::{self, Turn},
};

/// Subagents whose transcripts are read. Far fewer can run at once.
const SUBAGENTS: usize = 128;
/// Those of a workflow lie two folders further down.
const DEPTH: usize = 2;
const META_BYTES: u64 = 64 * 1024;

pub fn add_calls_of_subagents(transcript: &Path, turn: &mut Turn) {
    let stored = transcripts_in(&transcript.with_extension("").join("subagents"), DEPTH);
    let running: Vec<_> =
        stored.iter().filter(|it| !has_finished(it)).take(SUBAGENTS + 1).collect();
    turn.is_complete &= running.len() <= SUBAGENTS;
    for subagent in running.into_iter().rev() {
        match Reader::open(&subagent.path, &Claude).and_then(|it| turn::latest_calls(&it)) {
            Ok(latest) => {
                turn.is_complete &= latest.is_complete;
                turn.is_over &= latest.pending.is_empty();
                turn.pending.extend(latest.pending);
            }
            Err(_) => turn.is_complete = false,
        }
    }
}

/// A subagent can be given more work, so its mark counts only if nothing was written after it.
fn has_finished(subagent: &Stored) -> bool {
    let path = subagent.path.with_extension("meta.json");
    let marked_at = path.metadata().and_then(|it| it.modified());
    let meta = || serde_json::from_str::<Value>(&read_small(&path, META_BYTES).ok()?).ok();
    marked_at.is_ok_and(|time| time >= subagent.modified)
        && meta().is_some_and(|meta| meta["finished"] == true)
}
