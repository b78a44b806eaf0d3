//! Answering for a viewer's terminal: its colours and its keyboard.

use transom_screen::{Effects, Screen};
use transom_spec::wire::terminal::{Profile, Rgb};

use crate::{feed, screen, text};

fn light() -> Profile {
    Profile {
        foreground: Some(Rgb([0x11; 3])),
        background: Some(Rgb([0xfa, 0xf8, 0xf0])),
        palette: Some([Rgb([1, 2, 3]); 16]),
        ..Profile::default()
    }
}

/// What the program is told.
fn show_in(screen: &mut Screen, profile: Profile) -> String {
    let mut effects = Effects::default();
    screen.set_profile(profile, &mut effects);
    text(&effects.replies).into()
}

#[test]
fn colours_are_the_viewers_unless_the_program_has_set_them() {
    let mut screen = screen(80, 24);
    show_in(&mut screen, light());
    for (query, answer) in [
        ("\x1b]11;?\x07", "\x1b]11;rgb:fafa/f8f8/f0f0\x07"),
        ("\x1b]12;?\x07", "\x1b]12;rgb:1111/1111/1111\x07"),
        ("\x1b]4;15;?\x07", "\x1b]4;15;rgb:0101/0202/0303\x07"),
        ("\x1b]4;196;?\x07", "\x1b]4;196;rgb:ffff/0000/0000\x07"),
        ("\x1b[?996n", "\x1b[?997;2n"),
        ("\x1b]11;#000\x07\x1b[?996n", "\x1b[?997;1n"),
    ] {
        assert_eq!(text(&feed(&mut screen, query).replies), answer);
    }
}

#[test]
fn a_change_of_colours_is_reported_only_to_a_program_that_asked() {
    let mut screen = screen(80, 24);
    assert_eq!(show_in(&mut screen, light()), "");
    let asked = feed(&mut screen, "\x1b[?2031h\x1b[?2031$p");
    assert_eq!((text(&asked.output), text(&asked.replies)), ("", "\x1b[?2031;1$y"));
    assert_eq!(show_in(&mut screen, Profile { kitty_keyboard: true, ..light() }), "");
    assert_eq!(show_in(&mut screen, Profile::default()), "\x1b[?997;1n");
    assert_eq!(show_in(&mut screen, light()), "\x1b[?997;2n");
    feed(&mut screen, "\x1b[?2031l");
    assert_eq!(show_in(&mut screen, Profile::default()), "");
}

#[test]
fn each_screen_has_a_stack_of_keyboard_flags_and_viewers_get_the_result() {
    let mut screen = screen(80, 24);
    assert_eq!(feed(&mut screen, "\x1b[?u").replies, b"");
    show_in(&mut screen, Profile { kitty_keyboard: true, ..Profile::default() });
    for (input, flags) in [
        ("\x1b[>1u", 1),
        ("\x1b[>5u", 5),
        ("\x1b[=2;2u", 7),
        ("\x1b[=4;3u", 3),
        ("\x1b[?1049h", 0),
        ("\x1b[>8u", 8),
        ("\x1b[?1049l", 3),
        ("\x1b[<u", 1),
        ("\x1b[<9u", 0),
        (&"\x1b[>2u".repeat(10_000), 2),
    ] {
        let effects = feed(&mut screen, format!("{input}\x1b[?u"));
        let told = format!("\x1b]7755;keyboard={flags}\x1b\\");
        assert_eq!(text(&effects.replies), format!("\x1b[?{flags}u"));
        assert!(
            text(&effects.output).ends_with(&told) && !text(&effects.output).contains("\x1b[>")
        );
        assert_eq!(text(&screen.snapshot(0).bytes).ends_with(&told), flags != 0);
    }
    assert_eq!(text(&feed(&mut screen, "\x1bc\x1b[?u").replies), "\x1b[?0u");
}

#[test]
fn wrapping_that_was_turned_on_in_the_alternate_screen_stays_on() {
    let mut screen = screen(4, 3);
    let output = feed(&mut screen, "\x1b[?7l\x1b[?1049h\x1b[?7h\x1b[?1049labcdef").output;
    assert_eq!(screen.preview(3), ["abcd", "ef"]);
    assert!(text(&output).ends_with("\x1b[?1049l\x1b[?7habcdef"));
}
