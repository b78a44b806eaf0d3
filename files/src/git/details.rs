//! Completes the entries of a comparison: their attributes, counts of lines and versions.
//!
//! An agent may be changing the files meanwhile. So where git fails on a batch, the entries go
//! without that detail, and the file's own diff reports the cause.

use std::{
    collections::{HashMap, HashSet},
    os::unix::fs::{MetadataExt, PermissionsExt},
    path::Path,
};

use futures_util::future::join_all;
use transom_spec::{
    limits,
    wire::{
        Refusal,
        files::{Area, ChangeStatus},
        review::{Entry, Opaque, Side},
    },
};

use super::{
    change::{Object, fields},
    diff::{DIFF, literal, side_arguments},
    repository::{LIST_OUTPUT, Repository},
    short_digest,
};
use crate::{blocking, paths, regular_file::RegularFile};

/// How the names of files end that tools write and people seldom read.
const GENERATED_ENDINGS: [&str; 13] = [
    ".lock",
    "-lock.json",
    "-lock.yaml",
    ".lock.json",
    ".lock.hcl",
    ".lockfile",
    "npm-shrinkwrap.json",
    "go.sum",
    "Package.resolved",
    ".min.js",
    ".min.css",
    ".js.map",
    ".css.map",
];
/// Git calls a file binary if this many bytes at its start have a NUL.
const BINARY_PROBE: usize = 8000;
const COUNT_BLOCK: usize = 256 << 10;

/// An entry as far as git's list gives it.
pub struct Listed {
    pub entry: Entry,
    pub old: Object,
    pub new: Object,
}

/// Lines added and removed, or `None` for a binary file.
type Counts = Option<(u64, u64)>;

/// The entries of `batch`, in the same order.
pub async fn complete(repository: &Repository, batch: Vec<Listed>) -> Result<Vec<Entry>, Refusal> {
    let root = repository.root.clone();
    let mut batch = blocking::run(&repository.root, move || {
        Ok(Vec::from_iter(batch.into_iter().map(|file| look_on_disk(&root, file))))
    })
    .await?;
    add_attributes(repository, &mut batch).await;
    let (counts, ids) = tokio::join!(count_lines(repository, &batch), hash(repository, &batch));
    let finish = |Listed { mut entry, old, mut new }| {
        match counts.get(&(entry.file.path.clone(), entry.file.new.clone())) {
            Some(Some((added, removed))) => {
                (entry.added, entry.removed) = (Some(*added), Some(*removed));
            }
            Some(None) => entry.opaque = Some(Opaque::Binary),
            None => {}
        }
        // With the id that the content will have in git, the version outlasts staging.
        if let Some(id) = ids.get(&entry.file.path).filter(|_| is_on_disk(&entry)) {
            (new.id, entry.version) = (id.parse().ok(), String::new());
        }
        entry.version = short_digest(&(old, new, &entry.version, &entry.nested));
        entry
    };
    Ok(batch.into_iter().map(finish).collect())
}

/// Whether the new side is something in the working tree.
fn is_on_disk(entry: &Entry) -> bool {
    entry.file.new == Side::Working && entry.status != ChangeStatus::Deleted
}

/// Notes what git must not be asked to read, and counts an untracked file's lines. The file's size
/// and time go in `version`, for the case that it isn't hashed.
fn look_on_disk(root: &Path, mut file: Listed) -> Listed {
    let Listed { entry, new, .. } = &mut file;
    let path = root.join(paths::from_text(&entry.file.path));
    let looked = (is_on_disk(entry) && entry.nested.is_none()).then(|| path.symlink_metadata());
    let Some(metadata) = looked else { return file };
    let Ok(metadata) = metadata else {
        // A conflict can leave no file, which git compares as a deletion.
        entry.opaque = (entry.status != ChangeStatus::Conflicted).then_some(Opaque::Unreadable);
        return file;
    };
    entry.version = format!("{} {} {}", metadata.len(), metadata.mtime(), metadata.mtime_nsec());
    entry.symlink = metadata.is_symlink();
    let is_untracked = entry.area == Some(Area::Untracked);
    if is_untracked {
        let is_executable = metadata.permissions().mode() & 0o100 != 0;
        new.mode = if is_executable { 0o100_755 } else { 0o100_644 };
    }
    let lines = match (!entry.symlink).then(|| RegularFile::open(&path)) {
        None => Ok(1),
        Some(Err(_)) => Err(Opaque::Unreadable),
        Some(Ok(_)) if metadata.len() > limits::COMPARED_FILE => Err(Opaque::Large),
        Some(Ok(opened)) if is_untracked => lines_in(opened),
        Some(Ok(_)) => return file,
    };
    match lines {
        Ok(lines) if is_untracked => (entry.added, entry.removed) = (Some(lines), Some(0)),
        Ok(_) => {}
        Err(opaque) => entry.opaque = Some(opaque),
    }
    file
}

fn lines_in(mut file: RegularFile) -> Result<u64, Opaque> {
    let (mut offset, mut feeds, mut is_unended) = (0, 0, false);
    while offset < file.metadata.len() {
        let length = COUNT_BLOCK.min((file.metadata.len() - offset) as usize);
        let block = file.read(offset, length).map_err(|_| Opaque::Unreadable)?;
        let Some(&last) = block.last() else { break };
        if offset == 0 && block[..block.len().min(BINARY_PROBE)].contains(&0) {
            return Err(Opaque::Binary);
        }
        feeds += memchr::memchr_iter(b'\n', &block).count() as u64;
        (offset, is_unended) = (offset + block.len() as u64, last != b'\n');
    }
    Ok(feeds + u64::from(is_unended))
}

