//! A Transom device, in Rust.
