//! The messages between a daemon and a holder, and their framing.
//!
//! A holder outlives upgrades of the daemon, so nothing here may change its meaning or its name in
//! JSON. Add only fields with defaults and new variants, and raise [`VERSION`] so that a daemon can
//! tell which it has.
//!
//! A packet is `[u32 length][u32 length of the JSON][JSON][bytes]`. The first request decides what
//! a connection is for: watching the record, viewing the terminal, or that one request.

use std::io;

use bytes::{Buf, BufMut, Bytes};
use futures_util::StreamExt;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tokio::{
    io::AsyncWriteExt,
    net::{
        UnixStream,
        unix::{OwnedReadHalf, OwnedWriteHalf},
    },
};
use tokio_util::codec::{FramedRead, LengthDelimitedCodec};
use transom_screen::Screen;
use transom_spec::{
    Size,
    wire::{
        Exit, Refusal, SessionId,
        terminal::{Matches, Page, PageRequest, Profile, Search},
    },
};

use crate::{AgentReport, LineEvidence, SessionRecord};

/// The protocol's version. Version 2 added `Inspect`, `Press`, `Discard`, `Look`, `Answer`,
/// `Agent`, `History`, `Evidence` and `Describe`.
pub const VERSION: u32 = 2;
/// The most output in one reply.
pub const OUTPUT_CHUNK: usize = 64 << 10;

/// Sent on a new holder's standard input, with the body of a START frame as its bytes.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Launch {
    /// The id of the new session.
    pub id: SessionId,
    /// How many lines of history the emulator keeps.
    pub history_lines: usize,
    /// The soft limit on open files from before the daemon raised its own.
    pub open_files: u64,
    /// The terminal that is about to attach. A program may ask for its colours before it has.
    #[serde(default)]
    pub profile: Option<Profile>,
}

/// The holder's answer to a [`Launch`]: whether the program has started.
pub type Launched = Result<(), Refusal>;

/// A message from the daemon to a holder. Unless it says otherwise, the answer is `Done` or
/// `Refused`.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Request {
    /// Answered by `Record` now and at every change. The last one has the exit.
    Watch,

    /// Joins as a viewer. Answered by `Viewing`; then `Read`, `Snapshot`, `Input`, `Resize`,
    /// `Describe` and `Visible` may follow.
    View {
        /// The size that the viewer wants. `None` leaves the terminal's size alone.
        size: Option<Size>,
        /// Its terminal, if that is known.
        #[serde(default)]
        profile: Option<Profile>,
    },
    /// Waits until there is output past `from`, or the terminal's size there isn't `size`. Answered
    /// by `Output`, `Gone` or `Exited`. A later `Read` or `Snapshot` replaces one that is still
    /// waiting.
    Read {
        /// An offset in the session's output.
        from: u64,
        /// The terminal's size, as the viewer knows it.
        size: Size,
    },
    /// Answered by `Snapshot`.
    Snapshot {
        /// The most lines of history to include.
        history: usize,
    },
    /// Carries typed input as its bytes. `Written` acknowledges it.
    Input,
    /// Gives the terminal this viewer's size. It has no answer.
    Resize {
        /// The viewer's new size.
        size: Size,
    },
    /// Replaces this viewer's profile. It has no answer.
    Describe {
        /// Its terminal, if that is known.
        profile: Option<Profile>,
    },
    /// Says whether a person can see this viewer. It has no answer.
    Visible {
        /// `true` holds for `limits::WATCH`, and must then be repeated.
        visible: bool,
    },

    /// Answered by `Preview`.
    Peek {
        /// The most rows to give.
        rows: usize,
    },
    /// Reads or searches the history.
    History {
        /// It says what the answer is.
        query: HistoryQuery,
    },
    /// Asks where some lines were printed. Answered by `Evidence`.
    Evidence {
        /// Their numbers. `None` stands for the newest text, as on the alternate screen.
        lines: Vec<Option<u64>>,
    },
    /// Pastes a message, whose text is the packet's bytes. Answered once the terminal has taken it,
    /// or by `Discarded`.
    Submit {
        /// Names the message. A repeat writes nothing, and gets the first copy's answer.
        submit_id: String,
        /// Whether Enter follows, after a pause.
        enter: bool,
    },
    /// Writes the packet's bytes unchanged, to complete a message: the Enter after its `Submit`, or
    /// the whole message. Answered as `Submit` is.
    Press {
        /// Names the message. Nothing is written if it is complete already.
        submit_id: String,
        /// If set and the terminal isn't in line mode, the answer is `NotInLineMode`.
        needs_line_mode: bool,
    },
    /// Answered by `Inspected`.
    Inspect {
        /// The message whose progress is wanted.
        submit_id: String,
    },
    /// Answered by `Looked`, once the marks differ from `after`. It doesn't count as a viewer.
    Look {
        /// `None` asks for an answer at once.
        after: Option<Marks>,
        /// Whether output and keys count as a difference. A new status always does.
        follows_output: bool,
    },
    /// Presses the keys that are the packet's bytes. If anyone has typed, or the program has made a
    /// new report, since `marks`, the answer is `MovedOn`.
    Answer {
        /// The marks of the look by which the keys were chosen.
        marks: Marks,
    },
    /// Says what the session's coding agent is doing, which then decides its activity.
    Agent {
        /// `None` if the session has no agent now, or its state isn't known.
        report: Option<AgentReport>,
        /// Kept in the record, and stored.
        conversation: serde_json::Value,
    },
    /// Drops the input that the program hasn't read.
    Discard,
    /// Sends a signal to the terminal's foreground process group.
    Signal {
        /// Such as `SIGINT`.
        name: String,
    },
    /// Changes the record, and stores it.
    Update {
        /// The session's new name, if it changes.
        name: Option<String>,
        /// Whether the session is now pinned, if that changes.
        pinned: Option<bool>,
    },
    /// Marks the session as waiting for its user, for `transom notify`.
    Notify {
        /// What the user is told.
        message: String,
    },
    /// Offers a file to the user, for `transom show`.
    Offer {
        /// The file's absolute path.
        path: String,
    },
    /// Turns the session's pushes off or on, and stores that.
    Mute {
        /// `true` turns them off.
        muted: bool,
    },
    /// Ends the program, and deletes what is stored of the session.
    Close,

    /// Any request from a newer daemon. Answered by `Unknown`.
    #[serde(other)]
    Unknown,
}

