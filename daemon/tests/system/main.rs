//! Tests that drive the real binaries. Run `cargo build --workspace` first, for `transom-relay`.
#![cfg(test)]

#[allow(dead_code, unused_imports)]
mod harness;

mod files;
mod service;
mod smoke;
