//! How much a channel may have in flight, and how fast it may send, judged from acknowledgements.
//!
//! The aim is a full link with an empty queue. Sending is paced at the measured delivery rate:
//! above it while round trips stay near their least, and below it once they grow. The
//! window is looser than that, so that a lost packet's late acknowledgement doesn't stop the flow.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use transom_spec::{limits, wire::Ref};

const FIRST_WINDOW: f64 = (64 << 10) as f64;
const LEAST_WINDOW: f64 = (16 << 10) as f64;
const MOST_WINDOW: f64 = (4 << 20) as f64;
/// Bytes a second. No estimate goes lower, so that a stall can't pace the channel to a halt.
const LEAST_RATE: f64 = 16_000.0;
/// However well data deflates, a client must not be sent much more than it can take.
const MOST_SHRINKAGE: usize = 8;
/// Timers and schedulers blur any time shorter than this.
const BLUR: Duration = Duration::from_millis(10);
/// Less than a packet says nothing of a link's rate.
const PACKET: usize = 1200;
/// A rate that grows by this factor hasn't yet met the link's.
const CLIMB: f64 = 1.25;
/// A route's delay can change for good, so this often the link is left to empty and is timed anew.
const RTT_LIFETIME: Duration = Duration::from_secs(10);

#[derive(Debug, Default)]
pub struct Window {
    flights: VecDeque<Flight>,
    /// Payload bytes, as the client counts them.
    sent: u64,
    acknowledged: u64,
    /// Bytes on the link.
    in_flight: usize,
    delivered: u64,
    /// When the latest delivered flight was acknowledged, and when it had been sent.
    last_delivery: Option<(Instant, Instant)>,
    last_progress: Option<Instant>,
    /// Flights sent while `delivered` is at most this can't show the link's full rate.
    idle_until: u64,
    next_send: Option<Instant>,
    quickest: Option<Trip>,
    /// Delivery rates that may still become the greatest, and queueing delays the least.
    rates: VecDeque<(Instant, f64)>,
    delays: VecDeque<(Instant, Duration)>,
    /// When there was last any sign of a queue.
    last_queued: Option<Instant>,
    /// The latest step of the rate's first rise.
    last_climb: Option<(Instant, f64)>,
}

#[derive(Debug)]
struct Flight {
    lane: Ref,
    payload: usize,
    /// The acknowledgement that covers it.
    end: u64,
    cost: usize,
    sent_at: Instant,
    delivered_before: u64,
    delivery_before: (Instant, Instant),
    was_alone: bool,
    was_idle: bool,
}

#[derive(Clone, Copy, Debug)]
struct Trip {
    rtt: Duration,
    cost: usize,
    at: Instant,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Room {
    Now,
    At(Instant),
    AfterAcknowledgement,
}

#[derive(Debug, PartialEq, Eq)]
pub struct NeverSent;

impl Window {
    pub fn room(&self, now: Instant) -> Room {
        let is_rtt_stale = self.quickest.is_some_and(|trip| now - trip.at > RTT_LIFETIME);
        let is_being_timed = self.flights.front().is_some_and(|flight| flight.was_alone);
        let size = if is_rtt_stale && !is_being_timed { 1.0 } else { self.size() };
        match self.next_send {
            _ if self.in_flight as f64 >= size => Room::AfterAcknowledgement,
            Some(at) if at > now => Room::At(at),
            _ => Room::Now,
        }
    }

    /// Bytes a second on the link, once there has been enough traffic to tell.
    pub fn rate(&self) -> Option<f64> {
        self.rates.front().map(|&(_, rate)| rate.max(LEAST_RATE))
    }

    pub fn least_rtt(&self) -> Option<Duration> {
        self.quickest.map(|trip| trip.rtt)
    }

    /// When the channel must be given up, unless an acknowledgement comes.
    pub fn stall_deadline(&self) -> Option<Instant> {
        self.last_progress.filter(|_| !self.flights.is_empty()).map(|at| at + limits::STALL)
    }

    /// There was room, and nothing to send.
    pub fn note_idle(&mut self) {
        self.idle_until = self.delivered + self.in_flight as u64;
    }

