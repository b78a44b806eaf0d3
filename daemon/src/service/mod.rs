//! Has the system's service manager start the daemon at login or boot, and again if it fails.

mod launchd;
mod systemd;

use std::{
    env, fs, io,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use transom_store as store;

pub use self::launchd::ask_for_local_network;
use crate::home::Home;

/// In every file that we write. One without it is the user's own, and is left alone.
const SIGNATURE: &str = "Written by `transom service install`, which replaces any changes.";
/// What the daemon reads from its environment, and a service manager would not give it.
const INHERITED: [&str; 8] = [
    "SHELL",
    "TRANSOM_TRANSPORT",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "HTTPS_PROXY",
    "https_proxy",
    "NO_PROXY",
    "no_proxy",
];

/// How the daemon is to be started.
pub struct Definition {
    program: String,
    environment: Vec<(&'static str, String)>,
    log: String,
}

/// A service manager: systemd or launchd.
pub trait Manager {
    /// Where the service's file belongs.
    fn file(&self) -> PathBuf;
    /// The text of that file.
    fn describe(&self, definition: &Definition) -> Result<String>;
    /// Fails if the manager can't be reached. It is called before anything is changed.
    fn check(&self) -> Result<()>;
    /// Starts the daemon now, and at each login or boot. May give advice for the user.
    fn start(&self) -> Result<Option<String>>;
    /// Stops the daemon, and unloads the service.
    fn stop(&self) -> Result<()>;
    /// Folders in the user's home that a service may read only with the user's consent.
    fn protected_folders(&self) -> &'static [&'static str] {
        &[]
    }
}

pub fn manager() -> &'static dyn Manager {
    if cfg!(target_os = "macos") { &launchd::Launchd } else { &systemd::Systemd }
}

/// Writes the service's file, unless the user has one of their own there.
pub fn write(manager: &dyn Manager, home: &Home) -> Result<()> {
    let (file, text) = (manager.file(), manager.describe(&Definition::for_home(home)?)?);
    is_installed(&file)?;
    manager.check()?;
    file.parent().map(fs::create_dir_all).transpose()?;
    // Private, since a proxy's address may hold a password.
    store::replace(&file, &[text.as_bytes()])
        .with_context(|| format!("could not write {}", file.display()))
}

/// Returns whether there was a service to remove.
pub fn remove(manager: &dyn Manager) -> Result<bool> {
    let was_installed = is_installed(&manager.file())?;
    if was_installed {
        manager.stop()?;
        fs::remove_file(manager.file())?;
    }
    Ok(was_installed)
}

impl Definition {
    fn for_home(home: &Home) -> Result<Self> {
        let mut environment = vec![("TRANSOM_HOME", plain(home.root())?)];
        for name in INHERITED {
            if let Some(value) = env::var_os(name).filter(|value| !value.is_empty()) {
                let is_path = name.starts_with("SSL_");
                let value = if is_path { std::path::absolute(value)? } else { value.into() };
                environment.push((name, plain(&value).context(name)?));
            }
        }
        Ok(Self { program: plain(&program()?)?, environment, log: plain(&home.log())? })
    }
}

/// The path of this program. One on `PATH` is preferred, because a package manager's link stays
/// valid across upgrades while its target doesn't.
fn program() -> io::Result<PathBuf> {
    let real = env::current_exe()?.canonicalize()?;
    let path = env::var_os("PATH").unwrap_or_default();
    let is_this =
        |name: &PathBuf| name.is_absolute() && name.canonicalize().is_ok_and(|it| it == real);
    let named = env::split_paths(&path).map(|folder| folder.join("transom")).find(is_this);
    Ok(named.unwrap_or(real))
}

fn plain(path: &Path) -> Result<String> {
    let text = path.to_str().filter(|text| !text.contains(char::is_control));
    Ok(text.with_context(|| format!("a service's file can't hold {path:?}"))?.into())
}

fn is_installed(file: &Path) -> Result<bool> {
    let text = match fs::read_to_string(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(false),
        text => text.with_context(|| format!("could not read {}", file.display()))?,
    };
    ensure!(
        text.contains(SIGNATURE),
        "{} was not written by this command; move it away first",
        file.display()
    );
    Ok(true)
}

fn run(program: &str, arguments: &[&str]) -> Result<()> {
    let output = Command::new(program).args(arguments).stdin(Stdio::null()).output();
    let output = output.with_context(|| format!("could not run {program}"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "`{program} {}`: {}", arguments.join(" "), complaint.trim());
    Ok(())
}
