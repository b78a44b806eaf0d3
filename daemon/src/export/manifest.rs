//! The list that an export keeps of its own files.

use std::collections::BTreeSet;

use ring::digest;
use serde::{Deserialize, Serialize};

/// The manifest's name, beside `index.html`.
pub const MANIFEST: &str = "transom-export.json";

/// Which files in a directory are an export's. Only those are ever replaced or removed.
#[derive(Default, Serialize, Deserialize)]
pub struct Manifest {
    /// The release of the app. `None` until a first export has finished.
    pub release: Option<String>,
    /// The files of that release.
    pub files: BTreeSet<Entry>,
    /// The files of the export before, which an open app may still ask for.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub earlier: BTreeSet<Entry>,
    /// The files of an export that has begun, and not finished.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub unfinished: BTreeSet<Entry>,
}

/// One file, with the content that an export gave it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Entry {
    /// Relative to the export's directory.
    pub path: String,
    /// In hex.
    pub sha256: String,
}

impl Manifest {
    /// Every file that an export may have written.
    pub fn all(&self) -> impl Iterator<Item = &Entry> {
        self.files.iter().chain(&self.earlier).chain(&self.unfinished)
    }
}

impl Entry {
    /// The entry for a file with this content.
    pub fn new(path: &str, content: &[u8]) -> Self {
        Self { path: path.into(), sha256: hex::encode(digest::digest(&digest::SHA256, content)) }
    }
}
