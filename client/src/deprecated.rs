//! The old paths of items that were moved or renamed, so that existing programs keep compiling.

use crate::Error;

/// The old name of [`crate::FramedChannel`].
#[deprecated(note = "use `FramedChannel<transom_client::Error>`")]
pub type Conduit = transom_pairing::FramedChannel<Error>;

/// The old path of [`transom_pairing::Inbound`].
#[deprecated(note = "use `transom_pairing::Inbound<transom_client::Error>`")]
pub type Inbound = transom_pairing::Inbound<Error>;

/// The old path of [`transom_pairing::Outbound`].
#[deprecated(note = "use `transom_pairing::Outbound<transom_client::Error>`")]
pub type Outbound = transom_pairing::Outbound<Error>;

/// The old path of [`transom_net::dial`].
#[deprecated(note = "moved to `transom_net::dial`, where `Route` is called `Dialler`")]
pub mod dial {
    pub use transom_net::{
        Socket,
        dial::{DialError, FrameSink, FrameStream, open_channel, post_pairing},
    };

    /// The old name of [`transom_net::dial::Dialler`].
    pub type Route = transom_net::dial::Dialler;
}
