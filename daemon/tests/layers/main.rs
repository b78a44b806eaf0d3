//! Imports run one way: between the workspace's crates, and between the daemon's modules.
#![cfg(test)]

mod crates;
mod modules;
