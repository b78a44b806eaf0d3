//! Transom's protocols: their types, codecs and limits, free of I/O. The prose is beside this crate.
#![warn(missing_docs)]

pub mod credit;
pub mod frame;
pub mod keys;
pub mod limits;
mod machine;
mod origin;
pub mod preview;
pub mod record;
pub mod relay;
mod size;
pub mod start;
pub mod text;
#[cfg(test)]
mod typescript;
pub mod wire;

pub use machine::{BadMachineId, MachineId};
pub use origin::{BadOrigin, Origin};
pub use size::{Size, ZeroSize};
