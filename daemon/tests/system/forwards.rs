//! Forwards to loopback ports, on the wire and through `transom forward`.

use std::{
    io::{BufRead, BufReader, ErrorKind, Read, Write},
    net::{Shutdown, TcpListener, TcpStream},
    process::Stdio,
    thread,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use crate::harness::{Computer, DEADLINE, Server, Wire, eventually, paired};

/// A server on a free port of `host`, which gives each connection to `serve` in a thread.
fn server(host: &str, serve: fn(TcpStream)) -> u16 {
    let listener = TcpListener::bind((host, 0)).unwrap();
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || {
        listener.incoming().flatten().for_each(|socket| drop(thread::spawn(move || serve(socket))));
    });
    port
}

fn echo(socket: TcpStream) {
    let _ = std::io::copy(&mut &socket, &mut &socket);
}

fn endless(mut socket: TcpStream) {
    while socket.write_all(&[b'x'; 8192]).is_ok() {}
}

/// A port that refuses connections for as long as the socket is kept, since it never listens.
fn closed_port() -> (socket2::Socket, u16) {
    let socket = socket2::Socket::new(socket2::Domain::IPV4, socket2::Type::STREAM, None).unwrap();
    socket.bind(&std::net::SocketAddr::from(([127, 0, 0, 1], 0)).into()).unwrap();
    let port = socket.local_addr().unwrap().as_socket().unwrap().port();
    (socket, port)
}

fn open(wire: &mut Wire, port: u16, credit: u64) -> Value {
    wire.request(json!({"type": "openForward", "port": port, "credit": credit}))
}

/// A running `transom forward`, and the local port for each of `remote`.
fn forward<const N: usize>(phone: &Computer, remote: [u16; N]) -> (Server, [u16; N]) {
    let mut command = phone.command(&["-m", "desk", "forward"]);
    command.args(remote.map(|port| format!("0:{port}")));
    let mut running = Server::start(command.stdout(Stdio::piped()).stderr(Stdio::piped()));
    let mut lines = BufReader::new(running.0.stdout.take().unwrap()).lines();
    let port_in = |line: String| line.split([':', ' ']).nth(1).unwrap().parse().unwrap();
    let local = remote.map(|_| port_in(lines.next().unwrap().unwrap()));
    (running, local)
}

fn connect(port: u16) -> TcpStream {
    let socket = TcpStream::connect(("127.0.0.1", port)).unwrap();
    socket.set_read_timeout(Some(DEADLINE)).unwrap();
    socket
}

/// Sends `bytes` and the end of the data, and gives all that comes back.
fn exchange(port: u16, bytes: &[u8]) -> std::io::Result<Vec<u8>> {
    let (socket, mut answer) = (connect(port), Vec::new());
    thread::scope(|scope| {
        scope.spawn(|| (&socket).write_all(bytes).and_then(|()| socket.shutdown(Shutdown::Write)));
        (&socket).read_to_end(&mut answer)
    })?;
    Ok(answer)
}

/// A connection that has echoed a byte, and so is known to be open at both ends.
fn established(port: u16) -> TcpStream {
    let mut socket = connect(port);
    socket.write_all(b"a").and_then(|()| socket.read_exact(&mut [0])).unwrap();
    socket
}

fn assert_reset(mut socket: TcpStream) {
    assert_eq!(socket.read(&mut [0]).map_err(|it| it.kind()), Err(ErrorKind::ConnectionReset));
}

#[test]
fn bytes_cross_both_ways_while_other_forwards_stall_at_either_end() {
    let (_relay, _desk, phone) = paired();
    let host = if TcpListener::bind("[::1]:0").is_ok() { "::1" } else { "127.0.0.1" };
    let never_reads = |_socket| loop {
        thread::park();
    };
    let remote = [server(host, echo), server("127.0.0.1", endless), server(host, never_reads)];
    let (_running, [echoing, flooding, deaf]) = forward(&phone, remote);
    let mut unread = connect(flooding);
    unread.read_exact(&mut [0]).unwrap();
    let unheard = connect(deaf);
    thread::spawn(move || endless(unheard));

    let content = Vec::from_iter((0..750_000_u32).flat_map(u32::to_be_bytes));
    assert!(exchange(echoing, &content).unwrap() == content);
    unread.read_exact(&mut vec![0; 2 << 20]).unwrap();
}

#[test]
fn more_connections_than_a_channel_may_have_wait_their_turn() {
    let (_relay, _desk, phone) = paired();
    let (_running, [port]) = forward(&phone, [server("127.0.0.1", echo)]);
    let held = Vec::from_iter((0..128).map(|_| established(port)));
    let late = thread::spawn(move || exchange(port, b"late").unwrap());
    drop(held);
    assert_eq!(late.join().unwrap(), b"late");
}

#[test]
fn the_first_bytes_go_with_the_request_and_the_answer_keeps_to_its_credit() {
    let desk = Computer::up();
    let (mut wire, port) = (desk.wire(), server("127.0.0.1", echo));
    let data = BASE64_STANDARD.encode("0123456789");
    let opened =
        wire.request(json!({"type": "openForward", "port": port, "data": data, "credit": 4}));
    assert_eq!(Wire::payload(&wire.next_under(&opened)), b"0123");
    wire.send(json!({"frame": 3, "ref": opened["ref"], "data": BASE64_STANDARD.encode("ab")}));
    wire.send(json!({"type": "forwardEnd", "ref": opened["ref"]}));
    wire.send(json!({"type": "forwardCredit", "ref": opened["ref"], "credit": 100}));
    let (rest, eof) = wire.collect(&opened);
    assert_eq!(rest, b"456789ab");
    assert_eq!((&eof["bytes"], &eof["error"]), (&json!(12), &Value::Null));
}

