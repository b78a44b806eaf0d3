//! Events: the lists of sessions, devices and agents, sent unasked whenever they change.

mod previews;
mod sent_list;

use std::{convert::Infallible, future::pending, sync::Arc, time::Duration};

use tokio::time::{Instant, sleep, timeout_at};
use transom_spec::wire::{
    DaemonMessage, Hello, SessionInfo,
    agents::{self, AgentInfo},
    caps, lists, origins,
};

use self::sent_list::Update;
pub use self::{previews::PreviewFollower, sent_list::SentList};
use super::outbox::Outbox;
use crate::{access::Access, agents::Agents, sessions::Sessions};

/// The least time between two events about sessions.
const BETWEEN_LISTS: Duration = Duration::from_millis(250);
/// The same when only titles have changed, for a client that takes changes. A title may hold a
/// spinner, and the packets of an event cost about 150 bytes however little it says.
const BETWEEN_TITLE_UPDATES: Duration = Duration::from_secs(2);
/// The same when only `lastActive` has changed. A session that prints all day would otherwise
/// cost a phone an event every second.
const BETWEEN_ACTIVITY_UPDATES: Duration = Duration::from_secs(10);
/// The least time between two events about agents. It is short, since a card waits for it.
const BETWEEN_AGENT_LISTS: Duration = Duration::from_millis(100);

/// The lists as one client has them, from events and from answers. Clones share them.
#[derive(Clone)]
pub struct SentLists {
    pub sessions: SentList<SessionInfo>,
    pub agents: SentList<AgentInfo>,
}

/// The most that two lists of sessions differ in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Difference {
    None,
    LastActive,
    Title,
    Other,
}

impl SentLists {
    /// For the client that said `hello`. Changes count from this call.
    pub fn new(hello: &Hello, sessions: &Sessions) -> Self {
        let takes_changes = hello.has(caps::LIST_CHANGES);
        let at_start = if hello.has(caps::PUSHES) { sessions.reported() } else { Vec::new() };
        Self {
            sessions: SentList::new(at_start, takes_changes),
            agents: SentList::new(Vec::new(), takes_changes),
        }
    }
}

/// Sends events about sessions and devices for as long as the future is polled. None is missed
/// before the future first runs.
pub fn send(
    sessions: &Sessions,
    sent: &SentLists,
    access: &Arc<Access>,
    outbox: &Outbox,
) -> impl Future<Output = Infallible> + use<> {
    let sessions = session_events(sessions.clone(), sent.sessions.clone(), outbox.clone());
    let devices = device_events(access.clone(), outbox.clone());
    async move {
        tokio::join!(sessions, devices);
        pending().await
    }
}

/// Sends the list of agents now and at each change, for as long as the future is polled.
pub async fn send_agents(agents: Agents, sent: SentList<AgentInfo>, outbox: Outbox) -> Infallible {
    let mut changes = agents.changes();
    loop {
        outbox.room_for_messages().await;
        changes.mark_unchanged();
        match sent.update(agents.list()) {
            Update::None => {}
            Update::Whole(agents) => outbox.message(None, agents::Answer::Agents { agents }),
            Update::Changes(it) => outbox.message(None, lists::Event::AgentChanges(it)),
        }
        sleep(BETWEEN_AGENT_LISTS).await;
        let _ = changes.changed().await;
    }
}

async fn session_events(sessions: Sessions, sent: SentList<SessionInfo>, outbox: Outbox) {
    let mut changes = sessions.changes();
    let (mut sent_at, mut titles_due) = (Instant::now(), Instant::now());
    loop {
        outbox.room_for_messages().await;
        changes.mark_unchanged();
        let (list, now) = (sessions.reported(), Instant::now());
        let difference = sent.inspect(|sent| Difference::between(sent, &list));
        let mut due = match difference {
            Difference::None => None,
            Difference::LastActive => Some(sent_at + BETWEEN_ACTIVITY_UPDATES),
            Difference::Title if sent.takes_changes() => Some(titles_due),
            Difference::Title | Difference::Other => Some(now),
        };
        if due.take_if(|due| *due <= now).is_some() {
            match sent.update(list) {
                Update::None => {}
                Update::Whole(sessions) => {
                    outbox.message(None, DaemonMessage::Sessions { sessions })
                }
                Update::Changes(it) => outbox.message(None, lists::Event::SessionChanges(it)),
            }
            sent_at = now;
            if difference == Difference::Title {
                titles_due = now + BETWEEN_TITLE_UPDATES;
            }
        }
        // Also while a title waits, so that the list isn't built anew for each turn of a spinner.
        if sent_at == now || difference == Difference::Title {
            sleep(BETWEEN_LISTS).await;
        }
        match due {
            Some(due) => drop(timeout_at(due, changes.changed()).await),
            None => drop(changes.changed().await),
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

impl Difference {
    fn between(old: &[SessionInfo], new: &[SessionInfo]) -> Self {
        let of_one = |(old, new): (&SessionInfo, &SessionInfo)| {
            let (title, last_active) = (new.title.clone(), new.last_active);
            if old == new {
                Self::None
            } else if *new != (SessionInfo { title, last_active, ..old.clone() }) {
                Self::Other
            } else if old.title != new.title {
                Self::Title
            } else {
                Self::LastActive
            }
        };
        let most = old.iter().zip(new).map(of_one).max().unwrap_or(Self::None);
        if old.len() == new.len() { most } else { Self::Other }
    }
}
