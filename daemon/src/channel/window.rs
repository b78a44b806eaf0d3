//! Congestion control for one channel: how much may be in flight, and how fast it may be sent.
//!
//! Between the daemon and a phone lie buffers that we can't see: in sockets, in the relay and in
//! the mobile network. A flood of output or a file would fill them all, and the echo of a key would
//! wait behind seconds of data. So data is held back here, where the scheduler can still send the
//! echo first. The aim is a full link with an almost empty queue.
//!
//! As in TCP BBR, the client's acknowledgements give two measures: the greatest recent delivery
//! rate, and the least round-trip time (RTT). Any delay beyond that RTT is taken to be a queue.
//! Sending is paced well above the delivery rate while there is no sign of a queue, so that a faster
//! link is found, and otherwise near that rate, a little above or below, so that the queue stays
//! short. The window, the bound on unacknowledged bytes, is a loose four round trips of data, so
//! that a lost packet's late acknowledgement doesn't stop the flow.
//!
//! It does no I/O, and is told the time.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use transom_spec::{limits, wire::Ref};

/// The window, in bytes, until the rate is known.
const INITIAL_WINDOW: f64 = (64 << 10) as f64;
const MIN_WINDOW: f64 = (16 << 10) as f64;
const MAX_WINDOW: f64 = (4 << 20) as f64;
/// Bytes a second. No estimate goes lower, so that a stall can't pace the channel to a halt.
const MIN_RATE: f64 = 16_000.0;
/// A frame counts as at least this fraction of its payload, however well it deflates. The client
/// still has to inflate and draw all of it.
const MAX_COMPRESSION: usize = 8;
/// Timers and the system's scheduler make any shorter time unreliable.
const TIMER_JITTER: Duration = Duration::from_millis(10);
/// Less than a packet says nothing of a link's rate.
const PACKET: usize = 1200;
/// While the measured rate keeps growing by this factor, it is still below the link's.
const STARTUP_GROWTH: f64 = 1.25;
/// The measured rate lags a round trip behind, so it takes this much to double in each, as in BBR.
const STARTUP_GAIN: f64 = 2.89;
/// A route's delay can change for good, so this often the link is left to empty and is timed anew.
const RTT_LIFETIME: Duration = Duration::from_secs(10);

/// The frames in flight on one channel, and what is known of its link.
#[derive(Debug, Default)]
pub struct Window {
    unacknowledged: VecDeque<SentFrame>,
    /// These two count payload bytes, as the client does.
    sent: u64,
    acknowledged: u64,
    /// These two count costs: bytes on the link, after deflating.
    in_flight: usize,
    delivered: u64,
    /// When the latest delivered frame was acknowledged, and when it had been sent.
    last_delivery: Option<(Instant, Instant)>,
    /// When more was last acknowledged, or sending last began after a pause.
    last_progress: Option<Instant>,
    /// Frames sent while `delivered` is at most this follow a time with nothing to send, so they
    /// can't show the link's full rate.
    idle_until: u64,
    /// When pacing allows the next frame.
    next_send: Option<Instant>,
    /// When the frame that is being compressed left its queue.
    taken_at: Option<Instant>,
    min_rtt: Option<RttSample>,
    /// A sliding maximum of delivery rates: the greatest is first, followed by newer, lower ones.
    rates: VecDeque<(Instant, f64)>,
    /// A sliding minimum of queueing delays, in the same manner.
    delays: VecDeque<(Instant, Duration)>,
    /// When there was last any sign of a queue.
    last_queued: Option<Instant>,
    /// The last time during start-up that the rate grew, and what it grew to.
    last_growth: Option<(Instant, f64)>,
}

#[derive(Debug)]
struct SentFrame {
    lane: Ref,
    payload: usize,
    /// The total that an `ack` must reach to cover it.
    end: u64,
    cost: usize,
    sent_at: Instant,
    /// The values of `delivered` and `last_delivery` when it was sent.
    delivered_before: u64,
    delivery_before: (Instant, Instant),
    /// Nothing else was in flight when it was sent.
    was_alone: bool,
    /// It was sent soon after a time with nothing to send.
    was_idle: bool,
}

#[derive(Clone, Copy, Debug)]
struct RttSample {
    rtt: Duration,
    cost: usize,
    at: Instant,
}

/// When the next frame may be sent.
#[derive(Debug, PartialEq, Eq)]
pub enum Room {
    /// At once.
    Now,
    /// When pacing allows it.
    At(Instant),
    /// The window is full.
    AfterAcknowledgement,
}

