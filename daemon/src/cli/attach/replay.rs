//! Keeps replayed output from ringing the bell or writing the clipboard, long after the fact.

const BEL: u8 = 0x07;
const ESC: u8 = 0x1b;
const CLIPBOARD: &[u8] = b"\x1b]52;";

/// A replay without its bells and clipboard writes. It must hold whole sequences.
pub fn without_side_effects(mut replay: &[u8]) -> Vec<u8> {
    let mut quiet = Vec::with_capacity(replay.len());
    while let [byte, ..] = replay {
        let length = if replay.starts_with(b"\x1b]") { command_length(replay) } else { 1 };
        if *byte != BEL && !replay.starts_with(CLIPBOARD) {
            quiet.extend_from_slice(&replay[..length]);
        }
        replay = &replay[length..];
    }
    quiet
}

/// An operating system command runs to BEL or to `ESC \`.
fn command_length(bytes: &[u8]) -> usize {
    match (2..bytes.len()).find(|&at| matches!(bytes[at], BEL | ESC)) {
        Some(at) if bytes[at] == BEL => at + 1,
        Some(at) if bytes.get(at + 1) == Some(&b'\\') => at + 2,
        Some(at) => at,
        None => bytes.len(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, sample::select};

    use super::*;

    const KEPT: [&str; 4] = ["é\r\n", "\x1b[1m", "\x1b]2;title\x07", "\x1b]8;;file:///a\x1b\\"];
    const DROPPED: [&str; 3] = ["\x07", "\x1b]52;c;eA==\x07", "\x1b]52;;eA==\x1b\\"];

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn only_bells_and_clipboard_writes_go(pieces in vec(select([&KEPT[..], &DROPPED].concat()), 0..10)) {
            let kept: String = pieces.iter().filter(|piece| KEPT.contains(piece)).copied().collect();
            prop_assert_eq!(without_side_effects(pieces.concat().as_bytes()), kept.as_bytes());
        }
    }
}
