//! Transom's stateless relay: it splices devices' channels onto daemons' uplinks, forwards
//! pairing requests, and serves the web app.
#![warn(missing_docs)]

mod budget;
mod certificates;
pub mod cli;
mod congestion;
mod deprecated;
mod embedded;
mod http;
mod limiter;
mod machines;
#[doc(hidden)]
pub mod manual;
mod metrics;
mod relay;
mod secret;
mod sockets;
mod splice;
mod uplink;
mod webtransport;

pub use deprecated::*;
pub use embedded::Embedded;
pub use http::app_files;
