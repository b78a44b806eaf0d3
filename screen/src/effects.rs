//! The results of feeding a program's output to the emulator.

/// Filled by [`Screen::feed`](crate::Screen::feed), and emptied by its caller.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Effects {
    /// For viewers: whole characters and whole sequences, with no queries among them.
    pub output: Vec<u8>,
    /// For the program: the answers to its queries.
    pub replies: Vec<u8>,
    /// For the caller: bells, notifications and what the shell reports.
    pub events: Vec<Event>,
}

/// Something that a program says about itself. Texts hold no control characters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// The bell rang. Bells in a row give one event.
    Bell,
    /// A desktop notification, by OSC 9, 99 or 777.
    Notification {
        /// Empty if it has only a body.
        title: String,
        /// Empty if it has only a title.
        body: String,
    },
    /// The shell has started a command (OSC 133 `C`).
    CommandStarted,
    /// The shell's command has ended (OSC 133 `D`).
    CommandFinished {
        /// Its exit status, if the shell gave one.
        status: Option<i32>,
    },
    /// The shell's working directory (OSC 7), decoded. Behind ssh it is a path on another
    /// machine.
    Directory(Vec<u8>),
}
