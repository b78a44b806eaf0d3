//! The pairing link of version 1, which leads to a relay's app and names one machine.

use std::{fmt, str::FromStr};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use transom_spec::{BadOrigin, MachineId, Origin, text::LINK_QUOTES};

use crate::{MachineIdentity, PublicKey, Secret, VERSION};

/// The bytes of a machine's id, its key and a secret.
pub(crate) const FIELDS: usize = 80;

/// What a device needs to pair with a machine. Its text is a URL, and a secret.
#[derive(Clone, Debug)]
pub struct PairingLink {
    /// The relay's address.
    pub origin: Origin,
    /// The machine to pair with.
    pub machine: MachineIdentity,
    /// Proves that the device was given the link. It pairs one device.
    pub secret: Secret,
}

/// Why a text is not a usable pairing link.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadLink {
    /// It is not a URL with the path `/pair`.
    #[error("this is not a pairing link; `transom pair` prints one, like https://relay/pair#1.…")]
    NotPairing,
    /// The relay's address in it is not valid.
    #[error("the pairing link's address is wrong: {0}")]
    Origin(#[from] BadOrigin),
    /// It has this version, from a later release.
    #[error(
        "the pairing link has version {0}, which is newer than this program; upgrade Transom here"
    )]
    Newer(u8),
    /// The part after `#` can't be read.
    #[error("the pairing link is cut short or altered; copy all of it, including what follows #")]
    Damaged,
}

impl PairingLink {
    pub(crate) fn fields(&self) -> Vec<u8> {
        [&self.machine.id.0[..], &self.machine.key.0, self.secret.expose()].concat()
    }

    pub(crate) fn from_fields(origin: Origin, fields: &[u8]) -> Option<Self> {
        let (id, rest) = fields.split_first_chunk()?;
        let (key, secret) = rest.split_first_chunk()?;
        let secret: [u8; 32] = secret.try_into().ok()?;
        let machine = MachineIdentity { id: MachineId(*id), key: PublicKey(*key) };
        Some(Self { origin, machine, secret: secret.into() })
    }
}

impl fmt::Display for PairingLink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/pair#{VERSION}.{}", self.origin, BASE64_URL_SAFE_NO_PAD.encode(self.fields()))
    }
}

impl FromStr for PairingLink {
    type Err = BadLink;

    fn from_str(text: &str) -> Result<Self, BadLink> {
        let text = as_pasted(text);
        let (address, fragment) = text.split_once('#').unwrap_or((&text, ""));
        let address = address.to_lowercase();
        let origin = address.trim_end_matches('/').strip_suffix("/pair");
        let origin = origin.ok_or(BadLink::NotPairing)?.parse()?;

        let (version, fields) = fragment.split_once('.').ok_or(BadLink::Damaged)?;
        match version.parse() {
            Ok(VERSION) => {}
            Ok(newer) if newer > VERSION => return Err(BadLink::Newer(newer)),
            _ => return Err(BadLink::Damaged),
        }
        let fields = BASE64_URL_SAFE_NO_PAD.decode(fields).map_err(|_| BadLink::Damaged)?;
        Self::from_fields(origin, &fields).ok_or(BadLink::Damaged)
    }
}

/// A link without what terminals, editors and people add to it.
pub(crate) fn as_pasted(text: &str) -> String {
    let text = text.replace(|c: char| c.is_whitespace() || c == '\u{feff}', "");
    text.trim_matches(LINK_QUOTES).to_owned()
}