/// The client acknowledged more than was sent.
#[derive(Debug, PartialEq, Eq)]
pub struct NeverSent;

impl Window {
    /// When the next frame may be sent.
    pub fn room(&self, now: Instant) -> Room {
        let is_rtt_stale = self.min_rtt.is_some_and(|sample| now - sample.at > RTT_LIFETIME);
        let is_being_timed = self.unacknowledged.front().is_some_and(|frame| frame.was_alone);
        // A window of one byte lets the link empty, so that the next frame is timed alone.
        let size = if is_rtt_stale && !is_being_timed { 1.0 } else { self.size() };
        match self.next_send {
            _ if self.in_flight as f64 >= size => Room::AfterAcknowledgement,
            Some(at) if at > now => Room::At(at),
            _ => Room::Now,
        }
    }

    /// Bytes a second on the link, once there has been enough traffic to tell.
    pub fn rate(&self) -> Option<f64> {
        self.rates.front().map(|&(_, rate)| rate.max(MIN_RATE))
    }

    /// The round-trip time with no queue, once a frame has been acknowledged.
    pub fn min_rtt(&self) -> Option<Duration> {
        self.min_rtt.map(|sample| sample.rtt)
    }

    /// When the channel must be given up, unless an acknowledgement comes.
    pub fn stall_deadline(&self) -> Option<Instant> {
        self.last_progress.filter(|_| !self.unacknowledged.is_empty()).map(|at| at + limits::STALL)
    }

    /// Notes that there was room, and nothing to send.
    pub fn note_idle(&mut self) {
        self.idle_until = self.delivered + self.in_flight as u64;
    }

    /// Notes that a frame has left its queue, and will be sent once it is compressed.
    pub fn note_taken(&mut self, now: Instant) {
        self.taken_at = Some(now);
    }

    /// Notes a frame of `payload` bytes that took `on_link` bytes once deflated. Returns its cost,
    /// which is about its size on the link.
    pub fn on_sent(&mut self, lane: Ref, payload: usize, on_link: usize, now: Instant) -> usize {
        let cost = on_link.max(payload / MAX_COMPRESSION);
        let was_alone = self.unacknowledged.is_empty();
        if was_alone {
            (self.last_delivery, self.last_progress) = (Some((now, now)), Some(now));
        }
        self.sent += payload as u64;
        self.in_flight += cost;
        self.unacknowledged.push_back(SentFrame {
            lane,
            payload,
            end: self.sent,
            cost,
            sent_at: now,
            delivered_before: self.delivered,
            delivery_before: self.last_delivery.unwrap_or((now, now)),
            was_alone,
            was_idle: self.delivered <= self.idle_until,
        });
        // The time to compress is part of the gap between frames. Were it added to that, we would
        // send below the measured rate, measure that lower rate, and so get slower and slower.
        let taken_at = self.taken_at.take().unwrap_or(now);
        if let Some(rate) = self.rate() {
            // A timer that fires late is made up for, but a long silence earns no burst.
            let earliest = taken_at.checked_sub(TIMER_JITTER / 2).unwrap_or(taken_at);
            let start = self.next_send.map_or(taken_at, |at| at.max(earliest));
            self.next_send =
                Some(start + Duration::from_secs_f64(cost as f64 / rate / self.pacing_gain(now)));
        }
        cost
    }

    /// Takes in an `ack` of `total` payload bytes. `on_delivered` is told the lane and the payload
    /// size of each frame that this completes.
    pub fn on_acknowledged(
        &mut self,
        total: u64,
        now: Instant,
        mut on_delivered: impl FnMut(Ref, usize),
    ) -> Result<(), NeverSent> {
        if total > self.sent {
            return Err(NeverSent);
        }
        if total > self.acknowledged {
            (self.acknowledged, self.last_progress) = (total, Some(now));
        }
        let mut latest = None;
        while let Some(frame) = self.unacknowledged.pop_front_if(|frame| frame.end <= total) {
            self.in_flight -= frame.cost;
            self.delivered += frame.cost as u64;
            on_delivered(frame.lane, frame.payload);
            latest = Some(frame);
        }
        if let Some(frame) = latest {
            self.last_delivery = Some((now, frame.sent_at));
            self.measure_delay(&frame, now);
            self.measure_rate(&frame, now);
        }
        Ok(())
    }

