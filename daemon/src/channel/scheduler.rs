//! Decides what a channel sends next.
//!
//! One channel carries answers, the echo of keys, floods of output and files, over one ordered
//! connection. Whatever has been sent can't be overtaken, so bulk data must wait here, and must
//! leave in frames so small that an echo never waits long behind one.
//!
//! Each stream has a *lane*, a queue that keeps its messages and data in order. Control messages
//! go first: answers, events, and those that have reached the front of their lane. Next goes small
//! output from a terminal that has little in flight, which is probably an echo or a prompt. Neither
//! waits for the [`Window`]. All other data does, and then the lane that has been served the fewest
//! bytes goes next, so that busy lanes share the link evenly.
//!
//! It does no I/O, and is told the time.

use std::{
    collections::{BTreeMap, VecDeque},
    time::{Duration, Instant},
};

use bytes::Bytes;
use transom_spec::{
    limits,
    wire::{Frame, FrameType, Ref},
};

use super::{
    compressor::Outlook,
    window::{NeverSent, Room, Window},
};

/// Bytes of output that may pass a full window, for each terminal: a key's echo, or a prompt.
const INTERACTIVE: usize = 4 << 10;
/// How long one frame may occupy the link of a channel that carries a terminal.
const FRAME_TIME: Duration = Duration::from_millis(8);
/// The bounds on that in bytes: the smallest limit, and the limit until the rate is known.
const MIN_FRAME: usize = 4 << 10;
const INITIAL_FRAME: usize = 16 << 10;
/// Smaller frames gain little from deflating, and their length says more about their content.
const MIN_DEFLATED: usize = 512;
/// On a link with a shorter round trip, or with more bytes a second, deflating costs more time
/// than it saves.
const NEAR_RTT: Duration = Duration::from_millis(2);
const FAST_RATE: f64 = 12e6;

/// All that one channel has yet to send. Data is queued with a receipt of type `T`, which is
/// dropped when the last of that data has left.
pub struct Scheduler<T> {
    /// The control messages that wait behind no data, and their size.
    ready: VecDeque<Bytes>,
    ready_bytes: usize,
    lanes: BTreeMap<Ref, Lane<T>>,
    last_ref: Ref,
    /// The `served` of the lane that sent last. A lane that was idle is moved up to this, so that
    /// it can't then take the whole link to make up for the time that it sent nothing.
    served: u64,
    window: Window,
    /// Payload bytes for each byte on the link, lately.
    compression: f64,
}

struct Lane<T> {
    queue: VecDeque<Item<T>>,
    /// The bytes on the link that this lane has been charged.
    served: u64,
    /// Its payload bytes in flight.
    unacknowledged: usize,
    /// What it has yet to send of one text, if it carries one.
    text_left: u64,
    is_terminal: bool,
    is_finished: bool,
}

enum Item<T> {
    Message(Bytes),
    Data { kind: FrameType, payload: Bytes, _receipt: T },
}

/// What the sending task must do next.
#[derive(Debug, PartialEq, Eq)]
pub enum Step {
    /// Send this control message.
    Message(Bytes),
    /// Send this frame, and report it to [`Scheduler::on_sent`] before the next step.
    Frame { frame: Frame, deflate: bool },
    /// Wait until this time, if any, or until something is queued or acknowledged.
    Wait(Option<Instant>),
    /// Close the channel: the client has acknowledged nothing for too long.
    Stalled,
}

impl<T> Default for Scheduler<T> {
    fn default() -> Self {
        Self {
            ready: VecDeque::new(),
            ready_bytes: 0,
            lanes: BTreeMap::new(),
            last_ref: Ref(0),
            served: 0,
            window: Window::default(),
            compression: 1.0,
        }
    }
}

impl<T> Scheduler<T> {
    /// Queues a control message ahead of all data.
    pub fn push_ahead(&mut self, json: Bytes) {
        self.ready_bytes += json.len();
        self.ready.push_back(json);
    }

    /// The size of the control messages that are ready to go.
    pub fn ready_bytes(&self) -> usize {
        self.ready_bytes
    }

