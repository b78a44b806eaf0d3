//! A disk that hangs at a chosen moment, which no test from outside can arrange.

use std::{
    sync::{Arc, mpsc},
    thread,
};

use transom_pairing::{RelayKind, StaticKey, pair::PairingInitiator};
use transom_spec::{MachineId, limits};

use crate::{access::Access, home::Home};

#[tokio::test(flavor = "multi_thread")]
async fn a_device_is_cut_off_while_another_write_hangs() {
    let directory = tempfile::tempdir().unwrap();
    let home = Home::at(directory.path().into()).unwrap();
    let access = Arc::new(Access::load(&home, MachineId([7; 16]), StaticKey::generate()).unwrap());
    let (origin, phone) = ("https://relay.example.com".parse().unwrap(), StaticKey::generate());
    let (link, _) = access.make_link(origin, None, None, Arc::new(drop)).unwrap();
    let link = link.parse().unwrap();
    let (initiator, body) = PairingInitiator::new(&link, &phone, "phone").unwrap();
    initiator.finish(&access.pair(&body, RelayKind::Joined).unwrap()).unwrap();
    let admission = access.admit(&phone.public(), RelayKind::Joined).unwrap();

    let (began, has_begun) = mpsc::channel();
    let (release, released) = mpsc::channel::<()>();
    let writer = access.clone();
    thread::spawn(move || writer.with_store(|_| (began.send(()), released.recv())));
    has_begun.recv().unwrap();

    let revoking = thread::spawn(move || access.revoke(&phone.public().device_id(), false));
    tokio::time::timeout(limits::STALL, admission.revoked.cancelled()).await.unwrap();
    drop(release);
    assert_eq!(revoking.join().unwrap(), Ok(()));
}
