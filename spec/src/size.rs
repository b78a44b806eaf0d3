//! A terminal's size.

use serde::{Deserialize, Serialize};

use crate::limits;

/// Columns and rows. Sizes that come from a peer go through [`Size::clamped`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Size {
    /// The width, in cells.
    pub cols: u16,
    /// The height, in cells.
    pub rows: u16,
}

/// A size had no columns or no rows.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("a terminal can't have zero columns or rows")]
pub struct ZeroSize;

impl Size {
    /// The nearest size within the limits.
    pub fn clamped(cols: u32, rows: u32) -> Result<Self, ZeroSize> {
        if cols == 0 || rows == 0 {
            return Err(ZeroSize);
        }
        let side = |cells: u32| cells.min(limits::TERMINAL_SIDE.into()) as u16;
        Ok(Self { cols: side(cols).max(limits::MIN_COLUMNS), rows: side(rows) })
    }
}

impl Default for Size {
    fn default() -> Self {
        Self { cols: 80, rows: 24 }
    }
}
