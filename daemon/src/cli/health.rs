//! Finds problems with stored files that don't stop the daemon, but that the user should know of.

use std::time::Duration;

use transom_spec::wire::{ClientMessage, DaemonMessage, DeviceInfo};

use super::{
    destination::Destination,
    output::{device_name, warn},
};
use crate::{
    access::{self, DeviceStore},
    clock,
    home::Home,
    notify::Subscriptions,
};

/// These checks are extras, and mustn't hold up a command if the daemon doesn't answer.
const TIMEOUT: Duration = Duration::from_secs(2);

/// One finding, with the advice that goes with it.
pub struct Problem {
    pub subject: &'static str,
    pub finding: String,
    pub fix: String,
}

pub async fn problems(home: &Home) -> Vec<Problem> {
    let pushes = Subscriptions::load(home).err().map(|error| Problem {
        subject: "Pushes",
        finding: format!("no pushes are sent: {error}"),
        fix: "They resume without a restart, at the latest when each device next connects.".into(),
    });
    let unsaved = unsaved_revocations(home, listed_devices(home).await.as_deref());
    let revocations = unsaved.into_iter().map(|device| Problem {
        subject: "Devices",
        finding: format!("the revocation of {} isn't stored yet", device_name(&device)),
        fix: format!("Make {} writable before the daemon stops.", home.root().display()),
    });
    revocations.chain(pushes).collect()
}

pub async fn warn_of_problems(home: &Home) {
    for Problem { finding, fix, .. } in problems(home).await {
        warn(format_args!("{finding}. {fix}"));
    }
}

/// The paired devices according to the daemon, if it runs and answers.
pub async fn listed_devices(home: &Home) -> Option<Vec<DeviceInfo>> {
    let mut connection = Destination::Local(home.clone()).dial(&[]).await.ok()?;
    match connection.request_within(ClientMessage::ListDevices, TIMEOUT).await {
        Ok(DaemonMessage::Devices { devices }) => Some(devices),
        _ => None,
    }
}

/// The devices that are paired on disk, though the daemon no longer lists them.
pub fn unsaved_revocations(home: &Home, listed: Option<&[DeviceInfo]>) -> Vec<DeviceInfo> {
    let (Some(listed), Ok((_, stored))) = (listed, DeviceStore::load(home)) else {
        return Vec::new();
    };
    let stored = stored.paired(clock::now()).map(|it| access::describe(it, false));
    stored.filter(|device| listed.iter().all(|it| it.id != device.id)).collect()
}
