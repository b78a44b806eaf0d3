//! A certificate from an ACME authority, proved by TLS-ALPN-01 on the relay's own port.

mod cache;
mod https;
mod order;
mod retry;

use std::{
    env,
    net::IpAddr,
    path::PathBuf,
    sync::Arc,
    time::{Duration, SystemTime},
};

use anyhow::{Context, Result, ensure};
use instant_acme::{Identifier, LetsEncrypt};
use tokio::time::{sleep, timeout};
use tracing::{info, warn};
use transom_spec::Origin;

use super::Certificates;
use cache::{Cache, Issued};
use https::Https;
use retry::Failures;

const HOUR: Duration = Duration::from_secs(3600);
const ORDER_DEADLINE: Duration = Duration::from_secs(300);

#[derive(clap::Args)]
#[group(id = "acme")]
pub struct Options {
    /// The certificate authority, whose terms you accept by using it [default: Let's Encrypt]
    #[arg(long, value_name = "URL", env = "TRANSOM_RELAY_ACME_DIRECTORY")]
    acme_directory: Option<hyper::Uri>,
    /// Where to keep the certificate [default: ~/.local/state/transom-relay]
    #[arg(long, value_name = "DIR", env = "TRANSOM_RELAY_ACME_CACHE")]
    acme_cache: Option<PathBuf>,
}

/// Gets and renews the certificate for one name.
pub struct Acme {
    certificates: Arc<Certificates>,
    directory: String,
    name: Identifier,
    cache: Cache,
}

impl Acme {
    /// Checks what can be checked without the authority, and installs any cached certificate.
    pub fn load(certificates: Arc<Certificates>, url: &Origin, options: Options) -> Result<Self> {
        let host = url.host().to_string().trim_matches(['[', ']']).to_owned();
        let name = host.parse().map_or_else(|_| Identifier::Dns(host.clone()), Identifier::Ip);
        let directory = match options.acme_directory {
            Some(directory) => {
                let is_https = directory.scheme_str() == Some("https");
                ensure!(is_https, "--acme-directory must begin with https://");
                directory.to_string()
            }
            None => {
                let instead = "give --cert and --key, or --behind-proxy";
                ensure!(is_public(&name), "Let's Encrypt can't reach {host}; {instead}");
                ensure!(
                    url.port() == 443,
                    "Let's Encrypt checks only port 443; use that, or {instead}"
                );
                LetsEncrypt::Production.url().to_owned()
            }
        };
        let folder = options.acme_cache.or_else(default_folder);
        let cache = Cache::open(&folder.context("give --acme-cache DIR")?, &directory, &host)?;
        if let Some(Issued { chain, key }) = cache.issued() {
            certificates.install(chain.as_bytes(), key.as_bytes())?;
            info!("using the cached certificate");
        }
        Ok(Self { certificates, directory, name, cache })
    }

    /// Orders a certificate whenever one is due, for ever.
    pub async fn keep_fresh(mut self) {
        let mut failures = self.cache.failures();
        if let Some(pause) = failures.pause(SystemTime::now()) {
            let retry_in_s = pause.as_secs();
            warn!(retry_in_s, "can't get a certificate yet: the authority has asked for a pause");
            sleep(pause).await;
        }
        loop {
            // An hour at a time, in case the clock is corrected meanwhile.
            if let Some(wait) = self.time_until_renewal() {
                sleep(wait.min(HOUR)).await;
                continue;
            }
            let mut retry_after = Duration::ZERO;
            let Err(error) = self.renew(&mut retry_after).await else {
                failures = Failures::default();
                self.remember(failures);
                continue;
            };
            let was_reached = !matches!(error.downcast_ref(), Some(instant_acme::Error::Other(_)));
            let wait = failures.note(SystemTime::now(), was_reached, retry_after);
            self.remember(failures);
            let (error, retry_in_s) = (format!("{error:#}"), wait.as_secs());
            warn!(error, retry_in_s, "can't get a certificate");
            sleep(wait).await;
        }
    }

    fn remember(&mut self, failures: Failures) {
        if let Err(error) = self.cache.store_failures(failures) {
            warn!(error = format!("{error:#}"), "a restart will not know of the latest order");
        }
    }

    /// `None` if renewal is due. That is half-way through the certificate's life, which leaves days
    /// to mend a failure even for a six-day certificate.
    fn time_until_renewal(&self) -> Option<Duration> {
        let (start, end) = self.cache.issued()?.validity().ok()?;
        (start + end.duration_since(start).ok()? / 2).duration_since(SystemTime::now()).ok()
    }

    async fn renew(&mut self, retry_after: &mut Duration) -> Result<()> {
        info!(authority = self.directory, "asking for a certificate");
        let https = Https::new();
        let ordered = order::place(
            https.clone(),
            &self.certificates,
            &self.directory,
            &self.name,
            &self.cache,
        );
        let issued = timeout(ORDER_DEADLINE, ordered).await;
        *retry_after = https.retry_after();
        self.certificates.set_challenge(None);
        let issued = issued.context("the authority took too long")??;
        let (_, end) = issued.validity()?;
        self.certificates.install(issued.chain.as_bytes(), issued.key.as_bytes())?;
        if let Err(error) = self.cache.store(issued) {
            warn!(error = format!("{error:#}"), "a restart will need a new certificate");
        }
        let valid_for_s = end.duration_since(SystemTime::now()).unwrap_or_default().as_secs();
        info!(valid_for_s, "certificate issued");
        // Otherwise a wrong clock would have the relay order certificates without a pause.
        ensure!(self.time_until_renewal().is_some(), "it is due already; is the clock right?");
        Ok(())
    }
}

fn default_folder() -> Option<PathBuf> {
    let state = env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    Some(state.or_else(|| Some(env::home_dir()?.join(".local/state")))?.join("transom-relay"))
}

fn is_public(name: &Identifier) -> bool {
    match name {
        Identifier::Ip(IpAddr::V4(ip)) => {
            !(ip.is_loopback() || ip.is_private() || ip.is_link_local() || ip.is_unspecified())
        }
        Identifier::Ip(IpAddr::V6(ip)) => ip.segments()[0] >> 13 == 1,
        Identifier::Dns(name) => name.rsplit_once('.').is_some_and(|(_, last)| {
            !["localhost", "local", "lan", "internal", "test", "invalid"].contains(&last)
        }),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_no_public_authority_could_check_are_known() {
        let name = |text: &str| text.parse().map_or(Identifier::Dns(text.into()), Identifier::Ip);
        for text in ["localhost", "vps", "pi.local", "127.0.0.1", "192.168.1.4", "::1", "fd00::1"] {
            assert!(!is_public(&name(text)), "{text}");
        }
        for text in ["relay.example.com", "203.0.113.7", "2001:db8::1"] {
            assert!(is_public(&name(text)), "{text}");
        }
    }
}
