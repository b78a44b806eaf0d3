//! Where each address stands: which instance it holds, and what `transom status` is to show.

use std::collections::{BTreeMap, HashSet};

use tokio::sync::watch;
use transom_spec::{
    relay::handshake::Instance,
    wire::{Transport, UplinkState, UplinkStatus},
};

use super::Target;

pub struct Board {
    state: watch::Sender<State>,
    published: watch::Sender<Vec<UplinkStatus>>,
    preferred: Transport,
}

/// The right to hold the one uplink to an instance, until this is dropped.
pub struct Claim<'a> {
    board: &'a Board,
    pub instance: Instance,
}

#[derive(Default)]
struct State {
    targets: BTreeMap<Target, UplinkStatus>,
    claims: HashSet<Instance>,
    name_error: Option<String>,
}

impl Board {
    pub fn new(preferred: Transport) -> Self {
        let published = watch::Sender::new(State::default().summary(preferred));
        Self { state: watch::Sender::default(), published, preferred }
    }

    pub fn subscribe(&self) -> watch::Receiver<Vec<UplinkStatus>> {
        self.published.subscribe()
    }

    pub fn set(&self, target: Target, status: Option<UplinkStatus>) {
        self.change(|state| match status {
            Some(status) => drop(state.targets.insert(target, status)),
            None => drop(state.targets.remove(&target)),
        });
    }

    pub fn set_name_error(&self, error: Option<String>) {
        self.change(|state| state.name_error = error);
    }

    pub fn is_connected(&self, target: Target) -> bool {
        self.state.borrow().targets.get(&target).is_some_and(is_connected)
    }

    pub fn any_connected(&self) -> bool {
        self.state.borrow().targets.values().any(is_connected)
    }

    /// Completes when no uplink is up.
    pub async fn offline(&self) {
        let _ = self.subscribe().wait_for(|uplinks| !uplinks.iter().any(is_connected)).await;
    }

    /// Fails if another address leads to the same instance, and got there first.
    pub fn claim(&self, instance: Instance) -> Option<Claim<'_>> {
        let free = self.state.send_if_modified(|state| state.claims.insert(instance));
        free.then(|| Claim { board: self, instance })
    }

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

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.board.state.send_modify(|state| {
            state.claims.remove(&self.instance);
        });
    }
}

impl State {
    /// An address that fails beside one that works is usually IPv6 without a route, and no news.
    fn summary(&self, preferred: Transport) -> Vec<UplinkStatus> {
        let up: Vec<_> = self.targets.values().filter(|it| is_connected(it)).cloned().collect();
        if !up.is_empty() {
            return up;
        }
        let telling = |it: &&UplinkStatus| (it.state != UplinkState::Refused, it.error.is_none());
        vec![self.targets.values().min_by_key(telling).cloned().unwrap_or(UplinkStatus {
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
