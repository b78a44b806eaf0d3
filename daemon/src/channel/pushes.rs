//! What a channel is told without asking.

use std::{convert::Infallible, future::pending, sync::Arc, time::Duration};

use tokio::time::{Instant, sleep, timeout_at};
use transom_spec::wire::{DaemonMessage, SessionInfo};

use super::outbox::Outbox;
use crate::server::Daemon;

const BETWEEN_LISTS: Duration = Duration::from_millis(250);
/// A session that prints all day would otherwise cost a phone a list every second.
const BETWEEN_ACTIVITY_UPDATES: Duration = Duration::from_secs(10);

/// Watches from this call on, so that no change is missed before the future first runs.
pub fn push(
    daemon: Arc<Daemon>,
    outbox: Outbox,
    is_wanted: bool,
) -> impl Future<Output = Infallible> {
    let (mut session_changes, mut pairings) = (daemon.sessions.changes(), daemon.access.pairings());
    let mut device_changes = daemon.access.changes();
    let mut shown = if is_wanted { daemon.sessions.reported() } else { Vec::new() };
    async move {
        let sessions = async {
            let (mut shown_at, mut is_stale) = (Instant::now(), false);
            loop {
                let due = shown_at + BETWEEN_ACTIVITY_UPDATES;
                if is_stale {
                    let _ = timeout_at(due, session_changes.changed()).await;
                } else {
                    let _ = session_changes.changed().await;
                }
                outbox.room_for_answers().await;
                let list = daemon.sessions.reported();
                is_stale = list != shown;
                if is_stale && (Instant::now() >= due || !same_but_for_activity(&list, &shown)) {
                    outbox.answer(None, DaemonMessage::Sessions { sessions: list.clone() });
                    (shown, shown_at, is_stale) = (list, Instant::now(), false);
                    sleep(BETWEEN_LISTS).await;
                }
            }
        };
        let devices = async {
            while device_changes.changed().await.is_ok() {
                outbox.room_for_answers().await;
                while let Ok(device) = pairings.try_recv() {
                    outbox.answer(None, DaemonMessage::Paired { device, yours: false });
                }
                outbox.answer(None, DaemonMessage::Devices { devices: daemon.access.devices() });
            }
        };
        if is_wanted {
            tokio::join!(sessions, devices);
        }
        pending().await
    }
}

fn same_but_for_activity(new: &[SessionInfo], old: &[SessionInfo]) -> bool {
    let same = |(new, old): (&SessionInfo, &SessionInfo)| {
        *new == SessionInfo { last_active: new.last_active, ..old.clone() }
    };
    new.len() == old.len() && new.iter().zip(old).all(same)
}
