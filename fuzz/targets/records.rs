//! Records, each behind a length of one byte, through reassembly and inflation and back.

#![no_main]

use bytes::Bytes;
use transom_spec::{
    limits,
    record::{Deflater, Message, Reassembler},
};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (mut rest, mut reassembler) = (input, Reassembler::default());
    while let Some((record, later)) =
        rest.split_first().and_then(|(length, rest)| rest.split_at_checked(usize::from(*length)))
    {
        rest = later;
        let Ok(finished) = reassembler.push(Bytes::copy_from_slice(record)) else { return };
        let Some(message) = finished else { continue };
        let (Message::Json(bytes) | Message::Binary(bytes)) = &message;
        assert!(bytes.len() <= limits::MESSAGE);
        let packed = Deflater::new(1).pack(message.clone());
        let again = packed.records().map(|record| reassembler.push(record.into())).last();
        assert_eq!(again, Some(Ok(Some(message))));
    }
});
