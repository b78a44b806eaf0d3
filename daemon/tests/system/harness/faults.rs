//! Programs on a system that misbehaves, as the C files here describe.

use std::{path::PathBuf, process::Command};

use super::{Computer, stdout_of};

impl Computer {
    /// With a daemon that has the faults of `faults.c`.
    pub fn up_with_faults() -> Self {
        let computer = Self::new();
        let library = computer.preloadable("faults");
        stdout_of(computer.command(&["up"]).env("LD_PRELOAD", library).output().unwrap());
        computer
    }

    /// Compiles the C file of this name to a library for `LD_PRELOAD`.
    pub fn preloadable(&self, name: &str) -> PathBuf {
        let source = format!("{}/tests/system/harness/{name}.c", env!("CARGO_MANIFEST_DIR"));
        let library = self.state().with_file_name(format!("{name}.so"));
        let mut compile = Command::new("cc");
        compile.args(["-shared", "-fPIC", &source, "-ldl", "-o"]).arg(&library);
        stdout_of(compile.output().unwrap());
        library
    }
}
