//! Tests of access control: the policy alone on a given clock, and with a disk that hangs.

mod disk;
mod policy;
