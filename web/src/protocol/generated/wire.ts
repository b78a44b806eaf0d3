// Generated from the Rust crate in spec/ by scripts/generate. Don't edit.

/** Every control message that a client can send. */
export type ClientMessage = Exclude<CoreClientMessage, { type: "spawn" | "read" }> | Extract<CoreClientMessage, { type: "read" }> & Gunzip | Extract<CoreClientMessage, { type: "spawn" }> & SpawnOnce | SendRequest | AgentsRequest | TerminalRequest | SearchRequest | NamesRequest | OriginsRequest | ReviewRequest | WriteRequest | ForwardRequest | UploadRequest | ListsRequest;

/** Every control message that a daemon can send. */
export type DaemonMessage = Exclude<CoreDaemonMessage, { type: "ok" | "status" | "devices" | "paired" }> | Extract<CoreDaemonMessage, { type: "ok" }> & CloseNotice | Extract<CoreDaemonMessage, { type: "status" }> & AwakeReport | SendAnswer | AgentsAnswer | TerminalAnswer | SearchAnswer | NamesAnswer | OriginsAnswer | ReviewAnswer | WriteAnswer | ForwardAnswer | UploadAnswer | ListsEvent;

/**
 * What a session's program is doing.
 */
export type Activity = "working" | "waiting" | "idle";

/**
 * The coding agent in a session.
 */
export type AgentInfo = {
/**
 * The session.
 */
id: SessionId,
/**
 * The agent's name for people, such as `Claude Code`.
 */
name: string,
/**
 * What its conversation is about: its terminal's title, without spinners and states.
 */
topic?: string,
/**
 * What it is doing.
 */
state: AgentState,
/**
 * Its open question, or else its last answer, as one short line of plain text.
 */
summary?: string,
/**
 * The id of the open question, if that can be answered by `decide`.
 */
question?: string,
/**
 * The id of its conversation, if that can be read.
 */
conversation?: string,
/**
 * A sentence on what doesn't work for this agent just now, and what to do instead.
 */
notice?: string, };

/**
 * What an agent is doing.
 */
export type AgentState = "working" | "needs_decision" | "finished" | "idle";

/**
 * A control message from a daemon that has the `agents` capability.
 */
export type AgentsAnswer = { "type": "agents", agents: Array<AgentInfo>, }
  | { "type": "question", id: SessionId, question: Question, }
  | { "type": "decided", outcome: DecisionOutcome, }
  | { "type": "conversation", ref: Ref, }
  | { "type": "agentsFound", installed: Array<InstalledAgent>, conversations: Array<PastConversation>, };

/**
 * A control message from a client to a daemon that has the `agents` capability.
 */
export type AgentsRequest = { "type": "listAgents" }
  | { "type": "question", id: SessionId, }
  | { "type": "decide" } & Decision
  | { "type": "interrupt", id: SessionId, }
  | { "type": "readConversation" } & ReadConversation
  | { "type": "findAgents", cwd: string, };

/**
 * Who serves a device's code.
 */
export type AppSource = "relay" | "static" | "none" | "other";

/**
 * Where git keeps an uncommitted change.
 */
export type Area = "staged" | "unstaged" | "untracked";

/**
 * Starts viewing a session.
 */
export type Attach = {
/**
 * The session.
 */
id: SessionId,
/**
 * The output offset that the client already has, from which it would like to go on.
 */
lastSeq?: number,
/**
 * The viewer's width. A viewer that gives no size never resizes the session.
 */
cols?: number,
/**
 * The viewer's height.
 */
rows?: number,
/**
 * The most lines of history in a snapshot. The default is all.
 */
history?: number,
/**
 * Whether a viewer that was skipped ahead gets the history again afterwards. The default is
 * yes.
 */
refill?: boolean, };

/**
 * An attachment is open.
 */
export type Attached = {
/**
 * The attachment's stream.
 */
ref: Ref,
/**
 * The session.
 */
id: SessionId,
/**
 * The offset at which its output starts.
 */
seq: number,
/**
 * The offset that the session has reached. Output below it is a replay.
 */
head: number,
/**
 * Whether a snapshot comes first.
 */
snapshot: boolean,
/**
 * The offset up to which the client may send input.
 */
credit: number,
/**
 * The width, in cells.
 */
cols: number,
/**
 * The height, in cells.
 */
rows: number, };

/**
 * Why the computer should stay awake, or why it may sleep.
 */
export type AwakeReason = "working" | "decision" | "device" | "recent" | "off" | "battery" | "idle" | "other";

/**
 * The field that `status` has beside those of [`super::Status`].
 */
export type AwakeReport = {
/**
 * Absent if the daemon is too old to keep its computer awake.
 */
awake?: AwakeStatus, };

/**
 * Whether the computer is being kept awake, and why.
 */
export type AwakeStatus = {
/**
 * Whether the system has granted a lock against sleep, which the daemon still has.
 */
held: boolean,
/**
 * Why the daemon wants that lock, or why it doesn't.
 */
reason: AwakeReason,
/**
 * With the reason `recent`: when that ends, in Unix seconds.
 */
until?: number,
/**
 * Why a lock that is wanted could not be had.
 */
error?: string, };

/**
 * The entries of one stretch of a transcript. On the stream, each batch is one line of JSON.
 */
export type Batch = {
/**
 * The offset in the transcript at which the stretch starts. At 0, nothing comes before it.
 */
start: number,
/**
 * The offset at which it ends.
 */
end: number,
/**
 * Its entries, oldest first. There may be none.
 */
entries: Array<ConversationEntry>, };

/**
 * Asks for one page of a directory's entries.
 */
export type Browse = {
/**
 * The session in whose directory a relative path starts. Without one it starts at home.
 */
id?: SessionId,
/**
 * The directory.
 */
path: string,
/**
 * The `next` of the page before.
 */
after?: string, };

/**
 * What happened to a file.
 */
export type ChangeStatus = "added" | "modified" | "deleted" | "renamed" | "conflicted";

/**
 * The answer to `changes`.
 */
export type Changed = {
/**
 * The repository's top directory.
 */
root: string,
/**
 * The current branch. Empty when HEAD is detached.
 */
branch: string,
/**
 * The changes. A file may appear in two areas.
 */
files: Array<ChangedFile>,
/**
 * Whether more has changed than the list can take.
 */
truncated: boolean, };

/**
 * An uncommitted change to one file.
 */
export type ChangedFile = {
/**
 * Relative to the repository's top directory.
 */
path: string,
/**
 * Where git keeps the change.
 */
area: Area,
/**
 * What happened to the file.
 */
status: ChangeStatus,
/**
 * The earlier path of a renamed file.
 */
from?: string, };

