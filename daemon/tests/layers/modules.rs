//! Which of the daemon's modules may import which, checked against their source.

use std::{collections::BTreeSet, fs, path::Path};

use proc_macro2::{TokenStream, TokenTree};

/// The daemon's top-level modules, from low to high. Each may use those on earlier lines.
const LAYERS: &[&[&str]] = &[
    &["clock", "forwards", "home", "idempotency", "inbox", "uplink"],
    &["export", "service", "settings"],
    &["access", "sessions"],
    &["agents", "notify", "writes"],
    &["awake"],
    &["channel"],
    &["gate"],
    &["server"],
    &["cli"],
];

fn layer_of(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&module))
}

/// Adds the names that `code` takes from the crate's root, from a module `depth` levels below it.
/// It reads tokens and not a syntax tree, so that it also sees paths in a macro's arguments.
fn add_root_names(code: TokenStream, depth: usize, names: &mut BTreeSet<String>) {
    let is_colon = |token: &TokenTree| matches!(token, TokenTree::Punct(it) if it.as_char() == ':');
    let tokens: Vec<_> = code.into_iter().filter(|token| !is_colon(token)).collect();
    let is =
        |index: usize, word: &str| matches!(&tokens[index], TokenTree::Ident(it) if it == word);
    for (index, token) in tokens.iter().enumerate() {
        let supers = (0..index).rev().take_while(|&earlier| is(earlier, "super")).count();
        let follows_root = supers == depth || (index > 0 && is(index - 1, "crate"));
        match token {
            TokenTree::Ident(name) if follows_root => drop(names.insert(name.to_string())),
            TokenTree::Group(list) if follows_root => {
                let list = list.stream().into_iter().map(|it| it.to_string()).collect::<Vec<_>>();
                names.extend(list.split(|it| it == ",").filter_map(|path| path.first().cloned()));
            }
            TokenTree::Group(group) => {
                let is_module = index > 1 && is(index - 2, "mod");
                add_root_names(group.stream(), depth + usize::from(is_module), names);
            }
            _ => {}
        }
    }
}

/// The same for a module's file, or for every file in its folder.
fn add_root_names_under(path: &Path, depth: usize, names: &mut BTreeSet<String>) {
    if path.is_file() {
        return add_root_names(fs::read_to_string(path).unwrap().parse().unwrap(), depth, names);
    }
    for file in fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()) {
        add_root_names_under(&file, depth + usize::from(!file.ends_with("mod.rs")), names);
    }
}

#[test]
fn each_module_uses_only_those_below_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for path in fs::read_dir(source).unwrap().map(|entry| entry.unwrap().path()) {
        let module = path.file_stem().unwrap().to_str().unwrap();
        if ["lib", "main"].contains(&module) {
            continue;
        }
        let own = layer_of(module).unwrap_or_else(|| panic!("add the module {module} to LAYERS"));
        let mut names = BTreeSet::new();
        add_root_names_under(&path, 1, &mut names);
        for used in names.iter().filter(|&used| used != module) {
            assert!(layer_of(used).is_none_or(|it| it < own), "{module} may not use {used}");
        }
    }
}

#[test]
fn every_way_to_name_another_module_is_seen() {
    let code = "
        use crate::{gate::{Gate, Slot}, cli};
        use super::{sibling, other};
        use super::super::server::Server;
        fn f() { select! { _ = crate::notify::run() => {} } }
        mod tests { use super::super::sibling; use super::super::super::access; }";
    let mut names = BTreeSet::new();
    add_root_names(code.parse().unwrap(), 2, &mut names);
    assert!(names.iter().eq(["access", "cli", "gate", "notify", "server"]), "{names:?}");
}
