//! One viewer of a session. It reads from the session's holder or, once that has gone, from what
//! the holder stored.

use bytes::Bytes;
use tokio::{
    select,
    sync::{mpsc, watch},
};
use tokio_util::task::AbortOnDropHandle;
use transom_spec::{
    Size,
    wire::{Exit, ExitReason, Refusal, SessionId, terminal::Profile},
};

use super::{LOST, Sessions, exited::ExitedSession, holder_calls::Answered};
use transom_holder::protocol::{Reader, Reply, Request, Writer, Written};

/// The reading side of a viewer. Input goes through [`Controls`].
pub struct Viewer {
    sessions: Sessions,
    id: SessionId,
    source: Source,
    /// The offset of the oldest output that could be read, when the viewer was opened.
    pub tail: u64,
    /// The offset at which the output ended then.
    pub head: u64,
    /// The terminal's size then.
    pub size: Size,
}

/// Sends a viewer's input, size, profile and visibility to the holder. What is queued still goes out after
/// the viewer is dropped.
#[derive(Clone)]
pub struct Controls {
    /// Input and reads. Credit bounds the input, and each read waits for its answer.
    requests: mpsc::UnboundedSender<(Request, Bytes)>,
    /// Of these only the latest value counts, so they can't pile up behind a stopped holder.
    size: watch::Sender<Size>,
    profile: watch::Sender<Option<Profile>>,
    visible: watch::Sender<bool>,
}

/// The receiving end of [`Controls`], which [`Sessions::view`] connects to the holder.
pub struct PendingControls {
    controls: Controls,
    outgoing: Outgoing,
}

struct Outgoing {
    requests: mpsc::UnboundedReceiver<(Request, Bytes)>,
    size: watch::Receiver<Size>,
    profile: watch::Receiver<Option<Profile>>,
    visible: watch::Receiver<bool>,
}

/// The result of [`Viewer::read`].
pub enum Read {
    /// Output that was written at `size`. `head` is where the session's output ends at present.
    Output { bytes: Bytes, size: Size, head: u64 },
    /// That output is no longer kept, so the viewer needs a snapshot.
    Gone,
    /// The program has exited, and all of its output has been read.
    Exited(Exit),
}

/// Escape sequences that redraw the screen.
pub struct Snapshot {
    pub bytes: Bytes,
    pub size: Size,
    /// The offset in the output up to which it is current.
    pub seq: u64,
    /// How many older lines of history it leaves out.
    pub omitted: usize,
}

enum Source {
    Holder(Box<HolderLink>),
    Exited(ExitedSession),
}

struct HolderLink {
    controls: Controls,
    replies: mpsc::UnboundedReceiver<(Reply, Bytes)>,
    is_reading: bool,
    _listener: AbortOnDropHandle<()>,
}

impl Controls {
    /// Controls that can be used at once, before the session is known or reached.
    pub fn new() -> (Self, PendingControls) {
        let (sender, requests) = mpsc::unbounded_channel();
        let controls = Self {
            requests: sender,
            size: watch::Sender::default(),
            profile: watch::Sender::default(),
            visible: watch::Sender::default(),
        };
        let outgoing = Outgoing {
            requests,
            size: controls.size.subscribe(),
            profile: controls.profile.subscribe(),
            visible: controls.visible.subscribe(),
        };
        (controls.clone(), PendingControls { controls, outgoing })
    }

    /// Queues input. The caller must bound it by its input credit.
    pub fn input(&self, bytes: Bytes) {
        let _ = self.requests.send((Request::Input, bytes));
    }

    /// Asks for the terminal to have this viewer's size.
    pub fn resize(&self, size: Size) {
        self.size.send_replace(size);
    }

    /// Says what this viewer's terminal looks like and can do.
    pub fn describe(&self, profile: Option<Profile>) {
        self.profile.send_replace(profile);
    }

    /// Says whether a person can see this viewer.
    pub fn watch(&self, visible: bool) {
        self.visible.send_replace(visible);
    }

