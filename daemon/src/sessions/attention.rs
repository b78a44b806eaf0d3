//! The requests that concern whether a session needs its user: notify, offer, mute, and being seen.

use std::{collections::BTreeMap, time::Duration};

use tokio::time::timeout;
use transom_spec::{
    text,
    wire::{
        Refusal, SessionId,
        notify::{Activity, Attention},
    },
};

use super::{Entry, Sessions, ended};
use transom_holder::{Alert, SessionRecord, protocol::Request};

const LISTING_TIMEOUT: Duration = Duration::from_secs(5);

impl Sessions {
    /// Waits briefly for a session to be listed. Its program may run `transom notify` or `transom
    /// show` before its holder's first report has arrived.
    pub async fn once_listed(&self, id: &SessionId) {
        let mut table = self.table.subscribe();
        let _ = timeout(LISTING_TIMEOUT, table.wait_for(|table| table.contains_key(id))).await;
    }

    /// The sessions that wait for their user, unseen.
    pub fn alerts(&self) -> BTreeMap<SessionId, Alert> {
        let alert = |Entry { record, .. }: &Entry| Some((record.id.clone(), record.alert?));
        self.table.borrow().values().filter_map(alert).collect()
    }

    /// The time of the last input or output in the running sessions that have this activity, in
    /// Unix seconds. `None` if there are none.
    pub fn last_active_among(&self, activity: Activity) -> Option<u64> {
        let table = self.table.borrow();
        let running = table.values().map(|it| &it.record).filter(|it| it.exit.is_none());
        running.filter(|it| it.attention.activity == activity).map(|it| it.last_active).max()
    }

    /// Marks the session as waiting, with `message` as its notice.
    pub async fn notify(&self, id: &SessionId, message: &str) -> Result<(), Refusal> {
        self.once_listed(id).await;
        let request = Request::Notify { message: text::notice(message) };
        self.ask(id, request, &[]).await?.map(drop).ok_or_else(ended)
    }

    /// Offers the file at `path` to the session's user.
    pub async fn offer(&self, id: &SessionId, path: String) -> Result<(), Refusal> {
        self.ask(id, Request::Offer { path }, &[]).await?.map(drop).ok_or_else(ended)
    }

    /// Turns the session's pushes off or on.
    pub async fn mute(&self, id: &SessionId, muted: bool) -> Result<(), Refusal> {
        self.change(id, Request::Mute { muted }, |record| record.attention.muted = muted).await
    }

    /// Ends an exited session's wait when someone views it. For a running session, its holder does
    /// that.
    pub(super) fn mark_seen(&self, id: &SessionId) {
        let Ok(record) = self.record(id) else { return };
        if record.exit.is_some() && record.attention.activity == Activity::Waiting {
            let attention =
                Attention { activity: Activity::Idle, notice: None, ..record.attention };
            let seen =
                |record: &mut SessionRecord| (record.attention, record.alert) = (attention, None);
            if let Ok(Err(error)) =
                self.change_listed(id, seen).map(|record| record.save(&self.paths))
            {
                tracing::warn!(%error);
            }
        }
    }
}
