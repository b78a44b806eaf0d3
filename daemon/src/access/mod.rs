//! Who may come in: the paired devices, the open pairing links, and each device's live channels.
//!
//! The list in memory decides. A pairing or a new label is stored first and takes effect only
//! then. A revocation takes effect first, and is stored afterwards, as often as it takes.

mod device_store;
pub mod gate;
mod pool;
#[cfg(test)]
mod tests;

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use tokio::{
    sync::{broadcast, watch},
    task::block_in_place,
};
use tokio_util::sync::CancellationToken;
use transom_pairing::{
    Device, Devices, MachineIdentity, PairingLink, PendingPairings, PublicKey, Redeemed, RelayKind,
    StaticKey, channel::DeviceStatus, pair::Grant,
};
use transom_spec::{
    MachineId, Origin, limits, text,
    wire::{DaemonMessage, DeviceId, DeviceInfo, ErrorCode, Refusal},
};
use transom_store::StoreError;

pub use self::device_store::DeviceStore;
use self::pool::{Place, Pool};
use crate::{channel::outbox::Outbox, clock, home::Home};

pub struct Access {
    machine: MachineIdentity,
    machine_name: String,
    key: StaticKey,
    /// Locked before `state`, which is never held across a write: the disk may hang.
    store: Mutex<DeviceStore>,
    state: Mutex<State>,
    changes: watch::Sender<()>,
    pairings: broadcast::Sender<DeviceInfo>,
}

#[derive(Default)]
struct State {
    devices: Devices,
    /// Each link remembers the channel that asked for it.
    offers: PendingPairings<Outbox>,
    anonymous: Pool,
    present: HashMap<DeviceId, Presence>,
}

#[derive(Default)]
struct Presence {
    revoked: CancellationToken,
    unconfirmed: Pool,
    channels: usize,
}

/// Permission for a paired device to open one channel.
struct Admission {
    place: Place,
    revoked: CancellationToken,
    expires_at: Option<u64>,
}

impl Access {
    pub fn load(home: &Home, id: MachineId, key: StaticKey) -> Result<Self, StoreError> {
        let (store, devices) = DeviceStore::load(home)?;
        Ok(Self {
            machine: MachineIdentity { id, key: key.public() },
            machine_name: crate::host_name(),
            key,
            store: store.into(),
            state: Mutex::new(State { devices, ..State::default() }),
            changes: watch::Sender::default(),
            pairings: broadcast::Sender::new(16),
        })
    }

    pub fn machine_id(&self) -> MachineId {
        self.machine.id
    }

    pub fn machine_name(&self) -> &str {
        &self.machine_name
    }

    pub fn devices(&self) -> Vec<DeviceInfo> {
        let state = self.state();
        let is_connected = |id| state.present.get(&id).is_some_and(|it| it.channels > 0);
        state.devices.paired(clock::now()).map(|it| describe(it, is_connected(it.id()))).collect()
    }

