// Generated from the Rust crate in spec/ by scripts/generate. Don't edit.

/** The largest frame through the relay, so that one channel can't make it hold much. */
export const FRAME = 1048576;

/** The largest wire message, after joining and inflating its records. */
export const MESSAGE = 1048576;

/** The largest window of a zstd stream, which its receiver must keep in memory. */
export const ZSTD_WINDOW = 4194304;

/** The largest Noise message, which Noise itself fixes. */
export const RECORD = 65535;

/** The largest pairing request or answer: one handshake message and a label. */
export const PAIRING_BODY = 4096;

/** How long a pairing link works: enough to find the phone, while a photo of the code is soon worthless. */
export const PAIRING_LINK_LIFETIME_MS = 300000;

/** The most machines in one pairing link. A QR code of more would be too fine to scan. */
export const LINK_MACHINES = 16;

/** How long a pairing through the embedded relay lasts. It must end, because a program that takes the relay's port later can read the browser's keys. */
export const LOOPBACK_PAIRING_LIFETIME_MS = 43200000;

/** Characters in a device's label or a session's name, which must fit a list row. */
export const LABEL_CHARS = 64;

/** How long any handshake may take. */
export const HANDSHAKE_MS = 10000;

/** How long a channel may acknowledge nothing of the data sent to it, before it is closed. */
export const STALL_MS = 60000;

/** The most channels that a relay opens to one machine. */
export const CHANNELS_PER_MACHINE = 256;

/** The most channels that have sent no valid first message. One more closes the oldest. */
export const ANONYMOUS_CHANNELS = 64;

/** The most channels whose first message is valid, but might be a replay. The paired devices share them equally. */
export const UNCONFIRMED_CHANNELS = 128;

/** One device's largest share of those, since a script may start many commands at once. One more closes its oldest. */
export const UNCONFIRMED_CHANNELS_PER_DEVICE = 32;

/** One device's smallest share of those, since a browser opens several channels at once. */
export const LEAST_UNCONFIRMED_CHANNELS = 4;

/** Attachments on one channel, each of which costs a socket and buffers. */
export const ATTACHMENTS_PER_CHANNEL = 64;

/** The most input that may be sent on an attachment before it is written to the terminal. */
export const INPUT_CREDIT = 65536;

/** The most missed output that is replayed to a returning viewer. For more, a snapshot is quicker. */
export const RESUME_GAP = 524288;

/** Exited sessions that are kept. One more removes the oldest that isn't pinned. */
export const EXITED_SESSIONS = 100;

/** The longest `submitId` or `spawnId`. They are short because many are remembered. */
export const SUBMIT_ID = 64;

/** The text of one `submit` or `send`. */
export const SUBMIT_TEXT = 262144;

/** The parts of one `send`, for each of which the program is given time. */
export const SEND_PARTS = 64;

/** How long a message may have waited. After that, its sender no longer expects it to run. */
export const SEND_AGE_MS = 120000;

/** Outcomes of each kind of request that are kept, so that a repeat has no second effect. */
export const REMEMBERED_REQUESTS = 1024;

/** Input that a session keeps for a program that isn't reading. */
export const UNREAD_INPUT = 1048576;

/** The longest path, as in Linux's `PATH_MAX`. */
export const PATH = 4096;

/** Paths in one `stat` or `locate`: about a screenful. */
export const PATHS_PER_REQUEST = 32;

/** Reads open on one channel: a document and an image in it. */
export const READS_PER_CHANNEL = 2;

/** The largest chunk of a file. A key's echo waits behind one chunk at most. */
export const FILE_CHUNK = 32768;

/** Text in one read that is not `raw`. */
export const TEXT_READ = 8388608;

/** An image in a read that is not `raw`. */
export const IMAGE_READ = 4194304;

/** Threads that may be in file system calls. A hung mount blocks one for each distinct request. */
export const FILE_THREADS = 1536;

/** File requests other than reads that one channel may have unanswered. */
export const LOOKUPS_PER_CHANNEL = 2048;

/** How long a file request may wait for its first answer, so that a hung mount can't use up a channel's reads for ever. */
export const FILE_ANSWER_MS = 60000;

/** How long `locate` or `find` may search, while a person waits. */
export const SEARCH_TIME_MS = 2000;

/** Matches for one name, from which a person chooses. */
export const MATCHES_PER_PATH = 20;

/** Results of one `find`. */
export const FOUND_PATHS = 50;

/** The query of a `find`, whose length multiplies the cost of every comparison. */
export const FIND_QUERY = 256;

/** Entries in one page of a listing. */
export const LISTING_PAGE = 1000;

/** Files in one list of changes. */
export const CHANGED_FILES = 5000;

/** Comparisons and reads of diffs open on one channel: a list, and diffs on either side of the view. */
export const REVIEWS_PER_CHANNEL = 4;

/** Commits or branches that are offered for comparison. */
export const RECENT_REVISIONS = 50;

/** The largest file that is compared by lines, which git does in memory. */
export const COMPARED_FILE = 67108864;

/** The largest file that can be saved. Even if all of it changes, the request fits one message. */
export const SAVED_FILE = 524288;

/** Paths in one `stage` or `unstage`: a whole list of changes, even if all are renames. */
export const STAGED_PATHS = 10000;

/** How long staging may take. A filter such as Git LFS can have gigabytes to read. */
export const STAGING_TIME_MS = 600000;

