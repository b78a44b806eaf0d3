//! The ports on which this user's programs listen.

use std::{collections::BTreeMap, iter, path::Path};

use listeners::{Listener, Protocol, SocketState};
use nix::unistd::Pid;
use transom_platform as platform;
use transom_spec::{
    text,
    wire::{ErrorCode, Refusal, forward::ListeningPort},
};

use super::LOCALHOST;

/// More parents than any real process has. Reused process ids could otherwise form a loop.
const MAX_DEPTH: usize = 256;
const INTERPRETERS: [&str; 3] = ["node", "python", "ruby"];

/// The ports that a forward could reach. Those of `roots` and of their descendants are marked as the
/// session's. It reads every process's descriptors, so it blocks.
pub fn listening_ports(roots: &[Pid]) -> Result<Vec<ListeningPort>, Refusal> {
    let sockets = listeners::get_all().map_err(|error| {
        Refusal::new(ErrorCode::Failed, format!("The ports can't be listed: {error}."))
    })?;
    let mut ports = BTreeMap::new();
    for listener in sockets.into_iter().filter(can_be_previewed) {
        let (port, pid) = (listener.socket.port(), Pid::from_raw(listener.process.pid as i32));
        let in_session = descends_from(pid, roots);
        let program = script_or_program(pid).unwrap_or(listener.process.name);
        // Two programs can have one port, for IPv4 and for IPv6.
        if in_session || !ports.contains_key(&port) {
            ports.insert(port, ListeningPort { port, program, in_session });
        }
    }
    Ok(ports.into_values().collect())
}

fn can_be_previewed(listener: &Listener) -> bool {
    let address = listener.socket.ip().to_canonical();
    listener.protocol == Protocol::TCP
        && listener.state == SocketState::Listen
        && (address.is_unspecified() || LOCALHOST.contains(&address))
        && listener.process.pid != std::process::id()
}

/// A process whose parent has exited still has its terminal's Unix session.
fn descends_from(pid: Pid, roots: &[Pid]) -> bool {
    iter::successors(platform::process(pid), |it| platform::process(it.parent))
        .take(MAX_DEPTH)
        .any(|it| roots.contains(&it.pid) || roots.contains(&it.session))
}

/// For an interpreter, the name of its script or module, which tells one server from another.
fn script_or_program(pid: Pid) -> Option<String> {
    let arguments = platform::invocation(pid)?.arguments;
    let mut names = arguments.iter().filter(|word| !word.starts_with('-'));
    let mut next = || Path::new(names.next()?).file_name()?.to_str();
    let program = next()?;
    let family = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let is_interpreter = INTERPRETERS.iter().any(|name| family.eq_ignore_ascii_case(name));
    // Any other word is code, or an option's value.
    let is_name = |word: &&str| word.chars().all(|c| c.is_alphanumeric() || "._-".contains(c));
    Some(text::label(next().filter(|_| is_interpreter).filter(is_name).unwrap_or(program)))
}
