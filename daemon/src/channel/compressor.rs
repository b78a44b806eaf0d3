//! Decides how each frame is compressed, and compresses it.
//!
//! Most frames are deflated, each on its own. A long text is much smaller as one zstd stream, but
//! that takes megabytes of memory, so a channel has one stream at most, and only while it pays. A
//! stream belongs to one read: the size of a message must never depend on another read's content.
//!
//! On a slow link the processor has time to spare, and the stream starts again with more effort.
//! If the link then has to wait for the processor, it goes back to less for the rest of the read.
//!
//! It does no I/O, and is told the time.

use std::time::{Duration, Instant};

use transom_spec::{
    record::{Deflater, Effort, Message, Packed, ZstdEncoder},
    wire::{Frame, Hello, Ref, caps},
};

const DEFLATE_LEVEL: u32 = 5;
/// With less text to come, a stream saves too few bytes to be worth beginning.
const MIN_STREAM: u64 = 128 << 10;
/// With less, more effort saves too little to make up for the history that a new stream lacks.
const MIN_THOROUGH_STREAM: u64 = 1 << 20;
/// A link with a shorter round trip is a local one, and is taken to be fast.
const FAR_RTT: Duration = Duration::from_millis(10);
/// Bytes a second. Below the first, there is time for [`Effort::Thorough`]. From the second, even
/// [`Effort::Quick`] can't keep up, and would hide that the link needs no compression at all.
const SLOW_RATE: f64 = 300e3;
const FAST_RATE: f64 = 8e6;
/// How often a thorough stream checks that compressing takes less than 3/4 of its time.
const LOAD_PERIOD: Duration = Duration::from_secs(1);

/// What is known of a frame's lane and of the link.
#[derive(Clone, Copy, Debug)]
pub struct Outlook {
    /// The bytes of one text that the lane has yet to send, this frame included.
    pub text_left: u64,
    /// The round-trip time with no queue.
    pub round_trip: Option<Duration>,
    /// Bytes a second on the link, once that figure has stopped growing.
    pub rate: Option<f64>,
}

/// One channel's compression.
pub struct Compressor {
    may_deflate: bool,
    may_stream: bool,
    deflater: Option<Deflater>,
    stream: Option<ReadStream>,
}

/// The zstd stream, and the read that it belongs to.
struct ReadStream {
    lane: Ref,
    encoder: ZstdEncoder,
    stage: Stage,
}

#[derive(Clone, Copy)]
enum Stage {
    Quick,
    /// It has been `busy` compressing for this long, `since` the last check.
    Thorough {
        since: Instant,
        busy: Duration,
    },
    /// More effort was tried, and took too long.
    QuickForGood,
}

impl Compressor {
    /// Uses only what the client has said that it can decode.
    pub fn for_client(hello: &Hello) -> Self {
        let (may_deflate, may_stream) = (hello.has(caps::DEFLATE), hello.has(caps::ZSTD));
        Self { may_deflate, may_stream, deflater: None, stream: None }
    }

    /// Compresses a frame. The result must be sent.
    pub fn pack(&mut self, frame: &Frame, outlook: Outlook, clock: impl Fn() -> Instant) -> Packed {
        let message = Message::Binary(frame.encode());
        let began = clock();
        if self.may_stream && outlook.rate.is_none_or(|rate| rate < FAST_RATE) {
            self.plan(frame.r#ref, outlook, began);
            if let Some(stream) = self.stream.as_mut().filter(|stream| stream.lane == frame.r#ref) {
                let packed = stream.encoder.pack(message.clone());
                if let Stage::Thorough { busy, .. } = &mut stream.stage {
                    *busy += clock() - began;
                }
                match packed {
                    Ok(packed) => return packed,
                    // Memory is short, and DEFLATE needs little.
                    Err(_) => (self.stream, self.may_stream) = (None, false),
                }
            }
        }
        if !self.may_deflate {
            return message.into();
        }
        self.deflater.get_or_insert_with(|| Deflater::new(DEFLATE_LEVEL)).pack(message)
    }

    /// Frees the stream if its lane has gone, and gives the record that tells the client.
    pub fn end_stream_unless(&mut self, has_lane: impl Fn(Ref) -> bool) -> Option<Packed> {
        self.stream.take_if(|stream| !has_lane(stream.lane)).map(|stream| stream.encoder.end())
    }

    /// Begins a stream for `lane`, or begins its stream again with another effort, if that pays.
    fn plan(&mut self, lane: Ref, outlook: Outlook, now: Instant) {
        let is_far = outlook.round_trip.is_some_and(|rtt| rtt >= FAR_RTT);
        let has_time = outlook.text_left >= MIN_THOROUGH_STREAM
            && outlook.rate.is_some_and(|rate| rate < SLOW_RATE);
        let thorough = Stage::Thorough { since: now, busy: Duration::ZERO };
        let (stage, effort) = match &mut self.stream {
            None if !is_far || outlook.text_left < MIN_STREAM => return,
            None if has_time => (thorough, Effort::Thorough),
            None => (Stage::Quick, Effort::Quick),
            Some(stream) if stream.lane != lane => return,
            Some(stream) => match stream.stage {
                Stage::Quick if has_time => (thorough, Effort::Thorough),
                Stage::Thorough { since, busy } if now - since >= LOAD_PERIOD => {
                    if busy < (now - since) * 3 / 4 {
                        stream.stage = thorough;
                        return;
                    }
                    (Stage::QuickForGood, Effort::Quick)
                }
                _ => return,
            },
        };
        transom_platform::release_large_allocations();
        let encoder = ZstdEncoder::new(effort, outlook.text_left).ok();
        self.stream = encoder.map(|encoder| ReadStream { lane, encoder, stage });
    }
}
