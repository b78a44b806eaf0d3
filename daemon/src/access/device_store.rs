//! The device list on disk.
//!
//! Replacing `devices.json` takes free space, and a revocation can't wait for that. So when the
//! list can't be written, each revoked device gets a marker beside it: an empty file, which needs
//! no data block. Loading applies the markers, and the next successful save removes them.

use std::{
    fs::{self, File},
    io,
    path::PathBuf,
};

use transom_pairing::{Device, Devices};
use transom_spec::wire::DeviceId;
use transom_store::{self as store, StoreError};

use super::policy::unstored_revocations;
use crate::{
    clock,
    home::{self, Home},
};

/// Reads and writes `devices.json`, and the markers beside it.
pub struct DeviceStore {
    home: Home,
    /// What `devices.json` holds.
    saved: Devices,
}

impl DeviceStore {
    /// Returns the store and the list, in which the devices that have markers are revoked.
    pub fn load(home: &Home) -> Result<(Self, Devices), StoreError> {
        let saved: Devices = store::load(&home.devices())?.unwrap_or_default();
        let (store, mut devices) = (Self { home: home.clone(), saved: saved.clone() }, saved);
        for id in store.saved.all().map(Device::id).filter(|id| store.marker(id).exists()) {
            devices.revoke(&id, false, clock::now());
        }
        Ok((store, devices))
    }

    /// Replaces the stored list, and removes the markers that it makes needless.
    pub fn save(&mut self, devices: &Devices) -> Result<(), StoreError> {
        store::save(&self.home.devices(), devices)?;
        self.saved = devices.clone();
        for device in devices.all() {
            let _ = fs::remove_file(self.marker(&device.id()));
        }
        Ok(())
    }

    /// Makes the revocations in `devices` outlast this process, by the list or else by markers.
    pub fn save_revocations(&mut self, devices: &Devices) -> Result<(), StoreError> {
        if *devices == self.saved {
            return Ok(());
        }
        let Err(error) = self.save(devices) else { return Ok(()) };
        let unsaved = unstored_revocations(&self.saved, devices, clock::now());
        // Each is tried, even after one has failed.
        let failures = unsaved.iter().filter(|id| self.mark(id).is_err()).count();
        if failures == 0 { Ok(()) } else { Err(error) }
    }

    fn mark(&self, id: &DeviceId) -> io::Result<()> {
        let marker = self.marker(id);
        if !marker.exists() {
            // If no inode is free, a hard link to the empty lock file can still be made.
            let link = |_| fs::hard_link(self.home.daemon_lock_path(), &marker);
            home::open_private(&marker).map(drop).or_else(link)?;
        }
        File::open(self.home.root())?.sync_all()
    }

    fn marker(&self, id: &DeviceId) -> PathBuf {
        self.home.root().join(format!("revoked-{id}"))
    }
}
