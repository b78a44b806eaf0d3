//! Links, the rules of pairing, the device list and stored files.
#![cfg(test)]

use std::{fs, os::unix::fs::PermissionsExt};

use proptest::{collection::vec, prelude::*, test_runner::RngSeed};
use transom_pairing::{
    BadLink, Device, Devices, HandshakeError, MachineIdentity, PairingLink, PendingPairings,
    RelayKind, Secret, StaticKey,
    channel::{ChannelInitiator, DeviceStatus, FirstMessage},
    pair::PairingInitiator,
};
use transom_spec::{MachineId, wire::DeviceId};
use transom_store::{self as store, StoreError};

const NOW: u64 = 1_000_000;

struct Desk {
    key: StaticKey,
    machine: MachineIdentity,
    pending: PendingPairings<()>,
}

impl Desk {
    fn new() -> Self {
        let key = StaticKey::generate();
        let machine = MachineIdentity { id: MachineId([7; 16]), key: key.public() };
        Self { key, machine, pending: PendingPairings::default() }
    }

    fn link(&mut self, made_by: Option<DeviceId>) -> PairingLink {
        let (secret, _) = self.pending.make(made_by, (), NOW);
        PairingLink { origin: "https://relay.test".parse().unwrap(), machine: self.machine, secret }
    }

    fn admits(&mut self, link: &PairingLink, device: &StaticKey, now: u64) -> bool {
        let (_, body) = PairingInitiator::new(link, device, "phone").unwrap();
        self.pending.redeem(&body, self.machine.id, &self.key, now).is_some()
    }
}

fn add(devices: &mut Devices, by: Option<&Device>, relay: RelayKind) -> Device {
    let device = Device::new(StaticKey::generate().public(), "x", by.map(Device::id), relay, NOW);
    devices.add(device.clone());
    device
}

#[test]
fn a_link_as_people_paste_it_is_the_same_link() {
    let clean = Desk::new().link(None).to_string();
    let (front, back) = clean.split_at(60);
    let shouted = clean.replace("https://relay.test/pair", "HTTPS://Relay.Test/Pair/");
    let (wrapped, quoted) = (format!("{front}\r\n  {back}"), format!("<{clean}>"));
    for text in [format!("\u{feff} {clean}\r\n"), wrapped, quoted, shouted] {
        assert_eq!(text.parse::<PairingLink>().unwrap().to_string(), clean);
    }
    let error = |text: &str| text.parse::<PairingLink>().unwrap_err();
    assert_eq!(error(front), BadLink::Damaged);
    assert_eq!(error(&clean.replace("#1.", "#2.")), BadLink::Newer(2));
    assert_eq!(error(&clean.replace("/pair", "/join")), BadLink::NotPairing);
}

#[test]
fn a_link_lasts_five_minutes_and_a_wrong_secret_spends_nothing() {
    let (mut desk, phone) = (Desk::new(), StaticKey::generate());
    let link = desk.link(None);
    let guessed = PairingLink { secret: Secret::generate(), ..link.clone() };
    assert!(!desk.admits(&guessed, &StaticKey::generate(), NOW));
    assert!(desk.admits(&link, &phone, NOW + 299));
    assert!(!desk.admits(&link, &phone, NOW + 300));
}

#[test]
fn revoking_voids_the_links_that_a_device_made() {
    let (mut desk, thief) = (Desk::new(), StaticKey::generate().public().device_id());
    let (stolen, own) = (desk.link(Some(thief.clone())), desk.link(None));
    desk.pending.void_for(&thief);
    assert!(!desk.admits(&stolen, &StaticKey::generate(), NOW));
    assert!(desk.admits(&own, &StaticKey::generate(), NOW));
}

#[test]
fn a_version_mismatch_names_the_side_to_upgrade() {
    let (desk, phone) = (Desk::new(), StaticKey::generate());
    let finish =
        |answer| ChannelInitiator::new(&desk.machine, &phone).unwrap().0.finish(answer).err();
    assert_eq!(finish(&[2]), Some(HandshakeError::PeerNewer));
    assert_eq!(finish(&[0]), Some(HandshakeError::PeerOlder));
}

