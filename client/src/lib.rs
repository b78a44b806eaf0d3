//! A Transom device, in Rust. It takes the same routes as a browser.

mod conduit;
mod connection;
mod device;
pub mod dial;
mod error;
mod input;

pub use conduit::{Conduit, Inbound, Outbound};
pub use connection::{Connection, Event};
pub use device::Device;
pub use error::Error;
