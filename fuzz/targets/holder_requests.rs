//! A series of requests, as a holder carries them out on its terminal.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| transom_holder::fuzzing::requests(input));
