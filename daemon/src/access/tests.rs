//! Orders of events that no test from outside can arrange.

use std::thread;

use tempfile::TempDir;
use transom_pairing::pair::PairingInitiator;

use super::*;

/// With one paired device.
fn access() -> (Access, StaticKey, TempDir) {
    let directory = tempfile::tempdir().unwrap();
    let home = Home::at(directory.path().into()).unwrap();
    let access = Access::load(&home, MachineId([7; 16]), StaticKey::generate()).unwrap();
    let phone = StaticKey::generate();
    let (asking, body) =
        PairingInitiator::new(&link(&access, None).unwrap(), &phone, "phone").unwrap();
    asking.finish(&access.pair(&body, RelayKind::Joined).unwrap()).unwrap();
    (access, phone, directory)
}

fn link(access: &Access, maker: Option<DeviceId>) -> Result<PairingLink, Refusal> {
    match access.offer("https://relay.example.com".parse().unwrap(), maker, Outbox::default())? {
        DaemonMessage::PairingLink { url, .. } => Ok(url.parse().unwrap()),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_request_for_a_link_that_outlives_its_device_gives_none() {
    let (access, phone, _directory) = access();
    let id = phone.public().device_id();
    assert!(link(&access, Some(id.clone())).is_ok());
    access.revoke(&id, false).unwrap();
    assert_eq!(link(&access, Some(id)).err().map(|it| it.code), Some(ErrorCode::Denied));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_device_is_cut_off_while_another_write_hangs() {
    let (access, phone, _directory) = access();
    let admission = access.admit(&phone.public(), RelayKind::Joined).unwrap();
    let access = std::sync::Arc::new(access);
    let (began, has_begun) = std::sync::mpsc::channel();
    let (release, released) = std::sync::mpsc::channel::<()>();
    let writer = access.clone();
    thread::spawn(move || writer.with_store(|_| (began.send(()), released.recv())));
    has_begun.recv().unwrap();

    let revoking = thread::spawn(move || access.revoke(&phone.public().device_id(), false));
    tokio::time::timeout(limits::STALL, admission.revoked.cancelled()).await.unwrap();
    drop(release);
    assert_eq!(revoking.join().unwrap(), Ok(()));
}

#[test]
fn replays_of_many_devices_leave_room_among_a_machines_channels() {
    for devices in 1..=32 {
        let taken = devices * unconfirmed_share(devices) + limits::ANONYMOUS_CHANNELS;
        assert!(taken + 64 <= limits::CHANNELS_PER_MACHINE, "{devices}");
    }
}
