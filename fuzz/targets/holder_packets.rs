//! A packet between a daemon and a holder, in either direction.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| transom_holder::fuzzing::packet(input));
