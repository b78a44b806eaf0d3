//! Every handshake message that a stranger can send. None may be accepted.

#![no_main]

use std::sync::LazyLock;

use transom_pairing::{StaticKey, channel::FirstMessage};
use transom_spec::relay::{
    SigningKey, Token,
    handshake::{Challenge, Hello, Instance, read_verdict},
};

static RELAY: LazyLock<SigningKey> = LazyLock::new(|| SigningKey::from_seed(&[1; 32]));
static DAEMON: LazyLock<StaticKey> = LazyLock::new(StaticKey::generate);

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    assert!(Hello::new([2; 32]).check(input, &RELAY.identity()).is_err());
    assert_eq!(read_verdict(input).is_ok(), input == [0]);
    if let Ok(challenge) = Challenge::new(input, [3; 32], Instance([4; 16]), "0.1.0", &RELAY) {
        assert!(challenge.judge(input, &Token::new([5; 32])).is_err());
    }
    assert!(FirstMessage::read(input, RELAY.machine_id(), &DAEMON).is_err());
});
