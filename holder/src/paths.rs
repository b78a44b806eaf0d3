//! Where a session's socket and stored files are.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use transom_spec::wire::SessionId;

/// The two directories in which holders and the daemon find each other's files. Both must exist.
#[derive(Clone, Debug)]
pub struct SessionPaths {
    /// Holds `ID.sock` for each running holder.
    pub sockets: PathBuf,
    /// Holds `ID.json` for each session, and `ID.screen` for each one that has exited.
    pub stored: PathBuf,
}

impl SessionPaths {
    /// The socket on which the session's holder listens.
    pub fn socket(&self, id: &SessionId) -> PathBuf {
        self.sockets.join(format!("{id}.sock"))
    }

    /// Every session that has a record or a socket, sorted by id. A holder makes its socket before
    /// it stores anything, so a new session may have only that.
    pub fn session_ids(&self) -> io::Result<Vec<SessionId>> {
        let mut ids = ids_in(&self.stored, ".json")?;
        // The daemon's own sockets, such as `daemon.sock`, share the directory.
        let is_session = |id: &SessionId| id.0.bytes().all(|byte| byte.is_ascii_hexdigit());
        ids.extend(ids_in(&self.sockets, ".sock")?.into_iter().filter(is_session));
        ids.sort();
        ids.dedup();
        Ok(ids)
    }

    /// Deletes the session's record and final snapshot, if they exist.
    pub fn remove_stored(&self, id: &SessionId) {
        let _ = fs::remove_file(self.final_snapshot(id));
        let _ = fs::remove_file(self.record(id));
    }

    pub(crate) fn record(&self, id: &SessionId) -> PathBuf {
        self.stored.join(format!("{id}.json"))
    }

    pub(crate) fn final_snapshot(&self, id: &SessionId) -> PathBuf {
        self.stored.join(format!("{id}.screen"))
    }
}

fn ids_in(directory: &Path, suffix: &str) -> io::Result<Vec<SessionId>> {
    let id = |entry: fs::DirEntry| Some(entry.file_name().to_str()?.strip_suffix(suffix)?.into());
    Ok(fs::read_dir(directory)?.flatten().filter_map(id).map(SessionId).collect())
}
