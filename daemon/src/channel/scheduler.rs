//! Decides what a channel sends next. It does no I/O, and is told the time.
//!
//! Answers go first, then control messages at the front of a lane and small output from a terminal
//! that has little in flight. All other data waits for the window, which lanes share evenly.

use std::{
    collections::{BTreeMap, VecDeque},
    time::{Duration, Instant},
};

use bytes::Bytes;
use transom_spec::{
    limits,
    wire::{Frame, FrameType, Ref},
};

use super::window::{NeverSent, Room, Window};

/// Output that may pass a full window, for each terminal: a key's echo, or a prompt.
const INTERACTIVE: usize = 4 << 10;
/// How long one frame may occupy the link of a channel that carries a terminal.
const SLICE_TIME: Duration = Duration::from_millis(8);
const LEAST_SLICE: usize = 4 << 10;
const FIRST_SLICE: usize = 16 << 10;
/// Smaller frames gain little from deflating, and their length says more about their content.
const LEAST_DEFLATED: usize = 512;
/// A link this near, or this fast in bytes a second, outruns the compressor.
const NEAR: Duration = Duration::from_millis(2);
const FAST: f64 = 12e6;

/// Each frame is queued with a `T`, which is dropped when the frame has left.
pub struct Scheduler<T> {
    answers: VecDeque<Bytes>,
    answer_bytes: usize,
    lanes: BTreeMap<Ref, Lane<T>>,
    last_ref: Ref,
    /// The service of the lane that was served last. Idling earns a lane no more than this.
    served: u64,
    window: Window,
    /// Payload bytes for each byte on the link, lately.
    shrinkage: f64,
}

struct Lane<T> {
    queue: VecDeque<Item<T>>,
    served: u64,
    unacknowledged: usize,
    is_terminal: bool,
    is_finished: bool,
}

enum Item<T> {
    Message(Bytes),
    Data { kind: FrameType, payload: Bytes, _receipt: T },
}

#[derive(Debug, PartialEq, Eq)]
pub enum Step {
    Message(Bytes),
    /// Report it to [`Scheduler::on_sent`] before the next step.
    Frame {
        frame: Frame,
        deflate: bool,
    },
    /// Until then, or until something is queued or acknowledged.
    Wait(Option<Instant>),
    Stalled,
}

impl<T> Default for Scheduler<T> {
    fn default() -> Self {
        Self {
            answers: VecDeque::new(),
            answer_bytes: 0,
            lanes: BTreeMap::new(),
            last_ref: Ref(0),
            served: 0,
            window: Window::default(),
            shrinkage: 1.0,
        }
    }
}

impl<T> Scheduler<T> {
    pub fn push_answer(&mut self, json: Bytes) {
        self.answer_bytes += json.len();
        self.answers.push_back(json);
    }

    pub fn answer_bytes(&self) -> usize {
        self.answer_bytes
    }

    pub fn open_lane(&mut self) -> Ref {
        self.last_ref.0 = self.last_ref.0.saturating_add(1);
        let lane = Lane {
            queue: VecDeque::new(),
            served: self.served,
            unacknowledged: 0,
            is_terminal: false,
            is_finished: false,
        };
        self.lanes.insert(self.last_ref, lane);
        self.last_ref
    }

    /// Refs never repeat, so a channel that has used them all must end.
    pub fn is_out_of_refs(&self) -> bool {
        self.last_ref.0 == u32::MAX
    }

    pub fn push_message(&mut self, id: Ref, json: Bytes) {
        match self.lanes.get_mut(&id) {
            Some(lane) if !lane.queue.is_empty() => lane.queue.push_back(Item::Message(json)),
            Some(_) => self.push_answer(json),
            None => {}
        }
    }

    pub fn push_data(&mut self, id: Ref, kind: FrameType, payload: Bytes, receipt: T) {
        if let Some(lane) = self.lanes.get_mut(&id).filter(|_| !payload.is_empty()) {
            lane.is_terminal |= kind == FrameType::Output;
            lane.served = lane.served.max(self.served);
            lane.queue.push_back(Item::Data { kind, payload, _receipt: receipt });
        }
    }

    /// The lane goes once its queue has been sent.
    pub fn finish_lane(&mut self, id: Ref) {
        self.lanes.entry(id).and_modify(|lane| lane.is_finished = true);
        self.tidy(id);
    }

