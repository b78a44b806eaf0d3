//! The scheduler, the window and skipping ahead, on a virtual clock.

mod compressor;
mod link;
mod scheduling;
mod skip_ahead;
