//! A Transom device, in Rust.

pub mod dial;
