//! The requests that concern whether a session needs a person.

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
use transom_holder::{
    protocol::Request,
    record::{Alert, Facts},
};

const LISTING_PATIENCE: Duration = Duration::from_secs(5);

impl Sessions {
    /// A session's first command can speak up before its holder has.
    pub async fn once_listed(&self, id: &SessionId) {
        let mut table = self.table.subscribe();
        let _ = timeout(LISTING_PATIENCE, table.wait_for(|table| table.contains_key(id))).await;
    }

    /// The waits that nobody has seen.
    pub fn alerts(&self) -> BTreeMap<SessionId, Alert> {
        let alert = |Entry { facts, .. }: &Entry| Some((facts.id.clone(), facts.alert?));
        self.table.borrow().values().filter_map(alert).collect()
    }

    pub async fn notify(&self, id: &SessionId, message: &str) -> Result<(), Refusal> {
        self.once_listed(id).await;
        let request = Request::Notify { message: text::notice(message) };
        self.ask(id, request, &[]).await?.map(drop).ok_or_else(ended)
    }

    pub async fn offer(&self, id: &SessionId, path: String) -> Result<(), Refusal> {
        self.ask(id, Request::Offer { path }, &[]).await?.map(drop).ok_or_else(ended)
    }

    pub async fn mute(&self, id: &SessionId, muted: bool) -> Result<(), Refusal> {
        self.change(id, Request::Mute { muted }, |facts| facts.attention.muted = muted).await
    }

    /// An exited session has no holder to notice that someone has come to look.
    pub(super) fn mark_seen(&self, id: &SessionId) {
        let Ok(facts) = self.facts(id) else { return };
        if facts.exit.is_some() && facts.attention.activity == Activity::Waiting {
            let attention = Attention { activity: Activity::Idle, notice: None, ..facts.attention };
            let seen = |facts: &mut Facts| (facts.attention, facts.alert) = (attention, None);
            if let Ok(Err(error)) = self.amend(id, seen).map(|facts| facts.save(&self.paths)) {
                tracing::warn!(%error);
            }
        }
    }
}
