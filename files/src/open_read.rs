//! A read or a diff in progress: its header, and the queue through which its bytes come.

use std::{sync::mpsc as sync_mpsc, time::Duration};

use bytes::Bytes;
use tokio::sync::mpsc;
use transom_spec::wire::files::File;

/// An open read. Dropping it stops the reading and closes the file.
#[derive(Debug)]
pub struct OpenRead {
    /// The `file` message that answers the request. The caller must fill in its ref.
    pub header: File,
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
    /// The read is complete.
    End {
        /// Whether the cap on text held something back.
        truncated: bool,
    },
    /// Reading failed part-way. The text is a sentence for the user.
    Failed(String),
}

/// The producing side of a [`OpenRead`], for a thread that may block.
pub struct Producer {
    events: mpsc::Sender<ReadEvent>,
    wanted: sync_mpsc::Receiver<()>,
}

/// The [`OpenRead`] was dropped.
pub struct Cancelled;

impl OpenRead {
    /// A read whose events come from another thread, which runs one event ahead so that disk and
    /// network overlap.
    pub(super) fn with_producer(header: File) -> (Self, Producer) {
        Self::with_room(header, 1)
    }

    /// A read whose bytes are all there already.
    pub(super) fn in_memory(header: File, data: Bytes) -> Self {
        let events = [ReadEvent::Data(data), ReadEvent::End { truncated: header.truncated }];
        let (content, producer) = Self::with_room(header, events.len());
        for event in events {
            producer.events.try_send(event).expect("there is room for each event");
        }
        content
    }

    /// Waits for the next event.
    pub async fn next(&mut self) -> ReadEvent {
        self.events.recv().await.unwrap_or_else(|| ReadEvent::Failed("The read crashed.".into()))
    }

    fn with_room(header: File, room: usize) -> (Self, Producer) {
        let (sender, events) = mpsc::channel(room);
        let (_wanted, wanted) = sync_mpsc::channel();
        (Self { header, events, _wanted }, Producer { events: sender, wanted })
    }
}

impl Producer {
    /// Blocks until there is room for the event.
    pub fn send(&self, event: ReadEvent) -> Result<(), Cancelled> {
        self.events.blocking_send(event).map_err(|_| Cancelled)
    }

    /// Sleeps, but returns at once if the read is cancelled.
    pub fn pause(&self, duration: Duration) -> Result<(), Cancelled> {
        match self.wanted.recv_timeout(duration) {
            Err(sync_mpsc::RecvTimeoutError::Timeout) => Ok(()),
            _ => Err(Cancelled),
        }
    }
}
