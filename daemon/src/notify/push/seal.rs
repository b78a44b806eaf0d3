//! The two pieces of cryptography in a push: its body (RFC 8291) and its signature (RFC 8292).

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use parking_lot::Mutex;
use ring::{
    aead::{AES_128_GCM, Aad, LessSafeKey, Nonce},
    agreement::{ECDH_P256, EphemeralPrivateKey, UnparsedPublicKey, agree_ephemeral},
    error::Unspecified,
    hkdf::{self, HKDF_SHA256, Salt},
    rand::{self, SystemRandom},
    signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair},
};
use serde_json::json;
use transom_spec::wire::notify::Subscription;

/// Every plaintext is padded to this, so that its length tells the push service nothing.
const PLAINTEXT: usize = 2048;

/// Services refuse a day or more, and a clock may be some hours off.
const TOKEN_SECONDS: u64 = 12 * 3600;
/// Apple asks for at most one new token an hour.
const TOKEN_REUSE_SECONDS: u64 = 2 * 3600;

/// One subscription's keys: the browser's, to encrypt to, and the VAPID pair, to sign with.
pub struct Keys {
    browser: Vec<u8>,
    auth: [u8; 16],
    vapid: EcdsaKeyPair,
    vapid_public: String,
    token: Mutex<Option<Token>>,
}

/// The last Authorization header that was made. Its audience is always the same.
struct Token {
    header: String,
    made_at: u64,
}

impl Keys {
    /// Decodes the keys. The error is the name of the field that isn't valid.
    pub fn parse(subscription: &Subscription) -> Result<Self, &'static str> {
        let decode = |text: &str| BASE64.decode(text.trim_end_matches('=')).unwrap_or_default();
        let vapid_public = decode(&subscription.vapid_public);
        let vapid = EcdsaKeyPair::from_private_key_and_public_key(
            &ECDSA_P256_SHA256_FIXED_SIGNING,
            &decode(&subscription.vapid_private),
            &vapid_public,
            &SystemRandom::new(),
        );
        let keys = Self {
            browser: decode(&subscription.p256dh),
            auth: decode(&subscription.auth).try_into().map_err(|_| "auth")?,
            vapid: vapid.map_err(|_| "vapidPrivate or vapidPublic")?,
            vapid_public: BASE64.encode(vapid_public),
            token: Mutex::default(),
        };
        keys.encrypt(b"").map_err(|_| "p256dh")?;
        Ok(keys)
    }

    /// The body of a push: `plaintext`, padded and encrypted.
    pub fn encrypt(&self, plaintext: &[u8]) -> Result<Vec<u8>, Unspecified> {
        const LAST_RECORD: u8 = 2;
        const RECORD_SIZE: u32 = 4096;

        let random = SystemRandom::new();
        let ephemeral = EphemeralPrivateKey::generate(&ECDH_P256, &random)?;
        let ours = ephemeral.compute_public_key()?;
        let theirs = UnparsedPublicKey::new(&ECDH_P256, &self.browser);
        let context = [b"WebPush: info\0", &self.browser[..], ours.as_ref()].concat();
        let secret: [u8; 32] =
            agree_ephemeral(ephemeral, &theirs, |shared| derive(&self.auth, shared, &context))??;
        let salt: [u8; 16] = rand::generate(&random)?.expose();
        let key: [u8; 16] = derive(&salt, &secret, b"Content-Encoding: aes128gcm\0")?;
        let nonce = derive(&salt, &secret, b"Content-Encoding: nonce\0")?;

        let mut record = [plaintext, &[LAST_RECORD]].concat();
        record.resize(record.len().max(PLAINTEXT + 1), 0);
        let key = LessSafeKey::new(ring::aead::UnboundKey::new(&AES_128_GCM, &key)?);
        let nonce = Nonce::assume_unique_for_key(nonce);
        key.seal_in_place_append_tag(nonce, Aad::empty(), &mut record)?;
        let key_id = ours.as_ref();
        Ok([&salt[..], &RECORD_SIZE.to_be_bytes(), &[key_id.len() as u8], key_id, &record].concat())
    }

    /// The value of the Authorization header.
    pub fn authorize(
        &self,
        audience: &str,
        subject: &str,
        now: u64,
    ) -> Result<String, Unspecified> {
        let mut last = self.token.lock();
        // Age is measured by the time of day, which goes on while the computer sleeps and may be set back.
        let is_fresh =
            |token: &&Token| (token.made_at..token.made_at + TOKEN_REUSE_SECONDS).contains(&now);
        if let Some(token) = last.as_ref().filter(is_fresh) {
            return Ok(token.header.clone());
        }
        let header = self.sign(audience, subject, now)?;
        *last = Some(Token { header: header.clone(), made_at: now });
        Ok(header)
    }

    fn sign(&self, audience: &str, subject: &str, now: u64) -> Result<String, Unspecified> {
        let header = json!({ "typ": "JWT", "alg": "ES256" });
        let claims = json!({ "aud": audience, "sub": subject, "exp": now + TOKEN_SECONDS });
        let signed = [header, claims].map(|part| BASE64.encode(part.to_string())).join(".");
        let signature = BASE64.encode(self.vapid.sign(&SystemRandom::new(), signed.as_bytes())?);
        Ok(format!("vapid t={signed}.{signature}, k={}", self.vapid_public))
    }
}

fn derive<const N: usize>(salt: &[u8], secret: &[u8], info: &[u8]) -> Result<[u8; N], Unspecified> {
    struct Length(usize);

    impl hkdf::KeyType for Length {
        fn len(&self) -> usize {
            self.0
        }
    }

    let mut derived = [0; N];
    Salt::new(HKDF_SHA256, salt).extract(secret).expand(&[info], Length(N))?.fill(&mut derived)?;
    Ok(derived)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_is_reused_for_over_an_hour_and_renewed_long_before_it_expires() {
        let (random, algorithm) = (SystemRandom::new(), &ECDSA_P256_SHA256_FIXED_SIGNING);
        let document = EcdsaKeyPair::generate_pkcs8(algorithm, &random).unwrap();
        let keys = Keys {
            browser: Vec::new(),
            auth: [0; 16],
            vapid: EcdsaKeyPair::from_pkcs8(algorithm, document.as_ref(), &random).unwrap(),
            vapid_public: String::new(),
            token: Mutex::default(),
        };
        let at_hour = |hour: u64| keys.authorize("audience", "subject", hour * 3600).unwrap();
        let first = at_hour(100);
        assert_eq!(at_hour(101), first);
        let second = at_hour(103);
        assert_ne!(second, first);
        assert_ne!(at_hour(50), second, "the clock was set back");
    }
}
