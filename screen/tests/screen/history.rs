//! History as logical lines: its limits, resizes, pages and search.

use proptest::{collection::vec, prelude::*};
use transom_screen::{Screen, width};
use transom_spec::Size;
use transom_spec::wire::terminal::{Match, PageRequest, Position, Search};

use crate::{feed, screen, seeded, text};

fn size() -> impl Strategy<Value = Size> {
    (2..40u16, 1..12u16).prop_map(|(cols, rows)| Size { cols, rows })
}

/// Lines with wide characters, marks and colours, that end in something visible.
fn lines() -> impl Strategy<Value = Vec<String>> {
    vec("(([a-c 漢]|e\u{301}|\x1b\\[3[12]m){0,60}[xy])?\x1b\\[m", 0..12)
}

fn plain(line: &str) -> String {
    ["\x1b[31m", "\x1b[32m", "\x1b[m"].iter().fold(line.into(), |line, sgr| line.replace(sgr, ""))
}

fn at(line: u64, column: u64) -> Position {
    Position { line, column }
}

fn find(screen: &Screen, query: &str) -> Vec<Match> {
    screen.search(&Search { query: query.into(), ..Search::default() }).matches
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_line_and_its_colours_survive_any_resizes(steps in vec((lines(), size()), 1..8)) {
        let (mut resized, mut steady) = (screen(20, 5), screen(20, 5));
        let mut expected = String::new();
        for (lines, size) in steps {
            for line in lines {
                feed(&mut resized, format!("{line}\r\n"));
                feed(&mut steady, format!("{line}\r\n"));
                expected += &format!("{}\n", plain(&line));
            }
            resized.resize(size);
        }
        feed(&mut resized, "$");
        feed(&mut steady, "$");
        prop_assert_eq!(String::from_utf8(resized.text()), Ok(expected + "$\n"));
        let all = PageRequest { cols: 33, at: None, before: 1000, after: 0 };
        prop_assert_eq!(resized.page(all), steady.page(all));
    }

    #[test]
    fn resizes_alone_drop_nothing_from_a_full_history(lines in lines(), sizes in vec(size(), 1..8)) {
        let mut screen = Screen::new(Size { cols: 20, rows: 5 }, 3);
        feed(&mut screen, lines.join("\r\n") + "\r\n$");
        let before = screen.text();
        sizes.into_iter().for_each(|size| screen.resize(size));
        prop_assert_eq!(String::from_utf8(screen.text()), String::from_utf8(before));
    }

    #[test]
    fn pages_join_up_to_the_whole_text_at_any_width(lines in lines(), size in size(), cols in 2..30u16) {
        let mut session = screen(size.cols, size.rows);
        feed(&mut session, lines.join("\r\n") + "\r\n$");
        let mut whole = screen(cols, 500);
        feed(&mut whole, lines.join("\r\n") + "\r\n$");

        let (mut rows, mut position) = (Vec::new(), None);
        loop {
            let (page, output) = session.page(PageRequest { cols: cols.into(), at: position, before: 3, after: 0 });
            let mut viewer = screen(cols, 4);
            feed(&mut viewer, output);
            let new = page.rows - u32::from(position.is_some());
            rows.splice(..0, viewer.rows().take(new as usize));
            prop_assert_eq!((page.row + 1, page.has_newer), (page.rows, position.is_some()));
            position = Some(page.start);
            if !page.has_older {
                break;
            }
        }
        prop_assert_eq!(rows, whole.rows().take(whole.cursor().1 + 1).collect::<Vec<_>>());
    }

    #[test]
    fn a_search_finds_what_is_in_the_lines_wherever_they_wrap(lines in lines(), size in size()) {
        let mut screen = screen(size.cols, size.rows);
        feed(&mut screen, lines.join("\r\n"));
        let mut expected = Vec::new();
        for (number, line) in lines.iter().map(|line| plain(line)).enumerate() {
            expected.extend(line.match_indices("漢a").map(|(offset, _)| {
                let column = line[..offset].chars().map(width).sum::<usize>();
                Match { start: at(number as u64, column as u64), width: 3 }
            }));
        }
        prop_assert_eq!(find(&screen, "漢A"), expected);
    }
}

