//! The daemon's side of its sessions. Each session is owned by a holder process (see
//! `transom_holder`). [`Sessions`] starts holders, finds those that an earlier daemon left, keeps a
//! table of what they report, and passes requests on to them. For an exited session it reads what
//! the holder stored.

mod attention;
pub mod environment;
mod exited;
mod history;
mod holder_calls;
mod info;
mod launch;
mod lifecycle;
mod login;
mod look;
mod messages;
mod origin;
pub mod ssh_agent;
mod status;
mod viewer;

use std::{
    collections::BTreeMap,
    io,
    path::PathBuf,
    sync::{Arc, LazyLock},
    time::{Duration, SystemTime},
};

use futures_util::future::join_all;
use nix::{sys::signal::Signal, unistd::Pid};
use tokio::sync::watch;
use transom_holder::{
    SessionPaths, SessionRecord,
    protocol::{Reply, Request},
};
use transom_spec::wire::{ErrorCode, Exit, ExitReason, Refusal, SessionId, SessionInfo};

pub use self::{
    info::command_as_typed,
    launch::{FirstViewer, Replacement},
    login::LoginEnvironment,
    look::Sight,
    status::ProgramStatus,
    viewer::{Controls, PendingControls, Read, Snapshot, Viewer},
};
use self::{launch::Launches, messages::Messages, ssh_agent::AgentLinks};
use crate::home::Home;

/// How long the daemon's start waits for existing holders. One that is stopped is listed later,
/// once it answers.
const RECOVERY_TIMEOUT: Duration = Duration::from_secs(3);
/// The exit of a session whose holder vanished without reporting one.
const LOST: Exit = Exit { code: u8::MAX, signal: None, reason: ExitReason::Lost };

/// All sessions of this computer. Clones share them.
#[derive(Clone)]
pub struct Sessions {
    home: Arc<Home>,
    paths: Arc<SessionPaths>,
    /// Every listed session, running or exited.
    table: watch::Sender<BTreeMap<SessionId, Entry>>,
    launches: Arc<Launches>,
    login: LoginEnvironment,
    messages: Arc<Messages>,
    ssh_agents: Arc<AgentLinks>,
    /// The soft limit on open files for new sessions.
    open_files: u64,
}

/// One listed session.
struct Entry {
    record: SessionRecord,
    /// The holder's process, until the exit.
    holder: Option<Pid>,
    exited_at: Option<SystemTime>,
    /// What the daemon has found in the foreground, if the record says otherwise.
    seen: Option<info::InFront>,
}

/// Where a session's relative paths may start.
pub struct Directories {
    /// The working directory of the foreground process.
    pub current: PathBuf,
    /// The directories that it was in before, latest first.
    pub earlier: Vec<PathBuf>,
}

impl Sessions {
    /// Finds the sessions that earlier daemons left. New ones get `open_files` as their soft limit.
    pub async fn recover(home: Home, open_files: u64) -> io::Result<Self> {
        let paths = home.session_paths();
        let ids = paths.session_ids()?;
        LazyLock::force(&ssh_agent::OF_DAEMON);
        let ssh_agents = AgentLinks::of(&home);
        ssh_agents.retain(&ids);
        let sessions = Self {
            ssh_agents: ssh_agents.into(),
            paths: paths.into(),
            home: home.into(),
            table: watch::Sender::default(),
            launches: Arc::default(),
            login: LoginEnvironment::default(),
            messages: Arc::default(),
            open_files,
        };
        join_all(ids.iter().map(|id| sessions.adopt(id, RECOVERY_TIMEOUT))).await;
        Ok(sessions)
    }

    /// The sessions as they were last reported or seen, oldest first. The list fits in one message.
    pub fn reported(&self) -> Vec<SessionInfo> {
        let table = self.table.borrow();
        let mut all = Vec::from_iter(table.values());
        all.sort_by_key(|Entry { record, .. }| (record.created_at, record.created_nanos));
        let described = all.into_iter().map(|it| info::describe(&it.record, it.seen.clone()));
        info::fit_in_message(described.collect())
    }

