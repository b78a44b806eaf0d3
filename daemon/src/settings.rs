//! What the daemon stores about itself: its settings and its keys.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use transom_pairing::{AppUrl, Secret, StaticKey};
use transom_spec::relay::JoinLink;
use transom_store::{self as store, StoreError, Stored};

use crate::home::Home;

/// `settings.json`: what `join`, `app-url`, `config` and `up --port` have set.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    /// The relay that this computer has joined. Without one, the daemon embeds its own.
    pub relay: Option<JoinLink>,
    /// Where pairing links lead, in place of the joined relay's own app.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub app_url: Option<AppUrl>,
    /// The embedded relay's port, if the user chose one.
    pub port: Option<u16>,
    /// The port that was last used when the user chose none. It is tried again, because a browser's
    /// pairing belongs to one port.
    pub last_port: Option<u16>,
    /// Lines of history in each new session.
    pub history_lines: Option<usize>,
    /// Whether the computer is kept awake while sessions are in use.
    pub keep_awake: Option<bool>,
    /// Whether devices may reach this computer's loopback ports.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forwarding: Option<bool>,
    /// Fields that a later release has stored. They are kept when the file is rewritten.
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

/// `identity.json`: this computer's private keys.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Identity {
    /// Proves the machine's id to a relay.
    pub signing_seed: Secret,
    /// Proves the machine to its devices.
    pub noise_key: StaticKey,
}

impl Stored for Settings {
    const VERSION: u32 = 1;
}

impl Stored for Identity {
    const VERSION: u32 = 1;
}

impl Settings {
    /// The stored settings, or the defaults if there are none.
    pub fn load(home: &Home) -> Result<Self, StoreError> {
        store::load(&home.settings()).map(Option::unwrap_or_default)
    }

    /// Where pairing links lead, unless that is the relay. The embedded one takes no other app.
    pub fn static_app(&self) -> Option<&AppUrl> {
        self.app_url.as_ref().filter(|_| self.relay.is_some())
    }

    /// `keep_awake`, which is on by default.
    pub fn keeps_awake(&self) -> bool {
        self.keep_awake.unwrap_or(true)
    }

    /// `forwarding`, which is on by default.
    pub fn forwards(&self) -> bool {
        self.forwarding.unwrap_or(true)
    }

    /// Loads, changes and stores the settings.
    pub fn update(home: &Home, change: impl FnOnce(&mut Self)) -> Result<(), StoreError> {
        let mut settings = Self::load(home)?;
        // The store writes this one itself.
        settings.unknown.remove("version");
        change(&mut settings);
        store::save(&home.settings(), &settings)
    }
}

impl Identity {
    /// The stored keys. At the first call they are generated and stored.
    pub fn load_or_create(home: &Home) -> Result<Self, StoreError> {
        if let Some(identity) = store::load(&home.identity())? {
            return Ok(identity);
        }
        let identity = Self { signing_seed: Secret::generate(), noise_key: StaticKey::generate() };
        store::save(&home.identity(), &identity).map(|()| identity)
    }
}
