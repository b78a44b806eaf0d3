//! One viewer's source of output: the session's holder or, once that has gone, what it stored.

use bytes::Bytes;
use tokio::{
    select,
    sync::{mpsc, watch},
};
use tokio_util::task::AbortOnDropHandle;
use transom_spec::{
    Size,
    wire::{Exit, ExitReason, Refusal, SessionId},
};

use super::{LOST, Sessions, exited::Stored};
use transom_holder::protocol::{Reader, Reply, Request, Writer, Written};

pub struct Viewer {
    sessions: Sessions,
    id: SessionId,
    source: Source,
    /// What could be read, and the terminal's size, when it was opened.
    pub tail: u64,
    pub head: u64,
    pub size: Size,
}

/// A viewer's way to the terminal. What is sent still goes out after the viewer is dropped.
#[derive(Clone)]
pub struct Controls {
    /// Input, which its credit bounds, and reads, each of which waits for its answer.
    requests: mpsc::UnboundedSender<(Request, Bytes)>,
    /// Of these only the latest counts, so they can't pile up behind a holder that has stopped.
    size: watch::Sender<Size>,
    visible: watch::Sender<bool>,
}

/// The other end of [`Controls`], until there is a holder to give it to.
pub struct Pending {
    controls: Controls,
    outgoing: Outgoing,
}

struct Outgoing {
    requests: mpsc::UnboundedReceiver<(Request, Bytes)>,
    size: watch::Receiver<Size>,
    visible: watch::Receiver<bool>,
}

pub enum Read {
    /// `head` is where the session's output ends at present.
    Output {
        bytes: Bytes,
        size: Size,
        head: u64,
    },
    /// Only a snapshot can bring the viewer back.
    Gone,
    Exited(Exit),
}

pub struct Snapshot {
    pub bytes: Bytes,
    pub size: Size,
    pub seq: u64,
    pub omitted: usize,
}

enum Source {
    Holder(Box<HolderLink>),
    Stored(Stored),
}

struct HolderLink {
    controls: Controls,
    replies: mpsc::UnboundedReceiver<(Reply, Bytes)>,
    is_reading: bool,
    _listener: AbortOnDropHandle<()>,
}

impl Controls {
    pub fn new() -> (Self, Pending) {
        let (sender, requests) = mpsc::unbounded_channel();
        let controls = Self {
            requests: sender,
            size: watch::Sender::default(),
            visible: watch::Sender::default(),
        };
        let (size, visible) = (controls.size.subscribe(), controls.visible.subscribe());
        (controls.clone(), Pending { controls, outgoing: Outgoing { requests, size, visible } })
    }

    /// The caller bounds this by its input credit.
    pub fn input(&self, bytes: Bytes) {
        let _ = self.requests.send((Request::Input, bytes));
    }

    pub fn resize(&self, size: Size) {
        self.size.send_replace(size);
    }

    pub fn watch(&self, visible: bool) {
        self.visible.send_replace(visible);
    }

    fn request(&self, request: Request) {
        let _ = self.requests.send((request, Bytes::new()));
    }
}

impl Sessions {
    /// `on_written` is told how much of this viewer's input the terminal has taken.
    pub async fn view(
        &self,
        id: &SessionId,
        size: Option<Size>,
        pending: Pending,
        on_written: impl FnMut(Written) + Send + 'static,
    ) -> Result<Viewer, Refusal> {
        let (source, tail, head, size) = match self.call(id, &Request::View { size }, &[]).await? {
            Some((Reply::Viewing { tail, head, size }, reader, writer)) => {
                tokio::spawn(pending.outgoing.forward(writer));
                let (sender, replies) = mpsc::unbounded_channel();
                let link = HolderLink {
                    controls: pending.controls,
                    replies,
                    is_reading: false,
                    _listener: AbortOnDropHandle::new(tokio::spawn(listen(
                        reader, sender, on_written,
                    ))),
                };
                (Source::Holder(link.into()), tail, head, size)
            }
            _ => {
                let stored = self.stored(id).await?;
                let (tail, head, size) = (stored.tail(), stored.head, stored.size);
                (Source::Stored(stored), tail, head, size)
            }
        };
        self.mark_seen(id);
        Ok(Viewer { sessions: self.clone(), id: id.clone(), source, tail, head, size })
    }
}

