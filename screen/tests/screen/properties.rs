//! What holds for any output at all.

use proptest::prelude::*;
use transom_screen::{Effects, ModeTracker};
use transom_spec::Size;

use crate::{feed, screen, seeded, text};

/// Noise, and the pieces that sequences are made of.
pub fn stream() -> impl Strategy<Value = Vec<u8>> {
    let piece = prop_oneof![
        1 => prop::collection::vec(any::<u8>(), 0..8),
        4 => "[a-c 漢😀\u{301}\r\n\t\x08]{1,12}".prop_map(String::into_bytes),
        4 => "\x1b\\[[0-9]?(;[0-9])?[@A-MPSTXZbdgmnr]".prop_map(String::into_bytes),
        1 => "\x1b\\[(4|\\?(6|7|47|1049|1000|2004))[hl]|\x1b[78DHM]".prop_map(String::into_bytes),
        1 => "\x1b\\](0|4|8|9|11|99|133);[a-c;?]{0,4}(\x07|\x1b\\\\)?".prop_map(String::into_bytes),
    ];
    prop::collection::vec(piece, 0..60).prop_map(|pieces| pieces.concat())
}

fn size() -> impl Strategy<Value = Size> {
    (2..12u16, 1..7u16).prop_map(|(cols, rows)| Size { cols, rows })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn where_the_stream_is_cut_makes_no_difference(bytes in stream(), step in 1..9usize) {
        let (mut whole, mut cut) = (screen(9, 4), screen(9, 4));
        let mut effects = Effects::default();
        bytes.chunks(step).for_each(|chunk| cut.feed(chunk, &mut effects));
        prop_assert_eq!(feed(&mut whole, &bytes), effects);
        prop_assert_eq!(whole.snapshot(usize::MAX), cut.snapshot(usize::MAX));
    }

    #[test]
    fn output_is_valid_text_with_no_query_in_it(bytes in stream()) {
        let output = feed(&mut screen(9, 4), &bytes).output;
        prop_assert_eq!(feed(&mut screen(9, 4), text(&output)).replies, b"");
    }

    /// A caught panic would lose the title.
    #[test]
    fn nothing_panics_through_any_resizes(steps in prop::collection::vec((stream(), size()), 1..5)) {
        let mut screen = screen(9, 4);
        for (bytes, size) in steps {
            prop_assert!(!text(&feed(&mut screen, &bytes).output).contains('\x18'));
            feed(&mut screen, "\x1b]2;alive\x07");
            screen.resize(size);
            let mut copy = crate::screen(size.cols, size.rows);
            feed(&mut copy, screen.snapshot(usize::MAX).bytes);
            prop_assert_eq!(screen.title(), "alive");
            prop_assert_eq!(copy.preview(10), screen.preview(10));
        }
    }

    #[test]
    fn restoring_leaves_nothing_in_force(bytes in stream()) {
        let mut tracker = ModeTracker::default();
        tracker.feed(&feed(&mut screen(9, 4), &bytes).output);
        tracker.feed(&tracker.restore());
        prop_assert_eq!(tracker.restore(), b"");
    }
}
