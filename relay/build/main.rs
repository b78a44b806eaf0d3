//! Builds the web app in a copy under `OUT_DIR`, so that nothing is written into the source tree.
#![allow(clippy::print_stdout, reason = "Cargo reads a build script's output")]

use std::{
    env, fs, io,
    path::{Path, PathBuf},
    process::Command,
};

/// What the app's build never reads, so that changing it rebuilds nothing.
const NOT_INPUTS: [&str; 7] =
    ["node_modules", "dist", "tests", "bench", "eslint.config.js", "vitest.config.js", "README.md"];

/// What Vite needs.
const NODE: &str = "Node.js 20.19, or 22.12 and later";

fn main() {
    if let Err(error) = build() {
        println!("cargo::error=can't build the web app: {error}");
    }
}

fn build() -> io::Result<()> {
    let directory = |variable| env::var_os(variable).map(PathBuf::from).unwrap_or_default();
    let (package, out) = (directory("CARGO_MANIFEST_DIR"), directory("OUT_DIR"));
    // Clippy runs this script a second time, and needs only a table of the right type.
    if cfg!(clippy) {
        println!("cargo::rerun-if-changed=build");
        return fs::write(out.join("assets.rs"), "&[]");
    }
    let app = out.join("web");
    fs::create_dir_all(&app)?;
    for entry in fs::read_dir(&app)? {
        let path = entry?.path();
        if path.is_file() {
            fs::remove_file(path)?;
        } else if !path.ends_with("node_modules") {
            fs::remove_dir_all(path)?;
        }
    }
    for entry in fs::read_dir(package.join("../web"))? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if !NOT_INPUTS.contains(&&*name) && (!name.starts_with('.') || name == ".npmrc") {
            println!("cargo::rerun-if-changed=../web/{name}");
            copy(&package.join("../web").join(&name), &app.join(&name))?;
        }
    }

    let lock = fs::read(app.join("package-lock.json"))?;
    let installed = app.join("node_modules/.installed-from");
    if !fs::read(&installed).is_ok_and(|earlier| earlier == lock) {
        let flags =
            ["--omit=dev", "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund"];
        run(Command::new("npm").arg("ci").args(flags).current_dir(&app))?;
        fs::write(installed, lock)?;
    }
    run(Command::new("npm").args(["run", "build"]).current_dir(&app))?;

    println!("cargo::rerun-if-changed=build/pack.mjs");
    let profile = env::var("PROFILE").unwrap_or_default();
    run(Command::new("node").arg("build/pack.mjs").arg(app.join("dist")).arg(out).arg(profile))
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_file() {
        return fs::copy(from, to).map(drop);
    }
    fs::create_dir(to)?;
    for entry in fs::read_dir(from)? {
        let name = entry?.file_name();
        copy(&from.join(&name), &to.join(&name))?;
    }
    Ok(())
}

fn run(command: &mut Command) -> io::Result<()> {
    let program = command.get_program().display().to_string();
    let output = command.output().map_err(|error| {
        io::Error::other(format!("can't run {program} ({error}); install {NODE}"))
    })?;
    if output.status.success() {
        return Ok(());
    }
    for line in String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).lines() {
        println!("cargo::warning={line}");
    }
    Err(io::Error::other(format!(
        "{program} failed with {}; the build needs {NODE}",
        output.status
    )))
}
