//! The fuzz targets' seeds, shuffled, damaged, and with extreme numbers.

use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
};
use serde_json::{Value, from_str};

use super::{packet, requests};
use crate::protocol::{Launch, Launched, Reply, Request};

const REQUESTS: &str = include_str!("requests.jsonl");
const OTHERS: &str = include_str!("others.jsonl");
const EXTREMES: &[u64] = &[0, 1, 2, 7, 501, u16::MAX as u64, u32::MAX as u64, u64::MAX];
const OUTPUT: &[&str] = &["text", "\r\x0b", "漢字", "\x1b[?1049h", "\x1b[2J", "\x1b[99C", "\x1b["];

fn examples() -> impl Iterator<Item = &'static str> {
    REQUESTS.lines().chain(OTHERS.lines())
}

fn packet_of(json: &str) -> Vec<u8> {
    [&(json.len() as u32).to_be_bytes(), json.as_bytes(), b"bytes"].concat()
}

fn replace_numbers(value: &mut Value, numbers: &mut impl Iterator<Item = Option<u64>>) {
    match value {
        Value::Number(old) => *old = numbers.next().flatten().map_or(old.clone(), Into::into),
        Value::Array(items) => items.iter_mut().for_each(|it| replace_numbers(it, numbers)),
        Value::Object(fields) => fields.values_mut().for_each(|it| replace_numbers(it, numbers)),
        _ => {}
    }
}

fn request_line() -> impl Strategy<Value = String> {
    let numbers = vec(prop::option::of(select(EXTREMES)), 6);
    (select(Vec::from_iter(REQUESTS.lines())), numbers, vec(select(OUTPUT), 0..40)).prop_map(
        |(example, numbers, output)| {
            let mut request: Value = from_str(example).unwrap();
            replace_numbers(&mut request, &mut numbers.into_iter());
            format!("{request}\t{}\n", output.concat())
        },
    )
}

#[test]
fn every_seed_is_a_message() {
    for json in REQUESTS.lines() {
        assert_ne!(from_str::<Request>(json).unwrap(), Request::Unknown);
    }
    for json in OTHERS.lines() {
        let is_reply = from_str::<Reply>(json).is_ok_and(|reply| reply != Reply::Unknown);
        let is_launch = from_str::<Launch>(json).is_ok() || from_str::<Launched>(json).is_ok();
        assert!(is_reply || is_launch, "{json}");
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_damaged_packet_is_decoded_or_refused(
        json in select(Vec::from_iter(examples())),
        damage in vec(any::<(Index, u8)>(), 0..3),
        cut in any::<Index>(),
    ) {
        let mut bytes = packet_of(json);
        for (at, byte) in damage {
            *at.get_mut(&mut bytes) = byte;
        }
        packet(&bytes);
        packet(&bytes[..cut.index(bytes.len())]);
    }

    #[test]
    fn no_requests_break_a_terminal(lines in vec(request_line(), 0..16)) {
        requests(lines.concat().as_bytes());
    }
}