async fn add_attributes(repository: &Repository, batch: &mut [Listed]) {
    let mut arguments = vec!["check-attr", "-z", "filter", "linguist-generated", "--"];
    arguments.extend(batch.iter().map(|it| it.entry.file.path.as_str()));
    let output = repository.git(&arguments, LIST_OUTPUT).await;
    let output = output.map(|output| output.text()).unwrap_or_default();
    let fields = Vec::from_iter(fields(&output));
    let values = fields.as_chunks().0.iter().map(|&[path, name, value]| ((path, name), value));
    let values = HashMap::<_, _>::from_iter(values);
    for Listed { entry, .. } in batch {
        let path = entry.file.path.as_str();
        entry.generated = match values.get(&(path, "linguist-generated")).copied() {
            Some("set" | "true") => true,
            Some("unset" | "false") => false,
            _ => GENERATED_ENDINGS.iter().any(|ending| path.ends_with(ending)),
        };
        let filter = values.get(&(path, "filter")).filter(|name| repository.has_filter(name));
        let is_file = !entry.symlink && entry.nested.is_none();
        entry.filter = filter.filter(|_| is_file).map(|name| (*name).to_owned());
        if entry.filter.is_some() && entry.area == Some(Area::Unstaged) && is_on_disk(entry) {
            entry.opaque.get_or_insert(Opaque::Filtered);
        }
    }
}

/// The counts of tracked files, by path and new side.
async fn count_lines(repository: &Repository, batch: &[Listed]) -> HashMap<(String, Side), Counts> {
    // Renames are counted apart, so that git pairs no files here which the list left unpaired.
    let mut groups = HashMap::<_, Vec<String>>::new();
    for Listed { entry, .. } in batch {
        if entry.area != Some(Area::Untracked) && entry.opaque.is_none() && entry.nested.is_none() {
            let file = &entry.file;
            let paths = file.from.iter().chain([&file.path]).map(|path| literal(path));
            groups.entry((&file.old, &file.new, file.from.is_some())).or_default().extend(paths);
        }
    }
    let count = |((old, new, is_renamed), paths): ((&Side, &Side, bool), Vec<String>)| {
        let (old, new) = (old.clone(), new.clone());
        async move {
            let sides = side_arguments(repository, &old, &new).await.ok()?;
            let renames = if is_renamed { "--find-renames" } else { "--no-renames" };
            let mut arguments = [&DIFF[..], &["--numstat", "-z", renames]].concat();
            arguments.extend(sides.iter().map(String::as_str).chain(["--"]));
            arguments.extend(paths.iter().map(String::as_str));
            let output = repository.git(&arguments, LIST_OUTPUT).await.ok()?;
            let counted = parse_numstat(&output.text()).into_iter();
            Some(Vec::from_iter(counted.map(|(path, counts)| ((path, new.clone()), counts))))
        }
    };
    let counting = Vec::from_iter(groups.into_iter().map(count));
    join_all(counting).await.into_iter().flatten().flatten().collect()
}

/// Reads the output of `git diff --numstat -z`.
fn parse_numstat(output: &str) -> Vec<(String, Counts)> {
    let mut fields = fields(output);
    let next = || {
        let words = Vec::from_iter(fields.next()?.splitn(3, '\t'));
        let [added, removed, path] = words[..] else { return None };
        // A rename has its two paths in fields of their own.
        let path = if path.is_empty() { fields.nth(1)? } else { path };
        Some((path.to_owned(), added.parse().ok().zip(removed.parse().ok())))
    };
    std::iter::from_fn(next).collect()
}

/// The ids that git would give the regular files in the working tree, by path.
async fn hash(repository: &Repository, batch: &[Listed]) -> HashMap<String, String> {
    let is_hashed = |entry: &&Entry| {
        let is_readable = matches!(entry.opaque, None | Some(Opaque::Binary));
        // Only a file that was found on the disk has a version yet.
        !entry.version.is_empty() && is_readable && !entry.symlink
    };
    let paths = batch.iter().map(|it| &it.entry).filter(is_hashed).map(|it| &*it.file.path);
    let paths = Vec::from_iter(HashSet::<_>::from_iter(paths));
    if paths.is_empty() {
        return HashMap::new();
    }
    let output = repository.git(&[&["hash-object", "--"], &paths[..]].concat(), LIST_OUTPUT).await;
    let ids = output.map(|output| output.text()).unwrap_or_default();
    paths.iter().zip(ids.lines()).map(|(path, id)| ((*path).to_owned(), id.to_owned())).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn counts_keep_any_name(name in "[^\0]{1,20}", added: u64, cut in "[^\0]{0,9}") {
            let output = format!("{added}\t2\t{name}\0-\t-\t\0old\0{name}\0{cut}");
            let expected = [(name.clone(), Some((added, 2))), (name, None)];
            prop_assert_eq!(parse_numstat(&output), expected);
        }
    }
}
