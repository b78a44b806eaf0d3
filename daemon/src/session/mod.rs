//! The daemon's view of its sessions. Holders own them; this finds, follows and asks the holders.

mod attention;
pub mod environment;
mod info;
mod launch;
mod viewer;

use std::{collections::BTreeMap, fs, io, path::PathBuf, sync::Arc, time::Duration};

use bytes::Bytes;
use futures_util::future::join_all;
use nix::sys::signal::Signal;
use tokio::{net::UnixStream, sync::watch, time::timeout};
use transom_spec::{
    limits,
    wire::{ErrorCode, Exit, ExitReason, Refusal, SessionId, SessionInfo, Submit},
};

pub use self::viewer::{Controls, Read, Viewer};
use crate::{
    holder::{
        protocol::{self, Reader, Reply, Request, Writer},
        record::{self, Facts, Remains},
    },
    home::Home,
};

/// A stopped holder mustn't keep the daemon from starting; it is listed once it answers.
const HOLDER_PATIENCE: Duration = Duration::from_secs(3);
const LOST: Exit = Exit { code: u8::MAX, signal: None, reason: ExitReason::Lost };

#[derive(Clone)]
pub struct Sessions {
    home: Arc<Home>,
    table: watch::Sender<BTreeMap<SessionId, Facts>>,
    open_files: u64,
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
        let mut ids = home.stored_session_ids()?;
        ids.extend(home.holder_ids()?);
        ids.sort();
        ids.dedup();
        let sessions = Self { home: home.into(), table: watch::Sender::default(), open_files };
        join_all(ids.iter().map(|id| sessions.adopt(id))).await;
        Ok(sessions)
    }

    /// As the holders last reported them, oldest first.
    pub fn reported(&self) -> Vec<SessionInfo> {
        let table = self.table.borrow();
        let mut all: Vec<&Facts> = table.values().collect();
        all.sort_by_key(|facts| (facts.created_at, facts.created_nanos));
        all.into_iter().map(info::describe).collect()
    }

    /// The same, with a fresh look at what each is running.
    pub fn list(&self) -> Vec<SessionInfo> {
        self.reported().into_iter().map(info::refresh).collect()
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
        let mut lines = self.remains(id).await?.about.preview;
        Ok(lines.split_off(lines.len().saturating_sub(rows)))
    }

    pub async fn submit(&self, submit: Submit) -> Result<(), Refusal> {
        if submit.text.len() > limits::SUBMIT_TEXT {
            return Err(Refusal::new(ErrorCode::TooLarge, "A message can be at most 256 KiB."));
        }
        if !(1..=limits::SUBMIT_ID).contains(&submit.submit_id.len()) {
            return Err(Refusal::new(ErrorCode::BadMessage, "A submitId is 1 to 64 bytes."));
        }
        let enter = submit.enter.unwrap_or(true);
        let request = Request::Submit { submit_id: submit.submit_id, enter };
        self.ask(&submit.id, request, submit.text.as_bytes()).await?.map(drop).ok_or_else(ended)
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
        if self.ask(id, Request::Update { name: name.clone(), pinned }, &[]).await?.is_none() {
            let mut facts = self.once_exited(id).await.ok_or_else(unknown)?;
            facts.update(name.as_deref(), pinned);
            facts.save(&self.home).map_err(|e| Refusal::new(ErrorCode::Failed, e.to_string()))?;
        }
        self.table.send_modify(|table| {
            table.entry(id.clone()).and_modify(|facts| facts.update(name.as_deref(), pinned));
        });
        Ok(())
    }

    /// Ends the session if it runs, and takes it off the list.
    pub async fn close(&self, id: &SessionId) -> Result<(), Refusal> {
        self.ask(id, Request::Close, &[]).await?;
        self.once_exited(id).await;
        self.dismiss(id);
        Ok(())
    }

    fn facts(&self, id: &SessionId) -> Result<Facts, Refusal> {
        self.table.borrow().get(id).cloned().ok_or_else(unknown)
    }

    /// `None` if the session has left the list.
    async fn once_exited(&self, id: &SessionId) -> Option<Facts> {
        let mut table = self.table.subscribe();
        let is_over = |table: &BTreeMap<_, Facts>| table.get(id).is_none_or(|f| f.exit.is_some());
        table.wait_for(is_over).await.ok()?.get(id).cloned()
    }

    /// What an exited session left on disk: a blank screen if it left nothing.
    async fn remains(&self, id: &SessionId) -> Result<Remains, Refusal> {
        let size = self.once_exited(id).await.ok_or_else(unknown)?.size;
        let (home, id) = (self.home.clone(), id.clone());
        let loaded = tokio::task::spawn_blocking(move || Remains::load(&home, &id)).await;
        match loaded.map_err(io::Error::from).flatten() {
            Ok(remains) => Ok(remains),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Remains::blank(size)),
            Err(error) => Err(Refusal::new(
                ErrorCode::Failed,
                format!("The session's stored screen can't be read: {error}."),
            )),
        }
    }

    /// One request to the session's holder. `None` if the holder has gone.
    async fn ask(
        &self,
        id: &SessionId,
        request: Request,
        bytes: &[u8],
    ) -> Result<Option<Reply>, Refusal> {
        self.facts(id)?;
        match self.call(id, &request, bytes).await {
            Ok((Reply::Refused(refusal), ..)) => Err(refusal),
            Ok((Reply::Unknown, ..)) => Err(Refusal::new(
                ErrorCode::Unsupported,
                "That session was started by an older Transom, which can't do this.",
            )),
            Ok((reply, ..)) => Ok(Some(reply)),
            Err(error) if is_gone(&error) => Ok(None),
            Err(error) => Err(unreachable(error)),
        }
    }

    async fn call(
        &self,
        id: &SessionId,
        request: &Request,
        bytes: &[u8],
    ) -> io::Result<(Reply, Reader, Writer)> {
        let socket = UnixStream::connect(self.home.holder_socket(id)).await?;
        let (mut reader, mut writer) = protocol::split(socket);
        writer.send(request, bytes).await?;
        let (reply, _): (_, Bytes) = reader.receive().await?;
        Ok((reply, reader, writer))
    }

    /// Follows a session from now on, and returns once it is listed.
    async fn adopt(&self, id: &SessionId) {
        let follower = tokio::spawn(self.clone().follow(id.clone()));
        let mut table = self.table.subscribe();
        let listed = async { table.wait_for(|table| table.contains_key(id)).await.map(drop) };
        tokio::select! {
            _ = follower => {}
            _ = timeout(HOLDER_PATIENCE, listed) => {}
        }
    }

    async fn follow(self, id: SessionId) {
        let reports = async {
            let (mut reply, mut reader, _writer) = self.call(&id, &Request::Watch, &[]).await?;
            loop {
                if let Reply::Facts { facts, .. } = reply {
                    if facts.exit.is_some() {
                        return io::Result::Ok(*facts);
                    }
                    self.table.send_modify(|table| drop(table.insert(id.clone(), *facts)));
                }
                reply = reader.receive().await?.0;
            }
        };
        let last = match reports.await {
            Ok(facts) => Some(facts),
            Err(error) if is_gone(&error) => self.left_behind(&id),
            Err(error) => return tracing::error!(session = %id, %error, "can't follow a session"),
        };
        match last {
            Some(facts) if facts.exit.is_some_and(|exit| exit.reason == ExitReason::Closed) => {
                self.dismiss(&id);
            }
            Some(facts) => {
                self.table.send_modify(|table| drop(table.insert(id, facts)));
                self.dismiss_oldest();
            }
            None => self.table.send_modify(|table| drop(table.remove(&id))),
        }
    }

    /// The facts of a session whose holder isn't there.
    fn left_behind(&self, id: &SessionId) -> Option<Facts> {
        let _ = fs::remove_file(self.home.holder_socket(id));
        let stored =
            Facts::load(&self.home, id).inspect_err(|error| tracing::error!(%error)).ok()?;
        let facts = match (stored, self.facts(id).ok()) {
            (Some(stored), _) if stored.exit.is_some() => stored,
            (stored, reported) => reported.or(stored)?,
        };
        Some(Facts { exit: facts.exit.or(Some(LOST)), foreground: String::new(), ..facts })
    }

    fn dismiss(&self, id: &SessionId) {
        record::remove(&self.home, id);
        self.table.send_modify(|table| drop(table.remove(id)));
    }

    fn dismiss_oldest(&self) {
        let rank = |facts: &Facts| {
            (
                facts.pinned,
                facts.last_active,
                facts.created_at,
                facts.created_nanos,
                facts.id.clone(),
            )
        };
        let mut exited: Vec<_> =
            self.table.borrow().values().filter(|facts| facts.exit.is_some()).map(rank).collect();
        exited.sort();
        for (.., id) in exited.iter().rev().skip(limits::EXITED_SESSIONS) {
            self.dismiss(id);
        }
    }
}

fn is_gone(error: &io::Error) -> bool {
    use io::ErrorKind::*;
    matches!(
        error.kind(),
        NotFound | ConnectionRefused | ConnectionReset | BrokenPipe | UnexpectedEof
    )
}

fn unknown() -> Refusal {
    Refusal::new(ErrorCode::NotFound, "There is no such session.")
}

fn ended() -> Refusal {
    Refusal::new(ErrorCode::Failed, "That session has ended.")
}

fn unreachable(cause: io::Error) -> Refusal {
    Refusal::new(ErrorCode::Failed, format!("Could not reach the session: {cause}."))
}
