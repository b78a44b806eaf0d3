//! Why a relay or a machine could not be reached.

use hyper::StatusCode;
use transom_spec::{Origin, relay::CloseCode};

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

impl From<std::io::Error> for DialError {
    fn from(error: std::io::Error) -> Self {
        Self::Lost(error.to_string())
    }
}

impl DialError {
    /// For a channel that ended otherwise than by the daemon's wish.
    pub(super) fn from_close(code: Option<CloseCode>) -> Self {
        match code {
            Some(CloseCode::MachineOffline) => Self::MachineOffline,
            Some(CloseCode::Busy) => Self::Busy,
            Some(CloseCode::TooLarge) => Self::TooLarge,
            Some(CloseCode::Stopping) => Self::Lost("it is stopping".into()),
            _ => Self::Lost("it was cut off".into()),
        }
    }

    pub(super) fn from_status(origin: &Origin, status: StatusCode) -> Self {
        match status {
            StatusCode::TOO_MANY_REQUESTS => Self::Busy,
            _ => Self::Status { origin: origin.clone(), status: status.as_u16() },
        }
    }
}
