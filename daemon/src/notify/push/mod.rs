//! Web Push, as far as one request: where it may go, how it is sealed, and how it ends.

mod endpoint;
mod pace;
mod post;
mod seal;

pub use endpoint::{Reach, subject};
pub use pace::Pace;
pub use post::{Recipient, Undelivered};
