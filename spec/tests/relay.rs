//! The relay protocol's codecs: fixed bytes, round trips and arbitrary input.

#![allow(clippy::unwrap_used)]

use proptest::{collection::vec, prelude::*, test_runner::RngSeed};
use serde_json::Value;
use transom_spec::relay::{handshake::*, *};

fn vector(name: &str) -> Value {
    serde_json::from_str::<Value>(include_str!("../vectors.json")).unwrap()["relay"][name].take()
}

fn text(name: &str) -> String {
    vector(name).as_str().unwrap().to_owned()
}

fn bytes<T: TryFrom<Vec<u8>, Error: std::fmt::Debug>>(name: &str) -> T {
    hex::decode(text(name)).unwrap().try_into().unwrap()
}

fn link() -> JoinLink {
    text("joinLink").parse().unwrap()
}

fn challenge_to(hello: &[u8]) -> Result<Challenge, Refusal> {
    let key = SigningKey::from_seed(&bytes("identitySeed"));
    Challenge::new(hello, bytes("relayNonce"), Instance(bytes("instance")), &text("release"), &key)
}

fn check(challenge: &[u8]) -> Result<Challenged, Failure> {
    Hello::new(bytes("daemonNonce")).check(challenge, &link().identity)
}

fn judge(proof: &[u8]) -> Result<Admitted, Refusal> {
    challenge_to(&bytes::<Vec<u8>>("hello")).unwrap().judge(proof, &link().token)
}

#[test]
fn the_join_link_matches_its_vector() {
    let expected = JoinLink {
        origin: text("origin").parse().unwrap(),
        quic_port: vector("quicPort").as_u64().unwrap() as u16,
        identity: Identity(bytes("identity")),
        token: Token::new(bytes("token")),
    };
    assert_eq!(link(), expected);
    assert_eq!(serde_json::to_value(&expected).unwrap(), vector("joinLink"));
    assert_eq!(format!("{expected:?}"), "JoinLink(https://relay.test:8443, QUIC port 8443)");
}

#[test]
fn repeats_and_first_frames_match_their_vectors() {
    let number = |name| vector(name).as_u64().unwrap();
    let repeat = Repeat { offset: number("repeatOffset"), bytes: bytes("repeatBytes") };
    let (stream, on_uplink) = (number("repeatStream"), bytes::<Vec<u8>>("repeatOnUplink"));
    assert_eq!(repeat.encode(), bytes::<Vec<u8>>("repeat"));
    assert_eq!(repeat.encode_for(stream), on_uplink);
    assert_eq!(Repeat::decode_with_stream(&on_uplink), Some((stream, repeat)));
    for bad in [&[0; 8][..], &[0; 9 + REPEAT_BYTES], &[0xff; 9]] {
        assert_eq!(Repeat::decode(bad), None);
    }

    assert_eq!(encode_first_frame(&bytes::<Vec<u8>>("firstFrame")), text("firstFrameWord"));
    assert_eq!(decode_first_frame(&text("firstFrameWord")), Some(bytes("firstFrame")));
    for bad in ["AQ", "first.A", "first.AQ==", &encode_first_frame(&[0; FIRST_FRAME_BYTES + 1])] {
        assert_eq!(decode_first_frame(bad), None);
    }
}

#[test]
fn a_join_link_survives_being_pasted() {
    let clean = text("joinLink");
    for pasted in [
        format!("\u{feff}  {clean}\r\n"),
        format!("'{clean}'"),
        format!("{}\n   {}", &clean[..60], &clean[60..]),
        clean.replace("https://relay.test", "HTTPS://Relay.Test"),
    ] {
        assert_eq!(pasted.parse(), Ok(link()), "{pasted:?}");
    }
}

#[test]
fn a_bad_join_link_is_refused_with_its_cause() {
    use BadJoinLink::*;
    let links: Vec<String> = serde_json::from_value(vector("badJoinLinks")).unwrap();
    let causes: Vec<_> = links.iter().map(|it| it.parse::<JoinLink>().unwrap_err()).collect();
    let scheme = Origin(transom_spec::BadOrigin::Scheme);
    assert_eq!(
        causes,
        [NotAJoinLink, Damaged, Damaged, Damaged, Damaged, Newer, PairingLink, scheme]
    );
}

#[test]
fn the_handshake_matches_its_vectors() {
    let [hello, challenge, proof] = ["hello", "challenge", "proof"].map(bytes::<Vec<u8>>);
    let (key, machine) =
        (SigningKey::from_seed(&bytes("daemonSeed")), text("machine").parse().unwrap());
    assert_eq!(Hello::new(bytes("daemonNonce")).message(), hello);
    assert_eq!(challenge_to(&hello).unwrap().message(), challenge);
    let challenged = check(&challenge).unwrap();
    assert_eq!((challenged.instance.0, &*challenged.release), (bytes("instance"), "0.1.0"));
    assert_eq!(challenged.prove(machine, Purpose::Replace, &key, &link().token), proof);
    assert_eq!(judge(&proof), Ok(Admitted { machine, purpose: Purpose::Replace }));
}

#[test]
fn no_byte_of_a_challenge_or_a_proof_can_be_changed() {
    let altered = |name| {
        let whole: Vec<u8> = bytes(name);
        (0..whole.len()).map(move |index| {
            let mut message = whole.clone();
            message[index] ^= 1;
            message
        })
    };
    assert!(altered("challenge").all(|challenge| check(&challenge).is_err()));
    assert!(altered("proof").all(|proof| judge(&proof).is_err()));
}

#[test]
fn a_newer_peer_is_recognised() {
    assert_eq!(challenge_to(&[2; 100]).unwrap().message()[0], VERSION);
    assert_eq!(check(&[2]).err(), Some(Failure::RelayIsNewer));
}

#[test]
fn stream_headers_and_close_codes_match_their_vectors() {
    for case in vector("streamHeaders").as_array().unwrap() {
        let field = |name: &str| case[name].as_str().unwrap();
        let kind =
            if field("kind") == "channel" { StreamKind::Channel } else { StreamKind::Pairing };
        let header = StreamHeader { kind, peer: field("peer").parse().unwrap() };
        assert_eq!(hex::encode(header.encode()), field("bytes"));
        assert_eq!(StreamHeader::decode(header.encode()), Ok(header));
    }
    let codes = CloseCode::ALL.into_iter().map(|code| (code.reason(), code as u16));
    assert_eq!(codes.collect::<Value>(), vector("closeCodes"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn join_links_round_trip(quic_port in 1u16.., identity: [u8; 32], token: [u8; 32]) {
        let link = JoinLink { quic_port, identity: Identity(identity), token: Token::new(token), ..link() };
        prop_assert_eq!(link.to_string().parse(), Ok(link));
    }

    #[test]
    fn arbitrary_bytes_are_never_accepted(input in vec(any::<u8>(), 0..200)) {
        prop_assert!(check(&input).is_err() && judge(&input).is_err());
        let link = format!("https://relay.test/join#{}", String::from_utf8_lossy(&input));
        prop_assert!(link.parse::<JoinLink>().is_err());
    }

    #[test]
    fn a_stream_header_is_refused_or_encodes_back(kind in 0u8..4, peer: [u8; 16]) {
        let bytes = std::array::from_fn(|index| if index == 0 { kind } else { peer[index - 1] });
        let expected = if matches!(kind, 1 | 2) { Ok(bytes) } else { Err(BadStreamHeader(kind)) };
        prop_assert_eq!(StreamHeader::decode(bytes).map(|header| header.encode()), expected);
    }
}
