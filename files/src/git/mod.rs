//! Looking at git repositories. Nothing here writes to one, or runs a program that it names.

mod change;
mod changes;
mod compare;
mod describe;
mod details;
mod diff;
mod history;
mod nested;
mod readiness;
mod repository;
mod status;

use ring::digest::{SHA256, digest};

pub use self::{
    changes::{changes, diff},
    compare::compare,
    describe::describe_repository,
    diff::{read_blob, read_diffs},
    readiness::{ready_to_commit, ready_to_stage},
};

/// An opaque text that changes when `value` does.
fn short_digest(value: &impl serde::Serialize) -> String {
    let json = serde_json::to_vec(value).unwrap_or_default();
    hex::encode(&digest(&SHA256, &json).as_ref()[..12])
}
