//! Datagrams and first frames from anyone, and what the datagrams do to a stream.

#![no_main]

use transom_net::repeat::Merger;
use transom_spec::relay::{REPEAT_BYTES, Repeat, decode_first_frame, encode_first_frame};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Some((stream, repeat)) = Repeat::decode_with_stream(input) {
        assert_eq!(repeat.encode_for(stream), input);
    }
    let word = String::from_utf8_lossy(input);
    if let Some(frame) = decode_first_frame(&word) {
        assert_eq!(encode_first_frame(&frame), word);
    }

    // Each piece is a datagram, or else that many bytes of the stream.
    let (mut merger, mut streamed, mut given) = (Merger::default(), 0, 0);
    for piece in input.split(|&byte| byte == b'\n') {
        match Repeat::decode(piece) {
            Some(repeat) => merger.on_repeat(repeat),
            None => {
                streamed += piece.len();
                given += piece.len() - merger.on_streamed(piece.len());
            }
        }
        given += merger.take(REPEAT_BYTES / 100).map_or(0, |bytes| bytes.len());
        assert!((streamed..=input.len()).contains(&given));
    }
});