    /// Wakes whenever [`Self::devices`] has changed.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    pub fn pairings(&self) -> broadcast::Receiver<DeviceInfo> {
        self.pairings.subscribe()
    }

    /// Makes a pairing link. `outbox` is told when it has been used.
    pub fn offer(
        &self,
        origin: Origin,
        maker: Option<DeviceId>,
        outbox: Outbox,
    ) -> Result<DaemonMessage, Refusal> {
        let (mut state, now) = (self.state(), clock::now());
        // The request may have been under way when its device was revoked.
        if maker.as_ref().is_some_and(|id| state.devices.paired_mut(id, now).is_none()) {
            return Err(Refusal::new(ErrorCode::Denied, "This device is no longer paired."));
        }
        let (secret, expires_at) = state.offers.make(maker, outbox, now);
        let url = PairingLink { origin, machine: self.machine, secret }.to_string();
        Ok(DaemonMessage::PairingLink { url, expires_at })
    }

    /// The links name a relay, and that has changed.
    pub fn void_links(&self) {
        self.state().offers = PendingPairings::default();
    }

    pub fn rename(&self, id: &DeviceId, label: &str) -> Result<(), Refusal> {
        let label = text::label(label);
        if label.is_empty() {
            return Err(Refusal::new(ErrorCode::BadMessage, "A device needs a label."));
        }
        let relabel = |devices: &mut Devices| {
            let device = devices.paired_mut(id, clock::now()).ok_or_else(no_such_device);
            device.map(|device| device.label.clone_from(&label))
        };
        self.with_store(|store| {
            let mut devices = self.state().devices.clone();
            relabel(&mut devices)?;
            store.save(&devices).map_err(|error| not_stored("The label", &error))?;
            relabel(&mut self.state().devices)
        })?;
        self.changes.send_replace(());
        Ok(())
    }

    /// Succeeds once the revocation is stored, also for a device that was revoked before.
    pub fn revoke(&self, id: &DeviceId, cascade: bool) -> Result<(), Refusal> {
        let revoked = self.cut_off(id, cascade)?;
        let stored = self.save_revocations();
        for id in revoked {
            tracing::info!(device = %id, "revoked");
        }
        stored.map_err(|error| {
            tracing::error!(%error, "a revocation isn't stored yet");
            let msg = format!(
                "The device is cut off, but could connect again if the daemon restarted now: \
                 {error}. The daemon keeps trying to store the revocation."
            );
            Refusal::new(ErrorCode::Failed, msg)
        })
    }

    /// Stores the revocations that aren't stored yet, if there are any.
    pub fn save_revocations(&self) -> Result<(), StoreError> {
        self.with_store(|store| {
            let devices = self.state().devices.clone();
            store.save_revocations(&devices)
        })
    }

    /// Does no I/O, not even logging. Gives the devices that were paired until now.
    fn cut_off(&self, id: &DeviceId, cascade: bool) -> Result<Vec<DeviceId>, Refusal> {
        let mut state = self.state();
        if !state.devices.all().any(|device| device.id() == *id) {
            return Err(no_such_device());
        }
        let revoked = state.devices.ensure_revoked(id, cascade, clock::now());
        for id in &revoked {
            state.offers.void_for(id);
            state.present.remove(id).inspect(|presence| presence.revoked.cancel());
        }
        self.changes.send_replace(());
        Ok(revoked)
    }

    /// The answer to a pairing request, or `None` to refuse it.
    fn pair(&self, body: &[u8], route: RelayKind) -> Option<Vec<u8>> {
        // Strangers are turned away here, without waiting for the disk.
        let Redeemed { request, tag: maker, .. } =
            self.state().offers.check(body, self.machine.id, &self.key, clock::now())?;
        let device = match self.with_store(|store| self.add_device(store, body, route))? {
            Ok(device) => device,
            Err(error) => {
                tracing::error!(%error, "could not pair");
                let refusal = not_stored("The pairing", &error);
                maker.answer(None, DaemonMessage::Error(refusal.clone()));
                return request.fail(refusal).ok();
            }
        };
        maker.answer(None, DaemonMessage::Paired { device: describe(&device, false), yours: true });
        let machine_name = self.machine_name.clone();
        let grant = Grant { device_id: device.id(), machine_name, expires_at: device.expires_at };
        request.grant(&grant).ok()
    }

    /// Stores the device, and only then spends the link. `None` if the link is no longer good.
    fn add_device(
        &self,
        store: &mut DeviceStore,
        body: &[u8],
        route: RelayKind,
    ) -> Option<Result<Device, StoreError>> {
        let (mut state, now) = (self.state(), clock::now());
        let Redeemed { request, made_by, .. } =
            state.offers.check(body, self.machine.id, &self.key, now)?;
        let device = Device::new(request.key(), request.label(), made_by, route, now);
        // A repeat changes nothing, so a device can't rewrite who paired it with a link of its own.
        if state.devices.status(&device.key, route, now) == DeviceStatus::Ok {
            state.offers.redeem(body, self.machine.id, &self.key, now)?;
            return state.devices.paired_mut(&device.id(), now).cloned().map(Ok);
        }
        let mut devices = state.devices.clone();
        drop(state);
        devices.add(device.clone());
        if let Err(error) = store.save(&devices) {
            return Some(Err(error));
        }

        let mut state = self.state();
        // If the link's maker was revoked during the write, the next save takes the device out.
        state.offers.redeem(body, self.machine.id, &self.key, now)?;
        state.devices.add(device.clone());
        drop(state);
        let _ = self.pairings.send(describe(&device, false));
        self.changes.send_replace(());
        tracing::info!(device = %device.id(), label = ?device.label, by = ?device.paired_by, "paired");
        Some(Ok(device))
    }

    fn enter_anonymously(&self) -> Place {
        self.state().anonymous.enter(limits::ANONYMOUS_CHANNELS)
    }

    fn admit(&self, key: &PublicKey, route: RelayKind) -> Result<Admission, DeviceStatus> {
        let (mut state, now) = (self.state(), clock::now());
        match state.devices.status(key, route, now) {
            DeviceStatus::Ok => {}
            other => return Err(other),
        }
        let id = key.device_id();
        let expires_at = state.devices.paired_mut(&id, now).and_then(|device| device.expires_at);
        let capacity = unconfirmed_share(state.devices.paired(now).count());
        let presence = state.present.entry(id).or_default();
        let place = presence.unconfirmed.enter(capacity);
        Ok(Admission { place, revoked: presence.revoked.clone(), expires_at })
    }

    /// Counts a device's channel as it opens or closes.
    fn count_channel(&self, id: &DeviceId, change: isize) {
        if let Some(presence) = self.state().present.get_mut(id) {
            let was_connected = presence.channels > 0;
            presence.channels = presence.channels.saturating_add_signed(change);
            if was_connected != (presence.channels > 0) {
                self.changes.send_replace(());
            }
        }
    }

    /// Other tasks move to another thread meanwhile, so a slow disk can't delay a cut-off.
    fn with_store<T>(&self, work: impl FnOnce(&mut DeviceStore) -> T) -> T {
        block_in_place(|| work(&mut self.store.lock().unwrap_or_else(PoisonError::into_inner)))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub fn describe(device: &Device, connected: bool) -> DeviceInfo {
    DeviceInfo {
        id: device.id(),
        label: device.label.clone(),
        paired_at: device.paired_at,
        paired_by: device.paired_by.clone(),
        expires_at: device.expires_at,
        connected,
    }
}

fn no_such_device() -> Refusal {
    Refusal::new(ErrorCode::NotFound, "There is no such device.")
}

fn not_stored(what: &str, error: &StoreError) -> Refusal {
    Refusal::new(ErrorCode::Failed, format!("{what} wasn't stored on the computer: {error}."))
}

/// The size of one device's pool. Each has its own, so that replays of one displace no other.
fn unconfirmed_share(devices: usize) -> usize {
    (limits::UNCONFIRMED_CHANNELS / devices.max(1))
        .clamp(limits::LEAST_UNCONFIRMED_CHANNELS, limits::UNCONFIRMED_CHANNELS_PER_DEVICE)
}
