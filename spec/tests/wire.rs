//! The wire's codecs against fixed bytes, round trips and arbitrary input.
#![cfg(test)]

use std::{collections::BTreeSet, fmt::Debug};

use bytes::Bytes;
use proptest::{collection::vec, option, prelude::*, test_runner::RngSeed};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use transom_spec::{
    Size, limits,
    record::{BadRecord, Deflater, MAX_PAYLOAD, Message, Packed, Reassembler},
    start::{self, Answer, BadStart, Start},
    wire::{
        ClientMessage, DaemonMessage, Envelope, ErrorCode, Frame, ReqId, agents,
        awake::AwakeReport, conversation::Batch, forward, lists, names, origins, review, search,
        send, terminal, upload, write,
    },
};

fn vector(name: &str) -> Value {
    serde_json::from_str::<Value>(include_str!("../vectors.json")).unwrap()[name].take()
}

fn vectors(name: &str) -> Vec<Value> {
    serde_json::from_value(vector(name)).unwrap()
}

fn bytes(hex: &Value) -> Bytes {
    hex::decode(hex.as_str().unwrap()).unwrap().into()
}

fn join(records: impl IntoIterator<Item = Bytes>) -> Result<Vec<Message>, BadRecord> {
    let mut reassembler = Reassembler::default();
    records.into_iter().filter_map(|record| reassembler.push(record).transpose()).collect()
}

fn rejoin(packed: &Packed) -> Result<Vec<Message>, BadRecord> {
    join(packed.records().map(Bytes::from))
}

fn check_messages<M: Serialize + DeserializeOwned + Debug>(name: &str) {
    let mut covered = BTreeSet::new();
    for literal in vectors(name) {
        let decoded = Envelope::<M>::decode(literal.to_string().as_bytes()).unwrap();
        assert_eq!(serde_json::from_slice::<Value>(&decoded.encode()).unwrap(), literal);
        covered.insert(literal["type"].as_str().unwrap().to_owned());
    }
    // The error for an unknown type is the one place where serde lists the known ones.
    let error = serde_json::from_value::<M>(json!({"type": "?"})).unwrap_err().to_string();
    let known = error.split('`').skip(3).step_by(2).map(str::to_owned).collect();
    assert_eq!(covered, known);
}

fn check_values<T: Serialize + DeserializeOwned>(name: &str) {
    for literal in vectors(name) {
        let value: T = serde_json::from_value(literal.clone()).unwrap();
        assert_eq!(serde_json::to_value(value).unwrap(), literal);
    }
}

#[test]
fn every_message_has_a_vector_that_survives_decoding() {
    check_messages::<ClientMessage>("clientMessages");
    check_messages::<DaemonMessage>("daemonMessages");
    check_messages::<send::Request>("sendRequests");
    check_messages::<send::Answer>("sendAnswers");
    check_messages::<agents::Request>("agentsRequests");
    check_messages::<agents::Answer>("agentsAnswers");
    check_messages::<terminal::Request>("terminalRequests");
    check_messages::<terminal::Answer>("terminalAnswers");
    check_messages::<names::Request>("namesRequests");
    check_messages::<names::Answer>("namesAnswers");
    check_messages::<search::Request>("searchRequests");
    check_messages::<search::Answer>("searchAnswers");
    check_messages::<search::Event>("searchEvents");
    check_messages::<origins::Request>("originsRequests");
    check_messages::<origins::Answer>("originsAnswers");
    check_messages::<review::Request>("reviewRequests");
    check_messages::<review::Answer>("reviewAnswers");
    check_messages::<write::Request>("writeRequests");
    check_messages::<write::Answer>("writeAnswers");
    check_messages::<forward::Request>("forwardRequests");
    check_messages::<forward::Answer>("forwardAnswers");
    check_messages::<upload::Request>("uploadRequests");
    check_messages::<upload::Answer>("uploadAnswers");
    check_messages::<lists::Request>("listsRequests");
    check_messages::<lists::Event>("listsEvents");
    check_values::<review::Entry>("comparedFiles");
    check_values::<review::FileDiff>("fileDiffs");
    check_values::<Batch>("conversationBatches");
    check_values::<AwakeReport>("awakeReports");
}

