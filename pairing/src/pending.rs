//! The pairing links that a daemon has handed out and that have not expired.

use std::collections::VecDeque;

use transom_spec::{MachineId, limits, wire::DeviceId};

use crate::{PublicKey, Secret, StaticKey, pair::Request};

/// A request is tried against every open link, so their number bounds a stranger's cost to us.
const MOST_OPEN: usize = 16;

/// `T` is whatever the daemon wants back when a link is used. Times are Unix seconds.
pub struct PendingPairings<T> {
    open: VecDeque<Offer<T>>,
}

/// A request that may pair.
pub struct Redeemed<T> {
    pub request: Request,
    /// The device that made the link; none for the desk.
    pub made_by: Option<DeviceId>,
    pub tag: T,
}

struct Offer<T> {
    secret: Secret,
    expires_at: u64,
    made_by: Option<DeviceId>,
    spent_by: Option<PublicKey>,
    tag: T,
}

impl<T> Default for PendingPairings<T> {
    fn default() -> Self {
        Self { open: VecDeque::new() }
    }
}

impl<T: Clone> PendingPairings<T> {
    /// A new link's secret and expiry. Past 16 open links, the oldest is voided.
    pub fn make(&mut self, made_by: Option<DeviceId>, tag: T, now: u64) -> (Secret, u64) {
        if self.open.len() == MOST_OPEN {
            self.open.pop_front();
        }
        let secret = Secret::generate();
        let expires_at = now + limits::PAIRING_LINK_LIFETIME.as_secs();
        self.open.push_back(Offer {
            secret: secret.clone(),
            expires_at,
            made_by,
            spent_by: None,
            tag,
        });
        (secret, expires_at)
    }

    /// Spends the link that a request was made with. Anything else changes nothing.
    pub fn redeem(
        &mut self,
        body: &[u8],
        machine: MachineId,
        daemon: &StaticKey,
        now: u64,
    ) -> Option<Redeemed<T>> {
        let (index, redeemed) = self.find(body, machine, daemon, now)?;
        self.open[index].spent_by = Some(redeemed.request.key());
        Some(redeemed)
    }

    /// What [`Self::redeem`] would give, without spending the link.
    pub fn check(
        &mut self,
        body: &[u8],
        machine: MachineId,
        daemon: &StaticKey,
        now: u64,
    ) -> Option<Redeemed<T>> {
        self.find(body, machine, daemon, now).map(|(_, redeemed)| redeemed)
    }

    /// Voids the links that a revoked device made, and the one that it used.
    pub fn void_for(&mut self, device: &DeviceId) {
        self.open.retain(|offer| {
            offer.made_by.as_ref() != Some(device)
                && offer.spent_by.is_none_or(|key| key.device_id() != *device)
        });
    }

    fn find(
        &mut self,
        body: &[u8],
        machine: MachineId,
        daemon: &StaticKey,
        now: u64,
    ) -> Option<(usize, Redeemed<T>)> {
        self.open.retain(|offer| now < offer.expires_at);
        let (index, offer, request) = self.open.iter().enumerate().find_map(|(index, offer)| {
            Some((index, offer, Request::read(body, machine, daemon, &offer.secret).ok()?))
        })?;
        offer.spent_by.is_none_or(|key| key == request.key()).then(|| {
            (index, Redeemed { request, made_by: offer.made_by.clone(), tag: offer.tag.clone() })
        })
    }
}
