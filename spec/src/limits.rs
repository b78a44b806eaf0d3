//! Every limit that a peer can run into, with its reason. Sizes are in bytes.

use std::time::Duration;

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

/// A relay frame, so that one channel can't make the relay hold much.
pub const FRAME: usize = MIB;
/// A wire message, reassembled and inflated.
pub const MESSAGE: usize = MIB;
/// A Noise message, fixed by Noise itself.
pub const RECORD: usize = 65_535;

/// A pairing request or answer: one handshake message and a label.
pub const PAIRING_BODY: usize = 4 * KIB;
/// Long enough to find the phone, short enough that a photo of the code is soon worthless.
pub const PAIRING_LINK_LIFETIME: Duration = Duration::from_secs(5 * 60);
/// Whoever binds the embedded relay's port later inherits the browser's keys.
pub const LOOPBACK_PAIRING_LIFETIME: Duration = Duration::from_secs(12 * 3600);
/// Characters in a device's label or a session's name, which must fit a list row.
pub const LABEL_CHARS: usize = 64;

/// From the first byte of any handshake to its last.
pub const HANDSHAKE: Duration = Duration::from_secs(10);
/// Data unacknowledged, with no progress at all.
pub const STALL: Duration = Duration::from_secs(60);
/// Channels that a relay opens to one machine.
pub const CHANNELS_PER_MACHINE: usize = 256;
/// Channels with no valid first message. The oldest makes room.
pub const ANONYMOUS_CHANNELS: usize = 64;
/// Channels with a valid, but perhaps replayed, first message. The devices share them equally.
pub const UNCONFIRMED_CHANNELS: usize = 128;
/// The largest share: a script may start many commands in one round trip. The oldest makes room.
pub const UNCONFIRMED_CHANNELS_PER_DEVICE: usize = 32;
/// The smallest share, however many devices there are: a browser opens several channels at once.
pub const LEAST_UNCONFIRMED_CHANNELS: usize = 4;
/// Attachments on one channel, each of which costs a socket and buffers.
pub const ATTACHMENTS_PER_CHANNEL: usize = 64;
/// Input sent on an attachment and not yet written to its terminal.
pub const INPUT_CREDIT: u64 = 64 * KIB as u64;
/// Output that a returning viewer is replayed; past it, a snapshot is quicker.
pub const RESUME_GAP: u64 = 512 * KIB as u64;
/// Exited sessions that are kept. The oldest unpinned one makes room.
pub const EXITED_SESSIONS: usize = 100;
/// A `submitId` or a `spawnId`, since many are remembered.
pub const SUBMIT_ID: usize = 64;
/// The text of one `submit` or `send`.
pub const SUBMIT_TEXT: usize = 256 * KIB;
/// The parts of one `send`, for each of which the program is given time.
pub const SEND_PARTS: usize = 64;
/// How long a message may have waited. After that, its sender no longer expects it to run.
pub const SEND_AGE: Duration = Duration::from_secs(120);
/// Outcomes of each kind of request that are kept, so that a repeat has no second effect.
pub const REMEMBERED_REQUESTS: usize = 1024;
/// Input that a session keeps for a program that isn't reading.
pub const UNREAD_INPUT: usize = MIB;

/// A path, as in Linux's `PATH_MAX`.
pub const PATH: usize = 4 * KIB;
/// Paths in one `stat` or `locate`: about a screenful.
pub const PATHS_PER_REQUEST: usize = 32;
/// Reads open on one channel: a document and an image in it.
pub const READS_PER_CHANNEL: usize = 2;
/// A file chunk, which is the longest that a key's echo waits behind a read.
pub const FILE_CHUNK: usize = 32 * KIB;
/// Text in one read that is not `raw`.
pub const TEXT_READ: u64 = 8 * MIB as u64;
/// An image in a read that is not `raw`.
pub const IMAGE_READ: u64 = 4 * MIB as u64;
/// Threads in file system calls. A dead mount keeps one for each distinct request made of it.
pub const FILE_THREADS: usize = 1536;
/// File requests other than reads that one channel may have unanswered.
pub const LOOKUPS_PER_CHANNEL: usize = 2048;
/// The wait for any file request's first answer, so that a dead mount frees a read's place.
pub const FILE_ANSWER: Duration = Duration::from_secs(60);
/// A search by `locate` or `find`, while a person waits.
pub const SEARCH_TIME: Duration = Duration::from_secs(2);
/// Matches for one name, from which a person chooses.
pub const MATCHES_PER_PATH: usize = 20;
/// Results of one `find`.
pub const FOUND_PATHS: usize = 50;
/// The query of a `find`, whose length multiplies the cost of every comparison.
pub const FIND_QUERY: usize = 256;
/// Entries in one page of a listing.
pub const LISTING_PAGE: usize = 1000;
/// Files in one list of changes.
pub const CHANGED_FILES: usize = 5000;

/// One upload: some minutes of video.
pub const UPLOAD: u64 = 256 * MIB as u64;
/// Uploads open on one channel, each of which may buffer its credit.
pub const UPLOADS_PER_CHANNEL: usize = 2;
/// Bytes of an upload that are sent and not yet written.
pub const UPLOAD_CREDIT: u64 = MIB as u64;
/// All files in the inbox, so that a phone can't fill the disk.
pub const INBOX: u64 = 1024 * MIB as u64;
/// How long a file stays in the inbox: long enough to resume the conversation that named it.
pub const INBOX_AGE: Duration = Duration::from_secs(7 * 24 * 3600);

/// How long a sign of attention holds. A phone that loses its signal says no goodbye.
pub const WATCH: Duration = Duration::from_secs(30);
/// Characters in the reason for a wait: what a lock screen shows.
pub const NOTICE_CHARS: usize = 200;
/// The URL of a push subscription. Real ones have a few hundred bytes.
pub const PUSH_ENDPOINT: usize = 2 * KIB;
/// Pushes that may leave for one device at once.
pub const PUSH_BURST: u32 = 10;
/// The time between those that follow.
pub const PUSH_INTERVAL: Duration = Duration::from_secs(6);

/// Columns or rows of a terminal.
pub const TERMINAL_SIDE: u16 = 500;
/// A wide character must fit on a row.
pub const MIN_COLUMNS: u16 = 2;
/// Lines of history that a session keeps by default.
pub const HISTORY_LINES: usize = 10_000;

/// A session's runtime limit.
pub const RUNTIME: Duration = Duration::from_secs(30 * 24 * 3600);
/// The command of a START frame.
pub const START_COMMAND: usize = 4 * KIB;
/// The number of its arguments.
pub const START_ARGUMENTS: usize = 4096;
/// One argument.
pub const START_ARGUMENT: usize = 64 * KIB;
/// All arguments together.
pub const START_ARGUMENTS_TOTAL: usize = 512 * KIB;
/// All of its environment, so that the frame stays under [`FRAME`].
pub const START_ENVIRONMENT: usize = 256 * KIB;
