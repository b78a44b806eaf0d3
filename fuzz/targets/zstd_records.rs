//! Records, each behind a length of one byte, as a client that named `zstd` takes them. Each
//! message is then sent again, in a stream of our own.

#![no_main]

use bytes::Bytes;
use transom_spec::{
    limits,
    record::{Effort, Message, Reassembler, ZstdEncoder},
};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [mut client, mut second_client] = [(); 2].map(|()| Reassembler::default());
    client.accept_zstd();
    second_client.accept_zstd();
    let mut encoder = ZstdEncoder::new(Effort::Quick, input.len() as u64).expect("memory");
    let mut rest = input;
    while let Some((record, later)) =
        rest.split_first().and_then(|(length, rest)| rest.split_at_checked(usize::from(*length)))
    {
        rest = later;
        let Ok(finished) = client.push(Bytes::copy_from_slice(record)) else { return };
        let Some(message) = finished else { continue };
        let (Message::Json(bytes) | Message::Binary(bytes)) = &message;
        assert!(bytes.len() <= limits::MESSAGE);
        if !bytes.is_empty() {
            let packed = encoder.pack(message.clone()).expect("memory");
            let again = packed.records().map(|record| second_client.push(record.into())).last();
            assert_eq!(again, Some(Ok(Some(message))));
        }
    }
});
