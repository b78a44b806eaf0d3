//! The control messages of each direction.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{
    Attach, Attached, DeviceId, DeviceInfo, Exit, Hello, Ref, Refusal, SessionId, SessionInfo,
    Spawn, Status, Submit, Target, Welcome, files, is_false, notify,
};
use crate::Size;

/// A control message from a client. Those of the `send` capability have an enum of their own.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields, rename = "CoreClientMessage"))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[allow(missing_docs, reason = "each variant's line covers its fields")]
pub enum ClientMessage {
    /// The first message on a channel.
    Hello(Hello),
    /// The total of the binary payload that the client has consumed on this channel.
    Ack { bytes: u64 },
    /// Asks for a `pong`.
    Ping,

    /// Asks for the sessions.
    List,
    /// Starts a session, and attaches to it.
    Spawn(Spawn),
    /// Replaces an exited session with a new one of the same command, and attaches to it.
    Restart { id: SessionId, cols: Option<u32>, rows: Option<u32> },
    /// Starts viewing a session.
    Attach(Attach),
    /// Ends an attachment. The session goes on.
    Detach { r#ref: Ref },
    /// Gives this viewer's size, which the session's terminal then takes.
    Resize { r#ref: Ref, cols: u32, rows: u32 },
    /// Sends a signal, such as `SIGINT`, to a session's foreground process group.
    Signal {
        #[serde(flatten)]
        target: Target,
        #[serde(alias = "signal")]
        sig: String,
    },
    /// Ends a session, and takes it off the list.
    Close(Target),
    /// Renames, pins or unpins a session.
    Update { id: SessionId, name: Option<String>, pinned: Option<bool> },
    /// Asks for the last rows of a session's screen that aren't blank.
    Peek { id: SessionId, rows: Option<u16> },
    /// Types text and Enter into a session, without the guard that `send` has.
    Submit(Submit),

    /// Asks whether some paths exist.
    Stat(files::Stat),
    /// Starts reading a file.
    Read(files::Read),
    /// Ends a read or an upload. It is never answered.
    Cancel { r#ref: Ref },
    /// Asks which files some printed names mean.
    Locate(files::Locate),
    /// Lists a directory.
    Browse(files::Browse),
    /// Searches a project's file names.
    Find(files::Find),
    /// Lists a repository's uncommitted changes.
    Changes(files::Changes),
    /// Starts reading one file's diff.
    Diff(files::Diff),
    /// Starts sending a file of `size` bytes to the daemon's inbox.
    Upload { name: String, size: u64 },

    /// Says whether a person can see this attachment. While one can, the session sends no push.
    Watch { r#ref: Ref, visible: bool },
    /// Turns a session's pushes off or on.
    Mute { id: SessionId, muted: bool },
    /// Marks a session as waiting for a person, as `transom notify` does.
    Notify { id: SessionId, message: Option<String> },
    /// Offers a file to the session's viewers, as `transom show` does.
    Show { id: SessionId, path: String },
    /// Stores this device's Web Push subscription.
    PushSubscribe(notify::Subscription),
    /// Removes this device's Web Push subscription.
    PushUnsubscribe,
    /// Sends this device a test push.
    PushTest,

    /// Asks for a link with which another device can pair.
    Pair,
    /// Asks for the paired devices.
    ListDevices,
    /// Changes a device's label.
    RenameDevice { id: DeviceId, label: String },
    /// Cuts a device off; with `cascade`, also the devices that it paired.
    Revoke {
        id: DeviceId,
        #[serde(default, skip_serializing_if = "is_false")]
        #[cfg_attr(test, ts(as = "Option<bool>", optional))]
        cascade: bool,
    },

    /// Asks for the daemon's status.
    Status,
    /// Makes the daemon read its settings again. Only for a local client.
    Reload,
    /// Stops the daemon. Sessions go on. Only for a local client.
    Shutdown,
}

/// A control message from a daemon. Those of the `send` capability have an enum of their own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "CoreDaemonMessage"))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[allow(missing_docs, reason = "each variant's line covers its fields")]
pub enum DaemonMessage {
    /// The first message on a channel.
    Welcome(Welcome),
    /// A request that has no answer of its own succeeded.
    Ok,
    /// A request was refused.
    Error(Refusal),
    /// The answer to `ping`.
    Pong,

    /// All sessions, oldest first: the answer to `list`, and an event when they change.
    Sessions { sessions: Vec<SessionInfo> },
    /// An attachment is open.
    Attached(Attached),
    /// The frames that follow repaint the terminal. `omitted` lines of history are left out.
    SnapshotBegin {
        r#ref: Ref,
        #[serde(flatten)]
        size: Size,
        omitted: u32,
    },
    /// The snapshot is complete, and output resumes at the offset `seq`.
    SnapshotEnd { r#ref: Ref, seq: u64 },
    /// The terminal's size changed at this point in the output.
    Size {
        r#ref: Ref,
        #[serde(flatten)]
        size: Size,
    },
    /// Input up to the offset `seq` was written, and more may be sent up to `credit`.
    InputAck { r#ref: Ref, seq: u64, credit: u64 },
    /// The session's program has ended, and so has the attachment.
    Exit {
        r#ref: Ref,
        #[serde(flatten)]
        exit: Exit,
    },
    /// The answer to `peek`.
    Preview { id: SessionId, lines: Vec<String> },
    /// The answer to `submit`.
    Submitted { submit_id: String },

    /// The answer to `stat`.
    Stats { entries: Vec<files::StatEntry> },
    /// A read is open.
    File(files::File),
    /// A followed file was truncated or replaced, and its chunks start again at offset 0.
    Reset { r#ref: Ref },
    /// A read has ended.
    Eof(files::Eof),
    /// The answer to `locate`.
    Located(files::Located),
    /// The answer to `browse`.
    Listing(files::Listing),
    /// The answer to `find`.
    Found(files::Found),
    /// The answer to `changes`.
    Changed(files::Changed),

    /// An upload is open, and bytes may be sent up to the offset `credit`.
    Uploading { r#ref: Ref, credit: u64 },
    /// An upload is written up to the offset `seq`, and more may be sent up to `credit`.
    UploadAck { r#ref: Ref, seq: u64, credit: u64 },
    /// An upload is complete, and stored at `path`.
    Uploaded { r#ref: Ref, path: String },
    /// An upload has ended, and nothing of it is kept.
    UploadFailed {
        r#ref: Ref,
        #[serde(flatten)]
        refusal: Refusal,
    },

    /// The answer to `pair`. `expires_at` is in Unix seconds.
    PairingLink { url: String, expires_at: u64 },
    /// All paired devices: the answer to `listDevices`, and an event when they change.
    Devices { devices: Vec<DeviceInfo> },
    /// A device has paired. `yours` says that this channel asked for its link.
    Paired {
        device: DeviceInfo,
        #[serde(default, skip_serializing_if = "is_false")]
        yours: bool,
    },

    /// The answer to `status`.
    Status(Status),
}
