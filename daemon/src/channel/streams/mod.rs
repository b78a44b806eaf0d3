//! A channel's streams: its attachments, reads, uploads and forwards, each named by a ref.
//!
//! Every stream is a task and an entry in one table. The task holds a [`Stream`], through which it
//! sends. The entry takes the frames that the client sends under the ref, within the stream's
//! credit. Dropping the entry aborts the task and discards what it has queued, and that is the
//! only way in which a stream is cancelled, also when the whole channel ends.
//!
//! A new kind of stream needs a variant of [`Kind`] with its [`Rules`], a method here that opens
//! it, and a file with its task. Data may flow in either direction, or in both.

mod attachment;
mod conversation;
mod forward;
mod history;
mod read;
mod stream;
mod upload;

use std::{mem::discriminant, sync::Arc};

use bytes::Bytes;
use futures_util::FutureExt;
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;
use transom_files::OpenRead;
use transom_pairing::ChannelError;
use transom_spec::{
    Size,
    credit::ReceiveCredit,
    limits,
    wire::{
        Attach, ErrorCode, Frame, FrameType, Ref, Refusal, ReqId,
        conversation::ReadConversation,
        review, search,
        terminal::{Page, Profile},
    },
};
use transom_transcripts::Transcript;

use self::stream::{Stream, StreamState};
pub use self::{attachment::Attachment, forward::Target as ForwardTarget, upload::Upload};
use super::outbox::Outbox;
use crate::{
    awake::Awake,
    forwards::{
        Forwards,
        pump::{Inlet, pump},
    },
    inbox::{Inbox, UploadKey},
    sessions::Sessions,
};

/// The table of one channel's streams. Dropping it ends them all.
pub struct Streams {
    outbox: Outbox,
    /// On a paired device's channel, whose attachments keep the computer awake.
    awake: Option<Awake>,
    /// Not a map by ref, since a read has no ref until its file is open. The limits keep it short.
    entries: Vec<Entry>,
    /// The terminal that shows the attachments, if the client has described it.
    profile: Option<Profile>,
}

struct Entry {
    kind: Kind,
    state: Arc<StreamState>,
    task: AbortOnDropHandle<()>,
}

/// The kind of a stream, with the way from the client to its task.
enum Kind {
    Attachment(Attachment),
    Read,
    Search,
    Review,
    Conversation,
    History,
    Forward(Inlet),
    /// The credit bounds what can wait in `chunks`.
    Upload {
        size: u64,
        key: Option<UploadKey>,
        chunks: mpsc::UnboundedSender<Bytes>,
    },
}

/// The limits on one kind of stream.
struct Rules {
    /// How many a channel may have open, and what the client is told when it asks for another.
    max_open: usize,
    busy: &'static str,
    /// `None` if no data flows to the daemon.
    inflow: Option<Inflow>,
}

/// The limits on the data that a client sends on a stream.
struct Inflow {
    frame_type: FrameType,
    /// How far the credit runs ahead of what the task has consumed.
    buffer_size: u64,
    /// The stream's whole length, if the client has declared it.
    length: Option<u64>,
    /// Why the channel is closed if the client sends more.
    overrun: &'static str,
}

impl Kind {
    fn rules(&self) -> Rules {
        match *self {
            Self::Attachment(_) => Rules {
                max_open: limits::ATTACHMENTS_PER_CHANNEL,
                busy: "A channel can have 64 attachments at most.",
                inflow: Some(Inflow {
                    frame_type: FrameType::Input,
                    buffer_size: limits::INPUT_CREDIT,
                    length: None,
                    overrun: "it sent input beyond its credit",
                }),
            },
            Self::Read => Rules {
                max_open: limits::READS_PER_CHANNEL,
                busy: "Two files are already being read.",
                inflow: None,
            },
            Self::Search => Rules {
                max_open: limits::SEARCHES_PER_CHANNEL,
                busy: "Four searches are already under way.",
                inflow: None,
            },
            Self::Review => Rules {
                max_open: limits::REVIEWS_PER_CHANNEL,
                busy: "Four comparisons are already under way.",
                inflow: None,
            },
            Self::Conversation => Rules {
                max_open: limits::CONVERSATIONS_PER_CHANNEL,
                busy: "Four conversations are already being read.",
                inflow: None,
            },
            Self::History => Rules {
                max_open: limits::HISTORY_READS_PER_CHANNEL,
                busy: "Four parts of history are already being read.",
                inflow: None,
            },
            Self::Forward(_) => Rules {
                max_open: limits::FORWARDS_PER_CHANNEL,
                busy: "128 connections are already being forwarded.",
                inflow: Some(Inflow {
                    frame_type: FrameType::UploadChunk,
                    buffer_size: limits::FORWARD_CREDIT,
                    length: None,
                    overrun: "it sent beyond a forward's credit",
                }),
            },
            Self::Upload { size, .. } => Rules {
                max_open: limits::UPLOADS_PER_CHANNEL,
                busy: "Two files are already being uploaded.",
                inflow: Some(Inflow {
                    frame_type: FrameType::UploadChunk,
                    buffer_size: limits::UPLOAD_CREDIT,
                    length: Some(size),
                    overrun: "it uploaded beyond its credit or the file's size",
                }),
            },
        }
    }

