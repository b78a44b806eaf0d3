//! One viewer's source of output: the session's holder or, once that has gone, what it stored.

use bytes::Bytes;
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;
use transom_spec::{
    Size,
    wire::{Exit, ExitReason, Refusal, SessionId},
};

use super::{LOST, Sessions, is_gone, unreachable};
use crate::holder::{
    protocol::{OUTPUT_CHUNK, Reader, Reply, Request, Writer},
    record::Remains,
};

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
pub struct Controls(mpsc::UnboundedSender<(Request, Bytes)>);

/// The other end of [`Controls`], until there is a holder to give it to.
pub struct Pending {
    controls: Controls,
    requests: mpsc::UnboundedReceiver<(Request, Bytes)>,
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
    Stored { remains: Remains, exit: Exit },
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
        (Self(sender.clone()), Pending { controls: Self(sender), requests })
    }

    /// The caller bounds this by its input credit.
    pub fn input(&self, bytes: Bytes) {
        let _ = self.0.send((Request::Input, bytes));
    }

    pub fn resize(&self, size: Size) {
        self.request(Request::Resize { size });
    }

    pub fn watch(&self, visible: bool) {
        self.request(Request::Visible { visible });
    }

    fn request(&self, request: Request) {
        let _ = self.0.send((request, Bytes::new()));
    }
}

impl Sessions {
    /// `on_written` is told how much of this viewer's input the terminal has taken.
    pub async fn view(
        &self,
        id: &SessionId,
        size: Option<Size>,
        pending: Pending,
        on_written: impl Fn(u64) + Send + 'static,
    ) -> Result<Viewer, Refusal> {
        self.facts(id)?;
        let (source, tail, head, size) = match self.call(id, &Request::View { size }, &[]).await {
            Ok((Reply::Viewing { tail, head, size }, reader, writer)) => {
                tokio::spawn(forward(pending.requests, writer));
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
            Err(error) if !is_gone(&error) => return Err(unreachable(error)),
            _ => {
                let remains = self.remains(id).await?;
                let exit = self.facts(id)?.exit.unwrap_or(LOST);
                let (tail, head, size) = (remains.tail(), remains.about.head, remains.about.size);
                (Source::Stored { remains, exit }, tail, head, size)
            }
        };
        self.mark_seen(id);
        Ok(Viewer { sessions: self.clone(), id: id.clone(), source, tail, head, size })
    }
}

impl Viewer {
    /// Waits for what follows `from`, or for a size other than `size`.
    /// If it is cancelled, the next call must ask the same, or take a snapshot.
    pub async fn read(&mut self, from: u64, size: Size) -> Read {
        loop {
            let link = match &mut self.source {
                Source::Holder(link) => link,
                Source::Stored { remains, exit } => return read_stored(remains, from, *exit),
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

    /// `None` if the session has gone and left no screen.
    pub async fn snapshot(&mut self, history: usize) -> Option<Snapshot> {
        if let Source::Holder(link) = &mut self.source {
            link.is_reading = false;
            link.controls.request(Request::Snapshot { history });
            // The answer to an abandoned read may come first.
            while let Some((reply, bytes)) = link.replies.recv().await {
                if let Reply::Snapshot { seq, size, omitted } = reply {
                    return Some(Snapshot { bytes, size, seq, omitted });
                }
            }
            self.turn_to_stored().await;
        }
        let Source::Stored { remains, .. } = &self.source else { return None };
        let about = &remains.about;
        let (bytes, omitted) = if history < about.history_lines {
            (&remains.screen, about.history_lines)
        } else {
            (&remains.history, 0)
        };
        let snapshot =
            Snapshot { bytes: bytes.clone(), size: about.size, seq: about.head, omitted };
        (!remains.is_blank()).then_some(snapshot)
    }

    async fn turn_to_stored(&mut self) {
        let remains = self.sessions.remains(&self.id).await;
        let closed = Exit { reason: ExitReason::Closed, ..LOST };
        let exit = self.sessions.facts(&self.id).ok().and_then(|facts| facts.exit);
        let remains = remains.unwrap_or_else(|_| Remains::blank(self.size));
        self.source = Source::Stored { remains, exit: exit.unwrap_or(closed) };
    }
}

fn read_stored(remains: &Remains, from: u64, exit: Exit) -> Read {
    let (size, head) = (remains.about.size, remains.about.head);
    if from >= head {
        return Read::Exited(exit);
    }
    let Some(start) = from.checked_sub(remains.tail()) else { return Read::Gone };
    let rest = remains.output.slice(start as usize..);
    Read::Output { bytes: rest.slice(..rest.len().min(OUTPUT_CHUNK)), size, head }
}

async fn forward(mut requests: mpsc::UnboundedReceiver<(Request, Bytes)>, mut writer: Writer) {
    while let Some((request, bytes)) = requests.recv().await {
        if writer.send(&request, &bytes).await.is_err() {
            return;
        }
    }
}

async fn listen(
    mut reader: Reader,
    replies: mpsc::UnboundedSender<(Reply, Bytes)>,
    on_written: impl Fn(u64),
) {
    while let Ok(reply) = reader.receive().await {
        match reply {
            (Reply::Written { bytes }, _) => on_written(bytes),
            reply => drop(replies.send(reply)),
        }
    }
}
