//! Pairing, admission and revocation, with no I/O and on a given clock.

use transom_pairing::{
    Device, Devices, PairingLink,
    RelayKind::{self, Embedded, Joined},
    StaticKey,
    channel::DeviceStatus,
    pair::PairingInitiator,
};
use transom_spec::{
    MachineId, limits,
    wire::{DeviceId, ErrorCode},
};

use crate::access::policy::{PairingPlan, Policy, unstored_revocations};

/// A policy, and the time that it is told.
struct Desk {
    policy: Policy<()>,
    now: u64,
}

impl Desk {
    fn new() -> Self {
        let policy = Policy::new(MachineId([7; 16]), StaticKey::generate(), Devices::default());
        Self { policy, now: 1000 }
    }

    fn try_link(&mut self, made_by: Option<&StaticKey>) -> Result<PairingLink, ErrorCode> {
        let origin = "https://relay.example.com".parse().unwrap();
        let made = self.policy.make_link(origin, None, made_by.map(id), (), self.now);
        made.map(|(link, _)| link).map_err(|refusal| refusal.code)
    }

    fn link(&mut self, made_by: Option<&StaticKey>) -> PairingLink {
        self.try_link(made_by).unwrap()
    }

    /// The first step of a new device's pairing: its request, itself, and the list to store.
    fn plan(&mut self, link: &PairingLink, key: &StaticKey) -> (Vec<u8>, Device, Devices) {
        let body = request(link, key);
        match self.policy.plan_pairing(&body, Joined, self.now) {
            Some(PairingPlan::Add { device, list }) => (body, device, list),
            _ => panic!("it is not taken for a new device"),
        }
    }

    /// Both steps, as if the list was stored in between. True if the device is then paired.
    fn pair_through(&mut self, relay: RelayKind, link: &PairingLink, key: &StaticKey) -> bool {
        let body = request(link, key);
        match self.policy.plan_pairing(&body, relay, self.now) {
            Some(PairingPlan::Add { device, .. }) => {
                self.policy.commit_pairing(&body, device, self.now)
            }
            plan => plan.is_some(),
        }
    }

    fn pair(&mut self, link: &PairingLink, key: &StaticKey) -> bool {
        self.pair_through(Joined, link, key)
    }

    fn new_device(&mut self, paired_by: Option<&StaticKey>) -> StaticKey {
        let (link, key) = (self.link(paired_by), StaticKey::generate());
        assert!(self.pair(&link, &key));
        key
    }

    fn status(&mut self, key: &StaticKey, relay: RelayKind) -> DeviceStatus {
        self.policy.admit(&key.public(), relay, self.now).err().unwrap_or(DeviceStatus::Ok)
    }

    fn revoke(&mut self, key: &StaticKey, cascade: bool) -> Vec<DeviceId> {
        self.policy.revoke(&id(key), cascade, self.now).unwrap()
    }
}

fn id(key: &StaticKey) -> DeviceId {
    key.public().device_id()
}

fn request(link: &PairingLink, key: &StaticKey) -> Vec<u8> {
    PairingInitiator::new(link, key, "phone").unwrap().1
}

#[test]
fn a_link_pairs_one_device_which_may_repeat_its_request_until_the_link_expires() {
    let (mut desk, phone, other) = (Desk::new(), StaticKey::generate(), StaticKey::generate());
    let link = desk.link(None);
    assert_eq!(desk.status(&phone, Joined), DeviceStatus::Unknown);
    assert!(desk.pair(&link, &phone));
    assert_eq!(desk.status(&phone, Joined), DeviceStatus::Ok);
    assert!(!desk.pair(&link, &other));

    desk.now += limits::PAIRING_LINK_LIFETIME.as_secs() - 1;
    assert!(desk.pair(&link, &phone));
    desk.now += 1;
    assert!(!desk.pair(&link, &phone));
}

#[test]
fn a_pairing_that_was_not_stored_admits_nobody_and_leaves_its_link_unspent() {
    let (mut desk, phone) = (Desk::new(), StaticKey::generate());
    let link = desk.link(None);
    let (_, _, list) = desk.plan(&link, &phone);
    assert_eq!(list.status(&phone.public(), Joined, desk.now), DeviceStatus::Ok);
    assert_eq!(desk.status(&phone, Joined), DeviceStatus::Unknown);
    assert!(desk.pair(&link, &StaticKey::generate()));
}