/// A message from a holder to the daemon.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Reply {
    /// The session's present state.
    #[serde(rename = "facts")]
    Record {
        /// The holder's [`VERSION`].
        version: u32,
        /// The whole record, not a difference.
        #[serde(rename = "facts")]
        record: Box<SessionRecord>,
    },

    /// The viewer has joined.
    Viewing {
        /// The offset of the oldest output that can be read.
        tail: u64,
        /// The offset at which the output ends at present.
        head: u64,
        /// The terminal's size.
        size: Size,
        /// Whether `Describe` may follow. An older holder would abandon a `Read` for it.
        #[serde(default)]
        takes_profile: bool,
    },
    /// Carries the output that follows a `Read`'s offset, as its bytes.
    Output {
        /// The offset at which the session's output ends at present.
        head: u64,
        /// The size that the terminal had while all of these bytes were written.
        size: Size,
    },
    /// The holder no longer has the output at that offset.
    Gone,
    /// Carries a snapshot as its bytes: escape sequences that redraw the screen.
    Snapshot {
        /// The offset in the output up to which the snapshot is current.
        seq: u64,
        /// The size that it is drawn for.
        size: Size,
        /// How many older lines of history it leaves out.
        omitted: usize,
    },
    /// The program has exited, and all of its output has been read.
    Exited {
        /// How it ended.
        exit: Exit,
    },
    /// Acknowledges a viewer's input.
    Written(Written),

    /// The last rows of the screen.
    Preview {
        /// Plain text, one string for each row.
        lines: Vec<String>,
    },
    /// Carries the output that draws a page of history, as its bytes.
    Page(Page),
    /// Carries the history and the screen, as plain text.
    Text,
    /// What a search of the history found.
    Matches(Matches),
    /// The answer to `Evidence`.
    Evidence {
        /// One for each line, in order.
        lines: Vec<LineEvidence>,
    },
    /// The answer to `Inspect`.
    Inspected(Inspection),
    /// The answer to `Look`. Its bytes are a snapshot without history.
    Looked(Look),
    /// An `Answer` came too late, so nothing was written.
    MovedOn,
    /// The request was carried out.
    Done,
    /// The message was dropped before the terminal had taken all of it.
    Discarded,
    /// A `Press` needed line mode, so nothing was written.
    NotInLineMode,
    /// The request failed.
    Refused(Refusal),

    /// The holder doesn't know the request, or the daemon doesn't know this reply.
    #[serde(other)]
    Unknown,
}

/// A question about a session's history.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum HistoryQuery {
    /// Answered by `Page`.
    Page(PageRequest),
    /// Answered by `Text`.
    Text,
    /// Answered by `Matches`.
    Search(Search),
}

