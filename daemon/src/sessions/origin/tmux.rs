//! Asks tmux about the panes that a session shows.
//!
//! Their programs are children of tmux's server, so the session's own processes say nothing about
//! them. The server is found as the session's client found it, by its options and environment.

use std::{
    path::{Path, PathBuf},
    process::Stdio,
    time::{Duration, SystemTime},
};

use nix::unistd::Pid;
use tokio::{process::Command, time::timeout};
use transom_platform::{self as platform, Invocation};
use transom_spec::wire::{ErrorCode, Refusal};

use super::command_line::program_name;

/// The server answers within milliseconds, unless it is stopped.
const ANSWER_TIME: Duration = Duration::from_secs(2);
/// More processes than any wrapper puts around a client.
const WRAPPERS: usize = 8;
/// Rows of a pane's history in which the command that printed a name is sought.
const HISTORY_ROWS: u32 = 500;
/// One line for each client: its status line, and then each pane of its window that is in view.
const FORMAT: &str = "#{client_pid} #{status} #{status-position}\
    #{P:#{?#{||:#{pane_active},#{==:#{window_zoomed_flag},0}},\
    ;#{pane_id} #{pane_pid} #{pane_active} #{pane_left} #{pane_top} #{pane_width} #{pane_height} \
    #{alternate_on} 0#{scroll_position} #{session_created},}}";

/// The tmux client in a session's foreground.
pub struct Client {
    pid: Pid,
    invocation: Invocation,
    /// Its working directory.
    pub directory: PathBuf,
}

/// A pane that is in view.
#[derive(Debug, PartialEq)]
pub struct Pane {
    id: String,
    /// The first process on its terminal.
    pub pid: Pid,
    pub is_active: bool,
    left: u32,
    top: u32,
    pub width: u32,
    height: u32,
    /// A full-screen program is showing in it.
    pub is_alternate: bool,
    /// How many rows it is scrolled back.
    scrolled: u32,
    /// When its tmux session began.
    pub since: SystemTime,
}

impl Client {
    /// The client in the foreground of the terminal that `leader` was started on, if there is one.
    pub fn in_front_of(leader: Pid) -> Option<Self> {
        let group = platform::process(leader)?.foreground?;
        [group].into_iter().chain(platform::descendants(group, WRAPPERS)).find_map(|pid| {
            platform::process(pid).filter(|it| it.group == group && is_tmux(&it.name))?;
            let invocation = platform::invocation(pid)?;
            // A script called `tmux` has that name too, but its program is the interpreter.
            invocation.arguments.first().filter(|program| program_name(program) == "tmux")?;
            Some(Self { pid, invocation, directory: platform::working_directory(pid)? })
        })
    }

    /// The panes that the client shows. None if it is attached to nothing, as for `tmux ls`.
    pub async fn panes(&self) -> Result<Vec<Pane>, Refusal> {
        let clients = self.ask(&["list-clients", "-F", FORMAT]).await?;
        let own = clients.lines().find_map(|line| line.strip_prefix(&format!("{} ", self.pid)));
        Ok(own.and_then(parse_panes).unwrap_or_default())
    }

    /// The pane's logical lines, down to its last row.
    pub async fn text_of(&self, pane: &Pane) -> Result<String, Refusal> {
        let start = format!("-{}", HISTORY_ROWS + pane.scrolled);
        self.ask(&["capture-pane", "-p", "-J", "-S", &start, "-t", &pane.id]).await
    }

