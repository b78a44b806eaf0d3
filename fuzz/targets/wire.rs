//! Control messages in both directions. What is accepted must encode to something that is too.

#![no_main]

use transom_spec::wire::{
    ClientMessage, DaemonMessage, Envelope, forward, lists, review, search, terminal, write,
};

macro_rules! check {
    ($direction:ty, $input:expr) => {
        match Envelope::<$direction>::decode($input) {
            Ok(message) => assert_eq!(Envelope::decode(&message.encode()), Ok(message)),
            Err(refusal) => assert!(refusal.message.msg.len() < 1024, "a refusal stays small"),
        }
    };
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    check!(ClientMessage, input);
    check!(DaemonMessage, input);
    check!(forward::Request, input);
    check!(lists::Request, input);
    check!(review::Request, input);
    check!(search::Request, input);
    check!(terminal::Request, input);
    check!(write::Request, input);
});
