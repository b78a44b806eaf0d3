//! Where a session is, and where the lines of its output were printed.

mod command_line;
mod evidence;
mod pane_text;
mod tmux;

use std::path::PathBuf;

use nix::unistd::Pid;
use transom_files::{Origin, is_anchored};
use transom_holder::{
    LineEvidence,
    protocol::{Reply, Request},
};
use transom_platform as platform;
use transom_spec::wire::{Refusal, SessionId, names::PrintedName};

use self::{
    command_line::{Course, is_shell, program_name},
    pane_text::PaneText,
    tmux::{Client, Pane},
};
use super::Sessions;
use crate::home::user_home;

impl Sessions {
    /// The directory of tmux's active pane, if the session shows tmux.
    pub async fn pane_directory(&self, id: &SessionId) -> Result<Option<PathBuf>, Refusal> {
        let Some(client) = self.tmux_client(id)? else { return Ok(None) };
        Ok(client.panes().await?.iter().find(|pane| pane.is_active).and_then(directory_of))
    }

    /// The first process of the session and, if it shows tmux, of each pane in view.
    pub async fn first_processes(&self, id: &SessionId) -> Result<Vec<Pid>, Refusal> {
        let record = self.record(id)?;
        let mut first =
            Vec::from_iter(record.exit.is_none().then_some(Pid::from_raw(record.pid as i32)));
        if let Some(client) = self.tmux_client(id)? {
            first.extend(client.panes().await.iter().flatten().map(|pane| pane.pid));
        }
        Ok(first)
    }

    /// Where each of `names` was printed. `None` where the session's holder is too old to know.
    pub async fn origins(
        &self,
        id: &SessionId,
        names: &[PrintedName],
    ) -> Result<Vec<Option<Origin>>, Refusal> {
        let (current, home) = (self.directories(id)?.current, user_home());
        let lines = self.evidence(id, names.iter().map(|it| it.history_line).collect()).await?;
        let weigh = |index: usize| {
            let (line, name) = (lines.get(index)?, &names[index]);
            let origin = evidence::weigh(line, &current, &home);
            let command = line.command.as_ref().filter(|it| Some(it.line) == name.history_line);
            let is_argument = command.and_then(|it| it.text.as_ref());
            let is_argument = is_argument.is_some_and(|text| text.contains(&name.path));
            Some(if is_argument { evidence::of_arguments(origin) } else { origin })
        };
        let mut origins: Vec<_> = (0..names.len()).map(weigh).collect();

        let Some(client) = self.tmux_client(id)? else { return Ok(origins) };
        // Tmux can be told to draw on the primary screen, below what was printed before it.
        let is_drawn_by_tmux = |index: usize| {
            let job = lines.get(index).and_then(|line| line.job.as_ref());
            let program = job.and_then(|job| job.argv.first());
            names[index].history_line.is_none()
                || program.is_some_and(|it| program_name(it) == "tmux")
        };
        let drawn: Vec<_> = (0..names.len()).filter(|&index| is_drawn_by_tmux(index)).collect();
        // An absolute path means the same in every pane, so it opens even if tmux hangs.
        if drawn.iter().all(|&index| is_anchored(&names[index].path)) {
            return Ok(origins);
        }
        let panes = client.panes().await?;
        for pane in &panes {
            let is_in = |pane: &Pane, index: usize| pane.rows_below(names[index].cell?);
            // A name in the status line is taken to be about the active pane.
            let is_own = |&index: &usize| match panes.iter().find(|it| is_in(it, index).is_some()) {
                Some(found) => found == pane,
                None => pane.is_active,
            };
            let own: Vec<_> = drawn.iter().copied().filter(is_own).collect();
            let Some(current) = directory_of(pane).filter(|_| !own.is_empty()) else { continue };
            let text = if pane.is_alternate { String::new() } else { client.text_of(pane).await? };
            let first = first_directory_of(pane).unwrap_or_else(|| client.directory.clone());
            let text = PaneText { text, width: pane.width, current, first };
            for index in own {
                origins[index] = Some(origin_in(pane, &text, is_in(pane, index)));
            }
        }
        Ok(origins)
    }

    /// Empty if the holder is too old to have any.
    async fn evidence(
        &self,
        id: &SessionId,
        lines: Vec<Option<u64>>,
    ) -> Result<Vec<LineEvidence>, Refusal> {
        match self.call(id, &Request::Evidence { lines: lines.clone() }, &[]).await? {
            Some(answered) => match answered.reply {
                Reply::Evidence { lines } => Ok(lines),
                _ => Ok(Vec::new()),
            },
            None => {
                let log = self.open_final_snapshot(id).await?.and_then(|it| it.directory_log);
                Ok(lines
                    .into_iter()
                    .filter_map(|line| Some(log.as_ref()?.evidence(line)))
                    .collect())
            }
        }
    }

    fn tmux_client(&self, id: &SessionId) -> Result<Option<Client>, Refusal> {
        let record = self.record(id)?;
        let leader = record.exit.is_none().then_some(Pid::from_raw(record.pid as i32));
        Ok(leader.and_then(Client::in_front_of))
    }
}

fn directory_of(pane: &Pane) -> Option<PathBuf> {
    platform::foreground(pane.pid)?.directory
}

/// Tmux starts a pane with this variable, and the system shows a process's first environment.
fn first_directory_of(pane: &Pane) -> Option<PathBuf> {
    let environment = platform::invocation(pane.pid)?.environment;
    environment.iter().find_map(|entry| entry.strip_prefix("PWD=")).map(PathBuf::from)
}

/// Of a row of a pane. The command line above it says most, and otherwise the pane's program.
fn origin_in(pane: &Pane, text: &PaneText, rows_below: Option<u32>) -> Origin {
    let home = user_home();
    let invocation = |pid| platform::invocation(pid).unwrap_or_default();
    let front = platform::process(pane.pid).and_then(|it| it.foreground).unwrap_or(pane.pid);
    let program = invocation(front).program().map(|(name, _)| name.to_owned());
    let course = Course::of_argv(program.as_slice(), &text.current, &home);
    // What an agent shows may look like a prompt.
    let is_agent = program.is_some_and(|name| command_line::is_agent(&name));
    let has_prompts = is_shell(&invocation(pane.pid).arguments) && !is_agent;
    let is_building = front != pane.pid && course.may_wander;
    let typed = rows_below.filter(|_| has_prompts);
    let typed = typed.and_then(|rows| text.origin(rows, is_building, &home));
    Origin { since: Some(pane.since), ..typed.unwrap_or_else(|| evidence::of_course(course)) }
}
