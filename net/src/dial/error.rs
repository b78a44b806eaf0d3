//! Why a relay or a machine could not be reached.

use hyper::StatusCode;
use transom_spec::{Origin, relay::CloseCode};

/// Why a relay or a machine could not be reached, as a sentence for the user.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DialError {
    /// The relay has no uplink from the machine.
    #[error("the machine is offline: wake it, or run `transom up` on it")]
    MachineOffline,
    /// One of the relay's limits was reached.
    #[error("the relay is too busy for this address or this machine; try again shortly")]
    Busy,
    /// The machine did not answer a pairing request.
    #[error("the machine is connected to the relay, but gave no answer")]
    NoAnswer,
    /// A frame or a request was over the relay's size limit.
    #[error("a message was too large for the relay")]
    TooLarge,
    /// No connection to the relay could be made.
    #[error("can't reach the relay at {origin}: {cause}")]
    Unreachable {
        /// The relay's address.
        origin: Origin,
        /// What went wrong.
        cause: String,
    },
    /// The relay's TLS certificate was rejected.
    #[error(
        "the certificate of {origin} is not trusted ({cause}); if a private authority issued it, name that in SSL_CERT_FILE"
    )]
    BadCertificate {
        /// The relay's address.
        origin: Origin,
        /// What went wrong.
        cause: String,
    },
    /// The proxy could not be reached, or refused the tunnel.
    #[error("can't get through the proxy in HTTPS_PROXY: {0}")]
    Proxy(String),
    /// The server answered with an HTTP status that a relay would not give.
    #[error("{origin} answered with HTTP status {status}; is the relay running there?")]
    Status {
        /// The relay's address.
        origin: Origin,
        /// The HTTP status code.
        status: u16,
    },
    /// An open connection broke.
    #[error("lost the connection to the relay: {0}")]
    Lost(String),
}

impl From<std::io::Error> for DialError {
    fn from(error: std::io::Error) -> Self {
        Self::Lost(error.to_string())
    }
}

impl DialError {
    /// The error for a channel that the relay closed with `code`, or that broke without one.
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
