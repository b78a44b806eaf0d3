//! Restoring the user's terminal.

use transom_screen::ModeTracker;

use crate::text;

fn restore_after(input: &str) -> String {
    let mut tracker = ModeTracker::default();
    input.bytes().for_each(|byte| tracker.feed(&[byte]));
    let restore = tracker.restore();
    tracker.feed(&restore);
    assert_eq!(text(&tracker.restore()), "", "still in force after {input:?}");
    text(&restore).into()
}

#[test]
fn exactly_what_is_in_force_is_undone() {
    for (input, undo) in [
        ("\x1b[?1049h", "\x1b[?1049l"),
        ("\x1b[?47h", "\x1b[?47l"),
        ("\x1b[?1000;1002;1006h", "\x1b[?1006l\x1b[?1002l\x1b[?1000l"),
        ("\x1b[?2004h\x1b[?1004h", "\x1b[?1004l\x1b[?2004l"),
        ("\x1b[?1h\x1b=", "\x1b[?1l\x1b>"),
        ("\x1b[?25l\x1b[5 q", "\x1b[?25h\x1b[0 q"),
        ("\x1b[2;10r", "\x1b7\x1b[r\x1b8"),
        ("\x1b[4h\x1b[?7l", "\x1b[4l\x1b[?7h"),
        ("\x1b[1;31m", "\x1b[m"),
        ("\x1b[31m\x1b[?1049h\x1b[m", "\x1b[?1049l\x1b[m"),
        ("\x1b]4;1;#102030\x07\x1b]11;#000\x07", "\x1b]104;1\x1b\\\x1b]111\x1b\\"),
        ("\x1b(0", "\x1b(B\x1b)B\x0f"),
        ("\x1b[>4;2m", "\x1b[>4;0m"),
        ("\x1b[>1u\x1b[?1049h\x1b[>7u\x1b[>1u", "\x1b[<2u\x1b[?1049l\x1b[<1u"),
        ("\x1b[?2026h", "\x1b[?2026l"),
        ("\x1b]8;;https://example.com\x07", "\x1b]8;;\x1b\\"),
        ("\x1b]0;cut off", "\x18"),
    ] {
        assert_eq!(restore_after(input), undo, "{input:?}");
    }
}

#[test]
fn nothing_is_written_when_the_program_has_cleaned_up() {
    for input in [
        "plain\r\n\x1b[31mred\x1b[39m",
        "\x1b[?1049h\x1b[?1000h\x1b[?25l\x1b[?25h\x1b[?1000l\x1b[?1049l",
        "\x1b[?1049h\x1b[2;5r\x1b[r\x1b[?1049l",
        "\x1b[?1049h\x1b[?1003h\x1b[7m\x1bc",
    ] {
        assert_eq!(restore_after(input), "", "{input:?}");
    }
}