impl Viewer {
    /// Whether the session has gone and left no screen, so that a client's copy is the only one.
    pub fn has_lost_screen(&self) -> bool {
        matches!(&self.source, Source::Stored(stored) if !stored.has_screen())
    }

    /// Waits for what follows `from`, or for a size other than `size`.
    /// If it is cancelled, the next call must ask the same, or take a snapshot.
    pub async fn read(&mut self, from: u64, size: Size) -> Read {
        loop {
            let link = match &mut self.source {
                Source::Holder(link) => link,
                Source::Stored(stored) => return stored.read(from),
            };
            if !std::mem::replace(&mut link.is_reading, true) {
                link.controls.request(Request::Read { from, size });
            }
            let reply = link.replies.recv().await;
            link.is_reading = false;
            match reply {
                Some((Reply::Output { head, size }, bytes)) => {
                    return Read::Output { bytes, size, head };
                }
                Some((Reply::Exited { exit }, _)) => return Read::Exited(exit),
                Some(_) => return Read::Gone,
                None => self.turn_to_stored().await,
            }
        }
    }

    /// An empty screen if the session has lost its own.
    pub async fn snapshot(&mut self, history: usize) -> Snapshot {
        loop {
            let link = match &mut self.source {
                Source::Holder(link) => link,
                Source::Stored(stored) => return stored.snapshot(history).await,
            };
            link.is_reading = false;
            link.controls.request(Request::Snapshot { history });
            // The answer to an abandoned read may come first.
            while let Some((reply, bytes)) = link.replies.recv().await {
                if let Reply::Snapshot { seq, size, omitted } = reply {
                    return Snapshot { bytes, size, seq, omitted };
                }
            }
            self.turn_to_stored().await;
        }
    }

    async fn turn_to_stored(&mut self) {
        let stored = self.sessions.stored(&self.id).await.unwrap_or_else(|_| {
            let exit = self.sessions.facts(&self.id).ok().and_then(|facts| facts.exit);
            Stored::without_screen(
                self.size,
                exit.unwrap_or(Exit { reason: ExitReason::Closed, ..LOST }),
            )
        });
        self.source = Source::Stored(stored);
    }
}

impl Outgoing {
    async fn forward(mut self, mut writer: Writer) {
        loop {
            let (request, bytes) = select! {
                biased;
                Ok(()) = self.size.changed() => {
                    (Request::Resize { size: *self.size.borrow_and_update() }, Bytes::new())
                }
                Ok(()) = self.visible.changed() => {
                    (Request::Visible { visible: *self.visible.borrow_and_update() }, Bytes::new())
                }
                Some(next) = self.requests.recv() => next,
                else => return,
            };
            if writer.send(&request, &bytes).await.is_err() {
                return;
            }
        }
    }
}

async fn listen(
    mut reader: Reader,
    replies: mpsc::UnboundedSender<(Reply, Bytes)>,
    mut on_written: impl FnMut(Written),
) {
    while let Ok(reply) = reader.receive().await {
        match reply {
            (Reply::Written(written), _) => on_written(written),
            reply => drop(replies.send(reply)),
        }
    }
}

#[cfg(test)]
mod tests {
    use tokio::net::UnixStream;

    use super::*;
    use transom_holder::protocol;

    #[tokio::test]
    async fn of_the_resizes_that_wait_for_a_holder_only_the_last_is_kept() {
        let (controls, Pending { controls: other, outgoing }) = Controls::new();
        (1..=100).for_each(|rows| controls.resize(Size { cols: 80, rows }));
        controls.input("key".into());
        drop((controls, other));

        let (ours, theirs) = UnixStream::pair().unwrap();
        outgoing.forward(protocol::split(ours).1).await;
        let (mut holder, mut heard) = (protocol::split(theirs).0, Vec::new());
        while let Ok((request, _)) = holder.receive::<Request>().await {
            heard.push(request);
        }
        assert_eq!(heard, [Request::Resize { size: Size { cols: 80, rows: 100 } }, Request::Input]);
    }
}
