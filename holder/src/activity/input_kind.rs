//! Classifies a viewer's input, since only some of it answers a program.

use transom_spec::keys::KeyReport;

pub const FOCUS_IN: &[u8] = b"\x1b[I";
pub const FOCUS_OUT: &[u8] = b"\x1b[O";
/// In a mouse report, the buttons from here on are motion and the wheel.
const FIRST_MOTION: u16 = 32;
/// What the two older forms of mouse report add to the button.
const BUTTON_OFFSET: u16 = 32;

/// What the person did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputKind {
    /// The viewer's terminal gained or lost focus.
    Focus(bool),
    /// Moving the mouse, scrolling or letting go of a key, which answers nothing.
    Pointing,
    /// Any other input that doesn't end with Enter.
    Editing,
    /// Input that ends with Enter.
    Entering,
}

impl InputKind {
    pub fn of(input: &[u8]) -> Self {
        let mut rest = input;
        while let Some(length) = passive_length(rest) {
            rest = &rest[length..];
        }
        let is_enter = |key: KeyReport| key.is_press_of('\r', 0);
        match input {
            FOCUS_IN => Self::Focus(true),
            FOCUS_OUT => Self::Focus(false),
            _ if rest.is_empty() && !input.is_empty() => Self::Pointing,
            [.., b'\r' | b'\n'] => Self::Entering,
            _ if KeyReport::parse(rest).is_some_and(is_enter) => Self::Entering,
            _ => Self::Editing,
        }
    }

    pub fn is_key_or_click(self) -> bool {
        matches!(self, Self::Editing | Self::Entering)
    }
}

/// The length of the report that `input` starts with, if that is neither a key press nor a click.
fn passive_length(input: &[u8]) -> Option<usize> {
    if let Some(key) = KeyReport::parse(input) {
        return key.is_passive().then_some(key.length);
    }
    let (button, length) = match input.strip_prefix(b"\x1b[")? {
        [b'I' | b'O', ..] => return Some(FOCUS_IN.len()),
        [b'M', button, _, _, ..] => (u16::from(*button).checked_sub(BUTTON_OFFSET)?, 6),
        body => {
            let end = body.iter().position(|byte| !matches!(byte, b'0'..=b'<'))?;
            let first = str::from_utf8(&body[..end]).ok()?.split(';').next()?;
            let button = match first.strip_prefix('<') {
                Some(button) => button.parse().ok()?,
                None => first.parse::<u16>().ok()?.checked_sub(BUTTON_OFFSET)?,
            };
            (Some(button).filter(|_| matches!(body[end], b'M' | b'm'))?, 2 + end + 1)
        }
    };
    (button >= FIRST_MOTION).then_some(length)
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, sample::select};

    use super::*;

    const PASSIVE: [&str; 7] = [
        "\x1b[<35;9;9M",
        "\x1b[<64;1;1M",
        "\x1b[MC!!",
        "\x1b[67;9;9M",
        "\x1b[I",
        "\x1b[97;1:3u",
        "\x1b[57441;2u",
    ];
    const ACTIVE: [&str; 7] =
        ["a", "\x1b", "\x1b[A", "\x1b[<0;9;9M", "\x1b[M !!", "\x1b[32;9;9M", "\x1b[13;2u"];

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn one_key_or_click_among_any_motion_counts(pieces in vec(select([PASSIVE, ACTIVE].concat()), 1..5)) {
            let has_active = pieces.iter().any(|piece| ACTIVE.contains(piece));
            prop_assert_eq!(InputKind::of(pieces.concat().as_bytes()).is_key_or_click(), has_active);
        }
    }
}
