//! The client's side of the wire: greeting, requests, acknowledgements, input credit and liveness.

use std::{
    collections::VecDeque,
    sync::{Arc, OnceLock},
    time::Duration,
};

use bytes::Bytes;
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore, mpsc},
    task::JoinHandle,
    time::{Instant, timeout, timeout_at},
};
use transom_pairing::{FramedChannel, Inbound, Outbound};
use transom_spec::{
    limits,
    record::Message,
    wire::{
        self, ClientMessage, DaemonMessage, Envelope, ErrorCode, Frame, FrameType, Hello, Ref,
        ReqId, caps, send,
    },
};

use crate::{Error, input::InputQueues};

/// After this much silence we send a ping, and after as much again we give up on the channel.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(15);
/// The time between pings on an idle channel. It is longer, since pings are then most of the
/// traffic.
const IDLE_PING_INTERVAL: Duration = Duration::from_secs(50);
const CLOSE_TIMEOUT: Duration = Duration::from_secs(2);
/// Longer than the daemon's own longest deadline for an answer, which is that for a file.
const REQUEST_TIMEOUT: Duration = limits::FILE_ANSWER.saturating_add(Duration::from_secs(30));
/// The bound in bytes on each queue: unsent messages, unwritten input, and events not yet taken.
const MAX_QUEUED: usize = 128 << 20;
const PROBE: &str = "transom-probe";

/// An open channel. It makes progress while [`Self::next`] or [`Self::request`] is awaited.
pub struct Connection {
    inbound: Inbound<Error>,
    /// Bounded by `unsent_room`, of which each message holds its size until it has left.
    outgoing: mpsc::UnboundedSender<(Message, OwnedSemaphorePermit)>,
    unsent_room: Arc<Semaphore>,
    /// Which queue has overflowed, if one has. Nothing more is sent then, and reading fails.
    overflow: OnceLock<&'static str>,
    writer: JoinHandle<()>,
    /// What arrived while a request was waiting for its answer.
    set_aside: VecDeque<Event>,
    set_aside_bytes: usize,
    input: InputQueues,
    last_request: i64,
    consumed: u64,
    acknowledged: u64,
    /// When to send a ping or, if one is unanswered, when to give up.
    deadline: Instant,
    is_probing: bool,
}

/// Something that the daemon sent.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// A JSON message.
    Control {
        /// The decoded message, or `None` if [`DaemonMessage`] has no variant for it.
        message: Option<Envelope<DaemonMessage>>,
        /// The message as it was sent.
        json: Bytes,
    },
    /// A binary message: a session's output, or part of a file.
    Frame(Frame),
}

impl Connection {
    /// Sends `hello` with these capabilities, without waiting: the daemon's `welcome` is the first
    /// event. Call it from within a Tokio runtime.
    pub fn open(mut channel: FramedChannel<Error>, capabilities: &[&str]) -> Self {
        if capabilities.contains(&caps::ZSTD) {
            channel.inbound.accept_zstd();
        }
        let (outgoing, queue) = mpsc::unbounded_channel();
        let connection = Self {
            inbound: channel.inbound,
            outgoing,
            unsent_room: Semaphore::new(MAX_QUEUED).into(),
            overflow: OnceLock::new(),
            writer: tokio::spawn(write(queue, channel.outbound)),
            set_aside: VecDeque::new(),
            set_aside_bytes: 0,
            input: InputQueues::default(),
            last_request: 0,
            consumed: 0,
            acknowledged: 0,
            deadline: Instant::now() + SILENCE_TIMEOUT,
            is_probing: false,
        };
        let caps = capabilities.iter().map(|&name| name.to_owned()).collect();
        connection.send(ClientMessage::Hello(Hello { version: wire::VERSION, caps }));
        connection
    }

    /// Queues a message, and doesn't wait for an answer.
    pub fn send(&self, message: impl Into<Envelope<ClientMessage>>) {
        self.send_raw(Message::Json(message.into().encode().into()));
    }