/**
 * Asks what is uncommitted in a git repository.
 */
export type Changes = {
/**
 * The session whose directory lies in the repository.
 */
id?: SessionId, };

/**
 * One possible answer to a question.
 */
export type Choice = {
/**
 * The agent's words for it.
 */
label: string,
/**
 * The agent's explanation of it.
 */
detail?: string,
/**
 * Set on the plain yes and the plain no of an approval or a plan.
 */
role?: ChoiceRole, };

/**
 * What a choice does, where that is certain.
 */
export type ChoiceRole = "allow" | "deny";

/**
 * The field that the `ok` for a `close` may have.
 */
export type CloseNotice = {
/**
 * A sentence that says that the session's agent may go on working without it.
 */
notice?: string, };

/**
 * What a new session runs.
 */
export type Command = string | Array<string>;

/**
 * Commits what is staged.
 */
export type Commit = {
/**
 * Names this request, so that a repeat starts no second session.
 */
commitId: string,
/**
 * A directory of the repository.
 */
root: string,
/**
 * The commit's message.
 */
message: string,
/**
 * The digest from `comparing`, so that only what the user saw is committed.
 */
staged: string,
/**
 * The session whose SSH agent may sign the commit.
 */
id?: SessionId,
/**
 * The width of the new session's terminal.
 */
cols?: number,
/**
 * Its height.
 */
rows?: number, };

/**
 * A commit.
 */
export type CommitInfo = {
/**
 * Its full id.
 */
id: ObjectId,
/**
 * The first paragraph of its message.
 */
subject: string,
/**
 * The rest of its message. Only `comparing` has it.
 */
body?: string,
/**
 * Its author's name.
 */
author: string,
/**
 * When it was committed, in Unix seconds.
 */
time: number, };

/**
 * Asks which files differ.
 */
export type Compare = {
/**
 * Between what.
 */
comparison: Comparison,
/**
 * The session in whose directory a relative or absent `root` starts.
 */
id?: SessionId,
/**
 * A directory of the working tree.
 */
root?: string, };

/**
 * One line of a `compare`: a file that differs.
 */
export type ComparedFile = {
/**
 * What happened to it.
 */
status: ChangeStatus,
/**
 * For `working`: where the change is.
 */
area?: Area,
/**
 * The old content, if there is any.
 */
oldBlob?: ObjectId,
/**
 * The new content, if git has it stored.
 */
newBlob?: ObjectId,
/**
 * Changes when the content on either side does.
 */
version: string,
/**
 * Lines that were added.
 */
added?: number,
/**
 * Lines that were removed.
 */
removed?: number,
/**
 * Why there are no lines to show.
 */
opaque?: Opaque,
/**
 * A tool wrote it, so it is seldom worth reading.
 */
generated?: boolean,
/**
 * It is a symbolic link.
 */
symlink?: boolean,
/**
 * The configured filter that it goes through.
 */
filter?: string,
/**
 * It is another repository.
 */
nested?: Nested,
/**
 * Relative to the root.
 */
path: string,
/**
 * Its path on the old side, if it was renamed.
 */
from?: string,
/**
 * The earlier side.
 */
old: Side,
/**
 * The later side.
 */
new: Side, };

/**
 * What is compared with what.
 */
export type Comparison = { "kind": "working" } | { "kind": "commit",
/**
 * Its id, or any other name that git has for it.
 */
commit: string, } | { "kind": "branch",
/**
 * A branch. By default the daemon chooses.
 */
base?: string, };

/**
 * A text, and how to show it. Whatever its format, a model or a program wrote it.
 */
export type Content = {
/**
 * How to show it.
 */
format: ContentFormat,
/**
 * The text.
 */
text: string,
/**
 * Whether its end was left out, because it is over the limit.
 */
truncated?: boolean, };

/**
 * How to show a text.
 */
export type ContentFormat = "markdown" | "command" | "diff" | "text";

/**
 * What a file holds, judged from its first bytes and never from its name.
 */
export type ContentKind = "text" | "image" | "binary";

/**
 * One thing that was said or done.
 */
export type ConversationEntry = { "type": "prompt", content: Content, }
  | { "type": "answer", content: Content, }
  | { "type": "thinking", content: Content, }
  | { "type": "call", call: string, tool: string, title: string, input?: Content, }
  | { "type": "result", call: string, failed: boolean, output?: Content, }
  | { "type": "note", text: string, };

/**
 * A control message from a client. Those of the `send` capability have an enum of their own.
 */
export type CoreClientMessage = { "type": "hello" } & Hello
  | { "type": "ack", bytes: number, }
  | { "type": "ping" }
  | { "type": "list" }
  | { "type": "spawn" } & Spawn
  | { "type": "restart", id: SessionId, cols?: number, rows?: number, }
  | { "type": "attach" } & Attach
  | { "type": "detach", ref: Ref, }
  | { "type": "resize", ref: Ref, cols: number, rows: number, }
  | { "type": "signal", sig: string, } & ({ id: SessionId, } | { ref: Ref, })
  | { "type": "close" } & Target
  | { "type": "update", id: SessionId, name?: string, pinned?: boolean, }
  | { "type": "peek", id: SessionId, rows?: number, }
  | { "type": "submit" } & Submit
  | { "type": "stat" } & Stat
  | { "type": "read" } & Read
  | { "type": "cancel", ref: Ref, }
  | { "type": "locate" } & Locate
  | { "type": "browse" } & Browse
  | { "type": "find" } & Find
  | { "type": "changes" } & Changes
  | { "type": "diff" } & Diff
  | { "type": "upload", name: string, size: number, }
  | { "type": "watch", ref: Ref, visible: boolean, }
  | { "type": "mute", id: SessionId, muted: boolean, }
  | { "type": "notify", id: SessionId, message?: string, }
  | { "type": "show", id: SessionId, path: string, }
  | { "type": "pushSubscribe" } & Subscription
  | { "type": "pushUnsubscribe" }
  | { "type": "pushTest" }
  | { "type": "pair" }
  | { "type": "listDevices" }
  | { "type": "renameDevice", id: DeviceId, label: string, }
  | { "type": "revoke", id: DeviceId, cascade?: boolean, }
  | { "type": "status" }
  | { "type": "reload" }
  | { "type": "shutdown" };

/**
 * A control message from a daemon. Those of the `send` capability have an enum of their own.
 */