#[test]
fn a_handshake_is_bound_to_its_machine() {
    let desk = Desk::new();
    let (_, first) = ChannelInitiator::new(&desk.machine, &StaticKey::generate()).unwrap();
    assert!(FirstMessage::read(&first, desk.machine.id, &desk.key).is_ok());
    assert!(FirstMessage::read(&first, MachineId([8; 16]), &desk.key).is_err());
}

#[test]
fn a_pairing_through_the_embedded_relay_works_only_there_for_twelve_hours() {
    let mut devices = Devices::default();
    let key = add(&mut devices, None, RelayKind::Embedded).key;
    assert_eq!(devices.status(&key, RelayKind::Embedded, NOW + 43_199), DeviceStatus::Ok);
    assert_eq!(devices.status(&key, RelayKind::Embedded, NOW + 43_200), DeviceStatus::Expired);
    assert_eq!(devices.status(&key, RelayKind::Joined, NOW), DeviceStatus::Expired);
}

#[test]
fn a_cascade_reaches_past_devices_that_were_already_revoked() {
    let mut devices = Devices::default();
    let parent = add(&mut devices, None, RelayKind::Joined);
    let child = add(&mut devices, Some(&parent), RelayKind::Joined);
    let grandchild = add(&mut devices, Some(&child), RelayKind::Joined);
    let other = add(&mut devices, None, RelayKind::Joined);
    assert_eq!(devices.revoke(&child.id(), false, NOW), [child.id()]);
    assert_eq!(devices.revoke(&parent.id(), true, NOW), [parent.id(), grandchild.id()]);
    assert_eq!(devices.status(&grandchild.key, RelayKind::Joined, NOW), DeviceStatus::Revoked);
    assert_eq!(devices.paired(NOW).collect::<Vec<_>>(), [&other]);
}

#[test]
fn stored_files_are_private_and_bad_ones_are_reported() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("devices.json");
    let load = || store::load::<Devices>(&path);
    assert!(load().unwrap().is_none());

    let mut devices = Devices::default();
    add(&mut devices, None, RelayKind::Joined);
    store::save(&path, &devices).unwrap();
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o600);
    let saved = fs::read_to_string(&path).unwrap();
    fs::write(&path, format!("\u{feff}{}", saved.replace('\n', "\r\n"))).unwrap();
    assert_eq!(load().unwrap(), Some(devices));

    fs::write(&path, &saved[..40]).unwrap();
    assert!(matches!(load(), Err(StoreError::Damaged { .. })));
    fs::write(&path, r#"{"version": 2}"#).unwrap();
    assert!(matches!(load(), Err(StoreError::Newer { found: 2, .. })));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn only_the_first_device_uses_a_link_and_only_until_it_is_revoked(
        steps in vec((0..3_usize, prop::bool::weighted(0.25)), 1..10),
    ) {
        let mut desk = Desk::new();
        let link = desk.link(None);
        let phones = [(); 3].map(|()| StaticKey::generate());
        let (mut owner, mut void) = (None, false);
        for (phone, revoke) in steps {
            if revoke {
                desk.pending.void_for(&phones[phone].public().device_id());
                void |= owner == Some(phone);
            } else {
                let expected = !void && *owner.get_or_insert(phone) == phone;
                prop_assert_eq!(desk.admits(&link, &phones[phone], NOW), expected);
            }
        }
    }

    #[test]
    fn arbitrary_input_opens_nothing(bytes in vec(any::<u8>(), 0..200), text in ".{0,150}") {
        let mut desk = Desk::new();
        desk.link(None);
        let body = [&[1], &bytes[..]].concat();
        prop_assert!(desk.pending.redeem(&body, desk.machine.id, &desk.key, NOW).is_none());
        prop_assert!(FirstMessage::read(&body, desk.machine.id, &desk.key).is_err());
        let link = format!("https://relay.test/pair#1.{text}");
        prop_assert!(link.parse::<PairingLink>().is_err());
    }
}
