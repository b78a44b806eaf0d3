//! `transom cat`: a whole file to stdout, across lost connections.

use std::{
    fs::File,
    io::{self, IsTerminal, Write},
    os::fd::AsFd,
    path,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use transom_client::{Backoff, Connection, Error, Event, ReconnectingChannel};
use transom_spec::wire::{ClientMessage, DaemonMessage, files::Read};

use super::{destination::Destination, output};

/// How long we keep reconnecting without receiving any more of the file.
const TIMEOUT: Duration = Duration::from_secs(30);
const REDIAL: Backoff = Backoff::new(Duration::from_millis(250), Duration::from_millis(250));
const BETWEEN_REDRAWS: Duration = Duration::from_millis(200);

struct Download {
    path: String,
    /// Not `Stdout`, which would scan every write for line ends.
    out: File,
    etag: Option<String>,
    written: u64,
    progress: Progress,
}

pub async fn run(destination: &Destination, path: String) -> Result<()> {
    let path = match destination {
        Destination::Local(_) => from_here(path)?,
        Destination::Remote(_) => path,
    };
    let out = io::stdout().as_fd().try_clone_to_owned()?.into();
    let mut download = Download { path, out, etag: None, written: 0, progress: Progress::new() };
    let connection = destination.connect(&[]).await?;
    let mut channel = ReconnectingChannel::new(connection, REDIAL, || destination.dial(&[]));
    let outcome = download.run(&mut channel).await;
    match outcome {
        Err(error) if download.written > 0 && !error.is::<output::StdoutClosed>() => {
            Err(error.context(format!("the file is cut off after {} bytes", download.written)))
        }
        outcome => outcome,
    }
}

/// Makes a relative path absolute, since the daemon has another working directory.
pub fn from_here(path: String) -> Result<String> {
    if path.is_empty() || path == "~" || path.starts_with("~/") {
        return Ok(path);
    }
    let absolute = path::absolute(path).context("could not tell the current directory")?;
    absolute
        .into_os_string()
        .into_string()
        .map_err(|_| anyhow!("this directory's name isn't UTF-8"))
}

impl Download {
    async fn run(
        &mut self,
        channel: &mut ReconnectingChannel<impl AsyncFnMut() -> Result<Connection, Error>>,
    ) -> Result<()> {
        let mut answer = channel.connection()?.request(self.request()).await?;
        let mut deadline = None;
        loop {
            let written_before = self.written;
            let Err(error) = self.receive(answer, channel.connection()?).await else {
                return Ok(());
            };
            if deadline.is_none() || self.written > written_before {
                deadline = Some(Instant::now() + TIMEOUT);
            }
            let is_late = deadline.is_some_and(|deadline| Instant::now() > deadline);
            if is_late || !error.downcast_ref().is_some_and(Error::is_transient) {
                return Err(error);
            }
            let resume =
                async |connection: &mut Connection| connection.request(self.request()).await;
            answer = channel.reconnect(deadline, resume).await?;
        }
    }

    /// Asks for the part of the file that has not been written yet.
    fn request(&self) -> ClientMessage {
        ClientMessage::Read(Read {
            path: self.path.clone(),
            raw: true,
            offset: Some(self.written as i64),
            if_range: self.etag.clone(),
            ..Read::default()
        })
    }

    /// Writes out the stream that `answer` begins.
    async fn receive(&mut self, answer: DaemonMessage, connection: &mut Connection) -> Result<()> {
        let DaemonMessage::File(file) = answer else {
            bail!("the daemon gave an answer of the wrong type")
        };
        ensure!(file.offset == self.written, "it changed while the connection was down");
        self.etag = Some(file.etag);
        loop {
            match connection.next().await? {
                Event::Frame(frame) => {
                    output::write(&mut self.out, &frame.payload)?;
                    self.written += frame.payload.len() as u64;
                    self.progress.show(self.written, file.size);
                }
                Event::Control { message: None, json } if is_eof(&json) => {
                    bail!(Error::Protocol("the end of the file can't be decoded"))
                }
                Event::Control { message, .. } => match message.map(|envelope| envelope.message) {
                    Some(DaemonMessage::Eof(eof)) => return eof.error.map_or(Ok(()), |e| bail!(e)),
                    Some(DaemonMessage::Error(refusal)) => bail!(refusal),
                    _ => {}
                },
            }
        }
    }
}

fn is_eof(json: &[u8]) -> bool {
    serde_json::from_slice::<serde_json::Value>(json).is_ok_and(|message| message["type"] == "eof")
}

/// A line on stderr, which is gone again when the download ends.
struct Progress {
    is_wanted: bool,
    began: Instant,
    drawn: Option<Instant>,
}

impl Progress {
    fn new() -> Self {
        let is_wanted = io::stderr().is_terminal() && !io::stdout().is_terminal();
        Self { is_wanted, began: Instant::now(), drawn: None }
    }

    fn show(&mut self, written: u64, size: u64) {
        if !self.is_wanted || self.drawn.is_some_and(|at| at.elapsed() < BETWEEN_REDRAWS) {
            return;
        }
        self.drawn = Some(Instant::now());
        let size = size.max(written).max(1);
        let [done, total] = [written, size].map(|bytes| bytes as f64 / 1e6);
        let (percent, rate) = (100.0 * done / total, done / self.began.elapsed().as_secs_f64());
        let line = format!("\r{percent:3.0}%  {done:.1} of {total:.1} MB  {rate:.1} MB/s\x1b[K");
        let _ = io::stderr().write_all(line.as_bytes());
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.drawn.is_some() {
            let _ = io::stderr().write_all(b"\r\x1b[K");
        }
    }
}