    fn request(&self, request: Request) {
        let _ = self.requests.send((request, Bytes::new()));
    }
}

impl Sessions {
    /// Opens a viewer. `on_written` is told how much of its input the terminal has taken.
    pub async fn view(
        &self,
        id: &SessionId,
        size: Option<Size>,
        mut pending: PendingControls,
        on_written: impl FnMut(Written) + Send + 'static,
    ) -> Result<Viewer, Refusal> {
        let view =
            Request::View { size, profile: pending.outgoing.profile.borrow_and_update().clone() };
        let (source, tail, head, size) = match self.call(id, &view, &[]).await? {
            Some(Answered {
                reply: Reply::Viewing { tail, head, size, takes_profile },
                reader,
                writer,
                ..
            }) => {
                tokio::spawn(pending.outgoing.forward(writer, takes_profile));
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
                let stored = self.open_exited(id).await?;
                let (tail, head, size) = (stored.tail(), stored.head, stored.size);
                (Source::Exited(stored), tail, head, size)
            }
        };
        self.mark_seen(id);
        Ok(Viewer { sessions: self.clone(), id: id.clone(), source, tail, head, size })
    }
}

impl Viewer {
    /// Whether the session has gone and left no screen, so that a client's copy is the only one.
    pub fn has_lost_screen(&self) -> bool {
        matches!(&self.source, Source::Exited(stored) if !stored.has_screen())
    }

    /// Waits for what follows `from`, or for a size other than `size`.
    /// If it is cancelled, the next call must ask the same, or take a snapshot.
    pub async fn read(&mut self, from: u64, size: Size) -> Read {
        loop {
            let link = match &mut self.source {
                Source::Holder(link) => link,
                Source::Exited(stored) => return stored.read(from),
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
                None => self.switch_to_stored().await,
            }
        }
    }

    /// A snapshot with up to `history` lines. It is empty if the session has lost its screen.
    pub async fn snapshot(&mut self, history: usize) -> Snapshot {
        loop {
            let link = match &mut self.source {
                Source::Holder(link) => link,
                Source::Exited(stored) => return stored.snapshot(history).await,
            };
            link.is_reading = false;
            link.controls.request(Request::Snapshot { history });
            // The answer to an abandoned read may come first.
            while let Some((reply, bytes)) = link.replies.recv().await {
                if let Reply::Snapshot { seq, size, omitted } = reply {
                    return Snapshot { bytes, size, seq, omitted };
                }
            }
            self.switch_to_stored().await;
        }
    }

    async fn switch_to_stored(&mut self) {
        let stored = self.sessions.open_exited(&self.id).await.unwrap_or_else(|_| {
            let exit = self.sessions.record(&self.id).ok().and_then(|record| record.exit);
            ExitedSession::without_screen(
                self.size,
                exit.unwrap_or(Exit { reason: ExitReason::Closed, ..LOST }),
            )
        });
        self.source = Source::Exited(stored);
    }
}

impl Outgoing {
    async fn forward(mut self, mut writer: Writer, takes_profile: bool) {
        loop {
            let (request, bytes) = select! {
                biased;
                Ok(()) = self.profile.changed(), if takes_profile => {
                    let profile = self.profile.borrow_and_update().clone();
                    (Request::Describe { profile }, Bytes::new())
                }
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
        let (controls, PendingControls { controls: other, outgoing }) = Controls::new();
        (1..=100).for_each(|rows| controls.resize(Size { cols: 80, rows }));
        controls.input("key".into());
        drop((controls, other));

        let (ours, theirs) = UnixStream::pair().unwrap();
        outgoing.forward(protocol::split(ours).1, true).await;
        let (mut holder, mut heard) = (protocol::split(theirs).0, Vec::new());
        while let Ok((request, _)) = holder.receive::<Request>().await {
            heard.push(request);
        }
        assert_eq!(heard, [Request::Resize { size: Size { cols: 80, rows: 100 } }, Request::Input]);
    }
}
