//! Requests that save a file, stage files, or commit.

use futures_util::TryFutureExt;
use transom_spec::wire::{
    terminal::Profile,
    write::{Answer, Commit, IndexPaths, Save},
};

use super::{
    attachments::requested_size,
    reply::{Handled, Reply},
};
use crate::{
    sessions::{FirstViewer, Sessions},
    writes::{Direction, Writes},
};

/// `save`: changes a file, unless something else has.
pub fn save(writes: &Writes, request: Save, mut reply: Reply) -> Handled {
    reply.check_room()?;
    reply.later(writes.save(request)?.map_ok(|outcome| Answer::Saved { outcome }))
}

/// `stage` and `unstage`.
pub fn stage(
    writes: &Writes,
    sessions: &Sessions,
    direction: Direction,
    request: IndexPaths,
    mut reply: Reply,
) -> Handled {
    reply.check_room()?;
    reply.ok_later(writes.staging.run(sessions.login_environment(), direction, request))
}

/// `commit`: starts a session in which git commits. `profile` is that of the client's terminal.
pub fn commit(
    writes: &Writes,
    sessions: &Sessions,
    request: Commit,
    profile: Option<Profile>,
    mut reply: Reply,
) -> Handled {
    reply.check_room()?;
    let viewer = FirstViewer { size: requested_size(request.cols, request.rows)?, profile };
    let starting = writes.commit(sessions.clone(), request, viewer)?;
    reply.later(starting.map_ok(|id| Answer::Committing { id }))
}
