//! Real git repositories for the tests.

use super::*;
use crate::harness::stdout_of;

/// Makes git run a program that writes to `~/ran` wherever a config can, also in a submodule.
pub const TRAPS: &str = r#"git clone -q . ../library; git submodule -q add ../library sub; git commit -qm sub
        git -C sub commit -q --allow-empty -m moved; echo staged >> both; git add both
        printf '#!/bin/sh\necho "$0 $*" >> ~/ran\n' > ~/trap; chmod +x ~/trap
        for each in . sub; do (
            cd $each; state=$(git rev-parse --absolute-git-dir); mkdir -p $state/info $state/hooks
            echo changed >> edited; touch -t 202001010000 old
            printf "* filter=$each=a diff=a\nold filter=B$each\n" > $state/info/attributes
            cp ~/trap $state/hooks/post-index-change
            for key in core.fsmonitor core.pager diff.external diff.a.textconv diff.a.command \
                "filter.$each=a.clean" "filter.$each=a.smudge" filter.B$each.process
            do git config "$key" ~/trap; done
            git config filter.B$each.required true
        ); done
        git config diff.submodule diff; git config status.submoduleSummary true
        git config submodule.sub.ignore none; echo new > untracked"#;

const SET_UP: &str = "
    git config --global user.name Test; git config --global user.email test@example.com
    git config --global init.defaultBranch main; git config --global protocol.file.allow always
    git init -q repo; cd repo; mkdir src
    for name in edited both old gone src/deep; do seq -f \"$name %g\" 20 > $name; done
    git add .; git commit -qm first";

pub fn sh(desk: &Computer, script: &str) -> String {
    stdout_of(desk.program("sh").args(["-ec", script]).output().unwrap())
}

/// A repository after `script`, and a session inside it.
pub fn repository(script: &str) -> (Computer, Wire, String) {
    let desk = Computer::up();
    sh(&desk, &format!("{SET_UP}\n{script}"));
    let id = session_in(&desk, "repo/src");
    let wire = desk.wire();
    (desk, wire, id)
}

/// The `comparing` for the repository at `root`, and its entries.
#[track_caller]
pub fn compare(wire: &mut Wire, root: &str, comparison: Value) -> (Value, Vec<Value>) {
    let summary = wire.request(json!({"type": "compare", "root": root, "comparison": comparison}));
    let entries = lines_of(wire, &summary);
    assert_eq!(summary["total"], entries.len());
    (summary, entries)
}

#[track_caller]
pub fn working(wire: &mut Wire, root: &str) -> (Value, Vec<Value>) {
    compare(wire, root, json!({"kind": "working"}))
}

/// The JSON Lines of the stream that `opened` announces.
#[track_caller]
pub fn lines_of(wire: &mut Wire, opened: &Value) -> Vec<Value> {
    assert!(opened["ref"].is_number(), "{opened}");
    let (bytes, eof) = wire.collect(opened);
    assert!(eof["error"].is_null(), "{eof}");
    serde_json::Deserializer::from_slice(&bytes).into_iter().map(Result::unwrap).collect()
}
