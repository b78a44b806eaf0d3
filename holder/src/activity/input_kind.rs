//! What a piece of input says about the person behind it.

pub const FOCUS_IN: &[u8] = b"\x1b[I";
pub const FOCUS_OUT: &[u8] = b"\x1b[O";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gesture {
    Focus(bool),
    /// Moving the mouse or scrolling, which answers nothing.
    Pointing,
    Editing,
    Entering,
}

impl Gesture {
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
