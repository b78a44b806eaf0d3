//! Who may come in: the paired devices, the open pairing links, and each device's live channels.
//!
//! The [`Policy`] in memory decides. This file adds the clock, the disk, the log and the locks.
//! A pairing or a new label is stored first, and takes effect only then. A revocation takes effect
//! first, and storing it is retried until that succeeds.

mod app_source;
mod device_store;
mod policy;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::{
    sync::{broadcast, watch},
    task::block_in_place,
};
use transom_pairing::{
    AppLink, AppUrl, Device, HandshakeError, PublicKey, Redeemed, RelayKind, StaticKey,
    channel::{DeviceStatus, FirstMessage},
    pair::Grant,
};
use transom_spec::{
    MachineId, Origin, text,
    wire::{
        DeviceId, ErrorCode, Refusal,
        origins::{DescribedDevice, Description},
    },
};
use transom_store::StoreError;

use self::policy::{PairingPlan, Policy};
pub use self::{
    device_store::DeviceStore,
    policy::{Admission, describe},
};
use crate::{clock, home::Home};

/// Called each time that a pairing link is used: with the device, or with why it wasn't paired.
pub type OnLinkUsed = Arc<dyn Fn(Result<DescribedDevice, Refusal>) + Send + Sync>;

/// The daemon's access control, which all connections share.
pub struct Access {
    machine_id: MachineId,
    machine_name: String,
    key: StaticKey,
    /// Locked before `policy`. That is never held across a write, since the disk may hang.
    store: Mutex<DeviceStore>,
    policy: Mutex<Policy<OnLinkUsed>>,
    changes: watch::Sender<()>,
    pairings: broadcast::Sender<DescribedDevice>,
}

/// Makes a device count as connected until it is dropped.
pub struct Connected<'a> {
    access: &'a Access,
    device: &'a DeviceId,
}

impl Access {
    /// Reads the list of devices. `key` is the machine's Noise key.
    pub fn load(home: &Home, machine_id: MachineId, key: StaticKey) -> Result<Self, StoreError> {
        let (store, devices) = DeviceStore::load(home)?;
        Ok(Self {
            machine_id,
            machine_name: crate::host_name(),
            policy: Policy::new(machine_id, key.clone(), devices).into(),
            key,
            store: store.into(),
            changes: watch::Sender::default(),
            pairings: broadcast::Sender::new(16),
        })
    }

    /// The id by which devices find this machine at a relay.
    pub fn machine_id(&self) -> MachineId {
        self.machine_id
    }

    /// The name that devices show for this machine.
    pub fn machine_name(&self) -> &str {
        &self.machine_name
    }

    /// The paired devices.
    pub fn devices(&self) -> Vec<DescribedDevice> {
        self.policy.lock().paired(clock::now())
    }

    /// Wakes whenever [`Self::devices`] has changed, except by a pairing's expiry.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    /// Receives each device that is paired from now on.
    pub fn pairings(&self) -> broadcast::Receiver<DescribedDevice> {
        self.pairings.subscribe()
    }

    /// A new pairing link through the relay at `origin`, and the Unix time at which it expires.
    /// It leads to `app`, or else to the relay's own. `made_by` is the device that asks for it, or
    /// `None` for the command line.
    pub fn make_link(
        &self,
        origin: Origin,
        app: Option<AppUrl>,
        made_by: Option<DeviceId>,
        on_used: OnLinkUsed,
    ) -> Result<(String, u64), Refusal> {
        let (link, expires_at) =
            self.policy.lock().make_link(origin, app.clone(), made_by, on_used, clock::now())?;
        let Some(app) = app else { return Ok((link.to_string(), expires_at)) };
        let msg = format!(
            "The app at {app} can't use the relay at {}, which has no HTTPS. Give the relay \
             HTTPS, or run `transom app-url --reset`.",
            link.origin
        );
        let link =
            AppLink::new(app, vec![link]).map_err(|_| Refusal::new(ErrorCode::Failed, msg))?;
        Ok((link.to_string(), expires_at))
    }

    /// Makes every open pairing link useless.
    pub fn void_links(&self) {
        self.policy.lock().void_links();
    }

    /// Answers the body of a pairing request. `None` means that it gets the plain refusal.
    pub fn pair(&self, body: &[u8], relay: RelayKind) -> Option<Vec<u8>> {
        // Strangers are turned away here, without waiting for the disk.
        let Redeemed { request, tag: on_used, .. } =
            self.policy.lock().check_request(body, clock::now())?;
        let device = match self.with_store(|store| self.add_device(store, body, relay))? {
            Ok(device) => device,
            Err(error) => {
                tracing::error!(%error, "could not pair");
                let refusal = not_stored("The pairing", &error);
                on_used(Err(refusal.clone()));
                return request.fail(refusal).ok();
            }
        };
        let shown = self.policy.lock().show(&device);
        on_used(Ok(shown));
        let machine_name = self.machine_name.clone();
        let grant = Grant { device_id: device.id(), machine_name, expires_at: device.expires_at };
        request.grant(&grant).ok()
    }