#[test]
fn a_pairing_fails_if_the_maker_of_its_link_is_revoked_while_it_is_being_stored() {
    let (mut desk, tablet) = (Desk::new(), StaticKey::generate());
    let phone = desk.new_device(None);
    let link = desk.link(Some(&phone));
    let (body, device, _) = desk.plan(&link, &tablet);
    desk.revoke(&phone, false);
    assert!(!desk.policy.commit_pairing(&body, device, desk.now));
    assert_eq!(desk.status(&tablet, Joined), DeviceStatus::Unknown);
}

#[test]
fn a_revoked_device_gets_no_link_and_cannot_reuse_its_own() {
    let (mut desk, phone) = (Desk::new(), StaticKey::generate());
    let link = desk.link(None);
    assert!(desk.pair(&link, &phone) && desk.try_link(Some(&phone)).is_ok());
    desk.revoke(&phone, false);
    assert_eq!(desk.try_link(Some(&phone)).err(), Some(ErrorCode::Denied));
    assert!(!desk.pair(&link, &phone));
    assert_eq!(desk.status(&phone, Joined), DeviceStatus::Revoked);
}

#[test]
fn a_cascade_closes_the_channels_of_all_descendants_and_no_others() {
    let mut desk = Desk::new();
    let (phone, unrelated) = (desk.new_device(None), desk.new_device(None));
    let child = desk.new_device(Some(&phone));
    let grandchild = desk.new_device(Some(&child));
    let channels = [&phone, &child, &grandchild, &unrelated]
        .map(|key| desk.policy.admit(&key.public(), Joined, desk.now).unwrap());
    let closed = || channels.each_ref().map(|channel| channel.revoked.is_cancelled());

    assert_eq!(desk.revoke(&phone, false), [id(&phone)]);
    assert_eq!(closed(), [true, false, false, false]);
    assert_eq!(desk.revoke(&phone, true), [id(&child), id(&grandchild)]);
    assert_eq!(closed(), [true, true, true, false]);
}

#[test]
fn pairing_again_with_its_own_link_does_not_hide_a_device_from_a_cascade() {
    let mut desk = Desk::new();
    let phone = desk.new_device(None);
    let child = desk.new_device(Some(&phone));
    let own_link = desk.link(Some(&child));
    assert!(desk.pair(&own_link, &child));
    assert_eq!(desk.revoke(&phone, true), [id(&phone), id(&child)]);
}

#[test]
fn a_pairing_through_the_embedded_relay_works_only_there_and_expires() {
    let (mut desk, browser) = (Desk::new(), StaticKey::generate());
    let link = desk.link(None);
    assert!(desk.pair_through(Embedded, &link, &browser));
    let end = desk.now + limits::LOOPBACK_PAIRING_LIFETIME.as_secs();
    let admission = desk.policy.admit(&browser.public(), Embedded, end - 1).unwrap();
    assert_eq!(admission.expires_at, Some(end));
    assert_eq!(desk.status(&browser, Joined), DeviceStatus::Expired);
    desk.now = end;
    assert_eq!(desk.status(&browser, Embedded), DeviceStatus::Expired);
}

#[test]
fn a_label_changes_only_once_it_is_stored_and_undoes_no_revocation_made_meanwhile() {
    let mut desk = Desk::new();
    let (phone, tablet) = (desk.new_device(None), desk.new_device(None));
    let list = desk.policy.plan_rename(&id(&phone), "mine", desk.now).unwrap();
    assert_eq!(list.all().next().unwrap().label, "mine");
    assert_eq!(desk.policy.paired(desk.now)[0].info.label, "phone");

    desk.revoke(&tablet, false);
    desk.policy.commit_rename(&id(&phone), "mine", desk.now).unwrap();
    let labels = desk.policy.paired(desk.now).into_iter().map(|device| device.info.label);
    assert_eq!(labels.collect::<Vec<_>>(), ["mine"]);
}

#[test]
fn only_revocations_that_the_stored_list_lacks_are_still_to_be_stored() {
    let mut desk = Desk::new();
    let [earlier, later, _kept] = [(); 3].map(|()| desk.new_device(None));
    desk.revoke(&earlier, false);
    let stored = desk.policy.list().clone();
    desk.revoke(&later, false);
    assert_eq!(unstored_revocations(&stored, desk.policy.list(), desk.now), [id(&later)]);
}

#[test]
fn a_device_is_connected_from_its_first_channel_until_its_last_one_closes() {
    let mut desk = Desk::new();
    let phone = desk.new_device(None);
    assert_eq!(desk.status(&phone, Joined), DeviceStatus::Ok);
    let after = |change| {
        let has_changed = desk.policy.count_channel(&id(&phone), change);
        (has_changed, desk.policy.paired(desk.now)[0].info.connected)
    };
    assert_eq!(
        [1, 1, -1, -1].map(after),
        [(true, true), (false, true), (false, true), (true, false)]
    );
}
