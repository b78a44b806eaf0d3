//! Where a relay is: scheme, host and port.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use url::{Host, Url};

/// An `http` or `https` origin, normalised as a browser would.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Origin {
    secure: bool,
    host: Host,
    port: u16,
}

/// Why a text is not a relay's origin.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadOrigin {
    /// It is no URL.
    #[error("not a URL ({0}); expected something like https://relay.example.com")]
    Syntax(#[from] url::ParseError),
    /// Its scheme is neither `http` nor `https`.
    #[error("the URL must begin with https://")]
    Scheme,
    /// It has more than a scheme, a host and a port.
    #[error("a relay's URL is only a host and a port, with no path, query or user name")]
    NotBare,
}

impl Origin {
    /// The origin of a link, whatever else the link holds.
    pub fn of(url: &Url) -> Result<Self, BadOrigin> {
        match (url.scheme(), url.host(), url.port_or_known_default()) {
            (scheme @ ("http" | "https"), Some(host), Some(port)) => {
                Ok(Self { secure: scheme == "https", host: host.to_owned(), port })
            }
            _ => Err(BadOrigin::Scheme),
        }
    }

    /// Whether the scheme is `https`.
    pub fn is_secure(&self) -> bool {
        self.secure
    }

    /// The host name or IP address.
    pub fn host(&self) -> &Host {
        &self.host
    }

    /// The port, which may be the scheme's default.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// The same scheme and host, with another port.
    pub fn at_port(&self, port: u16) -> Self {
        Self { port, ..self.clone() }
    }

    /// The value of a `Host` header.
    pub fn authority(&self) -> String {
        match (self.secure, self.port) {
            (true, 443) | (false, 80) => self.host.to_string(),
            (_, port) => format!("{}:{port}", self.host),
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}", if self.secure { "https" } else { "http" }, self.authority())
    }
}

impl FromStr for Origin {
    type Err = BadOrigin;

    fn from_str(text: &str) -> Result<Self, BadOrigin> {
        let url = Url::parse(text.trim())?;
        let origin = Self::of(&url)?;
        if url.as_str() == format!("{origin}/") { Ok(origin) } else { Err(BadOrigin::NotBare) }
    }
}

impl TryFrom<String> for Origin {
    type Error = BadOrigin;

    fn try_from(text: String) -> Result<Self, BadOrigin> {
        text.parse()
    }
}

impl From<Origin> for String {
    fn from(origin: Origin) -> Self {
        origin.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typed_forms_give_one_origin() {
        for text in ["https://relay.test", " HTTPS://Relay.Test:443/\r\n"] {
            assert_eq!(text.parse::<Origin>().unwrap().to_string(), "https://relay.test");
        }
        assert_eq!("https://[::1]:8443".parse::<Origin>().unwrap().authority(), "[::1]:8443");
    }

    #[test]
    fn anything_more_or_less_is_refused() {
        assert_eq!("https://relay.test/app".parse::<Origin>(), Err(BadOrigin::NotBare));
        assert_eq!("https://me@relay.test".parse::<Origin>(), Err(BadOrigin::NotBare));
        assert_eq!("ftp://relay.test".parse::<Origin>(), Err(BadOrigin::Scheme));
        assert!(matches!("relay.test".parse::<Origin>(), Err(BadOrigin::Syntax(_))));
    }
}
