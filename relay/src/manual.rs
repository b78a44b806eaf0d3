//! Shell completions and man pages, made from a command line's grammar. Both programs use it.

use std::{fs, path::Path};

use anyhow::{Context, Result};
use clap::Command;
use clap_complete::Shell;

/// The script with which a shell completes the program `name`.
pub fn completions(name: &'static str, grammar: &Command, shell: Shell) -> Vec<u8> {
    // The generators would offer hidden subcommands too.
    let mut offered = Command::new(name)
        .version(env!("CARGO_PKG_VERSION"))
        .args(grammar.get_arguments())
        .subcommands(grammar.get_subcommands().filter(|it| !it.is_hide_set()));
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut offered, name, &mut script);
    script
}

/// Writes a man page for the program, and one for each of its subcommands.
pub fn write_man_pages(grammar: Command, directory: &Path) -> Result<()> {
    fs::create_dir_all(directory)
        .and_then(|()| clap_mangen::generate_to(grammar, directory))
        .with_context(|| format!("could not write man pages in {}", directory.display()))
}
