//! Judges where a device's code comes from.
//!
//! A device's own word isn't enough, since code that a relay served may lie in order to look safe.
//! So a claim of `relay` is always believed, and any other only if the device's link can't have
//! passed through a relay's code on its way.

use transom_pairing::AppUrl;
use transom_spec::{
    Origin,
    wire::origins::{AppSource, Description},
};

/// No host name is longer, and the list of devices must fit in one message.
const MAX_ORIGIN: usize = 300;

/// How a pairing link came about.
#[derive(Clone, Debug)]
pub struct LinkHistory {
    /// The relay that the link names.
    pub relay: Origin,
    /// The judgement of whoever asked for the link. The desk counts as a command line.
    pub maker: Option<AppSource>,
    /// The app that the link led to, unless that is the relay's own.
    pub app: Option<AppUrl>,
}

impl LinkHistory {
    /// The origin of the static host that the link led to, if no relay can have served its page.
    fn static_host(&self) -> Option<&Origin> {
        let app = self.app.as_ref().filter(|app| !app.is_a_relays_page())?;
        Some(app.origin()).filter(|origin| origin.host() != self.relay.host())
    }
}

/// What to store for a device that gave `claim` in its pairing request.
pub fn at_pairing(claim: &Description, link: &LinkHistory) -> Description {
    let is_credible = match (claim.app, link.maker) {
        // A static app makes its links lead to itself, whatever the daemon gave it.
        (Some(AppSource::Static | AppSource::None), Some(AppSource::Static)) => true,
        (Some(AppSource::Static), Some(AppSource::None)) => {
            link.static_host().is_some_and(|host| claim.app_origin.as_ref() == Some(host))
        }
        // Code that a relay served can call itself a command line.
        (Some(AppSource::None), Some(AppSource::None)) => link.static_host().is_some(),
        _ => false,
    };
    let mut judged = after_pairing(claim, &link.relay);
    judged.app = judged.app.or(claim.app.filter(|_| is_credible));
    judged
}

/// What to store for a device that gives `claim` later, when nothing is known of its link.
pub fn after_pairing(claim: &Description, relay: &Origin) -> Description {
    // Another port of the relay's host is as open to whoever breaks in there.
    let is_at_relay = claim.app_origin.as_ref().is_some_and(|it| it.host() == relay.host());
    Description {
        app: (is_at_relay || claim.app == Some(AppSource::Relay)).then_some(AppSource::Relay),
        app_origin: claim.app_origin.clone().filter(|it| it.to_string().len() <= MAX_ORIGIN),
        install_id: claim.install_id,
    }
}
