//! Who may come in: the paired devices, the open pairing links, and each device's live channels.

pub mod gate;
mod pool;

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{Mutex, MutexGuard, PoisonError},
};

use tokio::sync::{broadcast, watch};
use tokio_util::sync::CancellationToken;
use transom_pairing::{
    Device, Devices, Machine, Offers, PairingLink, PublicKey, Redeemed, Route, StaticKey,
    channel::Standing,
    pair::Grant,
    store::{self, StoreError},
};
use transom_spec::{
    MachineId, Origin, limits, text,
    wire::{DaemonMessage, DeviceId, DeviceInfo, ErrorCode, Refusal},
};

use self::pool::{Place, Pool};
use crate::{channel::outbox::Outbox, clock, home::Home};

pub struct Access {
    machine: Machine,
    machine_name: String,
    key: StaticKey,
    path: PathBuf,
    state: Mutex<State>,
    changes: watch::Sender<()>,
    pairings: broadcast::Sender<DeviceInfo>,
}

#[derive(Default)]
struct State {
    devices: Devices,
    /// Each link remembers the channel that asked for it.
    offers: Offers<Outbox>,
    anonymous: Pool,
    present: HashMap<DeviceId, Presence>,
}

#[derive(Default)]
struct Presence {
    revoked: CancellationToken,
    unconfirmed: Pool,
    channels: usize,
}

/// A paired device's leave to open one channel.
struct Admission {
    place: Place,
    revoked: CancellationToken,
    expires_at: Option<u64>,
}

impl Access {
    pub fn load(home: &Home, id: MachineId, key: StaticKey) -> Result<Self, StoreError> {
        let devices = store::load(&home.devices())?.unwrap_or_default();
        Ok(Self {
            machine: Machine { id, key: key.public() },
            machine_name: crate::host_name(),
            key,
            path: home.devices(),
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
    pub fn offer(&self, origin: Origin, maker: Option<DeviceId>, outbox: Outbox) -> DaemonMessage {
        let (secret, expires_at) = self.state().offers.make(maker, outbox, clock::now());
        let url = PairingLink { origin, machine: self.machine, secret }.to_string();
        DaemonMessage::PairingLink { url, expires_at }
    }

    /// The links name a relay, and that has changed.
    pub fn void_links(&self) {
        self.state().offers = Offers::default();
    }

    pub fn rename(&self, id: &DeviceId, label: &str) -> Result<(), Refusal> {
        let label = text::label(label);
        if label.is_empty() {
            return Err(Refusal::new(ErrorCode::BadMessage, "A device needs a label."));
        }
        let mut state = self.state();
        let mut devices = state.devices.clone();
        devices.paired_mut(id, clock::now()).ok_or_else(no_such_device)?.label = label;
        self.store(&mut state, devices)
    }

    pub fn revoke(&self, id: &DeviceId, cascade: bool) -> Result<(), Refusal> {
        let mut state = self.state();
        // In memory first: a full disk must not keep a stolen phone connected.
        let revoked = state.devices.revoke(id, cascade, clock::now());
        for id in &revoked {
            tracing::info!(device = %id, "revoked");
            state.offers.void_for(id);
            state.present.remove(id).inspect(|presence| presence.revoked.cancel());
        }
        if revoked.is_empty() {
            return Err(no_such_device());
        }
        let devices = state.devices.clone();
        self.store(&mut state, devices).map_err(|refusal| {
            let msg = format!("Revoked only until the daemon restarts, because it {refusal}");
            Refusal { msg, ..refusal }
        })
    }

    /// The answer to a pairing request, or `None` to refuse it.
    fn pair(&self, body: &[u8], route: Route) -> Option<Vec<u8>> {
        let (mut state, now) = (self.state(), clock::now());
        let Redeemed { request, made_by, tag: maker } =
            state.offers.redeem(body, self.machine.id, &self.key, now)?;
        let mut device = Device::new(request.key(), request.label(), made_by, route, now);
        // A repeat changes nothing, so a device can't rewrite who paired it with a link of its own.
        let is_paired = state.devices.standing(&device.key, route, now) == Standing::Ok;
        if let Some(known) = state.devices.paired_mut(&device.id(), now).filter(|_| is_paired) {
            device = known.clone();
        } else {
            let mut devices = state.devices.clone();
            devices.add(device.clone());
            self.store(&mut state, devices).inspect_err(|error| tracing::error!(%error)).ok()?;
            tracing::info!(device = %device.id(), label = ?device.label, by = ?device.paired_by, "paired");
            let _ = self.pairings.send(describe(&device, false));
            self.changes.send_replace(());
        }
        maker.answer(None, DaemonMessage::Paired { device: describe(&device, false), yours: true });
        let machine_name = self.machine_name.clone();
        let grant = Grant { device_id: device.id(), machine_name, expires_at: device.expires_at };
        request.grant(&grant).ok()
    }

    fn enter_anonymously(&self) -> Place {
        self.state().anonymous.enter(limits::ANONYMOUS_CHANNELS)
    }

    fn admit(&self, key: &PublicKey, route: Route) -> Result<Admission, Standing> {
        let (mut state, now) = (self.state(), clock::now());
        match state.devices.standing(key, route, now) {
            Standing::Ok => {}
            other => return Err(other),
        }
        let id = key.device_id();
        let expires_at = state.devices.paired_mut(&id, now).and_then(|device| device.expires_at);
        let presence = state.present.entry(id).or_default();
        let place = presence.unconfirmed.enter(limits::UNCONFIRMED_CHANNELS_PER_DEVICE);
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

    fn store(&self, state: &mut State, devices: Devices) -> Result<(), Refusal> {
        store::save(&self.path, &devices)
            .map_err(|error| Refusal::new(ErrorCode::Failed, error.to_string()))?;
        state.devices = devices;
        self.changes.send_replace(());
        Ok(())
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
