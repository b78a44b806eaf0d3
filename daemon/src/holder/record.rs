//! What is stored of a session, so that it can be listed and read after its holder has gone.

use std::{ffi::OsStr, fs, io, os::unix::ffi::OsStrExt, path::PathBuf};

use bytes::{Buf, Bytes};
use serde::{Deserialize, Serialize};
use transom_pairing::store::{self, StoreError, Stored};
use transom_spec::{
    Size, text,
    wire::{Exit, SessionId, notify::Attention},
};

use super::protocol;
use crate::home::Home;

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

#[derive(Default, Serialize, Deserialize)]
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
    pub fn save(&self, home: &Home) -> Result<(), StoreError> {
        store::save(&path(home, &self.id, "json"), self)
    }

    pub fn load(home: &Home, id: &SessionId) -> Result<Option<Self>, StoreError> {
        store::load(&path(home, id, "json"))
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
    pub fn save(&self, home: &Home, id: &SessionId) -> io::Result<()> {
        let (output, screen) = (self.output.len(), self.screen.len());
        let header = RemainsHeader { version: REMAINS_VERSION, about: &self.about, output, screen };
        let header = protocol::header(&header, output + screen + self.history.len())?;
        let parts = [&header[..], &self.output, &self.screen, &self.history];
        store::replace(&path(home, id, "screen"), &parts)
    }

    pub fn load(home: &Home, id: &SessionId) -> io::Result<Self> {
        let mut file = Bytes::from(fs::read(path(home, id, "screen"))?);
        let is_whole = file.try_get_u32()? as usize == file.len();
        let (header, mut rest) = protocol::decode::<RemainsHeader<About>>(file)?;
        let fits = header.output.saturating_add(header.screen) <= rest.len()
            && header.output as u64 <= header.about.head;
        if !is_whole || !fits || header.version != REMAINS_VERSION {
            return Err(io::Error::other("it is damaged, or from a newer Transom"));
        }
        let (output, screen) = (rest.split_to(header.output), rest.split_to(header.screen));
        Ok(Self { about: header.about, output, screen, history: rest })
    }

    /// For a session whose holder vanished before it could store any.
    pub fn blank(size: Size) -> Self {
        let (about, none) = (About { size, ..About::default() }, Bytes::new);
        Self { about, output: none(), screen: none(), history: none() }
    }

    pub fn is_blank(&self) -> bool {
        self.screen.is_empty()
    }

    pub fn tail(&self) -> u64 {
        self.about.head - self.output.len() as u64
    }
}

pub fn remove(home: &Home, id: &SessionId) {
    for extension in ["screen", "json"] {
        let _ = fs::remove_file(path(home, id, extension));
    }
}

fn path(home: &Home, id: &SessionId, extension: &str) -> PathBuf {
    home.sessions().join(format!("{id}.{extension}"))
}
