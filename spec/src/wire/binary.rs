//! Binary frames: `[type: u8][ref: u32][payload]`.

use bytes::{Buf, BufMut, Bytes, BytesMut};
use serde::{Deserialize, Serialize};

const HEADER: usize = 5;

/// Names an attachment, a read or an upload on one channel.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Ref(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameType {
    Output = 0,
    Input = 1,
    FileChunk = 2,
    UploadChunk = 3,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    pub kind: FrameType,
    pub r#ref: Ref,
    pub payload: Bytes,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadFrame {
    #[error("a binary frame is shorter than its header")]
    Short,
    #[error("a binary frame has the unknown type {0:#04x}")]
    UnknownType(u8),
    #[error("a binary frame of type {0:#04x} went in the wrong direction")]
    WrongDirection(u8),
}

impl FrameType {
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
    pub fn encode(&self) -> Bytes {
        let mut bytes = BytesMut::with_capacity(HEADER + self.payload.len());
        bytes.put_u8(self.kind as u8);
        bytes.put_u32(self.r#ref.0);
        bytes.put_slice(&self.payload);
        bytes.freeze()
    }

    pub fn decode_from_client(bytes: Bytes) -> Result<Self, BadFrame> {
        Self::decode(bytes, true)
    }

    pub fn decode_from_daemon(bytes: Bytes) -> Result<Self, BadFrame> {
        Self::decode(bytes, false)
    }

    fn decode(mut bytes: Bytes, from_client: bool) -> Result<Self, BadFrame> {
        if bytes.len() < HEADER {
            return Err(BadFrame::Short);
        }
        let kind = FrameType::try_from(bytes.get_u8())?;
        if kind.is_from_client() != from_client {
            return Err(BadFrame::WrongDirection(kind as u8));
        }
        Ok(Self { kind, r#ref: Ref(bytes.get_u32()), payload: bytes })
    }
}