    /// Passes on data from the client that is within the stream's credit.
    fn deliver(&self, data: Bytes) {
        match self {
            Self::Attachment(attachment) => attachment.input(data),
            Self::Read | Self::Search | Self::Review | Self::Conversation | Self::History => {}
            Self::Forward(inlet) => inlet.data(data),
            Self::Upload { chunks, .. } => drop(chunks.send(data)),
        }
    }
}

impl Streams {
    /// An empty table, whose streams will send through `outbox`.
    pub fn new(outbox: Outbox, awake: Option<Awake>) -> Self {
        Self { outbox, awake, entries: Vec::new(), profile: None }
    }

    /// Sets the profile of the open attachments, and of later ones.
    pub fn describe_terminal(&mut self, profile: Profile) {
        self.profile = Some(profile);
        for entry in &self.entries {
            if let Kind::Attachment(attachment) = &entry.kind {
                attachment.describe(self.profile());
            }
        }
    }

    /// What [`Self::describe_terminal`] was last given.
    pub fn profile(&self) -> Option<Profile> {
        self.profile.clone()
    }

    /// Opens an attachment, which answers `req_id` with `attached` or an error. `request` is a
    /// future because it may have to start the session first.
    pub fn attach(
        &mut self,
        req_id: Option<ReqId>,
        sessions: &Sessions,
        size: Option<Size>,
        request: impl Future<Output = Result<Attach, Refusal>> + Send + 'static,
    ) -> Result<(), Refusal> {
        let (attachment, opening) = Attachment::new(sessions, size);
        attachment.describe(self.profile());
        let counted = self.awake.as_ref().map(Awake::device_attachment);
        self.open(Kind::Attachment(attachment), |stream| {
            opening.serve(stream, req_id, request).map(|()| drop(counted))
        })
    }

    /// Opens a read, which answers `req_id` with `file` or an error once `opening` is done.
    /// `length` is the most that was asked for, and `None` for a followed file.
    pub fn read(
        &mut self,
        req_id: Option<ReqId>,
        opening: impl Future<Output = Result<OpenRead, Refusal>> + Send + 'static,
        length: Option<u64>,
    ) -> Result<(), Refusal> {
        self.open(Kind::Read, |stream| read::serve_file(stream, req_id, opening, length))
    }

