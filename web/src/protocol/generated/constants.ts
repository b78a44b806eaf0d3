// Generated from the Rust crate in spec/ by scripts/generate. Don't edit.

/** The newest version of the wire. */
export const WIRE_VERSION = 1;

/** What a client can name in `hello`. */
export const CLIENT_CAPS = {
  "agents": "agents",
  "deflate": "deflate",
  "listChanges": "listChanges",
  "pushes": "pushes",
  "zstd": "zstd"
} as const;

/** What a daemon can name in `welcome`. */
export const DAEMON_CAPS = {
  "agents": "agents",
  "forward": "forward",
  "listChanges": "listChanges",
  "names": "names",
  "notify": "notify",
  "origins": "origins",
  "resumableUpload": "resumableUpload",
  "review": "review",
  "search": "search",
  "send": "send",
  "terminal": "terminal",
  "upload": "upload",
  "write": "write"
} as const;

/** The OSC that tells of line numbers and the keyboard's mode. */
export const STATE_OSC = 7755;

/** The first byte of a binary frame. */
export const FRAME_TYPES = {
  "fileChunk": 2,
  "input": 1,
  "output": 0,
  "uploadChunk": 3
} as const;

/** The bytes before a binary frame's payload. */
export const FRAME_HEADER = 5;

/** The bits of a record's first byte. */
export const RECORD_FLAGS = {
  "binary": 1,
  "deflated": 4,
  "more": 2,
  "zstd": 8,
  "zstdReset": 16
} as const;

/** The bytes of a message in one record. */
export const RECORD_PAYLOAD = 65518;

/** Why the relay closed a channel. */
export const CLOSE_CODES = {
  "Busy": 4429,
  "Ended": 1000,
  "MachineOffline": 4404,
  "Stopping": 1001,
  "TextMessage": 1003,
  "TooLarge": 1009
} as const;

/** On WebTransport, a frame's length from here up is a close code instead. */
export const CLOSE_WORD = 4294901760;

/** The WebSocket subprotocol that has first frames and nudges. */
export const SUBPROTOCOL = "transom.2";

/** What comes before the base64url of a first frame in a request. */
export const FIRST_FRAME_PREFIX = "first.";

/** The limits and times of repeats. */
export const REPEATS = {
  "ahead": 8,
  "bytes": 1000,
  "delayMs": 5,
  "hurryMs": 1000
} as const;

/** The `notice` of a waiting session that gave no reason. */
export const DEFAULT_NOTICE = "Waiting for you";

/** The `notice` of a session that has ended. A space and the status follow `failed`. */
export const EXIT_NOTICES = {
  "failed": "Failed with status",
  "finished": "Finished",
  "timeLimit": "Stopped at its time limit"
} as const;
