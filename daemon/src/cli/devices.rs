//! `devices` and `revoke`. Both work while the daemon is down.

use anyhow::{Context, Result, bail};
use transom_client::{Connection, Error};
use transom_spec::{
    text,
    wire::{
        ClientMessage, DaemonMessage, DeviceId, DeviceInfo,
        origins::{self, AppSource, DescribedDevice},
    },
};

use super::{
    destination::Destination,
    health::unsaved_revocations,
    output::{NoMatch, ago, confirm, device_name, pick, say, say_json, table, warn},
    process::lock_commands,
};
use crate::{
    access::{self, DeviceStore},
    clock,
    settings::Settings,
};

pub async fn list(destination: &Destination, as_json: bool) -> Result<()> {
    let devices = all_described(destination).await?;
    if as_json {
        return say_json(&devices);
    }
    if devices.is_empty() {
        return say("No device is paired. To pair one, run: transom pair");
    }
    let row = |DescribedDevice { info: device, description }: &DescribedDevice| {
        let label_of = |id: &DeviceId| {
            let maker = devices.iter().find(|it| it.info.id == *id);
            maker.map_or(id.0.clone(), |it| it.info.label.clone())
        };
        let by = device.paired_by.as_ref().map_or("the desk".into(), label_of);
        let state = if device.connected { "connected" } else { "away" };
        let scope = if device.expires_at.is_some() { ", this computer only" } else { "" };
        let app = match (description.app, &description.app_origin) {
            (Some(AppSource::Relay), _) => "from the relay".into(),
            (Some(AppSource::Static), Some(origin)) => format!("from {}", origin.authority()),
            (Some(AppSource::Static), None) => "from a static host".into(),
            (Some(AppSource::None), _) => "command line".into(),
            (Some(AppSource::Other) | None, _) => "maybe from the relay".into(),
        };
        [
            device.id.to_string(),
            device.label.clone(),
            ago(device.paired_at),
            by,
            format!("{state}{scope}"),
            app,
        ]
    };
    table(["ID", "LABEL", "PAIRED", "BY", "STATE", "APP"], devices.iter().map(row))?;
    if let Destination::Local(home) = destination
        && Settings::load(home).is_ok_and(|settings| settings.static_app().is_some())
        && devices.iter().any(is_exposed)
    {
        warn("a device whose app came from the relay stays exposed to it until it is revoked");
    }
    Ok(())
}

/// Whether a joined relay's code has had this device's keys, or may have had them.
pub fn is_exposed(device: &DescribedDevice) -> bool {
    let is_safe = matches!(device.description.app, Some(AppSource::Static | AppSource::None));
    !is_safe && device.info.expires_at.is_none()
}

pub async fn revoke(destination: &Destination, wanted: &str, cascade: bool) -> Result<()> {
    let before = all(destination).await?;
    let device = &choose(destination, &before, wanted)?;
    revoke_one(destination, &device.id, cascade).await?;
    say(format_args!("Revoked {}.", device_name(device)))?;
    if matches!(destination, Destination::Remote(me) if me.grant.device_id == device.id) {
        return Ok(());
    }
    let after = all(destination).await?;
    let is_left = |other: &DeviceInfo| after.iter().any(|left| left.id == other.id);
    for other in before.iter().filter(|other| other.id != device.id && !is_left(other)) {
        say(format_args!("Revoked {}, which it had paired.", device_name(other)))?;
    }
    for child in after.iter().filter(|other| other.paired_by.as_ref() == Some(&device.id)) {
        if confirm(&format!(
            "It paired {}. Revoke that too, and any that it paired?",
            device_name(child)
        ))? {
            revoke_one(destination, &child.id, true).await?;
        } else {
            let (child, id) = (device_name(child), text::printable(&child.id.0));
            say(format_args!(
                "It paired {child}. To revoke that too: transom revoke --cascade {id}"
            ))?;
        }
    }
    Ok(())
}

pub async fn fetch(connection: &mut Connection) -> Result<Vec<DeviceInfo>> {
    Ok(
        answer!(connection, ClientMessage::ListDevices, DaemonMessage::Devices { devices } => devices),
    )
}

/// The paired device that `wanted` names, or else a revoked one, so that revoking twice works.
fn choose(destination: &Destination, paired: &[DeviceInfo], wanted: &str) -> Result<DeviceInfo> {
    let among = |devices: &[DeviceInfo]| {
        pick(devices, wanted, "device", |device| (&device.id.0, &device.label)).cloned()
    };
    let no_match = match among(paired) {
        Err(error) if error.is::<NoMatch>() => error,
        chosen => return chosen,
    };
    match destination {
        Destination::Local(home) => among(&unsaved_revocations(home, Some(paired))).or_else(|_| {
            let (_, stored) = DeviceStore::load(home)?;
            among(&stored.all().map(|it| access::describe(it, false)).collect::<Vec<_>>())
        }),
        // Another machine doesn't list its revoked devices, so only a whole id can name one.
        Destination::Remote(me) if wanted.trim().len() == me.grant.device_id.0.len() => {
            Ok(DeviceInfo {
                id: DeviceId(wanted.trim().to_lowercase()),
                label: String::new(),
                paired_at: 0,
                paired_by: None,
                expires_at: None,
                connected: false,
            })
        }
        Destination::Remote(_) => Err(no_match),
    }
}

async fn all(destination: &Destination) -> Result<Vec<DeviceInfo>> {
    Ok(all_described(destination).await?.into_iter().map(|device| device.info).collect())
}

/// The paired devices: from the daemon or, if the local one is down, from the disk.
pub async fn all_described(destination: &Destination) -> Result<Vec<DescribedDevice>> {
    match (destination.connect_if_up(&[]).await?, destination) {
        (Some(mut connection), _) => {
            let answer = connection.request_json(ClientMessage::ListDevices).await?;
            match serde_json::from_slice(&answer) {
                Ok(origins::Answer::Devices { devices }) => Ok(devices),
                _ => bail!("the daemon gave no valid list of devices"),
            }
        }
        (None, Destination::Local(home)) => {
            let (_, stored) = DeviceStore::load(home)?;
            let describe = |device| DescribedDevice {
                info: access::describe(device, false),
                description: stored.description(&device.id()),
            };
            Ok(stored.paired(clock::now()).map(describe).collect())
        }
        (None, Destination::Remote(_)) => Err(Error::Closed.into()),
    }
}

async fn revoke_one(destination: &Destination, id: &DeviceId, cascade: bool) -> Result<()> {
    let request = ClientMessage::Revoke { id: id.clone(), cascade };
    let home = match destination {
        Destination::Local(home) => home,
        Destination::Remote(me) => {
            return match destination.connect(&[]).await?.request(request).await {
                // A device that revokes itself loses its channel before the answer.
                Err(Error::Closed) if me.grant.device_id == *id => Ok(()),
                answer => Ok(answer.map(drop)?),
            };
        }
    };
    let mut connection = destination.connect_if_up(&[]).await?;
    // A running daemon needs no lock. If none runs, another command may be starting one.
    let _lock = connection.is_none().then(|| lock_commands(home)).transpose()?;
    if connection.is_none() {
        connection = destination.connect_if_up(&[]).await?;
    }
    if let Some(mut connection) = connection {
        return Ok(connection.request(request).await.map(drop)?);
    }
    let lock = home.daemon_lock()?;
    lock.try_lock().context("the daemon is starting or stopping; try again")?;
    let (mut store, mut devices) = DeviceStore::load(home)?;
    devices.ensure_revoked(id, cascade, clock::now());
    store.save_revocations(&devices).context("the device is not revoked")
}
