//! Finds Codex's conversations, which it calls threads. Their rollouts lie in `sessions`, in a
//! folder for the day on which each began.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use serde_json::Value;
use transom_spec::{limits, text::notice};

use super::adapter::Codex;
use crate::{
    Conversation, Format, Transcript,
    event::{Event, Fields, Reader},
    listing::{self, Stored, is_plain_id, unix_ms},
    rows::Rows,
    text::quoted_after,
};

/// Year, month and day.
const DEPTH: usize = 3;
/// The kernel stamps files by a clock that may be a tick behind.
const CLOCK_TICK: Duration = Duration::from_millis(10);

/// The latest conversations in `directory` that aren't empty, newest first.
pub fn past(home: &Path, directory: &Path) -> Vec<Conversation> {
    let directory = listing::real_path(directory);
    let is_wanted =
        |began_in: &Path| began_in == directory || listing::real_path(began_in) == directory;
    let found = rollouts(home).filter_map(|stored| conversation(stored, &is_wanted));
    let with_prompt = found.filter(|it| !it.title.is_empty());
    with_names(home, with_prompt.take(limits::PAST_CONVERSATIONS).collect())
}

/// The user's own conversations in any directory that changed since then, newest first. It asks for
/// the time of every rollout, since an old one may have been resumed, and opens only the changed.
pub fn changed_since(home: &Path, since: SystemTime) -> Vec<Conversation> {
    let since = since.checked_sub(CLOCK_TICK).unwrap_or(since);
    let changed = rollouts(home).take_while(|it| it.modified >= since);
    with_names(home, changed.filter_map(|stored| conversation(stored, &|_| true)).collect())
}

/// The conversation in a rollout, if it is one of the user's own.
pub fn of_rollout(path: &Path) -> Option<Conversation> {
    let stored = Stored { path: path.to_owned(), modified: path.metadata().ok()?.modified().ok()? };
    let found = conversation(stored, &|_| true)?;
    match path.ancestors().nth(DEPTH + 2) {
        Some(home) => with_names(home, vec![found]).pop(),
        None => Some(found),
    }
}

fn rollouts(home: &Path) -> impl Iterator<Item = Stored> {
    listing::transcripts_in(&home.join("sessions"), DEPTH).into_iter()
}

/// Its title is the first prompt, or empty.
fn conversation(stored: Stored, is_wanted: &dyn Fn(&Path) -> bool) -> Option<Conversation> {
    let reader = Reader::open(&stored.path, &Codex).ok()?;
    // The first row has all of Codex's instructions, and most rollouts are of other directories.
    let head = reader.rows.head(&(0..reader.rows.length)).ok()?;
    let unescaped = quoted_after(&head, r#""cwd":""#).filter(|it| !it.contains('\\'));
    if unescaped.is_some_and(|directory| !is_wanted(Path::new(directory))) {
        return None;
    }
    let first = reader.rows.json(&listing::first_rows(&reader.rows).next()?).ok()??;
    let meta = &first["payload"];
    let directory = PathBuf::from(meta.optional("cwd")?);
    if first["type"] != "session_meta" || !is_users_own(meta) || !is_wanted(&directory) {
        return None;
    }
    let mut events =
        listing::first_rows(&reader.rows).flat_map(|row| reader.events(&row)).flatten();
    let prompt = events.find_map(|event| match event {
        Event::Prompt(text) => Some(notice(&text)),
        _ => None,
    });
    let updated_at = unix_ms(stored.modified);
    Some(Conversation {
        id: meta.optional("id").filter(|id| is_plain_id(id))?,
        transcript: Transcript { format: Format::Codex, path: stored.path },
        title: prompt.unwrap_or_default(),
        directory,
        created_at: meta.time("timestamp").unwrap_or(updated_at),
        updated_at,
    })
}

/// Not a subagent's, whose `source` is an object, nor one that a program or Codex itself started.
fn is_users_own(meta: &Value) -> bool {
    !meta["source"].is_object()
        && !matches!(meta.text("source"), "exec" | "mcp")
        && matches!(meta.text("thread_source"), "" | "user")
}

/// Titles the conversations that have a name in Codex's index, where a later row replaces an earlier.
fn with_names(home: &Path, mut conversations: Vec<Conversation>) -> Vec<Conversation> {
    let Ok(index) = Rows::open(&home.join("session_index.jsonl")) else { return conversations };
    let mut unnamed: HashMap<_, _> =
        conversations.iter_mut().map(|it| (it.id.as_str(), &mut it.title)).collect();
    let mut rows = listing::last_rows(&index);
    while !unnamed.is_empty()
        && let Some(row) = rows.next()
    {
        let head = index.head(&row).unwrap_or_default();
        if let Some(title) = quoted_after(&head, r#""id":""#).and_then(|id| unnamed.remove(id))
            && let Ok(Some(row)) = index.json(&row)
            && let Some(name) = row.optional("thread_name")
        {
            *title = notice(&name);
        }
    }
    conversations
}
