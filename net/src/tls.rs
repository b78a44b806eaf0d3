//! TLS for clients, trusting the certificate authorities that the system trusts.

use std::{
    io,
    sync::{Arc, LazyLock},
};

use rustls::{
    ClientConfig, RootCertStore,
    crypto::{CryptoProvider, ring::kx_group},
    pki_types::ServerName,
};
use tokio_rustls::TlsConnector;

use crate::Socket;

/// The cryptography behind all of Transom's TLS and QUIC, which is ring's.
#[allow(deprecated, reason = "rustls would have a post-quantum provider, which ring is not")]
pub fn crypto_provider() -> Arc<CryptoProvider> {
    // A client sends a key for the first group alone, and nearly every server takes X25519.
    let kx_groups = vec![kx_group::X25519, kx_group::SECP256R1, kx_group::SECP384R1];
    Arc::new(CryptoProvider { kx_groups, ..rustls::crypto::ring::default_provider() })
}

/// Client settings with the system's root certificates, which are read once for each process.
pub fn client_config() -> ClientConfig {
    static CONFIG: LazyLock<ClientConfig> = LazyLock::new(load_client_config);
    CONFIG.clone()
}

/// Like [`client_config`], but reads the root certificates anew. `SSL_CERT_FILE` overrides them.
pub fn load_client_config() -> ClientConfig {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    ClientConfig::builder_with_provider(crypto_provider())
        .with_safe_default_protocol_versions()
        .expect("ring supports the default versions")
        .with_root_certificates(roots)
        .with_no_client_auth()
}

/// Does the TLS handshake on `socket`, and checks that the certificate is for `host`.
pub async fn connect(
    config: ClientConfig,
    socket: Box<dyn Socket>,
    host: &str,
) -> io::Result<Box<dyn Socket>> {
    let name = ServerName::try_from(host.trim_matches(['[', ']']).to_owned());
    let connector = TlsConnector::from(Arc::new(config));
    Ok(Box::new(connector.connect(name.map_err(io::Error::other)?, socket).await?))
}
