//! What snapshots hold and leave out.

use transom_screen::{Effects, Screen};
use transom_spec::Size;

use crate::{effects_of, feed, screen, text};

fn numbered(count: usize) -> String {
    (0..count).map(|n| format!("line {n}\r\n")).collect()
}

#[test]
fn history_is_limited_and_the_rest_counted_also_behind_the_alternate_screen() {
    let mut screen = Screen::new(Size { cols: 20, rows: 5 }, 100);
    feed(&mut screen, numbered(300) + "\x1b[?1049hvim");
    for (asked, omitted, first) in [(0, 100, 296), (10, 90, 286), (usize::MAX, 0, 196)] {
        let snapshot = screen.snapshot(asked);
        assert_eq!(snapshot.omitted_lines, omitted);
        assert!(text(&snapshot.bytes).contains(&format!("line {first}")));
        assert!(!text(&snapshot.bytes).contains(&format!("line {}", first - 1)));
    }
    assert_eq!(screen.preview(5), ["vim"]);
}

#[test]
fn erasing_the_display_adds_nothing_to_history() {
    let mut screen = screen(20, 5);
    feed(&mut screen, numbered(3) + "\x1b[H\x1b[2J");
    assert_eq!(screen.snapshot(0).omitted_lines, 0);
}

#[test]
fn a_snapshot_of_plain_text_is_hardly_longer_than_the_text() {
    let (mut screen, input) = (screen(120, 40), numbered(5000));
    feed(&mut screen, &input);
    assert!(screen.snapshot(usize::MAX).bytes.len() < input.len() + 64);
}

#[test]
fn a_snapshot_rings_nothing_asks_nothing_and_leaves_the_clipboard_alone() {
    let mut screen = screen(80, 24);
    feed(&mut screen, "\x07\x1b[6n\x1b]52;c;aGk=\x07\x1b]9;hi\x07\x1b]0;title\x07");
    let bytes = screen.snapshot(0).bytes;
    let Effects { replies, events, .. } = effects_of(&bytes);
    assert_eq!((replies, events), (vec![], vec![]));
    assert!(bytes.starts_with(b"\x18\x1bc\x1b[?25h"));
    assert!(!bytes.contains(&0x07) && !text(&bytes).contains("]52"));
}

#[test]
fn resizing_rewraps_and_back_again() {
    let mut screen = screen(10, 8);
    feed(&mut screen, "abc漢字defghi\r\n$ ");
    screen.resize(Size { cols: 4, rows: 8 });
    assert_eq!(screen.preview(8), ["abc", "漢字", "defg", "hi", "$"]);
    screen.resize(Size { cols: 20, rows: 8 });
    assert_eq!(screen.preview(8), ["abc漢字defghi", "$"]);
}

#[test]
fn the_prompt_is_found_again_after_a_resize_behind_the_alternate_screen() {
    let mut screen = screen(20, 10);
    feed(&mut screen, numbered(30) + "$ \x1b[?1049h");
    screen.resize(Size { cols: 5, rows: 20 });
    feed(&mut screen, "\x1b[?1049lls");
    assert_eq!(screen.preview(2), ["29", "$ ls"]);
}

#[test]
fn a_terminal_is_never_narrower_than_a_wide_character() {
    let mut screen = screen(0, 0);
    feed(&mut screen, "漢字");
    screen.resize(Size { cols: 1, rows: 1 });
    assert_eq!((screen.size(), screen.preview(1)), (Size { cols: 2, rows: 1 }, vec!["字".into()]));
}