    /// Opens a search or a count of lines, which answers `req_id` once `opening` is done.
    pub fn search<Header: Clone + Send + 'static>(
        &mut self,
        req_id: Option<ReqId>,
        opening: impl Future<Output = Result<OpenRead<Header>, Refusal>> + Send + 'static,
        answer: fn(Ref, Header) -> search::Answer,
    ) -> Result<(), Refusal> {
        self.open(Kind::Search, |stream| read::serve(stream, req_id, opening, answer))
    }

    /// Opens a comparison or a read of diffs, which answers `req_id` once `opening` is done.
    pub fn review<Header: Clone + Send + 'static>(
        &mut self,
        req_id: Option<ReqId>,
        opening: impl Future<Output = Result<OpenRead<Header>, Refusal>> + Send + 'static,
        answer: fn(Ref, Header) -> review::Answer,
    ) -> Result<(), Refusal> {
        self.open(Kind::Review, |stream| read::serve(stream, req_id, opening, answer))
    }

    /// Opens a stream of a transcript, which answers `req_id` with `conversation`.
    pub fn conversation(
        &mut self,
        req_id: Option<ReqId>,
        transcript: Transcript,
        request: ReadConversation,
    ) -> Result<(), Refusal> {
        self.open(Kind::Conversation, |stream| {
            conversation::serve(stream, req_id, transcript, request)
        })
    }

    /// Opens a read of history, which answers `req_id` once `reading` has given a page or the text.
    pub fn history(
        &mut self,
        req_id: Option<ReqId>,
        reading: impl Future<Output = Result<(Option<Page>, Bytes), Refusal>> + Send + 'static,
    ) -> Result<(), Refusal> {
        self.open(Kind::History, |stream| history::serve(stream, req_id, reading))
    }

    /// Opens an upload, which answers `req_id` with `uploading`, `uploadOpened` or an error.
    pub fn upload(
        &mut self,
        req_id: Option<ReqId>,
        inbox: Arc<Inbox>,
        upload: Upload,
    ) -> Result<(), Refusal> {
        let (sender, chunks) = mpsc::unbounded_channel();
        let kind = Kind::Upload { size: upload.size, key: upload.key.clone(), chunks: sender };
        self.open(kind, |stream| upload::serve(stream, req_id, inbox, upload, chunks))
    }

    /// Opens a forward, which answers `req_id` with `forwarding` or an error. It may send up to the
    /// offset `credit`.
    pub fn forward(
        &mut self,
        req_id: Option<ReqId>,
        forwards: &Forwards,
        target: ForwardTarget,
        credit: u64,
    ) -> Result<(), Refusal> {
        let (inlet, pump) = pump(credit);
        self.open(Kind::Forward(inlet), |stream| {
            forward::serve(stream, req_id, forwards.clone(), target, pump)
        })
    }

    /// Gives `act` the inlet of the forward that `ref` names, if there is one.
    pub fn with_forward(&mut self, r#ref: Ref, act: impl FnOnce(&mut Inlet)) {
        let entry = self.entries.iter_mut().find(|entry| entry.state.r#ref() == Some(r#ref));
        if let Some(Entry { kind: Kind::Forward(inlet), .. }) = entry {
            act(inlet);
        }
    }

    /// Passes a frame from the client to its stream. A frame beyond the credit is an error. One
    /// for a stream that is over, or that takes no frames of its type, is ignored.
    pub fn receive(&self, frame: Frame) -> Result<(), ChannelError> {
        let Some(entry) = self.find(frame.r#ref).filter(|it| !it.is_over()) else { return Ok(()) };
        if let Some(inflow) = entry.kind.rules().inflow
            && inflow.frame_type == frame.kind
            && !frame.payload.is_empty()
        {
            let counted = entry.state.receive(frame.payload.len());
            counted.map_err(|_| ChannelError::Protocol(inflow.overrun))?;
            entry.kind.deliver(frame.payload);
        }
        Ok(())
    }

    /// The attachment that `ref` names. After its `exit` it is still found until the next one is
    /// opened, so that a client can `close` the session by its ref.
    pub fn attachment(&self, r#ref: Ref) -> Option<&Attachment> {
        match &self.find(r#ref)?.kind {
            Kind::Attachment(attachment) => Some(attachment),
            _ => None,
        }
    }

    /// The key of the resumable upload that `ref` is writing.
    pub fn upload_key(&self, r#ref: Ref) -> Option<&UploadKey> {
        match &self.find(r#ref).filter(|entry| !entry.is_over())?.kind {
            Kind::Upload { key, .. } => key.as_ref(),
            _ => None,
        }
    }

    /// Ends a stream, without a last message.
    pub fn cancel(&mut self, r#ref: Ref) {
        self.entries.retain(|entry| entry.state.r#ref() != Some(r#ref));
    }

    /// Starts the task that `serve` returns, unless the channel has too many streams of this kind.
    fn open<Task: Future<Output = ()> + Send + 'static>(
        &mut self,
        kind: Kind,
        serve: impl FnOnce(Stream) -> Task,
    ) -> Result<(), Refusal> {
        let Rules { max_open, busy, inflow } = kind.rules();
        let is_same_kind = |entry: &Entry| discriminant(&entry.kind) == discriminant(&kind);
        self.entries.retain(|entry| !(is_same_kind(entry) && entry.is_over()));
        if self.entries.iter().filter(|entry| is_same_kind(entry)).count() >= max_open {
            return Err(Refusal::new(ErrorCode::Busy, busy));
        }
        let (buffer_size, length) = inflow.map_or((0, None), |it| (it.buffer_size, it.length));
        let (stream, state) =
            Stream::new(self.outbox.clone(), ReceiveCredit::new(buffer_size, length));
        let task = AbortOnDropHandle::new(tokio::spawn(serve(stream)));
        self.entries.push(Entry { kind, state, task });
        Ok(())
    }

    fn find(&self, r#ref: Ref) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.state.r#ref() == Some(r#ref))
    }
}

impl Entry {
    /// A task that panicked is over too, though it never said so.
    fn is_over(&self) -> bool {
        self.state.is_over() || self.task.is_finished()
    }
}
