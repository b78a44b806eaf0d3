use crate::harness::*;
#[test]
fn smoke() {
    let (_relay, desk, phone) = paired();
    let mut wire = phone.wire_to_desk();
    let a = wire.spawn("echo hi; read x; echo got $x; exit 3");
    wire.output_until(&a, "hi");
    wire.input(&a, "yo\r");
    let (out, exit) = wire.collect(&a);
    assert!(String::from_utf8_lossy(&out).contains("got yo"));
    assert_eq!(exit["code"], 3);
    let mut t =
        Terminal::start(desk.command(&["run", "--", "sh", "-c", "echo a; read x; exit 4"]), 80, 24);
    t.wait_for("a");
    t.type_in("\r");
    assert_eq!(t.exit_code(), Some(4));
}
