//! Sends a Web Push to each subscribed device when a session needs a person.
//!
//! A session's holder decides when that is, and reports it as an *alert*.

mod compose;
mod push;
mod sender;
mod subscriptions;

use std::{collections::HashMap, convert::Infallible, sync::Arc};

use parking_lot::{Mutex, MutexGuard};
use tokio::{select, sync::watch};
use tokio_util::task::AbortOnDropHandle;
use transom_spec::{
    Origin,
    wire::{DeviceId, ErrorCode, Refusal, notify::Subscription},
};
use transom_store::{self as store, StoreError};

pub use self::subscriptions::Subscriptions;
use self::{
    compose::Composer,
    push::{EndpointPolicy, Recipient, Undelivered},
    sender::PushSender,
};
use crate::{access::Access, home::Home, sessions::Sessions};

/// Keeps the devices' push subscriptions, and a [`PushSender`] for each.
pub struct Notifier {
    home: Home,
    sessions: Sessions,
    access: Arc<Access>,
    composer: Composer,
    relay: watch::Receiver<Origin>,
    endpoints: EndpointPolicy,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// False for as long as `push.json` can't be read. Nothing is pushed or saved until then.
    is_loaded: bool,
    /// These are in force even while they can't be saved: a revoked phone must hear nothing more.
    subscriptions: Subscriptions,
    is_unsaved: bool,
    /// Each with its task, which is started when the device's first push is due.
    senders: HashMap<DeviceId, (Arc<PushSender>, AbortOnDropHandle<()>)>,
}

impl Notifier {
    /// Reads the subscriptions. If it can't, that is logged, and tried again at each use.
    /// `relay` holds the origin of the daemon's relay.
    pub fn load(
        home: &Home,
        sessions: Sessions,
        access: Arc<Access>,
        relay: watch::Receiver<Origin>,
    ) -> Self {
        let notifier = Self {
            home: home.clone(),
            composer: Composer::new(sessions.clone(), access.machine_id(), access.machine_name()),
            sessions,
            access,
            relay,
            endpoints: EndpointPolicy::from_environment(),
            state: Mutex::default(),
        };
        if let Err(refusal) = notifier.loaded() {
            tracing::error!("{refusal}");
        }
        notifier
    }

    /// Turns new alerts into pushes. The alerts that exist at this call are not pushed, so that a
    /// restart of the daemon repeats none.
    pub fn run(self: Arc<Self>) -> impl Future<Output = Infallible> {
        let (mut session_changes, mut device_changes) =
            (self.sessions.changes(), self.access.changes());
        let mut known = self.sessions.alerts();
        async move {
            loop {
                select! {
                    _ = session_changes.changed() => {}
                    _ = device_changes.changed() => self.unsubscribe_unpaired(),
                }
                let alerts = self.sessions.alerts();
                for (id, _) in alerts.iter().filter(|&(id, alert)| known.get(id) != Some(alert)) {
                    // A pairing can also end by expiring, which `device_changes` doesn't report.
                    self.unsubscribe_unpaired();
                    for sender in self.subscribers().iter().flat_map(|it| self.sender(it)) {
                        sender.enqueue(id);
                    }
                }
                known = alerts;
            }
        }
    }

