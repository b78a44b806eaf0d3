//! The devices that a daemon has paired, and those that it has revoked.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use transom_spec::{
    limits,
    wire::{DeviceId, origins::Description},
};
use transom_store::Stored;

use crate::{PublicKey, channel::DeviceStatus};

/// Which kind of relay a device came through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RelayKind {
    /// A relay on a server, which the daemon has joined.
    Joined,
    /// The relay inside the daemon, which serves only this computer.
    Embedded,
}

/// The daemon's record of one pairing. Times are Unix seconds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Device {
    /// The key that identifies the device.
    pub key: PublicKey,
    /// Its name, for people.
    pub label: String,
    /// When it was paired.
    pub paired_at: u64,
    /// The device that made its pairing link, or `None` if that was made on this computer.
    pub paired_by: Option<DeviceId>,
    /// When the pairing ends. Set only for one made through the embedded relay, which also works
    /// through no other.
    pub expires_at: Option<u64>,
    /// When it was revoked. A revoked device stays in the list, so that it can be told so.
    pub revoked_at: Option<u64>,
}

/// Every device that a daemon has paired, as it is stored.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Devices {
    devices: Vec<Device>,
    /// By device id.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    descriptions: BTreeMap<String, Description>,
}

impl Stored for Devices {
    const VERSION: u32 = 1;
}

impl Device {
    /// A device that is paired at `now`, through `relay`.
    pub fn new(
        key: PublicKey,
        label: &str,
        paired_by: Option<DeviceId>,
        relay: RelayKind,
        now: u64,
    ) -> Self {
        let lifetime = limits::LOOPBACK_PAIRING_LIFETIME.as_secs();
        Self {
            key,
            label: if label.is_empty() { "Unnamed device" } else { label }.to_owned(),
            paired_at: now,
            paired_by,
            expires_at: (relay == RelayKind::Embedded).then_some(now + lifetime),
            revoked_at: None,
        }
    }

    /// The id by which commands and messages name the device.
    pub fn id(&self) -> DeviceId {
        self.key.device_id()
    }

    fn is_paired(&self, now: u64) -> bool {
        self.revoked_at.is_none() && self.expires_at.is_none_or(|expiry| now < expiry)
    }
}

impl Devices {
    /// The devices that are neither revoked nor expired.
    pub fn paired(&self, now: u64) -> impl Iterator<Item = &Device> {
        self.devices.iter().filter(move |device| device.is_paired(now))
    }

    /// All devices, including revoked and expired ones.
    pub fn all(&self) -> impl Iterator<Item = &Device> {
        self.devices.iter()
    }

    /// The device with this id, if it is neither revoked nor expired.
    pub fn paired_mut(&mut self, id: &DeviceId, now: u64) -> Option<&mut Device> {
        self.devices.iter_mut().find(|device| device.is_paired(now) && device.id() == *id)
    }

    /// Whether the device with this key may open a channel through `relay`.
    pub fn status(&self, key: &PublicKey, relay: RelayKind, now: u64) -> DeviceStatus {
        match self.devices.iter().find(|device| device.key == *key) {
            None => DeviceStatus::Unknown,
            Some(device) if device.revoked_at.is_some() => DeviceStatus::Revoked,
            Some(device) if !device.is_paired(now) => DeviceStatus::Expired,
            Some(device) if device.expires_at.is_some() && relay == RelayKind::Joined => {
                DeviceStatus::Expired
            }
            Some(_) => DeviceStatus::Ok,
        }
    }

    /// Adds a device, in place of any earlier pairing of its key.
    pub fn add(&mut self, device: Device) {
        self.devices.retain(|earlier| earlier.key != device.key);
        self.descriptions.remove(&device.id().0);
        self.devices.push(device);
    }

    /// What is known of a device's app.
    pub fn description(&self, id: &DeviceId) -> Description {
        self.descriptions.get(&id.0).cloned().unwrap_or_default()
    }

    /// Adds to a device's description. A field that is set stays as it is.
    pub fn describe(&mut self, id: &DeviceId, added: Description) {
        let known = self.description(id);
        let description = Description {
            app: known.app.or(added.app),
            app_origin: known.app_origin.or(added.app_origin),
            install_id: known.install_id.or(added.install_id),
        };
        if description != Description::default() {
            self.descriptions.insert(id.0.clone(), description);
        }
    }

    /// The paired devices that came, directly or not, from links that `id` made.
    pub fn descendants(&self, id: &DeviceId, now: u64) -> Vec<&Device> {
        let mut family = vec![id.clone()];
        let mut next = 0;
        // The walk passes through revoked devices, whose own pairings may still stand.
        while let Some(parent) = family.get(next).cloned() {
            for child in self.devices.iter().filter(|d| d.paired_by.as_ref() == Some(&parent)) {
                if !family.contains(&child.id()) {
                    family.push(child.id());
                }
            }
            next += 1;
        }
        self.paired(now).filter(|device| family[1..].contains(&device.id())).collect()
    }

    /// Revokes a device and, with `cascade`, its [descendants](Self::descendants). Gives the ids
    /// that were revoked: none if `id` isn't paired.
    pub fn revoke(&mut self, id: &DeviceId, cascade: bool, now: u64) -> Vec<DeviceId> {
        if self.paired_mut(id, now).is_none() {
            return Vec::new();
        }
        self.ensure_revoked(id, cascade, now)
    }

    /// Like [`Self::revoke`], but `id` may be revoked or expired already, and `cascade` still
    /// applies. Gives the ids that were paired until now.
    pub fn ensure_revoked(&mut self, id: &DeviceId, cascade: bool, now: u64) -> Vec<DeviceId> {
        let mut revoked = Vec::from_iter(self.paired_mut(id, now).map(|device| device.id()));
        if cascade {
            revoked.extend(self.descendants(id, now).into_iter().map(Device::id));
        }
        for device in self.devices.iter_mut().filter(|device| revoked.contains(&device.id())) {
            device.revoked_at = Some(now);
        }
        revoked
    }
}
