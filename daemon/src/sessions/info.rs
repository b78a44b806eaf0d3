//! A session's facts, as clients are shown them.

use nix::unistd::Pid;
use transom_spec::{
    limits, text,
    wire::{SessionInfo, SessionState, notify::Activity},
};

use super::Directories;
use crate::{
    holder::record::{Facts, OsText},
    platform,
};

/// A command can be half a megabyte, and the whole list must fit in one message.
const COMMAND_SHOWN: usize = 1024;
/// What the list may take of a message. The rest is for its envelope.
const LIST_BYTES: usize = limits::MESSAGE - 4096;

pub fn describe(facts: &Facts) -> SessionInfo {
    let directory = facts.directories.first().unwrap_or(&facts.started_in);
    let mut attention = facts.attention.clone();
    // A holder that was lost had no chance to say that its work was over.
    if facts.exit.is_some() && attention.activity == Activity::Working {
        attention.activity = Activity::Idle;
    }
    SessionInfo {
        id: facts.id.clone(),
        name: facts.name.clone(),
        title: facts.title.clone(),
        state: if facts.exit.is_some() { SessionState::Exited } else { SessionState::Running },
        pid: facts.pid,
        cmd: shortened(facts.argv.iter().map(OsText::as_bytes), COMMAND_SHOWN),
        foreground: facts.foreground.clone(),
        cwd: String::from_utf8_lossy(directory.as_bytes()).into_owned(),
        size: facts.size,
        pinned: facts.pinned,
        created_at: facts.created_at,
        last_active: facts.last_active,
        exit: facts.exit,
        attention,
    }
}

pub fn refresh(mut info: SessionInfo) -> SessionInfo {
    if let Some(foreground) = foreground(info.pid, info.exit.is_none()) {
        info.foreground = text::printable(&foreground.name);
        info.cwd = foreground.directory.map_or(info.cwd, |path| path.to_string_lossy().into());
    }
    info
}

/// Cuts the sessions' longest texts short, until the list fits in one message.
pub fn fitted(mut list: Vec<SessionInfo>) -> Vec<SessionInfo> {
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

pub fn directories(facts: &Facts) -> Directories {
    let mut earlier: Vec<_> = facts.directories.iter().map(OsText::to_path).collect();
    let live = foreground(facts.pid, facts.exit.is_none()).and_then(|front| front.directory);
    let current = live.or(earlier.first().cloned()).unwrap_or_else(|| facts.started_in.to_path());
    earlier.retain(|directory| *directory != current);
    Directories { current, earlier }
}

/// An exited session's pid may be someone else's by now.
fn foreground(pid: u32, is_running: bool) -> Option<platform::Foreground> {
    is_running.then(|| platform::foreground(Pid::from_raw(pid as i32))).flatten()
}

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
