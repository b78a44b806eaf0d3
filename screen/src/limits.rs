//! What keeps the emulator's memory and time bounded, whatever a program prints.

/// The length of an OSC or DCS string. Clipboard writes are the only long ones.
pub const STRING_BYTES: usize = 1 << 20;
/// Any other sequence: room for [`PARAMETERS`] of five digits, and more.
pub const SEQUENCE_BYTES: usize = 256;
/// Parameters of one control sequence, as in xterm.js.
pub const PARAMETERS: usize = 32;
/// A title, or either part of a notification.
pub const TEXT_BYTES: usize = 1024;
/// A hyperlink or a reported directory.
pub const URL_BYTES: usize = 4096;
/// A program's report of its state, which may quote a whole question.
pub const STATUS_BYTES: usize = 64 << 10;
/// Pushed titles, as in xterm.
pub const TITLE_STACK: usize = 10;
/// Zero-width characters on one cell. A subdivision flag needs 24.
pub const MARK_BYTES: usize = 32;
/// Copies of a character from one REP. Programs use it within a row.
pub const REPEAT: usize = 2048;
/// Names or colours asked for in one query.
pub const QUERY_ITEMS: usize = 256;
/// Memory for all distinct hyperlinks, marks and rare attributes. Past it the oldest lines lose
/// theirs.
pub const EXTRAS_BYTES: usize = 6 << 20;
/// The cells after which a line of history goes on in a new piece. A resize unpacks whole pieces.
pub const PIECE_CELLS: u32 = 16 << 10;
/// Kitty keyboard flags that are pushed on each screen. Past it the oldest are forgotten.
pub const KEYBOARD_STACK: usize = 16;
/// Bytes of hyperlinks in a snapshot's history, and on each screen. Without a limit, every cell
/// could repeat a long one.
pub const SNAPSHOT_LINK_BYTES: usize = 4 << 20;
