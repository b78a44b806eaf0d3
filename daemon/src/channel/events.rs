//! Events: the lists of sessions, devices and agents, sent unasked whenever they change.

use std::{convert::Infallible, future::pending, sync::Arc, time::Duration};

use tokio::time::{Instant, sleep, timeout_at};
use transom_spec::wire::{DaemonMessage, SessionInfo, agents, origins};

use super::outbox::Outbox;
use crate::{access::Access, agents::Agents, sessions::Sessions};

/// The least time between two lists of sessions.
const BETWEEN_LISTS: Duration = Duration::from_millis(250);
/// The same when only `lastActive` has changed. A session that prints all day would otherwise
/// cost a phone a list every second.
const BETWEEN_ACTIVITY_UPDATES: Duration = Duration::from_secs(10);
/// The least time between two lists of agents. It is short, since a card waits for it.
const BETWEEN_AGENT_LISTS: Duration = Duration::from_millis(100);

/// Sends events for as long as the future is polled. Changes count from this call, so that none
/// is missed before the future first runs.
pub fn send(
    sessions: &Sessions,
    access: &Arc<Access>,
    outbox: &Outbox,
) -> impl Future<Output = Infallible> + use<> {
    let sessions = session_events(sessions.clone(), outbox.clone());
    let devices = device_events(access.clone(), outbox.clone());
    async move {
        tokio::join!(sessions, devices);
        pending().await
    }
}

/// Sends the list of agents now and at each change, for as long as the future is polled.
pub async fn send_agents(agents: Agents, outbox: Outbox) -> Infallible {
    let mut changes = agents.changes();
    loop {
        outbox.room_for_messages().await;
        changes.mark_unchanged();
        outbox.message(None, agents::Answer::Agents { agents: agents.list() });
        sleep(BETWEEN_AGENT_LISTS).await;
        let _ = changes.changed().await;
    }
}

fn session_events(sessions: Sessions, outbox: Outbox) -> impl Future<Output = ()> {
    let mut changes = sessions.changes();
    let mut sent = sessions.reported();
    async move {
        let (mut sent_at, mut is_stale) = (Instant::now(), false);
        loop {
            let due = sent_at + BETWEEN_ACTIVITY_UPDATES;
            if is_stale {
                let _ = timeout_at(due, changes.changed()).await;
            } else {
                let _ = changes.changed().await;
            }
            outbox.room_for_messages().await;
            let list = sessions.reported();
            is_stale = list != sent;
            if is_stale && (Instant::now() >= due || !same_but_for_activity(&list, &sent)) {
                outbox.message(None, DaemonMessage::Sessions { sessions: list.clone() });
                (sent, sent_at, is_stale) = (list, Instant::now(), false);
                sleep(BETWEEN_LISTS).await;
            }
        }
    }
}

fn device_events(access: Arc<Access>, outbox: Outbox) -> impl Future<Output = ()> {
    let (mut pairings, mut changes) = (access.pairings(), access.changes());
    async move {
        while changes.changed().await.is_ok() {
            outbox.room_for_messages().await;
            while let Ok(device) = pairings.try_recv() {
                outbox.message(None, origins::Answer::Paired { device, yours: false });
            }
            outbox.message(None, origins::Answer::Devices { devices: access.devices() });
        }
    }
}

fn same_but_for_activity(new: &[SessionInfo], old: &[SessionInfo]) -> bool {
    let same = |(new, old): (&SessionInfo, &SessionInfo)| {
        *new == SessionInfo { last_active: new.last_active, ..old.clone() }
    };
    new.len() == old.len() && new.iter().zip(old).all(same)
}
