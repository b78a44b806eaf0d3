//! Finds a coding agent among the processes in a terminal's foreground.

use std::{iter::successors, path::PathBuf};

use nix::unistd::Pid;
use transom_platform::{self as platform, Invocation};

use super::Kind;
use crate::home::user_home;

/// More wrappers than any launcher puts around an agent.
const DEEPEST: usize = 16;

/// A coding agent that runs on this computer.
#[derive(Clone, Debug, PartialEq)]
pub struct AgentProcess {
    pub kind: Kind,
    /// Its processes, the outermost first. A script may wrap a native binary.
    pub pids: Vec<Pid>,
    /// Its arguments, without the program.
    pub arguments: Vec<String>,
    /// Where it keeps its settings and transcripts.
    pub home: PathBuf,
    /// Whether a variable chose that place.
    pub has_own_home: bool,
    /// Its working directory.
    pub directory: PathBuf,
}

/// The process group in the foreground of the terminal that `leader` was started on.
pub fn foreground_group(leader: u32) -> Option<Pid> {
    platform::process(Pid::from_raw(leader as i32))?.foreground
}

/// The agent in a process group. Without `search`, only the group's leader is looked at, which is
/// much cheaper than listing every process.
pub fn find(group: Pid, search: bool) -> Option<AgentProcess> {
    if !search {
        kind_of(&platform::invocation(group)?)?;
    }
    let members: Vec<_> =
        platform::processes().into_iter().filter(|it| it.group == group).collect();
    let parent = |pid: &Pid| members.iter().find(|it| it.pid == *pid).map(|it| it.parent);
    let mut agents: Vec<_> = members
        .iter()
        .filter_map(|member| {
            let invocation = platform::invocation(member.pid)?;
            Some((member.pid, kind_of(&invocation)?, invocation))
        })
        .collect();
    // One agent may run another as a tool. The outermost has the terminal.
    agents.sort_by_key(|&(pid, ..)| successors(Some(pid), parent).take(DEEPEST).count());
    let (pid, kind, invocation) = agents.first()?;
    Some(AgentProcess {
        kind: *kind,
        pids: agents.iter().filter(|it| it.1 == *kind).map(|it| it.0).collect(),
        arguments: invocation.program()?.1.to_vec(),
        home: home_of(*kind, invocation),
        has_own_home: kind.home_variable().is_some_and(|name| invocation.variable(name).is_some()),
        directory: platform::working_directory(*pid)?,
    })
}

/// Where an agent that has this environment keeps its settings and transcripts.
pub fn home_of(kind: Kind, invocation: &Invocation) -> PathBuf {
    let path = |name| invocation.variable(name).filter(|it| !it.is_empty()).map(PathBuf::from);
    let chosen = kind.home_variable().and_then(path);
    let usual = || path("HOME").unwrap_or_else(user_home).join(format!(".{}", kind.program()));
    chosen.unwrap_or_else(usual)
}

fn kind_of(invocation: &Invocation) -> Option<Kind> {
    Kind::of_program(invocation.program()?.0)
}
