//! The daemon's view of its sessions. Holders own them; this finds, follows and asks the holders.

mod attention;
pub mod environment;
mod exited;
mod holder_calls;
mod idempotency;
mod info;
mod launch;
mod lifecycle;
mod messages;
mod viewer;

use std::{
    collections::BTreeMap,
    io,
    path::PathBuf,
    sync::Arc,
    time::{Duration, SystemTime},
};

use futures_util::future::join_all;
use nix::{sys::signal::Signal, unistd::Pid};
use tokio::sync::watch;
use transom_holder::{
    SessionPaths,
    protocol::{Reply, Request},
    record::Facts,
};
use transom_spec::wire::{ErrorCode, Exit, ExitReason, Refusal, SessionId, SessionInfo};

pub use self::viewer::{Controls, Read, Snapshot, Viewer};
use self::{launch::Launches, messages::Messages};
use crate::home::Home;

/// A stopped holder mustn't keep the daemon from starting; it is listed once it answers.
const RECOVERY_PATIENCE: Duration = Duration::from_secs(3);
const LOST: Exit = Exit { code: u8::MAX, signal: None, reason: ExitReason::Lost };

#[derive(Clone)]
pub struct Sessions {
    home: Arc<Home>,
    paths: Arc<SessionPaths>,
    table: watch::Sender<BTreeMap<SessionId, Entry>>,
    launches: Arc<Launches>,
    messages: Arc<Messages>,
    open_files: u64,
}

struct Entry {
    facts: Facts,
    /// The holder's process, until the exit.
    holder: Option<Pid>,
    exited_at: Option<SystemTime>,
}

/// Where a session's relative paths may start.
pub struct Directories {
    pub current: PathBuf,
    /// Latest first.
    pub earlier: Vec<PathBuf>,
}

impl Sessions {
    /// Finds the sessions that earlier daemons left. New ones get `open_files` as their soft limit.
    pub async fn recover(home: Home, open_files: u64) -> io::Result<Self> {
        let paths = home.session_paths();
        let ids = paths.session_ids()?;
        let sessions = Self {
            paths: paths.into(),
            home: home.into(),
            table: watch::Sender::default(),
            launches: Arc::default(),
            messages: Arc::default(),
            open_files,
        };
        join_all(ids.iter().map(|id| sessions.adopt(id, RECOVERY_PATIENCE))).await;
        Ok(sessions)
    }

    /// As the holders last reported them, oldest first.
    pub fn reported(&self) -> Vec<SessionInfo> {
        let table = self.table.borrow();
        let mut all: Vec<&Facts> = table.values().map(|entry| &entry.facts).collect();
        all.sort_by_key(|facts| (facts.created_at, facts.created_nanos));
        info::fitted(all.into_iter().map(info::describe).collect())
    }

    /// The same, with a fresh look at what each is running.
    pub fn list(&self) -> Vec<SessionInfo> {
        info::fitted(self.reported().into_iter().map(info::refresh).collect())
    }

    /// Wakes whenever [`Self::reported`] may have changed.
    pub fn changes(&self) -> watch::Receiver<impl Sized + use<>> {
        self.table.subscribe()
    }

    pub fn directories(&self, id: &SessionId) -> Result<Directories, Refusal> {
        self.facts(id).map(|facts| info::directories(&facts))
    }

    pub async fn peek(&self, id: &SessionId, rows: usize) -> Result<Vec<String>, Refusal> {
        if let Some(Reply::Preview { lines }) = self.ask(id, Request::Peek { rows }, &[]).await? {
            return Ok(lines);
        }
        let stored = self.stored_screen(id).await?;
        let mut lines = stored.map(|screen| screen.about.preview).unwrap_or_default();
        Ok(lines.split_off(lines.len().saturating_sub(rows)))
    }

    pub async fn signal(&self, id: &SessionId, name: &str) -> Result<(), Refusal> {
        let name = format!("SIG{}", name.trim().to_uppercase().trim_start_matches("SIG"));
        if name.parse::<Signal>().is_err() {
            return Err(Refusal::new(ErrorCode::BadMessage, "There is no signal of that name."));
        }
        self.ask(id, Request::Signal { name }, &[]).await?.map(drop).ok_or_else(ended)
    }

    pub async fn update(
        &self,
        id: &SessionId,
        name: Option<String>,
        pinned: Option<bool>,
    ) -> Result<(), Refusal> {
        let request = Request::Update { name: name.clone(), pinned };
        self.change(id, request, |facts| facts.update(name.as_deref(), pinned)).await
    }

    /// Has the holder make a change or, if it has gone, makes and stores it here.
    async fn change(
        &self,
        id: &SessionId,
        request: Request,
        change: impl FnOnce(&mut Facts),
    ) -> Result<(), Refusal> {
        let reply = self.call(id, &request, &[]).await?.map(|(reply, ..)| reply);
        let facts = self.amend(id, change)?;
        match reply {
            Some(Reply::Refused(not_stored)) => Err(not_stored),
            Some(_) => Ok(()),
            None => facts.save_change(&self.paths),
        }
    }

    /// Changes what is listed, and gives the result.
    fn amend(&self, id: &SessionId, change: impl FnOnce(&mut Facts)) -> Result<Facts, Refusal> {
        self.table.send_modify(|table| table.get_mut(id).map_or((), |it| change(&mut it.facts)));
        self.facts(id)
    }

    fn facts(&self, id: &SessionId) -> Result<Facts, Refusal> {
        self.table.borrow().get(id).map(|entry| entry.facts.clone()).ok_or_else(unknown)
    }
}

fn unknown() -> Refusal {
    Refusal::new(ErrorCode::NotFound, "There is no such session.")
}

fn ended() -> Refusal {
    Refusal::new(ErrorCode::Failed, "That session has ended.")
}
