//! A Transom device, in Rust: it pairs with a machine and opens channels to it through its relay,
//! as the web app does.
//!
//! Start with [`Device::pair`], then give [`Device::open_channel`]'s result to
//! [`Connection::open`]. `examples/run_command.rs` is a whole program.
#![warn(missing_docs)]

mod connection;
mod deprecated;
mod device;
mod error;
mod input;
mod reconnecting;

pub use connection::{Connection, Event};
pub use deprecated::*;
pub use device::Device;
pub use error::Error;
pub use reconnecting::ReconnectingChannel;
pub use transom_net::{Backoff, dial::DialError};
pub use transom_pairing::FramedChannel;
