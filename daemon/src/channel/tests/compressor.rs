//! Which frames go into a zstd stream, as a client sees it.

use std::{
    cell::Cell,
    time::{Duration, Instant},
};

use transom_spec::{
    record::{Message, Reassembler},
    wire::{Frame, FrameType, Hello, Ref},
};

use crate::channel::compressor::{Compressor, Outlook};

/// The flags of a binary message's record.
const PLAIN: u8 = 0x01;
const DEFLATED: u8 = 0x05;
const CONTINUES: u8 = 0x09;
const BEGINS: u8 = 0x19;

const CELL: Outlook =
    Outlook { text_left: 8 << 20, round_trip: Some(Duration::from_millis(80)), rate: Some(1.2e6) };
const POOR: Outlook = Outlook { rate: Some(180e3), ..CELL };

struct Bench {
    compressor: Compressor,
    client: Reassembler,
    now: Cell<Instant>,
    /// How long it takes to compress a frame.
    work: Duration,
}

impl Bench {
    fn new(caps: &[&str]) -> Self {
        let hello = Hello { version: 1, caps: caps.iter().map(|&cap| cap.into()).collect() };
        let mut client = Reassembler::default();
        client.accept_zstd();
        let (now, work) = (Instant::now().into(), Duration::ZERO);
        Self { compressor: Compressor::for_client(&hello), client, now, work }
    }

    /// Sends a frame 100 ms after the last, checks that it arrives, and gives its flags.
    fn send(&mut self, lane: u32, outlook: Outlook) -> u8 {
        let payload = "a line of text\n".repeat(100).into();
        let frame = Frame { kind: FrameType::FileChunk, r#ref: Ref(lane), payload };
        let began = self.now.get();
        let packed = self.compressor.pack(&frame, outlook, || self.now.replace(began + self.work));
        self.now.set(began + Duration::from_millis(100));
        let record = packed.records().next().unwrap();
        let flags = record[0];
        assert_eq!(self.client.push(record.into()), Ok(Some(Message::Binary(frame.encode()))));
        flags
    }

    fn streams_begun(&mut self, frames: usize, outlook: Outlook) -> usize {
        (0..frames).filter(|_| self.send(1, outlook) == BEGINS).count()
    }
}

#[test]
fn a_client_gets_only_what_it_named() {
    assert_eq!(Bench::new(&[]).send(1, CELL), PLAIN);
    assert_eq!(Bench::new(&["deflate"]).send(1, CELL), DEFLATED);
    assert_eq!(Bench::new(&["deflate", "zstd"]).send(1, CELL), BEGINS);
}

#[test]
fn no_stream_begins_for_a_short_text_or_on_a_near_fast_or_untimed_link() {
    for outlook in [
        Outlook { text_left: 100_000, ..CELL },
        Outlook { round_trip: Some(Duration::from_millis(4)), ..CELL },
        Outlook { round_trip: None, rate: None, ..CELL },
        Outlook { rate: Some(10e6), ..CELL },
    ] {
        assert_eq!(Bench::new(&["deflate", "zstd"]).send(1, outlook), DEFLATED, "{outlook:?}");
    }
}

#[test]
fn a_stream_carries_one_read_and_ends_with_it() {
    let mut bench = Bench::new(&["deflate", "zstd"]);
    let flags = [1, 2, 1, 2].map(|lane| bench.send(lane, CELL));
    assert_eq!(flags, [BEGINS, DEFLATED, CONTINUES, DEFLATED]);
    assert_eq!(bench.send(1, Outlook { text_left: 0, ..CELL }), CONTINUES);

    assert!(bench.compressor.end_stream_unless(|lane| lane == Ref(1)).is_none());
    assert!(bench.compressor.end_stream_unless(|lane| lane == Ref(2)).is_some());
    assert_eq!([2, 2].map(|lane| bench.send(lane, CELL)), [BEGINS, CONTINUES]);
}

#[test]
fn a_slow_link_gets_more_effort_until_it_has_to_wait_for_that() {
    let mut bench = Bench::new(&["deflate", "zstd"]);
    bench.work = Duration::from_millis(60);
    assert_eq!(bench.streams_begun(20, CELL), 1);
    assert_eq!(bench.streams_begun(20, POOR), 1);
    bench.work = Duration::from_millis(90);
    assert_eq!(bench.streams_begun(25, POOR), 1);
    assert_eq!(bench.streams_begun(40, POOR), 0);
}
