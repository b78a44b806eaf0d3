//! The rules of who may pair and connect. It does no I/O, and is told the time in Unix seconds.
//!
//! A pairing or a new label must be stored before it takes effect, so each has two steps. The
//! `plan_` step changes nothing and returns the list to store. The caller stores it and only then
//! calls the `commit_` step, which checks again, because a revocation may have come in between.
//! A revocation has one step, since it must take effect whether or not it can be stored.

use std::collections::HashMap;

use tokio_util::sync::CancellationToken;
use transom_pairing::{
    AppUrl, Device, Devices, MachineIdentity, PairingLink, PendingPairings, PublicKey, Redeemed,
    RelayKind, StaticKey, channel::DeviceStatus,
};
use transom_spec::{
    MachineId, Origin,
    wire::{
        DeviceId, DeviceInfo, ErrorCode, Refusal,
        origins::{AppSource, DescribedDevice, Description},
    },
};

use super::app_source::{self, LinkHistory};

/// The devices, the open pairing links and the connections. Each link carries a `Tag`, which is
/// given back with a request that uses it.
pub struct Policy<Tag> {
    machine: MachineIdentity,
    key: StaticKey,
    devices: Devices,
    links: PendingPairings<(LinkHistory, Tag)>,
    connections: HashMap<DeviceId, Connections>,
}

/// Permission for a paired device to open one channel.
#[derive(Debug)]
pub struct Admission {
    /// Cancelled when the device is revoked. The channel must then close.
    pub revoked: CancellationToken,
    /// When the device's pairing ends by itself, if it does.
    pub expires_at: Option<u64>,
    /// How many devices are paired, this one included.
    pub paired_devices: usize,
}

/// What a pairing request with a good link leads to.
pub enum PairingPlan {
    /// The device is paired already, and nothing needs storing.
    Repeat(Device),
    /// Store `list`, and then call [`Policy::commit_pairing`] with `device`.
    Add { device: Device, list: Devices },
}

/// One device's channels.
#[derive(Default)]
struct Connections {
    revoked: CancellationToken,
    open: usize,
}

impl<Tag: Clone> Policy<Tag> {
    /// For the machine `id`, whose Noise key is `key`.
    pub fn new(id: MachineId, key: StaticKey, devices: Devices) -> Self {
        let machine = MachineIdentity { id, key: key.public() };
        let (links, connections) = Default::default();
        Self { machine, key, devices, links, connections }
    }

    /// The list that is in force, with revoked and expired devices too.
    pub fn list(&self) -> &Devices {
        &self.devices
    }

    /// The paired devices, as the wire shows them.
    pub fn paired(&self, now: u64) -> Vec<DescribedDevice> {
        self.devices.paired(now).map(|device| self.show(device)).collect()
    }

    /// One device, as the wire shows it.
    pub fn show(&self, device: &Device) -> DescribedDevice {
        let is_connected = self.connections.get(&device.id()).is_some_and(|it| it.open > 0);
        let description = self.devices.description(&device.id());
        DescribedDevice { info: describe(device, is_connected), description }
    }

    /// A new pairing link through the relay at `origin`, and when it expires. It will lead to `app`.
    pub fn make_link(
        &mut self,
        origin: Origin,
        app: Option<AppUrl>,
        made_by: Option<DeviceId>,
        tag: Tag,
        now: u64,
    ) -> Result<(PairingLink, u64), Refusal> {
        // The request may have been under way when its device was revoked.
        if made_by.as_ref().is_some_and(|id| self.devices.paired_mut(id, now).is_none()) {
            return Err(Refusal::new(ErrorCode::Denied, "This device is no longer paired."));
        }
        let maker = match &made_by {
            Some(id) => self.devices.description(id).app,
            None => Some(AppSource::None),
        };
        let history = LinkHistory { relay: origin.clone(), maker, app };
        let (secret, expires_at) = self.links.make(made_by, (history, tag), now);
        Ok((PairingLink { origin, machine: self.machine, secret }, expires_at))
    }

    /// Makes every open pairing link useless.
    pub fn void_links(&mut self) {
        self.links = PendingPairings::default();
    }

    /// Reads a pairing request without spending its link. `None` if it has no good link.
    pub fn check_request(&mut self, body: &[u8], now: u64) -> Option<Redeemed<Tag>> {
        let Redeemed { request, made_by, tag: (_, tag) } =
            self.links.check(body, self.machine.id, &self.key, now)?;
        Some(Redeemed { request, made_by, tag })
    }

