//! Turns a session's record into what clients are shown.

use nix::unistd::Pid;
use transom_holder::{OsText, SessionRecord};
use transom_platform as platform;
use transom_spec::{
    limits, text,
    wire::{SessionInfo, SessionState, notify::Activity},
};

use super::Directories;

/// Bytes of a command that are listed. It can be half a megabyte, and the list must fit in one
/// message.
const COMMAND_SHOWN: usize = 1024;
/// What the list may take of a message. The rest is for its envelope.
const LIST_BYTES: usize = limits::MESSAGE - 4096;

/// The name and the working directory of a session's foreground process.
#[derive(Clone, PartialEq)]
pub struct InFront {
    name: String,
    cwd: String,
}

/// A session's command as the user gave it, without the login shell that `spawn` puts around it.
pub fn command_as_typed(cmd: &[String]) -> String {
    match Vec::from_iter(cmd.iter().map(String::as_str))[..] {
        [shell, "-l"] => shell.rsplit('/').next().unwrap_or(shell).to_owned(),
        [_, "-l", "-i", "-c", line] => line.to_owned(),
        _ => cmd.join(" "),
    }
}

/// The session's entry in the list. `seen` is newer than what the record says.
pub fn describe(record: &SessionRecord, seen: Option<InFront>) -> SessionInfo {
    let InFront { name, cwd } = seen.unwrap_or_else(|| as_reported(record));
    let mut attention = record.attention.clone();
    // A holder that was killed may have last reported `working`.
    if record.exit.is_some() && attention.activity == Activity::Working {
        attention.activity = Activity::Idle;
    }
    SessionInfo {
        id: record.id.clone(),
        name: record.name.clone(),
        title: record.title.clone(),
        state: if record.exit.is_some() { SessionState::Exited } else { SessionState::Running },
        pid: record.pid,
        cmd: shortened(record.argv.iter().map(OsText::as_bytes), COMMAND_SHOWN),
        foreground: name,
        cwd,
        size: record.size,
        pinned: record.pinned,
        created_at: record.created_at,
        last_active: record.last_active,
        exit: record.exit,
        attention,
    }
}

/// The foreground process as the holder reported it.
fn as_reported(record: &SessionRecord) -> InFront {
    let directory = record.directories.first().unwrap_or(&record.started_in);
    InFront {
        name: record.foreground.clone(),
        cwd: String::from_utf8_lossy(directory.as_bytes()).into(),
    }
}

/// The foreground process now, if the record says otherwise.
pub fn unreported(record: &SessionRecord) -> Option<InFront> {
    let (found, reported) = (foreground(record.pid, record.exit.is_none())?, as_reported(record));
    let cwd = found.directory.map_or(reported.cwd.clone(), |path| path.to_string_lossy().into());
    Some(InFront { name: text::printable(&found.name), cwd }).filter(|now| *now != reported)
}

/// Shortens the sessions' longest texts until the list fits in one message. It serialises the list
/// to measure it, so call it only on a list that is about to be sent.
pub fn fit_in_message(mut list: Vec<SessionInfo>) -> Vec<SessionInfo> {
    let mut longest = limits::PATH;
    while longest > 0 && serde_json::to_vec(&list).is_ok_and(|json| json.len() > LIST_BYTES) {
        longest /= 2;
        for info in &mut list {
            info.cmd = shortened(info.cmd.iter().map(String::as_bytes), longest);
            let texts = [&mut info.cwd, &mut info.title, &mut info.name];
            for text in texts.into_iter().chain(&mut info.attention.notice) {
                if text.len() > longest {
                    text.replace_range(text.floor_char_boundary(longest).., "…");
                }
            }
            // Part of a path would open nothing, or something else.
            info.attention.offer.take_if(|offer| offer.path.len() > longest);
        }
    }
    list
}

/// The session's present and earlier working directories.
pub fn directories(record: &SessionRecord) -> Directories {
    let mut earlier: Vec<_> = record.directories.iter().map(OsText::to_path).collect();
    let live = foreground(record.pid, record.exit.is_none()).and_then(|front| front.directory);
    let current = live.or(earlier.first().cloned()).unwrap_or_else(|| record.started_in.to_path());
    earlier.retain(|directory| *directory != current);
    Directories { current, earlier }
}

/// `None` for an exited session, whose pid may be another process's by now.
fn foreground(pid: u32, is_running: bool) -> Option<platform::Foreground> {
    is_running.then(|| platform::foreground(Pid::from_raw(pid as i32))).flatten()
}

/// The leading words of a command that fit in `room` bytes. A word that is cut ends with `…`.
fn shortened<'a>(argv: impl Iterator<Item = &'a [u8]>, mut room: usize) -> Vec<String> {
    let mut shown = Vec::new();
    for word in argv {
        if word.len() >= room {
            shown.push(format!("{}…", String::from_utf8_lossy(&word[..room])));
            break;
        }
        room -= word.len() + 1;
        shown.push(String::from_utf8_lossy(word).into_owned());
    }
    shown
}
