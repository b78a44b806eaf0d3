//! Finding, listing, reading, searching, comparing and saving files, as `files.md`, `search.md`,
//! `review.md` and `write.md` in `spec/` describe it.
//!
//! Each request of those is one function here, which takes the [`BaseDirs`] that its paths are
//! resolved against. Nothing here knows of channels or sessions. Every file system call runs on a
//! thread of its own, so a dead network mount holds up only the requests that touch it.
//!
//! This crate is internal to the `transom` binary, and its Rust API carries no compatibility
//! promise.

#![warn(missing_docs)]

mod blocking;
mod blocks;
mod browse;
mod content;
mod content_type;
mod find;
mod git;
mod gzip;
mod line_feeds;
mod lines;
mod locate;
mod locate_names;
mod named_line;
mod open_read;
mod paths;
mod read;
mod refusals;
mod regular_file;
mod save;
mod search;
mod stat;
mod walk;

pub use browse::DirectoryPager;
pub use find::{find, find_files};
pub use git::{
    changes, compare, describe_repository, diff, read_blob, read_diffs, ready_to_commit,
    ready_to_stage,
};
pub use lines::read_lines;
pub use locate::locate;
pub use locate_names::{Origin, locate_names};
pub use open_read::{OpenRead, ReadEvent};
pub use paths::{BaseDirs, check_count, is_anchored};
pub use read::read;
pub use save::{check_save, save};
pub use search::{search_file, search_project};
pub use stat::stat;

/// The leading `items` that fit one message, with room left for the fields around them.
fn take_while_fits<T: serde::Serialize>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut room = transom_spec::limits::MESSAGE * 7 / 8;
    let fits = |item: &T| {
        let size = serde_json::to_vec(item).map_or(0, |json| json.len()) + 1;
        room.checked_sub(size).inspect(|left| room = *left).is_some()
    };
    items.take_while(fits).collect()
}

/// Each value as JSON, on a line of its own.
fn json_lines<T: serde::Serialize>(values: impl IntoIterator<Item = T>) -> bytes::Bytes {
    let mut lines = Vec::new();
    for value in values {
        serde_json::to_writer(&mut lines, &value).expect("these values hold only what JSON can");
        lines.push(b'\n');
    }
    lines.into()
}

/// Makes property tests try the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
