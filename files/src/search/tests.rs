//! A scan against a plain model: split the text into lines, and look at each.

use encoding_rs::{Encoding, SHIFT_JIS, UTF_8, UTF_16BE, UTF_16LE};
use proptest::prelude::*;
use transom_spec::{
    limits,
    wire::search::{Line, Query},
};

use super::{pattern, scan::Scan, selection::Selection};

fn literal(pattern: &str) -> Query {
    Query { pattern: pattern.into(), ..Query::default() }
}

fn regex(pattern: &str) -> Query {
    Query { regex: true, ..literal(pattern) }
}

/// The lines that are sent, and the total.
fn scan<'a>(
    query: &Query,
    encoding: &'static Encoding,
    selection: Selection,
    blocks: impl Iterator<Item = &'a [u8]>,
) -> (Vec<Line>, u64) {
    let matcher = pattern::compile(query).unwrap();
    let mut scan = Scan::new(&matcher, encoding, selection, query.context);
    let mut lines: Vec<_> =
        blocks.flat_map(|block| scan.push(block.to_vec().into()).unwrap()).collect();
    lines.extend(scan.reach_end(false).unwrap());
    (lines, scan.total)
}

fn all(query: &Query, bytes: &[u8]) -> Vec<Line> {
    scan(query, UTF_8, Selection::first(1000, 0), bytes.chunks(256 << 10)).0
}

fn marked(line: &Line) -> Vec<String> {
    let units: Vec<_> = line.text.encode_utf16().collect();
    let text = |&[start, end]: &[u32; 2]| String::from_utf16_lossy(&units[start as _..end as _]);
    line.matches.iter().map(text).collect()
}

fn encode(text: &str, encoding: &'static Encoding) -> Vec<u8> {
    match encoding {
        _ if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => encoding.encode(text).0.into_owned(),
    }
}

/// U+4E0A has a line feed's byte in UTF-16.
const WORDS: [&str; 8] = ["\n", "\n", "\r\n", "\rx", "hit", "H\x1b[1;31mit", " ", "上"];

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_cut_of_any_text_gives_the_selected_lines_with_their_context(
        words in prop::collection::vec(prop::sample::select(&WORDS[..]), 0..80),
        encoding in prop::sample::select(vec![UTF_8, UTF_16LE, UTF_16BE, SHIFT_JIS]),
        block in 1..60usize,
        (context, count, bound, is_last) in (0..3u64, 0..6usize, 0..30u64, any::<bool>()),
    ) {
        let text = words.concat();
        let plain = text.replace("\x1b[1;31m", "");
        let model: Vec<_> = (1..).zip(plain.lines()).collect();
        let is_hit = |line: &str| line.to_lowercase().contains("hit");
        let hits: Vec<u64> = model.iter().filter(|it| is_hit(it.1)).map(|it| it.0).collect();
        let (selection, wanted): (_, Vec<u64>) = if is_last {
            let before = &hits[..hits.partition_point(|&line| line < bound)];
            (Selection::last(count, bound), before[before.len().saturating_sub(count)..].into())
        } else {
            let after = hits.iter().copied().filter(|&line| line > bound);
            (Selection::first(count, bound), after.take(count).collect())
        };

        let query = Query { context: Some(context as u32), ..literal("hit") };
        let (lines, total) = scan(&query, encoding, selection, encode(&text, encoding).chunks(block));

        prop_assert_eq!(total, hits.len() as u64);
        let sent: Vec<_> = lines.iter().filter(|it| it.index.is_some()).map(|it| it.line).collect();
        prop_assert_eq!(&sent, &wanted);
        prop_assert!(lines.is_sorted_by(|a, b| a.line < b.line));
        for line in &lines {
            prop_assert_eq!(&line.text, model[line.line as usize - 1].1);
            prop_assert_eq!(marked(line).len(), line.text.to_lowercase().matches("hit").count());
            prop_assert!(marked(line).iter().all(|text| text.eq_ignore_ascii_case("hit")));
            prop_assert_eq!(line.index, hits.binary_search(&line.line).ok().map(|it| it as u64));
            prop_assert!(wanted.iter().any(|hit| hit.abs_diff(line.line) <= context));
        }
        // Context ends at a match that isn't sent, so only that between sent ones is certain.
        for pair in wanted.windows(2) {
            for near in (pair[0]..pair[1]).filter(|n| pair.iter().any(|it| it.abs_diff(*n) <= context)) {
                prop_assert!(lines.iter().any(|line| line.line == near));
            }
        }
    }

    #[test]
    fn no_bytes_and_no_pattern_make_it_panic(
        bytes in prop::collection::vec(prop_oneof![any::<u8>(), Just(b'\n'), Just(0x80), Just(b'\r')], 0..1500),
        pattern in prop::sample::select(vec!["^", "$", "x*", r"\b", ".", "(?-u:\\x80)", ".+$", r"\s*"]),
    ) {
        let query = Query { context: Some(2), ..regex(pattern) };
        for line in all(&query, &bytes) {
            let length = line.text.encode_utf16().count() as u32;
            prop_assert!(line.matches.iter().all(|&[start, end]| start <= end && start <= length));
        }
    }
}