    /// The answer to a `list` request.
    pub fn list(&self) -> Vec<SessionInfo> {
        self.look_at_foregrounds();
        self.reported()
    }

    /// Looks up each session's foreground process and directory anew. A holder does that only after
    /// input or output, and a script may move on without either.
    pub fn look_at_foregrounds(&self) {
        self.table.send_if_modified(|table| {
            let mut has_changed = false;
            for Entry { record, seen, .. } in table.values_mut() {
                let now = info::unreported(record);
                has_changed |= now != *seen;
                *seen = now;
            }
            has_changed
        });
    }

    /// Wakes whenever [`Self::reported`] may have changed.
    pub fn changes(&self) -> watch::Receiver<impl Sized + use<>> {
        self.table.subscribe()
    }

    /// The environment of the user's login shell.
    pub fn login_environment(&self) -> LoginEnvironment {
        self.login.clone()
    }

    /// The directories against which the session's relative paths are resolved.
    pub fn directories(&self, id: &SessionId) -> Result<Directories, Refusal> {
        self.record(id).map(|record| info::directories(&record))
    }

    /// The last `rows` rows of the session's screen, as plain text.
    pub async fn peek(&self, id: &SessionId, rows: usize) -> Result<Vec<String>, Refusal> {
        if let Some(Reply::Preview { lines }) = self.ask(id, Request::Peek { rows }, &[]).await? {
            return Ok(lines);
        }
        let stored = self.open_final_snapshot(id).await?;
        let mut lines = stored.map(|screen| screen.summary.preview).unwrap_or_default();
        Ok(lines.split_off(lines.len().saturating_sub(rows)))
    }

    /// Signals the session's foreground process group. `name` is such as `INT` or `sigint`.
    pub async fn signal(&self, id: &SessionId, name: &str) -> Result<(), Refusal> {
        let name = format!("SIG{}", name.trim().to_uppercase().trim_start_matches("SIG"));
        if name.parse::<Signal>().is_err() {
            return Err(Refusal::new(ErrorCode::BadMessage, "There is no signal of that name."));
        }
        self.ask(id, Request::Signal { name }, &[]).await?.map(drop).ok_or_else(ended)
    }

    /// Sets the session's name and its pin, each if it is given.
    pub async fn update(
        &self,
        id: &SessionId,
        name: Option<String>,
        pinned: Option<bool>,
    ) -> Result<(), Refusal> {
        let request = Request::Update { name: name.clone(), pinned };
        self.change(id, request, |record| record.update(name.as_deref(), pinned)).await
    }

    /// Has the holder make a change or, if it has gone, makes and stores it here.
    async fn change(
        &self,
        id: &SessionId,
        request: Request,
        change: impl FnOnce(&mut SessionRecord),
    ) -> Result<(), Refusal> {
        let reply = self.call(id, &request, &[]).await?.map(|answered| answered.reply);
        let record = self.change_listed(id, change)?;
        match reply {
            Some(Reply::Refused(not_stored)) => Err(not_stored),
            Some(_) => Ok(()),
            None => record.save_change(&self.paths),
        }
    }

    /// Changes the record in the table only, and gives the result.
    fn change_listed(
        &self,
        id: &SessionId,
        change: impl FnOnce(&mut SessionRecord),
    ) -> Result<SessionRecord, Refusal> {
        self.table.send_modify(|table| table.get_mut(id).map_or((), |it| change(&mut it.record)));
        self.record(id)
    }

    /// The session's record, as its holder last reported it.
    pub fn record(&self, id: &SessionId) -> Result<SessionRecord, Refusal> {
        self.table.borrow().get(id).map(|entry| entry.record.clone()).ok_or_else(unknown)
    }
}

fn unknown() -> Refusal {
    Refusal::new(ErrorCode::NotFound, "There is no such session.")
}

fn ended() -> Refusal {
    Refusal::new(ErrorCode::Failed, "That session has ended.")
}
