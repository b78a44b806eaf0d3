//! Transom's stateless relay: it splices devices' channels onto daemons' uplinks, forwards
//! pairing requests, and serves the web app.

mod budget;
mod certificates;
pub mod cli;
mod embedded;
mod gate;
mod http;
mod machines;
mod metrics;
mod relay;
mod secret;
mod sockets;
mod splice;
#[doc(hidden)]
pub mod transport;
mod uplink;
mod webtransport;

pub use embedded::Embedded;
