//! A read, a diff or a search in progress: its header, and the queue through which its bytes come.

use std::{
    cell::Cell,
    io,
    sync::mpsc as sync_mpsc,
    time::{Duration, Instant},
};

use bytes::Bytes;
use serde::Serialize;
use tokio::sync::mpsc;
use transom_spec::wire::{Refusal, files::File, search::Counted};

use super::{json_lines, refusals};

/// The least time between two reports of progress.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);

/// An open read. Dropping it stops the reading and closes the file.
#[derive(Debug)]
pub struct OpenRead<Header = File> {
    /// What the answer to the request says. The caller must fill in its ref.
    pub header: Header,
    events: mpsc::Receiver<ReadEvent>,
    /// Never sent on. Dropping it wakes a producer that is in [`Producer::pause`].
    _wanted: sync_mpsc::Sender<()>,
}

/// What comes next in a read. `End` and `Failed` are the last.
#[derive(Debug, PartialEq)]
pub enum ReadEvent {
    /// The next bytes. They are often more than one chunk on the wire may hold.
    Data(Bytes),
    /// A followed file was truncated or replaced, and its bytes start again at offset 0.
    Reset,
    /// A `readLines` is still counting.
    Counting {
        /// How far it has come.
        bytes: u64,
        /// The file's size.
        size: u64,
    },
    /// A `readLines` has found its place.
    Counted(Counted),
    /// The read is complete.
    End {
        /// Whether a limit held something back.
        truncated: bool,
    },
    /// Reading failed part-way. The text is a sentence for the user.
    Failed(String),
}

/// The producing side of a [`OpenRead`], for a thread that may block.
pub struct Producer {
    events: mpsc::Sender<ReadEvent>,
    wanted: sync_mpsc::Receiver<()>,
    last_progress: Cell<Instant>,
}

/// The producing side of an [`OpenRead`] whose bytes are JSON Lines, for a task.
pub struct LineSender(mpsc::Sender<ReadEvent>);

/// Why a producer ends early.
pub enum Stop {
    /// The [`OpenRead`] was dropped.
    Cancelled,
    Failed(io::Error),
}

impl<Header> OpenRead<Header> {
    /// A read whose events come from `job`, which gives whether a limit held something back. Also
    /// returns the function that runs it, for a thread of its own. That thread is one event ahead,
    /// so that disk and network overlap.
    pub(super) fn with_job(
        header: Header,
        job: impl FnOnce(&Producer) -> Result<bool, Stop>,
    ) -> (Self, impl FnOnce()) {
        let (read, producer) = Self::with_room(header, 1);
        let run = move || {
            let last = match job(&producer) {
                Ok(truncated) => ReadEvent::End { truncated },
                Err(Stop::Failed(error)) => {
                    let cause = refusals::cause(&error);
                    ReadEvent::Failed(format!("Reading failed part-way: {cause}."))
                }
                Err(Stop::Cancelled) => return,
            };
            let _ = producer.send(last);
        };
        (read, run)
    }

    /// A read whose lines come from the task that `start` returns. Dropping the read ends the task.
    pub(super) fn with_task<Task: Future<Output = Result<(), Refusal>> + Send + 'static>(
        header: Header,
        start: impl FnOnce(LineSender) -> Task,
    ) -> Self {
        let (read, Producer { events, .. }) = Self::with_room(header, 1);
        let task = start(LineSender(events.clone()));
        tokio::spawn(async move {
            let last = tokio::select! {
                () = events.closed() => return,
                outcome = task => match outcome {
                    Ok(()) => ReadEvent::End { truncated: false },
                    Err(refusal) => ReadEvent::Failed(refusal.msg),
                },
            };
            let _ = events.send(last).await;
        });
        read
    }

    /// Waits for the next event.
    pub async fn next(&mut self) -> ReadEvent {
        self.events.recv().await.unwrap_or_else(|| ReadEvent::Failed("The read crashed.".into()))
    }

    fn with_room(header: Header, room: usize) -> (Self, Producer) {
        let (sender, events) = mpsc::channel(room);
        let (_wanted, wanted) = sync_mpsc::channel();
        let producer = Producer { events: sender, wanted, last_progress: Instant::now().into() };
        (Self { header, events, _wanted }, producer)
    }
}

impl OpenRead {
    /// A read whose bytes are all there already.
    pub(super) fn in_memory(header: File, data: Bytes) -> Self {
        let events = [ReadEvent::Data(data), ReadEvent::End { truncated: header.truncated }];
        let (content, producer) = Self::with_room(header, events.len());
        for event in events {
            producer.events.try_send(event).expect("there is room for each event");
        }
        content
    }
}

impl LineSender {
    /// Sends one line for each value, once there is room.
    pub async fn send(&self, values: &[impl Serialize]) {
        let _ = self.0.send(ReadEvent::Data(json_lines(values))).await;
    }
}

impl Producer {
    /// Blocks until there is room for the event.
    pub fn send(&self, event: ReadEvent) -> Result<(), Stop> {
        self.events.blocking_send(event).map_err(|_| Stop::Cancelled)
    }

    /// Sleeps, but returns at once if the read is cancelled.
    pub fn pause(&self, duration: Duration) -> Result<(), Stop> {
        match self.wanted.recv_timeout(duration) {
            Err(sync_mpsc::RecvTimeoutError::Timeout) => Ok(()),
            _ => Err(Stop::Cancelled),
        }
    }

    /// Whether it is time to report progress. Work that sends nothing for long must call this
    /// often, since it is also how that work learns of a cancel.
    pub fn is_progress_due(&self) -> Result<bool, Stop> {
        if self.events.is_closed() {
            return Err(Stop::Cancelled);
        }
        let is_due = self.last_progress.get().elapsed() >= PROGRESS_INTERVAL;
        if is_due {
            self.last_progress.set(Instant::now());
        }
        Ok(is_due)
    }
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Failed(error)
    }
}
