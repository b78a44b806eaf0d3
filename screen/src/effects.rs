//! What comes of a program's output.

/// Filled by [`Screen::feed`](crate::Screen::feed), and emptied by its caller.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Effects {
    /// For viewers: whole characters and whole sequences, with no queries among them.
    pub output: Vec<u8>,
    /// For the program: the answers to its queries.
    pub replies: Vec<u8>,
    pub events: Vec<Event>,
}

/// Something that a program says about itself. Texts hold no control characters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// One for a run of bells.
    Bell,
    /// OSC 9, 99 or 777. Either part may be empty.
    Notification { title: String, body: String },
    /// OSC 133 `C`.
    CommandStarted,
    /// OSC 133 `D`.
    CommandFinished { status: Option<i32> },
    /// OSC 7: the decoded path, which is on another machine if the shell is.
    Directory(Vec<u8>),
}
