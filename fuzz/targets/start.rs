//! The START frame, and the arguments of `transom start-fd`.

#![no_main]

use transom_spec::{
    limits,
    start::{Start, decode_argument},
};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Ok(start) = Start::decode(input) {
        let frame = start.encode().expect("what was accepted is within the limits");
        assert_eq!(Start::decode(&frame[4..]), Ok(start));
    }
    if let Ok(argument) = decode_argument(input) {
        assert!(argument.len() <= limits::START_ARGUMENT && !argument.contains(&0));
    }
});
