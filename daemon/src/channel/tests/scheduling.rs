//! What goes first, and what keeps its order.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use bytes::Bytes;
use proptest::{collection::vec, prelude::*};
use transom_spec::wire::{FrameType, Ref};

use crate::channel::scheduler::{Scheduler, Step};

struct Bench {
    scheduler: Scheduler<()>,
    now: Instant,
    sent: u64,
}

impl Bench {
    fn new(lanes: usize) -> Self {
        let mut scheduler = Scheduler::default();
        (0..lanes).for_each(|_| _ = scheduler.open_lane());
        Self { scheduler, now: Instant::now(), sent: 0 }
    }

    fn push(&mut self, lane: u32, kind: FrameType, bytes: usize) {
        self.scheduler.push_data(Ref(lane), kind, vec![b'.'; bytes].into(), ());
    }

    /// Everything that may leave now.
    fn drain(&mut self) -> Vec<Step> {
        let mut steps = Vec::new();
        loop {
            let step = self.scheduler.step(self.now);
            match &step {
                Step::Wait(_) | Step::Stalled => return steps,
                Step::Message(_) => {}
                Step::Frame { frame, .. } => {
                    let bytes = frame.payload.len();
                    self.scheduler.on_sent(frame.r#ref, bytes, bytes, self.now);
                    self.sent += bytes as u64;
                }
            }
            steps.push(step);
        }
    }

    fn round_trip(&mut self, time: Duration) -> Vec<Step> {
        self.now += time;
        self.scheduler.on_acknowledged(self.sent, self.now).unwrap();
        self.drain()
    }
}

fn bytes_of(steps: &[Step], lane: u32) -> usize {
    let bytes = |step: &Step| match step {
        Step::Frame { frame, .. } if frame.r#ref == Ref(lane) => frame.payload.len(),
        _ => 0,
    };
    steps.iter().map(bytes).sum()
}

#[test]
fn answers_and_echoes_pass_a_full_window_and_bulk_does_not() {
    let mut bench = Bench::new(2);
    bench.push(1, FrameType::FileChunk, 1 << 20);
    bench.scheduler.push_message(Ref(1), "eof".into());
    assert_eq!(bytes_of(&bench.drain(), 1), 64 << 10);

    bench.push(2, FrameType::Output, 1);
    bench.scheduler.push_ahead("pong".into());
    let steps = bench.drain();
    assert_eq!(
        (&steps[0], bytes_of(&steps, 2), steps.len()),
        (&Step::Message("pong".into()), 1, 2)
    );

    (0..100).for_each(|_| bench.push(2, FrameType::Output, 1000));
    assert_eq!(bytes_of(&bench.drain(), 2), 4000);
}

#[test]
fn a_flood_and_a_read_share_evenly_however_long_one_was_idle() {
    let mut bench = Bench::new(2);
    let rounds = |bench: &mut Bench| -> Vec<Step> {
        (0..200).flat_map(|_| bench.round_trip(Duration::from_millis(20))).collect()
    };
    bench.push(1, FrameType::Output, 200 << 20);
    rounds(&mut bench);
    bench.push(2, FrameType::FileChunk, 200 << 20);
    let steps = rounds(&mut bench);
    assert!(bytes_of(&steps, 1) > 1 << 18);
    assert!(bytes_of(&steps, 1).abs_diff(bytes_of(&steps, 2)) <= 64 << 10);
}

#[test]
fn only_a_minute_with_no_progress_at_all_is_a_stall() {
    let mut bench = Bench::new(1);
    let (start, after) = (bench.now, |seconds| Duration::from_secs(seconds));
    assert_eq!(bench.scheduler.step(start), Step::Wait(None));
    bench.push(1, FrameType::FileChunk, 1000);
    bench.drain();
    bench.scheduler.on_acknowledged(1, start + after(59)).unwrap();
    assert_eq!(bench.scheduler.step(start + after(118)), Step::Wait(Some(start + after(119))));
    bench.scheduler.on_acknowledged(1, start + after(118)).unwrap();
    assert_eq!(bench.scheduler.step(start + after(119)), Step::Stalled);
}

#[test]
fn bulk_is_deflated_only_where_the_link_is_the_slower() {
    let deflates = |rtt, bytes| {
        let mut bench = Bench::new(1);
        bench.push(1, FrameType::Output, 1);
        bench.drain();
        bench.round_trip(rtt);
        bench.push(1, FrameType::Output, bytes);
        matches!(bench.drain()[0], Step::Frame { deflate: true, .. })
    };
    assert!(deflates(Duration::from_millis(30), 9000));
    assert!(!deflates(Duration::from_millis(30), 20));
    assert!(!deflates(Duration::from_micros(200), 9000));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn each_lane_arrives_whole_and_in_order(
        pushes in vec((1..4_u32, prop_oneof![Just(0), 1..50_usize, 1..40_000_usize], 0..40_u64), 1..25),
    ) {
        let (mut bench, mut steps) = (Bench::new(3), Vec::new());
        let mut queued = BTreeMap::<u32, Vec<u8>>::new();
        for (lane, bytes, pause) in pushes {
            if bytes == 0 {
                bench.scheduler.push_message(Ref(lane), Bytes::from(vec![lane as u8]));
                queued.entry(lane).or_default().push(b'm');
            }
            bench.push(lane, if lane == 1 { FrameType::FileChunk } else { FrameType::Output }, bytes);
            queued.entry(lane).or_default().extend(vec![b'.'; bytes]);
            steps.extend(if pause < 20 { bench.drain() } else { bench.round_trip(Duration::from_millis(pause)) });
        }
        (1..4).for_each(|lane| bench.scheduler.finish_lane(Ref(lane)));
        steps.extend((0..400).flat_map(|_| bench.round_trip(Duration::from_millis(500))));

        let mut arrived = BTreeMap::<u32, Vec<u8>>::new();
        for step in steps {
            match step {
                Step::Message(lane) => arrived.entry(lane[0].into()).or_default().push(b'm'),
                Step::Frame { frame, .. } => arrived.entry(frame.r#ref.0).or_default().extend_from_slice(&frame.payload),
                _ => unreachable!(),
            }
        }
        prop_assert!(arrived == queued);
    }
}
