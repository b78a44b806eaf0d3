//! The scheduler, the window and skipping, on a virtual clock.

mod link;
mod scheduling;
mod skipping;
