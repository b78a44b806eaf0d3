//! What a new session can start: the agents that are installed, and their past conversations.

use std::{cmp::Reverse, env, path::Path};

use nix::unistd::{AccessFlags, access};
use transom_platform::Invocation;
use transom_spec::{
    limits,
    wire::agents::{InstalledAgent, PastConversation},
};
use transom_transcripts::{Format, claude, codex};

use super::{Kind, blocking, command_line, process};
use crate::{home::expand_home, sessions::LoginEnvironment};

/// The agents on the login shell's `PATH`, and their latest conversations in `directory`.
pub async fn find_installed(
    login: LoginEnvironment,
    directory: String,
) -> (Vec<InstalledAgent>, Vec<PastConversation>) {
    let entries = login.get().await;
    let environment = entries.iter().map(|it| String::from_utf8_lossy(it).into()).collect();
    let login = Invocation { environment, ..Invocation::default() };
    blocking(move || {
        let kinds: Vec<_> =
            Kind::ALL.into_iter().filter(|&kind| is_on_path(kind, &login)).collect();
        let directory = expand_home(&directory);
        let mut past: Vec<_> = kinds.iter().flat_map(|&it| past(it, &login, &directory)).collect();
        past.sort_by_key(|conversation| Reverse(conversation.updated_at));
        past.truncate(limits::PAST_CONVERSATIONS);
        let installed =
            |it: Kind| InstalledAgent { name: it.name().into(), command: it.program().into() };
        (kinds.into_iter().map(installed).collect(), past)
    })
    .await
}

fn is_on_path(kind: Kind, login: &Invocation) -> bool {
    let directories = env::split_paths(login.variable("PATH").unwrap_or_default());
    let mut files = directories.map(|directory| directory.join(kind.program()));
    files.any(|file| file.is_file() && access(&file, AccessFlags::X_OK).is_ok())
}

fn past(kind: Kind, login: &Invocation, directory: &Path) -> Vec<PastConversation> {
    let home = process::home_of(kind, login);
    let stored = match kind.format() {
        Some(Format::Claude) => claude::past(&home, directory),
        Some(Format::Codex) => codex::past(&home, directory),
        None => Vec::new(),
    };
    let offered = stored.into_iter().map(|conversation| PastConversation {
        command: format!(
            "{} {}",
            kind.program(),
            command_line::arguments(kind, &[], &conversation.id).join(" ")
        ),
        id: conversation.id,
        agent: kind.name().into(),
        title: conversation.title,
        updated_at: conversation.updated_at / 1000,
    });
    offered.collect()
}
