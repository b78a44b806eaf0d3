//! `push.json`: each device's subscription, and the endpoints that have ended.

use std::collections::{HashMap, VecDeque};

use ring::digest::{SHA256, digest};
use serde::{Deserialize, Serialize};
use transom_spec::wire::{DeviceId, notify::Subscription};
use transom_store::{self as store, StoreError, Stored};

use crate::home::Home;

/// A browser drops an ended endpoint as soon as it is told, so only recent ones matter.
const MAX_ENDED: usize = 64;

/// What `push.json` holds.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Subscriptions {
    /// Where each subscribed device gets its pushes.
    pub devices: HashMap<DeviceId, Subscription>,
    /// Digests of the endpoints for which a push service answered 404 or 410, the oldest first.
    #[serde(default, skip_serializing_if = "VecDeque::is_empty")]
    ended: VecDeque<String>,
}

impl Stored for Subscriptions {
    const VERSION: u32 = 1;
}

impl Subscriptions {
    /// Reads the file. If there is none, there are no subscriptions.
    pub fn load(home: &Home) -> Result<Self, StoreError> {
        store::load(&home.subscriptions()).map(Option::unwrap_or_default)
    }

    /// Whether a push service has lately said that this endpoint no longer exists.
    pub fn has_ended(&self, endpoint: &str) -> bool {
        self.ended.contains(&digest_of(endpoint))
    }

    /// Removes the subscription with this endpoint, and remembers that it has ended.
    pub fn mark_ended(&mut self, endpoint: &str) {
        self.devices.retain(|_, subscription| subscription.endpoint != endpoint);
        if !self.has_ended(endpoint) {
            self.ended.push_back(digest_of(endpoint));
            self.ended.drain(..self.ended.len().saturating_sub(MAX_ENDED));
        }
    }
}

fn digest_of(endpoint: &str) -> String {
    hex::encode(digest(&SHA256, endpoint.as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_latest_ended_endpoints_are_remembered() {
        let mut subscriptions = Subscriptions::default();
        for number in (0..=MAX_ENDED).flat_map(|number| [number; 2]) {
            subscriptions.mark_ended(&number.to_string());
        }
        assert_eq!(subscriptions.ended.len(), MAX_ENDED);
        assert!(!subscriptions.has_ended("0") && subscriptions.has_ended("1"));
    }
}
