//! The environment that a session's program starts in.

use std::{collections::BTreeMap, env, ffi::OsString, os::unix::ffi::OsStringExt};

use nix::unistd::{User, geteuid};
use transom_platform as platform;
use transom_spec::wire::SessionId;

use super::ssh_agent;
use crate::home::Home;

/// Variables that tell a program that it runs inside some other terminal or agent. In a session
/// that is false, so they are removed.
const MARKERS: &[&str] = &[
    "AI_AGENT",
    "CLAUDECODE",
    "CLAUDE_CODE_CHILD_SESSION",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_CODE_SSE_PORT",
    "CLAUDE_PID",
    "CODEX_SANDBOX",
    "CODEX_SANDBOX_NETWORK_DISABLED",
    "CODEX_SESSION_ID",
    "CODEX_THREAD_ID",
    "COLUMNS",
    "GEMINI_CLI",
    "INSIDE_EMACS",
    "INVOCATION_ID",
    "JOURNAL_STREAM",
    "LINES",
    "NOTIFY_SOCKET",
    "STY",
    "TERMCAP",
    "TERMINAL_EMULATOR",
    "TERM_SESSION_ID",
    "TMUX",
    "TMUX_PANE",
    "VTE_VERSION",
    "WINDOW",
    "WINDOWID",
    "WT_SESSION",
];
const MARKER_PREFIXES: &[&str] = &[
    "ALACRITTY_",
    "CLAUDE_CODE_MESSAGING_",
    "GHOSTTY_",
    "ITERM_",
    "KITTY_",
    "KONSOLE_",
    "LC_TERMINAL",
    "TERM_PROGRAM",
    "WEZTERM_",
    "ZELLIJ",
];
/// What a login is given by the system or the desktop, before any start-up file has run.
const LOGIN_VARIABLES: &[&str] = &[
    "DBUS_SESSION_BUS_ADDRESS",
    "DISPLAY",
    "HOME",
    "LANG",
    "LANGUAGE",
    "LOGNAME",
    "TMPDIR",
    "TZ",
    "USER",
    "WAYLAND_DISPLAY",
    "WSL_DISTRO_NAME",
    "WSL_INTEROP",
    "XAUTHORITY",
    "ZDOTDIR",
    "__CF_USER_TEXT_ENCODING",
];
const LOGIN_PREFIXES: &[&str] = &["LC_", "XDG_"];
const LOGIN_PATH: &str = "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin";

/// `NAME=value` entries.
pub type Entries = Vec<Vec<u8>>;

/// This process's own environment.
pub fn of_this_process() -> Entries {
    entries(env::vars_os())
}

/// What a login shell starts from. The daemon's own environment won't do: it is that of whichever
/// command happened to start it, with that project's keys and paths.
pub fn before_login() -> Entries {
    entries(login_variables())
}

/// The user's shell: `SHELL`, or else that of the account.
pub fn login_shell() -> OsString {
    let from_account = || Some(User::from_uid(geteuid()).ok()??.shell.into_os_string());
    let named = |shell: &OsString| !shell.is_empty();
    env::var_os("SHELL")
        .filter(named)
        .or_else(from_account)
        .filter(named)
        .unwrap_or("/bin/sh".into())
}

/// `base` without the markers of other terminals, with a UTF-8 locale, and with our own variables.
pub fn for_session(base: Entries, id: &SessionId, home: &Home) -> Entries {
    let mut variables: BTreeMap<&[u8], &[u8]> = base
        .iter()
        .filter_map(|entry| split(entry))
        .filter(|(name, _)| !is_among(name, MARKERS, MARKER_PREFIXES))
        .collect();

    // The first of these that is set decides the character encoding.
    let deciding = ["LC_ALL", "LC_CTYPE", "LANG"]
        .into_iter()
        .find_map(|name| Some((name, *variables.get(name.as_bytes()).filter(|v| !v.is_empty())?)));
    let (locale_name, locale) = deciding.unwrap_or(("LANG", b""));
    if !String::from_utf8_lossy(locale).to_lowercase().replace('-', "").contains("utf8") {
        variables.insert(locale_name.as_bytes(), platform::UTF8_LOCALE.as_bytes());
    }
    let ours: [(&str, &[u8]); 5] = [
        ("TERM", b"xterm-256color"),
        ("COLORTERM", b"truecolor"),
        // Coding agents print file names as links only if this is set.
        ("FORCE_HYPERLINK", b"1"),
        ("TRANSOM_SESSION", id.0.as_bytes()),
        ("TRANSOM_HOME", home.root().as_os_str().as_encoded_bytes()),
    ];
    variables.extend(ours.map(|(name, value)| (name.as_bytes(), value)));
    variables.into_iter().map(|(name, value)| [name, value].join(&b'=')).collect()
}

/// An entry's name and value.
pub fn split(entry: &[u8]) -> Option<(&[u8], &[u8])> {
    let (name, value) = entry.split_at(entry.iter().position(|&byte| byte == b'=')?);
    Some((name, &value[1..]))
}

fn login_variables() -> impl Iterator<Item = (OsString, OsString)> {
    env::vars_os()
        .filter(|(name, _)| is_among(name.as_encoded_bytes(), LOGIN_VARIABLES, LOGIN_PREFIXES))
        .chain(ssh_agent::OF_DAEMON.clone().map(|it| (ssh_agent::VARIABLE.into(), it.into())))
        .chain([("PATH".into(), LOGIN_PATH.into()), ("SHELL".into(), login_shell())])
}

fn entries(variables: impl Iterator<Item = (OsString, OsString)>) -> Entries {
    variables.map(|(name, value)| [name.into_vec(), value.into_vec()].join(&b'=')).collect()
}

fn is_among(name: &[u8], names: &[&str], prefixes: &[&str]) -> bool {
    names.iter().any(|whole| name == whole.as_bytes())
        || prefixes.iter().any(|prefix| name.starts_with(prefix.as_bytes()))
}
