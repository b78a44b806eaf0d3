//! The terminal emulator that stands behind each Transom session.
