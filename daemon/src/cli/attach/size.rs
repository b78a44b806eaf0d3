//! The size of the user's terminal.

use std::io;

use transom_platform as platform;
use transom_spec::Size;

/// The size of this terminal, if there is one.
pub fn own_size() -> Option<Size> {
    platform::terminal_size(io::stdout()).or_else(|| platform::terminal_size(io::stdin()))
}

/// The same as `cols` and `rows` for a request.
pub fn dimensions() -> (Option<u32>, Option<u32>) {
    own_size().map(|size| (size.cols.into(), size.rows.into())).unzip()
}
