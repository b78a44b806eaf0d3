//! Makes a running session's holder answer as one of version 1 does.

use std::{
    fs,
    io::{self, Read, Write},
    net::Shutdown,
    os::unix::net::{UnixListener, UnixStream},
    path::Path,
    thread,
};

use serde_json::Value;

use super::Computer;

const LATER_REQUESTS: [&str; 8] =
    ["history", "inspect", "press", "discard", "look", "answer", "agent", "evidence"];

impl Computer {
    /// Stands between the daemon and the session's holder, and knows none of the later requests.
    pub fn make_holder_old(&self, id: &str) {
        let socket = self.state().join(format!("run/{id}.sock"));
        let real = socket.with_extension("real");
        fs::rename(&socket, &real).unwrap();
        let listener = UnixListener::bind(socket).unwrap();
        thread::spawn(move || {
            for daemon in listener.incoming().flatten() {
                let real = real.clone();
                thread::spawn(move || forward(daemon, &real));
            }
        });
    }
}

fn forward(mut daemon: UnixStream, real: &Path) -> io::Result<()> {
    let mut lengths = [0; 8];
    daemon.read_exact(&mut lengths)?;
    let mut json = vec![0; u32::from_be_bytes(lengths[4..].try_into().unwrap()) as usize];
    daemon.read_exact(&mut json)?;
    let request: Value = serde_json::from_slice(&json)?;
    if LATER_REQUESTS.iter().any(|later| request["type"] == *later) {
        return daemon.write_all(b"\0\0\0\x16\0\0\0\x12{\"type\":\"unknown\"}");
    }
    let mut holder = UnixStream::connect(real)?;
    holder.write_all(&[&lengths[..], &json].concat())?;
    let copy = |mut from: &UnixStream, mut to: &UnixStream| {
        let _ = io::copy(&mut from, &mut to);
        to.shutdown(Shutdown::Write)
    };
    thread::scope(|scope| {
        scope.spawn(|| copy(&daemon, &holder));
        copy(&holder, &daemon)
    })
}
