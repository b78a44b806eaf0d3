//! Checks the paths in a request, and makes them absolute.

use std::path::{Path, PathBuf};

use transom_spec::{
    limits,
    wire::{ErrorCode, Refusal},
};

/// The directories against which a request's paths are resolved.
#[derive(Clone, Debug, Hash)]
pub struct BaseDirs {
    /// What `~` stands for.
    pub home: PathBuf,
    /// Where relative paths start: the working directory of the session's foreground process.
    pub current: PathBuf,
    /// The session's earlier working directories, the latest first. Only `locate` tries them.
    pub earlier: Vec<PathBuf>,
}

impl BaseDirs {
    /// For a request that names no session: relative paths start at `home`.
    pub fn at_home(home: PathBuf) -> Self {
        Self { current: home.clone(), home, earlier: Vec::new() }
    }

    /// Makes `text` absolute. It touches no file, so it can't hang.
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

/// Refuses text that can't be a path.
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

/// Refuses a request that names too many paths.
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
