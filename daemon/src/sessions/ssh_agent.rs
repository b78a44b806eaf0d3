//! Makes a session's `SSH_AUTH_SOCK` follow the latest attach.
//!
//! A running program's environment can't be changed. So the variable names a symbolic link, one for
//! each session, and a local `transom attach` points that at its own agent. This is done in the
//! file system and not by a request, so no device can do it, and it needs nothing of a holder.
//!
//! A forwarded agent ends with its login. The agents that a link led to before are therefore kept,
//! as links too, and the daemon goes back to the latest of them when the present one is gone.

use std::{
    env,
    ffi::OsStr,
    fs::{self, File},
    io,
    os::unix::{ffi::OsStrExt, fs::symlink},
    path::{Path, PathBuf},
    sync::LazyLock,
    time::SystemTime,
};

use transom_spec::wire::SessionId;

use crate::home::Home;

/// The variable that names an SSH agent's socket.
pub const VARIABLE: &str = "SSH_AUTH_SOCK";
/// Of a session's link. `ID.ssh` is shorter than `ID.sock`, so it too fits in a socket's address.
const EXTENSION: &str = "ssh";
/// As many as Linux follows. It ends the walk around a loop.
const MAX_LINKS: usize = 40;

/// The daemon's own agent. If the daemon was started inside a session, this is what that session's
/// link led to then, since the link goes when the session does.
pub(super) static OF_DAEMON: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let named = PathBuf::from(env::var_os(VARIABLE)?);
    let own_session = env::var_os("TRANSOM_SESSION");
    let is_link = own_session.is_some_and(|id| named.file_stem() == Some(&id));
    Some(if is_link { final_target(&named) } else { named })
});

/// The links from one state directory's sessions to SSH agents.
#[derive(Clone)]
pub struct AgentLinks {
    /// Holds `ID.ssh`, the link that a session uses.
    sockets: PathBuf,
    /// Holds `ID.TIME`, a link to the agent that the session had until then.
    earlier: PathBuf,
}

/// The link of a session that is being started. Dropping it removes the link.
pub(super) struct NewLink(Option<PathBuf>);

impl AgentLinks {
    pub fn of(home: &Home) -> Self {
        let sockets = home.session_paths().sockets;
        Self { earlier: sockets.join("ssh-earlier"), sockets }
    }

    /// Points the session's link at `agent`, an absolute path. No program finds the link missing.
    pub fn point(&self, id: &SessionId, agent: &Path) -> io::Result<()> {
        let (link, agent) = (self.link(id), final_target(agent));
        let lock = File::open(&self.sockets)?;
        // Some network file systems can't lock a directory. A rare race is better than no agent.
        let _ = lock.lock();
        let before = fs::read_link(&link).ok();
        if before.as_ref() == Some(&agent) {
            return Ok(());
        }
        fs::create_dir_all(&self.earlier)?;
        let nanos = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let spare = self.earlier.join(format!("{id}.{nanos:020}"));
        symlink(agent, &spare)?;
        fs::rename(&spare, link).inspect_err(|_| drop(fs::remove_file(&spare)))?;
        if let Some(before) = before {
            // Without room for this, only the way back is lost.
            let _ = symlink(before, spare);
        }
        Ok(())
    }

    /// Gives each session whose agent has gone the latest earlier one that is still there, and
    /// forgets those that are of no more use.
    ///
    /// An agent counts as gone when its socket is. Connecting to a forwarded one, every second,
    /// would open a channel to the user's other computer each time.
    pub fn fall_back(&self) {
        let mut earlier = entries_of(&self.earlier);
        if earlier.is_empty() {
            return;
        }
        let Ok(lock) = File::open(&self.sockets) else { return };
        if let Err(fs::TryLockError::WouldBlock) = lock.try_lock() {
            return;
        }
        earlier.sort();
        for spare in earlier.iter().rev() {
            let link = self.link(&session_of(spare));
            let present = fs::read_link(&link).ok();
            if present.is_none() || present == fs::read_link(spare).ok() || !spare.exists() {
                let _ = fs::remove_file(spare);
            } else if !link.exists() {
                let _ = fs::rename(spare, link);
            }
        }
    }

    /// Makes the link of a new session, and puts it in place of the agent that `environment` names.
    ///
    /// If that names none, it is left so: many start-up files run an agent only in that case.
    pub(super) fn insert(&self, id: &SessionId, environment: &mut [Vec<u8>]) -> NewLink {
        let link = self.link(id);
        let named = environment.iter_mut().find_map(|entry| {
            let value = entry.strip_prefix(VARIABLE.as_bytes())?.strip_prefix(b"=")?;
            let agent = PathBuf::from(OsStr::from_bytes(value));
            agent.is_absolute().then_some((entry, agent))
        });
        let Some((entry, agent)) = named else { return NewLink(None) };
        match symlink(final_target(&agent), &link) {
            Ok(()) => *entry = entry_for(&link),
            Err(error) => {
                tracing::warn!(session = %id, %error, "its SSH agent can't follow attaches")
            }
        }
        NewLink(Some(link))
    }

    /// The environment's entry for the session's agent, if that is still there.
    pub(super) fn entry(&self, id: &SessionId) -> Option<Vec<u8>> {
        let link = self.link(id);
        link.exists().then(|| entry_for(&final_target(&link)))
    }

    /// Removes the session's link. [`Self::fall_back`] then forgets its earlier agents.
    pub(super) fn remove(&self, id: &SessionId) {
        let _ = fs::remove_file(self.link(id));
    }

    /// Removes the links of all other sessions, which a crash may have left.
    pub(super) fn retain(&self, ids: &[SessionId]) {
        for path in entries_of(&self.sockets) {
            if path.extension() == Some(EXTENSION.as_ref()) && !ids.contains(&session_of(&path)) {
                let _ = fs::remove_file(path);
            }
        }
    }

    fn link(&self, id: &SessionId) -> PathBuf {
        self.sockets.join(format!("{id}.{EXTENSION}"))
    }
}

impl NewLink {
    /// Leaves the link in place, now that the session exists.
    pub(super) fn keep(mut self) {
        self.0 = None;
    }
}

impl Drop for NewLink {
    fn drop(&mut self) {
        if let Some(link) = &self.0 {
            let _ = fs::remove_file(link);
        }
    }
}

/// Where a chain of links ends, whether or not anything is there. A link to a link would depend on
/// another session, or close a loop with a link that the user's start-up files keep.
fn final_target(path: &Path) -> PathBuf {
    let next = |path: &PathBuf| Some(path.parent()?.join(fs::read_link(path).ok()?));
    let chain = std::iter::successors(Some(path.to_owned()), next);
    chain.take(MAX_LINKS).last().unwrap_or_default()
}

fn entry_for(agent: &Path) -> Vec<u8> {
    [VARIABLE.as_bytes(), agent.as_os_str().as_bytes()].join(&b'=')
}

fn entries_of(directory: &Path) -> Vec<PathBuf> {
    fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

fn session_of(link: &Path) -> SessionId {
    SessionId(link.file_stem().unwrap_or_default().to_string_lossy().into())
}