#[test]
fn the_limit_counts_lines_however_many_rows_they_take() {
    let mut screen = Screen::new(Size { cols: 160, rows: 50 }, 10_000);
    let lines: Vec<_> = (0..9000).map(|n| format!("{n:x>150}\n")).collect();
    feed(&mut screen, lines.concat().replace('\n', "\r\n"));
    screen.resize(Size { cols: 45, rows: 30 });
    feed(&mut screen, "more\r\n".repeat(100));
    screen.resize(Size { cols: 160, rows: 50 });
    assert!(text(&screen.text()) == lines.concat() + &"more\n".repeat(100));
}

#[test]
fn a_look_at_another_size_leaves_the_screen_as_it_was_with_the_text_below_the_cursor() {
    let mut screen = screen(40, 10);
    let lines: String = (0..30).map(|n| format!("{n:.>35}\r\n")).collect();
    feed(&mut screen, lines + "> typing\r\nstatus\x1b[A\x1b[9G");
    let before = screen.snapshot(usize::MAX);
    screen.resize(Size { cols: 12, rows: 6 });
    screen.resize(Size { cols: 40, rows: 10 });
    assert_eq!(screen.snapshot(usize::MAX), before);
}

#[test]
fn a_line_of_any_length_is_one_line_and_a_snapshot_takes_only_the_rows_asked_for() {
    let mut screen = screen(80, 24);
    let line: String = (0..40_000).map(|n| format!("{n},")).collect();
    feed(&mut screen, &line);
    for cols in [37, 2, 500, 80] {
        screen.resize(Size { cols, rows: 24 });
    }
    assert!(text(&screen.text()) == format!("{line}\n"));
    assert_eq!(find(&screen, &line[16_000..17_000]), [Match { start: at(0, 16_000), width: 1000 }]);
    let snapshot = screen.snapshot(10);
    assert!(snapshot.bytes.len() < 35 * 80 + 100 && snapshot.omitted_lines == 1);
}

#[test]
fn matches_are_counted_whole_and_given_in_windows() {
    let mut screen = screen(80, 24);
    feed(&mut screen, "a.b A.B axb\r\n".repeat(500));
    let window = |before, after| {
        let found = screen.search(&Search { query: "a.b".into(), before, after });
        (found.total, found.older, found.matches.len(), found.matches.first().map(|it| it.start))
    };
    assert_eq!(window(None, None), (1000, 800, 200, Some(at(400, 0))));
    assert_eq!(window(Some(at(300, 4)), None), (1000, 401, 200, Some(at(200, 4))));
    assert_eq!(window(Some(at(0, 0)), None), (1000, 0, 0, None));
    assert_eq!(window(None, Some(at(450, 0))), (1000, 901, 99, Some(at(450, 4))));
    assert_eq!(window(None, Some(at(499, 4))), (1000, 1000, 0, None));
}

#[test]
fn a_search_sees_skipped_cells_as_spaces_and_the_alternate_screen_too() {
    let mut screen = screen(80, 24);
    feed(&mut screen, "Étape\x1b[Ctwo\r\n\x1b[?1049h\x1b[Hétape two");
    let starts: Vec<_> = find(&screen, "éTAPE two").iter().map(|it| it.start).collect();
    assert_eq!(starts, [at(0, 0), at(1, 0)]);
    assert_eq!(text(&screen.text()), "Étape two\nétape two\n");
}

#[test]
fn lines_keep_their_numbers_when_older_ones_go_and_in_a_replica() {
    let mut screen = Screen::new(Size { cols: 20, rows: 5 }, 10);
    feed(&mut screen, (0..100).map(|n| format!("line {n}.\r\n")).collect::<String>());
    let mut replica = Screen::replica(screen.size());
    feed(&mut replica, screen.snapshot(3).bytes);
    assert_eq!(find(&replica, "line 95.")[0].start, at(95, 0));

    let cleared = feed(&mut screen, "\x1b]7755;top=7,0\x07\x1b[3J").output;
    assert_eq!(text(&cleared), "\x1b[3J\x1b]7755;top=96,0\x1b\\");
    assert_eq!(find(&screen, "line")[0].start, at(96, 0));
}
