//! Tests that drive the real binaries. Run `cargo build --workspace` first, for `transom-relay`.
#![cfg(test)]

mod harness;

mod activity;
mod agents;
mod attach;
mod awake;
mod bad_input;
mod compression;
mod config;
mod congestion;
mod daemon;
mod desk;
mod devices;
mod disks;
mod doctor;
mod faults;
mod files;
mod formats;
mod forwards;
mod history;
mod holders;
mod input;
mod lists;
mod lockout;
mod login;
mod logs;
mod messages;
mod networks;
mod origins;
mod packages;
mod privacy;
mod profiles;
mod pushes;
mod service;
mod sessions;
mod soak;
mod ssh_agent;
mod start;
mod state;
mod streams;
mod survival;
mod uploads;
mod viewers;
