//! Your computer's terminals, on your phone: the daemon, its holders and its command line.
//!
//! This library exists for the `transom` binary and its tests, and is not an interface.
#![doc(hidden)]

mod access;
mod agents;
mod awake;
mod channel;
pub mod cli;
mod clock;
mod export;
mod forwards;
mod gate;
mod home;
mod idempotency;
mod inbox;
mod notify;
mod server;
mod service;
mod sessions;
mod settings;
pub mod uplink;
mod writes;

const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// What this computer is called, without its domain.
fn host_name() -> String {
    let name = nix::unistd::gethostname().unwrap_or_default();
    transom_spec::text::label(name.to_string_lossy().split('.').next().unwrap_or_default())
}

/// Property tests try the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
