//! Bells, notifications and what shells report.

use transom_screen::{Effects, Event};

use crate::{effects_of, feed, screen};

fn notification(title: &str, body: &str) -> Vec<Event> {
    vec![Event::Notification { title: title.into(), body: body.into() }]
}

#[test]
fn three_kinds_of_notification_are_understood() {
    assert_eq!(effects_of("\x1b]9;3 tests; done\x07").events, notification("", "3 tests; done"));
    assert_eq!(effects_of("\x1b]777;notify;Build;a;b\x07").events, notification("Build", "a;b"));
    let parts = "\x1b]99;i=1:d=0;Build\x1b\\\x1b]99;i=1:p=body:e=1;YQpi\x1b\\";
    assert_eq!(effects_of(parts).events, notification("Build", "a b"));
}

#[test]
fn progress_and_the_bell_that_ends_a_string_are_no_events() {
    assert_eq!(effects_of("\x1b]9;4;1;50\x07\x1b]0;t\x07\x1b]99;i=1:p=close;\x07").events, []);
}

#[test]
fn a_notification_that_asks_for_a_report_reaches_no_viewer() {
    let effects = effects_of("\x1b]99;a=report;Done\x1b\\");
    assert_eq!((effects.events, effects.output), (notification("Done", ""), Vec::new()));
}

#[test]
fn a_run_of_bells_is_one_event() {
    assert_eq!(effects_of("\x07\x07a\x07").events, [Event::Bell]);
}

#[test]
fn commands_and_directories_are_reported() {
    let input =
        "\x1b]133;A\x07\x1b]133;C\x07\x1b]133;D;2\x07\x1b]133;D\x07\x1b]7;file://h/a%20b%ff\x07";
    let expected = [
        Event::CommandStarted,
        Event::CommandFinished { status: Some(2) },
        Event::CommandFinished { status: None },
        Event::Directory(b"/a b\xff".into()),
    ];
    assert_eq!(effects_of(input).events, expected);
}

#[test]
fn a_status_report_is_kept_until_a_shell_or_a_reset_follows_it() {
    let report = "\x1b]7501;state=blocked:kind=permission\x1b\\";
    for follower in ["\x1b[?2004l", "\x1bc"] {
        let mut screen = screen(80, 24);
        assert_eq!(feed(&mut screen, report), Effects::default());
        assert_eq!(feed(&mut screen, "\x1b]7501;?\x1b\\\x1b[?2004h").replies, b"\x1b]7501;?\x1b\\");
        assert_eq!(screen.status(), Some("state=blocked:kind=permission"));
        feed(&mut screen, follower);
        assert_eq!(screen.status(), None);
    }
}