    /// Sets where a device's pushes go, if the endpoint is allowed and has not ended.
    pub async fn subscribe(
        &self,
        device: DeviceId,
        subscription: Subscription,
    ) -> Result<(), Refusal> {
        if self.loaded()?.subscriptions.devices.get(&device) != Some(&subscription) {
            // A name that doesn't resolve just now is accepted: every push checks it again.
            let addresses =
                Recipient::parse(&subscription, self.endpoints)?.checked_addresses().await;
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

    /// Stops all pushes to a device.
    pub fn unsubscribe(&self, device: &DeviceId) -> Result<(), Refusal> {
        self.change(|subscriptions| drop(subscriptions.devices.remove(device)))
    }

    /// Sends a device a test push now, and reports what the push service answered.
    pub async fn test(self: &Arc<Self>, device: &DeviceId) -> Result<(), Refusal> {
        let sender = self.sender(device)?;
        let outcome = sender.test().await;
        if outcome.as_ref().is_err_and(|refusal| refusal.code == ErrorCode::NotFound) {
            self.on_subscription_ended(device, &sender);
        }
        outcome
    }

    /// Saves the subscriptions if they have changed since they were last saved.
    pub fn save(&self) -> Result<(), StoreError> {
        let mut state = self.state.lock();
        if state.is_unsaved {
            store::save(&self.home.subscriptions(), &state.subscriptions)?;
            state.is_unsaved = false;
        }
        Ok(())
    }

    fn subscribers(&self) -> Vec<DeviceId> {
        self.state.lock().subscriptions.devices.keys().cloned().collect()
    }

    /// The device's sender, which is started if it has none yet.
    fn sender(self: &Arc<Self>, device: &DeviceId) -> Result<Arc<PushSender>, Refusal> {
        let mut state = self.loaded()?;
        if let Some((sender, _)) = state.senders.get(device) {
            return Ok(sender.clone());
        }
        let none = || Refusal::new(ErrorCode::NotFound, "This device has no push subscription.");
        let subscription = state.subscriptions.devices.get(device).ok_or_else(none)?;
        let sender = Arc::new(PushSender::new(
            subscription.endpoint.clone(),
            Recipient::parse(subscription, self.endpoints)?,
            self.composer.clone(),
            self.relay.clone(),
        ));
        let task = tokio::spawn({
            let (sender, notifier, device) = (sender.clone(), self.clone(), device.clone());
            async move {
                sender.run().await;
                notifier.on_subscription_ended(&device, &sender);
            }
        });
        state.senders.insert(device.clone(), (sender.clone(), AbortOnDropHandle::new(task)));
        Ok(sender)
    }

    /// The push service has said that it no longer knows the sender's endpoint.
    fn on_subscription_ended(&self, device: &DeviceId, sender: &PushSender) {
        let _ = self.change(|subscriptions| subscriptions.mark_ended(&sender.endpoint));
        tracing::info!(%device, "a push subscription has ended");
    }

    fn unsubscribe_unpaired(&self) {
        let paired = self.access.devices();
        let _ = self.change(|subscriptions| {
            subscriptions.devices.retain(|id, _| paired.iter().any(|it| it.info.id == *id));
        });
    }

    /// Changes the subscriptions, stops the senders of those that changed, and saves. The change
    /// takes effect even if it can't be saved yet.
    fn change(&self, change: impl FnOnce(&mut Subscriptions)) -> Result<(), Refusal> {
        let mut state = self.loaded()?;
        let State { subscriptions, senders, is_unsaved, .. } = &mut *state;
        let before = subscriptions.clone();
        change(subscriptions);
        let has_changed = *subscriptions != before;
        *is_unsaved |= has_changed;
        senders.retain(|id, _| subscriptions.devices.get(id) == before.devices.get(id));
        drop(state);
        self.save().map_err(|error| {
            if has_changed {
                tracing::error!(%error, "a change of pushes isn't stored yet");
            }
            let msg = format!("That holds for now, but isn't stored on the computer yet: {error}.");
            Refusal::new(ErrorCode::Failed, msg)
        })
    }

    /// Locks the state. If the file couldn't be read before, it is tried again, so that repairing
    /// it needs no restart.
    fn loaded(&self) -> Result<MutexGuard<'_, State>, Refusal> {
        let mut state = self.state.lock();
        if !state.is_loaded {
            state.subscriptions = Subscriptions::load(&self.home).map_err(|error| {
                Refusal::new(ErrorCode::Failed, format!("The computer sends no pushes: {error}."))
            })?;
            state.is_loaded = true;
        }
        Ok(state)
    }
}