    fn measure_delay(&mut self, frame: &SentFrame, now: Instant) {
        let rtt = now - frame.sent_at;
        let sample = RttSample { rtt, cost: frame.cost, at: now };
        let min_rtt = self.min_rtt.get_or_insert(sample);
        // A frame that had the link to itself met no queue of ours, so its delay is the route's.
        if rtt <= min_rtt.rtt || (frame.was_alone && now - min_rtt.at > RTT_LIFETIME / 10) {
            *min_rtt = sample;
        }
        let (least, larger_by) = (min_rtt.rtt, frame.cost.saturating_sub(min_rtt.cost));
        // A larger frame takes longer to transmit, and that is no queue.
        let on_the_wire = self.rate().map_or(0.0, |rate| larger_by as f64 / rate);
        let unqueued = least + Duration::from_secs_f64(on_the_wire);
        let delay = rtt.saturating_sub(unqueued);

        // A loss delays a round trip's worth of acknowledgements, but a queue delays them all.
        let memory = 2 * self.round_trip();
        while self.delays.pop_back_if(|(_, earlier)| *earlier >= delay).is_some() {}
        self.delays.push_back((now, delay));
        while self.delays.pop_front_if(|(at, _)| now - *at > memory).is_some() {}
        if self.queue_delay() > self.target_queue_delay() / 4 {
            self.last_queued = Some(now);
        }
    }

    fn measure_rate(&mut self, frame: &SentFrame, now: Instant) {
        let bytes = self.delivered - frame.delivered_before;
        let (acknowledged_at, sent_at) = frame.delivery_before;
        // Acknowledgements can arrive in a bunch, but data can't outrun its sending.
        let interval = (now - acknowledged_at).max(frame.sent_at - sent_at);
        let rate = bytes as f64 / interval.max(Duration::from_micros(50)).as_secs_f64();
        let is_queued = self.queue_delay() > self.round_trip();
        // After an idle time a low rate only shows that there was little to send. Such a sample
        // counts if it is high, or if a queue shows that the link was full all the same.
        let is_ample =
            self.rate().map_or(bytes as f64 >= INITIAL_WINDOW / 2.0, |known| rate > known);
        if bytes < PACKET as u64 || (frame.was_idle && !is_queued && !is_ample) {
            return;
        }
        // Once the link has slowed, what it did before is no guide.
        let has_slowed = is_queued && self.rate().is_some_and(|known| rate < known / 2.0);
        let memory = if has_slowed { self.round_trip() } else { 8 * self.round_trip() };
        while self.rates.pop_back_if(|(_, earlier)| *earlier <= rate).is_some() {}
        self.rates.push_back((now, rate));
        while self.rates.pop_front_if(|(at, _)| now - *at > memory).is_some() {}
        let has_grown = |(_, earlier)| self.is_starting_up(now) && rate >= earlier * STARTUP_GROWTH;
        if self.last_growth.is_none_or(has_grown) {
            self.last_growth = Some((now, rate));
        }
    }

    /// The pacing rate, as a multiple of the delivery rate.
    fn pacing_gain(&self, now: Instant) -> f64 {
        let latest = self.delays.back().map_or(Duration::ZERO, |&(_, delay)| delay);
        let has_been_clear = self.last_queued.is_none_or(|at| now - at > 4 * self.round_trip());
        if self.is_starting_up(now) {
            return STARTUP_GAIN;
        }
        if has_been_clear && latest < self.target_queue_delay() {
            return 2.0;
        }
        // A change takes some three round trips to show, so a stronger correction would overshoot.
        let shortfall = self.target_queue_delay().as_secs_f64() - self.queue_delay().as_secs_f64();
        (1.0 + shortfall / (4.0 * self.round_trip().as_secs_f64())).clamp(0.75, 1.1)
    }

    /// At first data waits for TCP's or QUIC's slow start, so delay is no sign of a full link.
    pub fn is_starting_up(&self, now: Instant) -> bool {
        self.last_growth.is_some_and(|(at, _)| now - at < 3 * self.round_trip())
    }

    /// The queue to aim for: just enough to show that the link is full.
    fn target_queue_delay(&self) -> Duration {
        (self.round_trip() / 8).max(TIMER_JITTER / 2)
    }

    /// The most bytes that may be in flight.
    fn size(&self) -> f64 {
        let Some(rate) = self.rate() else { return INITIAL_WINDOW };
        (rate * (4 * self.round_trip()).as_secs_f64()).clamp(MIN_WINDOW, MAX_WINDOW)
    }

    /// The unit of time for all decisions: the least RTT, unless that is too short to measure.
    fn round_trip(&self) -> Duration {
        self.min_rtt().unwrap_or_default().max(TIMER_JITTER)
    }

    fn queue_delay(&self) -> Duration {
        self.delays.front().map_or(Duration::ZERO, |&(_, delay)| delay)
    }
}
