//! zstd streams in records: fixed bytes, round trips, and input that no daemon would send.

use bytes::Bytes;
use proptest::{collection::vec, prelude::*, test_runner::RngSeed};
use serde_json::Value;
use transom_spec::{
    limits,
    record::{BadRecord, Deflater, Effort, Message, Packed, Reassembler, ZstdEncoder},
};

fn vectors(name: &str) -> Vec<Value> {
    let all: Value = serde_json::from_str(include_str!("../vectors.json")).expect("JSON");
    all[name].as_array().expect(name).clone()
}

fn all_bytes(list: &Value) -> Vec<Vec<u8>> {
    let hexes: Vec<String> = serde_json::from_value(list.clone()).expect("strings");
    hexes.iter().map(|it| hex::decode(it).expect("hex")).collect()
}

fn join(records: impl IntoIterator<Item = Vec<u8>>) -> Result<Vec<Message>, BadRecord> {
    let mut client = Reassembler::default();
    client.accept_zstd();
    records.into_iter().filter_map(|record| client.push(record.into()).transpose()).collect()
}

fn binary(bytes: impl Into<Bytes>) -> Message {
    Message::Binary(bytes.into())
}

/// The records of one stream.
fn stream(length: u64, messages: &[Message]) -> Vec<Vec<u8>> {
    let mut encoder = ZstdEncoder::new(Effort::Quick, length).expect("memory");
    let pack = |message: &Message| encoder.pack(message.clone()).expect("memory");
    messages.iter().map(pack).flat_map(|packed| Vec::from_iter(packed.records())).collect()
}

/// Bytes that repeat themselves, as text does.
fn text() -> impl Strategy<Value = Message> {
    (vec(any::<u8>(), 1..300), 1..300usize).prop_map(|(line, times)| binary(line.repeat(times)))
}

#[test]
fn streams_match_their_vectors() {
    for vector in vectors("zstdRecords") {
        let messages = all_bytes(&vector["messages"]).into_iter().map(binary).collect();
        assert_eq!(join(all_bytes(&vector["records"])), Ok(messages), "{}", vector["what"]);
    }
    for vector in vectors("badZstdRecords") {
        let mut records = all_bytes(&vector["records"]);
        assert!(join(records.clone()).is_err(), "{}", vector["why"]);
        records.pop();
        assert!(join(records).is_ok(), "{}", vector["why"]);
    }
}

#[test]
fn a_receiver_that_did_not_ask_for_zstd_refuses_its_flags() {
    for record in [stream(1, &[binary("text")]).remove(0), vec![0x10]] {
        let flags = record[0];
        assert_eq!(Reassembler::default().push(record.into()), Err(BadRecord::UnknownFlags(flags)));
    }
}

#[test]
fn a_message_stops_at_the_cap() {
    let [most, more] = [0, 1].map(|extra| [binary(vec![7; limits::MESSAGE + extra])]);
    assert_eq!(join(stream(u64::MAX, &most)), Ok(most.into()));
    assert_eq!(join(stream(u64::MAX, &more)), Err(BadRecord::TooLarge));
}

#[test]
fn a_message_refers_to_those_before_it_and_noise_still_fits() {
    let block = |index: u32| ring::digest::digest(&ring::digest::SHA256, &index.to_be_bytes());
    let noise = binary(Vec::from_iter((0..8192).flat_map(|index| block(index).as_ref().to_vec())));
    let twice = [noise.clone(), noise];
    let records = stream(1 << 20, &twice);
    assert!(records.concat().len() < (256 << 10) + 500);
    assert_eq!(join(records), Ok(twice.into()));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn streams_survive_among_other_messages(
        reads in vec((0..1u64 << 19, any::<[bool; 2]>(), vec((text(), 0..4), 1..5)), 1..3),
    ) {
        let (mut sent, mut packed) = (Vec::new(), Vec::new());
        for (length, [is_quick, is_ended], messages) in reads {
            let effort = if is_quick { Effort::Quick } else { Effort::Thorough };
            let mut encoder = ZstdEncoder::new(effort, length)?;
            for (message, way) in messages {
                sent.push(message.clone());
                packed.push(match way {
                    0 => message.into(),
                    1 => Deflater::new(1).pack(message),
                    _ => encoder.pack(message)?,
                });
            }
            packed.extend(is_ended.then(|| encoder.end()));
        }
        prop_assert_eq!(join(packed.iter().flat_map(Packed::records)), Ok(sent));
    }

    #[test]
    fn a_damaged_stream_never_passes_the_cap(
        messages in vec(text(), 1..4),
        damage in vec(any::<(prop::sample::Index, prop::sample::Index, u8)>(), 1..4),
    ) {
        let mut records = stream(1 << 16, &messages);
        for (record, at, byte) in damage {
            *at.get_mut(record.get_mut::<Vec<u8>>(&mut records)) = byte;
        }
        for Message::Json(bytes) | Message::Binary(bytes) in join(records).unwrap_or_default() {
            prop_assert!(bytes.len() <= limits::MESSAGE);
        }
    }
}
