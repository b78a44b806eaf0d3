//! The relay's one secret, and everything derived from it.

use std::{env, fs, path::Path};

use anyhow::{Context, Result, bail, ensure};
use ring::hkdf;
use transom_net::random;
use transom_spec::{
    Origin,
    relay::{JoinLink, SigningKey, Token},
};
use zeroize::Zeroizing;

const VARIABLE: &str = "TRANSOM_RELAY_SECRET";
/// A short secret could be guessed offline, since anyone can fetch the public key derived from it.
const MIN_LENGTH: usize = 16;
const HOW_TO_MAKE_ONE: &str = "Make one, and keep it for as long as the relay exists:\n\n    \
    (umask 077; openssl rand -hex 32 > relay.secret)\n\n\
    Then pass --secret-file relay.secret, or put its text in TRANSOM_RELAY_SECRET.";

pub struct Secret(hkdf::Prk);

impl Secret {
    /// Reads the secret from `file`, or else from the environment.
    pub fn load(file: Option<&Path>) -> Result<Self> {
        let text = Zeroizing::new(match (file, env::var(VARIABLE)) {
            (Some(file), _) => fs::read_to_string(file)
                .with_context(|| format!("can't read the secret from {}", file.display()))?,
            (None, Ok(text)) => text,
            (None, Err(env::VarError::NotUnicode(_))) => bail!("{VARIABLE} is not UTF-8 text"),
            (None, Err(_)) => bail!("the relay has no secret. {HOW_TO_MAKE_ONE}"),
        });
        let text = text.trim_start_matches('\u{feff}').trim();
        ensure!(
            text.len() >= MIN_LENGTH,
            "the relay's secret is too short: it needs at least {MIN_LENGTH} characters. {HOW_TO_MAKE_ONE}"
        );
        Ok(Self::new(text.as_bytes()))
    }

    pub fn random() -> Self {
        Self::new(&random::<32>())
    }

    fn new(bytes: &[u8]) -> Self {
        Self(hkdf::Salt::new(hkdf::HKDF_SHA256, b"transom relay").extract(bytes))
    }

    pub fn identity_seed(&self) -> Zeroizing<[u8; 32]> {
        self.derive(&["identity"])
    }

    pub fn signing_key(&self) -> SigningKey {
        SigningKey::from_seed(&self.identity_seed())
    }

    pub fn token(&self) -> Token {
        Token::new(*self.derive(&["token"]))
    }

    pub fn join_link(&self, origin: Origin, quic_port: u16) -> JoinLink {
        JoinLink { origin, quic_port, identity: self.signing_key().identity(), token: self.token() }
    }

    /// Derives a key for one purpose, which the concatenated parts of `label` name.
    pub fn derive(&self, label: &[&str]) -> Zeroizing<[u8; 32]> {
        let info: Vec<&[u8]> = label.iter().map(|part| part.as_bytes()).collect();
        let mut key = Zeroizing::new([0; 32]);
        let filled = self.0.expand(&info, hkdf::HKDF_SHA256).and_then(|okm| okm.fill(&mut *key));
        filled.expect("one block is within HKDF's reach");
        key
    }
}
