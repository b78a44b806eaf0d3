//! Your computer's terminals, on your phone.
pub mod files;
pub mod uplink;