    /// Opens an empty lane, and returns its new ref.
    pub fn open_lane(&mut self) -> Ref {
        self.last_ref.0 = self.last_ref.0.saturating_add(1);
        let lane = Lane {
            queue: VecDeque::new(),
            served: self.served,
            unacknowledged: 0,
            text_left: 0,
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

    /// Queues a control message behind a lane's data. If the lane has gone, it is dropped.
    pub fn push_message(&mut self, id: Ref, json: Bytes) {
        match self.lanes.get_mut(&id) {
            Some(lane) if !lane.queue.is_empty() => lane.queue.push_back(Item::Message(json)),
            Some(_) => self.push_ahead(json),
            None => {}
        }
    }

    /// Queues data in a lane, to be sent as one frame or several.
    pub fn push_data(&mut self, id: Ref, kind: FrameType, payload: Bytes, receipt: T) {
        if let Some(lane) = self.lanes.get_mut(&id).filter(|_| !payload.is_empty()) {
            lane.is_terminal |= kind == FrameType::Output;
            lane.served = lane.served.max(self.served);
            lane.queue.push_back(Item::Data { kind, payload, _receipt: receipt });
        }
    }

    /// Notes that a lane will carry about `bytes` of one text.
    pub fn expect_text(&mut self, id: Ref, bytes: u64) {
        self.lanes.entry(id).and_modify(|lane| lane.text_left = bytes);
    }

    /// Whether a lane may still send.
    pub fn has_lane(&self, id: Ref) -> bool {
        self.lanes.contains_key(&id)
    }

    /// What decides how a lane's next frame is best compressed.
    pub fn outlook(&self, id: Ref, now: Instant) -> Outlook {
        Outlook {
            text_left: self.lanes.get(&id).map_or(0, |lane| lane.text_left),
            round_trip: self.window.min_rtt(),
            rate: self.window.rate().filter(|_| !self.window.is_starting_up(now)),
        }
    }

    /// Removes a lane once its queue has been sent.
    pub fn finish_lane(&mut self, id: Ref) {
        self.lanes.entry(id).and_modify(|lane| lane.is_finished = true);
        self.advance(id);
    }

    /// Removes a lane now, and discards its queue.
    pub fn drop_lane(&mut self, id: Ref) {
        self.lanes.remove(&id);
    }

    /// Payload bytes a second, once that is known.
    pub fn payload_rate(&self) -> Option<f64> {
        self.window.rate().map(|rate| rate * self.compression)
    }

    /// Takes the next thing to send off its queue, or says what to wait for.
    pub fn step(&mut self, now: Instant) -> Step {
        let deadline = self.window.stall_deadline();
        if deadline.is_some_and(|deadline| deadline <= now) {
            return Step::Stalled;
        }
        if let Some(json) = self.ready.pop_front() {
            self.ready_bytes -= json.len();
            return Step::Message(json);
        }
        let waiting = || self.lanes.iter().filter(|(_, lane)| !lane.queue.is_empty());
        let urgent = waiting().find(|(_, lane)| lane.is_interactive());
        let next = urgent.or_else(|| waiting().min_by_key(|(_, lane)| lane.served));
        match (next.map(|(&id, _)| id), self.window.room(now)) {
            (Some(id), room) if urgent.is_some() || room == Room::Now => {
                self.window.note_taken(now);
                self.take(id)
            }
            (Some(_), Room::At(at)) => Step::Wait(Some(at)),
            (None, Room::Now) => {
                self.window.note_idle();
                Step::Wait(deadline)
            }
            _ => Step::Wait(deadline),
        }
    }

    /// Notes a frame of `payload` bytes that took `on_link` bytes once deflated.
    pub fn on_sent(&mut self, id: Ref, payload: usize, on_link: usize, now: Instant) {
        let cost = self.window.on_sent(id, payload, on_link, now);
        if payload >= MIN_DEFLATED {
            self.compression += (payload as f64 / cost as f64 - self.compression) / 4.0;
        }
        if let Some(lane) = self.lanes.get_mut(&id) {
            self.served = self.served.max(lane.served);
            lane.served += cost as u64;
            lane.unacknowledged += payload;
            lane.text_left = lane.text_left.saturating_sub(payload as u64);
        }
    }

    /// Takes in an `ack` of `total` payload bytes.
    pub fn on_acknowledged(&mut self, total: u64, now: Instant) -> Result<(), NeverSent> {
        self.window.on_acknowledged(total, now, |id, payload| {
            self.lanes.entry(id).and_modify(|lane| lane.unacknowledged -= payload);
        })
    }

    fn take(&mut self, id: Ref) -> Step {
        let frame_size = self.frame_size();
        let Some(Item::Data { kind, payload, .. }) =
            self.lanes.get_mut(&id).and_then(|lane| lane.queue.front_mut())
        else {
            unreachable!("`advance` leaves only data at the front of a lane");
        };
        let frame = Frame {
            kind: *kind,
            r#ref: id,
            payload: payload.split_to(frame_size.min(payload.len())),
        };
        self.advance(id);
        let is_slow = self.window.min_rtt().is_none_or(|rtt| rtt >= NEAR_RTT)
            && self.window.rate().is_none_or(|rate| rate < FAST_RATE);
        Step::Frame { deflate: is_slow && frame.payload.len() >= MIN_DEFLATED, frame }
    }

    /// Drops sent data from a lane's front, and makes the messages behind it ready.
    fn advance(&mut self, id: Ref) {
        let Some(lane) = self.lanes.get_mut(&id) else { return };
        let is_done =
            |item: &mut Item<T>| !matches!(item, Item::Data { payload, .. } if !payload.is_empty());
        while let Some(item) = lane.queue.pop_front_if(is_done) {
            if let Item::Message(json) = item {
                self.ready_bytes += json.len();
                self.ready.push_back(json);
            }
        }
        if lane.is_finished && lane.queue.is_empty() {
            self.lanes.remove(&id);
        }
    }

    /// The most payload for the next frame. Without a terminal there is no echo to keep quick.
    fn frame_size(&self) -> usize {
        if !self.lanes.values().any(|lane| lane.is_terminal) {
            return limits::FILE_CHUNK;
        }
        let timed = self.payload_rate().map(|rate| (rate * FRAME_TIME.as_secs_f64()) as usize);
        timed.unwrap_or(INITIAL_FRAME).clamp(MIN_FRAME, limits::FILE_CHUNK)
    }
}

impl<T> Lane<T> {
    fn is_interactive(&self) -> bool {
        matches!(self.queue.front(), Some(Item::Data { kind: FrameType::Output, payload, .. })
            if self.unacknowledged + payload.len() <= INTERACTIVE)
    }
}