export type CoreDaemonMessage = { "type": "welcome" } & Welcome
  | { "type": "ok" }
  | { "type": "error" } & Refusal
  | { "type": "pong" }
  | { "type": "sessions", sessions: Array<SessionInfo>, }
  | { "type": "attached" } & Attached
  | { "type": "snapshotBegin", ref: Ref, omitted: number,
/**
 * The width, in cells.
 */
cols: number,
/**
 * The height, in cells.
 */
rows: number, }
  | { "type": "snapshotEnd", ref: Ref, seq: number, }
  | { "type": "size", ref: Ref,
/**
 * The width, in cells.
 */
cols: number,
/**
 * The height, in cells.
 */
rows: number, }
  | { "type": "inputAck", ref: Ref, seq: number, credit: number, }
  | { "type": "exit", ref: Ref,
/**
 * The exit status, or 128 plus the number of the signal.
 */
code: number,
/**
 * The number of the signal that ended the process, if one did.
 */
signal?: number,
/**
 * What brought the end about.
 */
reason: ExitReason, }
  | { "type": "preview", id: SessionId, lines: Array<string>, }
  | { "type": "submitted", submitId: string, }
  | { "type": "stats", entries: Array<StatEntry>, }
  | { "type": "file" } & FileHeader
  | { "type": "reset", ref: Ref, }
  | { "type": "eof" } & Eof
  | { "type": "located" } & Located
  | { "type": "listing" } & Listing
  | { "type": "found" } & Found
  | { "type": "changed" } & Changed
  | { "type": "uploading", ref: Ref, credit: number, }
  | { "type": "uploadAck", ref: Ref, seq: number, credit: number, }
  | { "type": "uploaded", ref: Ref, path: string, }
  | { "type": "uploadFailed", ref: Ref,
/**
 * The cause, for programs.
 */
code: ErrorCode,
/**
 * The cause, as a sentence for a person.
 */
msg: string, }
  | { "type": "pairingLink", url: string, expiresAt: number, }
  | { "type": "devices", devices: Array<DeviceInfo>, }
  | { "type": "paired", device: DeviceInfo, yours?: boolean, }
  | { "type": "status" } & Status;

/**
 * A person's answer to a question.
 */
export type Decision = {
/**
 * The session.
 */
id: SessionId,
/**
 * The id of the question that the person was shown.
 */
question: string,
/**
 * The picked choices, counted from 0.
 */
choices: Array<number>,
/**
 * The reason for a refusal, or one's own answer. It stands in place of a choice, unless the
 * question takes several.
 */
text?: string, };

/**
 * What became of a decision.
 */
export type DecisionOutcome = "applied" | "stale" | "without_reason" | "unconfirmed";

/**
 * A paired device, and what the daemon knows of its app.
 */
export type DescribedDevice = {
/**
 * Its id, which comes from its key.
 */
id: DeviceId,
/**
 * What the user calls it.
 */
label: string,
/**
 * When it was paired, in Unix seconds.
 */
pairedAt: number,
/**
 * The device that made its pairing link. Absent if the link was made at the desk.
 */
pairedBy?: DeviceId,
/**
 * When its pairing ends, in Unix seconds. Only a pairing through the embedded relay does.
 */
expiresAt?: number,
/**
 * Whether it has a channel open.
 */
connected: boolean,
/**
 * Who serves the device's code.
 */
app?: AppSource,
/**
 * The origin of a browser's app.
 */
appOrigin?: string,
/**
 * The same for all of this device's pairings.
 */
installId?: string, };

/**
 * Where a device's code comes from, and how to find its pairings on other machines.
 */
export type DeviceDescription = {
/**
 * Who serves the device's code.
 */
app?: AppSource,
/**
 * The origin of a browser's app.
 */
appOrigin?: string,
/**
 * The same for all of this device's pairings.
 */
installId?: string, };

/**
 * The first 8 bytes of the SHA-256 of a device's public key, in hex.
 */
export type DeviceId = string;

/**
 * A paired device.
 */
export type DeviceInfo = {
/**
 * Its id, which comes from its key.
 */
id: DeviceId,
/**
 * What the user calls it.
 */
label: string,
/**
 * When it was paired, in Unix seconds.
 */
pairedAt: number,
/**
 * The device that made its pairing link. Absent if the link was made at the desk.
 */
pairedBy?: DeviceId,
/**
 * When its pairing ends, in Unix seconds. Only a pairing through the embedded relay does.
 */
expiresAt?: number,
/**
 * Whether it has a channel open.
 */
connected: boolean, };

/**
 * Opens a stream of git's unified diff for one file.
 */
export type Diff = {
/**
 * The session whose directory lies in the repository.
 */
id?: SessionId,
/**
 * The file: absolute, or relative to the repository's top directory.
 */
path: string,
/**
 * Which of its changes to show.
 */
area: Area, };

/**
 * Why the file that a name meant may not be among its matches.
 */
export type Doubt = "incomplete" | "missing";

/**
 * What a path names, with symlinks followed.
 */
export type EntryKind = "file" | "dir" | "other";

/**
 * The end of a read.
 */
export type Eof = {
/**
 * The read that has ended.
 */
ref: Ref,
/**
 * How many bytes were sent.
 */
bytes: number,
/**
 * Whether the cap on text held some back.
 */
truncated?: boolean,
/**
 * Why reading failed part-way, as a sentence.
 */
error?: string, };

/**
 * Why a request was refused, for programs to act on.
 */
export type ErrorCode = "bad_message" | "version" | "not_found" | "spawn_failed" | "busy" | "offline" | "denied" | "too_large" | "is_dir" | "bad_path" | "unsupported" | "no_space" | "failed";

/**
 * How a session ended.
 */
export type Exit = {
/**
 * The exit status, or 128 plus the number of the signal.
 */
code: number,
/**
 * The number of the signal that ended the process, if one did.
 */
signal?: number,
/**
 * What brought the end about.
 */
reason: ExitReason, };

/**
 * What ended a session.
 */
export type ExitReason = "closed" | "runtime_limit" | "shutdown" | "lost" | "exited";

/**
 * One line of a `readDiffs`.
 */
export type FileDiff = { "text": string } | { "tooLarge": boolean } | { "error": string };

/**
 * The answer to `read` or `diff`, which comes before the content.
 */
export type FileHeader = {
/**
 * The stream on which the content follows.
 */
ref: Ref,
/**
 * What was opened: absolute, with symlinks resolved.
 */
path: string,
/**
 * The whole file's size in bytes, when it was opened.
 */
size: number,
/**
 * Its media type. For text this names the character set.
 */
mime: string,
/**
 * What its content looks like.
 */
kind: ContentKind,
/**
 * Whether the cap on text will cut this read short.
 */
truncated: boolean,
/**
 * An opaque value that changes when the file does.
 */
etag: string,
/**
 * When it was last changed, in Unix seconds.
 */
mtime: number,
/**
 * The position in the file of the first byte that follows.
 */
offset: number,
/**
 * The file matched `ifNoneMatch`, so no content follows.
 */
unchanged?: boolean, };

