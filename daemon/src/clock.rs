//! The time of day.

use std::time::SystemTime;

/// The time in Unix seconds.
pub fn now() -> u64 {
    now_millis() / 1000
}

/// The time in Unix milliseconds.
pub fn now_millis() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as u64)
}
