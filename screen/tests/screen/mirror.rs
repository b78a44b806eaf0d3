//! A session in the user's own terminal, which is played by a second emulator.

use std::time::{Duration, Instant};

use proptest::{collection::vec, prelude::*};
use transom_screen::{Mirror, Screen};
use transom_spec::Size;
use transom_spec::wire::terminal::Profile;

use crate::{feed, properties::stream, screen, seeded, text};

const DESK: Size = Size { cols: 30, rows: 8 };
const PHONE: Size = Size { cols: 11, rows: 5 };
const EARLIER: &str = "earlier\n$ transom run\n";

struct Desk {
    session: Screen,
    mirror: Mirror,
    terminal: Screen,
    written: Vec<u8>,
    now: Instant,
    /// Output is being lost, and a snapshot will take its place.
    is_skipping: bool,
}

#[derive(Clone, Debug)]
enum Step {
    /// Lines of these lengths.
    Print(Vec<usize>),
    Visit(Size),
    Leave,
    ResizeDesk(Size),
    Skip,
    Snapshot {
        history: usize,
    },
    Paint,
}

impl Desk {
    fn new() -> Self {
        let mut terminal = screen(DESK.cols, DESK.rows);
        feed(&mut terminal, EARLIER.replace('\n', "\r\n"));
        let profile = Profile { kitty_keyboard: true, ..Profile::default() };
        let (session, mut mirror) = (screen(DESK.cols, DESK.rows), Mirror::new(DESK));
        mirror.describe(&profile);
        terminal.set_profile(profile, &mut Default::default());
        Self {
            session,
            mirror,
            terminal,
            written: Vec::new(),
            now: Instant::now(),
            is_skipping: false,
        }
    }

    fn print(&mut self, output: impl AsRef<[u8]>) {
        let output = feed(&mut self.session, output).output;
        if !self.is_skipping {
            self.mirror.feed(&output, self.now);
            self.flush();
        }
    }

    fn resize_session(&mut self, size: Size) {
        self.session.resize(size);
        if !self.is_skipping {
            self.mirror.session_resized(size, self.now);
            self.flush();
        }
    }

    fn snapshot(&mut self, history: usize) {
        let snapshot = self.session.snapshot(history);
        self.mirror.begin_snapshot(self.session.size(), snapshot.omitted_lines);
        self.mirror.feed(&snapshot.bytes, self.now);
        self.mirror.end_snapshot(self.now);
        self.is_skipping = false;
        self.flush();
    }

    /// Paints whatever is due within that time.
    fn wait(&mut self, milliseconds: u64) {
        let end = self.now + Duration::from_millis(milliseconds);
        while let Some(at) = self.mirror.paint_at().filter(|&at| at <= end) {
            self.now = self.now.max(at);
            self.mirror.paint(self.now);
            self.flush();
        }
        self.now = end;
    }

    fn leave(&mut self) {
        self.resize_session(self.terminal.size());
        self.wait(5000);
    }

    fn flush(&mut self) {
        let output = self.mirror.take_output();
        let replies = feed(&mut self.terminal, &output).replies;
        for report in text(&replies).split("\x1b[").skip(1) {
            let (row, _) = report.split_once(';').expect("a cursor report");
            self.mirror.cursor_reported(row.parse::<usize>().expect("a row") - 1);
        }
        self.written.extend(output);
    }

    fn text(&self) -> String {
        text(&self.terminal.text()).into()
    }

    fn keyboard_flags(&mut self) -> String {
        text(&feed(&mut self.terminal, "\x1b[?u").replies).into()
    }
}

fn size() -> impl Strategy<Value = Size> {
    (4..50u16, 2..16u16).prop_map(|(cols, rows)| Size { cols, rows })
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        5 => vec(0..70usize, 0..12).prop_map(Step::Print),
        2 => size().prop_map(Step::Visit),
        2 => Just(Step::Leave),
        1 => size().prop_map(Step::ResizeDesk),
        1 => Just(Step::Skip),
        2 => prop_oneof![Just(0), Just(usize::MAX)].prop_map(|history| Step::Snapshot { history }),
        3 => Just(Step::Paint),
    ]
}

