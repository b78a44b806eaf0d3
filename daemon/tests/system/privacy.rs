//! What the relay's operator can see: every byte of both legs, with TLS out of the way.

use std::{
    io::{Read, Write},
    net::{Shutdown, SocketAddr, TcpListener, TcpStream},
    sync::{Arc, Mutex},
    thread,
};

use futures_util::{SinkExt, StreamExt};
use serde_json::json;
use transom_net::dial::open_channel;
use transom_pairing::PairingLink;
use transom_spec::record::{Deflater, Message, Reassembler};

use crate::harness::*;

const TYPED: &str = "the words that were typed";
const TEXT: &str = "A line of the file that was read.\n";
const CANARY: &str = "sent without Noise, to show that the search works";

/// Each direction of each connection.
type Capture = Arc<Mutex<Vec<Vec<u8>>>>;

fn tap(relay: SocketAddr) -> (SocketAddr, Capture) {
    let (listener, capture) = (TcpListener::bind("127.0.0.1:0").unwrap(), Capture::default());
    let (address, shared) = (listener.local_addr().unwrap(), capture.clone());
    thread::spawn(move || {
        for near in listener.incoming().flatten() {
            let Ok(far) = TcpStream::connect(relay) else { return };
            for (from, to) in [(&near, &far), (&far, &near)] {
                let (from, to, capture) = (from.try_clone(), to.try_clone(), shared.clone());
                thread::spawn(move || copy(from.unwrap(), to.unwrap(), &capture));
            }
        }
    });
    (address, capture)
}

fn copy(mut from: TcpStream, mut to: TcpStream, capture: &Capture) {
    let index = {
        let mut streams = capture.lock().unwrap();
        streams.push(Vec::new());
        streams.len() - 1
    };
    let mut buffer = [0; 16 << 10];
    while let Ok(count @ 1..) = from.read(&mut buffer) {
        capture.lock().unwrap()[index].extend(&buffer[..count]);
        let _ = to.write_all(&buffer[..count]);
    }
    let _ = to.shutdown(Shutdown::Write);
}

/// The payloads of a WebSocket, unmasked.
fn messages(stream: &[u8]) -> Vec<Vec<u8>> {
    fn next(rest: &mut &[u8]) -> Option<Vec<u8>> {
        let number = |bytes: &[u8]| bytes.iter().fold(0, |sum, byte| sum << 8 | usize::from(*byte));
        let second = rest.split_off(..2)?[1];
        let length = match second & 0x7f {
            126 => number(rest.split_off(..2)?),
            127 => number(rest.split_off(..8)?),
            length => length.into(),
        };
        let mask = if second & 0x80 == 0 { &[0] } else { rest.split_off(..4)? };
        Some(
            rest.split_off(..length)?.iter().zip(mask.iter().cycle()).map(|(a, b)| a ^ b).collect(),
        )
    }
    let head = stream.windows(4).position(|it| it == b"\r\n\r\n");
    let mut rest = head.map_or(&[][..], |at| &stream[at + 4..]);
    std::iter::from_fn(|| next(&mut rest)).collect()
}

/// The streams as they are, unmasked, and with each message inflated as if it were a bare record.
fn readings(capture: &Capture) -> Vec<Vec<u8>> {
    let mut readings = Vec::new();
    for stream in capture.lock().unwrap().iter() {
        let messages = messages(stream);
        readings.extend([stream.clone(), messages.concat()]);
        for message in messages {
            if let Ok(Some(Message::Json(plain) | Message::Binary(plain))) =
                Reassembler::default().push(message.into())
            {
                readings.push(plain.into());
            }
        }
    }
    readings
}

fn holds(haystack: &[u8], needle: &[u8]) -> bool {
    haystack.windows(needle.len()).any(|window| window[0] == needle[0] && window == needle)
}

fn deflated(bytes: &[u8]) -> Vec<u8> {
    Deflater::new(6).pack(Message::Binary(bytes.to_vec().into())).records().next().unwrap()
}

#[test]
fn nothing_that_passes_through_the_relay_can_be_read() {
    let relay = Relay::plain();
    let (address, capture) = tap(relay.tcp);
    let (mut desk, phone) = (Computer::new(), Computer::new());
    // Over a WebSocket the uplink passes the tap too. QUIC carries the same frames.
    desk.environment.push(("TRANSOM_TRANSPORT", "ws".into()));
    desk.run(&["join", &relay.invite_at(&format!("http://{address}"))]);
    desk.run(&["up"]);
    let url = desk.pairing_link();
    phone.run(&["connect", &url, "--as", "desk"]);

    let mut wire = phone.wire_to_desk();
    let session = wire.spawn("cat");
    wire.input(&session, format!("{TYPED}\r"));
    wire.output_until(&session, TYPED);
    wire.request(json!({"type": "submit", "id": session["id"], "submitId": "1", "text": TYPED}));

    // Deflate would leave the text in this file as it is, so it is not what hides it.
    let mut noise: Vec<u8> = (0..4096).flat_map(|_| transom_pairing::random::<32>()).collect();
    noise[1000..][..TEXT.len()].copy_from_slice(TEXT.as_bytes());
    assert!(holds(&deflated(&noise[..32 << 10]), TEXT.as_bytes()));
    for content in [&noise, TEXT.repeat(1000).as_bytes()] {
        desk.write("a-private-name", content);
        let read = phone.command(&["-m", "desk", "cat", "~/a-private-name"]).output().unwrap();
        assert!(read.stdout == content);
    }

    let link: PairingLink = url.parse().unwrap();
    let canary = deflated(CANARY.repeat(9).as_bytes());
    assert!(!holds(&canary, CANARY.as_bytes()));
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let (mut sink, stream) = open_channel(&link.origin, link.machine.id, None).await.unwrap();
        sink.send(canary.into()).await.unwrap();
        stream.count().await;
    });

    let readings = readings(&capture);
    let shows = |needle: &[u8]| readings.iter().any(|reading| holds(reading, needle));
    assert!(shows(CANARY.as_bytes()) && shows(b"POST /api/pair/") && shows(b"GET /uplink"));
    let carriers = capture.lock().unwrap().iter().filter(|it| it.len() > noise.len()).count();
    assert_eq!(carriers, 2, "the file passed the tap into the relay, and out of it");

    let (secret, fragment) = (link.secret.expose(), &url[url.len() - 30..]);
    for private in [TYPED, TEXT.trim(), "a-private-name", fragment, &hex::encode(secret)] {
        assert!(!shows(private.as_bytes()), "the relay saw {private:?}");
    }
    assert!(!shows(secret) && !shows(&noise[70_000..70_016]));
}
