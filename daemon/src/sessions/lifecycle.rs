//! How a session comes onto the list, is followed there, and leaves it.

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
};
use transom_holder::{
    protocol::{self, Reply, Request},
    record::{self, Facts},
};

/// After a failure that may pass, such as having no descriptor left.
const FOLLOW_AGAIN: Duration = Duration::from_secs(1);
/// A holder gives its program 2 s to end, and waits as long again for what it has killed.
const CLOSING: Duration = Duration::from_secs(6);

impl Sessions {
    /// Ends the session if it runs, and takes it off the list.
    pub async fn close(&self, id: &SessionId) -> Result<(), Refusal> {
        self.facts(id)?;
        // On a task of its own, so that a caller who gives up leaves nothing half closed.
        let (sessions, id) = (self.clone(), id.clone());
        let closing = tokio::spawn(async move {
            // A stopped holder could not end its program.
            sessions.signal_holder(&id, Signal::SIGCONT);
            let mut is_over = sessions.ask(&id, Request::Close, &[]).await.is_ok()
                && sessions.exits_in_time(&id).await;
            // At the first of these it ends its program too. At the second the terminal hangs up.
            for signal in [Signal::SIGTERM, Signal::SIGKILL] {
                if !is_over {
                    sessions.signal_holder(&id, signal);
                    is_over = sessions.exits_in_time(&id).await;
                }
            }
            is_over.then(|| sessions.dismiss(&id))
        });
        closing.await.ok().flatten().ok_or_else(not_answering)
    }

    /// Follows a session from now on. Returns once it is listed, or after `patience`.
    pub(super) async fn adopt(&self, id: &SessionId, patience: Duration) {
        let follower = tokio::spawn(self.clone().follow(id.clone()));
        let mut table = self.table.subscribe();
        let listed = async { table.wait_for(|table| table.contains_key(id)).await.map(drop) };
        select! {
            _ = follower => {}
            _ = timeout(patience, listed) => {}
        }
    }

    async fn follow(self, id: SessionId) {
        let mut has_failed = false;
        let last = loop {
            match self.watch(&id).await {
                Ok(facts) => break Some(facts),
                Err(error) if is_gone(&error) => break self.left_behind(&id),
                Err(error) if !std::mem::replace(&mut has_failed, true) => {
                    tracing::error!(session = %id, %error, "can't follow a session; trying again");
                }
                Err(_) => {}
            }
            sleep(FOLLOW_AGAIN).await;
        };
        match last {
            Some(facts) if facts.exit.is_some_and(|exit| exit.reason == ExitReason::Closed) => {
                self.dismiss(&id);
            }
            Some(facts) => {
                let exited_at = record::stored_at(&self.paths, &id).unwrap_or(SystemTime::now());
                self.list_as(&id, Entry { facts, holder: None, exited_at: Some(exited_at) });
                self.dismiss_oldest().await;
            }
            None => self.table.send_modify(|table| drop(table.remove(&id))),
        }
    }

    /// Lists what the holder reports, until it reports the exit.
    async fn watch(&self, id: &SessionId) -> io::Result<Facts> {
        let socket = self.connect(id).await?;
        let holder = socket.peer_cred()?.pid().filter(|&pid| pid > 0).map(Pid::from_raw);
        let (mut reader, mut writer) = protocol::split(socket);
        writer.send(&Request::Watch, &[]).await?;
        loop {
            let Reply::Facts { facts, .. } = reader.receive().await?.0 else { continue };
            if facts.exit.is_some() {
                return Ok(*facts);
            }
            self.list_as(id, Entry { facts: *facts, holder, exited_at: None });
        }
    }

    /// The facts of a session whose holder isn't there.
    fn left_behind(&self, id: &SessionId) -> Option<Facts> {
        let _ = fs::remove_file(self.paths.socket(id));
        let stored = Facts::load(&self.paths, id).inspect_err(|error| tracing::error!(%error));
        let facts = match (stored.ok().flatten(), self.facts(id).ok()) {
            (Some(stored), _) if stored.exit.is_some() => stored,
            (stored, reported) => reported.or(stored)?,
        };
        Some(Facts { exit: facts.exit.or(Some(LOST)), foreground: String::new(), ..facts })
    }

    fn list_as(&self, id: &SessionId, entry: Entry) {
        self.table.send_modify(|table| drop(table.insert(id.clone(), entry)));
    }

    /// The process id is known only while the holder is being followed, so it is nobody else's.
    fn signal_holder(&self, id: &SessionId, signal: Signal) {
        if let Some(holder) = self.table.borrow().get(id).and_then(|entry| entry.holder) {
            let _ = kill(holder, signal);
        }
    }

    async fn exits_in_time(&self, id: &SessionId) -> bool {
        let mut table = self.table.subscribe();
        let over = table.wait_for(|table| table.get(id).is_none_or(|it| it.facts.exit.is_some()));
        timeout(CLOSING, over).await.is_ok()
    }

    fn dismiss(&self, id: &SessionId) {
        self.paths.remove_stored(id);
        self.table.send_modify(|table| drop(table.remove(id)));
    }

    /// Keeps the pinned sessions, and then those that exited last.
    async fn dismiss_oldest(&self) {
        let rank = |Entry { facts, exited_at, .. }: &Entry| {
            Some((facts.pinned, (*exited_at)?, facts.id.clone()))
        };
        let mut exited: Vec<_> = self.table.borrow().values().filter_map(rank).collect();
        exited.sort();
        for (.., id) in exited.iter().rev().skip(limits::EXITED_SESSIONS) {
            // A holder that could not store its session is still there.
            let _ = self.ask(id, Request::Close, &[]).await;
            self.dismiss(id);
        }
    }
}
