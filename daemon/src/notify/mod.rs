//! Tells subscribed devices when a session needs a person. Holders decide when that is.

mod compose;
mod courier;
mod push;

use std::{
    collections::HashMap,
    convert::Infallible,
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use serde::{Deserialize, Serialize};
use tokio::select;
use tokio_util::task::AbortOnDropHandle;
use transom_pairing::store::{self, StoreError, Stored};
use transom_spec::wire::{DeviceId, ErrorCode, Refusal, notify::Subscription};

use self::{
    courier::Courier,
    push::{Reach, Recipient, Undelivered},
};
use crate::{home::Home, server::Daemon};

pub struct Notifier {
    path: PathBuf,
    reach: Reach,
    state: Mutex<State>,
}

struct State {
    stored: Subscriptions,
    /// Started when a device's first push is due.
    couriers: HashMap<DeviceId, (Arc<Courier>, AbortOnDropHandle<()>)>,
}

/// `push.json`.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Subscriptions {
    devices: HashMap<DeviceId, Subscription>,
}

impl Stored for Subscriptions {
    const VERSION: u32 = 1;
}

/// Turns the sessions' new alerts into pushes. Those that stand at the call aren't repeated.
pub fn run(daemon: Arc<Daemon>) -> impl Future<Output = Infallible> {
    let (mut session_changes, mut device_changes) =
        (daemon.sessions.changes(), daemon.access.changes());
    let mut known = daemon.sessions.alerts();
    async move {
        loop {
            select! {
                _ = session_changes.changed() => {}
                _ = device_changes.changed() => daemon.notifier.drop_unpaired(&daemon),
            }
            let alerts = daemon.sessions.alerts();
            for (id, _) in alerts.iter().filter(|&(id, alert)| known.get(id) != Some(alert)) {
                // A pairing can also end by expiring, which wakes nobody.
                daemon.notifier.drop_unpaired(&daemon);
                let devices =
                    Vec::from_iter(daemon.notifier.state().stored.devices.keys().cloned());
                let couriers = devices.iter().flat_map(|it| daemon.notifier.courier(&daemon, it));
                couriers.for_each(|courier| courier.enqueue(id));
            }
            known = alerts;
        }
    }
}

impl Notifier {
    pub fn load(home: &Home) -> Result<Self, StoreError> {
        let path = home.root().join("push.json");
        let state =
            State { stored: store::load(&path)?.unwrap_or_default(), couriers: HashMap::new() };
        Ok(Self { path, reach: Reach::from_environment(), state: state.into() })
    }

    pub async fn subscribe(
        &self,
        device: DeviceId,
        subscription: Subscription,
    ) -> Result<(), Refusal> {
        if self.state().stored.devices.get(&device) == Some(&subscription) {
            return Ok(());
        }
        // A name that doesn't resolve just now is checked, like any other, at each push.
        let addresses = Recipient::parse(&subscription, self.reach)?.vetted_addresses().await;
        if let Err(forbidden @ Undelivered::Forbidden(_)) = addresses {
            return Err(forbidden.into());
        }
        self.change(|devices| {
            // A browser that was paired again keeps its endpoint, and wants each push once.
            devices.retain(|_, other| other.endpoint != subscription.endpoint);
            devices.insert(device, subscription);
        })
    }

    pub fn unsubscribe(&self, device: &DeviceId) -> Result<(), Refusal> {
        self.change(|devices| drop(devices.remove(device)))
    }

    pub async fn test(&self, daemon: &Arc<Daemon>, device: &DeviceId) -> Result<(), Refusal> {
        let outcome = self.courier(daemon, device)?.test(daemon).await;
        if outcome.as_ref().is_err_and(|refusal| refusal.code == ErrorCode::NotFound) {
            self.unsubscribe(device)?;
        }
        outcome
    }

    fn courier(&self, daemon: &Arc<Daemon>, device: &DeviceId) -> Result<Arc<Courier>, Refusal> {
        let mut state = self.state();
        if let Some((courier, _)) = state.couriers.get(device) {
            return Ok(courier.clone());
        }
        let none = || Refusal::new(ErrorCode::NotFound, "This device has no push subscription.");
        let subscription = state.stored.devices.get(device).ok_or_else(none)?;
        let courier = Arc::new(Courier::new(Recipient::parse(subscription, self.reach)?));
        let task = tokio::spawn({
            let (courier, daemon, device) = (courier.clone(), daemon.clone(), device.clone());
            async move {
                courier.run(&daemon).await;
                tracing::info!(%device, "a push subscription has ended");
                let _ = daemon.notifier.unsubscribe(&device);
            }
        });
        state.couriers.insert(device.clone(), (courier.clone(), AbortOnDropHandle::new(task)));
        Ok(courier)
    }

    fn drop_unpaired(&self, daemon: &Daemon) {
        let paired = daemon.access.devices();
        let _ = self.change(|devices| devices.retain(|id, _| paired.iter().any(|it| it.id == *id)));
    }

    /// The change holds even if it can't be stored: a revoked phone must hear nothing more.
    fn change(
        &self,
        change: impl FnOnce(&mut HashMap<DeviceId, Subscription>),
    ) -> Result<(), Refusal> {
        let State { stored, couriers } = &mut *self.state();
        let before = stored.clone();
        change(&mut stored.devices);
        if *stored == before {
            return Ok(());
        }
        couriers.retain(|id, _| stored.devices.get(id) == before.devices.get(id));
        store::save(&self.path, stored).map_err(|error| {
            tracing::error!(%error);
            Refusal::new(ErrorCode::Failed, error.to_string())
        })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
