//! A stream from the relay: its header, its frames, and the binary wire frame in each.

#![no_main]

use bytes::BytesMut;
use tokio_util::codec::Decoder;
use transom_spec::{frame, limits, relay::StreamHeader, wire::Frame};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((header, rest)) = input.split_first_chunk() else { return };
    if let Ok(decoded) = StreamHeader::decode(*header) {
        assert_eq!(decoded.encode(), *header);
    }
    let (mut codec, mut stream) = (frame::codec(), BytesMut::from(rest));
    while let Ok(Some(bytes)) = codec.decode(&mut stream) {
        let bytes = bytes.freeze();
        assert!(bytes.len() <= limits::FRAME);
        let readings = [Frame::decode_from_client, Frame::decode_from_daemon];
        let accepted: Vec<_> = readings.iter().flat_map(|read| read(bytes.clone())).collect();
        assert!(accepted.len() <= 1, "a frame has one direction");
        assert!(accepted.iter().all(|frame| frame.encode() == bytes));
    }
});
