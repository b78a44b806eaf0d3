//! The pairing link of version 2, which leads to an app anywhere and may name several machines.

use std::{fmt, str::FromStr};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use ring::digest;
use transom_spec::{Origin, limits};

use crate::{
    AppUrl, BadAppUrl, BadLink, PairingLink,
    app_url::is_secure_context,
    link::{FIELDS, as_pasted},
};

const VERSION: u8 = 2;
const CHECKSUM: usize = 4;

/// An app's address, and what it needs to pair with each of some machines. Its text is a URL, and
/// a secret.
#[derive(Clone, Debug)]
pub struct AppLink {
    app: AppUrl,
    machines: Vec<PairingLink>,
}

/// Why a link of version 2 can't be read or made.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BadAppLink {
    /// A fault that a link of any version can have.
    #[error(transparent)]
    Link(#[from] BadLink),
    /// The part ahead of `#` is not an app's address.
    #[error("the pairing link's address is wrong: {0}")]
    App(#[from] BadAppUrl),
    /// A relay's address is not one that an app may use. It is not quoted, since it may be hostile.
    #[error("the pairing link names a relay whose address is not a plain https:// host")]
    Relay,
}

impl AppLink {
    /// A link to `app` that pairs with each of `machines`, which must all differ.
    pub fn new(app: AppUrl, machines: Vec<PairingLink>) -> Result<Self, BadAppLink> {
        if !(1..=limits::LINK_MACHINES).contains(&machines.len()) {
            return Err(BadLink::Damaged.into());
        }
        for (index, PairingLink { origin, machine, .. }) in machines.iter().enumerate() {
            if !is_secure_context(origin) || origin.to_string().len() > u8::MAX.into() {
                return Err(BadAppLink::Relay);
            }
            if machines[..index].iter().any(|earlier| earlier.machine.id == machine.id) {
                return Err(BadLink::Damaged.into());
            }
        }
        Ok(Self { app, machines })
    }

    /// Where a browser is led.
    pub fn app(&self) -> &AppUrl {
        &self.app
    }

    /// The part for each machine.
    pub fn machines(&self) -> &[PairingLink] {
        &self.machines
    }
}

/// The machines in a pairing link of any version.
pub fn machines_in_link(text: &str) -> Result<Vec<PairingLink>, BadAppLink> {
    match version_of(&as_pasted(text)) {
        Some(VERSION..) => Ok(text.parse::<AppLink>()?.machines),
        _ => Ok(vec![text.parse()?]),
    }
}

impl fmt::Display for AppLink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut bytes, mut last) = (Vec::new(), None);
        for link in &self.machines {
            let is_same = last.replace(&link.origin) == Some(&link.origin);
            let origin = if is_same { String::new() } else { link.origin.to_string() };
            // `new` has checked that the length fits.
            bytes.push(origin.len() as u8);
            bytes.extend(origin.bytes().chain(link.fields()));
        }
        bytes.extend(checksum(&bytes));
        write!(f, "{}#{VERSION}.{}", self.app, BASE64_URL_SAFE_NO_PAD.encode(bytes))
    }
}

impl FromStr for AppLink {
    type Err = BadAppLink;

    fn from_str(text: &str) -> Result<Self, BadAppLink> {
        let text = as_pasted(text);
        let (address, fragment) = text.split_once('#').ok_or(BadLink::NotPairing)?;
        let encoded = match (version_of(&text), fragment.split_once('.')) {
            (Some(VERSION), Some((_, encoded))) => encoded,
            (Some(newer @ VERSION..), _) => return Err(BadLink::Newer(newer).into()),
            _ => return Err(BadLink::Damaged.into()),
        };
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(encoded).map_err(|_| BadLink::Damaged)?;
        let checked = bytes.split_last_chunk().filter(|(parts, sum)| checksum(parts) == **sum);
        let (mut rest, _) = checked.ok_or(BadLink::Damaged)?;

        let mut machines: Vec<PairingLink> = Vec::new();
        while let Some((&length, part)) = rest.split_first() {
            let (origin, part) = part.split_at_checked(length.into()).ok_or(BadLink::Damaged)?;
            let (fields, after) = part.split_at_checked(FIELDS).ok_or(BadLink::Damaged)?;
            let origin = match origin {
                [] => machines.last().ok_or(BadLink::Damaged)?.origin.clone(),
                origin => exact_origin(origin).ok_or(BadAppLink::Relay)?,
            };
            machines.push(PairingLink::from_fields(origin, fields).ok_or(BadLink::Damaged)?);
            rest = after;
        }
        // Some chat programs add a query to the links that they carry.
        let address = address.split_once('?').map_or(address, |(address, _)| address);
        Self::new(address.parse()?, machines)
    }
}

fn version_of(link: &str) -> Option<u8> {
    link.split_once('#')?.1.split_once('.')?.0.parse().ok()
}

/// Only one spelling is taken, so that every reader of a link finds the same relay in it.
fn exact_origin(bytes: &[u8]) -> Option<Origin> {
    let text = str::from_utf8(bytes).ok()?;
    text.parse().ok().filter(|origin: &Origin| origin.to_string() == text)
}

fn checksum(bytes: &[u8]) -> [u8; CHECKSUM] {
    let hash = digest::digest(&digest::SHA256, bytes);
    std::array::from_fn(|index| hash.as_ref()[index])
}
