//! Why a relay or a machine could not be reached.

use hyper::StatusCode;
use transom_spec::Origin;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DialError {
    #[error("the machine is offline: wake it, or run `transom up` on it")]
    MachineOffline,
    #[error("the relay is too busy for this address or this machine; try again shortly")]
    Busy,
    #[error("the machine is connected to the relay, but gave no answer")]
    NoAnswer,
    #[error("a message was too large for the relay")]
    TooLarge,
    #[error("can't reach the relay at {origin}: {cause}")]
    Unreachable { origin: Origin, cause: String },
    #[error(
        "the certificate of {origin} is not trusted ({cause}); if a private authority issued it, name that in SSL_CERT_FILE"
    )]
    BadCertificate { origin: Origin, cause: String },
    #[error("can't get through the proxy in HTTPS_PROXY: {0}")]
    Proxy(String),
    #[error("{origin} answered with HTTP status {status}; is the relay running there?")]
    Status { origin: Origin, status: u16 },
    #[error("lost the connection to the relay: {0}")]
    Lost(String),
}

impl DialError {
    pub(super) fn from_status(origin: &Origin, status: StatusCode) -> Self {
        match status {
            StatusCode::TOO_MANY_REQUESTS => Self::Busy,
            _ => Self::Status { origin: origin.clone(), status: status.as_u16() },
        }
    }
}
