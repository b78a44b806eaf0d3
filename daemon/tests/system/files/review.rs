//! `describeRepository`, `compare`, `readDiffs` and `readBlob`, on real repositories.

use super::{repositories::*, *};
use crate::harness::stdout_of;

/// An entry as `area status path`, and its counts or why it has none.
fn brief(entry: &Value) -> String {
    let counts = entry["added"].as_u64().map(|added| format!("+{added} -{}", entry["removed"]));
    let words = ["area", "status", "path", "opaque", "filter"].map(|it| entry[it].as_str());
    Vec::from_iter(words.into_iter().flatten().chain(counts.as_deref())).join(" ")
}

fn briefs(entries: &[Value]) -> Vec<String> {
    entries.iter().map(brief).collect()
}

fn diffs(wire: &mut Wire, root: &str, files: &[Value]) -> Vec<Value> {
    let opened = wire.request(json!({"type": "readDiffs", "root": root, "files": files}));
    lines_of(wire, &opened)
}

/// Each entry is as `brief` says, and its diff or its error has the given part.
#[track_caller]
fn assert_entries(wire: &mut Wire, entries: &[Value], expected: &[(&str, &str)]) {
    assert_eq!(briefs(entries), Vec::from_iter(expected.iter().map(|it| it.0)));
    for (diff, (name, part)) in diffs(wire, "repo", entries).iter().zip(expected) {
        let text = diff["text"].as_str().or(diff["error"].as_str()).unwrap();
        assert!(text.contains(part) && text.matches("diff --git").count() <= 1, "{name}: {diff}");
    }
}

#[test]
fn every_kind_of_uncommitted_change_has_its_counts_and_its_diff() {
    let (_desk, mut wire, _) = repository(
        r"git config color.ui always; git config diff.noprefix true; git config diff.context 9
        echo a > piped; echo b > 'was[file'; printf 'caf\351 cr\350me br\373l\351e\n' > latin; git add .; git commit -qm more
        echo more >> edited; echo staged >> both; git add both; echo after >> both
        git mv old new; rm gone piped; mkfifo piped; printf 'one\ntwo' > ./-rf; ln -s src folder
        printf 'd\351j\340 vu\n' >> latin; printf '\0png' > image.png; echo '{}' > package-lock.json
        rm 'was[file'; mkdir 'was[file'; echo c > 'was[file/inner'; git --literal-pathspecs add 'was[file'",
    );
    let (summary, entries) = working(&mut wire, "repo/src");
    assert_entries(
        &mut wire,
        &entries,
        &[
            ("untracked added -rf +2 -0", "\n+one\n+two\n\\ No newline"),
            ("staged modified both +1 -0", "@@ -18,3 +18,4 @@"),
            ("unstaged modified both +1 -0", "\n staged\n+after\n"),
            ("unstaged modified edited +1 -0", "+++ b/edited\n"),
            ("untracked added folder +1 -0", "\n+src\n"),
            ("unstaged deleted gone +0 -20", "\n-gone 20\n"),
            ("untracked added image.png binary", "Binary files"),
            ("unstaged modified latin +1 -0", "+déjà vu\n"),
            ("staged renamed new +0 -0", "rename from old\n"),
            ("untracked added package-lock.json +1 -0", "+{}"),
            ("unstaged modified piped unreadable", "Git failed"),
            ("staged deleted was[file +0 -1", "\n-b\n"),
            ("staged added was[file/inner +1 -0", "\n+c\n"),
        ],
    );
    let flagged =
        |flag| Vec::from_iter(entries.iter().filter(|it| it[flag] == true).map(|it| &it["path"]));
    assert_eq!(flagged("generated"), ["package-lock.json"]);
    assert_eq!(flagged("symlink"), ["folder"]);
    assert_eq!(summary["branch"], "main");

    let blob = json!({"type": "readBlob", "root": "repo", "blob": entries[1]["newBlob"]});
    assert!(whole(&mut wire, blob).bytes.ends_with(b"both 20\nstaged\n"));
    let request = json!({"type": "readDiffs", "root": "repo", "files": [entries[5]], "limit": 50});
    let opened = wire.request(request);
    assert_eq!(lines_of(&mut wire, &opened), [json!({"tooLarge": true})]);
}

