//! Tells the person at the desk, once, of each device that was paired while they weren't looking.

use std::io::{self, IsTerminal};

use serde::{Deserialize, Serialize};
use transom_spec::wire::DeviceId;
use transom_store::{self as store, StoreError, Stored};

use super::output::{ago, try_warn, warn};
use crate::{access::DeviceStore, clock, home::Home};

#[derive(Default, Serialize, Deserialize)]
struct Announced {
    devices: Vec<DeviceId>,
}

impl Stored for Announced {
    const VERSION: u32 = 1;
}

/// Warns of each paired device that has not been shown before, if stderr is a terminal.
pub fn new_devices(home: &Home) {
    if io::stderr().is_terminal() {
        let _ = announce(home).map_err(warn);
    }
}

/// Records that the user has seen this device's pairing.
pub fn mark_shown(home: &Home, id: &DeviceId) {
    let marked = load(home).and_then(|mut announced| {
        announced.devices.push(id.clone());
        store::save(&home.announced(), &announced)
    });
    let _ = marked.map_err(warn);
}

fn announce(home: &Home) -> Result<(), StoreError> {
    let (_, devices) = DeviceStore::load(home)?;
    // If the record can't be read, every device is shown: twice is better than never.
    let record = load(home);
    let is_new = |id| !record.as_ref().is_ok_and(|record| record.devices.contains(&id));
    for device in devices.paired(clock::now()).filter(|device| is_new(device.id())) {
        let (label, when, id) = (&device.label, ago(device.paired_at), device.id());
        let by = device.paired_by.as_ref().map(|by| format!(" by device {by}")).unwrap_or_default();
        let shown = try_warn(format_args!(
            "“{label}” was paired {when}{by}. If that wasn't you: transom revoke {id}"
        ));
        if shown.is_ok() && record.is_ok() {
            mark_shown(home, &id);
        }
    }
    record.map(drop)
}

fn load(home: &Home) -> Result<Announced, StoreError> {
    store::load(&home.announced()).map(Option::unwrap_or_default)
}