/**
 * A file, and the two sides between which it is compared.
 */
export type FileSides = {
/**
 * Relative to the root.
 */
path: string,
/**
 * Its path on the old side, if it was renamed.
 */
from?: string,
/**
 * The earlier side.
 */
old: Side,
/**
 * The later side.
 */
new: Side, };

/**
 * The answer to `findFiles`.
 */
export type FilesFound = {
/**
 * The directory that was searched.
 */
root: string,
/**
 * The best comes first.
 */
matches: Array<Match>,
/**
 * False if the search ran out of time.
 */
complete: boolean, };

/**
 * Searches a project's file names.
 */
export type Find = {
/**
 * The session whose project is searched.
 */
id?: SessionId,
/**
 * A fuzzy pattern. An empty one gives the files that were changed last.
 */
query: string, };

/**
 * Asks which files fit a name, a path or a pattern that a person has typed.
 */
export type FindFiles = {
/**
 * The session whose project is searched.
 */
id?: SessionId,
/**
 * What was typed.
 */
query: string,
/**
 * Also find the files that ignore files exclude.
 */
ignored?: boolean, };

/**
 * A control message from a daemon that has the `forward` capability.
 */
export type ForwardAnswer = { "type": "forwarding",
/**
 * The new forward.
 */
ref: Ref,
/**
 * The offset up to which the client may send.
 */
credit: number, }
  | { "type": "forwardCredit",
/**
 * The forward.
 */
ref: Ref,
/**
 * The offset up to which the client may send.
 */
credit: number, }
  | { "type": "forwardEnd",
/**
 * The forward.
 */
ref: Ref, }
  | { "type": "ports",
/**
 * Lowest first.
 */
ports: Array<ListeningPort>, };

/**
 * A control message from a client to a daemon that has the `forward` capability.
 */
export type ForwardRequest = { "type": "openForward" } & OpenForward
  | { "type": "forwardCredit",
/**
 * The forward.
 */
ref: Ref,
/**
 * The offset up to which the daemon may send.
 */
credit: number, }
  | { "type": "forwardEnd",
/**
 * The forward.
 */
ref: Ref, }
  | { "type": "listPorts",
/**
 * The session whose own ports are marked.
 */
id?: SessionId, };

/**
 * The answer to `find`.
 */
export type Found = {
/**
 * The directory that was searched.
 */
root: string,
/**
 * Relative to `root`, the best match first.
 */
paths: Array<string>,
/**
 * False if the search ran out of time.
 */
complete: boolean, };

/**
 * A line that a search has found, or an excerpt of it if it is long.
 */
export type FoundLine = {
/**
 * Its number, from 1.
 */
line: number,
/**
 * Without escape sequences and the line's end.
 */
text: string,
/**
 * Where each match starts and ends in `text`, in UTF-16 code units. Empty for context.
 */
matches: Array<[number, number]>,
/**
 * For a matching line of a single file: how many matching lines come before it.
 */
index?: number,
/**
 * For a later piece of a very long line: the byte of the file at which the piece starts.
 */
offset?: number,
/**
 * How many UTF-16 code units of the line, or of the piece, come before `text`.
 */
column?: number,
/**
 * The line goes on after `text`.
 */
isCut?: boolean, };

/**
 * A git command that has stopped part-way.
 */
export type GitOperation = "merge" | "rebase" | "cherry-pick" | "revert";

/**
 * The field that a daemon with the `search` capability takes in `read`, beside those of
 * [`super::files::Read`].
 */
export type Gunzip = {
/**
 * The file is gzipped, and stands for its unpacked content.
 */
gunzip?: boolean, };

/**
 * A client's first message.
 */
export type Hello = {
/**
 * The newest version of the wire that the client speaks.
 */
version: number,
/**
 * The client's capabilities.
 */
caps: Array<string>, };

/**
 * One occurrence of the query.
 */
export type HistoryMatch = {
/**
 * How many cells it takes.
 */
width: number,
/**
 * The number of its logical line, from 0 at the session's start.
 */
line: number,
/**
 * How many cells come before it in that line, as if the line were never wrapped.
 */
column: number, };

/**
 * What a search of a history found.
 */
export type HistoryMatches = {
/**
 * How many there are in the whole history and on the screen.
 */
total: number,
/**
 * How many of those come before the first in `matches`.
 */
older: number,
/**
 * Some consecutive matches, oldest first.
 */
matches: Array<HistoryMatch>, };

/**
 * A cell of a session's text, which stays the same at every width.
 */
export type HistoryPosition = {
/**
 * The number of its logical line, from 0 at the session's start.
 */
line: number,
/**
 * How many cells come before it in that line, as if the line were never wrapped.
 */
column: number, };

/**
 * Names a repository.
 */
export type InRepository = {
/**
 * The session in whose directory a relative or absent `root` starts.
 */
id?: SessionId,
/**
 * A directory of the working tree.
 */
root?: string, };

/**
 * Files to stage or unstage.
 */
export type IndexPaths = {
/**
 * A directory of the repository.
 */
root: string,
/**
 * Relative to the repository's root.
 */
paths: Array<string>, };

/**
 * An agent that the user's login shell can start.
 */
export type InstalledAgent = {
/**
 * Its name for people.
 */
name: string,
/**
 * The command line that starts it, for `spawn`.
 */
command: string, };

/**
 * What makes the next version of a list from the one before.
 */
export type ListChanges = {
/**
 * For each entry that is new or has changed, its `id` and the fields that differ. A field that
 * it no longer has is null.
 */
changed: Array<{ id: SessionId, [field: string]: unknown }>,
/**
 * The ids of all entries in their order, if one was added, removed or moved.
 */
order?: Array<SessionId>, };

/**
 * A TCP port that a forward could reach.
 */
export type ListeningPort = {
/**
 * Its number.
 */
port: number,
/**
 * The name of the program that listens.
 */
program: string,
/**
 * Whether that program belongs to the session that was asked about.
 */
inSession: boolean, };

/**
 * One page of a directory's entries.
 */
export type Listing = {
/**
 * The directory: absolute, with symlinks resolved.
 */
path: string,
/**
 * Directories first, then the rest, each by name.
 */
entries: Array<ListingEntry>,
/**
 * The number of entries on all pages.
 */
total: number,
/**
 * What to pass as `after` for the next page. Absent on the last.
 */
next?: string, };

/**
 * One entry of a directory. A symlink is described by its target.
 */
export type ListingEntry = {
/**
 * Its name in the directory.
 */
name: string,
/**
 * What it is.
 */
kind: EntryKind,
/**
 * Its size in bytes.
 */
size: number,
/**
 * When it was last changed, in Unix seconds.
 */
mtime: number, };

