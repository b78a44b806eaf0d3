//! One request to a push service (RFC 8030).

use std::{net::IpAddr, time::Duration};

use bytes::Bytes;
use http_body_util::Full;
use hyper::{Request, StatusCode, header};
use tokio::time::timeout;
use transom_net::{
    Socket,
    dial::{DialError, Dialler},
    http,
};
use transom_spec::{
    Origin, text,
    wire::{ErrorCode, Refusal, notify::Subscription},
};
use url::{Position, Url};

use super::{
    endpoint::{BadEndpoint, EndpointPolicy},
    seal::Keys,
};
use crate::clock;

/// How long a service keeps a push for a phone that is off.
const TIME_TO_LIVE_SECONDS: u32 = 12 * 3600;
const REQUEST_TIMEOUT: Duration = Duration::from_secs(20);
/// For one address of several, such as an IPv6 one that leads nowhere.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(4);
const EXPLANATION_BYTES: usize = 4096;

/// A subscription whose endpoint and keys are well formed.
pub struct Recipient {
    url: Url,
    origin: Origin,
    keys: Keys,
    policy: EndpointPolicy,
}

/// Why a push wasn't delivered.
///
/// The texts are for a person. They never hold the endpoint's path, which is a secret.
#[derive(Debug, thiserror::Error)]
pub enum Undelivered {
    #[error("The push service says that this subscription has ended.")]
    Gone,
    /// Trying again later may work.
    #[error("{cause}")]
    Temporary { cause: String, retry_after: Option<Duration> },
    #[error("{0}")]
    Refused(String),
    #[error(transparent)]
    Forbidden(#[from] BadEndpoint),
}

impl Recipient {
    /// Checks a subscription's endpoint and keys, without using the network.
    pub fn parse(subscription: &Subscription, policy: EndpointPolicy) -> Result<Self, Refusal> {
        let bad_key = |field| {
            Refusal::new(
                ErrorCode::BadMessage,
                format!("The subscription's {field} is not a valid key."),
            )
        };
        let url = policy.parse(&subscription.endpoint).map_err(Undelivered::from)?;
        let origin = url.origin().ascii_serialization().parse();
        let origin = origin.map_err(|_| Undelivered::from(BadEndpoint::Malformed))?;
        Ok(Self { url, origin, keys: Keys::parse(subscription).map_err(bad_key)?, policy })
    }

    /// The addresses to connect to. `None` leaves the choice to a proxy.
    pub async fn checked_addresses(&self) -> Result<Vec<Option<IpAddr>>, Undelivered> {
        let dialler = Dialler::to(&self.origin);
        match dialler.resolve().await {
            Ok(addresses) => {
                self.policy.check(addresses.iter().copied())?;
                Ok(addresses.into_iter().map(Some).collect())
            }
            // A network that allows only its proxy often resolves no outside name.
            Err(_) if dialler.is_proxied() => Ok(vec![None]),
            Err(error) => Err(self.unreachable(dial_cause(error))),
        }
    }

    /// Encrypts and sends one push, whose sender is named as `subject`.
    pub async fn post(&self, plaintext: &[u8], subject: &str) -> Result<(), Undelivered> {
        let request = self.request(plaintext, subject);
        let request = request.ok_or(Undelivered::Refused("The push couldn't be made.".into()))?;
        let exchange = async {
            let response =
                http::send(self.connect().await?, &self.origin.authority(), request).await;
            interpret(response.map_err(|error| self.unreachable(error.to_string()))?).await
        };
        timeout(REQUEST_TIMEOUT, exchange)
            .await
            .map_err(|_| self.unreachable("no answer".into()))?
    }

    fn request(&self, plaintext: &[u8], subject: &str) -> Option<Request<Full<Bytes>>> {
        let authorization = self.keys.authorize(&self.origin.to_string(), subject, clock::now());
        Request::post(&self.url[Position::BeforePath..Position::AfterQuery])
            .header(header::AUTHORIZATION, authorization.ok()?)
            .header(header::CONTENT_ENCODING, "aes128gcm")
            .header(header::CONTENT_TYPE, "application/octet-stream")
            .header("TTL", TIME_TO_LIVE_SECONDS)
            .header("Urgency", "high")
            .body(self.keys.encrypt(plaintext).ok()?.into())
            .ok()
    }

    /// Connects to a checked address, not to the name, which could resolve differently next time.
    async fn connect(&self) -> Result<Box<dyn Socket>, Undelivered> {
        let mut cause = "no answer".to_owned();
        for address in self.checked_addresses().await? {
            match timeout(CONNECT_TIMEOUT, Dialler::to(&self.origin).at(address).connect()).await {
                Ok(Ok(socket)) => return Ok(socket),
                Ok(Err(error)) => cause = dial_cause(error),
                Err(_) => {}
            }
        }
        Err(self.unreachable(cause))
    }

    fn unreachable(&self, cause: String) -> Undelivered {
        let cause = format!("The computer can't reach {}: {cause}.", self.origin.authority());
        Undelivered::Temporary { cause, retry_after: None }
    }
}

async fn interpret(response: http::Response) -> Result<(), Undelivered> {
    let status = response.status();
    if status.is_success() {
        return Ok(());
    }
    if matches!(status, StatusCode::NOT_FOUND | StatusCode::GONE) {
        return Err(Undelivered::Gone);
    }
    let retry_after = response.retry_after();
    let body = response.read(EXPLANATION_BYTES).await.unwrap_or_default().into_body();
    let explanation = text::notice(&String::from_utf8_lossy(&body));
    let cause = format!("The push service answered {status}. {explanation}").trim_end().to_owned();
    if status == StatusCode::TOO_MANY_REQUESTS || status.is_server_error() {
        return Err(Undelivered::Temporary { cause, retry_after });
    }
    Err(Undelivered::Refused(cause))
}

/// The dialler's own sentence for this would speak of a relay.
fn dial_cause(error: DialError) -> String {
    match error {
        DialError::Unreachable { cause, .. } => cause,
        other => other.to_string(),
    }
}

impl From<Undelivered> for Refusal {
    fn from(undelivered: Undelivered) -> Self {
        let code = match undelivered {
            Undelivered::Gone => ErrorCode::NotFound,
            Undelivered::Forbidden(BadEndpoint::Malformed) => ErrorCode::BadMessage,
            Undelivered::Forbidden(_) => ErrorCode::Denied,
            Undelivered::Temporary { .. } | Undelivered::Refused(_) => ErrorCode::Failed,
        };
        Self::new(code, undelivered.to_string())
    }
}
