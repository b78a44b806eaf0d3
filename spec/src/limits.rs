//! Every limit that a peer can run into, with its reason. Sizes are in bytes.

use std::time::Duration;

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

/// The largest frame through the relay, so that one channel can't make it hold much.
pub const FRAME: usize = MIB;
/// The largest wire message, after joining and inflating its records.
pub const MESSAGE: usize = MIB;
/// The largest window of a zstd stream, which its receiver must keep in memory.
pub const ZSTD_WINDOW: usize = 4 * MIB;
/// The largest Noise message, which Noise itself fixes.
pub const RECORD: usize = 65_535;

/// The largest pairing request or answer: one handshake message and a label.
pub const PAIRING_BODY: usize = 4 * KIB;
/// How long a pairing link works: enough to find the phone, while a photo of the code is soon
/// worthless.
pub const PAIRING_LINK_LIFETIME: Duration = Duration::from_secs(5 * 60);
/// The most machines in one pairing link. A QR code of more would be too fine to scan.
pub const LINK_MACHINES: usize = 16;
/// How long a pairing through the embedded relay lasts. It must end, because a program that takes
/// the relay's port later can read the browser's keys.
pub const LOOPBACK_PAIRING_LIFETIME: Duration = Duration::from_secs(12 * 3600);
/// Characters in a device's label or a session's name, which must fit a list row.
pub const LABEL_CHARS: usize = 64;

/// How long any handshake may take.
pub const HANDSHAKE: Duration = Duration::from_secs(10);
/// How long a channel may acknowledge nothing of the data sent to it, before it is closed.
pub const STALL: Duration = Duration::from_secs(60);
/// The most channels that a relay opens to one machine.
pub const CHANNELS_PER_MACHINE: usize = 256;
/// The most channels that have sent no valid first message. One more closes the oldest.
pub const ANONYMOUS_CHANNELS: usize = 64;
/// The most channels whose first message is valid, but might be a replay. The paired devices share
/// them equally.
pub const UNCONFIRMED_CHANNELS: usize = 128;
/// One device's largest share of those, since a script may start many commands at once. One more
/// closes its oldest.
pub const UNCONFIRMED_CHANNELS_PER_DEVICE: usize = 32;
/// One device's smallest share of those, since a browser opens several channels at once.
pub const LEAST_UNCONFIRMED_CHANNELS: usize = 4;
/// Attachments on one channel, each of which costs a socket and buffers.
pub const ATTACHMENTS_PER_CHANNEL: usize = 64;
/// The most input that may be sent on an attachment before it is written to the terminal.
pub const INPUT_CREDIT: u64 = 64 * KIB as u64;
/// The most missed output that is replayed to a returning viewer. For more, a snapshot is quicker.
pub const RESUME_GAP: u64 = 512 * KIB as u64;
/// Exited sessions that are kept. One more removes the oldest that isn't pinned.
pub const EXITED_SESSIONS: usize = 100;
/// The longest `submitId` or `spawnId`. They are short because many are remembered.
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

/// The longest path, as in Linux's `PATH_MAX`.
pub const PATH: usize = 4 * KIB;
/// Paths in one `stat` or `locate`: about a screenful.
pub const PATHS_PER_REQUEST: usize = 32;
/// Reads open on one channel: a document and an image in it.
pub const READS_PER_CHANNEL: usize = 2;
/// The largest chunk of a file. A key's echo waits behind one chunk at most.
pub const FILE_CHUNK: usize = 32 * KIB;
/// Text in one read that is not `raw`.
pub const TEXT_READ: u64 = 8 * MIB as u64;
/// An image in a read that is not `raw`.
pub const IMAGE_READ: u64 = 4 * MIB as u64;
/// Threads that may be in file system calls. A hung mount blocks one for each distinct request.
pub const FILE_THREADS: usize = 1536;
/// File requests other than reads that one channel may have unanswered.
pub const LOOKUPS_PER_CHANNEL: usize = 2048;
/// How long a file request may wait for its first answer, so that a hung mount can't use up a
/// channel's reads for ever.
pub const FILE_ANSWER: Duration = Duration::from_secs(60);
/// How long `locate` or `find` may search, while a person waits.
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

/// Comparisons and reads of diffs open on one channel: a list, and diffs on either side of the view.
pub const REVIEWS_PER_CHANNEL: usize = 4;
/// Commits or branches that are offered for comparison.
pub const RECENT_REVISIONS: usize = 50;
/// The largest file that is compared by lines, which git does in memory.
pub const COMPARED_FILE: u64 = 64 * MIB as u64;
/// The largest file that can be saved. Even if all of it changes, the request fits one message.
pub const SAVED_FILE: usize = 512 * KIB;
/// Paths in one `stage` or `unstage`: a whole list of changes, even if all are renames.
pub const STAGED_PATHS: usize = 2 * CHANGED_FILES;
/// How long staging may take. A filter such as Git LFS can have gigabytes to read.
pub const STAGING_TIME: Duration = Duration::from_secs(600);
/// A commit's message, which is passed as one argument.
pub const COMMIT_MESSAGE: usize = 32 * KIB;