/**
 * An event from a daemon that has the `listChanges` capability.
 */
export type ListsEvent = { "type": "sessionChanges" } & ListChanges
  | { "type": "agentChanges" } & ListChanges
  | { "type": "previewChanges", previews: Array<PreviewChange>, };

/**
 * A control message from a client to a daemon that has the `listChanges` capability.
 */
export type ListsRequest = { "type": "followPreviews", ids: Array<SessionId>, };

/**
 * Asks which files some names mean, as a program in a session printed them.
 */
export type Locate = {
/**
 * The session whose directories are tried.
 */
id?: SessionId,
/**
 * The names to look for.
 */
paths: Array<string>,
/**
 * Also search the project for names that none of those directories has.
 */
search?: boolean, };

/**
 * Asks which files some names meant where they were printed.
 */
export type LocateNames = {
/**
 * The session that printed them.
 */
id: SessionId,
/**
 * The names to look for.
 */
names: Array<PrintedName>,
/**
 * Also search the project for those that are missing, or that may have namesakes.
 */
search?: boolean, };

/**
 * The answer to `locate`.
 */
export type Located = {
/**
 * One for each name, in order.
 */
entries: Array<LocatedEntry>,
/**
 * The directories in which the names were tried.
 */
tried: Array<string>,
/**
 * False if the search ran out of time.
 */
complete: boolean, };

/**
 * The files that one name can mean.
 */
export type LocatedEntry = {
/**
 * The name, as it was asked.
 */
path: string,
/**
 * The nearest to the session's directory comes first.
 */
matches: Array<Match>, };

/**
 * A file or directory that fits a name.
 */
export type Match = {
/**
 * Its absolute path.
 */
path: string,
/**
 * What is there.
 */
kind: EntryKind, };

/**
 * The files that one name can mean.
 */
export type Meaning = {
/**
 * The likeliest comes first. If there are several, nothing decides among them.
 */
matches: Array<Match>,
/**
 * A namesake elsewhere may be meant, so ask again with `search` before opening a match.
 */
needsSearch?: boolean,
/**
 * Why the file that was meant may not be among the matches. Even a single one is only offered.
 */
doubt?: Doubt, };

/**
 * A control message from a daemon that has the `names` capability.
 */
export type NamesAnswer = { "type": "namesLocated" } & NamesLocated
  | { "type": "filesFound" } & FilesFound;

/**
 * The answer to `locateNames`.
 */
export type NamesLocated = {
/**
 * One for each name, in order.
 */
entries: Array<Meaning>,
/**
 * The directories in which the first name was tried.
 */
tried: Array<string>,
/**
 * False if the search ran out of time.
 */
complete: boolean, };

/**
 * A control message from a client to a daemon that has the `names` capability.
 */
export type NamesRequest = { "type": "locateNames" } & LocateNames
  | { "type": "findFiles" } & FindFiles;

/**
 * A repository inside a working tree.
 */
export type Nested = {
/**
 * What it is to the outer one.
 */
kind: Relation,
/**
 * It is a submodule whose commit has changed, which is all that staging it records.
 */
moved?: boolean,
/**
 * How many files have changed inside it. Absent if it wasn't looked into.
 */
changed?: number,
/**
 * The first of those, relative to its own root.
 */
paths: Array<string>, };

/**
 * The full id of a git object. It is all hex digits, so git can't take it for an option.
 */
export type ObjectId = string;

/**
 * A file that a program in the session wants its user to see.
 */
export type Offer = {
/**
 * The file's absolute path.
 */
path: string,
/**
 * Rises with each offer, so that offering the same file again counts as new.
 */
serial: number, };

/**
 * Why a changed file has no lines to show.
 */
export type Opaque = "binary" | "large" | "filtered" | "unreadable";

/**
 * Connects to a loopback port.
 */
export type OpenForward = {
/**
 * The port.
 */
port: number,
/**
 * A loopback address. Without one, `127.0.0.1` and then `::1` are tried.
 */
address?: string,
/**
 * The first bytes to send, in base64.
 */
data?: string,
/**
 * The offset up to which the daemon may send.
 */
credit: number, };

/**
 * The messages about devices, with the fields that this capability adds. Each can also be read as
 * the [`super::DaemonMessage`] of the same name.
 */
export type OriginsAnswer = { "type": "devices", devices: Array<DescribedDevice>, }
  | { "type": "paired", device: DescribedDevice, yours?: boolean, };

/**
 * A control message from a client to a daemon that has the `origins` capability.
 */
export type OriginsRequest = { "type": "describeDevice" } & DeviceDescription;

/**
 * What became of a message.
 */
export type Outcome = "delivered" | "key" | "blocked" | "changed" | "stale" | "discarded" | "unconfirmed";

/**
 * A conversation that can be resumed.
 */
export type PastConversation = {
/**
 * Its id, as in [`AgentInfo::conversation`].
 */
id: string,
/**
 * Its agent's name for people.
 */
agent: string,
/**
 * The agent's title for it, or else its first prompt, as one short line.
 */
title: string,
/**
 * When it last changed, in Unix seconds.
 */
updatedAt: number,
/**
 * The command line that resumes it, for `spawn`.
 */
command: string, };

/**
 * A session's new preview, made from its previous one.
 */
export type PreviewChange = {
/**
 * The session.
 */
id: SessionId,
/**
 * Its lines, from the top.
 */
lines: Array<PreviewLines>, };

/**
 * A part of a preview.
 */
export type PreviewLines = string | [number, number];

/**
 * A name in a session's output, and what the text around it says.
 */
export type PrintedName = {
/**
 * The name.
 */
path: string,
/**
 * The logical line of the session's text that has it. Absent on the alternate screen.
 */
historyLine?: number,
/**
 * Its row and column on the screen, from 0, if it is there.
 */
cell?: [number, number],
/**
 * The directories that a build has said it is in, the likeliest first.
 */
entered?: Array<string>,
/**
 * The line of the file that is named with it, from 1.
 */
line?: number,
/**
 * A part of that line's text, as a compiler quotes it.
 */
quote?: string, };

/**
 * What a push decrypts to.
 */
export type Push = {
/**
 * The id of the machine that sent it.
 */
machine: string,
/**
 * That machine's host name.
 */
machineName: string,
/**
 * The session that it is about. A test push has none.
 */
session?: SessionId,
/**
 * The notification's title.
 */
title: string,
/**
 * The notification's text.
 */
body: string,
/**
 * The serial of the offered file, if it is about one.
 */
offer?: number,
/**
 * How many of the machine's sessions are waiting, for the app's badge.
 */
waiting: number, };

/**
 * What an agent asks its user.
 */
