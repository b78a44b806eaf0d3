//! The control messages of each direction.

use serde::{Deserialize, Serialize};

use super::{
    Attach, Attached, DeviceId, DeviceInfo, Exit, Hello, Ref, Refusal, SessionId, SessionInfo,
    Spawn, Status, Submit, Target, Welcome, files, is_false, notify,
};
use crate::Size;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum ClientMessage {
    Hello(Hello),
    Ack {
        bytes: u64,
    },
    Ping,

    List,
    Spawn(Spawn),
    Restart {
        id: SessionId,
        #[serde(skip_serializing_if = "Option::is_none")]
        cols: Option<u32>,
        #[serde(skip_serializing_if = "Option::is_none")]
        rows: Option<u32>,
    },
    Attach(Attach),
    Detach {
        r#ref: Ref,
    },
    Resize {
        r#ref: Ref,
        cols: u32,
        rows: u32,
    },
    Signal {
        #[serde(flatten)]
        target: Target,
        #[serde(alias = "signal")]
        sig: String,
    },
    Close(Target),
    Update {
        id: SessionId,
        #[serde(skip_serializing_if = "Option::is_none")]
        name: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pinned: Option<bool>,
    },
    Peek {
        id: SessionId,
        #[serde(skip_serializing_if = "Option::is_none")]
        rows: Option<u16>,
    },
    Submit(Submit),

    Stat(files::Stat),
    Read(files::Read),
    Cancel {
        r#ref: Ref,
    },
    Locate(files::Locate),
    Browse(files::Browse),
    Find(files::Find),
    Changes(files::Changes),
    Diff(files::Diff),
    Upload {
        name: String,
        size: u64,
    },

    Watch {
        r#ref: Ref,
        visible: bool,
    },
    Mute {
        id: SessionId,
        muted: bool,
    },
    Notify {
        id: SessionId,
        #[serde(skip_serializing_if = "Option::is_none")]
        message: Option<String>,
    },
    Show {
        id: SessionId,
        path: String,
    },
    PushSubscribe(notify::Subscription),
    PushUnsubscribe,
    PushTest,

    Pair,
    ListDevices,
    RenameDevice {
        id: DeviceId,
        label: String,
    },
    Revoke {
        id: DeviceId,
        #[serde(default, skip_serializing_if = "is_false")]
        cascade: bool,
    },

    Status,
    Reload,
    Shutdown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum DaemonMessage {
    Welcome(Welcome),
    Ok,
    Error(Refusal),
    Pong,

    Sessions {
        sessions: Vec<SessionInfo>,
    },
    Attached(Attached),
    SnapshotBegin {
        r#ref: Ref,
        #[serde(flatten)]
        size: Size,
        omitted: u32,
    },
    SnapshotEnd {
        r#ref: Ref,
        seq: u64,
    },
    Size {
        r#ref: Ref,
        #[serde(flatten)]
        size: Size,
    },
    InputAck {
        r#ref: Ref,
        seq: u64,
        credit: u64,
    },
    Exit {
        r#ref: Ref,
        #[serde(flatten)]
        exit: Exit,
    },
    Preview {
        id: SessionId,
        lines: Vec<String>,
    },
    Submitted {
        submit_id: String,
    },

    Stats {
        entries: Vec<files::StatEntry>,
    },
    File(files::File),
    Reset {
        r#ref: Ref,
    },
    Eof(files::Eof),
    Located(files::Located),
    Listing(files::Listing),
    Found(files::Found),
    Changed(files::Changed),

    Uploading {
        r#ref: Ref,
        credit: u64,
    },
    UploadAck {
        r#ref: Ref,
        seq: u64,
        credit: u64,
    },
    Uploaded {
        r#ref: Ref,
        path: String,
    },
    UploadFailed {
        r#ref: Ref,
        #[serde(flatten)]
        refusal: Refusal,
    },

    PairingLink {
        url: String,
        expires_at: u64,
    },
    Devices {
        devices: Vec<DeviceInfo>,
    },
    Paired {
        device: DeviceInfo,
        #[serde(default, skip_serializing_if = "is_false")]
        yours: bool,
    },

    Status(Status),
}
