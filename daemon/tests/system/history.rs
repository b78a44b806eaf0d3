//! Reading and searching a session's history over the wire.

use serde_json::{Value, json};

use crate::harness::{Computer, Wire, eventually};

const WIDE_LINES: &str = "seq -f '%0150g' 9000; echo the end; read x";

fn text_of(wire: &mut Wire, id: &Value) -> String {
    let opened = wire.request(json!({"type": "readHistoryText", "id": id}));
    String::from_utf8(wire.collect(&opened).0).unwrap()
}

#[test]
fn a_look_from_a_phone_loses_no_line_and_all_can_be_read_and_found_also_after_the_exit() {
    let desk = Computer::up();
    let mut wire = desk.wire();
    let spawn = json!({"type": "spawn", "cmd": ["sh", "-c", WIDE_LINES], "cols": 160, "rows": 50});
    let attached = wire.request(spawn);
    let id = attached["id"].clone();
    wire.output_until(&attached, "the end");
    let mut phone = desk.wire();
    phone.request(json!({"type": "attach", "id": id, "cols": 45, "rows": 30, "history": 0}));
    drop(phone);

    let lines: String = (1..=9000).map(|n| format!("{n:0150}\n")).collect();
    for has_exited in [false, true] {
        if has_exited {
            wire.input(&attached, "\r");
            wire.collect(&attached);
            let socket = desk.state().join(format!("run/{}.sock", id.as_str().unwrap()));
            eventually("the holder's end", || (!socket.exists()).then_some(()));
        }
        assert!(text_of(&mut wire, &id) == format!("{lines}the end\n"));
        let found = wire.request(json!({"type": "searchHistory", "id": id, "query": "004321"}));
        assert_eq!(found["matches"], json!([{"line": 4320, "column": 144, "width": 6}]));

        let at = &found["matches"][0];
        let page = json!({"type": "readHistory", "id": id, "cols": 100, "at": at, "before": 1, "after": 2});
        let page = wire.request(page);
        let shape =
            json!([page["start"], page["rows"], page["row"], page["hasOlder"], page["hasNewer"]]);
        assert_eq!(shape, json!([{"line": 4320, "column": 0}, 4, 1, true, true]));
        assert_eq!(wire.collect(&page).0, format!("{:0150}\r\n{:0150}", 4321, 4322).as_bytes());
    }
}

#[test]
fn a_bad_request_or_an_older_holder_is_refused_with_the_cause() {
    let desk = Computer::up();
    let (id, mut wire) = (desk.start("exec cat"), desk.wire());
    let search = |query: &str| json!({"type": "searchHistory", "id": id, "query": query});
    for (request, code) in [
        (search(""), "bad_message"),
        (search(&"x".repeat(1025)), "bad_message"),
        (
            json!({"type": "readHistory", "id": id, "cols": 0, "before": 1, "after": 1}),
            "bad_message",
        ),
        (json!({"type": "readHistoryText", "id": "000000000000"}), "not_found"),
        (json!({"type": "describeTerminal", "background": "white"}), "bad_message"),
    ] {
        assert_eq!(wire.request(request.clone())["code"], code, "{request}");
    }
    assert_eq!(wire.request(search(&"(".repeat(1024)))["total"], 0);
    desk.make_holder_old(&id);
    assert_eq!(wire.request(search("x"))["code"], "unsupported");
}
