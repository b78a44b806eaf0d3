//! The messages of the `listChanges` capability, as `lists.md` describes them. They carry what has
//! changed in the lists of sessions and agents, and in the sessions' previews.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use serde_with::skip_serializing_none;

use super::SessionId;

/// An entry of a list, as its JSON object. Its `id` names it.
pub type Entry = Map<String, Value>;

/// A control message from a client to a daemon that has the `listChanges` capability.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "ListsRequest"))]
#[serde(tag = "type", rename_all = "camelCase")]
#[allow(missing_docs, reason = "each variant's line covers its fields")]
pub enum Request {
    /// Asks for `previewChanges` about these sessions from now on, and about no others.
    FollowPreviews { ids: Vec<SessionId> },
}

/// An event from a daemon that has the `listChanges` capability.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "ListsEvent"))]
#[serde(tag = "type", rename_all = "camelCase")]
#[allow(missing_docs, reason = "each variant's line covers its fields")]
pub enum Event {
    /// The list of sessions has changed.
    SessionChanges(ListChanges),
    /// The list of agents has changed.
    AgentChanges(ListChanges),
    /// The last lines of these sessions have changed.
    PreviewChanges { previews: Vec<PreviewChange> },
}

/// What makes the next version of a list from the one before.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct ListChanges {
    /// For each entry that is new or has changed, its `id` and the fields that differ. A field that
    /// it no longer has is null.
    #[cfg_attr(test, ts(type = "Array<{ id: SessionId, [field: string]: unknown }>"))]
    pub changed: Vec<Entry>,
    /// The ids of all entries in their order, if one was added, removed or moved.
    pub order: Option<Vec<SessionId>>,
}

/// A session's new preview, made from its previous one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct PreviewChange {
    /// The session.
    pub id: SessionId,
    /// Its lines, from the top.
    pub lines: Vec<PreviewLines>,
}

/// A part of a preview.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(untagged)]
pub enum PreviewLines {
    /// One line.
    New(String),
    /// The previous preview's lines from the first index up to, but without, the second.
    Kept(usize, usize),
}

impl Request {
    /// Whether a control message has the `type` of one of these, whatever its other fields.
    pub fn has_type_of(json: &[u8]) -> bool {
        #[derive(Deserialize)]
        #[serde(tag = "type", rename_all = "camelCase")]
        enum Type {
            FollowPreviews {},
        }
        serde_json::from_slice::<Type>(json).is_ok()
    }
}

impl ListChanges {
    /// What makes `new` of `old`. No field of an entry may be null.
    pub fn between(old: &[Entry], new: &[Entry]) -> Self {
        let (before, nothing) = (by_id(old), Entry::new());
        let changed = new.iter().filter_map(|entry| {
            let before = before.get(&id_of(entry)).copied().unwrap_or(&nothing);
            let set =
                entry.iter().filter(|&(name, it)| name == "id" || before.get(name) != Some(it));
            let unset = before.keys().filter(|&name| !entry.contains_key(name));
            let fields = set.chain(unset.map(|name| (name, &Value::Null)));
            (before != entry).then(|| fields.map(|(name, it)| (name.clone(), it.clone())).collect())
        });
        let [old_order, order] = [old, new].map(|list| Vec::from_iter(list.iter().map(id_of)));
        Self { changed: changed.collect(), order: (order != old_order).then_some(order) }
    }

    /// The list that these changes make of `old`.
    pub fn apply(&self, old: &[Entry]) -> Vec<Entry> {
        let (before, changed) = (by_id(old), by_id(&self.changed));
        let order = self.order.clone().unwrap_or_else(|| old.iter().map(id_of).collect());
        let entries = order.iter().map(|id| {
            let layers = before.get(id).into_iter().chain(changed.get(id));
            let mut entry: Entry = layers.flat_map(|&fields| fields.clone()).collect();
            entry.retain(|_, value| !value.is_null());
            entry
        });
        entries.collect()
    }
}

impl PreviewChange {
    /// What makes the preview `new` of `old`. Lines that have only scrolled aren't sent again.
    pub fn between(id: SessionId, old: &[String], new: &[String]) -> Self {
        let mut lines = Vec::new();
        for line in new {
            match lines.last_mut() {
                Some(PreviewLines::Kept(_, end)) if old.get(*end) == Some(line) => *end += 1,
                _ => lines.push(match old.iter().position(|earlier| earlier == line) {
                    Some(start) => PreviewLines::Kept(start, start + 1),
                    None => PreviewLines::New(line.clone()),
                }),
            }
        }
        Self { id, lines }
    }

    /// The preview that this change makes of `old`.
    pub fn apply(&self, old: &[String]) -> Vec<String> {
        let parts = self.lines.iter().flat_map(|part| match part {
            PreviewLines::New(line) => std::slice::from_ref(line),
            &PreviewLines::Kept(start, end) => old.get(start..end).unwrap_or_default(),
        });
        parts.cloned().collect()
    }
}

fn id_of(entry: &Entry) -> SessionId {
    SessionId(entry.get("id").and_then(Value::as_str).unwrap_or_default().into())
}

fn by_id(list: &[Entry]) -> HashMap<SessionId, &Entry> {
    list.iter().map(|entry| (id_of(entry), entry)).collect()
}
