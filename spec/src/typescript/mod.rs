//! Writes this crate's messages, constants and limits as TypeScript, for the web app.
//!
//! The files are checked in, so that building the app needs no Rust. The test here fails when they
//! are stale, and `scripts/generate` runs it in the mode that rewrites them.

mod answers;
mod constants;
mod limits;
mod types;

use std::{env, fs, path::Path};

const HEADER: &str = "// Generated from the Rust crate in spec/ by scripts/generate. Don't edit.\n";

#[test]
fn the_web_apps_generated_files_are_current() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../web/src/protocol/generated");
    for (name, body) in [
        ("wire.ts", types::declarations()),
        ("answers.ts", answers::table()),
        ("constants.ts", constants::declarations()),
        ("limits.ts", limits::declarations()),
    ] {
        let (path, generated) = (folder.join(name), format!("{HEADER}\n{body}"));
        if fs::read_to_string(&path).is_ok_and(|stored| stored == generated) {
            continue;
        }
        assert!(env::var_os("TRANSOM_GENERATE").is_some(), "{name} is stale: run scripts/generate");
        fs::write(path, generated).unwrap();
    }
}

/// A documented constant. JSON is a TypeScript literal too.
fn constant(doc: &str, name: &str, value: &serde_json::Value) -> String {
    let literal = if value.is_object() { " as const" } else { "" };
    format!("/** {doc} */\nexport const {name} = {value:#}{literal};\n")
}
