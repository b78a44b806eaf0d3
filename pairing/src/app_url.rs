//! Where an app is served.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use transom_spec::{Origin, text::LINK_QUOTES};
use url::Url;

/// The address shares a QR code with the rest of a link.
const MAX_LENGTH: usize = 256;

/// The address of an app: a directory, an HTML file in it, or a relay's `/pair`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct AppUrl {
    origin: Origin,
    path: String,
}

/// Why a text is not an app's address. None quotes the text, which may hold a secret.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BadAppUrl {
    /// It is no URL.
    #[error("that is not a URL ({0}); expected something like https://you.example.net/transom/")]
    Syntax(url::ParseError),
    /// Whoever is on the network could change the app on its way.
    #[error("the app's URL must begin with https://, unless its host is localhost or 127.0.0.1")]
    NotSecure,
    /// It has a query or a fragment.
    #[error("the app's URL must end with its path, with no ? or # after it")]
    AfterPath,
    /// It has a user name or a password.
    #[error("the app's URL can't have a user name or a password")]
    Credentials,
    /// It is too long.
    #[error("the app's URL can have at most {MAX_LENGTH} characters")]
    TooLong,
}

impl AppUrl {
    /// The origin whose storage holds the app's keys.
    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    /// Whether it has the path at which relays serve their app for pairing.
    pub fn is_a_relays_page(&self) -> bool {
        self.path == "/pair"
    }

    /// The path of the directory that has the app's files. It ends with a slash.
    pub fn directory(&self) -> &str {
        self.path.trim_end_matches(|c| c != '/')
    }
}

impl fmt::Display for AppUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.origin, self.path)
    }
}

/// Takes a URL as people type it: the scheme and a directory's last slash may be missing.
impl FromStr for AppUrl {
    type Err = BadAppUrl;

    fn from_str(text: &str) -> Result<Self, BadAppUrl> {
        let is_padding = |c: char| c.is_whitespace() || c == '\u{feff}' || LINK_QUOTES.contains(&c);
        let text = text.trim_matches(is_padding);
        let url = if text.contains("://") { Url::parse(text) } else { with_scheme(text) };
        let url = url.map_err(BadAppUrl::Syntax)?;
        let origin = Origin::of(&url).ok().filter(is_secure_context).ok_or(BadAppUrl::NotSecure)?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err(BadAppUrl::Credentials);
        }
        if url.query().is_some() || url.fragment().is_some() {
            return Err(BadAppUrl::AfterPath);
        }
        // The app's files are named relative to its page, so a directory needs its slash.
        let path = url.path();
        let is_whole = path.ends_with('/') || path.ends_with(".html") || path == "/pair";
        let app = Self { origin, path: if is_whole { path.into() } else { format!("{path}/") } };
        if app.to_string().len() > MAX_LENGTH { Err(BadAppUrl::TooLong) } else { Ok(app) }
    }
}

impl TryFrom<String> for AppUrl {
    type Error = BadAppUrl;

    fn try_from(text: String) -> Result<Self, BadAppUrl> {
        text.parse()
    }
}

impl From<AppUrl> for String {
    fn from(url: AppUrl) -> Self {
        url.to_string()
    }
}

/// Whether a browser trusts what comes from this origin: only then does it give a page
/// cryptography, or let a page that has it connect there.
pub(crate) fn is_secure_context(origin: &Origin) -> bool {
    origin.is_secure() || matches!(&*origin.host().to_string(), "localhost" | "127.0.0.1")
}

/// `http` for loopback, and `https` for any other host.
fn with_scheme(text: &str) -> Result<Url, url::ParseError> {
    // Otherwise a path on the disk, such as /var/www or ./site, would pass for a host.
    if text.starts_with(['/', '.', '~']) {
        return Err(url::ParseError::EmptyHost);
    }
    let plain = Url::parse(&format!("http://{text}"))?;
    match Origin::of(&plain).is_ok_and(|origin| is_secure_context(&origin)) {
        true => Ok(plain),
        false => Url::parse(&format!("https://{text}")),
    }
}