/** A commit's message, which is passed as one argument. */
export const COMMIT_MESSAGE = 32768;

/** Searches and counts of lines open on one channel: a search, a filter, and a jump for each. */
export const SEARCHES_PER_CHANNEL = 4;

/** The bytes of a pattern to search files for. */
export const SEARCH_PATTERN = 1024;

/** Lines of context on either side of a matching line. */
export const SEARCH_CONTEXT = 5;

/** Matching lines that a search of one file sends by default. */
export const DEFAULT_SEARCH_LINES = 200;

/** Matching lines that one search sends: more than a person reads before narrowing it. */
export const SEARCH_LINES = 1000;

/** Matching lines that a search of a project sends for one file, so that other files get a turn. */
export const SEARCH_LINES_PER_FILE = 20;

/** The bytes of a matching line that are sent: some rows on a phone. */
export const SEARCH_EXCERPT = 400;

/** A longer line is searched in pieces, so that memory doesn't grow with it. */
export const SEARCH_PIECE = 1048576;

/** What is unpacked of a gzipped file. Each read has to unpack all that lies before its offset. */
export const GUNZIPPED = 268435456;

/** An answer, a prompt or the subject of a question: many screens, and well within one message. */
export const AGENT_TEXT = 131072;

/** A tool's input or output in a conversation, where it is folded away. */
export const TOOL_TEXT = 32768;

/** The text of a decision, which is typed into one field of the agent's dialog. */
export const DECISION_TEXT = 4096;

/** A row of a transcript that is read. A row with a pasted picture has a few megabytes. */
export const TRANSCRIPT_ROW = 16777216;

/** Conversations open on one channel: one that follows, and pages before it. */
export const CONVERSATIONS_PER_CHANNEL = 4;

/** Past conversations that are offered for one directory. */
export const PAST_CONVERSATIONS = 30;

/** The largest upload: some minutes of video. */
export const UPLOAD = 268435456;

/** Uploads open on one channel, each of which may buffer its credit. */
export const UPLOADS_PER_CHANNEL = 2;

/** Bytes of an upload that are sent and not yet written. */
export const UPLOAD_CREDIT = 1048576;

/** Interrupted uploads that are kept for their senders to resume. Each holds a file open. */
export const INTERRUPTED_UPLOADS = 16;

/** How long an interrupted upload is kept: a ride on the underground, or a meeting. */
export const INTERRUPTED_UPLOAD_AGE_MS = 3600000;

/** Finished uploads whose paths are remembered, for a sender that has missed the last answer. */
export const FINISHED_UPLOADS = 256;

/** All files in the inbox, so that a phone can't fill the disk. */
export const INBOX = 1073741824;

/** How long a file stays in the inbox: long enough to resume the conversation that named it. */
export const INBOX_AGE_MS = 604800000;

/** How long a viewer counts as watching after it last said so. It must lapse, since a phone that loses its signal can't say that it has left. */
export const WATCH_MS = 30000;

/** Characters in the reason for a wait: what a lock screen shows. */
export const NOTICE_CHARS = 200;

/** The URL of a push subscription. Real ones have a few hundred bytes. */
export const PUSH_ENDPOINT = 2048;

/** Pushes that may leave for one device at once. */
export const PUSH_BURST = 10;

/** The time between pushes to one device, once its burst is used up. */
export const PUSH_INTERVAL_MS = 6000;

/** The most columns or rows of a terminal. */
export const TERMINAL_SIDE = 500;

/** The fewest columns, since a wide character must fit on a row. */
export const MIN_COLUMNS = 2;

/** Logical lines of history that a session keeps by default. */
export const HISTORY_LINES = 10000;

/** The most lines of history that can be set. */
export const MAX_HISTORY_LINES = 100000;

/** The memory for a session's history, since a line can have any length. The most lines that can be set fit at about 250 characters each. */
export const HISTORY_BYTES = 33554432;

/** The rows of a page of history on either side of the one that was asked for. */
export const HISTORY_PAGE_ROWS = 1000;

/** The bytes of text to search a history for. */
export const HISTORY_QUERY = 1024;

/** The matches in one answer to a search of a history. */
export const HISTORY_MATCHES = 200;

/** The pages and texts of history that a channel may be reading. Each is held in memory. */
export const HISTORY_READS_PER_CHANNEL = 4;

/** The longest runtime limit that a session can be given. */
export const RUNTIME_MS = 2592000000;

/** The longest command in a START frame. */
export const START_COMMAND = 4096;

/** The most arguments in a START frame. */
export const START_ARGUMENTS = 4096;

/** The longest argument in a START frame. */
export const START_ARGUMENT = 65536;

/** All arguments of a START frame together. */
export const START_ARGUMENTS_TOTAL = 524288;

/** The environment in a START frame, so that the whole frame stays under the limit for frames. */
export const START_ENVIRONMENT = 262144;

/** Forwards open on one channel. A page's files are fetched this many at a time. */
export const FORWARDS_PER_CHANNEL = 128;

/** Bytes that a client has sent on a forward, and that the server has not yet taken. */
export const FORWARD_CREDIT = 524288;

/** Bytes that go with the request for a forward: enough for an HTTP request's head, or a form. */
export const FORWARD_FIRST_BYTES = 65536;

/** How long a server may leave a new connection waiting. */
export const FORWARD_CONNECT_MS = 10000;