/// Searches and counts of lines open on one channel: a search, a filter, and a jump for each.
pub const SEARCHES_PER_CHANNEL: usize = 4;
/// The bytes of a pattern to search files for.
pub const SEARCH_PATTERN: usize = KIB;
/// Lines of context on either side of a matching line.
pub const SEARCH_CONTEXT: u32 = 5;
/// Matching lines that a search of one file sends by default.
pub const DEFAULT_SEARCH_LINES: u32 = 200;
/// Matching lines that one search sends: more than a person reads before narrowing it.
pub const SEARCH_LINES: u32 = 1000;
/// Matching lines that a search of a project sends for one file, so that other files get a turn.
pub const SEARCH_LINES_PER_FILE: u32 = 20;
/// The bytes of a matching line that are sent: some rows on a phone.
pub const SEARCH_EXCERPT: usize = 400;
/// A longer line is searched in pieces, so that memory doesn't grow with it.
pub const SEARCH_PIECE: usize = MIB;
/// What is unpacked of a gzipped file. Each read has to unpack all that lies before its offset.
pub const GUNZIPPED: u64 = 256 * MIB as u64;

/// An answer, a prompt or the subject of a question: many screens, and well within one message.
pub const AGENT_TEXT: usize = 128 * KIB;
/// A tool's input or output in a conversation, where it is folded away.
pub const TOOL_TEXT: usize = 32 * KIB;
/// The text of a decision, which is typed into one field of the agent's dialog.
pub const DECISION_TEXT: usize = 4 * KIB;
/// A row of a transcript that is read. A row with a pasted picture has a few megabytes.
pub const TRANSCRIPT_ROW: usize = 16 * MIB;
/// Conversations open on one channel: one that follows, and pages before it.
pub const CONVERSATIONS_PER_CHANNEL: usize = 4;
/// Past conversations that are offered for one directory.
pub const PAST_CONVERSATIONS: usize = 30;

/// The largest upload: some minutes of video.
pub const UPLOAD: u64 = 256 * MIB as u64;
/// Uploads open on one channel, each of which may buffer its credit.
pub const UPLOADS_PER_CHANNEL: usize = 2;
/// Bytes of an upload that are sent and not yet written.
pub const UPLOAD_CREDIT: u64 = MIB as u64;
/// Interrupted uploads that are kept for their senders to resume. Each holds a file open.
pub const INTERRUPTED_UPLOADS: usize = 16;
/// How long an interrupted upload is kept: a ride on the underground, or a meeting.
pub const INTERRUPTED_UPLOAD_AGE: Duration = Duration::from_secs(3600);
/// Finished uploads whose paths are remembered, for a sender that has missed the last answer.
pub const FINISHED_UPLOADS: usize = 256;
/// All files in the inbox, so that a phone can't fill the disk.
pub const INBOX: u64 = 1024 * MIB as u64;
/// How long a file stays in the inbox: long enough to resume the conversation that named it.
pub const INBOX_AGE: Duration = Duration::from_secs(7 * 24 * 3600);

/// How long a viewer counts as watching after it last said so. It must lapse, since a phone that
/// loses its signal can't say that it has left.
pub const WATCH: Duration = Duration::from_secs(30);
/// Characters in the reason for a wait: what a lock screen shows.
pub const NOTICE_CHARS: usize = 200;
/// The URL of a push subscription. Real ones have a few hundred bytes.
pub const PUSH_ENDPOINT: usize = 2 * KIB;
/// Pushes that may leave for one device at once.
pub const PUSH_BURST: u32 = 10;
/// The time between pushes to one device, once its burst is used up.
pub const PUSH_INTERVAL: Duration = Duration::from_secs(6);

/// The most columns or rows of a terminal.
pub const TERMINAL_SIDE: u16 = 500;
/// The fewest columns, since a wide character must fit on a row.
pub const MIN_COLUMNS: u16 = 2;
/// Logical lines of history that a session keeps by default.
pub const HISTORY_LINES: usize = 10_000;
/// The most lines of history that can be set.
pub const MAX_HISTORY_LINES: u32 = 100_000;
/// The memory for a session's history, since a line can have any length. The most lines that can
/// be set fit at about 250 characters each.
pub const HISTORY_BYTES: usize = 32 << 20;
/// The rows of a page of history on either side of the one that was asked for.
pub const HISTORY_PAGE_ROWS: u32 = 1000;
/// The bytes of text to search a history for.
pub const HISTORY_QUERY: usize = 1024;
/// The matches in one answer to a search of a history.
pub const HISTORY_MATCHES: usize = 200;
/// The pages and texts of history that a channel may be reading. Each is held in memory.
pub const HISTORY_READS_PER_CHANNEL: usize = 4;

/// The longest runtime limit that a session can be given.
pub const RUNTIME: Duration = Duration::from_secs(30 * 24 * 3600);
/// The longest command in a START frame.
pub const START_COMMAND: usize = 4 * KIB;
/// The most arguments in a START frame.
pub const START_ARGUMENTS: usize = 4096;
/// The longest argument in a START frame.
pub const START_ARGUMENT: usize = 64 * KIB;
/// All arguments of a START frame together.
pub const START_ARGUMENTS_TOTAL: usize = 512 * KIB;
/// The environment in a START frame, so that the whole frame stays under the limit for frames.
pub const START_ENVIRONMENT: usize = 256 * KIB;

/// Forwards open on one channel. A page's files are fetched this many at a time.
pub const FORWARDS_PER_CHANNEL: usize = 128;
/// Bytes that a client has sent on a forward, and that the server has not yet taken.
pub const FORWARD_CREDIT: u64 = 512 << 10;
/// Bytes that go with the request for a forward: enough for an HTTP request's head, or a form.
pub const FORWARD_FIRST_BYTES: usize = 64 << 10;
/// How long a server may leave a new connection waiting.
pub const FORWARD_CONNECT: Duration = Duration::from_secs(10);
