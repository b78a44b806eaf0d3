//! Classifies a viewer's input, since only some of it answers a program.

pub const FOCUS_IN: &[u8] = b"\x1b[I";
pub const FOCUS_OUT: &[u8] = b"\x1b[O";

/// What the person did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputKind {
    /// The viewer's terminal gained or lost focus.
    Focus(bool),
    /// Moving the mouse or scrolling, which answers nothing.
    Pointing,
    /// Any other input that doesn't end with Enter.
    Editing,
    /// Input that ends with Enter.
    Entering,
}

impl InputKind {
    pub fn of(input: &[u8]) -> Self {
        /// In an SGR mouse report, the buttons from here on are motion and the wheel.
        const FIRST_MOTION: u8 = 32;

        let button = || -> Option<u8> {
            let digits = input.strip_prefix(b"\x1b[<")?.split(|&byte| byte == b';').next()?;
            str::from_utf8(digits).ok()?.parse().ok()
        };
        match input {
            FOCUS_IN => Self::Focus(true),
            FOCUS_OUT => Self::Focus(false),
            [.., b'\r' | b'\n'] => Self::Entering,
            _ if button().is_some_and(|button| button >= FIRST_MOTION) => Self::Pointing,
            _ => Self::Editing,
        }
    }
}
