//! A channel on the daemon's Unix socket that does nothing by itself, not even acknowledge.

use std::{
    io::{ErrorKind, Read, Write},
    os::unix::net::UnixStream,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use transom_spec::{
    record::{Message, Packed, Reassembler},
    wire::Frame,
};

use super::{Computer, DEADLINE};

pub struct Raw {
    socket: UnixStream,
    reassembler: Reassembler,
    /// Payload bytes so far.
    pub received: u64,
    /// The flags of each record so far.
    pub flags: Vec<u8>,
}

impl Raw {
    /// Nothing has been said on it.
    pub fn connect(computer: &Computer) -> Self {
        let socket = UnixStream::connect(computer.state().join("run/daemon.sock")).unwrap();
        socket.set_read_timeout(Some(DEADLINE)).unwrap();
        let mut reassembler = Reassembler::default();
        reassembler.accept_zstd();
        Self { socket, reassembler, received: 0, flags: Vec::new() }
    }

    /// After `hello` and `welcome`, with no capabilities.
    pub fn open(computer: &Computer) -> Self {
        let mut raw = Self::connect(computer);
        raw.send(json!({"type": "hello", "version": 1}));
        assert_eq!(raw.next().unwrap()["type"], "welcome");
        raw
    }

    pub fn send(&mut self, message: Value) {
        for record in Packed::from(Message::Json(message.to_string().into())).records() {
            self.send_record(&record);
        }
    }

    /// Errors are left for `next` to show: the daemon may have closed the channel by now.
    pub fn send_record(&mut self, record: &[u8]) {
        let _ = self.socket.write_all(&[&(record.len() as u32).to_be_bytes(), record].concat());
    }

    pub fn acknowledge(&mut self) {
        self.send(json!({"type": "ack", "bytes": self.received}));
    }

    /// A message as `transom wire` would print it, or `None` once the channel has closed.
    #[track_caller]
    pub fn next(&mut self) -> Option<Value> {
        loop {
            let mut length = [0; 4];
            match self.socket.read_exact(&mut length).map_err(|error| error.kind()) {
                Err(ErrorKind::UnexpectedEof | ErrorKind::ConnectionReset) => return None,
                result => result.unwrap(),
            }
            let mut record = vec![0; u32::from_be_bytes(length) as usize];
            self.socket.read_exact(&mut record).unwrap();
            self.flags.extend(record.first());
            match self.reassembler.push(record.into()).unwrap() {
                Some(Message::Json(json)) => return Some(serde_json::from_slice(&json).unwrap()),
                Some(Message::Binary(bytes)) => {
                    let frame = Frame::decode_from_daemon(bytes).unwrap();
                    self.received += frame.payload.len() as u64;
                    let data = BASE64_STANDARD.encode(&frame.payload);
                    return Some(
                        json!({"frame": frame.kind as u8, "ref": frame.r#ref, "data": data}),
                    );
                }
                None => {}
            }
        }
    }

    /// The next message of a type. What comes before it is dropped.
    #[track_caller]
    pub fn expect(&mut self, kind: &str) -> Value {
        std::iter::from_fn(|| self.next()).find(|message| message["type"] == kind).expect(kind)
    }
}
