//! One order, from the account to the certificate.

use std::{fmt::Display, sync::Arc, time::Duration};

use anyhow::{Context, Result, anyhow};
use instant_acme::{
    Account, AuthorizationStatus, ChallengeType, Identifier, Key, NewOrder, Order, OrderStatus,
    RetryPolicy,
};
use rcgen::{CertificateParams, CustomExtension, DistinguishedName, KeyPair};
use rustls::{pki_types::PrivateKeyDer, sign::CertifiedKey};
use transom_net::tls::crypto_provider;

use super::{
    cache::{Cache, Issued},
    https::Https,
};
use crate::certificates::Certificates;

/// The only profile in which Let's Encrypt certifies an IP address.
const SHORT_LIVED: &str = "shortlived";
const POLLING: RetryPolicy = RetryPolicy::new().backoff(1.5).timeout(Duration::from_secs(120));

pub async fn place(
    https: Https,
    certificates: &Certificates,
    directory: &str,
    name: &Identifier,
    cache: &Cache,
) -> Result<Issued> {
    // This finds the key's account, or makes one if the authority has none.
    let key = (Key::from_pkcs8_der(cache.account_key()?)?, cache.account_key()?.into());
    let builder = Account::builder_with_http(Box::new(https));
    let (account, _) = builder.create_from_key(key, directory.to_owned()).await?;

    let mut request = NewOrder::new(std::slice::from_ref(name));
    if matches!(name, Identifier::Ip(_)) && account.profiles().any(|it| it.name == SHORT_LIVED) {
        request = request.profile(SHORT_LIVED);
    }
    let mut order = account.new_order(&request).await?;
    let mut subject = CertificateParams::new([name.authorized(false).to_string()])?;
    subject.distinguished_name = DistinguishedName::new();
    prove_control(&mut order, certificates, &subject).await?;

    let key = KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256)?;
    order.finalize_csr(subject.serialize_request(&key)?.der()).await?;
    Ok(Issued { chain: order.poll_certificate(&POLLING).await?, key: key.serialize_pem() })
}

async fn prove_control(
    order: &mut Order,
    certificates: &Certificates,
    subject: &CertificateParams,
) -> Result<()> {
    let mut authorization = order.authorizations();
    let mut authorization = authorization.next().await.context("the order is empty")??;
    if authorization.status == AuthorizationStatus::Pending {
        let challenge = authorization.challenge(ChallengeType::TlsAlpn01);
        let mut challenge = challenge.context("the authority does not offer TLS-ALPN-01")?;
        let digest = challenge.key_authorization().digest();
        certificates.set_challenge(Some(answer(subject.clone(), digest.as_ref())?));
        match challenge.set_ready().await {
            Err(instant_acme::Error::Api(problem)) => return Err(not_validated(problem)),
            accepted => accepted?,
        }
    }
    match order.poll_ready(&POLLING).await {
        Ok(OrderStatus::Ready) => Ok(()),
        Ok(_) => Err(not_validated(failed_challenge(order).await.unwrap_or("no reason".into()))),
        Err(instant_acme::Error::Api(problem)) => Err(not_validated(problem)),
        Err(error) => Err(error.into()),
    }
}

fn not_validated(problem: impl Display) -> anyhow::Error {
    anyhow!(
        "the authority could not validate this relay: {problem}. \
         The URL's host must lead here, with TCP port 443 open in every firewall"
    )
}

async fn failed_challenge(order: &mut Order) -> Option<String> {
    let mut authorizations = order.authorizations();
    let mut authorization = authorizations.next().await?.ok()?;
    let challenges = &authorization.refresh().await.ok()?.challenges;
    challenges.iter().find_map(|challenge| Some(challenge.error.as_ref()?.to_string()))
}

/// The certificate that answers a challenge (RFC 8737).
fn answer(mut subject: CertificateParams, digest: &[u8]) -> Result<Arc<CertifiedKey>> {
    subject.custom_extensions.push(CustomExtension::new_acme_identifier(digest));
    let key = KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256)?;
    let chain = vec![subject.self_signed(&key)?.into()];
    let key = crypto_provider().key_provider.load_private_key(PrivateKeyDer::from(key))?;
    // The usual check of key against certificate would refuse the critical extension.
    Ok(Arc::new(CertifiedKey::new(chain, key)))
}
