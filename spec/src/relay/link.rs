//! The link that lets a daemon join a relay.

use std::{fmt, str::FromStr};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use serde::{Deserialize, Serialize};
use url::Url;
use zeroize::Zeroizing;

use super::{Identity, Token};
use crate::{BadOrigin, Origin, text::LINK_QUOTES};

const VERSION: u8 = 1;

/// All that a daemon needs to use a relay, written `ORIGIN/join#…`. Its text is a secret, so
/// `Debug` leaves the token out.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct JoinLink {
    /// Where the relay is.
    pub origin: Origin,
    /// The UDP port for uplinks.
    pub quic_port: u16,
    /// The relay's public key.
    pub identity: Identity,
    /// The secret that admits the daemon.
    pub token: Token,
}

/// Why a text is not a join link.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadJoinLink {
    /// It is no URL, or has another path.
    #[error(
        "that is not a join link; `transom-relay invite` prints one, like https://relay.example.com/join#…"
    )]
    NotAJoinLink,
    /// It is a pairing link.
    #[error("that is a pairing link, for a device; `transom-relay invite` prints a join link")]
    PairingLink,
    /// Its origin is wrong.
    #[error("the join link is damaged: {0}")]
    Origin(#[from] BadOrigin),
    /// What follows the `#` is incomplete or altered.
    #[error("the join link is cut short or damaged after the #; copy all of it, inside quotes")]
    Damaged,
    /// It has a version that this release doesn't know.
    #[error("the join link comes from a newer relay; upgrade transom on this computer")]
    Newer,
}

impl FromStr for JoinLink {
    type Err = BadJoinLink;

    fn from_str(text: &str) -> Result<Self, BadJoinLink> {
        // Mail and narrow terminals wrap a link, and people copy the quotes around it.
        let text = Zeroizing::new(text.split_whitespace().collect::<String>());
        let url = Url::parse(text.trim_matches(|c| c == '\u{feff}' || LINK_QUOTES.contains(&c)))
            .map_err(|_| BadJoinLink::NotAJoinLink)?;
        match url.path().trim_end_matches('/').to_ascii_lowercase().as_str() {
            "/join" => {}
            "/pair" => return Err(BadJoinLink::PairingLink),
            _ => return Err(BadJoinLink::NotAJoinLink),
        }
        let origin = Origin::of(&url)?;
        let bytes = URL_SAFE_NO_PAD.decode(url.fragment().unwrap_or_default());
        let bytes = Zeroizing::new(bytes.map_err(|_| BadJoinLink::Damaged)?);
        match bytes.as_slice() {
            [VERSION, high, low, keys @ ..] => {
                let quic_port = u16::from_be_bytes([*high, *low]);
                let (([identity, token], []), 1..) = (keys.as_chunks(), quic_port) else {
                    return Err(BadJoinLink::Damaged);
                };
                let (identity, token) = (Identity(*identity), Token::new(*token));
                Ok(Self { origin, quic_port, identity, token })
            }
            [version, ..] if *version > VERSION => Err(BadJoinLink::Newer),
            _ => Err(BadJoinLink::Damaged),
        }
    }
}

impl fmt::Display for JoinLink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let port = self.quic_port.to_be_bytes();
        let bytes = [&[VERSION][..], &port, &self.identity.0, &*self.token.0].concat();
        write!(f, "{}/join#{}", self.origin, URL_SAFE_NO_PAD.encode(Zeroizing::new(bytes)))
    }
}

impl fmt::Debug for JoinLink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "JoinLink({}, QUIC port {})", self.origin, self.quic_port)
    }
}

impl TryFrom<String> for JoinLink {
    type Error = BadJoinLink;

    fn try_from(text: String) -> Result<Self, BadJoinLink> {
        text.parse()
    }
}

impl From<JoinLink> for String {
    fn from(link: JoinLink) -> Self {
        link.to_string()
    }
}