    /// Sends a message as it is, unchecked.
    pub fn send_raw(&self, message: Message) {
        let (Message::Json(bytes) | Message::Binary(bytes)) = &message;
        let size = u32::try_from(bytes.len().max(1)).unwrap_or(u32::MAX);
        match self.unsent_room.clone().try_acquire_many_owned(size) {
            // If the writer has ended the channel is broken, which reading will report.
            Ok(room) if self.overflow.get().is_none() => drop(self.outgoing.send((message, room))),
            _ => self.note_overflow("messages that the daemon has not taken"),
        }
    }

    /// Sends input as the attachment's credit allows, and holds the rest.
    pub fn input(&mut self, attachment: Ref, input: &[u8]) {
        if self.unwritten_input() + input.len() as u64 > MAX_QUEUED as u64 {
            return self.note_overflow("input that the program has not read");
        }
        let released = self.input.push(attachment, input);
        self.send_input(attachment, released);
    }

    /// Bytes of input that are not known to have reached a terminal.
    pub fn unwritten_input(&self) -> u64 {
        self.input.unwritten()
    }

    /// Whether some input still waits for credit.
    pub fn has_held_input(&self) -> bool {
        self.input.has_waiting()
    }

    /// Drops the input that waits for credit. The attachment takes more afterwards.
    pub fn drop_held_input(&mut self, attachment: Ref) {
        self.input.drop_waiting(attachment);
    }

    /// Drops the input held for an attachment that the caller has detached.
    pub fn forget_input(&mut self, attachment: Ref) {
        self.input.forget(attachment);
    }

    /// Sends a request and waits for its answer, for 90 s at most. Other events are kept for
    /// [`Self::next`].
    ///
    /// A `submit` is answered when the program has read it, so it has no deadline for as long as
    /// the daemon answers pings. Drop the future to stop waiting.
    pub async fn request(&mut self, message: ClientMessage) -> Result<DaemonMessage, Error> {
        match message {
            ClientMessage::Submit(_) => Ok(self.ask(message).await?.0),
            _ => self.request_within(message, REQUEST_TIMEOUT).await,
        }
    }

    /// Like [`Self::request`], with the caller's own deadline.
    pub async fn request_within(
        &mut self,
        message: ClientMessage,
        time_limit: Duration,
    ) -> Result<DaemonMessage, Error> {
        Ok(timeout(time_limit, self.ask(message)).await.unwrap_or(Err(Error::Unanswered))?.0)
    }

    /// Like [`Self::request`], but gives the answer as it was sent, for the fields that
    /// [`DaemonMessage`] doesn't have.
    pub async fn request_json(&mut self, message: ClientMessage) -> Result<Bytes, Error> {
        Ok(timeout(REQUEST_TIMEOUT, self.ask(message)).await.unwrap_or(Err(Error::Unanswered))?.1)
    }

    /// Waits for the next event. This also acknowledges the frames that were returned before, which
    /// lets the daemon send more. Cancel-safe.
    pub async fn next(&mut self) -> Result<Event, Error> {
        if self.acknowledged < self.consumed {
            self.acknowledged = self.consumed;
            self.send(ClientMessage::Ack { bytes: self.consumed });
            // The daemon times acknowledgements, so this one mustn't wait behind more reading.
            tokio::task::yield_now().await;
        }
        let event = match self.set_aside.pop_front() {
            Some(event) => {
                self.set_aside_bytes -= event.size();
                event
            }
            None => self.receive().await?,
        };
        if let Event::Frame(frame) = &event {
            self.consumed += frame.payload.len() as u64;
        }
        Ok(event)
    }

    /// Closes the channel, after waiting up to 2 s for queued messages to be sent.
    pub async fn close(mut self) {
        drop(self.outgoing);
        let _ = timeout(CLOSE_TIMEOUT, &mut self.writer).await;
        self.writer.abort();
    }

