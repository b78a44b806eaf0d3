//! Several viewers of one session: resuming, snapshots, size, queries, and falling behind.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Computer, Raw, Terminal, Wire, eventually};

/// The numbers that stand alone on a line.
fn numbers(output: &str) -> Vec<u32> {
    output.split(['\r', '\n']).filter_map(|line| line.parse().ok()).collect()
}

fn snapshot(wire: &mut Wire, attached: &Value) -> (String, Value) {
    assert_eq!(wire.next_under(attached)["type"], "snapshotBegin");
    let mut bytes = Vec::new();
    loop {
        match wire.next_under(attached) {
            end if end["type"] == "snapshotEnd" => return (String::from_utf8(bytes).unwrap(), end),
            frame => bytes.extend(Wire::payload(&frame)),
        }
    }
}

#[test]
fn a_viewer_resumes_from_its_offset_or_gets_a_snapshot() {
    let desk = Computer::up();
    let mut wire = desk.wire();
    let first =
        wire.spawn("stty -echo; echo one; read x; echo two; read x; seq 200000; echo end; read x");
    let seen = wire.output_until(&first, "one\r\n").len();
    wire.input(&first, "\r");
    wire.output_until(&first, "two\r\n");

    let attach =
        |last_seq: Value| json!({"type": "attach", "id": first["id"], "lastSeq": last_seq});
    let resumed = wire.request(attach(json!(seen)));
    assert_eq!((&resumed["seq"], &resumed["snapshot"]), (&json!(seen), &json!(false)));
    assert!(resumed["ref"].as_u64() > first["ref"].as_u64());
    assert_eq!(wire.output_until(&resumed, "\n"), "two\r\n");
    wire.send(json!({"type": "detach", "ref": resumed["ref"]}));

    wire.input(&first, "\r");
    wire.output_until(&first, "end");
    for last_seq in [Value::Null, json!(seen), json!(u64::MAX)] {
        let late = wire.request(attach(last_seq));
        assert_eq!(late["snapshot"], true);
        let (bytes, end) = snapshot(&mut wire, &late);
        assert!(bytes.contains("190100") && bytes.contains("end") && !bytes.contains("180000"));
        assert!(end["seq"].as_u64() >= late["head"].as_u64());
    }
}

#[test]
fn the_viewer_that_was_active_last_sets_the_size() {
    let desk = Computer::up();
    let id = desk.start("cat");
    let (mut monitor, mut phone) = (desk.wire(), desk.wire());
    let wide = monitor.request(json!({"type": "attach", "id": id, "cols": 120, "rows": 40}));
    let narrow = phone.request(json!({"type": "attach", "id": id, "cols": 44, "rows": 30}));
    let next_size = |wire: &mut Wire| {
        wire.wait_for(|it| it["type"] == "size" || it["type"] == "snapshotBegin")["cols"].clone()
    };
    while next_size(&mut monitor) != 44 {}

    monitor.input(&wide, "x");
    assert_eq!(next_size(&mut monitor), 120);
    phone.send(json!({"type": "resize", "ref": narrow["ref"], "cols": 50, "rows": 30}));
    assert_eq!(next_size(&mut monitor), 50);
    monitor.input(&wide, "\x1b[O");
    phone.output_until(&narrow, "^[[O");
    let onlooker = monitor.request(json!({"type": "attach", "id": id}));
    assert_eq!(onlooker["cols"], 50);
    snapshot(&mut monitor, &onlooker);
    drop(phone);
    assert_eq!(next_size(&mut monitor), 120);
}

#[test]
fn a_query_gets_exactly_one_answer_with_no_viewer_one_or_three() {
    let desk = Computer::up();
    for viewers in [0, 1, 3] {
        let script = format!(
            r"stty raw -echo; mkfifo go{viewers}; printf ready; read x <go{viewers}
              printf '\033[5;7H\033[6nasked'; cat >answers{viewers}"
        );
        let id = desk.start(&script);
        let terminals: Vec<_> =
            (0..viewers).map(|_| Terminal::start(desk.command(&["attach", &id]), 80, 24)).collect();
        terminals.iter().for_each(|terminal| drop(terminal.wait_for("ready")));
        eventually("the program", || desk.run(&["peek", &id]).contains("ready").then_some(()));
        fs::write(desk.home().join(format!("go{viewers}")), "\n").unwrap();
        eventually("the query", || desk.run(&["peek", &id]).contains("asked").then_some(()));

        // A terminal's own answer would come ahead of what is typed on it afterwards.
        for mut terminal in terminals {
            terminal.wait_for("asked");
            terminal.type_in(".\x1cd");
            terminal.exit_code();
        }
        let expected = format!("\x1b[5;7R{}", ".".repeat(viewers));
        let answers = || fs::read_to_string(desk.home().join(format!("answers{viewers}"))).ok();
        assert_eq!(
            eventually("the keys", || answers().filter(|it| it.len() >= expected.len())),
            expected
        );
    }
}

#[test]
fn a_viewer_that_stops_reading_slows_nobody_and_is_made_whole_when_it_returns() {
    let desk = Computer::up();
    let mut reader = desk.wire();
    // On macOS, `seq` prints a million as 1e+06.
    let attached = reader.spawn("read x; seq 999999; echo finished; read x");
    let mut sleeper = Raw::open(&desk);
    sleeper.send(json!({"type": "attach", "id": attached["id"], "lastSeq": 0}));
    sleeper.expect("attached");
    reader.input(&attached, "\r");
    reader.output_until(&attached, "finished");

    let (mut latest, mut is_whole) = (Vec::new(), false);
    loop {
        let message = sleeper.next().unwrap();
        sleeper.acknowledge();
        match message["type"].as_str() {
            Some("snapshotBegin") => (latest, is_whole) = (Vec::new(), message["omitted"] == 0),
            Some("snapshotEnd") if is_whole => break,
            _ => latest.extend(Wire::payload(&message)),
        }
    }
    let history = numbers(&String::from_utf8(latest).unwrap());
    assert!(history.ends_with(&(990_000..=999_999).collect::<Vec<_>>()));
    assert!(sleeper.received < 1_000_000, "{} bytes were sent to it", sleeper.received);
}

#[test]
fn a_burst_that_a_viewer_keeps_up_with_arrives_byte_for_byte_before_the_exit() {
    let desk = Computer::up();
    let mut wire = desk.wire();
    let attached = wire.spawn("seq 60000");
    let (output, exit) = wire.collect(&attached);
    assert_eq!(exit["code"], 0);
    assert!(output == (1..=60_000).map(|n| format!("{n}\r\n")).collect::<String>().as_bytes());
}