    /// Gives what the frame costs: about its size on the link.
    pub fn on_sent(&mut self, lane: Ref, payload: usize, on_link: usize, now: Instant) -> usize {
        let cost = on_link.max(payload / MOST_SHRINKAGE);
        let was_alone = self.flights.is_empty();
        if was_alone {
            (self.last_delivery, self.last_progress) = (Some((now, now)), Some(now));
        }
        self.sent += payload as u64;
        self.in_flight += cost;
        self.flights.push_back(Flight {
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
        if let Some(rate) = self.rate() {
            // A timer that fires late is made up for, but a long silence earns no burst.
            let earliest = now.checked_sub(BLUR / 2).unwrap_or(now);
            let start = self.next_send.map_or(now, |at| at.max(earliest));
            self.next_send =
                Some(start + Duration::from_secs_f64(cost as f64 / rate / self.gain(now)));
        }
        cost
    }

    /// `on_delivered` is told the lane and the payload of each frame that is now acknowledged.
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
        while let Some(flight) = self.flights.pop_front_if(|flight| flight.end <= total) {
            self.in_flight -= flight.cost;
            self.delivered += flight.cost as u64;
            on_delivered(flight.lane, flight.payload);
            latest = Some(flight);
        }
        if let Some(flight) = latest {
            self.last_delivery = Some((now, flight.sent_at));
            self.measure_delay(&flight, now);
            self.measure_rate(&flight, now);
        }
        Ok(())
    }

    fn measure_delay(&mut self, flight: &Flight, now: Instant) {
        let rtt = now - flight.sent_at;
        let trip = Trip { rtt, cost: flight.cost, at: now };
        let quickest = self.quickest.get_or_insert(trip);
        // A flight that had the link to itself met no queue of ours, so its delay is the route's.
        if rtt <= quickest.rtt || (flight.was_alone && now - quickest.at > RTT_LIFETIME / 10) {
            *quickest = trip;
        }
        let (least, larger_by) = (quickest.rtt, flight.cost.saturating_sub(quickest.cost));
        let on_the_wire = self.rate().map_or(0.0, |rate| larger_by as f64 / rate);
        let unqueued = least + Duration::from_secs_f64(on_the_wire);
        let delay = rtt.saturating_sub(unqueued);

        // A loss delays a round trip's worth of acknowledgements, but a queue delays them all.
        let memory = 2 * self.round();
        while self.delays.pop_back_if(|(_, earlier)| *earlier >= delay).is_some() {}
        self.delays.push_back((now, delay));
        while self.delays.pop_front_if(|(at, _)| now - *at > memory).is_some() {}
        if self.queueing() > self.wanted_queue() / 4 {
            self.last_queued = Some(now);
        }
    }

    fn measure_rate(&mut self, flight: &Flight, now: Instant) {
        let bytes = self.delivered - flight.delivered_before;
        let (acknowledged_at, sent_at) = flight.delivery_before;
        // Acknowledgements can arrive in a bunch, but data can't outrun its sending.
        let interval = (now - acknowledged_at).max(flight.sent_at - sent_at);
        let rate = bytes as f64 / interval.max(Duration::from_micros(50)).as_secs_f64();
        let is_queued = self.queueing() > self.round();
        let is_ample = self.rate().map_or(bytes as f64 >= FIRST_WINDOW / 2.0, |known| rate > known);
        if bytes < PACKET as u64 || (flight.was_idle && !is_queued && !is_ample) {
            return;
        }
        // Once the link has slowed, what it did before is no guide.
        let has_slowed = is_queued && self.rate().is_some_and(|known| rate < known / 2.0);
        let memory = if has_slowed { self.round() } else { 8 * self.round() };
        while self.rates.pop_back_if(|(_, earlier)| *earlier <= rate).is_some() {}
        self.rates.push_back((now, rate));
        while self.rates.pop_front_if(|(at, _)| now - *at > memory).is_some() {}
        let climbs = |(_, earlier)| self.is_climbing(now) && rate >= earlier * CLIMB;
        if self.last_climb.is_none_or(climbs) {
            self.last_climb = Some((now, rate));
        }
    }

    /// The pacing rate, as a multiple of the delivery rate.
    fn gain(&self, now: Instant) -> f64 {
        let latest = self.delays.back().map_or(Duration::ZERO, |&(_, delay)| delay);
        let has_been_clear = self.last_queued.is_none_or(|at| now - at > 4 * self.round());
        if self.is_climbing(now) || (has_been_clear && latest < self.wanted_queue()) {
            return 2.0;
        }
        // A change takes some three round trips to show, so a firmer hand would overshoot.
        let shortfall = self.wanted_queue().as_secs_f64() - self.queueing().as_secs_f64();
        (1.0 + shortfall / (4.0 * self.round().as_secs_f64())).clamp(0.75, 1.1)
    }

    /// At first data waits for TCP's or QUIC's slow start, so delay is no sign of a full link.
    fn is_climbing(&self, now: Instant) -> bool {
        self.last_climb.is_some_and(|(at, _)| now - at < 3 * self.round())
    }

    /// Just enough to show that the link is full.
    fn wanted_queue(&self) -> Duration {
        (self.round() / 8).max(BLUR / 2)
    }

    fn size(&self) -> f64 {
        let Some(rate) = self.rate() else { return FIRST_WINDOW };
        (rate * (4 * self.round()).as_secs_f64()).clamp(LEAST_WINDOW, MOST_WINDOW)
    }

    fn round(&self) -> Duration {
        self.least_rtt().unwrap_or_default().max(BLUR)
    }

    fn queueing(&self) -> Duration {
        self.delays.front().map_or(Duration::ZERO, |&(_, delay)| delay)
    }
}
