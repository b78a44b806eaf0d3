//! The window and pacing over a simulated link.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use bytes::Bytes;
use transom_spec::wire::{FrameType, Ref};

use crate::channel::{
    scheduler::{Scheduler, Step},
    window::{Room, Window},
};

const TICK: Duration = Duration::from_micros(500);
const PACKET: f64 = 1400.0;

/// A queue in front of a fixed rate and delay. Delivery is in order, as on a reliable stream.
struct Link {
    scheduler: Scheduler<()>,
    now: Instant,
    /// Bytes a second.
    rate: f64,
    rtt: Duration,
    /// One packet in this many is lost, and arrives a round trip late with all behind it.
    loss_every: f64,
    packets: f64,
    busy_until: Instant,
    last_arrival: Instant,
    sent: u64,
    acknowledgements: VecDeque<(Instant, u64)>,
}

/// What a stretch of time saw.
#[derive(Debug)]
struct Seen {
    utilisation: f64,
    median_queue: Duration,
    largest_frame: usize,
}

impl Link {
    fn new(megabits: f64, rtt_ms: u64, kind: FrameType) -> Self {
        let (mut scheduler, now) = (Scheduler::default(), Instant::now());
        let lane = scheduler.open_lane();
        scheduler.push_data(lane, kind, Bytes::from(vec![0; 400 << 20]), ());
        Self {
            scheduler,
            now,
            rate: megabits * 125_000.0,
            rtt: Duration::from_millis(rtt_ms),
            loss_every: f64::INFINITY,
            packets: 0.0,
            busy_until: now,
            last_arrival: now,
            sent: 0,
            acknowledgements: VecDeque::new(),
        }
    }

    fn run(&mut self, seconds: f64) -> Seen {
        let (mut queues, mut largest_frame) = (Vec::new(), 0);
        let end = self.now + Duration::from_secs_f64(seconds);
        while self.now < end {
            while let Some((_, total)) =
                self.acknowledgements.pop_front_if(|(at, _)| *at <= self.now)
            {
                self.scheduler.on_acknowledged(total, self.now).unwrap();
            }
            while let Step::Frame { frame, .. } = self.scheduler.step(self.now) {
                self.carry(frame.payload.len());
                largest_frame = largest_frame.max(frame.payload.len());
            }
            queues.push(self.busy_until.saturating_duration_since(self.now));
            self.now += TICK;
        }
        queues.sort();
        let busy = queues.iter().filter(|queue| !queue.is_zero()).count();
        Seen {
            utilisation: busy as f64 / queues.len() as f64,
            median_queue: queues[queues.len() / 2],
            largest_frame,
        }
    }

    fn carry(&mut self, bytes: usize) {
        self.scheduler.on_sent(Ref(1), bytes, bytes, self.now);
        self.sent += bytes as u64;
        self.busy_until =
            self.busy_until.max(self.now) + Duration::from_secs_f64(bytes as f64 / self.rate);
        let losses_before = (self.packets / self.loss_every).floor();
        self.packets += bytes as f64 / PACKET;
        let is_hit = (self.packets / self.loss_every).floor() > losses_before;
        let repair = if is_hit { self.rtt.mul_f64(1.25) } else { Duration::ZERO };
        self.last_arrival = self.last_arrival.max(self.busy_until + self.rtt + repair);
        self.acknowledgements.push_back((self.last_arrival, self.sent));
    }
}

#[track_caller]
fn assert_full_and_short(seen: &Seen, link: &Link) {
    let frame_time = Duration::from_secs_f64(seen.largest_frame as f64 / link.rate);
    assert!(seen.utilisation > 0.88 && seen.median_queue < link.rtt / 2 + frame_time, "{seen:?}");
}

#[test]
fn a_link_is_kept_full_with_a_short_queue() {
    for (megabits, rtt, loss_every) in
        [(50.0, 30, f64::INFINITY), (10.0, 80, 100.0), (1.5, 200, 33.0)]
    {
        for kind in [FrameType::FileChunk, FrameType::Output] {
            let mut link = Link { loss_every, ..Link::new(megabits, rtt, kind) };
            link.run(rtt as f64 / 100.0);
            let seen = link.run(30.0);
            assert_full_and_short(&seen, &link);
        }
    }
}

#[test]
fn the_delay_of_a_slow_start_holds_nothing_back_until_the_rate_has_stopped_rising() {
    const FRAME: usize = 8 << 10;
    let (mut window, start) = (Window::default(), Instant::now());
    let round = |count: u32| start + count * Duration::from_millis(80);
    for _ in 0..7 {
        window.on_sent(Ref(1), FRAME, FRAME, start);
    }
    for (count, frames) in [(1, 1), (2, 3), (3, 7)] {
        window.on_acknowledged(frames * FRAME as u64, round(count), |_, _| {}).unwrap();
    }
    let mut gain_at = |now: Instant| {
        window.on_sent(Ref(1), FRAME, FRAME, now);
        let Room::At(next) = window.room(now) else { panic!("it is not paced") };
        FRAME as f64 / (next - now).as_secs_f64() / window.rate().unwrap()
    };
    assert!(gain_at(round(3)) > 1.9);
    assert!(gain_at(round(7)) < 1.4);
}

#[test]
fn the_time_to_compress_a_frame_does_not_delay_the_next() {
    const FRAME: usize = 32 << 10;
    let next_frame_after = |compressing: Duration| {
        let (mut scheduler, start) = (Scheduler::default(), Instant::now());
        let lane = scheduler.open_lane();
        scheduler.push_data(lane, FrameType::FileChunk, vec![0; 3 * FRAME].into(), ());
        let send = |scheduler: &mut Scheduler<()>, now| {
            assert!(matches!(scheduler.step(now), Step::Frame { .. }));
            let is_first = now == start;
            scheduler.on_sent(lane, FRAME, FRAME, if is_first { now } else { now + compressing });
        };
        send(&mut scheduler, start);
        let now = start + Duration::from_millis(200);
        scheduler.on_acknowledged(FRAME as u64, now).unwrap();
        send(&mut scheduler, now);
        let Step::Wait(Some(next)) = scheduler.step(now + compressing) else { panic!("no pacing") };
        next - now
    };
    assert_eq!(next_frame_after(Duration::from_millis(20)), next_frame_after(Duration::ZERO));
}

#[test]
fn it_follows_a_rate_that_drops_tenfold_and_recovers() {
    let mut link = Link::new(10.0, 80, FrameType::Output);
    link.run(3.0);
    for (factor, settling) in [(0.1, 4.0), (10.0, 3.0)] {
        link.rate *= factor;
        link.run(settling);
        let seen = link.run(5.0);
        assert_full_and_short(&seen, &link);
    }
}

#[test]
fn it_follows_a_route_whose_delay_grows() {
    let mut link = Link::new(10.0, 30, FrameType::FileChunk);
    link.run(3.0);
    link.rtt = Duration::from_millis(200);
    link.run(6.0);
    let seen = link.run(5.0);
    assert_full_and_short(&seen, &link);
}

#[test]
fn a_terminal_gets_smaller_frames_on_a_slower_link_and_a_file_keeps_whole_chunks() {
    let largest = |megabits, kind| {
        let mut link = Link::new(megabits, 50, kind);
        link.run(3.0);
        link.run(1.0).largest_frame
    };
    assert!(largest(1.5, FrameType::Output) <= 4096);
    assert_eq!(largest(50.0, FrameType::Output), 32 << 10);
    assert_eq!(largest(1.5, FrameType::FileChunk), 32 << 10);
}
