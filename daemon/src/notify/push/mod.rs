//! Web Push, for one subscription: where a push may go, when, and how it is encrypted and posted.

mod endpoint;
mod pace;
mod post;
mod seal;

pub use endpoint::{EndpointPolicy, subject};
pub use pace::Pace;
pub use post::{Recipient, Undelivered};