#[test]
fn a_match_anywhere_near_the_cut_of_a_long_line_is_found_once() {
    let piece = limits::SEARCH_PIECE;
    for at in [0, piece - 4099, piece - 4096, piece - 6, piece - 3, piece, 2 * piece] {
        let text = format!("one\n{}needle{}\nlast needle", "é".repeat(at / 2), "-".repeat(piece));
        let lines = all(&literal("needle"), text.as_bytes());
        assert_eq!(lines.iter().map(|it| it.line).collect::<Vec<_>>(), [2, 3], "at {at}");
        let found = &lines[0];
        assert_eq!((marked(found), found.is_cut), (vec!["needle".to_owned()], true));
        let piece_text = &text[found.offset.unwrap_or(4) as usize..];
        let column = (found.column.unwrap_or(0) + found.matches[0][0]) as usize;
        assert_eq!(piece_text.chars().skip(column).take(6).collect::<String>(), "needle");
    }
}

#[test]
fn text_matches_as_the_reader_shows_it() {
    let found =
        |query: Query, text: &[u8]| all(&query, text).iter().flat_map(marked).collect::<Vec<_>>();
    assert_eq!(found(regex("^a+$"), "\u{feff}a\r\naa\r\nb\r\naaa".as_bytes()), ["a", "aa", "aaa"]);
    assert_eq!(found(literal("café"), "CAFÉ cafe\u{301}".as_bytes()), ["CAFÉ", "cafe\u{301}"]);
    assert_eq!(found(literal("a.c ("), b"\xff\0abc ( \xf0\x9f\x8e\x89 a.c ("), ["a.c ("]);
    assert_eq!(found(literal("see it"), b"see \x1b]8;;file:///a\x1b\\it\x1b]8;;\x07"), ["see it"]);
    assert_eq!(found(Query { match_case: true, ..literal("It") }, b"it It"), ["It"]);
}

#[test]
fn a_pattern_that_is_bad_or_too_costly_is_refused_with_its_cause() {
    for (query, cause) in [
        (literal(""), "is empty"),
        (literal(&"x".repeat(1025)), "longer than 1024 bytes"),
        (literal("a\nb"), "line end"),
        (regex("(a"), "not valid: unclosed group"),
        (regex("(?=a)"), "look-around"),
        (regex("((a?){1000}){1000}"), "too complex"),
        (regex(r"\w{1000}"), "too complex"),
    ] {
        let refusal = pattern::compile(&query).unwrap_err().to_string();
        assert!(refusal.contains(cause) && !refusal.contains('\n'), "{refusal}");
    }
}
