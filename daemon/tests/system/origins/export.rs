//! `transom export-app`.

use std::{fs, os::unix::fs::PermissionsExt};

use transom_spec::preview::is_preview_file;

use crate::harness::*;

#[test]
fn an_export_is_the_embedded_app_and_the_same_every_time() {
    let desk = Computer::new();
    let said = desk.run(&["export-app", "www/app"]);
    assert!(said.contains("no other site shares") && said.contains("transom app-url"), "{said}");
    let site = desk.home().join("www/app");
    for (path, content) in transom_relay::app_files().filter(|&(path, _)| path != "index.html") {
        let expected = (!is_preview_file(path)).then_some(content);
        assert!(fs::read(site.join(path)).ok().as_deref() == expected, "{path}");
    }
    assert!(desk.read("www/app/index.html").contains(r#"name="served-by" content="static""#));
    assert!(site.join(".nojekyll").exists());
    let mode = |path| fs::metadata(path).unwrap().permissions().mode();
    assert_eq!(mode(site.join("sw.js")), mode(desk.write("usual", "")));

    desk.run(&["export-app", "other"]);
    assert!(desk.run(&["export-app", "other"]).contains("Updated"));
    stdout_of(desk.program("diff").args(["-r", "www/app", "other"]).output().unwrap());
}

#[test]
fn other_peoples_files_are_left_alone() {
    let desk = Computer::new();
    desk.write("www/CNAME", "you.example.net");
    let page = desk.write("www/index.html", "my own page");
    assert!(desk.fail(&["export-app", "www"]).contains("www/index.html is not as an export left"));
    assert_eq!(fs::read_dir(desk.home().join("www")).unwrap().count(), 2);
    assert_eq!(desk.read("www/index.html"), "my own page");

    fs::remove_file(page).unwrap();
    desk.run(&["export-app", "www"]);
    assert_eq!(desk.read("www/CNAME"), "you.example.net");
    assert!(desk.fail(&["export-app", "www/CNAME"]).contains("could not make www/CNAME"));
}

#[test]
fn on_a_full_disk_it_names_the_cause_and_publishes_no_page() {
    let mut desk = Computer::new();
    let Some(disk) = Disk::for_state_of(&mut desk) else { return };
    let said = desk.fail(&["export-app", "../state/www"]);
    assert!(said.contains("unfinished") && said.contains("No space left"), "{said}");
    disk.sh("test ! -e www/index.html && test -z \"$(find www -name '.tmp*')\"");
}

#[test]
fn a_preview_that_would_share_the_apps_origin_is_refused() {
    let desk = Computer::new();
    for (directory, url, complaint) in [
        ("preview", "https://app.example.net", "another port or host"),
        ("preview", "https://preview.example.net/path/", "the root"),
        ("www/preview", "https://preview.example.net", "separate directories"),
    ] {
        let flags =
            ["--preview-dir", directory, "--preview-url", url, "--app-url", "app.example.net"];
        assert!(desk.fail(&[&["export-app", "www"], &flags[..]].concat()).contains(complaint));
    }
    assert!(
        desk.fail(&["export-app", "www", "--preview-dir", "preview"]).contains("--preview-url")
    );
    assert!(!desk.home().join("www").exists());
}
