//! A daemon on a file system that misbehaves as `faults.c` describes.

use std::process::Command;

use super::{Computer, stdout_of};

impl Computer {
    pub fn up_with_faults() -> Self {
        let computer = Self::new();
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/system/harness/faults.c");
        let library = computer.state().with_file_name("faults.so");
        let mut compile = Command::new("cc");
        stdout_of(
            compile
                .args(["-shared", "-fPIC", source, "-ldl", "-o"])
                .arg(&library)
                .output()
                .unwrap(),
        );
        stdout_of(computer.command(&["up"]).env("LD_PRELOAD", library).output().unwrap());
        computer
    }
}