#[test]
fn a_version_outlasts_staging_and_committing_but_not_an_edit() {
    let (desk, mut wire, _) = repository("echo more >> edited; echo new > new");
    let versions =
        |entries: Vec<Value>| Vec::from_iter(entries.iter().map(|it| it["version"].clone()));
    let seen = versions(working(&mut wire, "repo").1);
    sh(&desk, "git -C repo add .");
    assert_eq!(versions(working(&mut wire, "repo").1), seen);
    sh(&desk, "git -C repo commit -qm second");
    let last = json!({"kind": "commit", "commit": "HEAD"});
    assert_eq!(versions(compare(&mut wire, "repo", last).1), seen);
    sh(&desk, "cd repo; git reset -q HEAD~; echo NEW > new");
    let now = versions(working(&mut wire, "repo").1);
    assert!(now[0] == seen[0] && now[1] != seen[1]);
}

#[test]
fn a_branch_is_compared_from_where_it_left_the_nearest_trunk() {
    let (_desk, mut wire, _) = repository(
        "git checkout -qb develop; echo develop >> both; git commit -qam develop
        git checkout -qb topic; echo one >> edited; git commit -qam one
        git mv old new; git commit -qm 'Rename it' -m 'For a reason.'
        git checkout -q develop; echo later >> gone; git commit -qam later; git checkout -q topic
        echo uncommitted >> edited; git worktree add -q ../beside main",
    );
    let (summary, entries) = compare(&mut wire, "repo", json!({"kind": "branch"}));
    assert_eq!((&summary["base"], &summary["ahead"]), (&json!("develop"), &json!(2)));
    let expected =
        [("modified edited +1 -0", "\n+one\n"), ("renamed new +0 -0", "rename from old")];
    assert_entries(&mut wire, &entries, &expected);
    let since = with(entries[0].clone(), json!({"old": entries[0]["new"], "new": "working"}));
    assert!(diffs(&mut wire, "repo", &[since])[0]["text"].to_string().contains("+uncommitted"));
    assert_eq!(compare(&mut wire, "repo", json!({"kind": "branch", "base": "main"})).1.len(), 3);

    let described = wire.request(json!({"type": "describeRepository", "root": "repo"}));
    assert_eq!(described["branches"], json!(["develop", "main"]));
    assert_eq!(described["related"][0]["branch"], "main");
    let commits = described["commits"].as_array().unwrap();
    let subjects = Vec::from_iter(commits.iter().map(|it| &it["subject"]));
    assert_eq!(subjects, ["Rename it", "one", "develop", "first"]);
    let mut show = |n: usize| {
        compare(&mut wire, "repo", json!({"kind": "commit", "commit": commits[n]["id"]}))
    };
    assert_eq!(show(0).0["commit"]["body"], "For a reason.");
    assert_eq!(brief(&show(3).1[0]), "added both +20 -0");
}

#[test]
fn the_files_inside_a_submodule_or_a_worktree_are_listed_and_can_be_opened() {
    let (desk, mut wire, _) = repository(
        "git clone -q . ../library; git submodule -q add ../library sub; git commit -qm sub
        echo inside >> sub/edited; git worktree add -q -b agent trees/agent; echo x > trees/agent/new",
    );
    let (_, entries) = working(&mut wire, "repo");
    assert_eq!(briefs(&entries), ["unstaged modified sub", "untracked added trees/agent"]);
    assert_eq!(
        entries[0]["nested"],
        json!({"kind": "submodule", "changed": 1, "paths": ["edited"]})
    );
    assert_eq!(entries[1]["nested"], json!({"kind": "worktree", "changed": 1, "paths": ["new"]}));
    assert_eq!(briefs(&working(&mut wire, "repo/sub").1), ["unstaged modified edited +1 -0"]);

    let mut related =
        |root| wire.request(json!({"type": "describeRepository", "root": root}))["related"].take();
    let at = |path| desk.home().join(path);
    let agent = json!({"path": at("repo/trees/agent"), "kind": "worktree", "branch": "agent"});
    assert_eq!(related("repo"), json!([agent, {"path": at("repo/sub"), "kind": "submodule"}]));
    assert_eq!(related("repo/sub"), json!([{"path": at("repo"), "kind": "superproject"}]));

    sh(&desk, "git -C repo/sub commit -qam moved");
    let (_, entries) = working(&mut wire, "repo");
    assert_eq!(entries[0]["nested"]["moved"], true);
    assert!(diffs(&mut wire, "repo", &entries[..1])[0].to_string().contains("+Subproject commit"));
}

