//! A session that prints numbered lines for ever, and a device that watches it through any fault.

use std::{
    fs,
    io::{BufRead, BufReader},
    path::PathBuf,
    process::Stdio,
    sync::mpsc::{self, Receiver},
    thread,
    time::{Duration, Instant},
};

use super::{Computer, DEADLINE, Server};

const SCRIPT: &str =
    "n=0; while :; do n=$((n + 1)); echo line $n; echo >> ~/count; sleep 0.1; done";

pub struct Counting {
    pub viewer: Server,
    lines: Receiver<String>,
    /// Has a byte for each line that the session has printed.
    count: PathBuf,
    seen: u64,
}

impl Counting {
    pub fn start(desk: &Computer, phone: &Computer) -> Self {
        let count = desk.write("count", "");
        let mut command = phone.command(&["-m", "desk", "run", "--", "sh", "-c", SCRIPT]);
        let mut viewer = Server::start(command.stdin(Stdio::piped()).stdout(Stdio::piped()));
        let output = BufReader::new(viewer.0.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
        });
        let mut counting = Self { viewer, lines, count, seen: 0 };
        counting.catch_up();
        counting
    }

    /// Waits for a line that has not been printed yet. Every line must come once, and in order.
    #[track_caller]
    pub fn catch_up(&mut self) -> Duration {
        let (started, wanted) = (Instant::now(), self.printed() + 2);
        while self.seen < wanted {
            let line = self.lines.recv_timeout(DEADLINE).expect("the viewer shows no more");
            // The first line follows whatever sets up the screen.
            let line =
                if self.seen == 0 { line.find("line").map_or("", |at| &line[at..]) } else { &line };
            self.seen += 1;
            assert_eq!(line, format!("line {}", self.seen));
        }
        started.elapsed()
    }

    pub fn printed(&self) -> u64 {
        fs::metadata(&self.count).unwrap().len()
    }
}
