//! The relay's binary, with the daemon's real uplinks and a test in place of the rest of the daemon.

#![allow(clippy::print_stderr, reason = "the test runner captures it")]
#![allow(clippy::unwrap_used)]

mod channels;
mod cli;
mod http;
mod limits;
mod previews;
mod released_paths;
mod rig;
mod tls;
mod uplinks;
mod webtransport;
