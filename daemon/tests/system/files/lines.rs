//! `readLines`: the text around a line or a byte, with its line numbers.

use super::*;

#[test]
fn a_far_line_comes_with_the_whole_lines_before_it_and_nothing_else() {
    let desk = Computer::up();
    let content = numbered_lines(20 * MIB);
    desk.write("log", &content);
    let fields = json!({"line": 60_001, "before": 600, "length": 300});
    let (counted, bytes, _) = read_lines(&mut desk.wire(), "log", fields);
    let start = 59_998 * 256;
    assert_eq!(json!([counted["line"], counted["firstLine"]]), json!([60_001, 59_999]));
    assert_eq!(
        json!([counted["file"]["offset"], counted["file"]["size"]]),
        json!([start, 20 * MIB])
    );
    assert!(bytes == content[start..start + 512 + 300]);
}

#[test]
fn every_line_and_byte_of_awkward_files_has_the_number_that_grep_gives_it() {
    let desk = Computer::up();
    let mut wire = desk.wire();
    for text in ["", "\n", "a", "a\n\n\n", "a\r\n10%\r50%\r上ਊ\nlast", "a\nb\n"] {
        let utf16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_be_bytes));
        let utf8 = |text: &str| text.as_bytes().to_vec();
        for (charset, encode) in [("utf-8", utf8 as fn(&str) -> _), ("utf-16be", utf16)] {
            desk.write("file", encode(text));
            let mut ask =
                |fields| read_lines(&mut wire, "file", with(fields, json!({"charset": charset})));
            let lines: Vec<_> = text.split_inclusive('\n').collect();
            for wanted in 0..lines.len() + 3 {
                let line = wanted.min(lines.len()).max(1);
                let (counted, bytes, _) = ask(json!({"line": wanted, "length": 100}));
                assert_eq!(
                    (&counted["line"], bytes),
                    (&json!(line), encode(&lines[line - 1..].concat()))
                );
            }
            for (at, _) in text.char_indices().chain([(text.len(), ' ')]) {
                let (counted, bytes, _) =
                    ask(json!({"offset": encode(&text[..at]).len(), "before": 4}));
                assert_eq!(counted["line"], text[..at].split('\n').count());
                let first = counted["firstLine"].as_u64().unwrap() as usize;
                let whole_lines = encode(&text[lines[..first - 1].concat().len()..at]);
                assert!(bytes.len() <= 4 && (bytes == whole_lines || whole_lines.len() > 4));
            }
        }
    }
}