export type Question = {
/**
 * Names this one asking. The same words, asked again, get another id.
 */
id: string,
/**
 * What sort of question it is.
 */
kind: QuestionKind,
/**
 * The question itself, such as `Do you want to proceed?`.
 */
title: string,
/**
 * A line of context, such as the agent's reason for a command, or `Database, 1 of 2`.
 */
note?: string,
/**
 * The whole command, diff or plan that it is about.
 */
subject?: Content,
/**
 * The choices, in the agent's order.
 */
choices: Array<Choice>,
/**
 * Whether several choices can be picked together.
 */
multiple?: boolean,
/**
 * Whether the answer can have text: the reason for refusing an approval or a plan, or one's
 * own answer to a choice.
 */
takesText?: boolean, };

/**
 * What sort of question an agent asks.
 */
export type QuestionKind = "approval" | "plan" | "choice";

/**
 * Opens a stream of a file's bytes.
 */
export type Read = {
/**
 * The session in whose directory a relative path starts. Without one it starts at home.
 */
id?: SessionId,
/**
 * The file to read.
 */
path: string,
/**
 * The byte to start at. A negative one counts back from the end.
 */
offset?: number,
/**
 * The most bytes to send.
 */
length?: number,
/**
 * Keep sending what is appended, like `tail -F`.
 */
follow?: boolean,
/**
 * Send any regular file, without the caps on text and images.
 */
raw?: boolean,
/**
 * If the file still has this etag, send no content.
 */
ifNoneMatch?: string,
/**
 * Ignore `offset` unless the file still has this etag. This is how a cut read resumes.
 */
ifRange?: string, };

/**
 * Opens a stream of a conversation. With neither offset, it gives the last page and then follows.
 */
export type ReadConversation = {
/**
 * The session.
 */
id: SessionId,
/**
 * The conversation that the offsets belong to. If the session has moved on to another, the
 * request is refused.
 */
conversation: string,
/**
 * The `start` of a batch. The stream gives the page before it, and ends.
 */
before?: number,
/**
 * The `end` of a batch. The stream goes on from there, and follows.
 */
after?: number, };

/**
 * Asks for the diffs of some files.
 */
export type ReadDiffs = {
/**
 * A directory of the repository.
 */
root: string,
/**
 * The files.
 */
files: Array<FileSides>,
/**
 * The bytes of the largest diff that is wanted.
 */
limit?: number, };

/**
 * Reads a part of a file, and counts the lines before it.
 */
export type ReadLines = {
/**
 * The place is the start of the line with this number, or of the last line if there are fewer.
 */
line?: number,
/**
 * Without `line`, the place is this byte. The default is the end of the file.
 */
offset?: number,
/**
 * Start with the whole lines that lie within this many bytes before the place.
 */
before?: number,
/**
 * How many bytes to send from the place on.
 */
length?: number,
/**
 * The session in whose directory a relative path starts. Without one it starts at home.
 */
id?: SessionId,
/**
 * The file.
 */
path: string,
/**
 * A label that `TextDecoder` takes. The default is the one that `read` names, or else UTF-8.
 */
charset?: string,
/**
 * The file is gzipped, and stands for its unpacked content.
 */
gunzip?: boolean, };

/**
 * Names a stream on one channel: an attachment, a read, an upload or a forward.
 */
export type Ref = number;

/**
 * The body of `error`: why a request was not carried out.
 */
export type Refusal = {
/**
 * The cause, for programs.
 */
code: ErrorCode,
/**
 * The cause, as a sentence for a person.
 */
msg: string, };

/**
 * A working tree that belongs with another.
 */
export type Related = {
/**
 * Its absolute path.
 */
path: string,
/**
 * What it is to the other.
 */
kind: Relation,
/**
 * The branch that a worktree has checked out.
 */
branch?: string, };

/**
 * What one working tree is to another.
 */
export type Relation = "worktree" | "submodule" | "superproject" | "repository";

/**
 * The answer to `describeRepository`.
 */
export type RepositoryInfo = {
/**
 * The top of the working tree.
 */
root: string,
/**
 * The branch that is checked out. Empty when HEAD is detached.
 */
branch: string,
/**
 * The last commits of HEAD, the newest first.
 */
commits: Array<CommitInfo>,
/**
 * Other branches, any of which can be a base.
 */
branches: Array<string>,
/**
 * The working trees that belong with this one.
 */
related: Array<Related>, };

/**
 * An id that a client gives a request, and that comes back on the answer.
 */
export type ReqId = number | string;

/**
 * A control message from a daemon that has the `review` capability.
 */
export type ReviewAnswer = { "type": "repository" } & RepositoryInfo
  | { "type": "comparing",
/**
 * The stream of entries.
 */
ref: Ref,
/**
 * The top of the working tree.
 */
root: string,
/**
 * The branch that is checked out. Empty when HEAD is detached.
 */
branch: string,
/**
 * How many entries follow.
 */
total: number,
/**
 * More has changed than is listed.
 */
truncated: boolean,
/**
 * What git is in the middle of.
 */
operation?: GitOperation,
/**
 * For `working`: a digest of HEAD and all that is staged.
 */
staged?: string,
/**
 * For `commit`: that commit.
 */
commit?: CommitInfo,
/**
 * For `branch`: the name of the base.
 */
base?: string,
/**
 * For `branch`: the number of commits since the merge base.
 */
ahead?: number, }
  | { "type": "diffs",
/**
 * The stream of diffs.
 */
ref: Ref, };

/**
 * A control message from a client to a daemon that has the `review` capability.
 */
export type ReviewRequest = { "type": "describeRepository" } & InRepository
  | { "type": "compare" } & Compare
  | { "type": "readDiffs" } & ReadDiffs
  | { "type": "readBlob",
/**
 * A directory of the repository.
 */
root: string,
/**
 * The content's id.
 */
blob: ObjectId, };

/**
 * A colour, written `#rrggbb`.
 */
export type Rgb = string;

/**
 * Replaces one range of a file's bytes.
 */
export type Save = {
/**
 * Names this save, so that a repeat writes nothing.
 */
saveId: string,
/**
 * The file.
 */
path: string,
/**
 * The SHA-256 of the content that was edited, in hex.
 */
before: string,
/**
 * The SHA-256 of the result, in hex.
 */
after: string,
/**
 * Where the range begins.
 */
offset: number,
/**
 * Its length.
 */
remove: number,
/**
 * The bytes that take its place, in base64.
 */
insert: string, };

/**
 * How a `save` ended, if it wasn't refused.
 */
export type SaveOutcome = "written" | "conflict";

/**
 * A control message from a daemon that has the `search` capability.
 */
