//! What people paste. Whatever is accepted must print as text that means the same.

#![no_main]

use std::{fmt::Display, str::FromStr};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use transom_pairing::{AppLink, AppUrl, PairingLink};
use transom_spec::{MachineId, Origin, relay::JoinLink};

fn check<T: FromStr + Display>(text: &str) {
    if let Ok(printed) = text.parse().map(|parsed: T| parsed.to_string()) {
        assert_eq!(printed.parse().ok().map(|again: T| again.to_string()), Some(printed));
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let text = String::from_utf8_lossy(input);
    check::<JoinLink>(&text);
    check::<PairingLink>(&text);
    check::<AppLink>(&text);
    check::<AppUrl>(&text);
    check::<Origin>(&text);
    check::<MachineId>(&text);
    // A mutation rarely keeps a link's checksum right, so the input is also tried as its parts.
    let hash = ring::digest::digest(&ring::digest::SHA256, input);
    let encoded = BASE64_URL_SAFE_NO_PAD.encode([input, &hash.as_ref()[..4]].concat());
    check::<AppLink>(&format!("https://app.test/#2.{encoded}"));
});
