//! Checks both sides of both handshakes against the golden vectors.

use std::cell::Cell;

use serde_json::Value;
use snow::Builder;

use crate::{
    MachineIdentity, PairingLink, StaticKey,
    channel::{ChannelInitiator, DeviceStatus, FirstMessage},
    pair::{Grant, PairingInitiator, Request},
};

thread_local! {
    /// The device's and the daemon's ephemeral keys, while a vector is being checked.
    static EPHEMERALS: Cell<Option<&'static [[u8; 32]; 2]>> = const { Cell::new(None) };
}

pub fn with_fixed_ephemeral(builder: Builder<'_>, is_device: bool) -> Builder<'_> {
    match EPHEMERALS.get() {
        Some([device, _]) if is_device => builder.fixed_ephemeral_key_for_testing_only(device),
        Some([_, daemon]) => builder.fixed_ephemeral_key_for_testing_only(daemon),
        None => builder,
    }
}

struct Fixture {
    noise: Value,
    link: PairingLink,
    device: StaticKey,
    daemon: StaticKey,
}

fn vectors() -> Value {
    serde_json::from_str(include_str!("../../spec/vectors.json")).unwrap()
}

fn bytes(hex: &Value) -> Vec<u8> {
    hex::decode(hex.as_str().unwrap()).unwrap()
}

fn field<T: serde::de::DeserializeOwned>(value: &Value) -> T {
    serde_json::from_value(value.clone()).unwrap()
}

fn fixture() -> Fixture {
    let noise = vectors()["noise"].take();
    let ephemerals = ["deviceEphemeral", "daemonEphemeral"];
    let ephemerals = ephemerals.map(|name| bytes(&noise[name]).try_into().unwrap());
    EPHEMERALS.set(Some(Box::leak(Box::new(ephemerals))));
    let link = PairingLink {
        origin: "https://relay.example.com".parse().unwrap(),
        machine: MachineIdentity {
            id: field(&noise["machineId"]),
            key: field(&noise["daemonPublic"]),
        },
        secret: field(&noise["secret"]),
    };
    Fixture {
        link,
        device: field(&noise["devicePrivate"]),
        daemon: field(&noise["daemonPrivate"]),
        noise,
    }
}

#[test]
fn links() {
    for vector in vectors()["pairingLinks"].as_array().unwrap() {
        let link: PairingLink = vector["url"].as_str().unwrap().parse().unwrap();
        assert_eq!(link.origin, field(&vector["origin"]));
        assert_eq!(link.machine.id, field(&vector["machineId"]));
        assert_eq!(link.machine.key, field(&vector["daemonPublic"]));
        assert_eq!(link.secret.expose()[..], bytes(&vector["secret"]));
        assert_eq!(link.to_string(), vector["url"]);
    }
    for text in vectors()["badPairingLinks"].as_array().unwrap() {
        assert!(text.as_str().unwrap().parse::<PairingLink>().is_err(), "{text}");
    }
}

#[test]
fn pairing() {
    let Fixture { noise, link, device, daemon } = fixture();
    let vector = &noise["pairing"];
    let grant: Grant = field(&vector["grant"]);
    assert_eq!(device.public(), field(&noise["devicePublic"]));
    assert_eq!(device.public().device_id(), grant.device_id);

    let (initiator, body) =
        PairingInitiator::new(&link, &device, vector["label"].as_str().unwrap()).unwrap();
    assert_eq!(body, bytes(&vector["request"]));
    let request = Request::read(&body, link.machine.id, &daemon, &link.secret).unwrap();
    assert_eq!(request.label(), vector["label"]);
    let answer = request.grant(&grant).unwrap();
    assert_eq!(answer, bytes(&vector["answer"]));
    assert_eq!(initiator.finish(&answer), Ok(grant));
}

#[test]
fn channel() {
    let Fixture { noise, link, device, daemon } = fixture();
    let vector = &noise["channel"];
    let (initiator, first) = ChannelInitiator::new(&link.machine, &device).unwrap();
    assert_eq!(first, bytes(&vector["message1"]));
    let first_message = || FirstMessage::read(&first, link.machine.id, &daemon).unwrap();
    assert_eq!(
        first_message().answer(DeviceStatus::Revoked).unwrap().0,
        bytes(&vector["message2Revoked"])
    );
    let (second, daemon_sealer, daemon_opener) = first_message().answer(DeviceStatus::Ok).unwrap();
    assert_eq!(second, bytes(&vector["message2"]));
    let (status, device_sealer, device_opener) = initiator.finish(&second).unwrap();
    assert_eq!(status, DeviceStatus::Ok);

    for (name, mut sealer, mut opener) in
        [("fromDevice", device_sealer, daemon_opener), ("fromDaemon", daemon_sealer, device_opener)]
    {
        for record in vector[name].as_array().unwrap() {
            let frame = sealer.seal(&bytes(&record["record"])).unwrap();
            assert_eq!(frame, bytes(&record["frame"]));
            assert_eq!(opener.open(&frame).unwrap(), bytes(&record["record"]));
            assert!(opener.open(&frame).is_err(), "a replayed record was accepted");
        }
    }
}
