//! What a daemon and a holder say to each other.
//!
//! A holder outlives upgrades of the daemon, so nothing here may change its meaning: add fields
//! with defaults and new variants only, and raise [`VERSION`] so that a daemon can tell which it has.
//!
//! A packet is `[u32 length][u32 length of the JSON][JSON][bytes]`. The first request decides what
//! a connection is for: watching, viewing, or that one request.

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
use transom_spec::{
    Size,
    wire::{Exit, Refusal, SessionId},
};

use super::record::Facts;

/// Version 2 has `Inspect`, `Press` and `Discard`.
pub const VERSION: u32 = 2;
/// The most output in one reply.
pub const OUTPUT_CHUNK: usize = 64 << 10;

/// Sent on a new holder's standard input, with the body of a START frame as its bytes.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Launch {
    pub id: SessionId,
    pub history_lines: usize,
    /// The soft limit on open files from before the daemon raised its own.
    pub open_files: u64,
}

pub type Launched = Result<(), Refusal>;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Request {
    /// Answered by `Facts` now and at every change, until those of the exit.
    Watch,

    /// Answered by `Viewing`. `Read`, `Snapshot`, `Input`, `Resize` and `Visible` may follow.
    View {
        size: Option<Size>,
    },
    /// Waits until there is something past `from`, or the size there isn't `size`.
    /// A later `Read` or `Snapshot` replaces one that is still waiting.
    Read {
        from: u64,
        size: Size,
    },
    Snapshot {
        history: usize,
    },
    /// Carries the input as its bytes.
    Input,
    Resize {
        size: Size,
    },
    /// Whether a person can see this viewer.
    Visible {
        visible: bool,
    },

    Peek {
        rows: usize,
    },
    /// Carries the text as its bytes.
    Submit {
        submit_id: String,
        enter: bool,
    },
    /// Carries keys as its bytes, which are written as they are: the Enter that ends the message
    /// of that id, or all of that message.
    Press {
        submit_id: String,
        needs_line_mode: bool,
    },
    /// Answered by `Inspected`.
    Inspect {
        submit_id: String,
    },
    /// Drops the input that the program hasn't read.
    Discard,
    Signal {
        name: String,
    },
    Update {
        name: Option<String>,
        pinned: Option<bool>,
    },
    Notify {
        message: String,
    },
    Offer {
        path: String,
    },
    Mute {
        muted: bool,
    },
    Close,

    #[serde(other)]
    Unknown,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Reply {
    Facts {
        version: u32,
        facts: Box<Facts>,
    },

    /// Output from `tail` up to `head` can be read.
    Viewing {
        tail: u64,
        head: u64,
        size: Size,
    },
    /// Carries output that was all written at `size`.
    Output {
        head: u64,
        size: Size,
    },
    /// The ring no longer reaches back that far.
    Gone,
    /// Carries the snapshot as its bytes.
    Snapshot {
        seq: u64,
        size: Size,
        omitted: usize,
    },
    /// All output has been read.
    Exited {
        exit: Exit,
    },
    Written(Written),

    Preview {
        lines: Vec<String>,
    },
    Inspected(Inspection),
    Done,
    /// The message was dropped before the terminal had taken all of it.
    Discarded,
    /// Nothing was written.
    NotInLineMode,
    Refused(Refusal),

    #[serde(other)]
    Unknown,
}

/// A viewer's input so far that has left the holder's queue.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Written {
    pub bytes: u64,
    /// Those of them that were dropped. The terminal has taken the rest.
    #[serde(default)]
    pub discarded: u64,
}

/// What a message is about to meet.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Inspection {
    /// Whether the kernel collects lines for the program.
    pub is_line_mode: bool,
    /// The foreground program's latest OSC 7501 report.
    pub status: Option<String>,
    /// How far an earlier copy of the message got, if there was one.
    pub progress: Option<Progress>,
}

/// How much of a message the terminal has taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Progress {
    Waiting,
    Text,
    Key,
    Entered,
    Discarded,
}

pub struct Reader(FramedRead<OwnedReadHalf, LengthDelimitedCodec>);

pub struct Writer(OwnedWriteHalf);

pub fn split(socket: UnixStream) -> (Reader, Writer) {
    let (reader, writer) = socket.into_split();
    // Both ends are this user's own processes, and a snapshot is as large as its history.
    let mut codec = LengthDelimitedCodec::builder();
    (Reader(codec.max_frame_length(u32::MAX as usize).new_read(reader)), Writer(writer))
}

impl Reader {
    /// Cancel-safe. The peer's leaving is an error.
    pub async fn receive<M: DeserializeOwned>(&mut self) -> io::Result<(M, Bytes)> {
        let packet = self.0.next().await.ok_or(io::ErrorKind::UnexpectedEof)??;
        decode(packet.freeze())
    }
}

impl Writer {
    pub async fn send(&mut self, message: &impl Serialize, bytes: &[u8]) -> io::Result<()> {
        let header = header(message, bytes.len())?;
        self.0.write_all_buf(&mut Buf::chain(&header[..], bytes)).await
    }
}

/// A packet, up to its bytes.
pub fn header(message: &impl Serialize, bytes: usize) -> io::Result<Vec<u8>> {
    let json = serde_json::to_vec(message)?;
    let mut header = Vec::with_capacity(8 + json.len());
    header.put_u32(u32::try_from(4 + json.len() + bytes).map_err(io::Error::other)?);
    header.put_u32(json.len() as u32);
    header.put_slice(&json);
    Ok(header)
}

/// A packet, after its length.
pub fn decode<M: DeserializeOwned>(mut packet: Bytes) -> io::Result<(M, Bytes)> {
    let length = packet.try_get_u32()? as usize;
    let message = serde_json::from_slice(packet.get(..length).ok_or(io::ErrorKind::InvalidData)?)?;
    Ok((message, packet.slice(length..)))
}
