//! How a session is added to the table, kept up to date from its holder's reports, and removed.

use std::{
    fs, io,
    time::{Duration, SystemTime},
};

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use tokio::{
    select,
    time::{sleep, timeout},
};
use transom_spec::{
    limits,
    wire::{ExitReason, Refusal, SessionId},
};

use super::{
    Entry, LOST, Sessions,
    holder_calls::{is_gone, not_answering},
    info,
};
use transom_holder::{
    FinalSnapshotFile, SessionRecord,
    protocol::{self, Reply, Request},
};

/// The pause before connecting to a holder again, after a failure such as having no descriptor
/// left.
const FOLLOW_RETRY_INTERVAL: Duration = Duration::from_secs(1);
/// How long each way of closing a session gets. A holder gives its program 2 s to end, and waits as
/// long again for what it has killed.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(6);

impl Sessions {
    /// Ends the session if it runs, and takes it off the list.
    pub async fn close(&self, id: &SessionId) -> Result<(), Refusal> {
        self.record(id)?;
        // On a task of its own, so that a caller who gives up leaves nothing half closed.
        let (sessions, id) = (self.clone(), id.clone());
        let closing = tokio::spawn(async move {
            // A stopped holder could not end its program.
            sessions.signal_holder(&id, Signal::SIGCONT);
            let mut is_over = sessions.ask(&id, Request::Close, &[]).await.is_ok()
                && sessions.wait_for_exit(&id, CLOSE_TIMEOUT).await.is_ok();
            // At SIGTERM a holder still ends its program. SIGKILL closes the PTY, which hangs the
            // program up.
            for signal in [Signal::SIGTERM, Signal::SIGKILL] {
                if !is_over {
                    sessions.signal_holder(&id, signal);
                    is_over = sessions.wait_for_exit(&id, CLOSE_TIMEOUT).await.is_ok();
                }
            }
            is_over.then(|| sessions.remove(&id))
        });
        closing.await.ok().flatten().ok_or_else(not_answering)
    }

    /// Starts to follow a session. Returns once it is listed, or after `limit`.
    pub(super) async fn adopt(&self, id: &SessionId, limit: Duration) {
        let follower = tokio::spawn(self.clone().follow(id.clone()));
        let mut table = self.table.subscribe();
        let listed = async { table.wait_for(|table| table.contains_key(id)).await.map(drop) };
        select! {
            _ = follower => {}
            _ = timeout(limit, listed) => {}
        }
    }

    /// Keeps the session's entry up to date until its exit, or until its holder has gone.
    async fn follow(self, id: SessionId) {
        let mut has_failed = false;
        let last = loop {
            match self.watch(&id).await {
                Ok(record) => break Some(record),
                Err(error) if is_gone(&error) => break self.record_without_holder(&id),
                Err(error) if !std::mem::replace(&mut has_failed, true) => {
                    tracing::error!(session = %id, %error, "can't follow a session; trying again");
                }
                Err(_) => {}
            }
            sleep(FOLLOW_RETRY_INTERVAL).await;
        };
        match last {
            Some(record) if record.exit.is_some_and(|exit| exit.reason == ExitReason::Closed) => {
                self.remove(&id);
            }
            Some(record) => {
                let exited_at =
                    FinalSnapshotFile::stored_at(&self.paths, &id).unwrap_or(SystemTime::now());
                self.list_as(
                    &id,
                    Entry { record, holder: None, exited_at: Some(exited_at), seen: None },
                );
                self.remove_oldest_exited().await;
            }
            None => {
                self.ssh_agents.remove(&id);
                self.table.send_modify(|table| drop(table.remove(&id)));
            }
        }
    }

    /// Lists what the holder reports, until it reports the exit.
    async fn watch(&self, id: &SessionId) -> io::Result<SessionRecord> {
        let socket = self.connect(id).await?;
        let holder = socket.peer_cred()?.pid().filter(|&pid| pid > 0).map(Pid::from_raw);
        let (mut reader, mut writer) = protocol::split(socket);
        writer.send(&Request::Watch, &[]).await?;
        loop {
            let Reply::Record { record, .. } = reader.receive().await?.0 else { continue };
            if record.exit.is_some() {
                return Ok(*record);
            }
            self.list_as(id, Entry { record: *record, holder, exited_at: None, seen: None });
        }
    }

    /// The record of a session whose holder has gone. If no exit was stored, it counts as lost.
    fn record_without_holder(&self, id: &SessionId) -> Option<SessionRecord> {
        let _ = fs::remove_file(self.paths.socket(id));
        let stored =
            SessionRecord::load(&self.paths, id).inspect_err(|error| tracing::error!(%error));
        let record = match (stored.ok().flatten(), self.record(id).ok()) {
            (Some(stored), _) if stored.exit.is_some() => stored,
            (stored, reported) => reported.or(stored)?,
        };
        Some(SessionRecord {
            exit: record.exit.or(Some(LOST)),
            foreground: String::new(),
            ..record
        })
    }

    fn list_as(&self, id: &SessionId, mut entry: Entry) {
        // A report of something else, such as a new name, repeats a foreground that was out of date.
        if self.table.borrow().get(id).is_some_and(|before| before.seen.is_some()) {
            entry.seen = info::unreported(&entry.record);
        }
        self.table.send_modify(|table| drop(table.insert(id.clone(), entry)));
    }

    /// The holder's process id is kept only while it is connected, so it can't be another
    /// process's.
    fn signal_holder(&self, id: &SessionId, signal: Signal) {
        if let Some(holder) = self.table.borrow().get(id).and_then(|entry| entry.holder) {
            let _ = kill(holder, signal);
        }
    }

    /// Takes a session off the list, and deletes its files.
    fn remove(&self, id: &SessionId) {
        self.paths.remove_stored(id);
        self.ssh_agents.remove(id);
        self.table.send_modify(|table| drop(table.remove(id)));
    }

    /// Removes exited sessions beyond the limit. Pinned ones are kept first, then those that exited
    /// last.
    async fn remove_oldest_exited(&self) {
        let rank = |Entry { record, exited_at, .. }: &Entry| {
            Some((record.pinned, (*exited_at)?, record.id.clone()))
        };
        let mut exited: Vec<_> = self.table.borrow().values().filter_map(rank).collect();
        exited.sort();
        for (.., id) in exited.iter().rev().skip(limits::EXITED_SESSIONS) {
            // A holder that could not store its session is still running, and must be told to end.
            let _ = self.ask(id, Request::Close, &[]).await;
            self.remove(id);
        }
    }
}
