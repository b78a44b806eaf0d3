//! Links of version 2, and the addresses of apps.
#![cfg(test)]

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use proptest::{collection::vec, prelude::*, sample::Index, test_runner::RngSeed};
use ring::digest;
use serde_json::{Value, json};
use transom_pairing::{
    AppLink, AppUrl, BadAppLink, BadAppUrl, BadLink, MachineIdentity, PairingLink, PublicKey,
    machines_in_link,
};
use transom_spec::{MachineId, limits};

const APP: &str = "https://you.example.net/Transom/";

fn vectors(name: &str) -> Vec<Value> {
    let mut all: Value = serde_json::from_str(include_str!("../../spec/vectors.json")).unwrap();
    serde_json::from_value(all[name].take()).unwrap()
}

fn as_vector(machines: &[PairingLink]) -> Value {
    let one = |PairingLink { origin, machine, secret }: &PairingLink| {
        let secret = hex::encode(secret.expose());
        json!({"origin": origin, "machineId": machine.id, "daemonPublic": machine.key, "secret": secret})
    };
    machines.iter().map(one).collect()
}

fn links() -> impl Strategy<Value = AppLink> {
    let relays = ["https://a.test", "https://b.test:8443", "http://127.0.0.1:1", "https://[::1]"];
    let part = (prop::sample::select(relays.to_vec()), any::<[u8; 32]>(), any::<[u8; 32]>());
    vec(part, 1..=limits::LINK_MACHINES).prop_map(|parts| {
        let machines = (0..).zip(parts).map(|(index, (relay, key, secret))| PairingLink {
            origin: relay.parse().unwrap(),
            machine: MachineIdentity { id: MachineId([index; 16]), key: PublicKey(key) },
            secret: secret.into(),
        });
        AppLink::new(APP.parse().unwrap(), machines.collect()).unwrap()
    })
}

fn link_of(bytes: &[u8]) -> String {
    format!("{APP}#2.{}", BASE64_URL_SAFE_NO_PAD.encode(bytes))
}

#[test]
fn links_match_their_vectors_also_as_they_are_pasted() {
    for vector in vectors("appLinks") {
        let url = vector["url"].as_str().unwrap();
        let (front, back) = url.split_at(70);
        let pasted = format!("\u{feff} <{front}\r\n  {back}>\r\n");
        for text in [url, &pasted, &url.replace('#', "?from=chat#")] {
            let link: AppLink = text.parse().unwrap();
            assert_eq!(link.to_string(), url);
            assert_eq!(link.app().to_string(), vector["app"]);
            assert_eq!(as_vector(link.machines()), vector["machines"]);
            assert_eq!(as_vector(&machines_in_link(text).unwrap()), vector["machines"]);
        }
    }
    let first_version = &vectors("pairingLinks")[0]["url"];
    let machines = machines_in_link(first_version.as_str().unwrap()).unwrap();
    assert_eq!(machines[0].to_string(), *first_version);
}

#[test]
fn a_bad_link_is_refused_with_its_cause() {
    for vector in vectors("badAppLinks") {
        let expected = match vector["cause"].as_str().unwrap() {
            "damaged" => BadLink::Damaged.into(),
            "newer" => BadLink::Newer(3).into(),
            _ => BadAppLink::Relay,
        };
        let refused = machines_in_link(vector["url"].as_str().unwrap()).unwrap_err();
        assert_eq!(refused, expected, "{}", vector["why"]);
    }
}

#[test]
fn an_address_is_read_as_people_type_it() {
    for (typed, meant) in [
        ("you.example.net/Transom", APP),
        ("\u{feff} 'HTTPS://You.Example.net:443/Transom/'\r\n", APP),
        ("you.example.net:80", "https://you.example.net:80/"),
        ("localhost:8000/my app", "http://localhost:8000/my%20app/"),
        ("https://a.test/x/index.html", "https://a.test/x/index.html"),
    ] {
        assert_eq!(typed.parse::<AppUrl>().unwrap().to_string(), meant);
    }
    assert_eq!("a.test/x/index.html".parse::<AppUrl>().unwrap().directory(), "/x/");
    for (typed, error) in [
        ("http://you.example.net", BadAppUrl::NotSecure),
        ("http://localhost.example.net", BadAppUrl::NotSecure),
        ("file:///srv/app", BadAppUrl::NotSecure),
        ("https://a.test/?", BadAppUrl::AfterPath),
        ("https://a.test/#2.secret", BadAppUrl::AfterPath),
        ("me:secret@a.test", BadAppUrl::Credentials),
        (&format!("a.test/{}", "x".repeat(256)), BadAppUrl::TooLong),
    ] {
        assert_eq!(typed.parse::<AppUrl>(), Err(error), "{typed}");
    }
    for typed in ["", "/var/www/app", "./site", "javascript:alert(1)", "two words"] {
        assert!(matches!(typed.parse::<AppUrl>(), Err(BadAppUrl::Syntax(_))), "{typed}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_link_survives_printing(link in links()) {
        let read = machines_in_link(&link.to_string()).unwrap();
        prop_assert_eq!(as_vector(&read), as_vector(link.machines()));
    }

    #[test]
    fn any_change_or_cut_is_found(link in links(), at: Index, change in 1..=255_u8) {
        let text = link.to_string();
        let mut bytes = BASE64_URL_SAFE_NO_PAD.decode(&text[APP.len() + 3..]).unwrap();
        let at = at.index(bytes.len());
        bytes[at] ^= change;
        for damaged in [&bytes[..], &bytes[..at]] {
            let refused = machines_in_link(&link_of(damaged)).unwrap_err();
            prop_assert_eq!(refused, BadLink::Damaged.into());
        }
    }

    #[test]
    fn arbitrary_parts_with_a_good_checksum_are_refused(mut bytes in vec(any::<u8>(), 0..400)) {
        bytes.extend_from_slice(&digest::digest(&digest::SHA256, &bytes).as_ref()[..4]);
        prop_assert!(machines_in_link(&link_of(&bytes)).is_err());
    }

    #[test]
    fn an_address_that_is_accepted_prints_as_itself(typed in "(https?://)?[a-c.]{1,4}[ -~]{0,12}") {
        if let Ok(url) = typed.parse::<AppUrl>() {
            prop_assert_eq!(url.to_string().parse(), Ok(url));
        }
    }
}
