//! A gzipped file that stands for its unpacked content.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};

use super::*;

fn gzip(content: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(content).unwrap();
    encoder.finish().unwrap()
}

fn unpacked(request: Value, more: Value) -> Value {
    with(with(request, json!({"gunzip": true})), more)
}

#[test]
fn it_is_read_searched_and_counted_as_its_content_over_all_of_its_members() {
    let desk = Computer::up();
    let content = numbered_lines(2 * MIB);
    desk.write("log.gz", [gzip(&content[..1000]), gzip(&content[1000..])].concat());
    desk.write("plain.gz", "not packed");
    let mut wire = desk.wire();

    let all = whole(&mut wire, unpacked(read("log.gz"), json!({})));
    assert!(all.bytes == content && all.eof.get("error").is_none());
    assert_eq!(json!([all.file["size"], all.file["kind"]]), json!([2 * MIB, "text"]));
    let end = whole(&mut wire, unpacked(read("log.gz"), json!({"offset": -300})));
    assert!(end.bytes == content[2 * MIB - 300..]);
    let found = events(&mut wire, unpacked(search("log.gz", "1536000 "), json!({}))).0;
    assert_eq!(found.iter().find(|event| event["type"] == "line").unwrap()["line"], 6001);
    let fields = json!({"gunzip": true, "line": 6001, "before": 256, "length": 256});
    assert!(read_lines(&mut wire, "log.gz", fields).1 == content[5999 * 256..6001 * 256]);

    assert_eq!(refusal(&mut wire, read("log.gz")), "unsupported");
    assert_eq!(refusal(&mut wire, unpacked(read("plain.gz"), json!({}))), "unsupported");
    assert_eq!(
        refusal(&mut wire, unpacked(read("log.gz"), json!({"follow": true}))),
        "unsupported"
    );
}

#[test]
fn what_a_damaged_file_holds_is_given_and_never_looks_whole() {
    let desk = Computer::up();
    let content = numbered_lines(MIB);
    let packed = gzip(&content);
    desk.write("cut.gz", &packed[..packed.len() / 2]);
    desk.write("checksum.gz", [&packed[..packed.len() - 8], &[0; 8]].concat());
    let mut wire = desk.wire();
    for (path, cause) in [("cut.gz", "ends too early"), ("checksum.gz", "is damaged")] {
        let Whole { bytes, eof, .. } = whole(&mut wire, unpacked(read(path), json!({})));
        assert!(bytes.len() > MIB / 3 && content.starts_with(&bytes));
        assert!(eof["error"].as_str().unwrap().contains(cause), "{eof}");
        let (found, eof) = events(&mut wire, unpacked(search(path, "absent"), json!({})));
        assert!(found.iter().all(|event| event["type"] != "searched") && eof["error"].is_string());
    }
}

#[test]
fn a_bomb_is_unpacked_only_up_to_the_limit() {
    let desk = Computer::up();
    desk.write("bomb.gz", gzip(&vec![b'a'; MIB]).repeat(2000));
    let end = whole(&mut desk.wire(), unpacked(read("bomb.gz"), json!({"offset": -3})));
    assert_eq!((&end.file["size"], &end.bytes[..]), (&json!(256 * MIB), &b"aaa"[..]));
    assert!(end.eof["error"].as_str().unwrap().contains("only the first 256 MiB"));
}