fn numbered(numbers: std::ops::Range<usize>, end: &str) -> String {
    numbers.map(|n| format!("line {n}{end}")).collect()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn each_line_arrives_once_through_visits_gaps_and_resizes(steps in vec(step(), 1..25)) {
        let (mut desk, mut expected) = (Desk::new(), EARLIER.to_owned());
        for step in steps {
            match step {
                Step::Print(lengths) => for length in lengths {
                    let line = format!("{:.<length$}", expected.lines().count());
                    desk.print(format!("{line}\r\n"));
                    expected += &format!("{line}\n");
                },
                Step::Visit(size) => desk.resize_session(size),
                Step::Leave => desk.leave(),
                Step::ResizeDesk(size) => {
                    // A terminal that shows only part of the text may push that into its scrollback.
                    let (own, session) = (desk.terminal.size(), desk.session.size());
                    desk.snapshot(usize::MAX);
                    if session.rows >= own.rows || session.cols > own.cols {
                        desk.leave();
                    }
                    desk.wait(50);
                    desk.terminal.resize(size);
                    desk.mirror.terminal_resized(size, desk.now);
                    desk.resize_session(size);
                }
                Step::Skip => desk.is_skipping = true,
                Step::Snapshot { history } => desk.snapshot(history),
                Step::Paint => desk.wait(50),
            }
        }
        desk.snapshot(usize::MAX);
        desk.leave();
        desk.print("$");
        prop_assert_eq!(desk.text(), expected + "$\n");
    }

    #[test]
    fn after_a_visit_any_output_shows_as_in_the_session(
        (before, during, after) in (stream(), stream(), stream()),
        phone in size(),
    ) {
        let mut desk = Desk::new();
        desk.print(before);
        desk.resize_session(phone);
        desk.print(during);
        desk.wait(50);
        desk.print("\x18\x1b[?6l\x1b[?1049h\x1b[?1049l\x1b[3J\x1b[2J");
        desk.leave();
        prop_assert_eq!(desk.mirror.paint_at(), None);
        desk.print([b"\x1b[H", &after[..]].concat());
        prop_assert_eq!(desk.terminal.rows().collect::<Vec<_>>(), desk.session.rows().collect::<Vec<_>>());
        prop_assert_eq!(desk.terminal.cursor(), desk.session.cursor());
    }
}

#[test]
fn output_is_passed_through_as_it_is_below_what_the_terminal_showed() {
    let mut desk = Desk::new();
    let output =
        "\x1b7\x1b[r\x1b8\x1b[1mone\r\ntwo\x1b[A\r\x1b[Kuno\x1b[B\x1b[?1049h\x1b[Hvim\x1b[?1049l";
    desk.print(output);
    assert_eq!(text(&desk.written), output);
    assert_eq!(desk.terminal.preview(9), ["earlier", "$ transom run", "uno", "two"]);
}

#[test]
fn a_program_that_addresses_rows_overwrites_nothing_that_was_there() {
    let mut desk = Desk::new();
    desk.print("one\r\n\x1b[3Hthree\x1b[Huno");
    assert_eq!(desk.text(), format!("{EARLIER}uno\n\nthree\n"));
    assert_eq!(desk.terminal.preview(9), ["uno", "three"]);
}

#[test]
fn a_look_leaves_the_terminal_as_it_was() {
    for lines in [2, 40] {
        let mut desk = Desk::new();
        desk.print(
            numbered(0..lines, " and some more words\r\n")
                + "\x1b[?2004h\x1b[31m> \r\nstatus\x1b[A",
        );
        let before = (desk.terminal.text(), desk.terminal.preview(9), desk.terminal.cursor());
        desk.resize_session(PHONE);
        desk.wait(100);
        desk.leave();
        assert_eq!(
            (desk.terminal.text(), desk.terminal.preview(9), desk.terminal.cursor()),
            before
        );
        assert!(desk.terminal.bracketed_paste());
    }
}

#[test]
fn a_program_that_reprints_its_history_at_each_resize_wipes_and_repeats_nothing() {
    const CLEAR: &str = "\x1b[2J\x1b[3J\x1b[H";
    let mut desk = Desk::new();
    desk.print(numbered(0..30, " of the answer\r\n"));
    for lines in [30, 45, 46] {
        desk.resize_session(PHONE);
        desk.print(CLEAR.to_owned() + &numbered(0..lines, "\r\nof the\r\nanswer\r\n"));
        desk.wait(3000);
        assert!(desk.terminal.preview(9).contains(&format!("line {}", lines - 1)));
        desk.resize_session(DESK);
        desk.wait(300);
        desk.print(CLEAR.to_owned() + &numbered(0..lines, " of the answer\r\n"));
        desk.wait(700);
        assert_eq!(desk.mirror.paint_at(), None);
        assert_eq!(desk.text(), EARLIER.to_owned() + &numbered(0..lines, " of the answer\n"));
    }

    // The look is over before the program has reacted to it.
    desk.resize_session(PHONE);
    desk.wait(50);
    desk.resize_session(DESK);
    desk.wait(300);
    desk.print(CLEAR.to_owned() + &numbered(0..46, " of the answer\r\n"));
    desk.wait(700);
    assert!(!text(&desk.written).contains("\x1b[3J"));
    assert_eq!(desk.text(), EARLIER.to_owned() + &numbered(0..46, " of the answer\n"));
}