    /// Gives a device a new label, if that can be stored.
    pub fn rename(&self, id: &DeviceId, label: &str) -> Result<(), Refusal> {
        let label = text::label(label);
        if label.is_empty() {
            return Err(Refusal::new(ErrorCode::BadMessage, "A device needs a label."));
        }
        self.with_store(|store| {
            let list = self.policy.lock().plan_rename(id, &label, clock::now())?;
            store.save(&list).map_err(|error| not_stored("The label", &error))?;
            self.policy.lock().commit_rename(id, &label, clock::now())
        })?;
        self.changes.send_replace(());
        Ok(())
    }

    /// Takes what a device says of itself after its pairing, as far as that is new and credible.
    /// `relay` is the daemon's relay.
    pub fn add_description(
        &self,
        id: &DeviceId,
        claim: &Description,
        relay: &Origin,
    ) -> Result<(), Refusal> {
        let judged = app_source::after_pairing(claim, relay);
        self.with_store(|store| {
            let Some(list) = self.policy.lock().plan_description(id, &judged) else {
                return Ok(());
            };
            store.save(&list).map_err(|error| not_stored("The description", &error))?;
            self.policy.lock().commit_description(id, judged);
            self.changes.send_replace(());
            Ok(())
        })
    }

    /// Cuts a device off at once. Succeeds only if that is also stored, so a repeat tries again.
    pub fn revoke(&self, id: &DeviceId, cascade: bool) -> Result<(), Refusal> {
        // No I/O comes before this, not even logging, since it could hang.
        let revoked = self.policy.lock().revoke(id, cascade, clock::now())?;
        self.changes.send_replace(());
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
            let list = self.policy.lock().list().clone();
            store.save_revocations(&list)
        })
    }

    /// Decrypts the first frame of a channel's handshake, which names a device's key.
    pub fn read_first_message(&self, frame: &[u8]) -> Result<FirstMessage, HandshakeError> {
        FirstMessage::read(frame, self.machine_id, &self.key)
    }

    /// Lets the device with this key open a channel, or says why it may not.
    pub fn admit(&self, key: &PublicKey, relay: RelayKind) -> Result<Admission, DeviceStatus> {
        self.policy.lock().admit(key, relay, clock::now())
    }

    /// Notes that an admitted device has proved its key and has a channel open.
    pub fn mark_connected<'a>(&'a self, device: &'a DeviceId) -> Connected<'a> {
        self.count_channel(device, 1);
        Connected { access: self, device }
    }

    /// Stores the device, and only then spends the link. `None` if the link is no longer good.
    fn add_device(
        &self,
        store: &mut DeviceStore,
        body: &[u8],
        relay: RelayKind,
    ) -> Option<Result<Device, StoreError>> {
        let now = clock::now();
        let (device, list) = match self.policy.lock().plan_pairing(body, relay, now)? {
            PairingPlan::Repeat(device) => return Some(Ok(device)),
            PairingPlan::Add { device, list } => (device, list),
        };
        if let Err(error) = store.save(&list) {
            return Some(Err(error));
        }
        // If the link was voided during the write, the next save takes the device off the disk.
        if !self.policy.lock().commit_pairing(body, device.clone(), now) {
            return None;
        }
        let _ = self.pairings.send(self.policy.lock().show(&device));
        self.changes.send_replace(());
        tracing::info!(device = %device.id(), label = ?device.label, by = ?device.paired_by, "paired");
        Some(Ok(device))
    }

    fn count_channel(&self, id: &DeviceId, change: isize) {
        if self.policy.lock().count_channel(id, change) {
            self.changes.send_replace(());
        }
    }

    /// Runs `work`, which may block on the disk. This thread's other tasks move to another one
    /// meanwhile, so that a slow disk can't delay the closing of a revoked device's channel.
    fn with_store<T>(&self, work: impl FnOnce(&mut DeviceStore) -> T) -> T {
        block_in_place(|| work(&mut self.store.lock()))
    }
}

impl Drop for Connected<'_> {
    fn drop(&mut self) {
        self.access.count_channel(self.device, -1);
    }
}

fn not_stored(what: &str, error: &StoreError) -> Refusal {
    Refusal::new(ErrorCode::Failed, format!("{what} wasn't stored on the computer: {error}."))
}
