//! Writes the app into a directory, as files for a static host.
//!
//! The directory may be served while this runs, and may hold other people's files. So each file is
//! replaced atomically, and the ones that name others come last. A manifest records what was
//! written, and nothing is replaced or removed unless the manifest has it with that very content.

mod manifest;
#[cfg(test)]
mod tests;

use std::{
    borrow::Cow,
    collections::BTreeSet,
    fs::{self, File},
    io::{self, ErrorKind, Write},
    path::{Component, Path},
};

use anyhow::{Context, Result, ensure};
use transom_spec::{
    Origin,
    preview::{APP_CONFIG, AppConfig, PREVIEW_CONFIG, PreviewConfig, is_preview_file},
};

use self::manifest::Entry;
pub use self::manifest::{MANIFEST, Manifest};

/// The page's word on who serves it, in the relay's copy and in an export.
const SERVED_BY_RELAY: &str = r#"<meta name="served-by" content="relay""#;
const SERVED_BY_STATIC_HOST: &str = r#"<meta name="served-by" content="static""#;
/// Has GitHub Pages serve files whose names begin with an underscore. Its content doesn't matter.
const NO_JEKYLL: &str = ".nojekyll";

/// A file's path in the export, and its content.
pub type AppFile<'a> = (&'a str, Cow<'a, [u8]>);

/// The files of the app that this program has embedded.
pub fn app_files() -> Result<Vec<AppFile<'static>>> {
    let for_static_host = |(path, content): (&'static str, &'static [u8])| {
        if path != "index.html" {
            return Ok((path, content.into()));
        }
        let page = String::from_utf8_lossy(content);
        ensure!(page.contains(SERVED_BY_RELAY), "this build's app can't run on a static host");
        Ok((path, page.replace(SERVED_BY_RELAY, SERVED_BY_STATIC_HOST).into_bytes().into()))
    };
    transom_relay::app_files()
        .filter(|(path, _)| !is_preview_file(path))
        .map(for_static_host)
        .collect()
}

/// The files of a preview origin that serves the app at `app`.
pub fn preview_files(app: Origin) -> Result<Vec<AppFile<'static>>> {
    let config = (PREVIEW_CONFIG, serde_json::to_vec(&PreviewConfig { app })?.into());
    let bootstrap = transom_relay::app_files().filter(|(path, _)| is_preview_file(path));
    Ok(bootstrap.map(|(path, content)| (path, content.into())).chain([config]).collect())
}

/// Tells the app in `directory` where previews run. No manifest has this file, so later exports
/// leave it alone.
pub fn name_preview_origin(directory: &Path, origin: Origin) -> Result<()> {
    replace(&directory.join(APP_CONFIG), &serde_json::to_vec(&AppConfig { origin })?)
}

/// Makes `directory` hold `files`. Returns true if it had an export already.
pub fn write(directory: &Path, release: &str, mut files: Vec<AppFile>) -> Result<bool> {
    let lock = fs::create_dir_all(directory).and_then(|()| File::open(directory));
    let lock = lock.with_context(|| format!("could not make {}", directory.display()))?;
    // Where the file system can't lock a directory, exports at the same moment are not kept apart.
    let _ = lock.lock();

    let mut manifest = read_manifest(directory)?;
    let entries: BTreeSet<_> = files.iter().map(|(path, bytes)| Entry::new(path, bytes)).collect();
    let mut stale = BTreeSet::new();
    for entry in &entries {
        let found = find(directory, &entry.path)?;
        if found.as_ref() == Some(entry) {
            continue;
        }
        ensure!(
            found.is_none_or(|found| manifest.all().any(|ours| *ours == found)),
            "{} is not as an export left it, so nothing was written; move it away, or choose \
             another directory",
            directory.join(&entry.path).display()
        );
        stale.insert(&*entry.path);
    }

    if !stale.is_empty() {
        // So that a later export knows these files for its own, even if this one stops half way.
        manifest.unfinished.extend(entries.iter().cloned());
        write_manifest(directory, &manifest)?;
    }
    if fs::symlink_metadata(directory.join(NO_JEKYLL)).is_err() {
        replace(&directory.join(NO_JEKYLL), b"")?;
    }
    // The page names the assets, and the service worker fetches the page.
    files.sort_by_key(|&(path, _)| ["index.html", "sw.js"].iter().position(|&last| last == path));
    for (path, content) in files.iter().filter(|(path, _)| stale.contains(path)) {
        replace(&directory.join(path), content)?;
    }

    let paths: BTreeSet<_> = files.iter().map(|&(path, _)| path).collect();
    let before = if manifest.files == entries { &manifest.earlier } else { &manifest.files };
    let earlier: BTreeSet<_> =
        before.iter().filter(|entry| !paths.contains(&*entry.path)).cloned().collect();
    for entry in manifest.all().filter(|it| !paths.contains(&*it.path) && !earlier.contains(it)) {
        remove(directory, entry)?;
    }
    let release = Some(release.into());
    let finished = Manifest { release, files: entries, earlier, unfinished: BTreeSet::new() };
    write_manifest(directory, &finished)?;
    Ok(manifest.release.is_some())
}

fn read_manifest(directory: &Path) -> Result<Manifest> {
    let path = directory.join(MANIFEST);
    let json = match fs::read(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Manifest::default()),
        json => json.with_context(|| format!("could not read {}", path.display()))?,
    };
    let is_inside = |entry: &Entry| {
        Path::new(&entry.path).components().all(|part| matches!(part, Component::Normal(_)))
    };
    let manifest = serde_json::from_slice::<Manifest>(&json).ok();
    manifest.filter(|manifest| manifest.all().all(is_inside)).with_context(|| {
        format!("{} is damaged, so nothing was written; export to a new directory", path.display())
    })
}

fn write_manifest(directory: &Path, manifest: &Manifest) -> Result<()> {
    replace(&directory.join(MANIFEST), (serde_json::to_string_pretty(manifest)? + "\n").as_bytes())
}

/// What is at a path now. Anything but a regular file gets an entry that no manifest has.
fn find(directory: &Path, path: &str) -> Result<Option<Entry>> {
    let file = directory.join(path);
    let found = match fs::symlink_metadata(&file) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Ok(kind) if !kind.is_file() => Ok(Entry { path: String::new(), sha256: String::new() }),
        _ => fs::read(&file).map(|content| Entry::new(path, &content)),
    };
    found.map(Some).with_context(|| format!("could not read {}", file.display()))
}

fn remove(directory: &Path, entry: &Entry) -> Result<()> {
    let file = directory.join(&entry.path);
    if !file.is_file() || find(directory, &entry.path)?.as_ref() != Some(entry) {
        return Ok(());
    }
    fs::remove_file(&file).with_context(|| format!("could not remove {}", file.display()))
}

/// Unlike Transom's stored files, these get the usual permissions: a web server must read them.
fn replace(path: &Path, content: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        let directory = path.parent().ok_or(ErrorKind::InvalidInput)?;
        fs::create_dir_all(directory)?;
        let mut file = tempfile::Builder::new().make_in(directory, |it| File::create_new(it))?;
        file.as_file_mut().write_all(content)?;
        file.as_file().sync_all()?;
        Ok(file.persist(path).map(drop)?)
    };
    write().with_context(|| format!("the export is unfinished: could not write {}", path.display()))
}
