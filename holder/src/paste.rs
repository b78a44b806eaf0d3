//! Encodes text as a terminal does when it is pasted.

use std::time::Duration;

/// The pause between a paste and its Enter. Programs take an Enter that arrives together with text
/// for part of the paste, and don't submit it.
pub const BEFORE_ENTER: Duration = Duration::from_millis(150);
/// Opens a bracketed paste.
pub(crate) const START: &[u8] = b"\x1b[200~";
/// Closes a bracketed paste.
pub(crate) const END: &[u8] = b"\x1b[201~";

/// Turns line ends into carriage returns. If `is_bracketed`, it also adds the markers of a
/// bracketed paste, and removes any end marker from the text.
pub fn encode(text: &[u8], is_bracketed: bool) -> Vec<u8> {
    let mut paste = Vec::with_capacity(text.len());
    for (index, &byte) in text.iter().enumerate() {
        match byte {
            b'\n' if text[..index].ends_with(b"\r") => {}
            b'\n' => paste.push(b'\r'),
            _ => paste.push(byte),
        }
        // Checked at each byte, because taking one marker out can bring another together.
        if is_bracketed && paste.ends_with(END) {
            paste.truncate(paste.len() - END.len());
        }
    }
    if is_bracketed { [START, &paste, END].concat() } else { paste }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, sample::select};

    use super::*;

    #[test]
    fn every_kind_of_line_end_is_one_return() {
        assert_eq!(encode(b"a\nb\r\nc\rd\n\n", false), b"a\rb\rc\rd\r\r");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn text_cannot_end_its_own_paste(
            pieces in vec(select(&["\x1b[201~", "\x1b[2", "01~", "\x1b", "[201~", "x"][..]), 0..12),
        ) {
            let paste = encode(pieces.concat().as_bytes(), true);
            let end = paste.windows(END.len()).position(|window| window == END);
            prop_assert_eq!(end, Some(paste.len() - END.len()));
        }
    }
}
