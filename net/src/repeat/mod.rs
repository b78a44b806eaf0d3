//! Makes a lost packet cost a key almost nothing.
//!
//! A key and its echo each travel in a packet of their own. If one is lost, nothing follows that
//! would show the gap, so QUIC and TCP wait for a timer before they send it again. While someone
//! types, each small write is therefore followed by a second packet. Over QUIC that is a datagram
//! with the same bytes, and the receiver takes whichever arrives first. Over TCP it is a *nudge*,
//! whose acknowledgement shows the gap, so that the loss costs one round trip.
//!
//! Each leg does this by itself, and below the frames: the bytes are never read.

mod merged;
mod merger;
mod repeater;
mod session;

pub use merged::{Merged, RepeatInbox, merge};
pub use merger::Merger;
pub use repeater::Repeater;
pub use session::receive_repeats;
