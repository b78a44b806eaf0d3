//! Asks the user's terminal about itself, and picks its answers out of what is typed. No I/O.

use transom_screen::parse_color;
use transom_spec::wire::terminal::{Profile, Rgb};

/// No report is longer, so a longer fragment isn't the start of one.
const LONGEST: usize = 128;

/// Something that a terminal has said.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Report {
    /// One of the colours, or `None` if it is in a form that we don't know.
    Color(Slot, Option<Rgb>),
    /// It has the kitty keyboard protocol.
    Keyboard,
    /// Its device attributes. Every terminal gives them, so this marks the end of its answers.
    Attributes,
    /// Its colours have changed.
    Scheme,
    /// The cursor's row, from 0.
    Cursor(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Foreground,
    Background,
    Cursor,
    Indexed(usize),
}

/// Separates reports from keys. The session answers all of its program's queries, so no report is
/// meant for the program.
#[derive(Default)]
pub struct ReportFilter {
    /// The start of a report, which a read has cut short.
    held: Vec<u8>,
}

/// What the answers so far add up to.
#[derive(Default)]
pub struct Answers {
    profile: Profile,
    palette: [Option<Rgb>; 16],
}

enum Parsed {
    Whole(Report, usize),
    Partial,
    Other,
}

/// The questions that [`Answers`] are for. A terminal skips those that it doesn't know.
pub fn queries() -> String {
    let indexed = (0..16).map(|index| format!("4;{index}"));
    let colors = ["10", "11", "12"].map(String::from).into_iter().chain(indexed);
    colors.map(|slot| format!("\x1b]{slot};?\x1b\\")).collect::<String>() + "\x1b[?u\x1b[c"
}

impl ReportFilter {
    /// Gives the keys and the reports. A report of the cursor looks like F3 with a modifier, so it
    /// is taken for one only if `expects_cursor`.
    pub fn filter(&mut self, typed: &[u8], expects_cursor: bool) -> (Vec<u8>, Vec<Report>) {
        let all = [&std::mem::take(&mut self.held)[..], typed].concat();
        let (mut keys, mut reports, mut rest) = (Vec::new(), Vec::new(), &all[..]);
        while let [byte, after @ ..] = rest {
            rest = match parse(&rest[..rest.len().min(LONGEST)]) {
                Parsed::Whole(report, length)
                    if expects_cursor || !matches!(report, Report::Cursor(_)) =>
                {
                    reports.push(report);
                    &rest[length..]
                }
                Parsed::Partial if rest.len() < LONGEST => {
                    self.held = rest.to_vec();
                    break;
                }
                _ => {
                    keys.push(*byte);
                    after
                }
            };
        }
        (keys, reports)
    }
}

impl Answers {
    pub fn add(&mut self, report: Report) {
        let profile = &mut self.profile;
        match report {
            Report::Color(Slot::Foreground, color) => profile.foreground = color,
            Report::Color(Slot::Background, color) => profile.background = color,
            Report::Color(Slot::Cursor, color) => profile.cursor = color,
            Report::Color(Slot::Indexed(index), color) => {
                self.palette.get_mut(index).into_iter().for_each(|slot| *slot = color);
            }
            Report::Keyboard => profile.kitty_keyboard = true,
            Report::Attributes | Report::Scheme | Report::Cursor(_) => {}
        }
    }

    pub fn profile(&self) -> Profile {
        let palette: Option<Vec<_>> = self.palette.into_iter().collect();
        Profile { palette: palette.and_then(|all| all.try_into().ok()), ..self.profile.clone() }
    }
}

/// A fragment counts as partial only once it is unlike any key, so that Esc is never held back.
fn parse(input: &[u8]) -> Parsed {
    match input {
        [0x1b, b']', b'1' | b'4', ..] => parse_color_report(input),
        [0x1b, b'[', body @ ..] => {
            let end = body.iter().position(|byte| !matches!(byte, b'0'..=b'?'));
            let Some(end) = end else {
                return if body.starts_with(b"?") { Parsed::Partial } else { Parsed::Other };
            };
            let parameters = String::from_utf8_lossy(&body[..end]);
            let row = || parameters.split_once(';')?.0.parse::<usize>().ok()?.checked_sub(1);
            let report = match (parameters.strip_prefix('?'), body[end]) {
                (Some(_), b'c') => Some(Report::Attributes),
                (Some(_), b'u') => Some(Report::Keyboard),
                (Some(status), b'n') if status.starts_with("997;") => Some(Report::Scheme),
                (None, b'R') => row().map(Report::Cursor),
                _ => None,
            };
            report.map_or(Parsed::Other, |report| Parsed::Whole(report, 2 + end + 1))
        }
        _ => Parsed::Other,
    }
}

fn parse_color_report(input: &[u8]) -> Parsed {
    let end = (2..input.len()).find(|&at| !input[at].is_ascii_graphic()).unwrap_or(input.len());
    let length = match input[end..] {
        [] | [0x1b] => return Parsed::Partial,
        [0x07, ..] => end + 1,
        [0x1b, b'\\', ..] => end + 2,
        _ => return Parsed::Other,
    };
    let body = String::from_utf8_lossy(&input[2..end]);
    let Some((name, color)) = body.rsplit_once(';') else { return Parsed::Other };
    let slot = match (name, name.strip_prefix("4;").map(str::parse)) {
        ("10", _) => Slot::Foreground,
        ("11", _) => Slot::Background,
        ("12", _) => Slot::Cursor,
        (_, Some(Ok(index))) => Slot::Indexed(index),
        _ => return Parsed::Other,
    };
    Parsed::Whole(Report::Color(slot, parse_color(color)), length)
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, sample::select};

    use super::*;

    const KEYS: [&str; 6] = ["a", "\x1b", "\x1b]", "\x1b[A", "\x1b[1;2R", "\x1b[13;2u"];
    const REPORTS: [(&str, Report); 5] = [
        (
            "\x1b]11;rgb:ffff/8080/0000\x07",
            Report::Color(Slot::Background, Some(Rgb([255, 128, 0]))),
        ),
        ("\x1b]4;3;rgba:1/2/3/4\x1b\\", Report::Color(Slot::Indexed(3), None)),
        ("\x1b[?0u", Report::Keyboard),
        ("\x1b[?62;22c", Report::Attributes),
        ("\x1b[?997;2n", Report::Scheme),
    ];

    #[test]
    fn a_cursor_report_is_a_key_unless_one_is_expected() {
        let filter = |expects_cursor| ReportFilter::default().filter(b"\x1b[1;2R", expects_cursor);
        assert_eq!(filter(true), (vec![], vec![Report::Cursor(0)]));
        assert_eq!(filter(false), (b"\x1b[1;2R".into(), vec![]));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn reports_are_taken_out_also_when_cut_and_no_key_waits(
            pieces in vec((select(&KEYS[..]), select(&REPORTS[..]), 3..30_usize), 0..6),
        ) {
            let mut filter = ReportFilter::default();
            for (key, (bytes, report), cut) in pieces {
                prop_assert_eq!(filter.filter(key.as_bytes(), false), (key.into(), vec![]));
                let (first, second) = bytes.as_bytes().split_at(cut.min(bytes.len() - 1));
                prop_assert_eq!(filter.filter(first, false), (vec![], vec![]));
                let second = [second, key.as_bytes()].concat();
                prop_assert_eq!(filter.filter(&second, false), (key.into(), vec![report]));
            }
        }
    }
}
