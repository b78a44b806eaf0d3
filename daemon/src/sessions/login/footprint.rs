//! What a reading of the login shell's environment depends on: the shells' usual start-up files, and
//! the things that its variables name.

use std::{
    collections::{BTreeMap, BTreeSet},
    env,
    ffi::OsStr,
    fs,
    os::unix::{ffi::OsStrExt, fs::MetadataExt},
    path::{Path, PathBuf},
};

use nix::{sys::signal::kill, unistd::Pid};

use crate::{
    home::user_home,
    sessions::environment::{self, Entries},
};

/// Start-up files, and directories of them. Those of all shells count, since one shell's files
/// often source another's.
const IN_HOME: &[&str] = &[
    ".bash_aliases",
    ".bash_login",
    ".bash_profile",
    ".bashrc",
    ".bashrc.d",
    ".cshrc",
    ".kshrc",
    ".login",
    ".profile",
    ".tcshrc",
];
const IN_ZDOTDIR: &[&str] = &[".zlogin", ".zprofile", ".zshenv", ".zshrc"];
const IN_CONFIG: &[&str] = &["fish/conf.d", "fish/config.fish", "fish/fish_variables"];
const IN_ETC: &[&str] = &[
    "bash.bashrc",
    "bashrc",
    "environment",
    "fish/conf.d",
    "fish/config.fish",
    "paths",
    "paths.d",
    "profile",
    "profile.d",
    "zlogin",
    "zprofile",
    "zsh",
    "zshenv",
    "zshrc",
];
const ETC: &[&str] = &["/etc", "/usr/local/etc", "/opt/homebrew/etc"];
/// The usual `.profile` puts these on `PATH` only if they exist, and installers create them.
const ADDED_TO_PATH: &[&str] = &["bin", ".local/bin"];
/// With the user's home, these are where start-up files make things that don't last. Paths elsewhere
/// aren't looked at, since they may be on a slow mount.
const TRANSIENT: &[&str] = &["/private", "/run", "/tmp", "/var"];

/// The state of those things when they were noted. Every method reads the disk.
#[derive(Default)]
pub struct Footprint {
    /// `None` for a file that is missing.
    files: BTreeMap<PathBuf, Option<Version>>,
    /// Whether each of these paths exists.
    presence: BTreeMap<PathBuf, bool>,
    /// An agent that is killed leaves its socket behind.
    ssh_agent: Option<Pid>,
}

/// A file's inode, its size, and the time of its last change, which no tool can set back.
type Version = (u64, u64, i64, i64);

impl Footprint {
    /// Notes the start-up files of a shell with these variables, unless they are noted already.
    pub fn note_start_up_files(&mut self, variables: &Entries) {
        let home = user_home();
        let named = |name| values(variables, name).map(PathBuf::from).filter(|it| it.is_absolute());
        let zsh = named("ZDOTDIR").chain([home.clone()]).map(|it| (it, IN_ZDOTDIR));
        let config = named("XDG_CONFIG_HOME").chain([home.join(".config")]);
        let directories = zsh
            .chain(config.map(|it| (it, IN_CONFIG)))
            .chain(ETC.iter().map(|it| (it.into(), IN_ETC)))
            .chain([(home.clone(), IN_HOME)]);
        let usual = directories.flat_map(|(it, names)| names.iter().map(move |name| it.join(name)));
        for path in usual.chain(named("ENV")) {
            // A directory's own version tells of files that are added or removed.
            self.note_file(path.clone());
            for entry in fs::read_dir(path).into_iter().flatten().flatten() {
                self.note_file(entry.path());
            }
        }
        for path in ADDED_TO_PATH.iter().map(|name| home.join(name)) {
            self.presence.entry(path).or_insert_with_key(|path| path.exists());
        }
    }

    /// Notes the files that `earlier` has, as they are now.
    pub fn note_files_of(&mut self, earlier: &Self) {
        earlier.files.keys().for_each(|path| self.note_file(path.clone()));
    }

    /// Notes the SSH agent and the paths that the variables name, such as a directory that the
    /// start-up files made, so that it shows when one has gone.
    pub fn note_what_is_named(&mut self, variables: &Entries) {
        let home = user_home();
        let is_transient = |path: &PathBuf| {
            path.starts_with(&home) || TRANSIENT.iter().any(|root| path.starts_with(root))
        };
        let all = variables.iter().filter_map(|entry| environment::split(entry));
        let paths = all.flat_map(|(_, value)| env::split_paths(OsStr::from_bytes(value)));
        let paths = BTreeSet::from_iter(paths.filter(is_transient));
        for path in paths.into_iter().filter(|path| path.exists()) {
            self.presence.entry(path).or_insert(true);
        }
        let pid = values(variables, "SSH_AGENT_PID").find_map(|it| it.to_str()?.parse().ok());
        self.ssh_agent = pid.filter(|&pid| pid > 0).map(Pid::from_raw).filter(|&pid| is_alive(pid));
    }

    /// Whether all is still as it was noted.
    pub fn is_unchanged(&self) -> bool {
        self.files.iter().all(|(path, noted)| version(path) == *noted)
            && self.presence.iter().all(|(path, &existed)| path.exists() == existed)
            && self.ssh_agent.is_none_or(is_alive)
    }

    fn note_file(&mut self, path: PathBuf) {
        self.files.entry(path).or_insert_with_key(|path| version(path));
    }
}

fn values<'a>(variables: &'a Entries, wanted: &'a str) -> impl Iterator<Item = &'a OsStr> {
    let all = variables.iter().filter_map(|entry| environment::split(entry));
    all.filter(move |(name, _)| *name == wanted.as_bytes()).map(|(_, it)| OsStr::from_bytes(it))
}

/// Follows links, as the shell does: many people keep their start-up files in a repository.
fn version(path: &Path) -> Option<Version> {
    // A device changes whenever it is written to, and `ENV` may name `/dev/null`.
    let file = fs::metadata(path).ok().filter(|it| it.is_file() || it.is_dir())?;
    Some((file.ino(), file.size(), file.ctime(), file.ctime_nsec()))
}

fn is_alive(pid: Pid) -> bool {
    kill(pid, None).is_ok()
}
