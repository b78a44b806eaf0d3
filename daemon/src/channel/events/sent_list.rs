//! Remembers which version of a list a client has, so that it can be sent only what differs.
//!
//! An answer replaces the client's list just as an event does, so both are noted here. Whoever notes
//! one queues its message without waiting in between, on the channel's own task. The client then
//! gets the versions in the order in which they were noted.

use std::sync::Arc;

use parking_lot::Mutex;
use serde::Serialize;
use transom_spec::wire::lists::{Entry, ListChanges};

/// One list, as one client has it. Clones share it.
#[derive(Clone)]
pub struct SentList<T> {
    takes_changes: bool,
    known: Arc<Mutex<Known<T>>>,
}

struct Known<T> {
    list: Vec<T>,
    /// False while `list` is only the state at the channel's start.
    is_sent: bool,
}

/// What a client must be sent.
pub enum Update<T> {
    None,
    Whole(Vec<T>),
    Changes(ListChanges),
}

impl<T: Clone + PartialEq + Serialize> SentList<T> {
    /// For a client that has been sent nothing. Unless it `takes_changes`, it gets only whole lists.
    pub fn new(at_start: Vec<T>, takes_changes: bool) -> Self {
        Self { takes_changes, known: Mutex::new(Known { list: at_start, is_sent: false }).into() }
    }

    pub fn takes_changes(&self) -> bool {
        self.takes_changes
    }

    /// Looks at the version that was noted last.
    pub fn inspect<R>(&self, look: impl FnOnce(&[T]) -> R) -> R {
        look(&self.known.lock().list)
    }

    /// Notes a list that answers a request, and gives it back.
    pub fn answer(&self, list: Vec<T>) -> Vec<T> {
        // Any other client may keep its answers apart from its events.
        if self.takes_changes {
            *self.known.lock() = Known { list: list.clone(), is_sent: true };
        }
        list
    }

    /// Notes a list for an event, and gives what brings the client up to it.
    pub fn update(&self, list: Vec<T>) -> Update<T> {
        let now = Known { list: list.clone(), is_sent: true };
        let before = std::mem::replace(&mut *self.known.lock(), now);
        if !self.takes_changes || !before.is_sent {
            return Update::Whole(list);
        }
        if before.list == list {
            return Update::None;
        }
        let changes = ListChanges::between(&entries(&before.list), &entries(&list));
        // The whole list has been made to fit in a message, so whatever is shorter fits too.
        if length(&changes) < length(&list) {
            Update::Changes(changes)
        } else {
            Update::Whole(list)
        }
    }
}

fn entries(list: &[impl Serialize]) -> Vec<Entry> {
    serde_json::to_value(list).and_then(serde_json::from_value).expect("entries are JSON objects")
}

fn length(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, option, prelude::*, sample::subsequence};
    use transom_spec::wire::{
        SessionId,
        agents::{AgentInfo, AgentState},
    };

    use super::*;

    /// Few values, so that entries often stay as they were, or go back to it.
    fn list() -> impl Strategy<Value = Vec<AgentInfo>> {
        let ids = subsequence(vec!["a", "b", "c", "d"], 0..=4).prop_shuffle();
        (ids, vec((option::of("[xy]"), option::of("[xy]")), 4)).prop_map(|(ids, texts)| {
            let agent = |(id, (topic, summary)): (&str, _)| AgentInfo {
                id: SessionId(id.into()),
                name: "A name so long that it is worth leaving out".into(),
                topic,
                state: AgentState::Idle,
                summary,
                question: None,
                conversation: None,
                notice: None,
            };
            ids.into_iter().zip(texts).map(agent).collect()
        })
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_client_that_applies_answers_and_events_in_order_has_the_daemons_list(
            at_start in list(),
            steps in vec((list(), any::<bool>()), 1..12),
        ) {
            let (sent, mut client) = (SentList::new(at_start, true), None);
            for (list, is_asked_for) in steps {
                let update = match is_asked_for {
                    true => Update::Whole(sent.answer(list.clone())),
                    false => sent.update(list.clone()),
                };
                client = match update {
                    Update::None => client,
                    Update::Whole(whole) => Some(entries(&whole)),
                    Update::Changes(changes) => client.map(|old| changes.apply(&old)),
                };
                prop_assert_eq!(&client, &Some(entries(&list)));
            }
        }
    }
}
