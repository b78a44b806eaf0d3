//! What people paste. Whatever is accepted must print as text that means the same.

#![no_main]

use std::{fmt::Display, str::FromStr};

use transom_pairing::PairingLink;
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
    check::<Origin>(&text);
    check::<MachineId>(&text);
});
