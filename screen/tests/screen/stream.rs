//! What viewers are sent.

use transom_screen::Effects;

use crate::{effects_of, feed, screen, text};

#[test]
fn ordinary_output_passes_unchanged() {
    let input = "a\tb\r\n\x1b[1;31m漢e\u{301}\x1b[0m\x1b[3;4H\x1b[K\x1b[?1049h\x1b[?25l\x1b]0;t\x07\
                 \x1b]52;c;aGk=\x07\x1b]8;;https://example.com\x1b\\x\x1b]8;;\x1b\\";
    assert_eq!(text(&effects_of(input).output), input);
}

#[test]
fn a_partial_sequence_or_character_is_held_back() {
    let mut screen = screen(80, 24);
    assert_eq!(feed(&mut screen, "a\x1b[3").output, b"a");
    assert_eq!(feed(&mut screen, b"1m\xe6\xbc").output, b"\x1b[31m");
    assert_eq!(text(&feed(&mut screen, b"\xa2").output), "漢");
}

#[test]
fn finishing_releases_a_cut_character_and_ends_a_frame() {
    let mut screen = screen(80, 24);
    feed(&mut screen, b"\x1b[?2026hx\xe6");
    assert!(screen.is_mid_frame());
    let mut effects = Effects::default();
    screen.finish(&mut effects);
    assert_eq!(text(&effects.output), "\u{fffd}\x1b[?2026l");
    assert!(!screen.is_mid_frame());
}

#[test]
fn invalid_utf8_becomes_replacement_characters() {
    let input = b"a\xffb\xe6\xbcc\xed\xa0\x80d\xc0\xaf";
    assert_eq!(text(&effects_of(input).output), String::from_utf8_lossy(input));
}

#[test]
fn c1_controls_cannot_smuggle_a_query() {
    assert_eq!(text(&effects_of("\u{9b}6n").output), "6n");
    assert_eq!(text(&effects_of("\x1b]2;a\u{9c}\u{9b}c\x07").output), "\x1b]2;ac\x07");
}

#[test]
fn modes_that_change_input_in_unknown_ways_are_taken_out() {
    let input = "\x1b[?2048h\x1b[?2031h\x1b[?9001h\x1b[?2048;2004h";
    assert_eq!(text(&effects_of(input).output), "\x1b[?2004h");
}

#[test]
fn line_drawing_is_translated() {
    assert_eq!(text(&effects_of("\x1b(0lqk\x1b(Bq\x1b)0\x0ex\x0fx").output), "┌─┐q│x");
}

#[test]
fn titles_are_pushed_and_popped() {
    let mut screen = screen(80, 24);
    feed(&mut screen, "\x1b]2;shell\x07\x1b[22;0t\x1b]0;vim; a\x1b\\");
    assert_eq!(screen.title(), "vim; a");
    assert_eq!(text(&feed(&mut screen, "\x1b[23;0t").output), "\x1b]2;shell\x1b\\");
    assert_eq!(screen.title(), "shell");
}

#[test]
fn modes_that_the_holder_needs_are_reported() {
    let mut screen = screen(80, 24);
    feed(&mut screen, "\x1b[?2004;1004h");
    assert!(screen.bracketed_paste() && screen.reports_focus());
    feed(&mut screen, "\x1b[!p");
    assert!(!screen.bracketed_paste() && !screen.reports_focus());
}

#[test]
fn a_preview_has_the_last_rows_with_text() {
    let mut screen = screen(20, 10);
    feed(&mut screen, "one\r\n\x1b[31mtwo  \r\n\r\n\t漢e\u{301} \x1b[8msecret\r\n");
    assert_eq!(screen.preview(2), ["two", "        漢e\u{301}"]);
}
