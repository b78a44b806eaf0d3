//! Checks the paths in a request, and makes them absolute.

use std::{
    ffi::OsString,
    os::unix::ffi::{OsStrExt, OsStringExt},
    path::{Path, PathBuf},
};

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
            Some(rest) => self.home.join(from_text(rest)),
            None => self.current.join(from_text(text)),
        })
    }

    pub(super) fn repository_root(&self) -> Option<&Path> {
        repository_root(&self.current)
    }

    pub(super) fn search_root(&self) -> PathBuf {
        self.repository_root().unwrap_or(&self.current).to_owned()
    }
}

/// The root of the git repository that has `directory`.
pub fn repository_root(directory: &Path) -> Option<&Path> {
    directory.ancestors().find(|ancestor| ancestor.join(".git").exists())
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
pub fn check_count<T>(paths: &[T]) -> Result<(), Refusal> {
    let (count, limit) = (paths.len(), limits::PATHS_PER_REQUEST);
    if count > limit {
        let fault = format!("A request may name {limit} paths, and this one names {count}.");
        return Err(Refusal::new(ErrorCode::BadPath, fault));
    }
    Ok(())
}

/// A path as it travels. A byte that isn't UTF-8 becomes U+FFFD and an invisible character that says
/// which byte it was, so any client shows the name as usual and can still ask for it.
pub fn to_text(path: &Path) -> String {
    let escape = |&byte: &u8| [char::REPLACEMENT_CHARACTER, selector_of(byte)];
    let mut text = String::new();
    for chunk in path.as_os_str().as_bytes().utf8_chunks() {
        let mut characters = chunk.valid().chars().peekable();
        while let Some(c) = characters.next() {
            match escaped_byte(c, characters.peek()) {
                // The name itself has what would be read as an escape.
                Some(_) => text.extend("\u{fffd}".as_bytes().iter().flat_map(escape)),
                None => text.push(c),
            }
        }
        text.extend(chunk.invalid().iter().flat_map(escape));
    }
    text
}

/// Undoes [`to_text`].
pub fn from_text(text: &str) -> PathBuf {
    let (mut bytes, mut characters) = (Vec::new(), text.chars().peekable());
    while let Some(c) = characters.next() {
        match escaped_byte(c, characters.peek()) {
            Some(byte) => bytes.extend(characters.next().and(Some(byte))),
            None => bytes.extend(c.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    OsString::from_vec(bytes).into()
}

/// The variation selector for the byte 0x80. Those of the higher bytes follow it.
const FIRST_SELECTOR: u32 = 0xe0100;

fn selector_of(byte: u8) -> char {
    char::from_u32(FIRST_SELECTOR + u32::from(byte & 0x7f)).unwrap_or_default()
}

fn escaped_byte(c: char, next: Option<&char>) -> Option<u8> {
    let next = next.filter(|_| c == char::REPLACEMENT_CHARACTER)?;
    u8::try_from(u32::from(*next).checked_sub(FIRST_SELECTOR)?).ok()?.checked_add(0x80)
}

fn below_home(text: &str) -> Option<&str> {
    let rest = text.strip_prefix('~')?;
    (rest.is_empty() || rest.starts_with('/')).then(|| rest.trim_start_matches('/'))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_name_survives_as_text(pieces in prop::collection::vec(0..6_usize, 0..12)) {
            let (mark, selector) = ("\u{fffd}".as_bytes(), "\u{e0169}".as_bytes());
            let choices: [&[u8]; 6] = [b"a", b"\xe9", b"\xc3", b"\xa9", mark, selector];
            let bytes = pieces.into_iter().flat_map(|index| choices[index]).copied().collect();
            let path = PathBuf::from(OsString::from_vec(bytes));
            prop_assert_eq!(from_text(&to_text(&path)), path);
        }
    }
}