#[test]
fn a_filtered_file_names_its_filter_in_place_of_false_changes() {
    let (_desk, mut wire, _) = repository(
        "git config filter.upper.clean 'tr a-z A-Z'; echo '*.txt filter=upper' > .gitattributes
        echo 'edited filter=unconfigured' >> .gitattributes; echo quiet > a.txt; git add .; git commit -qm a
        touch -t 202001010000 a.txt; echo more >> edited
        echo loud > b.txt; touch -t 202001010000 b.txt; git add b.txt",
    );
    let (_, entries) = working(&mut wire, "repo");
    let expected = [
        ("unstaged modified a.txt filtered upper", ""),
        ("staged added b.txt upper +1 -0", "+LOUD"),
        ("unstaged modified edited +1 -0", "+more"),
    ];
    assert_entries(&mut wire, &entries, &expected);
}

#[test]
fn reviewing_runs_nothing_that_a_config_names_and_changes_no_file() {
    let signed = r#"
        git config gpg.program ~/trap; git config log.showSignature true
        git cat-file commit HEAD | sed 's/^committer.*/&\ngpgsig -----BEGIN PGP SIGNATURE-----/' > ../signed
        git -c core.fsmonitor= update-ref refs/heads/topic $(git hash-object -w -t commit --no-filters ../signed)
        git symbolic-ref HEAD refs/heads/topic"#;
    let (desk, mut wire, _) = repository(&format!("{TRAPS}{signed}"));
    let fingerprint = || sh(&desk, "find repo -type f | sort | xargs cksum; ls -i repo/.git/index");
    let before = fingerprint();
    let last = json!({"kind": "commit", "commit": "HEAD"});
    for root in ["repo", "repo/sub"] {
        assert_eq!(
            wire.request(json!({"type": "describeRepository", "root": root}))["type"],
            "repository"
        );
        for comparison in [json!({"kind": "working"}), last.clone(), json!({"kind": "branch"})] {
            let (_, entries) = compare(&mut wire, root, comparison);
            assert!(diffs(&mut wire, root, &entries).iter().all(|diff| diff["text"].is_string()));
        }
    }
    assert_eq!(sh(&desk, "cat ran 2>/dev/null || true"), "");
    assert_eq!(fingerprint(), before);
    assert_ne!(sh(&desk, "git -C repo log -1 > /dev/null 2>&1; cat ran"), "", "no trap was set");
}

#[test]
fn a_long_list_is_complete_up_to_its_limit() {
    let (desk, mut wire, _) = repository("echo z > z; git add z");
    for number in 0..5001 {
        desk.write(format!("repo/many/{number:04}"), "one\ntwo\n");
    }
    let (summary, entries) = working(&mut wire, "repo");
    assert!(summary["truncated"] == true && entries.len() == 5000);
    let is_complete = |(n, entry)| brief(entry) == format!("untracked added many/{n:04} +2 -0");
    assert!(entries[..4999].iter().enumerate().all(is_complete));
    assert!(brief(&entries[4999]) == "staged added z +1 -0" && summary["staged"].is_string());

    stdout_of(desk.program("git").args(["-C", "repo", "add", "many"]).output().unwrap());
    let summary =
        wire.request(json!({"type": "compare", "root": "repo", "comparison": {"kind": "working"}}));
    assert!(summary["truncated"] == true && summary["staged"].is_null(), "{summary}");
}

#[test]
fn what_cannot_be_compared_is_refused_with_its_cause() {
    let (_desk, mut wire, _) =
        repository("git init -q ../empty; echo a > ../empty/a; git -C ../empty add a");
    let (_, entries) = working(&mut wire, "empty");
    assert_eq!(briefs(&entries), ["staged added a +1 -0"]);
    assert!(diffs(&mut wire, "empty", &entries)[0]["text"].to_string().contains("+a"));
    for (root, comparison, words) in [
        ("empty", json!({"kind": "branch"}), "no commits yet"),
        ("empty", json!({"kind": "commit", "commit": "HEAD"}), "no commits yet"),
        ("repo", json!({"kind": "branch"}), "Choose a base"),
        (
            "repo",
            json!({"kind": "branch", "base": "--output=x"}),
            "no commit or branch “--output=x”",
        ),
        ("gone", json!({"kind": "working"}), "is no directory"),
        ("~", json!({"kind": "working"}), "is not in a git repository"),
    ] {
        let answer =
            wire.request(json!({"type": "compare", "root": root, "comparison": comparison}));
        assert!(
            answer["code"] == "not_found" && answer["msg"].to_string().contains(words),
            "{answer}"
        );
    }
    let outside = json!({"path": "../.gitconfig", "old": "empty", "new": "working"});
    assert!(diffs(&mut wire, "repo", &[outside])[0]["error"].to_string().contains("not a file of"));
    let option = json!({"type": "readBlob", "root": "repo", "blob": "--batch"});
    assert_eq!(wire.request(option)["code"], "bad_message");
}
