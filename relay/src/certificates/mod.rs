//! The certificates that TCP and QUIC present, chosen by ALPN and replaced while in use.

pub mod acme;
pub mod files;

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use parking_lot::RwLock;
use rustls::{
    NamedGroup, ServerConfig,
    pki_types::{CertificateDer, PrivateKeyDer, PrivatePkcs8KeyDer, pem::PemObject},
    server::{ClientHello, ResolvesServerCert},
    sign::CertifiedKey,
};
use transom_net::tls::crypto_provider;
use transom_spec::relay::ALPN;

use crate::secret::Secret;

/// The ALPN protocol of an authority that is checking a challenge.
pub const ACME_CHALLENGE: &[u8] = b"acme-tls/1";
/// What precedes the seed in an Ed25519 private key (RFC 8410).
const ED25519_PKCS8_PREFIX: [u8; 16] =
    *b"\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20";

/// Chooses the certificate for each TLS handshake.
#[derive(Debug)]
pub struct Certificates {
    /// Self-signed, for uplinks. Daemons pin its key.
    identity: Arc<CertifiedKey>,
    /// For browsers.
    public: RwLock<Option<Arc<CertifiedKey>>>,
    /// For an ACME authority, while it validates an order.
    challenge: RwLock<Option<Arc<CertifiedKey>>>,
}

impl Certificates {
    pub fn new(secret: &Secret) -> Result<Arc<Self>> {
        let der = [&ED25519_PKCS8_PREFIX[..], &*secret.identity_seed()].concat();
        let der = PrivatePkcs8KeyDer::from(der);
        let key = rcgen::KeyPair::from_pkcs8_der_and_sign_algo(&der, &rcgen::PKCS_ED25519)?;
        let certificate = rcgen::CertificateParams::default().self_signed(&key)?;
        let identity = certify(vec![certificate.into()], der.into())?;
        Ok(Arc::new(Self { identity, public: RwLock::default(), challenge: RwLock::default() }))
    }

    pub fn server_config(self: &Arc<Self>, protocols: &[&[u8]]) -> ServerConfig {
        // rustls prefers P-384 to the group that a client has sent a key for. Every browser names
        // it and none sends its key, so each connection would take a round trip more to ask for one.
        let mut provider = Arc::unwrap_or_clone(crypto_provider());
        provider.kx_groups.retain(|group| group.name() != NamedGroup::secp384r1);
        let mut config = ServerConfig::builder_with_provider(provider.into())
            .with_safe_default_protocol_versions()
            .expect("ring supports the default versions")
            .with_no_client_auth()
            .with_cert_resolver(self.clone());
        config.alpn_protocols = protocols.iter().map(|protocol| protocol.to_vec()).collect();
        config
    }

    /// Presents this chain from the next handshake on. Open connections are not touched.
    pub fn install(&self, chain_pem: &[u8], key_pem: &[u8]) -> Result<()> {
        let chain = CertificateDer::pem_slice_iter(chain_pem).collect::<Result<Vec<_>, _>>();
        let chain = chain.context("the certificate is not valid PEM")?;
        ensure!(!chain.is_empty(), "there is no PEM certificate in it");
        let key = PrivateKeyDer::from_pem_slice(key_pem).context("there is no PEM private key")?;
        let certified = certify(chain, key)
            .context("the key is not that of the certificate, or not of a supported kind")?;
        *self.public.write() = Some(certified);
        Ok(())
    }

    fn set_challenge(&self, answer: Option<Arc<CertifiedKey>>) {
        *self.challenge.write() = answer;
    }
}

impl ResolvesServerCert for Certificates {
    fn resolve(&self, hello: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        match hello.alpn().and_then(|mut protocols| protocols.next()) {
            Some(ALPN) => Some(self.identity.clone()),
            // Chosen by ALPN and not by name, since an IP address is validated under a reverse-DNS
            // name.
            Some(ACME_CHALLENGE) => self.challenge.read().clone(),
            _ => self.public.read().clone(),
        }
    }
}

fn certify(
    chain: Vec<CertificateDer<'static>>,
    key: PrivateKeyDer<'static>,
) -> Result<Arc<CertifiedKey>> {
    Ok(Arc::new(CertifiedKey::from_der(chain, key, &crypto_provider())?))
}
