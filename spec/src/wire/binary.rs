//! Binary frames: `[type: u8][ref: u32][payload]`.

use bytes::{Buf, BufMut, Bytes, BytesMut};
use serde::{Deserialize, Serialize};

/// Names a stream on one channel: an attachment, a read, an upload or a forward.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Ref(pub u32);

/// What a binary frame carries. The number is its first byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameType {
    /// From the daemon: terminal output, or part of a snapshot.
    Output = 0,
    /// From the client: terminal input.
    Input = 1,
    /// From the daemon: the next bytes of a read or a forward.
    FileChunk = 2,
    /// From the client: the next bytes of an upload or a forward.
    UploadChunk = 3,
}

/// A piece of one stream's data.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    /// What the payload is.
    pub kind: FrameType,
    /// The stream that it belongs to.
    pub r#ref: Ref,
    /// The data.
    pub payload: Bytes,
}

/// Why a binary frame can't be read. The channel must then close.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadFrame {
    /// It has under five bytes.
    #[error("a binary frame is shorter than its header")]
    Short,
    /// Its first byte is no [`FrameType`].
    #[error("a binary frame has the unknown type {0:#04x}")]
    UnknownType(u8),
    /// Only the other side sends frames of this type.
    #[error("a binary frame of type {0:#04x} went in the wrong direction")]
    WrongDirection(u8),
}

impl FrameType {
    /// Whether clients send frames of this type. Daemons send the others.
    pub fn is_from_client(self) -> bool {
        matches!(self, Self::Input | Self::UploadChunk)
    }
}

impl TryFrom<u8> for FrameType {
    type Error = BadFrame;

    fn try_from(byte: u8) -> Result<Self, BadFrame> {
        match byte {
            0 => Ok(Self::Output),
            1 => Ok(Self::Input),
            2 => Ok(Self::FileChunk),
            3 => Ok(Self::UploadChunk),
            other => Err(BadFrame::UnknownType(other)),
        }
    }
}

impl Frame {
    /// The bytes before the payload.
    pub(crate) const HEADER: usize = 5;

    /// The frame as the bytes of a binary message.
    pub fn encode(&self) -> Bytes {
        let mut bytes = BytesMut::with_capacity(Self::HEADER + self.payload.len());
        bytes.put_u8(self.kind as u8);
        bytes.put_u32(self.r#ref.0);
        bytes.put_slice(&self.payload);
        bytes.freeze()
    }

    /// Reads a frame that a client sent.
    pub fn decode_from_client(bytes: Bytes) -> Result<Self, BadFrame> {
        Self::decode(bytes, true)
    }

    /// Reads a frame that a daemon sent.
    pub fn decode_from_daemon(bytes: Bytes) -> Result<Self, BadFrame> {
        Self::decode(bytes, false)
    }

    fn decode(mut bytes: Bytes, from_client: bool) -> Result<Self, BadFrame> {
        if bytes.len() < Self::HEADER {
            return Err(BadFrame::Short);
        }
        let kind = FrameType::try_from(bytes.get_u8())?;
        if kind.is_from_client() != from_client {
            return Err(BadFrame::WrongDirection(kind as u8));
        }
        Ok(Self { kind, r#ref: Ref(bytes.get_u32()), payload: bytes })
    }
}
