//! Sends the last lines of the sessions that a client follows, as their screens change.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use tokio::{
    select,
    sync::watch,
    task::JoinSet,
    time::{Instant, sleep, timeout_at},
};
use tokio_util::task::AbortOnDropHandle;
use transom_spec::{
    Size, limits,
    wire::{
        SessionId,
        lists::{Event, PreviewChange},
    },
};

use crate::{channel::outbox::Outbox, clock, sessions::Sessions};

/// More than a list shows, since its search covers them too.
const ROWS: usize = 24;
/// The least time between two looks at a screen.
const BETWEEN_ROUNDS: Duration = Duration::from_secs(2);
/// How long one session's preview may hold up the others.
const ROUND_TIMEOUT: Duration = Duration::from_millis(500);
/// The text after which an event is full. JSON may double it, and one more preview is added to it.
const EVENT_BYTES: usize = limits::MESSAGE / 16;

/// Follows previews for one channel, until it is dropped.
pub struct PreviewFollower {
    followed: watch::Sender<BTreeSet<SessionId>>,
    _task: AbortOnDropHandle<()>,
}

struct Previews {
    sessions: Sessions,
    outbox: Outbox,
    known: BTreeMap<SessionId, Preview>,
    /// Each gives its session, and the lines unless it failed.
    peeks: JoinSet<(SessionId, Option<Vec<String>>)>,
}

#[derive(Default)]
struct Preview {
    /// What the client has.
    sent: Option<Vec<String>>,
    /// The session's state for which no more looks are needed.
    seen: Option<ScreenState>,
    is_being_read: bool,
}

/// What changes when a screen does: the second of the last output, the size, and having exited.
type ScreenState = (u64, Size, bool);

impl PreviewFollower {
    /// Follows none yet.
    pub fn new(sessions: Sessions, outbox: Outbox) -> Self {
        let (followed, changes) = watch::channel(BTreeSet::new());
        let previews = Previews { sessions, outbox, known: BTreeMap::new(), peeks: JoinSet::new() };
        Self { followed, _task: AbortOnDropHandle::new(tokio::spawn(previews.run(changes))) }
    }

    /// Follows these sessions in place of those before.
    pub fn follow(&self, ids: Vec<SessionId>) {
        self.followed.send_replace(ids.into_iter().collect());
    }
}

impl Previews {
    async fn run(mut self, mut followed: watch::Receiver<BTreeSet<SessionId>>) {
        loop {
            self.outbox.room_for_messages().await;
            let ids = followed.borrow_and_update().clone();
            if !ids.is_empty() {
                // Someone is looking at the list, which shows these too.
                self.sessions.look_at_foregrounds();
                self.begin_peeks(&ids);
                self.send_results().await;
            }
            select! {
                () = sleep(BETWEEN_ROUNDS), if !ids.is_empty() => {}
                changed = followed.changed() => if changed.is_err() { return },
            }
        }
    }

    /// Asks each followed session whose screen may have changed.
    fn begin_peeks(&mut self, followed: &BTreeSet<SessionId>) {
        let listed = self.sessions.ids();
        self.known.retain(|id, _| listed.binary_search(id).is_ok());
        for id in listed.into_iter().filter(|id| followed.contains(id)) {
            let Ok(record) = self.sessions.record(&id) else { continue };
            let state = (record.last_active, record.size, record.exit.is_some());
            let preview = self.known.entry(id.clone()).or_default();
            if preview.is_being_read || preview.seen == Some(state) {
                continue;
            }
            // More output in this same second would leave the state as it is.
            preview.seen = (record.last_active != clock::now()).then_some(state);
            preview.is_being_read = true;
            let sessions = self.sessions.clone();
            self.peeks.spawn(async move { (id.clone(), sessions.peek(&id, ROWS).await.ok()) });
        }
    }

    /// Sends what the peeks give in time. Those that are late are left for the next round.
    async fn send_results(&mut self) {
        let deadline = Instant::now() + ROUND_TIMEOUT;
        let (mut previews, mut bytes) = (Vec::new(), 0);
        while let Ok(Some(Ok((id, lines)))) = timeout_at(deadline, self.peeks.join_next()).await {
            let Some(preview) = self.known.get_mut(&id) else { continue };
            preview.is_being_read = false;
            let Some(lines) = lines else {
                preview.seen = None;
                continue;
            };
            if preview.sent.as_ref() == Some(&lines) {
                continue;
            }
            bytes += lines.iter().map(String::len).sum::<usize>();
            let before = preview.sent.take().unwrap_or_default();
            previews.push(PreviewChange::between(id, &before, &lines));
            preview.sent = Some(lines);
            if bytes > EVENT_BYTES {
                self.send(std::mem::take(&mut previews));
                bytes = 0;
            }
        }
        self.send(previews);
    }

    fn send(&self, previews: Vec<PreviewChange>) {
        if !previews.is_empty() {
            self.outbox.message(None, Event::PreviewChanges { previews });
        }
    }
}