#[test]
fn a_program_that_reprints_its_last_screenful_at_each_resize_repeats_nothing_for_a_look() {
    let mut desk = Desk::new();
    desk.print(numbered(0..30, " of the answer\r\n"));
    for (size, lines, end) in
        [(PHONE, 28..30, "\r\nof the a.\r\n"), (DESK, 23..30, " of the answer\r\n")]
    {
        desk.resize_session(size);
        desk.wait(100);
        desk.print("\x1b[H\x1b[J".to_owned() + &numbered(lines, end));
        desk.wait(3000);
    }
    assert_eq!(desk.text(), EARLIER.to_owned() + &numbered(0..30, " of the answer\n"));
}

#[test]
fn what_follows_a_clear_during_a_visit_all_arrives_even_if_it_ends_as_the_screen_did() {
    let tall = Size { cols: 20, rows: 14 };
    let output = numbered(100..150, "\r\n") + &numbered(0..30, "\r\n");
    // A clear that comes at once can't be told from the start of a reprint.
    for (clear, after) in
        [("\x1b[H\x1b[2J\x1b[3J", 1500), ("\x1b[H\x1b[2J", 1500), ("\x1b[H\x1b[2J", 500)]
    {
        let mut desk = Desk::new();
        desk.print(numbered(0..30, "\r\n"));
        desk.resize_session(tall);
        desk.wait(after);
        desk.print(clear);
        desk.wait(3000);
        desk.print(&output);
        desk.wait(100);
        desk.leave();
        let expected = EARLIER.to_owned() + &numbered(0..23, "\n") + &output.replace('\r', "");
        assert_eq!(desk.text(), expected, "{clear:?} after {after} ms");
    }
}

#[test]
fn a_snapshot_without_line_numbers_is_joined_by_its_text() {
    let mut desk = Desk::new();
    desk.session = Screen::new(DESK, 50);
    desk.print(numbered(0..100, "\r\n"));
    desk.is_skipping = true;
    desk.print(numbered(100..120, "\r\n"));
    let snapshot = desk.session.snapshot(usize::MAX).bytes;
    desk.mirror.begin_snapshot(DESK, 0);
    desk.mirror.feed(text(&snapshot).replace("]7755;", "]1;").as_bytes(), desk.now);
    desk.mirror.end_snapshot(desk.now);
    desk.wait(50);
    assert_eq!(desk.text(), EARLIER.to_owned() + &numbered(0..120, "\n"));
}

#[test]
fn a_full_screen_program_is_shown_during_a_visit_and_the_shell_comes_back_after_it() {
    let mut desk = Desk::new();
    desk.print("$ vim\r\n\x1b[?1049h\x1b[Hwide");
    desk.resize_session(PHONE);
    desk.print("\x1b[2J\x1b[Hnarrow\x07");
    desk.wait(50);
    assert_eq!(desk.terminal.preview(9), ["narrow"]);
    assert!(desk.written.contains(&0x07));
    desk.leave();
    desk.print("\x1b[?1049l$");
    assert_eq!(desk.text(), format!("{EARLIER}$ vim\n$\n"));
}

#[test]
fn the_terminal_has_the_programs_keyboard_flags_on_either_screen_and_then_its_own_again() {
    let mut desk = Desk::new();
    feed(&mut desk.terminal, "\x1b[>16u");
    for size in [DESK, PHONE] {
        desk.resize_session(size);
        for (output, flags) in [
            ("\x1b[>1u", 1),
            ("\x1b[>7u", 7),
            ("\x1b[?1049h\x1b[>3u", 3),
            ("\x1b[<u\x1b[?1049l", 7),
            ("\x1b[<2u", 16),
        ] {
            desk.print(output);
            desk.wait(50);
            assert_eq!(desk.keyboard_flags(), format!("\x1b[?{flags}u"), "{output:?}");
        }
    }
}