#[test]
fn bad_requests_are_refused_with_their_cause() {
    let desk = Computer::up();
    let (mut wire, port, (_held, closed)) = (desk.wire(), server("127.0.0.1", echo), closed_port());
    let too_long = BASE64_STANDARD.encode([0; (64 << 10) + 1]);
    for (mut request, code) in [
        (json!({"port": closed}), "not_found"),
        (json!({"port": port, "address": "::1"}), "not_found"),
        // On Linux this address would reach the test's own server.
        (json!({"port": port, "address": "0.0.0.0"}), "denied"),
        (json!({"port": port, "address": "localhost"}), "bad_message"),
        (json!({"port": 0}), "bad_message"),
        (json!({"port": 65536}), "bad_message"),
        (json!({"port": port, "data": "?"}), "bad_message"),
        (json!({"port": port, "data": too_long}), "too_large"),
    ] {
        (request["type"], request["credit"]) = (json!("openForward"), json!(1));
        assert_eq!(wire.request(request.clone())["code"], code, "{:.80}", request.to_string());
    }
    let opened = Vec::from_iter((0..128).map(|_| open(&mut wire, port, 0)));
    assert_eq!(open(&mut wire, port, 0)["code"], "busy");
    wire.send(json!({"type": "cancel", "ref": opened[0]["ref"]}));
    assert_eq!(open(&mut wire, port, 0)["type"], "forwarding");

    let beyond = vec![0; opened[1]["credit"].as_u64().unwrap() as usize + 1];
    wire.send(json!({"frame": 3, "ref": opened[1]["ref"], "data": BASE64_STANDARD.encode(beyond)}));
    assert!(json!(wire.until_closed()).to_string().contains("beyond a forward's credit"));
}

#[test]
fn the_setting_ends_open_forwards_and_refuses_new_ones() {
    let desk = Computer::up();
    let (mut wire, port) = (desk.wire(), server("127.0.0.1", echo));
    let opened = open(&mut wire, port, 100);
    desk.run(&["config", "set", "forwarding", "off"]);
    assert!(wire.collect(&opened).1["error"].to_string().contains("Forwarding is off"));
    assert_eq!(open(&mut wire, port, 100)["code"], "denied");
    assert_eq!(wire.request(json!({"type": "listPorts"}))["code"], "denied");
    desk.run(&["down"]);
    desk.run(&["up"]);
    assert_eq!(open(&mut desk.wire(), port, 100)["code"], "denied");
    desk.run(&["config", "unset", "forwarding"]);
    assert_eq!(open(&mut desk.wire(), port, 100)["type"], "forwarding");
}

#[test]
fn the_command_outlasts_a_closed_port_and_a_restart_but_not_its_revocation() {
    let (_relay, desk, phone) = paired();
    let (_held, closed) = closed_port();
    let (mut running, [port, dead]) = forward(&phone, [server("127.0.0.1", echo), closed]);
    assert_reset(connect(dead));

    let cut = established(port);
    desk.run(&["down"]);
    assert_reset(cut);
    desk.run(&["up"]);
    let revoked = established(port);

    desk.run(&["revoke", desk.json(&["devices"])[0]["id"].as_str().unwrap()]);
    assert_reset(revoked);
    let said = std::io::read_to_string(running.0.stderr.take().unwrap()).unwrap();
    for words in [&format!("Nothing listens on port {closed}"), "connected again", "revoked"] {
        assert!(said.contains(words), "{said}");
    }
    assert!(!running.0.wait().unwrap().success());
}

#[test]
fn the_command_names_a_port_that_is_taken_and_a_missing_machine() {
    let (_relay, desk, phone) = paired();
    let taken = server("127.0.0.1", echo).to_string();
    assert!(phone.fail(&["-m", "desk", "forward", &taken]).contains(&format!("on port {taken}")));
    assert!(desk.fail(&["forward", "0:80"]).contains("-m NAME"));
}

#[test]
fn a_session_s_ports_are_told_from_others() {
    let desk = Computer::up();
    let other = server("127.0.0.1", echo);
    let listen = "require('net').createServer().listen(0, '127.0.0.1', function () { \
        require('fs').writeFileSync('port', String(this.address().port)) })";
    desk.write("serve.js", listen);
    let id = desk.start("cd; node ./serve.js; true");
    let own: u16 = eventually("the server's port", || {
        std::fs::read_to_string(desk.home().join("port")).ok()?.parse().ok()
    });
    let answer = desk.wire().request(json!({"type": "listPorts", "id": id}));
    let find = |port: u16| answer["ports"].as_array().unwrap().iter().find(|it| it["port"] == port);
    assert_eq!(find(own), Some(&json!({"port": own, "program": "serve.js", "inSession": true})));
    assert_eq!(find(other).unwrap()["inSession"], false);
    let relay = desk.json(&["status"])["relay"].as_str().unwrap().to_owned();
    assert_eq!(find(relay.rsplit(':').next().unwrap().parse().unwrap()), None);
}
