//! `locateNames` and `findFiles`.

use serde_json::json;

use super::*;
use crate::harness::eventually;

/// A shell in a repository with two files called `main.c`.
struct Project {
    desk: Computer,
    wire: Wire,
    id: String,
    commands: usize,
}

impl Project {
    fn new() -> Self {
        let desk = Computer::up();
        desk.write("p/.git/HEAD", "");
        desk.write("p/main.c", "one\nroot();\n");
        desk.write("p/sub/main.c", "one\nsub();\nthree\nfour\nfive\n");
        desk.write("p/build.sh", "cd sub; /bin/echo main.c; cd ..");
        let id = session_in(&desk, "p");
        Self { wire: desk.wire(), desk, id, commands: 0 }
    }

    /// Runs a command, and gives the number of the last line that it printed.
    fn run(&mut self, command: &str) -> u64 {
        self.commands += 1;
        let (id, number) = (&self.id, self.commands);
        let text = format!("{command}; printf 'end%s\\n' {number}");
        self.wire.request(json!({"type": "submit", "id": id, "submitId": text, "text": text}));
        let search = json!({"type": "searchHistory", "id": id, "query": format!("end{number}")});
        eventually("its end", || self.wire.request(search.clone())["matches"][0]["line"].as_u64())
            - 1
    }

    /// The matches of `main.c`, after a search if the daemon asks for one.
    fn locate(&mut self, more: Value) -> String {
        let name = with(json!({"path": "main.c"}), more);
        let request = json!({"type": "locateNames", "id": self.id, "names": [name]});
        let mut entry = self.wire.request(request.clone())["entries"][0].take();
        if entry["needsSearch"] == true {
            entry = self.wire.request(with(request, json!({"search": true})))["entries"][0].take();
        }
        self.paths(&entry["matches"])
    }

    fn find(&mut self, query: &str) -> String {
        let found = self.wire.request(json!({"type": "findFiles", "id": self.id, "query": query}));
        found["code"].as_str().map_or_else(|| self.paths(&found["matches"]), str::to_owned)
    }

    fn paths(&self, matches: &Value) -> String {
        let root = format!("{}/p/", self.desk.home().display());
        let path = |it: &Value| it["path"].as_str().unwrap().replace(&root, "");
        let mut paths = Vec::from_iter(matches.as_array().unwrap().iter().map(path));
        paths.sort();
        paths.join(" ")
    }
}

#[test]
fn the_named_line_decides_among_a_script_s_files_unless_one_has_changed_since() {
    let mut project = Project::new();
    let at = project.run("sh build.sh");
    assert_eq!(project.locate(json!({"historyLine": at})), "main.c sub/main.c");
    assert_eq!(project.locate(json!({"historyLine": at, "line": 5})), "sub/main.c");
    assert_eq!(project.locate(json!({"historyLine": at, "line": 99})), "main.c sub/main.c");
    let quoting = |quote| json!({"historyLine": at, "line": 2, "quote": quote});
    assert_eq!(project.locate(quoting("sub ();")), "sub/main.c");
    assert_eq!(project.locate(quoting("root();")), "main.c");

    project.desk.write("p/sub/main.c", "mended\n");
    assert_eq!(project.locate(quoting("sub();")), "sub/main.c");
    assert_eq!(project.locate(quoting("root();")), "main.c sub/main.c");
}

#[test]
fn a_certain_directory_gives_way_only_to_a_quoted_line() {
    let mut project = Project::new();
    let at = project.run("ls");
    project.run("cd sub");
    assert_eq!(project.locate(json!({"historyLine": at})), "main.c");
    assert_eq!(project.locate(json!({"historyLine": at, "line": 5})), "main.c sub/main.c");
    assert_eq!(project.locate(json!({"historyLine": at, "line": 2, "quote": "sub"})), "sub/main.c");
}

#[test]
fn a_cd_that_failed_decides_nothing() {
    let mut project = Project::new();
    let at = project.run("cd nowhere; ls");
    project.run("cd sub");
    assert_eq!(project.locate(json!({"historyLine": at})), "main.c sub/main.c");
}

#[test]
fn an_old_holder_s_names_are_from_the_present_directory() {
    let mut project = Project::new();
    let at = project.run("ls");
    project.run("cd sub");
    project.desk.make_holder_old(&project.id);
    assert_eq!(project.locate(json!({"historyLine": at})), "sub/main.c");
}

#[test]
fn a_query_is_a_path_a_glob_or_a_fuzzy_name() {
    let mut project = Project::new();
    let long = format!("{0}/{0}/x", "d".repeat(200));
    project.desk.write(format!("p/{long}"), "");
    assert_eq!(project.find("*.C"), "main.c sub/main.c");
    assert_eq!(project.find("sub/*"), "sub/main.c");
    assert_eq!(project.find("~/p/*.sh"), "build.sh");
    assert_eq!(project.find("../p/sub/ma"), "sub/main.c");
    assert_eq!(project.find(&long), long);
    assert_eq!(project.find("/no/such/file".repeat(30).as_str()), "bad_path");
    assert_eq!(project.find("*.{c"), "bad_path");
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_that_is_no_utf8_can_be_asked_for_as_it_was_listed() {
    use std::{ffi::OsStr, fs, os::unix::ffi::OsStrExt};

    let desk = Computer::up();
    fs::create_dir(desk.home().join("d")).unwrap();
    for byte in [0xe8, 0xe9] {
        fs::write(desk.home().join("d").join(OsStr::from_bytes(&[byte])), [byte - 0x80]).unwrap();
    }
    let mut wire = desk.wire();
    let listing = wire.request(json!({"type": "browse", "path": "d"}));
    let path = |it: &Value| format!("d/{}", it["name"].as_str().unwrap());
    let paths = Vec::from_iter(listing["entries"].as_array().unwrap().iter().map(path));
    let contents = Vec::from_iter(paths.iter().flat_map(|it| whole(&mut wire, read(it)).bytes));
    assert_eq!(contents, b"hi");

    let git = std::process::Command::new("git")
        .args(["init", "--quiet"])
        .arg(desk.home().join("d"))
        .status();
    assert!(git.unwrap().success());
    let id = session_in(&desk, "d");
    let path = wire.request(json!({"type": "changes", "id": id}))["files"][1]["path"].take();
    let diff = json!({"type": "diff", "id": id, "path": path, "area": "untracked"});
    assert!(String::from_utf8_lossy(&whole(&mut wire, diff).bytes).contains("\n+i\n"));
}
