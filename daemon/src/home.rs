//! Where Transom keeps its state and sockets.

use std::{
    env,
    fs::{self, DirBuilder, File, OpenOptions},
    io,
    os::unix::{
        ffi::OsStrExt,
        fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, symlink},
    },
    path::{self, Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use nix::unistd::geteuid;
use ring::digest;
use transom_files::BaseDirs;
use transom_holder::SessionPaths;
use transom_platform as platform;

/// A socket's whole path must fit in 104 bytes on macOS, and our names take up to 18.
const LONGEST_SOCKET_DIRECTORY: usize = 84;

/// Transom's own directory, and the paths of the files in it.
#[derive(Clone, Debug)]
pub struct Home {
    root: PathBuf,
    /// `run/`, or a short link to it.
    sockets: PathBuf,
}

impl Home {
    /// `TRANSOM_HOME`, or the platform's place for state. Makes it if it is missing.
    pub fn open() -> Result<Self> {
        let root = match env::var_os("TRANSOM_HOME").filter(|root| !root.is_empty()) {
            Some(root) => path::absolute(root)?,
            None => platform::state_directory(&user_home()).join("transom"),
        };
        Self::at(root.clone()).with_context(|| format!("could not use {}", root.display()))
    }

    /// Uses `root`, and makes the directories in it that are missing.
    pub fn at(root: PathBuf) -> Result<Self> {
        for name in ["run", "sessions", "machines"] {
            make_private_directory(&root.join(name))?;
        }
        let run = root.join("run");
        let fits = run.as_os_str().len() <= LONGEST_SOCKET_DIRECTORY;
        Ok(Self { sockets: if fits { run } else { short_link_to(&run)? }, root })
    }

    /// The directory itself.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// This computer's private keys.
    pub fn identity(&self) -> PathBuf {
        self.root.join("identity.json")
    }

    /// The user's settings.
    pub fn settings(&self) -> PathBuf {
        self.root.join("settings.json")
    }

    /// The paired devices.
    pub fn devices(&self) -> PathBuf {
        self.root.join("devices.json")
    }

    /// The devices whose pairing the command line has already announced to the user.
    pub fn announced(&self) -> PathBuf {
        self.root.join("announced.json")
    }

    /// The devices' push subscriptions.
    pub fn subscriptions(&self) -> PathBuf {
        self.root.join("push.json")
    }

    /// The log that the daemon and the holders write to.
    pub fn log(&self) -> PathBuf {
        self.root.join("daemon.log")
    }

    /// The machines that this computer is a device of.
    pub fn machines(&self) -> PathBuf {
        self.root.join("machines")
    }

    /// The id that this computer gives to the machines that it is a device of.
    pub fn install(&self) -> PathBuf {
        self.root.join("install.json")
    }

    /// The socket on which local commands open a channel to the daemon.
    pub fn wire_socket(&self) -> PathBuf {
        self.sockets.join("daemon.sock")
    }

    /// The socket on which the daemon takes START frames.
    pub fn start_socket(&self) -> PathBuf {
        self.sockets.join("start.sock")
    }

    /// Where the sessions' sockets and stored files are.
    pub fn session_paths(&self) -> SessionPaths {
        SessionPaths { sockets: self.sockets.clone(), stored: self.root.join("sessions") }
    }

    /// Locked for as long as a daemon runs.
    pub fn daemon_lock(&self) -> Result<File> {
        open_lock(&self.daemon_lock_path())
    }

    /// The file that [`Self::daemon_lock`] opens.
    pub fn daemon_lock_path(&self) -> PathBuf {
        self.root.join("run/daemon.lock")
    }

    /// Locked by a command while it starts the daemon, or changes stored files in its absence.
    pub fn command_lock(&self) -> Result<File> {
        // Where the file can't be made, no other command can make it, and all lock its directory.
        open_lock(&self.root.join("run/command.lock"))
            .or_else(|error| File::open(self.root.join("run")).map_err(|_| error))
    }
}

/// The user's own home directory.
pub fn user_home() -> PathBuf {
    env::home_dir().unwrap_or_else(|| "/".into())
}

/// Where the paths of a request start if it names no session.
pub fn at_home() -> BaseDirs {
    BaseDirs::at_home(user_home())
}

/// Resolves `~`, and relative paths too, against the user's home directory.
pub fn expand_home(path: &str) -> PathBuf {
    let path = Path::new(path);
    user_home().join(path.strip_prefix("~").unwrap_or(path))
}

/// Opens for appending, and creates if needed, a file that only this user can read.
pub fn open_private(path: &Path) -> io::Result<File> {
    OpenOptions::new().append(true).create(true).mode(0o600).open(path)
}

/// Makes the directory if it is missing, and makes sure that only this user can enter it.
pub fn make_private_directory(path: &Path) -> Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    let found = fs::symlink_metadata(path)?;
    ensure!(found.uid() == geteuid().as_raw(), "{} belongs to another user", path.display());
    if found.mode() & 0o077 != 0 {
        fs::set_permissions(path, fs::Permissions::from_mode(0o700))?;
    }
    Ok(())
}

/// Opens a lock file for writing, which NFS requires, or for reading if the disk is read-only.
fn open_lock(path: &Path) -> Result<File> {
    let opened = open_private(path).or_else(|error| File::open(path).map_err(|_| error));
    opened.with_context(|| format!("could not open {}", path.display()))
}

/// A link under `/tmp` to a directory whose own path is too long for sockets.
fn short_link_to(directory: &Path) -> Result<PathBuf> {
    // Not `TMPDIR`: every process must arrive at the same name, whatever its environment.
    let links = PathBuf::from(format!("/tmp/transom-{}", geteuid()));
    make_private_directory(&links)?;
    let hash = digest::digest(&digest::SHA256, directory.as_os_str().as_bytes());
    let link = links.join(hex::encode(&hash.as_ref()[..12]));
    match symlink(directory, &link) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error.into()),
        _ => Ok(link),
    }
}
