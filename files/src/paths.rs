//! From the text of a path to a place in the file system.

use std::path::{Path, PathBuf};

use transom_spec::{
    limits,
    wire::{ErrorCode, Refusal},
};

/// The directories that give a request's paths their meaning.
#[derive(Clone, Debug, Hash)]
pub struct Places {
    pub home: PathBuf,
    pub current: PathBuf,
    /// Where the session was before, the latest first.
    pub earlier: Vec<PathBuf>,
}

impl Places {
    /// For a request that names no session.
    pub fn at_home(home: PathBuf) -> Self {
        Self { current: home.clone(), home, earlier: Vec::new() }
    }

    /// Touches no file, so it can't hang.
    pub(super) fn resolve(&self, text: &str) -> Result<PathBuf, Refusal> {
        check(text)?;
        Ok(match below_home(text) {
            Some(rest) => self.home.join(rest),
            None => self.current.join(text),
        })
    }

    pub(super) fn repository_root(&self) -> Option<&Path> {
        self.current.ancestors().find(|directory| directory.join(".git").exists())
    }

    pub(super) fn search_root(&self) -> PathBuf {
        self.repository_root().unwrap_or(&self.current).to_owned()
    }
}

/// Whether `text` means the same in every directory.
pub fn is_anchored(text: &str) -> bool {
    text.starts_with('/') || below_home(text).is_some()
}

pub fn check(text: &str) -> Result<(), Refusal> {
    let fault = if text.is_empty() {
        "The path is empty.".to_owned()
    } else if text.len() > limits::PATH {
        format!("The path is longer than {} bytes.", limits::PATH)
    } else if text.contains('\0') {
        "The path holds a NUL character.".to_owned()
    } else {
        return Ok(());
    };
    Err(Refusal::new(ErrorCode::BadPath, fault))
}

pub fn check_count(texts: &[String]) -> Result<(), Refusal> {
    let (count, limit) = (texts.len(), limits::PATHS_PER_REQUEST);
    if count > limit {
        let fault = format!("A request may name {limit} paths, and this one names {count}.");
        return Err(Refusal::new(ErrorCode::BadPath, fault));
    }
    Ok(())
}

pub fn to_text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

fn below_home(text: &str) -> Option<&str> {
    let rest = text.strip_prefix('~')?;
    (rest.is_empty() || rest.starts_with('/')).then(|| rest.trim_start_matches('/'))
}
