//! Exports of made-up releases over one another, which one binary can't show.

use std::{collections::BTreeMap, fs, os::unix::fs::MetadataExt, path::Path};

use super::{AppFile, MANIFEST, write};

fn release(name: &'static str, asset: &'static str) -> Vec<AppFile<'static>> {
    ["index.html", "sw.js", asset].map(|path| (path, name.as_bytes().into())).into()
}

fn export(directory: &Path, name: &'static str, asset: &'static str) -> anyhow::Result<bool> {
    write(directory, name, release(name, asset))
}

/// The content of each file in `assets`.
fn assets(directory: &Path) -> BTreeMap<String, String> {
    let files = fs::read_dir(directory.join("assets")).unwrap().map(Result::unwrap);
    files.map(|it| (it.file_name().display().to_string(), read(&it.path()))).collect()
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap()
}

#[test]
fn the_export_before_stays_and_older_ones_go_unless_they_were_changed() {
    let site = tempfile::tempdir().unwrap();
    let site = site.path();
    assert!(!export(site, "1", "assets/a").unwrap());
    fs::write(site.join("assets/mine"), "mine").unwrap();
    for _ in 0..2 {
        assert!(export(site, "2", "assets/b").unwrap());
        assert_eq!(Vec::from_iter(assets(site).into_keys()), ["a", "b", "mine"]);
    }
    export(site, "3", "assets/c").unwrap();
    assert_eq!(Vec::from_iter(assets(site).into_keys()), ["b", "c", "mine"]);

    fs::write(site.join("assets/b"), "edited").unwrap();
    export(site, "4", "assets/d").unwrap();
    assert_eq!(Vec::from_iter(assets(site).into_values()), ["edited", "3", "4", "mine"]);
    assert_eq!(read(&site.join("index.html")), "4");
}

#[test]
fn a_file_that_is_being_served_is_replaced_and_not_rewritten() {
    let site = tempfile::tempdir().unwrap();
    export(site.path(), "1", "assets/a").unwrap();
    let page = site.path().join("index.html");
    let served = fs::File::open(&page).unwrap();
    export(site.path(), "2", "assets/b").unwrap();
    assert_ne!(served.metadata().unwrap().ino(), fs::metadata(&page).unwrap().ino());
    assert_eq!(std::io::read_to_string(served).unwrap(), "1");
}

#[test]
fn an_export_that_stops_half_way_leaves_the_old_page_and_any_release_can_finish_it() {
    let site = tempfile::tempdir().unwrap();
    let site = site.path();
    export(site, "1", "assets/a").unwrap();
    // The second of these can't be written, since the first is no directory.
    let mut broken = release("2", "assets/b");
    broken.push(("assets/b/c", b"2".into()));
    assert!(format!("{}", write(site, "2", broken).unwrap_err()).contains("unfinished"));
    assert_eq!([read(&site.join("index.html")), read(&site.join("sw.js"))], ["1", "1"]);

    export(site, "3", "assets/b").unwrap();
    assert_eq!(Vec::from_iter(assets(site).into_values()), ["1", "3"]);
}

#[test]
fn a_manifest_that_names_a_file_outside_its_directory_is_refused() {
    let parent = tempfile::tempdir().unwrap();
    let site = parent.path().join("site");
    export(&site, "1", "assets/a").unwrap();
    fs::write(parent.path().join("outside"), "1").unwrap();
    let manifest = site.join(MANIFEST);
    fs::write(&manifest, read(&manifest).replace("assets/a", "../outside")).unwrap();
    assert!(format!("{}", export(&site, "2", "assets/b").unwrap_err()).contains("damaged"));
}
