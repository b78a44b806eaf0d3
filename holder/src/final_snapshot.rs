//! The last state of an exited session's terminal, stored as `sessions/ID.screen`.
//!
//! The file is one packet of the holder protocol. Its JSON is a [`Header`], and its bytes are the
//! last output, a snapshot without history, and a snapshot with all of it.

use std::{
    fs::{self, File},
    io,
    ops::Range,
    os::unix::fs::FileExt,
    time::SystemTime,
};

use bytes::{Buf, Bytes};
use serde::{Deserialize, Serialize};
use transom_screen::{Effects, Screen};
use transom_spec::{Size, wire::SessionId};
use transom_store as store;

use crate::{DirectoryLog, SessionPaths, protocol};

const FORMAT_VERSION: u32 = 1;
/// A snapshot of up to this many bytes isn't worth shortening.
const SHORT_SNAPSHOT: u64 = 64 << 10;

/// What a holder writes to the file.
pub struct FinalSnapshot {
    pub summary: Summary,
    pub directory_log: DirectoryLog,
    /// The last output, which ends at `summary.head`. With it a viewer that is only a little behind
    /// needs no snapshot.
    pub output: Bytes,
    /// A snapshot without history.
    pub screen: Bytes,
    /// A snapshot with all history.
    pub history: Bytes,
}

/// An exited session's final snapshot, opened for reading. Its parts are read only on demand, since
/// the history can be megabytes.
pub struct FinalSnapshotFile {
    /// What is known without reading any part.
    pub summary: Summary,
    /// Where its lines were printed. An older holder stored none.
    pub directory_log: Option<DirectoryLog>,
    file: File,
    output: Range<u64>,
    screen: Range<u64>,
    history: Range<u64>,
}

/// Describes a final snapshot.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    /// The offset at which the session's output ended.
    pub head: u64,
    /// The terminal's last size.
    pub size: Size,
    /// How many lines of history are stored.
    pub history_lines: usize,
    /// The screen's rows, as plain text.
    pub preview: Vec<String>,
}

/// The JSON at the start of the file.
#[derive(Serialize, Deserialize)]
struct Header<A, L> {
    version: u32,
    #[serde(rename = "about")]
    summary: A,
    directories: Option<L>,
    /// The lengths of the first two parts. The third takes the rest.
    output: usize,
    screen: usize,
}

impl FinalSnapshot {
    pub fn save(&self, paths: &SessionPaths, id: &SessionId) -> io::Result<()> {
        let (output, screen) = (self.output.len(), self.screen.len());
        let (summary, directories) = (&self.summary, Some(&self.directory_log));
        let header = Header { version: FORMAT_VERSION, summary, directories, output, screen };
        let header = protocol::header(&header, output + screen + self.history.len())?;
        let parts = [&header[..], &self.output, &self.screen, &self.history];
        store::replace(&paths.final_snapshot(id), &parts)
    }
}

impl FinalSnapshotFile {
    /// Opens the session's file, and checks its header.
    pub fn open(paths: &SessionPaths, id: &SessionId) -> io::Result<Self> {
        let damaged = || io::Error::other("it is damaged, or from a newer Transom");
        let file = File::open(paths.final_snapshot(id))?;
        let end = file.metadata()?.len();
        let mut lengths = read_range(&file, 0..8)?;
        let (packet_end, header_end) =
            (4 + u64::from(lengths.get_u32()), 8 + u64::from(lengths.get_u32()));
        if packet_end != end || header_end > end {
            return Err(damaged());
        }
        let header: Header<Summary, DirectoryLog> =
            serde_json::from_slice(&read_range(&file, 8..header_end)?)?;
        let output = header_end..header_end.saturating_add(header.output as u64);
        let screen = output.end..output.end.saturating_add(header.screen as u64);
        let fits = screen.end <= end && header.output as u64 <= header.summary.head;
        if !fits || header.version != FORMAT_VERSION {
            return Err(damaged());
        }
        let (summary, directory_log) = (header.summary, header.directories);
        Ok(Self { summary, directory_log, file, output, history: screen.end..end, screen })
    }

    /// The last output, which ends at `summary.head`.
    pub fn output(&self) -> io::Result<Bytes> {
        read_range(&self.file, self.output.clone())
    }

    /// A snapshot with the newest `history` lines, and how many it leaves out.
    pub fn snapshot(&self, history: usize) -> io::Result<(Bytes, usize)> {
        let stored = self.summary.history_lines;
        // Lines may be long, so their number alone doesn't show that they fit in as many rows.
        let is_short = self.history.end - self.history.start <= SHORT_SNAPSHOT;
        if history == usize::MAX || (history >= stored && is_short) {
            return Ok((read_range(&self.file, self.history.clone())?, 0));
        }
        if history == 0 {
            return Ok((read_range(&self.file, self.screen.clone())?, stored));
        }
        let snapshot = self.replay()?.snapshot(history);
        Ok((snapshot.bytes.into(), snapshot.omitted_lines))
    }

    /// An emulator with the session's last screen and all of its history.
    pub fn replay(&self) -> io::Result<Screen> {
        let mut screen = Screen::replica(self.summary.size);
        for start in self.history.clone().step_by(protocol::OUTPUT_CHUNK) {
            let end = self.history.end.min(start + protocol::OUTPUT_CHUNK as u64);
            screen.feed(&read_range(&self.file, start..end)?, &mut Effects::default());
        }
        Ok(screen)
    }

    /// When the session's file was written, which is when the session exited.
    pub fn stored_at(paths: &SessionPaths, id: &SessionId) -> Option<SystemTime> {
        fs::metadata(paths.final_snapshot(id)).and_then(|found| found.modified()).ok()
    }
}

fn read_range(file: &File, range: Range<u64>) -> io::Result<Bytes> {
    let mut bytes = vec![0; (range.end - range.start) as usize];
    file.read_exact_at(&mut bytes, range.start).map(|()| bytes.into())
}