    /// The first step of a pairing. `None` if the request has no good link. A repeat needs no
    /// second step, and spends the link here.
    pub fn plan_pairing(&mut self, body: &[u8], relay: RelayKind, now: u64) -> Option<PairingPlan> {
        let redeemed = self.links.check(body, self.machine.id, &self.key, now)?;
        let Redeemed { request, made_by, .. } = &redeemed;
        let device = Device::new(request.key(), request.label(), made_by.clone(), relay, now);
        // A repeat keeps the old entry. Otherwise a device could pair again with a link of its
        // own, and so escape the revocation of the device that paired it.
        if self.devices.status(&device.key, relay, now) == DeviceStatus::Ok {
            self.links.redeem(body, self.machine.id, &self.key, now)?;
            return self.devices.paired_mut(&device.id(), now).cloned().map(PairingPlan::Repeat);
        }
        let mut list = self.devices.clone();
        add(&mut list, device.clone(), &redeemed);
        Some(PairingPlan::Add { device, list })
    }

    /// The second step of a pairing: spends the link and adds the device. Returns false, and does
    /// neither, if the link was voided since the plan.
    pub fn commit_pairing(&mut self, body: &[u8], device: Device, now: u64) -> bool {
        let redeemed = self.links.redeem(body, self.machine.id, &self.key, now);
        redeemed.map(|redeemed| add(&mut self.devices, device, &redeemed)).is_some()
    }

    /// The first step of adding to a device's description. Returns the list to store, or `None` if
    /// nothing would change.
    pub fn plan_description(&self, id: &DeviceId, judged: &Description) -> Option<Devices> {
        let mut list = self.devices.clone();
        list.describe(id, judged.clone());
        Some(list).filter(|list| *list != self.devices)
    }

    /// The second step of adding to a device's description.
    pub fn commit_description(&mut self, id: &DeviceId, judged: Description) {
        self.devices.describe(id, judged);
    }

    /// The first step of giving a device a new label. Returns the list to store.
    pub fn plan_rename(&self, id: &DeviceId, label: &str, now: u64) -> Result<Devices, Refusal> {
        let mut list = self.devices.clone();
        relabel(&mut list, id, label, now).map(|()| list)
    }

    /// The second step of giving a device a new label.
    pub fn commit_rename(&mut self, id: &DeviceId, label: &str, now: u64) -> Result<(), Refusal> {
        relabel(&mut self.devices, id, label, now)
    }

    /// Revokes a device and, with `cascade`, all that were paired through it. Their channels are
    /// told to close and their links are voided. Returns those that were paired until now.
    pub fn revoke(
        &mut self,
        id: &DeviceId,
        cascade: bool,
        now: u64,
    ) -> Result<Vec<DeviceId>, Refusal> {
        if !self.devices.all().any(|device| device.id() == *id) {
            return Err(no_such_device());
        }
        let revoked = self.devices.ensure_revoked(id, cascade, now);
        for id in &revoked {
            self.links.void_for(id);
            self.connections.remove(id).inspect(|connections| connections.revoked.cancel());
        }
        Ok(revoked)
    }

    /// Lets the device with this key open a channel, or says why it may not.
    pub fn admit(
        &mut self,
        key: &PublicKey,
        relay: RelayKind,
        now: u64,
    ) -> Result<Admission, DeviceStatus> {
        match self.devices.status(key, relay, now) {
            DeviceStatus::Ok => {}
            other => return Err(other),
        }
        let id = key.device_id();
        Ok(Admission {
            expires_at: self.devices.paired_mut(&id, now).and_then(|device| device.expires_at),
            paired_devices: self.devices.paired(now).count(),
            revoked: self.connections.entry(id).or_default().revoked.clone(),
        })
    }

    /// Counts an admitted channel as it opens (+1) or closes (-1). Returns true if that changes
    /// whether the device is connected.
    pub fn count_channel(&mut self, id: &DeviceId, change: isize) -> bool {
        let Some(connections) = self.connections.get_mut(id) else { return false };
        let was_connected = connections.open > 0;
        connections.open = connections.open.saturating_add_signed(change);
        was_connected != (connections.open > 0)
    }
}

/// The devices that are revoked in `current`, but would be let in after a restart with `stored`.
pub fn unstored_revocations(stored: &Devices, current: &Devices, now: u64) -> Vec<DeviceId> {
    let is_revoked =
        |id: &DeviceId| current.all().any(|it| it.revoked_at.is_some() && it.id() == *id);
    stored.paired(now).map(Device::id).filter(is_revoked).collect()
}

/// A device as the wire shows it.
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

fn add<Tag>(devices: &mut Devices, device: Device, redeemed: &Redeemed<(LinkHistory, Tag)>) {
    let id = device.id();
    devices.add(device);
    devices.describe(&id, app_source::at_pairing(redeemed.request.description(), &redeemed.tag.0));
}

fn relabel(devices: &mut Devices, id: &DeviceId, label: &str, now: u64) -> Result<(), Refusal> {
    devices.paired_mut(id, now).ok_or_else(no_such_device)?.label = label.into();
    Ok(())
}

fn no_such_device() -> Refusal {
    Refusal::new(ErrorCode::NotFound, "There is no such device.")
}
