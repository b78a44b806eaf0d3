//! The keys by which a relay and a daemon know each other.

use std::sync::Arc;

use ring::{
    hmac,
    signature::{self, Ed25519KeyPair, KeyPair},
};
use zeroize::Zeroizing;

use crate::MachineId;

/// An Ed25519 private key: a daemon's, or a relay's.
#[derive(Clone)]
pub struct SigningKey(Arc<Ed25519KeyPair>);

/// An Ed25519 public key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Identity(pub [u8; 32]);

/// The secret that lets a daemon use a relay. The daemon proves that it has it, and never sends it.
#[derive(Clone, PartialEq, Eq)]
pub struct Token(pub(super) Zeroizing<[u8; 32]>);

impl SigningKey {
    /// The key that these 32 secret bytes stand for.
    pub fn from_seed(seed: &[u8; 32]) -> Self {
        Self(Arc::new(Ed25519KeyPair::from_seed_unchecked(seed).expect("any 32 bytes are a seed")))
    }

    /// Its public key.
    pub fn identity(&self) -> Identity {
        Identity(self.0.public_key().as_ref().try_into().expect("Ed25519 keys have 32 bytes"))
    }

    /// The id of the daemon that has this key.
    pub fn machine_id(&self) -> MachineId {
        MachineId::of_signing_key(&self.identity().0)
    }

    pub(super) fn sign(&self, message: &[u8]) -> signature::Signature {
        self.0.sign(message)
    }
}

impl Identity {
    /// Whether this key's owner made `signature` for `message`.
    pub fn has_signed(&self, message: &[u8], signature: &[u8]) -> bool {
        let key = signature::UnparsedPublicKey::new(&signature::ED25519, &self.0);
        key.verify(message, signature).is_ok()
    }
}

impl Token {
    /// Wraps the secret, which is zeroed when dropped.
    pub fn new(bytes: [u8; 32]) -> Self {
        Self(Zeroizing::new(bytes))
    }

    pub(super) fn hmac_key(&self) -> hmac::Key {
        hmac::Key::new(hmac::HMAC_SHA256, &*self.0)
    }
}
