//! Frames on a byte stream: `[u32 big-endian length][bytes]`.

use tokio_util::codec::LengthDelimitedCodec;

use crate::limits;

/// A codec that refuses a frame over the cap from its length, before buffering it.
pub fn codec() -> LengthDelimitedCodec {
    LengthDelimitedCodec::builder().max_frame_length(limits::FRAME).new_codec()
}
