//! A zstd stream that spans many messages, so that each can refer to the text before it.
//!
//! The stream is one zstd frame that never ends. It is flushed after each message, so that a
//! message can be decoded as soon as it arrives.

use std::{fmt, io};

use bytes::Bytes;
use zstd::stream::raw::{CParameter, Decoder, Encoder, InBuffer, Operation, OutBuffer};

use super::{BadRecord, Message, Packed, ZSTD, ZSTD_RESET};
use crate::limits;

/// zstd's magic number, and a descriptor that says that only the window's size follows.
const HEADER_START: [u8; 5] = [0x28, 0xb5, 0x2f, 0xfd, 0];
/// The least window that zstd has is 2 to the power of this.
const MIN_WINDOW_LOG: u32 = 10;
const MAX_WINDOW_LOG: u32 = limits::ZSTD_WINDOW.ilog2();
/// Larger tables make source code less than 1% smaller, and take 4 bytes for each entry.
const MAX_HASH_LOG: u32 = 20;
const MAX_CHAIN_LOG: u32 = 21;

/// How hard a stream is compressed. The figures are for megabytes of source code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// About as fast as DEFLATE, and 17% smaller. It takes up to 10 MB of memory.
    Quick,
    /// Another 7% smaller, in twelve times the time. It takes up to 18 MB.
    Thorough,
}

/// The sending side of one stream. All of its messages are compressed against each other, so they
/// must belong to one read.
pub struct ZstdEncoder {
    context: Encoder<'static>,
    has_begun: bool,
}

/// The receiving side of one stream.
pub(super) struct ZstdDecoder(Decoder<'static>);

impl ZstdEncoder {
    /// A stream for about `length` bytes. A short one takes less memory, on both sides.
    pub fn new(effort: Effort, length: u64) -> io::Result<Self> {
        let length_log = length.saturating_sub(1).checked_ilog2().map_or(0, |log| log + 1);
        let window_log = length_log.clamp(MIN_WINDOW_LOG, MAX_WINDOW_LOG);
        let mut context = Encoder::new(if effort == Effort::Quick { 9 } else { 16 })?;
        context.set_parameter(CParameter::WindowLog(window_log))?;
        context.set_parameter(CParameter::HashLog(window_log.min(MAX_HASH_LOG)))?;
        context.set_parameter(CParameter::ChainLog(window_log.min(MAX_CHAIN_LOG)))?;
        Ok(Self { context, has_begun: false })
    }

    /// Compresses the stream's next message, which must not be empty. The result must be sent,
    /// since later messages depend on it. After an error the stream can't go on.
    pub fn pack(&mut self, message: Message) -> io::Result<Packed> {
        let plain = Packed::from(message);
        let mut bytes = Vec::with_capacity(zstd::zstd_safe::compress_bound(plain.size()));
        let (mut input, mut output) =
            (InBuffer::around(&plain.bytes), OutBuffer::around(&mut bytes));
        self.context.run(&mut input, &mut output)?;
        if self.context.flush(&mut output)? > 0 || input.pos() < plain.size() {
            return Err(io::Error::other("zstd needs more room than its own bound"));
        }
        let reset = if std::mem::replace(&mut self.has_begun, true) { 0 } else { ZSTD_RESET };
        Ok(Packed { flags: plain.flags | ZSTD | reset, bytes: bytes.into() })
    }

    /// Frees the stream, and gives the record that lets the receiver free its side.
    pub fn end(self) -> Packed {
        Packed { flags: ZSTD_RESET, bytes: Bytes::new() }
    }
}

impl ZstdDecoder {
    /// Checks the header in a stream's first message, before any memory is taken for its window.
    pub(super) fn beginning_with(first: &[u8]) -> Result<Self, BadRecord> {
        // The window's descriptor has an exponent in its upper five bits, and eighths in the rest.
        let largest = ((MAX_WINDOW_LOG - MIN_WINDOW_LOG) << 3) as u8;
        match first.strip_prefix(&HEADER_START) {
            Some([window, ..]) if *window <= largest => {
                Decoder::new().map(Self).map_err(|_| BadRecord::Deflate)
            }
            _ => Err(BadRecord::Deflate),
        }
    }

    /// Decodes the next message, and stops as soon as that is too large.
    pub(super) fn decode(&mut self, compressed: &[u8]) -> Result<Bytes, BadRecord> {
        let (mut input, mut bytes) = (InBuffer::around(compressed), Vec::new());
        while bytes.len() == bytes.capacity() {
            let length = bytes.len();
            // The first step has room for a whole chunk of a file, and its frame's header.
            bytes.reserve_exact(
                length.max(limits::FILE_CHUNK + 64).min(limits::MESSAGE + 1 - length),
            );
            let wanted = self.0.run(&mut input, &mut OutBuffer::around_pos(&mut bytes, length));
            if bytes.len() > limits::MESSAGE {
                return Err(BadRecord::TooLarge);
            }
            // Zero means that the frame has ended. Another could follow, with an unchecked header.
            if matches!(wanted, Ok(0) | Err(_)) {
                return Err(BadRecord::Deflate);
            }
        }
        if bytes.is_empty() { Err(BadRecord::Deflate) } else { Ok(bytes.into()) }
    }
}

impl fmt::Debug for ZstdDecoder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("ZstdDecoder")
    }
}
