//! `locate`, `find` and `browse`.

use std::{fs, os::unix::fs::symlink};

use serde_json::json;

use super::*;
use crate::harness::eventually;

fn project() -> Computer {
    let desk = Computer::up();
    desk.write("shop/.gitignore", "target/\n");
    let names = ".git/HEAD README.md docs/README.md docs/api/mod.rs src/mod.rs src/main.rs \
        src/handlers/checkout.ts target/built.rs .github/ci.yml ../elsewhere/notes.md";
    for name in names.split(' ') {
        desk.write(format!("shop/{name}"), "");
    }
    desk
}

/// The matches of each entry, from the user's home.
fn matches(desk: &Computer, located: &Value) -> Vec<String> {
    let home = format!("{}/", desk.home().display());
    let of = |entry: &Value| {
        let paths = entry["matches"].as_array().unwrap().iter();
        Vec::from_iter(paths.map(|it| it["path"].as_str().unwrap().replace(&home, ""))).join(" ")
    };
    located["entries"].as_array().unwrap().iter().map(of).collect()
}

#[test]
fn a_name_is_tried_here_then_at_the_root_then_where_the_session_was() {
    let desk = project();
    let id = session_in(&desk, "elsewhere");
    let mut wire = desk.wire();
    wire.request(json!({"type": "submit", "id": id, "submitId": "1", "text": "cd ../shop/docs"}));
    eventually("the move", || desk.session(&id)["cwd"].as_str()?.ends_with("docs").then_some(()));

    let paths = ["README.md", "src/main.rs", "./notes.md", "../src", "main.rs", "~/shop", ""];
    let located = wire.request(json!({"type": "locate", "id": id, "paths": paths}));
    let expected = [
        "shop/docs/README.md",
        "shop/src/main.rs",
        "elsewhere/notes.md",
        "shop/src",
        "",
        "shop",
        "",
    ];
    assert_eq!(matches(&desk, &located), expected);
    assert_eq!(located["entries"][3]["matches"][0]["kind"], "dir");
    assert_eq!(
        located["tried"],
        json!(["shop/docs", "shop", "elsewhere"].map(|it| desk.home().join(it)))
    );
}

#[test]
fn a_search_finds_suffixes_nearest_first_and_keeps_out_of_what_is_ignored() {
    let desk = project();
    let id = session_in(&desk, "shop/docs");
    let cases = [
        ("mod.rs", "shop/docs/api/mod.rs shop/src/mod.rs"),
        (".../handlers/checkout.ts", "shop/src/handlers/checkout.ts"),
        ("…lers/checkout.ts", "shop/src/handlers/checkout.ts"),
        ("ci.yml", "shop/.github/ci.yml"),
        ("lers/checkout.ts", ""),
        ("./main.rs", ""),
        ("/main.rs", ""),
        ("built.rs", ""),
        ("HEAD", ""),
    ];
    let search = json!({"type": "locate", "id": id, "paths": cases.map(|it| it.0), "search": true});
    let located = desk.wire().request(search);
    assert_eq!(matches(&desk, &located), cases.map(|it| it.1));
    assert_eq!(located["complete"], true);
}

#[test]
fn find_ranks_fuzzy_names_and_without_a_query_gives_the_latest_files() {
    let desk = project();
    let id = session_in(&desk, "shop/docs");
    let mut wire = desk.wire();
    let mut find = |query: &str| wire.request(json!({"type": "find", "id": id, "query": query}));
    assert_eq!(find("Chkout")["paths"], json!(["src/handlers/checkout.ts"]));
    assert_eq!(find(" api mod ")["paths"][0], "docs/api/mod.rs");
    assert_eq!(find("built")["paths"], json!([]));
    assert_eq!(find(&"x".repeat(257))["code"], "bad_path");
    let later = std::time::SystemTime::now() + std::time::Duration::from_secs(60);
    File::open(desk.home().join("shop/src/mod.rs")).unwrap().set_modified(later).unwrap();
    assert_eq!(find("")["paths"][0], "src/mod.rs");
}

#[test]
fn a_listing_puts_directories_first_and_ignores_case() {
    let desk = Computer::up();
    for name in ["d/b.txt", "d/A.txt", "d/C.txt", "d/z/inner"] {
        desk.write(name, "12");
    }
    symlink("z", desk.home().join("d/to-z")).unwrap();
    symlink("nowhere", desk.home().join("d/broken")).unwrap();
    let mut wire = desk.wire();
    let listing = wire.request(json!({"type": "browse", "path": "~/d/"}));
    let describe = |it: &Value| format!("{}:{}", it["name"], it["kind"]).replace('"', "");
    let entries = Vec::from_iter(listing["entries"].as_array().unwrap().iter().map(describe));
    assert_eq!(entries.join(" "), "to-z:dir z:dir A.txt:file b.txt:file broken:other C.txt:file");
    assert!(listing["entries"][2]["size"] == 2 && listing["next"].is_null());
    assert_eq!(refusal(&mut wire, json!({"type": "browse", "path": "d/b.txt"})), "bad_path");
    let cursor = json!({"type": "browse", "path": "d", "after": "?"});
    assert_eq!(refusal(&mut wire, cursor), "bad_message");
}

#[test]
fn a_hundred_thousand_entries_come_once_each_however_long_their_names() {
    let desk = Computer::up();
    let name = |n: usize| format!("{n:06}{}", "\u{1}".repeat(if n < 1500 { 249 } else { 0 }));
    // Links are much cheaper to make and remove than files.
    let originals = [0, 1, 2, 3].map(|n| desk.write(format!("original{n}"), ""));
    let many = desk.home().join("many");
    fs::create_dir(&many).unwrap();
    for n in 0..100_000 {
        fs::hard_link(&originals[n % 4], many.join(name(n))).unwrap();
    }
    let mut wire = desk.wire();
    let (mut seen, mut request) = (0, json!({"type": "browse", "path": "many"}));
    while seen == 0 || request["after"].is_string() {
        let mut page = wire.request(request.clone());
        assert_eq!(page["total"], 100_000, "{page:.200}");
        for entry in page["entries"].as_array().unwrap() {
            assert_eq!(entry["name"], name(seen));
            seen += 1;
        }
        request["after"] = page["next"].take();
    }
    assert_eq!(seen, 100_000);
}