export type SearchAnswer = { "type": "searching", ref: Ref, path: string, }
  | { "type": "counting", ref: Ref, }
  | { "type": "countProgress", ref: Ref, bytes: number, size: number, }
  | { "type": "counted", ref: Ref,
/**
 * As for a `read`. Its `offset` is that of the first byte that follows.
 */
file: FileHeader,
/**
 * The number of the line that holds the first byte that follows.
 */
firstLine: number,
/**
 * The number of the line that holds the place.
 */
line: number, };

/**
 * One line of JSON in the stream of a search.
 */
export type SearchEvent = { "type": "file", path: string, total: number, }
  | { "type": "line" } & FoundLine
  | { "type": "progress" } & SearchTally
  | { "type": "searched" } & SearchTally
  | { "type": "reset" };

/**
 * Searches one file. With neither `after` nor `before`, the first matching lines are sent.
 */
export type SearchFile = {
/**
 * The most matching lines to send.
 */
limit?: number,
/**
 * Send the matching lines that come next after the line with this number.
 */
after?: number,
/**
 * Send those that come last before the line with this number. `after` is then ignored.
 */
before?: number,
/**
 * Send the last matching lines, and then those that are appended.
 */
follow?: boolean,
/**
 * The session in whose directory a relative path starts. Without one it starts at home.
 */
id?: SessionId,
/**
 * The file.
 */
path: string,
/**
 * A label that `TextDecoder` takes. The default is the one that `read` names, or else UTF-8.
 */
charset?: string,
/**
 * The file is gzipped, and stands for its unpacked content.
 */
gunzip?: boolean,
/**
 * Literal text, unless `regex` is set.
 */
pattern: string,
/**
 * The pattern is a regular expression, in ripgrep's syntax.
 */
regex?: boolean,
/**
 * Letter case counts.
 */
matchCase?: boolean,
/**
 * How many lines to send before and after each matching line.
 */
context?: number, };

/**
 * Searches the files of a project.
 */
export type SearchProject = {
/**
 * The session whose project is searched.
 */
id?: SessionId,
/**
 * Also search the files that ignore files exclude.
 */
ignored?: boolean,
/**
 * Literal text, unless `regex` is set.
 */
pattern: string,
/**
 * The pattern is a regular expression, in ripgrep's syntax.
 */
regex?: boolean,
/**
 * Letter case counts.
 */
matchCase?: boolean,
/**
 * How many lines to send before and after each matching line.
 */
context?: number, };

/**
 * A control message from a client to a daemon that has the `search` capability.
 */
export type SearchRequest = { "type": "searchFile" } & SearchFile
  | { "type": "searchProject" } & SearchProject
  | { "type": "readLines" } & ReadLines;

/**
 * How far a search has come.
 */
export type SearchTally = {
/**
 * The matching lines so far, sent or not.
 */
total: number,
/**
 * The bytes searched so far.
 */
bytes: number,
/**
 * For a single file: its size.
 */
size?: number,
/**
 * For a project: the files searched so far.
 */
files?: number,
/**
 * For a project: the files that were left out as binary.
 */
binary?: number,
/**
 * For a project: the files and directories that couldn't be read.
 */
unreadable?: number, };

/**
 * Text that a person composed, to be followed by Enter once the program has taken it.
 */
export type Send = {
/**
 * The session to type into.
 */
id: SessionId,
/**
 * Chosen by the client. A repeat with the same id gets the same outcome, and types nothing.
 */
submitId: string,
/**
 * The text, in pieces that are each pasted separately, such as a picture's path and its
 * caption.
 */
parts: Array<string>,
/**
 * The offset of the output that the person had seen when they sent it.
 */
seen?: number,
/**
 * Milliseconds since the person sent it, if it didn't leave at once.
 */
waited?: number,
/**
 * When this copy left its sender, by the daemon's clock.
 */
leftAt?: number, };

/**
 * A control message from a daemon that has the `send` capability.
 */
export type SendAnswer = { "type": "sent", submitId: string, outcome: Outcome, }
  | { "type": "clock", now: number, }
  | { "type": "inputDiscarded", ref: Ref, };

/**
 * A control message from a client to a daemon that has the `send` capability.
 */
export type SendRequest = { "type": "send" } & Send
  | { "type": "discardInput", id: SessionId, }
  | { "type": "clock" };

/**
 * A session's id: 12 hexadecimal digits.
 */
export type SessionId = string;

/**
 * A session, as the list shows it.
 */
export type SessionInfo = {
/**
 * Its id.
 */
id: SessionId,
/**
 * What the user calls it. May be empty.
 */
name: string,
/**
 * The terminal title that its program set. May be empty.
 */
title: string,
/**
 * Whether its program still runs.
 */
state: SessionState,
/**
 * The id of the process that was started.
 */
pid: number,
/**
 * That process's program and arguments.
 */
cmd: Array<string>,
/**
 * The name of the foreground process.
 */
foreground: string,
/**
 * The working directory of the foreground process.
 */
cwd: string,
/**
 * Whether the user pinned it. A pinned session isn't removed to make room after it exits.
 */
pinned: boolean,
/**
 * When it started, in Unix seconds.
 */
createdAt: number,
/**
 * When it last had input or output, in Unix seconds.
 */
lastActive: number,
/**
 * How it ended, if it has.
 */
exit?: Exit,
/**
 * The width, in cells.
 */
cols: number,
/**
 * The height, in cells.
 */
rows: number,
/**
 * What the session's program is doing.
 */
activity: Activity,
/**
 * Why the session waits, as one short line.
 */
notice?: string,
/**
 * The file that `transom show` offered last.
 */
offer?: Offer,
/**
 * Whether the session's pushes are turned off.
 */
muted?: boolean, };

/**
 * Whether a session's program still runs.
 */
export type SessionState = "running" | "exited";

/**
 * One side of a comparison: `empty`, `index`, `working`, or a commit's full id.
 */
export type Side = string;

/**
 * Starts a session.
 */
export type Spawn = {
/**
 * Its directory, which may begin with `~`. The default is home.
 */
cwd?: string,
/**
 * What it runs. The default is the user's login shell.
 */
cmd?: Command,
/**
 * Its terminal's width. The default is 80.
 */
cols?: number,
/**
 * Its terminal's height. The default is 24.
 */
rows?: number,
/**
 * What the user calls it.
 */
name?: string,
/**
 * The seconds after which it is ended.
 */
maxRuntime?: number, };

/**
 * The field by which a `spawn` can be repeated without starting a second session.
 */
export type SpawnOnce = {
/**
 * Chosen by the client. A repeat with the same id attaches to the first one's session.
 */
spawnId?: string, };

/**
 * Asks whether some paths exist, and what they are.
 */
export type Stat = {
/**
 * The session in whose directory a relative path starts. Without one it starts at home.
 */
id?: SessionId,
/**
 * The paths to look at.
 */
paths: Array<string>, };

