//! What is stored of a session, so that it can be listed and read after its holder has gone.

use std::{
    ffi::OsStr,
    fs::{self, File},
    io,
    ops::Range,
    os::unix::{ffi::OsStrExt, fs::FileExt},
    path::PathBuf,
    time::SystemTime,
};

use bytes::{Buf, Bytes};
use serde::{Deserialize, Serialize};
use transom_screen::{Effects, Screen};
use transom_spec::{
    Size, text,
    wire::{ErrorCode, Exit, Refusal, SessionId, notify::Attention},
};
use transom_store::{self as store, StoreError, Stored};

use super::protocol;
use crate::SessionPaths;

const REMAINS_VERSION: u32 = 1;

/// `sessions/ID.json`. The holder writes it until it has reported the exit; then the daemon does.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Facts {
    pub id: SessionId,
    pub name: String,
    pub pinned: bool,
    pub title: String,
    pub pid: u32,
    /// The command and its arguments.
    pub argv: Vec<OsText>,
    pub runtime: u32,
    pub started_in: OsText,
    pub foreground: String,
    /// Where the foreground has been, latest first.
    pub directories: Vec<OsText>,
    pub size: Size,
    pub created_at: u64,
    /// Orders sessions that were created in the same second.
    pub created_nanos: u32,
    pub last_active: u64,
    pub exit: Option<Exit>,
    pub attention: Attention,
    pub alert: Option<Alert>,
}

/// A wait that is worth a push.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Alert {
    /// Rises within a session.
    pub serial: u32,
    pub is_offer: bool,
}

/// A name from the operating system: a JSON string if it is UTF-8, and an array of bytes if not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum OsText {
    Text(String),
    Bytes(Vec<u8>),
}

/// `sessions/ID.screen`: the last state of an exited session's terminal, as one holder packet.
pub struct Remains {
    pub about: About,
    /// The output that ends at `about.head`.
    pub output: Bytes,
    /// Snapshots with no history, and with all of it.
    pub screen: Bytes,
    pub history: Bytes,
}

/// That file, opened. Its parts are read only on demand, since the history can be megabytes.
pub struct StoredScreen {
    pub about: About,
    file: File,
    output: Range<u64>,
    screen: Range<u64>,
    history: Range<u64>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct About {
    pub head: u64,
    pub size: Size,
    pub history_lines: usize,
    pub preview: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct RemainsHeader<A> {
    version: u32,
    about: A,
    output: usize,
    screen: usize,
}

impl Stored for Facts {
    const VERSION: u32 = 1;
}

impl Facts {
    pub fn save(&self, paths: &SessionPaths) -> Result<(), StoreError> {
        store::save(&paths.record(&self.id), self)
    }

    /// Saves a change that the user asked for, and that has already been made in memory.
    pub fn save_change(&self, paths: &SessionPaths) -> Result<(), Refusal> {
        self.save(paths).map_err(|error| {
            Refusal::new(ErrorCode::Failed, format!("Changed, but only for now: {error}."))
        })
    }

    pub fn load(paths: &SessionPaths, id: &SessionId) -> Result<Option<Self>, StoreError> {
        store::load(&paths.record(id))
    }

    pub fn update(&mut self, name: Option<&str>, pinned: Option<bool>) {
        if let Some(name) = name {
            self.name = text::label(name);
        }
        self.pinned = pinned.unwrap_or(self.pinned);
    }
}

impl OsText {
    pub fn as_bytes(&self) -> &[u8] {
        match self {
            Self::Text(text) => text.as_bytes(),
            Self::Bytes(bytes) => bytes,
        }
    }

    pub fn to_path(&self) -> PathBuf {
        OsStr::from_bytes(self.as_bytes()).into()
    }
}

impl Default for OsText {
    fn default() -> Self {
        Self::Text(String::new())
    }
}

impl From<Vec<u8>> for OsText {
    fn from(bytes: Vec<u8>) -> Self {
        String::from_utf8(bytes).map_or_else(|error| Self::Bytes(error.into_bytes()), Self::Text)
    }
}

impl From<PathBuf> for OsText {
    fn from(path: PathBuf) -> Self {
        path.into_os_string().into_encoded_bytes().into()
    }
}

impl Remains {
    pub fn save(&self, paths: &SessionPaths, id: &SessionId) -> io::Result<()> {
        let (output, screen) = (self.output.len(), self.screen.len());
        let header = RemainsHeader { version: REMAINS_VERSION, about: &self.about, output, screen };
        let header = protocol::header(&header, output + screen + self.history.len())?;
        let parts = [&header[..], &self.output, &self.screen, &self.history];
        store::replace(&paths.final_snapshot(id), &parts)
    }
}

impl StoredScreen {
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
        let header: RemainsHeader<About> =
            serde_json::from_slice(&read_range(&file, 8..header_end)?)?;
        let output = header_end..header_end.saturating_add(header.output as u64);
        let screen = output.end..output.end.saturating_add(header.screen as u64);
        let fits = screen.end <= end && header.output as u64 <= header.about.head;
        if !fits || header.version != REMAINS_VERSION {
            return Err(damaged());
        }
        Ok(Self { about: header.about, file, output, history: screen.end..end, screen })
    }

    pub fn output(&self) -> io::Result<Bytes> {
        read_range(&self.file, self.output.clone())
    }

    /// A snapshot with the newest `history` lines, and how many it leaves out.
    pub fn snapshot(&self, history: usize) -> io::Result<(Bytes, usize)> {
        let stored = self.about.history_lines;
        if history >= stored {
            return Ok((read_range(&self.file, self.history.clone())?, 0));
        }
        if history == 0 {
            return Ok((read_range(&self.file, self.screen.clone())?, stored));
        }
        // Played into an emulator that keeps only as many lines as are wanted.
        let mut screen = Screen::new(self.about.size, history);
        for start in self.history.clone().step_by(protocol::OUTPUT_CHUNK) {
            let end = self.history.end.min(start + protocol::OUTPUT_CHUNK as u64);
            screen.feed(&read_range(&self.file, start..end)?, &mut Effects::default());
        }
        Ok((screen.snapshot(history).bytes.into(), stored - history))
    }
}

/// When the session's last screen was stored, which is when it exited.
pub fn stored_at(paths: &SessionPaths, id: &SessionId) -> Option<SystemTime> {
    fs::metadata(paths.final_snapshot(id)).and_then(|found| found.modified()).ok()
}

fn read_range(file: &File, range: Range<u64>) -> io::Result<Bytes> {
    let mut bytes = vec![0; (range.end - range.start) as usize];
    file.read_exact_at(&mut bytes, range.start).map(|()| bytes.into())
}
