//! A change that an agent wants to make to a file.
//!
//! A call doesn't say all that it does: writing a file may destroy what was there, and one
//! replacement may hit many places. So the diff for an approval is made against the file on disk.
//! The diff in the conversation is made from the call alone, since the file has changed by then.

use std::{io::ErrorKind, path::Path};

use crate::{
    diff::{self, NO_FILE},
    rows::read_small,
};

/// The largest file that is compared.
const FILE_BYTES: usize = 4 * 1024 * 1024;

pub struct Edit {
    pub path: String,
    pub move_to: Option<String>,
    pub change: Change,
}

pub enum Change {
    /// Gives the file this content, whether or not it exists.
    Write(String),
    Delete,
    Replace(Vec<Replacement>),
    Patch(Vec<Hunk>),
}

pub struct Replacement {
    pub old: String,
    pub new: String,
    pub is_everywhere: bool,
}

/// A hunk that is placed by its text, without line numbers.
#[derive(Default)]
pub struct Hunk {
    /// A line that comes somewhere before it.
    pub after: Option<String>,
    /// Each starts with a space, `-` or `+`.
    pub lines: Vec<String>,
    pub is_at_end: bool,
}

impl Edit {
    pub fn new(path: &str, change: Change) -> Self {
        Self { path: path.to_owned(), move_to: None, change }
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        [Some(self.path.as_str()), self.move_to.as_deref()].into_iter().flatten()
    }

    /// The same edit with absolute paths, if `base` makes them so.
    pub fn resolved(self, base: &Path) -> Option<Self> {
        let absolute = |path: &str| {
            Some(base.join(path)).filter(|it| it.is_absolute())?.to_str().map(str::to_owned)
        };
        let move_to = match &self.move_to {
            Some(path) => Some(absolute(path)?),
            None => None,
        };
        Some(Self { path: absolute(&self.path)?, move_to, change: self.change })
    }

    /// The diff as far as the call itself tells it.
    pub fn as_written(&self) -> String {
        let header = diff::header(&self.path, self.move_to.as_ref().unwrap_or(&self.path));
        match &self.change {
            Change::Write(content) => header + &diff::unplaced_hunk("", content),
            Change::Delete => diff::header(&self.path, NO_FILE),
            Change::Replace(replacements) => {
                let hunks = replacements.iter().map(|it| diff::unplaced_hunk(&it.old, &it.new));
                header + &hunks.collect::<String>()
            }
            Change::Patch(hunks) => {
                let hunks =
                    hunks.iter().map(|it| [diff::UNPLACED, &it.lines.join("\n"), "\n"].concat());
                header + &hunks.collect::<String>()
            }
        }
    }

    /// The diff against the files as they are, or `None` if it would hide a part of the change.
    pub fn against_disk(&self) -> Option<String> {
        let overwritten = match self.move_to.as_ref().filter(|target| **target != self.path) {
            Some(target) => present_text(target)?.map(|old| deletion(target, &old)),
            None => None,
        };
        let own = self.exact().or_else(|| self.is_whole_as_written().then(|| self.as_written()))?;
        Some(overwritten.unwrap_or_default() + &own)
    }

    fn exact(&self) -> Option<String> {
        let present = present_text(&self.path)?;
        let old = present.as_deref().unwrap_or_default();
        let new = match &self.change {
            Change::Write(content) => content.clone(),
            Change::Delete => return Some(deletion(&self.path, old)),
            Change::Replace(all) => {
                all.iter().try_fold(old.to_owned(), |text, it| it.apply(&text))?
            }
            Change::Patch(hunks) => patched(old, hunks)?,
        };
        let old_path = if present.is_some() { &self.path } else { NO_FILE };
        let new_path = self.move_to.as_ref().unwrap_or(&self.path);
        Some(diff::header(old_path, new_path) + &diff::hunks(old, &new))
    }

    fn is_whole_as_written(&self) -> bool {
        match &self.change {
            Change::Write(_) => false,
            Change::Replace(replacements) => !replacements.iter().any(|it| it.is_everywhere),
            Change::Delete | Change::Patch(_) => true,
        }
    }
}

impl Replacement {
    fn apply(&self, text: &str) -> Option<String> {
        // An empty `old` matches once only in an empty file, which is how Claude creates one.
        let count = text.matches(&self.old).count();
        let fits = count.saturating_mul(self.new.len()) <= FILE_BYTES;
        let applies = count == 1 || (count > 1 && self.is_everywhere && !self.old.is_empty());
        (applies && fits).then(|| text.replace(&self.old, &self.new))
    }
}

impl Hunk {
    fn side(&self, other_sign: char) -> Vec<&str> {
        let lines = self.lines.iter().filter(|line| !line.starts_with(other_sign));
        lines.map(|line| &line[1..]).collect()
    }
}

/// The file's text, with `Some(None)` if there is no such file and `None` if it can't be shown.
fn present_text(path: &str) -> Option<Option<String>> {
    match read_small(Path::new(path), FILE_BYTES as u64) {
        Ok(text) => Some(Some(text)),
        Err(error) => (error.kind() == ErrorKind::NotFound).then_some(None),
    }
}

fn deletion(path: &str, old: &str) -> String {
    diff::header(path, NO_FILE) + &diff::hunks(old, "")
}

/// Applies each hunk at its first exact match after the one before. Codex also has looser ways to
/// place a hunk, and for those this gives `None`.
fn patched(text: &str, hunks: &[Hunk]) -> Option<String> {
    let lines: Vec<_> = text.split_terminator('\n').collect();
    let (mut result, mut copied) = (Vec::new(), 0);
    for hunk in hunks {
        let old = Some(hunk.side('+')).filter(|old| !old.is_empty())?;
        let mut from = copied;
        if let Some(after) = &hunk.after {
            from += lines[from..].iter().position(|line| line == after)? + 1;
        }
        if hunk.is_at_end {
            from = from.max(lines.len().saturating_sub(old.len()));
        }
        let start = from + lines[from..].windows(old.len()).position(|it| it == old)?;
        result.extend(&lines[copied..start]);
        result.extend(hunk.side('-'));
        copied = start + old.len();
    }
    result.extend(&lines[copied..]);
    Some(result.iter().flat_map(|line| [line, "\n"]).collect())
}
