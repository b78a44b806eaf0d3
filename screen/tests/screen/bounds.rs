//! Output that would grow without bound.

use crate::{effects_of, feed, screen, text};

#[test]
fn an_endless_string_is_dropped_and_output_goes_on_after_it() {
    for start in ["\x1b]0;", "\x1bP", "\x1b_", "\x1b["] {
        let mut screen = screen(80, 24);
        feed(&mut screen, start);
        (0..64).for_each(|_| assert_eq!(feed(&mut screen, [b'1'; 1 << 16]).output, b""));
        assert_eq!(feed(&mut screen, "\x1b\\alive").output, b"alive");
        assert_eq!(screen.title(), "");
    }
}

#[test]
fn marks_titles_and_counts_are_capped() {
    assert_eq!(effects_of("e".to_owned() + &"\u{301}".repeat(100_000)).output.len(), 1 + 32);
    assert_eq!(text(&effects_of("x\x1b[999999999b").output), "xx\x1b[2047b");
    assert_eq!(text(&effects_of("\x1b[999999999S\x1b[99999I").output), "\x1b[24S\x1b[80I");
    let mut screen = screen(80, 24);
    feed(&mut screen, format!("\x1b]2;{}\x07", "漢".repeat(10_000)));
    assert_eq!(screen.title(), "漢".repeat(341));
}

#[test]
fn among_endless_links_the_oldest_lose_their_targets_and_keep_their_text() {
    let mut screen = screen(80, 24);
    let padding = "x".repeat(2000);
    for n in 0..9000 {
        feed(
            &mut screen,
            format!("\x1b]8;;file:///{n}/{padding}\x1b\\name {n}.\x1b]8;;\x1b\\\r\n"),
        );
    }
    let snapshot = screen.snapshot(usize::MAX).bytes;
    assert!(text(&snapshot).contains("name 0.") && !text(&snapshot).contains("file:///0/"));
    assert!(text(&snapshot).contains(&format!("file:///8999/{padding}\x1b\\name 8999.")));
}

#[test]
fn links_that_alternate_in_every_cell_do_not_blow_up_a_snapshot() {
    let mut screen = screen(80, 24);
    let link = format!("\x1b]8;;file:///{}\x1b\\", "x".repeat(4000));
    let row = format!("\r\x1b]8;;\x1b\\{}\r{link}{}\n", "-".repeat(80), "a\x1b[C".repeat(40));
    feed(&mut screen, row.repeat(500));
    assert!(screen.snapshot(usize::MAX).bytes.len() < 9 << 20);
}
