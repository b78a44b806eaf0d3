//! Finds Claude Code's conversations. It keeps them in `projects`, in a folder for each directory.

use std::{
    cmp::Reverse,
    fs,
    path::{Path, PathBuf},
};

use serde_json::Value;
use transom_spec::{limits, text::notice};

use super::adapter::Claude;
use crate::{
    Conversation, Format, Transcript,
    event::{Event, Fields, Reader},
    listing::{self, Stored, is_plain_id, unix_ms},
    rows::{Row, Rows, read_small},
};

/// Claude Code cuts a folder's name to this length, and then adds a hash.
const FOLDER_NAME: usize = 200;
const RECORD_BYTES: u64 = 64 * 1024;

/// The conversation that a process of Claude Code has open.
#[derive(Clone, Debug, PartialEq)]
pub struct Running {
    /// As in [`Conversation::id`].
    pub id: String,
    /// It may not exist until the first prompt, and may then turn up at another path.
    pub transcript: Transcript,
    /// Claude Code's word for what it is doing, such as `idle`.
    pub status: Option<String>,
}

/// Reads the record that Claude Code keeps of the process `pid`.
pub fn running(home: &Path, pid: u32) -> Option<Running> {
    let record = read_small(&home.join(format!("sessions/{pid}.json")), RECORD_BYTES).ok()?;
    let record: Value = serde_json::from_str(&record).ok()?;
    let id = record.optional("sessionId").filter(|id| is_plain_id(id))?;
    let file = format!("{id}.jsonl");
    let expected = home.join("projects").join(folder_name(record["cwd"].as_str()?)).join(&file);
    // A conversation that was resumed from another directory stays in that one's folder.
    let elsewhere = || {
        let paths = folders(home).map(|folder| folder.join(&file));
        paths.filter_map(|it| Some((it.metadata().ok()?.modified().ok()?, it))).max()
    };
    let found = if expected.exists() { None } else { elsewhere() };
    let path = found.map_or(expected, |(_, path)| path);
    let transcript = Transcript { format: Format::Claude, path };
    Some(Running { id, transcript, status: record.optional("status") })
}

/// The latest conversations in `directory` that aren't empty, newest first.
pub fn past(home: &Path, directory: &Path) -> Vec<Conversation> {
    let directory = listing::real_path(directory);
    let name = folder_name(&directory.to_string_lossy());
    let is_its_folder = |folder: &PathBuf| {
        folder.file_name().is_some_and(|it| folder_name(&it.to_string_lossy()) == name)
    };
    let folders = folders(home).filter(is_its_folder);
    let mut stored: Vec<_> = folders.flat_map(|it| listing::transcripts_in(&it, 0)).collect();
    stored.sort_by_key(|it| Reverse(it.modified));
    let conversations = stored.into_iter().filter_map(|it| conversation(it, &directory));
    conversations.take(limits::PAST_CONVERSATIONS).collect()
}

fn folders(home: &Path) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(home.join("projects")).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The name of a directory's folder, without the hash. JavaScript counts in UTF-16, so an emoji
/// becomes two dashes.
fn folder_name(directory: &str) -> String {
    let kept = |unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric);
    let units = directory.encode_utf16().take(FOLDER_NAME);
    units.map(|unit| kept(unit).map_or('-', char::from)).collect()
}

fn conversation(stored: Stored, directory: &Path) -> Option<Conversation> {
    let id = stored.path.file_stem()?.to_str().filter(|id| is_plain_id(id))?.to_owned();
    let reader = Reader::open(&stored.path, &Claude).ok()?;
    let (row, prompt) = first_prompt(&reader)?;
    let row = reader.rows.json(&row).ok()??;
    // `/a/b` and `/a-b` share a folder. A conversation from any other directory was moved here.
    let began_in = row.text("cwd");
    let is_of_namesake = Path::new(began_in) != directory
        && folder_name(began_in) == folder_name(&directory.to_string_lossy());
    if is_of_namesake || row["isSidechain"] == true {
        return None;
    }
    let updated_at = unix_ms(stored.modified);
    Some(Conversation {
        id,
        title: notice(&title(&reader.rows).unwrap_or(prompt)),
        transcript: Transcript { format: Format::Claude, path: stored.path },
        directory: directory.to_owned(),
        created_at: row.time("timestamp").unwrap_or(updated_at),
        updated_at,
    })
}

/// The first prompt that is for the model. A command such as `/clear` counts only if it responded.
fn first_prompt(reader: &Reader) -> Option<(Row, String)> {
    let mut command = None;
    for row in listing::first_rows(&reader.rows) {
        for event in reader.events(&row).ok()? {
            match event {
                Event::Prompt(text) if text.starts_with('/') => command = Some((row.clone(), text)),
                Event::Prompt(text) => return Some((row, text)),
                Event::Response(_) if command.is_some() => return command,
                _ => {}
            }
        }
    }
    None
}

/// The latest name that the user gave the conversation, or else the latest that the model did.
fn title(rows: &Rows) -> Option<String> {
    let is_title = |row: &Row| rows.head(row).is_ok_and(|head| head.contains(r#"-title""#));
    let first: Vec<_> = listing::first_rows(rows).filter(is_title).collect();
    let newest_first = listing::last_rows(rows).filter(is_title).chain(first.into_iter().rev());
    let titles: Vec<_> = newest_first.filter_map(|row| rows.json(&row).ok()?).collect();
    ["customTitle", "aiTitle"].iter().find_map(|key| titles.iter().find_map(|it| it.optional(key)))
}
