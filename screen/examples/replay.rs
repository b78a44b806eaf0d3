//! Runs streams through the emulator for the tests in `web/tests/snapshots`.
//!
//! Reads a JSON array of jobs on stdin. For each job it prints one line of JSON: an array with the
//! output of each step and a snapshot taken after it. Bytes are in base64.
#![allow(clippy::print_stdout, reason = "a tool for developers")]

use std::io;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::json;
use transom_screen::{Effects, Screen};
use transom_spec::{Size, limits};

#[derive(Deserialize)]
struct Job {
    size: Size,
    /// Lines of history in each snapshot.
    history: usize,
    steps: Vec<Step>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Step {
    Feed(String),
    Resize(Size),
}

fn main() -> Result<()> {
    for job in serde_json::from_reader::<_, Vec<Job>>(io::stdin().lock())? {
        let mut screen = Screen::new(job.size, limits::HISTORY_LINES);
        let mut results = Vec::new();
        for step in job.steps {
            let mut effects = Effects::default();
            match step {
                Step::Feed(bytes) => screen.feed(&BASE64_STANDARD.decode(bytes)?, &mut effects),
                Step::Resize(size) => screen.resize(size),
            }
            results.push(json!({
                "output": BASE64_STANDARD.encode(effects.output),
                "snapshot": BASE64_STANDARD.encode(screen.snapshot(job.history).bytes),
            }));
        }
        println!("{}", json!(results));
    }
    Ok(())
}