#[test]
fn changes_to_lists_and_previews_match_their_vectors() {
    for case in vectors("listChanges") {
        let [old, new]: [Vec<lists::Entry>; 2] =
            ["old", "new"].map(|it| serde_json::from_value(case[it].clone()).unwrap());
        let changes = lists::ListChanges::between(&old, &new);
        assert_eq!((json!(changes), changes.apply(&old)), (case["changes"].clone(), new));
    }
    for case in vectors("previewChanges") {
        let [old, new]: [Vec<String>; 2] =
            ["old", "new"].map(|it| serde_json::from_value(case[it].clone()).unwrap());
        let change = lists::PreviewChange::between(Default::default(), &old, &new);
        assert_eq!((json!(change.lines), change.apply(&old)), (case["lines"].clone(), new));
    }
}

#[test]
fn a_request_of_a_capability_is_known_by_its_type_alone() {
    let check = |list: &str, has_type_of: fn(&[u8]) -> bool| {
        let is_one = |it: &Value| has_type_of(json!({"type": it["type"]}).to_string().as_bytes());
        assert!(vectors(list).iter().all(is_one), "{list}");
        assert!(!vectors("clientMessages").iter().any(is_one), "{list}");
    };
    check("agentsRequests", agents::Request::has_type_of);
    check("listsRequests", lists::Request::has_type_of);
    check("namesRequests", names::Request::has_type_of);
    check("originsRequests", origins::Request::has_type_of);
    check("reviewRequests", review::Request::has_type_of);
    check("searchRequests", search::Request::has_type_of);
    check("sendRequests", send::Request::has_type_of);
    check("terminalRequests", terminal::Request::has_type_of);
    check("uploadRequests", upload::Request::has_type_of);
    check("writeRequests", write::Request::has_type_of);
    check("forwardRequests", forward::Request::has_type_of);
    assert!(send::Request::has_type_of(br#"{"type": "send", "parts": 7}"#));
}

#[test]
fn a_bad_message_keeps_its_request_id_and_unknown_fields_pass() {
    let decode = |json: &str| Envelope::<ClientMessage>::decode(json.as_bytes());
    for json in [
        r#"{"type":"dance","reqId":7}"#,
        r#"{"type":"read","path":5,"reqId":7}"#,
        r#"{"type":"read","path":"half an emoji \ud83d","reqId":7}"#,
    ] {
        let refusal = decode(json).unwrap_err();
        assert_eq!(refusal.message.code, ErrorCode::BadMessage);
        assert_eq!(refusal.req_id, Some(ReqId::Number(7)));
    }
    assert_eq!(decode(r#"{"type":"list","later":[1]}"#), Ok(ClientMessage::List.into()));
    assert!(decode(&format!(r#"{{"type":"list","deep":{}"#, "[".repeat(500_000))).is_err());
}

#[test]
fn frames_match_their_vectors() {
    let decode = |vector: &Value| match vector["from"].as_str() {
        Some("client") => Frame::decode_from_client(bytes(&vector["bytes"])),
        _ => Frame::decode_from_daemon(bytes(&vector["bytes"])),
    };
    for vector in vectors("frames") {
        let frame = decode(&vector).unwrap();
        assert_eq!(vector["type"], frame.kind as u8);
        assert_eq!(vector["ref"], frame.r#ref.0);
        assert_eq!(frame.payload, bytes(&vector["payload"]));
        assert_eq!(frame.encode(), bytes(&vector["bytes"]));
    }
    for vector in vectors("badFrames") {
        assert!(decode(&vector).is_err(), "{vector}");
    }
}

#[test]
fn records_match_their_vectors() {
    let joined = |vector: &Value| join(vector["records"].as_array().unwrap().iter().map(bytes));
    for vector in vectors("records") {
        let kind = if vector["binary"] == true { Message::Binary } else { Message::Json };
        assert_eq!(joined(&vector), Ok(vec![kind(bytes(&vector["message"]))]));
    }
    for vector in vectors("badRecords") {
        assert!(joined(&vector).is_err(), "{vector}");
    }
}

#[test]
fn a_message_stops_at_the_cap_deflated_or_not() {
    let message = |length| Message::Binary(vec![7; length].into());
    for pack in [Packed::from, |message| Deflater::new(1).pack(message)] {
        assert_eq!(rejoin(&pack(message(limits::MESSAGE))), Ok(vec![message(limits::MESSAGE)]));
        assert_eq!(rejoin(&pack(message(limits::MESSAGE + 1))), Err(BadRecord::TooLarge));
    }
}

#[test]
fn start_matches_its_vector() {
    let vector = vector("start");
    let start = Start {
        device: 2049,
        inode: 131_074,
        runtime: 7200,
        command: b"ls".into(),
        arguments: vec![b"-l".into(), Vec::new()],
        name: Some("demo".into()),
        size: Some(Size::default()),
        environment: Some(vec![b"A=1".into(), b"B=2".into()]),
    };
    assert_eq!(start.encode().unwrap(), bytes(&vector["bytes"]));
    assert_eq!(Start::decode(&bytes(&vector["bytes"])[4..]), Ok(start));
    let answers: Vec<Answer> = serde_json::from_value(vector["answers"].clone()).unwrap();
    assert_eq!(json!(answers), vector["answers"]);
}

#[test]
fn start_holds_each_limit_exactly() {
    let with = |runtime, command: usize, count: usize, each: usize| {
        let (command, arguments) = (vec![b'c'; command], vec![vec![b'a'; each]; count]);
        Start { runtime, command, arguments, ..Start::default() }.check()
    };
    assert_eq!(with(2_592_000, 4096, 4096, 128), Ok(()));
    assert_eq!(with(0, 1, 8, 65_536), Ok(()));
    assert_eq!(with(2_592_001, 1, 0, 0), Err(BadStart::Runtime));
    assert_eq!(with(0, 0, 0, 0), Err(BadStart::NoCommand));
    assert_eq!(with(0, 4097, 0, 0), Err(BadStart::Command));
    assert_eq!(with(0, 1, 4097, 0), Err(BadStart::ArgumentCount));
    assert_eq!(with(0, 1, 1, 65_537), Err(BadStart::Argument));
    assert_eq!(with(0, 1, 9, 58_255), Err(BadStart::ArgumentsTotal));
}

#[test]
fn an_encoded_argument_has_one_spelling() {
    assert_eq!(start::decode_argument(b"abHM"), Ok(b"ls".into()));
    assert_eq!(start::decode_argument(b"a"), Ok(Vec::new()));
    for text in ["", "bHM", "abHM=", "abHN", "ab", "a+/8", "abHM\n"] {
        assert_eq!(start::decode_argument(text.as_bytes()), Err(BadStart::Encoding), "{text}");
    }
    assert_eq!(start::decode_argument(b"aAA"), Err(BadStart::Nul));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_preview_survives_its_change(old in vec("[a-d]", 0..8), new in vec("[a-e]", 0..8)) {
        let change = lists::PreviewChange::between(Default::default(), &old, &new);
        prop_assert_eq!(change.apply(&old), new);
    }

    #[test]
    fn messages_survive_records(
        unit in vec(any::<u8>(), 1..200),
        length in prop_oneof![0..300_usize, MAX_PAYLOAD - 2..MAX_PAYLOAD + 2, 0..3 * MAX_PAYLOAD],
        deflate: bool,
    ) {
        let content = Bytes::from(unit.repeat(length / unit.len() + 1)).slice(..length);
        let message = Message::Binary(content);
        let packed =
            if deflate { Deflater::new(6).pack(message.clone()) } else { message.clone().into() };
        prop_assert!(packed.records().all(|record| record.len() + 16 <= limits::RECORD));
        prop_assert_eq!(rejoin(&packed), Ok(vec![message]));
    }

    #[test]
    fn start_survives_encoding(
        (device, inode) in any::<(u64, u64)>(),
        command in vec(1..=255_u8, 1..20),
        arguments in vec(vec(1..=255_u8, 0..20), 0..5),
        name in option::of(".{0,8}"),
        environment in option::of(vec(vec(1..=255_u8, 1..20), 0..5)),
    ) {
        let start = Start { device, inode, command, arguments, name, environment, ..Start::default() };
        prop_assert_eq!(Start::decode(&start.encode().unwrap()[4..]), Ok(start));
    }

    #[test]
    fn whatever_is_accepted_is_well_formed(first in 0..9_u8, rest in vec(0..4_u8, 0..80)) {
        let input = Bytes::from([&[first], &rest[..]].concat());
        if let Ok(frame) = Frame::decode_from_daemon(input.clone()) {
            prop_assert_eq!(frame.encode(), &input);
        }
        if let Ok(start) = Start::decode(&input) {
            prop_assert!(start.encode().is_ok());
        }
        prop_assert!(join([input.clone()]).is_err() || first < 8);
        prop_assert!(Envelope::<ClientMessage>::decode(&input).is_err());
    }
}

#[test]
fn no_capability_is_named_twice() {
    for names in [transom_spec::wire::caps::OF_CLIENT, transom_spec::wire::caps::OF_DAEMON] {
        assert!(names.is_sorted_by(|earlier, later| earlier < later), "{names:?}");
    }
}
