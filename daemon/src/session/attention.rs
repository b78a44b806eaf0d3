//! The requests that concern whether a session needs a person.

use std::{collections::BTreeMap, time::Duration};

use tokio::time::timeout;
use transom_spec::{
    text,
    wire::{
        ErrorCode, Refusal, SessionId,
        notify::{Activity, Attention},
    },
};

use super::{Sessions, ended, unknown};
use crate::holder::{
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
        let alert = |facts: &Facts| Some((facts.id.clone(), facts.alert?));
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
        let is_stored = self.ask(id, Request::Mute { muted }, &[]).await?.is_some();
        if !is_stored {
            self.once_exited(id).await.ok_or_else(unknown)?;
        }
        self.amend(id, !is_stored, |facts| facts.attention.muted = muted)
    }

    /// An exited session has no holder to notice that someone has come to look.
    pub(super) fn mark_seen(&self, id: &SessionId) {
        let Ok(facts) = self.facts(id) else { return };
        if facts.exit.is_some() && facts.attention.activity == Activity::Waiting {
            let attention = Attention { activity: Activity::Idle, notice: None, ..facts.attention };
            let seen = |facts: &mut Facts| (facts.attention, facts.alert) = (attention, None);
            if let Err(error) = self.amend(id, true, seen) {
                tracing::warn!(%error);
            }
        }
    }

    fn amend(
        &self,
        id: &SessionId,
        store: bool,
        change: impl FnOnce(&mut Facts),
    ) -> Result<(), Refusal> {
        self.table.send_modify(|table| table.get_mut(id).map_or((), change));
        if store {
            let saved = self.facts(id)?.save(&self.home);
            saved.map_err(|error| Refusal::new(ErrorCode::Failed, error.to_string()))?;
        }
        Ok(())
    }
}
