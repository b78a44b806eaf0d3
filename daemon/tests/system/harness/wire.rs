//! A `transom wire` process.

use std::{
    collections::VecDeque,
    io::{BufRead, BufReader, Write},
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
    time::Instant,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use super::DEADLINE;

/// It acknowledges only as fast as the test takes its lines.
pub struct Wire {
    process: Child,
    lines: Receiver<Value>,
    /// What `request` and `wait_for` passed over.
    set_aside: VecDeque<Value>,
    last_request: u64,
}

impl Wire {
    pub fn start(mut command: Command) -> Self {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let stdout = BufReader::new(process.stdout.take().unwrap());
        let (sender, lines) = mpsc::sync_channel(0);
        thread::spawn(move || {
            let mut lines = stdout.lines().map_while(Result::ok);
            lines.try_for_each(|line| sender.send(serde_json::from_str(&line).unwrap()))
        });
        Self { process, lines, set_aside: VecDeque::new(), last_request: 0 }
    }

    pub fn send(&mut self, message: Value) {
        self.process.stdin.as_ref().unwrap().write_all(format!("{message}\n").as_bytes()).unwrap();
    }

    /// Gives the answer, and keeps whatever else arrives for later.
    #[track_caller]
    pub fn request(&mut self, mut message: Value) -> Value {
        self.last_request += 1;
        let id = json!(self.last_request);
        message["reqId"] = id.clone();
        self.send(message);
        self.wait_for(|answer| answer["reqId"] == id)
    }

    /// The first line that matches. Others are kept for later.
    #[track_caller]
    pub fn wait_for(&mut self, matches: impl Fn(&Value) -> bool) -> Value {
        if let Some(position) = self.set_aside.iter().position(&matches) {
            return self.set_aside.remove(position).unwrap();
        }
        let deadline = Instant::now() + DEADLINE;
        loop {
            match self.lines.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok(line) if matches(&line) => return line,
                Ok(line) => self.set_aside.push_back(line),
                Err(error) => {
                    panic!("{error}, after {:.500}", json!(self.set_aside.back()).to_string())
                }
            }
        }
    }

    /// Starts a shell script, and gives `attached`.
    #[track_caller]
    pub fn spawn(&mut self, script: &str) -> Value {
        let attached = self.request(json!({"type": "spawn", "cmd": ["sh", "-c", script]}));
        assert_eq!(attached["type"], "attached", "{attached}");
        attached
    }

    pub fn input(&mut self, attached: &Value, input: impl AsRef<[u8]>) {
        self.send(
            json!({"frame": 1, "ref": attached["ref"], "data": BASE64_STANDARD.encode(input)}),
        );
    }

    /// The next line under the ref that `opened` names.
    #[track_caller]
    pub fn next_under(&mut self, opened: &Value) -> Value {
        self.wait_for(|line| line["ref"] == opened["ref"])
    }

    /// An attachment's output, snapshots included, up to the frame that completes `text`.
    #[track_caller]
    pub fn output_until(&mut self, attached: &Value, text: &str) -> String {
        let mut output = Vec::new();
        loop {
            let line = self.next_under(attached);
            assert_ne!(
                line["type"],
                "exit",
                "no {text:?} in {:?}",
                String::from_utf8_lossy(&output)
            );
            let searched = output.len().saturating_sub(text.len());
            output.extend(Self::payload(&line));
            if String::from_utf8_lossy(&output[searched..]).contains(text) {
                return String::from_utf8_lossy(&output).into_owned();
            }
        }
    }

    /// All payloads under a ref, and the `exit` or `eof` that ends it.
    #[track_caller]
    pub fn collect(&mut self, opened: &Value) -> (Vec<u8>, Value) {
        let mut bytes = Vec::new();
        loop {
            let line = self.next_under(opened);
            if line["type"] == "exit" || line["type"] == "eof" {
                return (bytes, line);
            }
            bytes.extend(Self::payload(&line));
        }
    }

    /// A frame's bytes; none for a control message.
    pub fn payload(line: &Value) -> Vec<u8> {
        BASE64_STANDARD.decode(line["data"].as_str().unwrap_or_default()).unwrap()
    }

    /// Waits for the channel to close, and gives the lines that were not yet taken.
    #[track_caller]
    pub fn until_closed(mut self) -> Vec<Value> {
        loop {
            match self.lines.recv_timeout(DEADLINE) {
                Ok(line) => self.set_aside.push_back(line),
                Err(RecvTimeoutError::Disconnected) => return self.set_aside.drain(..).collect(),
                Err(RecvTimeoutError::Timeout) => panic!("the channel stayed open"),
            }
        }
    }
}

impl Drop for Wire {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
