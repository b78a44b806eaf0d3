//! The numbers and names that the protocols fix.

use serde_json::json;

use super::constant;
use crate::{
    record,
    relay::{self, CloseCode, StreamWord},
    wire::{self, Frame, FrameType, caps, notify, terminal},
};

pub fn declarations() -> String {
    let frame_types = json!({
        "output": FrameType::Output as u8,
        "input": FrameType::Input as u8,
        "fileChunk": FrameType::FileChunk as u8,
        "uploadChunk": FrameType::UploadChunk as u8,
    });
    let record_flags = json!({
        "binary": record::BINARY,
        "more": record::MORE,
        "deflated": record::DEFLATED,
        "zstd": record::ZSTD,
        "zstdReset": record::ZSTD_RESET,
    });
    let exit_notices = json!({
        "finished": notify::FINISHED_NOTICE,
        "failed": notify::FAILED_NOTICE,
        "timeLimit": notify::TIME_LIMIT_NOTICE,
    });
    let repeats = json!({
        "bytes": relay::REPEAT_BYTES,
        "delayMs": relay::REPEAT_DELAY.as_millis(),
        "hurryMs": relay::HURRY.as_millis(),
        "ahead": relay::REPEATS_AHEAD,
    });
    let close_codes = CloseCode::ALL.into_iter().map(|code| (format!("{code:?}"), code as u16));
    let by_name = |names: &[&str]| names.iter().map(|&name| (name, name)).collect();
    [
        constant("The newest version of the wire.", "WIRE_VERSION", &wire::VERSION.into()),
        constant("What a client can name in `hello`.", "CLIENT_CAPS", &by_name(caps::OF_CLIENT)),
        constant("What a daemon can name in `welcome`.", "DAEMON_CAPS", &by_name(caps::OF_DAEMON)),
        constant(
            "The OSC that tells of line numbers and the keyboard's mode.",
            "STATE_OSC",
            &terminal::STATE_OSC.into(),
        ),
        constant("The first byte of a binary frame.", "FRAME_TYPES", &frame_types),
        constant(
            "The bytes before a binary frame's payload.",
            "FRAME_HEADER",
            &Frame::HEADER.into(),
        ),
        constant("The bits of a record's first byte.", "RECORD_FLAGS", &record_flags),
        constant(
            "The bytes of a message in one record.",
            "RECORD_PAYLOAD",
            &record::MAX_PAYLOAD.into(),
        ),
        constant("Why the relay closed a channel.", "CLOSE_CODES", &close_codes.collect()),
        constant(
            "On WebTransport, a frame's length from here up is a close code instead.",
            "CLOSE_WORD",
            &StreamWord::CLOSE.into(),
        ),
        constant(
            "The WebSocket subprotocol that has first frames and nudges.",
            "SUBPROTOCOL",
            &relay::SUBPROTOCOL.into(),
        ),
        constant(
            "What comes before the base64url of a first frame in a request.",
            "FIRST_FRAME_PREFIX",
            &relay::FIRST_FRAME_PREFIX.into(),
        ),
        constant("The limits and times of repeats.", "REPEATS", &repeats),
        constant(
            "The `notice` of a waiting session that gave no reason.",
            "DEFAULT_NOTICE",
            &notify::DEFAULT_NOTICE.into(),
        ),
        constant(
            "The `notice` of a session that has ended. A space and the status follow `failed`.",
            "EXIT_NOTICES",
            &exit_notices,
        ),
    ]
    .join("\n")
}
