//! Keys, Noise handshakes, pairing links and the list of paired devices. See `spec/pairing.md`.

pub mod channel;
mod devices;
mod keys;
mod link;
mod noise;
mod offers;
pub mod pair;
pub mod store;

pub use devices::{Device, Devices, Route};
pub use keys::{PublicKey, Secret, StaticKey, random};
pub use link::{BadLink, PairingLink};
pub use noise::{HandshakeError, Machine, VERSION, refusal};
pub use offers::{Offers, Redeemed};

#[cfg(test)]
mod vectors;