    async fn ask(&self, command: &[&str]) -> Result<String, Refusal> {
        let Invocation { arguments, environment } = &self.invocation;
        // A dash before the name marks a login shell.
        let program = arguments.first().map_or("tmux", |it| it.trim_start_matches('-'));
        let mut tmux = Command::new(program);
        tmux.args(socket_options(arguments)).arg("-u").args(command);
        tmux.env_clear().envs(environment.iter().filter_map(|entry| entry.split_once('=')));
        // The path of the socket may be relative.
        tmux.current_dir(if self.directory.is_dir() { &self.directory } else { Path::new("/") });
        let answer = timeout(ANSWER_TIME, tmux.stdin(Stdio::null()).kill_on_drop(true).output());
        let fault = match answer.await {
            Ok(Ok(output)) if output.status.success() => {
                return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
            }
            Ok(Ok(output)) => format!("says “{}”", String::from_utf8_lossy(&output.stderr).trim()),
            Ok(Err(error)) => format!("can't be run ({error})"),
            Err(_) => "isn't answering".to_owned(),
        };
        let message = format!("The pane's directory is unknown, because tmux {fault}.");
        Err(Refusal::new(ErrorCode::Failed, message))
    }
}

impl Pane {
    /// How many of the pane's rows lie below a cell of the session's screen, if the pane has it.
    pub fn rows_below(&self, [row, column]: [u32; 2]) -> Option<u32> {
        column.checked_sub(self.left).filter(|&x| x < self.width)?;
        let y = row.checked_sub(self.top).filter(|&y| y < self.height)?;
        Some(self.height - 1 - y + self.scrolled)
    }
}

/// On Linux a client renames itself `tmux: client`.
fn is_tmux(name: &str) -> bool {
    name == "tmux" || name == "tmux: client"
}

/// The `-L` and `-S` among a client's own options, which end at its command.
fn socket_options(arguments: &[String]) -> Vec<String> {
    let mut found = Vec::new();
    let mut words = arguments.iter().skip(1);
    while let Some(letters) = words.next().and_then(|word| word.strip_prefix('-')) {
        let Some(at) = letters.find(['c', 'f', 'L', 'S', 'T']) else { continue };
        let (letter, attached) = letters[at..].split_at(1);
        let value =
            if attached.is_empty() { words.next().map(String::as_str) } else { Some(attached) };
        if let ("L" | "S", Some(value)) = (letter, value) {
            found.extend([format!("-{letter}"), value.to_owned()]);
        }
    }
    found
}

/// Reads a line of `FORMAT`, after the client's pid.
fn parse_panes(line: &str) -> Option<Vec<Pane>> {
    let mut parts = line.split(';');
    let rows_above = match parts.next()?.split_once(' ')? {
        ("on", "top") => 1,
        (rows, "top") => rows.parse().unwrap_or(0),
        _ => 0,
    };
    let pane = |part: &str| {
        let (id, numbers) = part.split_once(' ')?;
        let numbers: Vec<u32> =
            numbers.split(' ').map(|it| it.parse().ok()).collect::<Option<_>>()?;
        let [pid, active, left, top, width, height, alternate, scrolled, created] = numbers[..]
        else {
            return None;
        };
        Some(Pane {
            id: id.to_owned(),
            pid: Pid::from_raw(pid as i32),
            is_active: active == 1,
            left,
            top: top + rows_above,
            width,
            height,
            is_alternate: alternate == 1,
            scrolled,
            since: SystemTime::UNIX_EPOCH + Duration::from_secs(created.into()),
        })
    };
    parts.map(pane).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_client_s_own_options_name_its_socket() {
        let of = |line| socket_options(&shlex::split(line).unwrap()).join(" ");
        assert_eq!(of("tmux -f -L.conf -2uLwork new -S x"), "-L work");
        assert_eq!(of("tmux -u -S ./sock attach"), "-S ./sock");
        assert_eq!(of("tmux new -L"), "");
    }

    #[test]
    fn a_status_line_at_the_top_and_scrolling_shift_a_pane_s_rows() {
        let panes = parse_panes("2 top;%0 7 0 0 0 40 20 0 0 9;%1 8 1 41 0 39 20 0 05 9").unwrap();
        let below = |cell| Vec::from_iter(panes.iter().map(|pane| pane.rows_below(cell)));
        assert_eq!(below([21, 39]), [Some(0), None]);
        assert_eq!(below([2, 41]), [None, Some(24)]);
        assert_eq!(below([1, 0]), [None, None]);
    }
}
