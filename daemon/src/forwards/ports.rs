//! The ports on which this user's programs listen.

use std::{collections::BTreeMap, iter};

use listeners::{Listener, Protocol, SocketState};
use nix::unistd::Pid;
use transom_platform as platform;
use transom_spec::wire::{ErrorCode, Refusal, forward::ListeningPort};

use super::LOCALHOST;

/// More parents than any real process has. Reused process ids could otherwise form a loop.
const MAX_DEPTH: usize = 256;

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

fn script_or_program(pid: Pid) -> Option<String> {
    Some(platform::invocation(pid)?.program()?.0.to_owned())
}
