//! Everything that a device and a daemon need to trust each other: keys, pairing links, the two
//! Noise handshakes, the list of paired devices, and the encrypted channel. See `spec/pairing.md`.
#![warn(missing_docs)]

mod app_link;
mod app_url;
pub mod channel;
mod deprecated;
mod devices;
mod error;
mod framed;
mod keys;
mod link;
mod noise;
pub mod pair;
mod pending;

pub use app_link::{AppLink, BadAppLink, machines_in_link};
pub use app_url::{AppUrl, BadAppUrl};
pub use deprecated::root::*;
pub use devices::{Device, Devices, RelayKind};
pub use error::ChannelError;
pub use framed::{FramedChannel, Inbound, Outbound};
pub use keys::{PublicKey, Secret, StaticKey, random};
pub use link::{BadLink, PairingLink};
pub use noise::{HandshakeError, MachineIdentity, VERSION, refusal};
pub use pending::{PendingPairings, Redeemed};

#[cfg(test)]
mod vectors;
