//! The messages on a channel, as `wire.md` and `files.md` describe them.

pub mod agents;
pub mod awake;
mod binary;
mod control;
pub mod conversation;
mod devices;
pub mod files;
pub mod forward;
pub mod lists;
mod messages;
pub mod names;
pub mod notify;
pub mod origins;
pub mod review;
pub mod search;
pub mod send;
mod sessions;
pub mod terminal;
pub mod upload;
pub mod write;

pub use binary::{BadFrame, Frame, FrameType, Ref};
pub use control::{
    Envelope, ErrorCode, Hello, Refusal, ReqId, Status, Transport, UplinkState, UplinkStatus,
    Welcome, caps,
};
pub use devices::{DeviceId, DeviceInfo};
pub use messages::{ClientMessage, DaemonMessage};
pub use sessions::{
    Attach, Attached, Command, Exit, ExitReason, SessionId, SessionInfo, SessionState, Spawn,
    Submit, Target,
};

/// The newest version of the wire.
pub const VERSION: u32 = 1;

fn is_false(flag: &bool) -> bool {
    !flag
}
