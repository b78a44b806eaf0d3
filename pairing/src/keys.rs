//! Keys and secrets.

use std::fmt;

use ring::rand::{SecureRandom, SystemRandom};
use serde::{Deserialize, Serialize};
use snow::{
    params::DHChoice,
    resolvers::{CryptoResolver, DefaultResolver},
};
use transom_spec::wire::DeviceId;
use zeroize::Zeroize;

/// 256 secret bits, which are never printed and are zeroed when dropped.
#[derive(Clone, Serialize, Deserialize)]
pub struct Secret(#[serde(with = "hex")] [u8; 32]);

/// An X25519 public key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PublicKey(#[serde(with = "hex")] pub [u8; 32]);

/// The X25519 key by which a daemon or a device is known.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StaticKey(pub(crate) Secret);

/// Bytes from the operating system's generator.
pub fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    SystemRandom::new().fill(&mut bytes).expect("the system has a random number generator");
    bytes
}

impl Secret {
    /// A new random secret.
    pub fn generate() -> Self {
        Self(random())
    }

    /// The secret's bytes. Keep them out of logs.
    pub fn expose(&self) -> &[u8; 32] {
        &self.0
    }
}

impl From<[u8; 32]> for Secret {
    fn from(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(..)")
    }
}

impl Drop for Secret {
    fn drop(&mut self) {
        self.0.zeroize();
    }
}

impl PublicKey {
    /// The id of the device that has this key.
    pub fn device_id(&self) -> DeviceId {
        DeviceId::of_key(&self.0)
    }
}

impl StaticKey {
    /// A new random key.
    pub fn generate() -> Self {
        Self(Secret::generate())
    }

    /// The public half.
    pub fn public(&self) -> PublicKey {
        let mut curve =
            DefaultResolver.resolve_dh(&DHChoice::Curve25519).expect("X25519 is compiled in");
        curve.set(self.0.expose());
        PublicKey(curve.pubkey().try_into().expect("X25519 keys have 32 bytes"))
    }
}
