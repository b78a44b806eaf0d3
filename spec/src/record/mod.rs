//! Records: how a wire message is compressed and cut to fit Noise, and put together again.

mod zstd_stream;

use std::io::Read;

use bytes::{Bytes, BytesMut};
use flate2::{Compress, Compression, FlushCompress, Status, bufread::DeflateDecoder};

use self::zstd_stream::ZstdDecoder;
pub use self::zstd_stream::{Effort, ZstdEncoder};
use crate::limits;

pub(crate) const BINARY: u8 = 0x01;
pub(crate) const MORE: u8 = 0x02;
pub(crate) const DEFLATED: u8 = 0x04;
pub(crate) const ZSTD: u8 = 0x08;
pub(crate) const ZSTD_RESET: u8 = 0x10;

/// What is left of a Noise message after its tag and the flags byte.
pub const MAX_PAYLOAD: usize = limits::RECORD - 16 - 1;

/// A whole wire message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Message {
    /// A control message.
    Json(Bytes),
    /// A binary frame.
    Binary(Bytes),
}

/// A message that is ready to be cut into records, and perhaps compressed.
#[derive(Debug)]
pub struct Packed {
    flags: u8,
    bytes: Bytes,
}

/// Why records can't be joined into a message. The channel must then close.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadRecord {
    /// A record has no bytes.
    #[error("a record has no flags byte")]
    Empty,
    /// A record has flags that this release doesn't know.
    #[error("a record has the unknown flags {0:#04x}")]
    UnknownFlags(u8),
    /// The records of one message have different flags.
    #[error("the records of one message disagree about its kind")]
    Mixed,
    /// The message is over [`limits::MESSAGE`].
    #[error("a message is over 1 MiB")]
    TooLarge,
    /// The message can't be decompressed, whether it is DEFLATE or zstd.
    #[error("a message is marked as compressed, but does not inflate")]
    Deflate,
}

impl From<Message> for Packed {
    fn from(message: Message) -> Self {
        match message {
            Message::Json(bytes) => Self { flags: 0, bytes },
            Message::Binary(bytes) => Self { flags: BINARY, bytes },
        }
    }
}

impl Packed {
    /// The bytes that it takes on the link, before framing.
    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    /// The plain text of each record.
    pub fn records(&self) -> impl Iterator<Item = Vec<u8>> {
        let count = self.bytes.len().div_ceil(MAX_PAYLOAD).max(1);
        (0..count).map(move |index| {
            let rest = &self.bytes[index * MAX_PAYLOAD..];
            let flags = if index + 1 < count { self.flags | MORE } else { self.flags };
            [&[flags], &rest[..rest.len().min(MAX_PAYLOAD)]].concat()
        })
    }
}

/// Deflates messages, each on its own.
pub struct Deflater(Compress);

impl Deflater {
    /// `level` is zlib's: 1 is quickest, and 9 gives the smallest result.
    pub fn new(level: u32) -> Self {
        Self(Compress::new(Compression::new(level), false))
    }

    /// Deflates a message, unless that would not make it smaller.
    pub fn pack(&mut self, message: Message) -> Packed {
        let plain = Packed::from(message);
        let mut deflated = Vec::with_capacity(plain.size());
        self.0.reset();
        match self.0.compress_vec(&plain.bytes, &mut deflated, FlushCompress::Finish) {
            Ok(Status::StreamEnd) if deflated.len() < plain.size() => {
                Packed { flags: plain.flags | DEFLATED, bytes: deflated.into() }
            }
            _ => plain,
        }
    }
}

/// Joins the records of one direction into messages.
#[derive(Debug, Default)]
pub struct Reassembler {
    unfinished: Option<(u8, BytesMut)>,
    accepts_zstd: bool,
    zstd: Option<ZstdDecoder>,
}

impl Reassembler {
    /// Accepts zstd streams from here on. Only a client that named the capability may do this.
    pub fn accept_zstd(&mut self) {
        self.accepts_zstd = true;
    }

    /// Takes the next record, and gives the message if that was its last. After an error the
    /// channel must close.
    pub fn push(&mut self, record: Bytes) -> Result<Option<Message>, BadRecord> {
        let &flags = record.first().ok_or(BadRecord::Empty)?;
        if self.accepts_zstd && *record == [ZSTD_RESET] && self.unfinished.is_none() {
            self.zstd = None;
            return Ok(None);
        }
        let compression = flags & !(BINARY | MORE);
        let is_zstd = compression & !ZSTD_RESET == ZSTD;
        if !(matches!(compression, 0 | DEFLATED) || (is_zstd && self.accepts_zstd)) {
            return Err(BadRecord::UnknownFlags(flags));
        }
        let (kind, payload) = (flags & !MORE, record.slice(1..));
        let earlier = self.unfinished.as_ref().map_or(0, |(_, joined)| joined.len());
        if earlier + payload.len() > limits::MESSAGE {
            return Err(BadRecord::TooLarge);
        }
        if flags & MORE == 0 && self.unfinished.is_none() {
            return self.unpack(kind, payload).map(Some);
        }
        let (first_kind, mut joined) = self.unfinished.take().unwrap_or((kind, BytesMut::new()));
        if first_kind != kind {
            return Err(BadRecord::Mixed);
        }
        joined.extend_from_slice(&payload);
        if flags & MORE == 0 {
            return self.unpack(kind, joined.freeze()).map(Some);
        }
        self.unfinished = Some((kind, joined));
        Ok(None)
    }

    fn unpack(&mut self, kind: u8, bytes: Bytes) -> Result<Message, BadRecord> {
        if kind & ZSTD_RESET != 0 {
            self.zstd = Some(ZstdDecoder::beginning_with(&bytes)?);
        }
        let bytes = match kind & (DEFLATED | ZSTD) {
            0 => bytes,
            DEFLATED => inflate(&bytes)?,
            _ => self.zstd.as_mut().ok_or(BadRecord::Deflate)?.decode(&bytes)?,
        };
        Ok(if kind & BINARY == 0 { Message::Json(bytes) } else { Message::Binary(bytes) })
    }
}

fn inflate(deflated: &[u8]) -> Result<Bytes, BadRecord> {
    let mut bytes = Vec::new();
    let mut capped = DeflateDecoder::new(deflated).take(limits::MESSAGE as u64 + 1);
    capped.read_to_end(&mut bytes).map_err(|_| BadRecord::Deflate)?;
    if bytes.len() > limits::MESSAGE { Err(BadRecord::TooLarge) } else { Ok(bytes.into()) }
}
