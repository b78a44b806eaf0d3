//! The pairing links that a daemon has handed out and that have not expired.

use std::collections::VecDeque;

use transom_spec::{MachineId, limits, wire::DeviceId};

use crate::{PublicKey, Secret, StaticKey, pair::Request};

/// A request is tried against every pending link, so this bounds the work that a stranger can
/// cause.
const MAX_PENDING: usize = 16;

/// The secrets of the links that can still be used. Times are Unix seconds.
///
/// Each link has a tag of type `T`, which the daemon chooses and gets back when the link is used.
pub struct PendingPairings<T> {
    open: VecDeque<PendingPairing<T>>,
}

/// A pairing request that was made with a valid link.
pub struct Redeemed<T> {
    /// The request, which is still to be answered.
    pub request: Request,
    /// The device that made the link, or `None` if it was made on this computer.
    pub made_by: Option<DeviceId>,
    /// The tag that the link was made with.
    pub tag: T,
}

struct PendingPairing<T> {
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
    /// Adds a link, and gives its secret and expiry. If 16 are pending, the oldest is dropped.
    pub fn make(&mut self, made_by: Option<DeviceId>, tag: T, now: u64) -> (Secret, u64) {
        if self.open.len() == MAX_PENDING {
            self.open.pop_front();
        }
        let secret = Secret::generate();
        let expires_at = now + limits::PAIRING_LINK_LIFETIME.as_secs();
        self.open.push_back(PendingPairing {
            secret: secret.clone(),
            expires_at,
            made_by,
            spent_by: None,
            tag,
        });
        (secret, expires_at)
    }

    /// Finds the link that the request in `body` was made with, and marks it as used. The same
    /// device may repeat its request, but no other. A request that fits no link spends nothing.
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

    /// Drops the links that a revoked device made, and the one that it used.
    pub fn void_for(&mut self, device: &DeviceId) {
        self.open.retain(|pending| {
            pending.made_by.as_ref() != Some(device)
                && pending.spent_by.is_none_or(|key| key.device_id() != *device)
        });
    }

    fn find(
        &mut self,
        body: &[u8],
        machine: MachineId,
        daemon: &StaticKey,
        now: u64,
    ) -> Option<(usize, Redeemed<T>)> {
        self.open.retain(|pending| now < pending.expires_at);
        let (index, pending, request) =
            self.open.iter().enumerate().find_map(|(index, pending)| {
                Some((index, pending, Request::read(body, machine, daemon, &pending.secret).ok()?))
            })?;
        pending.spent_by.is_none_or(|key| key == request.key()).then(|| {
            (
                index,
                Redeemed { request, made_by: pending.made_by.clone(), tag: pending.tag.clone() },
            )
        })
    }
}
