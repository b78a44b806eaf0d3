//! Tells subscribed devices when a session needs a person. Holders decide when that is.

mod compose;
mod courier;
mod push;
mod subscriptions;

use std::{
    collections::HashMap,
    convert::Infallible,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use tokio::select;
use tokio_util::task::AbortOnDropHandle;
use transom_spec::wire::{DeviceId, ErrorCode, Refusal, notify::Subscription};
use transom_store::{self as store, StoreError};

pub use self::subscriptions::Subscriptions;
use self::{
    courier::Courier,
    push::{Reach, Recipient, Undelivered},
};
use crate::{home::Home, server::Daemon};

pub struct Notifier {
    home: Home,
    reach: Reach,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// False for as long as `push.json` can't be read. Nothing is pushed or saved until then.
    is_loaded: bool,
    /// In force, even while they can't be saved: a revoked phone must hear nothing more.
    subscriptions: Subscriptions,
    is_unsaved: bool,
    /// Started when a device's first push is due.
    couriers: HashMap<DeviceId, (Arc<Courier>, AbortOnDropHandle<()>)>,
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
                let devices = daemon.notifier.subscribers();
                let couriers = devices.iter().flat_map(|it| daemon.notifier.courier(&daemon, it));
                couriers.for_each(|courier| courier.enqueue(id));
            }
            known = alerts;
        }
    }
}

impl Notifier {
    pub fn load(home: &Home) -> Self {
        let notifier =
            Self { home: home.clone(), reach: Reach::from_environment(), state: Mutex::default() };
        if let Err(refusal) = notifier.loaded() {
            tracing::error!("{refusal}");
        }
        notifier
    }

    pub async fn subscribe(
        &self,
        device: DeviceId,
        subscription: Subscription,
    ) -> Result<(), Refusal> {
        if self.loaded()?.subscriptions.devices.get(&device) != Some(&subscription) {
            // A name that doesn't resolve just now is checked, like any other, at each push.
            let addresses = Recipient::parse(&subscription, self.reach)?.vetted_addresses().await;
            if let Err(forbidden @ Undelivered::Forbidden(_)) = addresses {
                return Err(forbidden.into());
            }
        }
        if self.loaded()?.subscriptions.has_ended(&subscription.endpoint) {
            return Err(Undelivered::Gone.into());
        }
        self.change(|Subscriptions { devices, .. }| {
            // A browser that was paired again keeps its endpoint, and wants each push once.
            devices.retain(|_, other| other.endpoint != subscription.endpoint);
            devices.insert(device, subscription);
        })
    }

    pub fn unsubscribe(&self, device: &DeviceId) -> Result<(), Refusal> {
        self.change(|subscriptions| drop(subscriptions.devices.remove(device)))
    }

    pub async fn test(&self, daemon: &Arc<Daemon>, device: &DeviceId) -> Result<(), Refusal> {
        let courier = self.courier(daemon, device)?;
        let outcome = courier.test(daemon).await;
        if outcome.as_ref().is_err_and(|refusal| refusal.code == ErrorCode::NotFound) {
            self.end(device, &courier);
        }
        outcome
    }

    /// Saves the subscriptions if they have changed since they were last saved.
    pub fn save(&self) -> Result<(), StoreError> {
        let mut state = self.state();
        if state.is_unsaved {
            store::save(&self.home.subscriptions(), &state.subscriptions)?;
            state.is_unsaved = false;
        }
        Ok(())
    }

    fn subscribers(&self) -> Vec<DeviceId> {
        self.state().subscriptions.devices.keys().cloned().collect()
    }

    fn courier(&self, daemon: &Arc<Daemon>, device: &DeviceId) -> Result<Arc<Courier>, Refusal> {
        let mut state = self.loaded()?;
        if let Some((courier, _)) = state.couriers.get(device) {
            return Ok(courier.clone());
        }
        let none = || Refusal::new(ErrorCode::NotFound, "This device has no push subscription.");
        let subscription = state.subscriptions.devices.get(device).ok_or_else(none)?;
        let recipient = Recipient::parse(subscription, self.reach)?;
        let courier = Arc::new(Courier::new(subscription.endpoint.clone(), recipient));
        let task = tokio::spawn({
            let (courier, daemon, device) = (courier.clone(), daemon.clone(), device.clone());
            async move {
                courier.run(&daemon).await;
                daemon.notifier.end(&device, &courier);
            }
        });
        state.couriers.insert(device.clone(), (courier.clone(), AbortOnDropHandle::new(task)));
        Ok(courier)
    }

    /// The push service no longer knows the courier's endpoint.
    fn end(&self, device: &DeviceId, courier: &Courier) {
        let _ = self.change(|subscriptions| subscriptions.end(&courier.endpoint));
        tracing::info!(%device, "a push subscription has ended");
    }

    fn drop_unpaired(&self, daemon: &Daemon) {
        let paired = daemon.access.devices();
        let _ = self.change(|subscriptions| {
            subscriptions.devices.retain(|id, _| paired.iter().any(|it| it.id == *id));
        });
    }

    /// The change takes effect even if it can't be saved yet.
    fn change(&self, change: impl FnOnce(&mut Subscriptions)) -> Result<(), Refusal> {
        let mut state = self.loaded()?;
        let State { subscriptions, couriers, is_unsaved, .. } = &mut *state;
        let before = subscriptions.clone();
        change(subscriptions);
        let has_changed = *subscriptions != before;
        *is_unsaved |= has_changed;
        couriers.retain(|id, _| subscriptions.devices.get(id) == before.devices.get(id));
        drop(state);
        self.save().map_err(|error| {
            if has_changed {
                tracing::error!(%error, "a change of pushes isn't stored yet");
            }
            let msg = format!("That holds for now, but isn't stored on the computer yet: {error}.");
            Refusal::new(ErrorCode::Failed, msg)
        })
    }

    /// Tries the file again if it couldn't be read before, so that a repair needs no restart.
    fn loaded(&self) -> Result<MutexGuard<'_, State>, Refusal> {
        let mut state = self.state();
        if !state.is_loaded {
            state.subscriptions = Subscriptions::load(&self.home).map_err(|error| {
                Refusal::new(ErrorCode::Failed, format!("The computer sends no pushes: {error}."))
            })?;
            state.is_loaded = true;
        }
        Ok(state)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