    /// The lane goes now, with its queue.
    pub fn drop_lane(&mut self, id: Ref) {
        self.lanes.remove(&id);
    }

    /// Payload bytes a second, once that is known.
    pub fn payload_rate(&self) -> Option<f64> {
        self.window.rate().map(|rate| rate * self.shrinkage)
    }

    pub fn step(&mut self, now: Instant) -> Step {
        let deadline = self.window.stall_deadline();
        if deadline.is_some_and(|deadline| deadline <= now) {
            return Step::Stalled;
        }
        if let Some(json) = self.answers.pop_front() {
            self.answer_bytes -= json.len();
            return Step::Message(json);
        }
        let waiting = || self.lanes.iter().filter(|(_, lane)| !lane.queue.is_empty());
        let urgent = waiting().find(|(_, lane)| lane.is_interactive());
        let next = urgent.or_else(|| waiting().min_by_key(|(_, lane)| lane.served));
        match (next.map(|(&id, _)| id), self.window.room(now)) {
            (Some(id), room) if urgent.is_some() || room == Room::Now => self.take(id),
            (Some(_), Room::At(at)) => Step::Wait(Some(at)),
            (None, Room::Now) => {
                self.window.note_idle();
                Step::Wait(deadline)
            }
            _ => Step::Wait(deadline),
        }
    }

    pub fn on_sent(&mut self, id: Ref, payload: usize, on_link: usize, now: Instant) {
        let cost = self.window.on_sent(id, payload, on_link, now);
        if payload >= LEAST_DEFLATED {
            self.shrinkage += (payload as f64 / cost as f64 - self.shrinkage) / 4.0;
        }
        if let Some(lane) = self.lanes.get_mut(&id) {
            self.served = self.served.max(lane.served);
            lane.served += cost as u64;
            lane.unacknowledged += payload;
        }
    }

    pub fn on_acknowledged(&mut self, total: u64, now: Instant) -> Result<(), NeverSent> {
        self.window.on_acknowledged(total, now, |id, payload| {
            self.lanes.entry(id).and_modify(|lane| lane.unacknowledged -= payload);
        })
    }

    fn take(&mut self, id: Ref) -> Step {
        let slice = self.slice();
        let Some(Item::Data { kind, payload, .. }) =
            self.lanes.get_mut(&id).and_then(|lane| lane.queue.front_mut())
        else {
            unreachable!("`tidy` leaves only data at the front of a lane");
        };
        let frame =
            Frame { kind: *kind, r#ref: id, payload: payload.split_to(slice.min(payload.len())) };
        self.tidy(id);
        let is_slow = self.window.least_rtt().is_none_or(|rtt| rtt >= NEAR)
            && self.window.rate().is_none_or(|rate| rate < FAST);
        Step::Frame { deflate: is_slow && frame.payload.len() >= LEAST_DEFLATED, frame }
    }

    /// Drops sent data from a lane's front, and lets the messages behind it go as answers.
    fn tidy(&mut self, id: Ref) {
        let Some(lane) = self.lanes.get_mut(&id) else { return };
        let is_done =
            |item: &mut Item<T>| !matches!(item, Item::Data { payload, .. } if !payload.is_empty());
        while let Some(item) = lane.queue.pop_front_if(is_done) {
            if let Item::Message(json) = item {
                self.answer_bytes += json.len();
                self.answers.push_back(json);
            }
        }
        if lane.is_finished && lane.queue.is_empty() {
            self.lanes.remove(&id);
        }
    }

    fn slice(&self) -> usize {
        if !self.lanes.values().any(|lane| lane.is_terminal) {
            return limits::FILE_CHUNK;
        }
        let timed = self.payload_rate().map(|rate| (rate * SLICE_TIME.as_secs_f64()) as usize);
        timed.unwrap_or(FIRST_SLICE).clamp(LEAST_SLICE, limits::FILE_CHUNK)
    }
}

impl<T> Lane<T> {
    fn is_interactive(&self) -> bool {
        matches!(self.queue.front(), Some(Item::Data { kind: FrameType::Output, payload, .. })
            if self.unacknowledged + payload.len() <= INTERACTIVE)
    }
}