impl HistoryQuery {
    /// The reply and its bytes, from a running session's screen or a replica of a stored one.
    pub fn answer(&self, screen: &Screen) -> (Reply, Vec<u8>) {
        match self {
            Self::Page(request) => {
                let (page, output) = screen.page(*request);
                (Reply::Page(page), output)
            }
            Self::Text => (Reply::Text, screen.text()),
            Self::Search(search) => (Reply::Matches(screen.search(search)), Vec::new()),
        }
    }
}

/// How much of a viewer's input has left the holder's queue, since the viewer joined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Written {
    /// Bytes that were written to the terminal or dropped.
    pub bytes: u64,
    /// How many of `bytes` were dropped.
    #[serde(default)]
    pub discarded: u64,
}

/// The state of the terminal that a message is about to be typed into.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Inspection {
    /// Whether the terminal is in line (canonical) mode, where the kernel collects lines.
    pub is_line_mode: bool,
    /// The foreground program's latest OSC 7501 report.
    pub status: Option<String>,
    /// How far an earlier copy of the message got, if there was one.
    pub progress: Option<MessageProgress>,
}

/// What goes with the screen in the answer to `Look`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Look {
    /// How far the terminal had got.
    pub marks: Marks,
    /// Its size.
    pub size: Size,
    /// The foreground program's latest OSC 7501 reports, oldest first.
    pub reports: Vec<StatusReport>,
    /// Milliseconds since the last key.
    pub since_key: u32,
}

/// Counters that tell whether a terminal has moved on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Marks {
    /// The offset at which the output ends.
    pub head: u64,
    /// How often keys, a paste or a click have been sent to the program. An `Answer` adds one.
    pub keys: u64,
    /// The `serial` of the foreground program's latest report, or 0 if it has made none.
    pub status: u64,
}

/// What a program said of its state by OSC 7501.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StatusReport {
    /// Rises with each report.
    pub serial: u64,
    /// When it came, in Unix milliseconds.
    pub at: u64,
    /// The report as it came.
    pub text: String,
}

/// How much of a message the terminal has taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum MessageProgress {
    /// Some of it is still queued.
    Waiting,
    /// Its text, with no Enter yet.
    Text,
    /// All of it, and it was a single key with no Enter.
    Key,
    /// All of it, with its Enter.
    Entered,
    /// Not all of it, and the rest was dropped.
    Discarded,
}

/// The receiving half of a connection between a daemon and a holder.
pub struct Reader(FramedRead<OwnedReadHalf, LengthDelimitedCodec>);

/// The sending half of a connection between a daemon and a holder.
pub struct Writer(OwnedWriteHalf);

/// Wraps either end of a connection.
pub fn split(socket: UnixStream) -> (Reader, Writer) {
    let (reader, writer) = socket.into_split();
    // No limit on length: both ends are this user's own processes, and a snapshot can be megabytes.
    let mut codec = LengthDelimitedCodec::builder();
    (Reader(codec.max_frame_length(u32::MAX as usize).new_read(reader)), Writer(writer))
}

impl Reader {
    /// Gives the next packet's message and bytes. It is cancel-safe. A closed connection is an
    /// error.
    pub async fn receive<M: DeserializeOwned>(&mut self) -> io::Result<(M, Bytes)> {
        let packet = self.0.next().await.ok_or(io::ErrorKind::UnexpectedEof)??;
        decode(packet.freeze())
    }
}

impl Writer {
    /// Sends one packet.
    pub async fn send(&mut self, message: &impl Serialize, bytes: &[u8]) -> io::Result<()> {
        let header = header(message, bytes.len())?;
        self.0.write_all_buf(&mut Buf::chain(&header[..], bytes)).await
    }
}

/// Encodes the part of a packet that comes before its `bytes` bytes.
pub(crate) fn header(message: &impl Serialize, bytes: usize) -> io::Result<Vec<u8>> {
    let json = serde_json::to_vec(message)?;
    let mut header = Vec::with_capacity(8 + json.len());
    header.put_u32(u32::try_from(4 + json.len() + bytes).map_err(io::Error::other)?);
    header.put_u32(json.len() as u32);
    header.put_slice(&json);
    Ok(header)
}

/// Decodes a packet whose leading length has been removed.
pub(crate) fn decode<M: DeserializeOwned>(mut packet: Bytes) -> io::Result<(M, Bytes)> {
    let length = packet.try_get_u32()? as usize;
    let message = serde_json::from_slice(packet.get(..length).ok_or(io::ErrorKind::InvalidData)?)?;
    Ok((message, packet.slice(length..)))
}
