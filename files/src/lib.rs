//! Finding and reading files, as `spec/files.md` describes it. Nothing here knows of channels.

mod blocking;
mod browse;
mod content;
mod find;
mod git;
mod locate;
mod paths;
mod read;
mod refusals;
mod sniff;
mod source;
mod stat;
mod walk;

pub use browse::Browser;
pub use content::{Content, Piece};
pub use find::find;
pub use git::{changes, diff};
pub use locate::locate;
pub use paths::Places;
pub use read::read;
pub use stat::stat;

/// The leading `items` that fit one message, with room left for the fields around them.
fn fitting_a_message<T: serde::Serialize>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut room = transom_spec::limits::MESSAGE * 7 / 8;
    let fits = |item: &T| {
        let size = serde_json::to_vec(item).map_or(0, |json| json.len()) + 1;
        room.checked_sub(size).inspect(|left| room = *left).is_some()
    };
    items.take_while(fits).collect()
}

/// Makes property tests try the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