/**
 * What `stat` found at one path.
 */
export type StatEntry = {
/**
 * The path, as it was asked.
 */
path: string,
/**
 * False also for a path that is malformed or out of reach.
 */
exists: boolean,
/**
 * What is there.
 */
kind?: EntryKind,
/**
 * Its size in bytes. Absent means zero.
 */
size?: number,
/**
 * When it was last changed, in Unix seconds. Absent means zero.
 */
mtime?: number, };

/**
 * What `transom status` shows about a running daemon.
 */
export type Status = {
/**
 * The daemon's process id.
 */
pid: number,
/**
 * The daemon's release, such as `0.1.0`.
 */
release: string,
/**
 * The name under which a relay knows the daemon.
 */
machineId: string,
/**
 * The relay's origin.
 */
relay: string,
/**
 * Whether the relay runs inside the daemon, because no other was joined.
 */
embedded: boolean,
/**
 * The path of the socket that takes START frames.
 */
startSocket: string,
/**
 * The daemon's connections to the relay.
 */
uplinks: Array<UplinkStatus>, };

/**
 * Text to type into a session as a paste, followed by Enter whatever the screen shows.
 */
export type Submit = {
/**
 * The session to type into.
 */
id: SessionId,
/**
 * Chosen by the client. A repeat with the same id types nothing.
 */
submitId: string,
/**
 * The text.
 */
text: string,
/**
 * Whether Enter follows. The default is yes.
 */
enter?: boolean, };

/**
 * All that a daemon needs to send Web Push to one browser. The keys are in base64url.
 */
export type Subscription = {
/**
 * The URL at the browser's push service.
 */
endpoint: string,
/**
 * The browser's public key, to which pushes are encrypted.
 */
p256dh: string,
/**
 * The browser's authentication secret.
 */
auth: string,
/**
 * The public half of the key that signs pushes (VAPID).
 */
vapidPublic: string,
/**
 * The private half. The browser makes the key, so that all its machines can share it.
 */
vapidPrivate: string, };

/**
 * A session, by its id or by an attachment to it.
 */
export type Target = { id: SessionId, } | { ref: Ref, };

/**
 * A control message from a daemon that has the `terminal` capability.
 */
export type TerminalAnswer = { "type": "history", ref: Ref,
/**
 * The page's first cell.
 */
start: HistoryPosition,
/**
 * How many rows it has.
 */
rows: number,
/**
 * The row with the cell that was asked for, or the nearest one if that cell isn't kept.
 */
row: number,
/**
 * Whether the session has text before the page.
 */
hasOlder: boolean,
/**
 * Whether it has text after the page.
 */
hasNewer: boolean, }
  | { "type": "historyText", ref: Ref, }
  | { "type": "historyMatches" } & HistoryMatches;

/**
 * What a viewer's terminal looks like and can do, so that a session can answer for it.
 */
export type TerminalProfile = {
/**
 * The default colour of text.
 */
foreground?: Rgb,
/**
 * The default background. The scheme, light or dark, follows from it.
 */
background?: Rgb,
/**
 * The cursor's colour.
 */
cursor?: Rgb,
/**
 * The first 16 indexed colours.
 */
palette?: [Rgb, Rgb, Rgb, Rgb, Rgb, Rgb, Rgb, Rgb, Rgb, Rgb, Rgb, Rgb, Rgb, Rgb, Rgb, Rgb],
/**
 * Whether it can send keys in the kitty keyboard protocol.
 */
kittyKeyboard?: boolean, };

/**
 * A control message from a client to a daemon that has the `terminal` capability.
 */
export type TerminalRequest = { "type": "describeTerminal" } & TerminalProfile
  | { "type": "readHistory", id: SessionId,
/**
 * The width to wrap lines at.
 */
cols: number,
/**
 * The page is built around the row with this cell. The default is the last row.
 */
at?: HistoryPosition,
/**
 * How many rows before that row.
 */
before: number,
/**
 * How many rows after it.
 */
after: number, }
  | { "type": "readHistoryText", id: SessionId, }
  | { "type": "searchHistory", id: SessionId,
/**
 * Literal text. Letter case is ignored.
 */
query: string,
/**
 * Gives the matches that start nearest before this cell.
 */
before?: HistoryPosition,
/**
 * Gives the matches that start nearest after this cell. It is ignored beside `before`.
 */
after?: HistoryPosition, };

/**
 * What carries an uplink.
 */
export type Transport = "quic" | "ws";

/**
 * How far an uplink has come.
 */
export type UplinkState = "connecting" | "connected" | "refused";

/**
 * One connection from the daemon to its relay.
 */
export type UplinkStatus = {
/**
 * How far it has come.
 */
state: UplinkState,
/**
 * What carries it.
 */
transport: Transport,
/**
 * The relay's IP address and port, where known.
 */
address?: string,
/**
 * Why the last attempt failed, as a sentence.
 */
error?: string, };

/**
 * A control message from a daemon that has the `resumableUpload` capability.
 */
export type UploadAnswer = { "type": "uploadOpened", ref: Ref, seq: number, credit: number, }
  | { "type": "uploadInterrupted", ref: Ref, };

/**
 * 16 random bytes, in hex, by which a device names one of its uploads on any channel.
 */
export type UploadId = string;

/**
 * A control message from a client to a daemon that has the `resumableUpload` capability.
 */
export type UploadRequest = { "type": "openUpload", uploadId: UploadId, name: string, size: number, }
  | { "type": "discardUpload", uploadId: UploadId, };

/**
 * A daemon's first message.
 */
export type Welcome = {
/**
 * The version of the wire that both sides now use.
 */
version: number,
/**
 * The daemon's capabilities: the optional features that it has.
 */
caps: Array<string>,
/**
 * The daemon's release, such as `0.1.0`.
 */
release: string,
/**
 * The computer's host name.
 */
machineName: string,
/**
 * The home directory of the daemon's user.
 */
home: string,
/**
 * The client's own id. A local client has none.
 */
deviceId?: DeviceId, };

/**
 * A control message from a daemon that has the `write` capability.
 */
export type WriteAnswer = { "type": "saved",
/**
 * Whether the file was written.
 */
outcome: SaveOutcome, }
  | { "type": "committing",
/**
 * The session in which git runs.
 */
id: SessionId, };

/**
 * A control message from a client to a daemon that has the `write` capability.
 */
export type WriteRequest = { "type": "checkSave",
/**
 * The file.
 */
path: string, }
  | { "type": "save" } & Save
  | { "type": "stage" } & IndexPaths
  | { "type": "unstage" } & IndexPaths
  | { "type": "commit" } & Commit;
