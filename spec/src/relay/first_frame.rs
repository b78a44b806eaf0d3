//! A channel's first frame, as it travels in the request that opens the channel.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};

/// The WebSocket subprotocol that has first frames and nudges.
pub const SUBPROTOCOL: &str = "transom.2";
/// What comes before the base64url of a first frame.
pub const FIRST_FRAME_PREFIX: &str = "first.";
/// The most bytes in a first frame that travels this way.
pub const FIRST_FRAME_BYTES: usize = 512;

/// The frame as a word that may be a WebSocket subprotocol, or the query of a URL.
pub fn encode_first_frame(frame: &[u8]) -> String {
    format!("{FIRST_FRAME_PREFIX}{}", BASE64_URL_SAFE_NO_PAD.encode(frame))
}

/// Reads what [`encode_first_frame`] gives. `None` for anything else, or for too large a frame.
pub fn decode_first_frame(word: &str) -> Option<Vec<u8>> {
    let frame = BASE64_URL_SAFE_NO_PAD.decode(word.strip_prefix(FIRST_FRAME_PREFIX)?).ok()?;
    (frame.len() <= FIRST_FRAME_BYTES).then_some(frame)
}
