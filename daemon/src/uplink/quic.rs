//! Dialling QUIC, with the relay's key pinned in place of a certificate authority.

use std::{
    io,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use quinn::{Connection, Endpoint, EndpointConfig, crypto::rustls::QuicClientConfig};
use rustls::{
    CertificateError, DigitallySignedStruct, SignatureScheme,
    client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
    pki_types::{CertificateDer, ServerName, UnixTime},
};
use transom_net::{
    tls::crypto_provider,
    uplink::{STREAMS, quic_settings},
};
use transom_spec::relay::{ALPN, Identity, UPLINK_KEEP_ALIVE, handshake::Failure};

use super::dial::Error;

/// Time for three tries of the first packet. After that, a new attempt is quicker than waiting for
/// QUIC's own back-off.
const FIRST_ANSWER: Duration = Duration::from_secs(2);

/// Connects to `relay`, which must hold the private key of `identity`.
pub async fn connect(
    relay: SocketAddr,
    identity: Identity,
) -> Result<(Endpoint, Connection), Error> {
    let pin = Arc::new(PinnedKey { identity, mismatched: AtomicBool::new(false) });
    let failed = |error: &dyn std::fmt::Display| Error::Quic(relay, error.to_string());
    let (endpoint, connecting) = start(relay, pin.clone()).map_err(|error| failed(&error))?;
    match tokio::time::timeout(FIRST_ANSWER, connecting).await {
        Ok(Ok(connection)) => Ok((endpoint, connection)),
        _ if pin.mismatched.load(Ordering::Relaxed) => Err(Failure::WrongRelay.into()),
        Ok(Err(error)) => Err(failed(&error)),
        Err(_) => Err(failed(&"no answer")),
    }
}

/// A socket that is bound to no address, so that it follows changes of the computer's own.
pub fn socket(relay: SocketAddr) -> io::Result<UdpSocket> {
    match relay {
        SocketAddr::V4(_) => UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0)),
        SocketAddr::V6(_) => UdpSocket::bind((Ipv6Addr::UNSPECIFIED, 0)),
    }
}

fn start(relay: SocketAddr, pin: Arc<PinnedKey>) -> anyhow::Result<(Endpoint, quinn::Connecting)> {
    let mut tls = rustls::ClientConfig::builder_with_provider(crypto_provider())
        .with_protocol_versions(&[&rustls::version::TLS13])?
        .dangerous()
        .with_custom_certificate_verifier(pin)
        .with_no_client_auth();
    tls.alpn_protocols = vec![ALPN.to_vec()];
    let mut settings = quic_settings();
    settings
        .max_concurrent_bidi_streams(STREAMS.into())
        .keep_alive_interval(Some(UPLINK_KEEP_ALIVE));
    let mut config = quinn::ClientConfig::new(Arc::new(QuicClientConfig::try_from(tls)?));
    config.transport_config(Arc::new(settings));
    // With no server configuration, the endpoint accepts nothing.
    let runtime = Arc::new(quinn::TokioRuntime);
    let endpoint = Endpoint::new(EndpointConfig::default(), None, socket(relay)?, runtime)?;
    let connecting = endpoint.connect_with(config, relay, &relay.ip().to_string())?;
    Ok((endpoint, connecting))
}

/// Accepts the peer whose TLS handshake is signed by one key, whatever its certificate says.
#[derive(Debug)]
struct PinnedKey {
    identity: Identity,
    mismatched: AtomicBool,
}

impl ServerCertVerifier for PinnedKey {
    fn verify_server_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        _: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        if self.identity.has_signed(message, signed.signature()) {
            return Ok(HandshakeSignatureValid::assertion());
        }
        self.mismatched.store(true, Ordering::Relaxed);
        Err(CertificateError::BadSignature.into())
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        Err(rustls::PeerIncompatible::Tls13RequiredForQuic.into())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        vec![SignatureScheme::ED25519]
    }
}
