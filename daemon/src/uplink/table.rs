//! The state of every address of the relay: which instances have an uplink, and what `transom
//! status` shows.

use std::collections::{BTreeMap, HashSet};

use tokio::sync::watch;
use transom_spec::{
    relay::handshake::Instance,
    wire::{Transport, UplinkState, UplinkStatus},
};

use super::RelayAddress;

/// Shared by the supervisors of all addresses.
pub struct UplinkTable {
    state: watch::Sender<State>,
    published: watch::Sender<Vec<UplinkStatus>>,
    preferred: Transport,
}

/// The right to hold the one uplink to an instance, until this is dropped.
pub struct InstanceClaim<'a> {
    table: &'a UplinkTable,
    pub instance: Instance,
}

#[derive(Default)]
struct State {
    targets: BTreeMap<RelayAddress, UplinkStatus>,
    claims: HashSet<Instance>,
    name_error: Option<String>,
}

impl UplinkTable {
    /// `preferred` is the transport that is shown before any address has been dialled.
    pub fn new(preferred: Transport) -> Self {
        let published = watch::Sender::new(State::default().summary(preferred));
        Self { state: watch::Sender::default(), published, preferred }
    }

    pub fn subscribe(&self) -> watch::Receiver<Vec<UplinkStatus>> {
        self.published.subscribe()
    }

    /// Sets the status of an address, or removes the address for `None`.
    pub fn set(&self, target: RelayAddress, status: Option<UplinkStatus>) {
        self.change(|state| match status {
            Some(status) => drop(state.targets.insert(target, status)),
            None => drop(state.targets.remove(&target)),
        });
    }

    /// Records why the relay's name could not be resolved.
    pub fn set_name_error(&self, error: Option<String>) {
        self.change(|state| state.name_error = error);
    }

    pub fn is_connected(&self, target: RelayAddress) -> bool {
        self.state.borrow().targets.get(&target).is_some_and(is_connected)
    }

    pub fn any_connected(&self) -> bool {
        self.state.borrow().targets.values().any(is_connected)
    }

    /// Completes when no uplink is up.
    pub async fn offline(&self) {
        let _ = self.subscribe().wait_for(|uplinks| !uplinks.iter().any(is_connected)).await;
    }

    /// Gives `None` if another address leads to the same instance, and claimed it first.
    pub fn claim(&self, instance: Instance) -> Option<InstanceClaim<'_>> {
        let free = self.state.send_if_modified(|state| state.claims.insert(instance));
        free.then(|| InstanceClaim { table: self, instance })
    }

    /// Completes when nobody has a claim on `instance`.
    pub async fn released(&self, instance: Instance) {
        let _ = self.state.subscribe().wait_for(|state| !state.claims.contains(&instance)).await;
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        self.state.send_modify(|state| {
            change(state);
            let summary = state.summary(self.preferred);
            self.published.send_if_modified(|old| std::mem::replace(old, summary) != *old);
        });
    }
}

impl Drop for InstanceClaim<'_> {
    fn drop(&mut self) {
        self.table.state.send_modify(|state| {
            state.claims.remove(&self.instance);
        });
    }
}

impl State {
    /// The uplinks that are up or, if there is none, the one most informative failure. An address
    /// that fails while another works is usually IPv6 without a route, and isn't worth showing.
    fn summary(&self, preferred: Transport) -> Vec<UplinkStatus> {
        let up: Vec<_> = self.targets.values().filter(|it| is_connected(it)).cloned().collect();
        if !up.is_empty() {
            return up;
        }
        let priority = |it: &&UplinkStatus| (it.state != UplinkState::Refused, it.error.is_none());
        vec![self.targets.values().min_by_key(priority).cloned().unwrap_or(UplinkStatus {
            state: UplinkState::Connecting,
            transport: preferred,
            address: None,
            error: self.name_error.clone(),
        })]
    }
}

fn is_connected(status: &UplinkStatus) -> bool {
    status.state == UplinkState::Connected
}