    async fn ask(&mut self, message: ClientMessage) -> Result<(DaemonMessage, Bytes), Error> {
        self.last_request += 1;
        let req_id = Some(ReqId::Number(self.last_request));
        self.send(Envelope { message, req_id: req_id.clone() });
        loop {
            match self.receive().await? {
                Event::Control { message: Some(answer), json } if answer.req_id == req_id => {
                    return match answer.message {
                        DaemonMessage::Error(refusal) => Err(refusal.into()),
                        message => Ok((message, json)),
                    };
                }
                Event::Control { message: None, json } if ReqId::within(&json) == req_id => {
                    return Err(Error::Protocol(
                        "its answer can't be decoded; upgrade Transom here",
                    ));
                }
                other => {
                    self.set_aside_bytes += other.size();
                    self.set_aside.push_back(other);
                    if self.set_aside_bytes > MAX_QUEUED {
                        self.note_overflow("events that were not taken");
                    }
                }
            }
        }
    }

    async fn receive(&mut self) -> Result<Event, Error> {
        loop {
            if let Some(queue) = self.overflow.get() {
                return Err(Error::Backlog(queue));
            }
            let received = timeout_at(self.deadline, self.inbound.message()).await;
            self.deadline = Instant::now() + SILENCE_TIMEOUT;
            let was_probing = std::mem::replace(&mut self.is_probing, received.is_err());
            let probe = || Some(ReqId::Text(PROBE.into()));
            match received {
                Err(_) if was_probing => return Err(Error::Silent),
                Err(_) => self.send(Envelope { message: ClientMessage::Ping, req_id: probe() }),
                Ok(message) => match self.interpret(message?)? {
                    Event::Control { message: Some(pong), .. } if pong.req_id == probe() => {
                        self.deadline = Instant::now() + IDLE_PING_INTERVAL;
                    }
                    event => return Ok(event),
                },
            }
        }
    }

    fn interpret(&mut self, message: Message) -> Result<Event, Error> {
        let json = match message {
            Message::Binary(bytes) => return Ok(Event::Frame(Frame::decode_from_daemon(bytes)?)),
            Message::Json(json) => json,
        };
        let message = Envelope::<DaemonMessage>::decode(&json).ok();
        match message.as_ref().map(|envelope| &envelope.message) {
            Some(DaemonMessage::Attached(attached)) => {
                self.input.grant(attached.r#ref, 0, attached.credit);
            }
            Some(&DaemonMessage::InputAck { r#ref, seq, credit }) => {
                let released = self.input.grant(r#ref, seq, credit);
                self.send_input(r#ref, released);
            }
            Some(&DaemonMessage::Exit { r#ref, .. }) => self.input.forget(r#ref),
            Some(DaemonMessage::Error(refusal)) if refusal.code == ErrorCode::Version => {
                return Err(refusal.clone().into());
            }
            None => {
                if let Some(r#ref) = send::Answer::discarded_ref(&json) {
                    self.input.on_discarded(r#ref);
                }
            }
            _ => {}
        }
        Ok(Event::Control { message, json })
    }

    fn note_overflow(&self, queue: &'static str) {
        self.overflow.get_or_init(|| queue);
    }

    fn send_input(&self, r#ref: Ref, mut input: Bytes) {
        while !input.is_empty() {
            let payload = input.split_to(input.len().min(limits::FILE_CHUNK));
            let frame = Frame { kind: FrameType::Input, r#ref, payload };
            self.send_raw(Message::Binary(frame.encode()));
        }
    }
}

impl Event {
    fn size(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Control { json, .. } => json.len(),
                Self::Frame(frame) => frame.payload.len(),
            }
    }
}

async fn write(
    mut queue: mpsc::UnboundedReceiver<(Message, OwnedSemaphorePermit)>,
    mut outbound: Outbound<Error>,
) {
    while let Some((message, _room)) = queue.recv().await {
        if matches!(&message, Message::Binary(it) if it.first() == Some(&(FrameType::Input as u8)))
        {
            outbound.hurry();
        }
        let fed = outbound.feed(&message.into()).await;
        if fed.is_err() || (queue.is_empty() && outbound.flush().await.is_err()) {
            return;
        }
    }
    let _ = outbound.close().await;
}
