//! Restarts an agent's session so that it goes on with its conversation.
//!
//! The options of the first start are kept, since they may restrict the agent. Its prompt is
//! dropped, since that would be carried out a second time.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use transom_holder::SessionRecord;
use transom_transcripts::Transcript;

use super::{Kind, process::AgentProcess};
use crate::sessions::{Replacement, environment};

/// Options that choose a conversation or a place for it, or that belong to the prompt.
const DROPPED: &[&str] = &[
    "--all",
    "--continue",
    "--fork-session",
    "--from-pr",
    "--image",
    "--last",
    "--resume",
    "--session-id",
    "--teleport",
    "--worktree",
    "-i",
    "-r",
    "-w",
];
/// Options without a value, so that a word after one is the prompt.
const SWITCHES: &[&str] = &[
    "--all",
    "--allow-account-switch",
    "--allow-dangerously-skip-permissions",
    "--approve-for-me",
    "--ax-screen-reader",
    "--bare",
    "--brief",
    "--chrome",
    "--continue",
    "--dangerously-bypass-approvals-and-sandbox",
    "--dangerously-bypass-hook-trust",
    "--dangerously-skip-permissions",
    "--disable-slash-commands",
    "--fork-session",
    "--full-auto",
    "--ide",
    "--last",
    "--no-alt-screen",
    "--no-chrome",
    "--no-daemon",
    "--oss",
    "--restricted",
    "--safe-mode",
    "--search",
    "--strict-config",
    "--strict-mcp-config",
    "--verbose",
    "--yolo",
];
/// Claude Code's options that take every word up to the next option.
const LISTS: &[&str] = &[
    "--add-dir",
    "--allowed-tools",
    "--allowedTools",
    "--betas",
    "--disallowed-tools",
    "--disallowedTools",
    "--file",
    "--mcp-config",
    "--tools",
];

/// What a session's holder keeps of its agent's conversation. It is stored, so change it only by
/// adding fields with defaults.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resumable {
    pub kind: Kind,
    /// The conversation's id.
    pub id: String,
    pub transcript: PathBuf,
    /// The agent's process, its arguments and its directory.
    pid: i32,
    arguments: Vec<String>,
    directory: PathBuf,
}

impl Resumable {
    pub fn new(process: &AgentProcess, id: &str, transcript: &Transcript) -> Self {
        Self {
            kind: process.kind,
            id: id.into(),
            transcript: transcript.path.clone(),
            pid: process.pids[0].as_raw(),
            arguments: arguments(process.kind, &process.arguments, id),
            directory: process.directory.clone(),
        }
    }

    /// The conversation of an exited session, if the agent was its command or still ran at its end.
    pub fn of(record: &SessionRecord) -> Option<Self> {
        let kept = Self::from_json(&record.conversation)?;
        (record.agent.is_some() || kept.in_command(&argv(record)).is_some()).then_some(kept)
    }

    pub fn from_json(json: &Value) -> Option<Self> {
        Self::deserialize(json).ok()
    }

    pub fn to_json(&self) -> Value {
        serde_json::to_value(self).unwrap_or_default()
    }

    /// Whether this is the conversation of that very process.
    pub fn is_of(&self, process: &AgentProcess) -> bool {
        (self.kind, self.pid) == (process.kind, process.pids[0].as_raw())
    }

    pub fn transcript(&self) -> Option<Transcript> {
        Some(Transcript { format: self.kind.format()?, path: self.transcript.clone() })
    }

    /// What the session should run to resume. `None` if it should simply run its command again: the
    /// conversation never began, or the command starts the agent in a way that we can't rewrite.
    pub fn command(&self, record: &SessionRecord) -> Option<Replacement> {
        let argv = Some(argv(record)).filter(|_| self.transcript.exists())?;
        let shell = environment::login_shell().into_string().ok()?;
        self.in_command(&argv).map(|argv| Replacement { argv, directory: None }).or_else(|| {
            // The agent was typed at a prompt, so a shell must be left when it exits.
            let is_shell = Path::new(&argv[0]).file_name() == Path::new(&shell).file_name();
            argv[1..]
                .iter()
                .all(|word| ["-l", "-i"].contains(&&word[..]))
                .then_some(())
                .filter(|()| is_shell)?;
            let (program, shell_word) = (self.kind.program(), shlex::try_quote(&shell).ok()?);
            let line = format!("{program} {}; exec {shell_word} -l", quoted(&self.arguments)?);
            let argv = [&shell, "-l", "-i", "-c", &line].map(String::from).into();
            Some(Replacement { argv, directory: Some(self.directory.clone()) })
        })
    }

    /// The command with the agent's arguments replaced, if it plainly starts the agent.
    fn in_command(&self, argv: &[String]) -> Option<Vec<String>> {
        match argv {
            [shell @ .., option, line]
                if option.starts_with('-') && option.ends_with('c') && !self.is_agent(&argv[0]) =>
            {
                Some([shell, &[option.clone(), self.in_line(line)?]].concat())
            }
            _ => {
                let (program, given) =
                    argv.split_at(argv.iter().position(|it| self.is_agent(it))? + 1);
                Some([program, &arguments(self.kind, given, &self.id)].concat())
            }
        }
    }

    /// The same for a shell's command line. The agent's arguments must need no expansion, and the
    /// commands before and after it are kept.
    fn in_line(&self, line: &str) -> Option<String> {
        let starts_command = |before: &str| {
            let last = before.split_whitespace().next_back().unwrap_or(";");
            let is_outside_quotes = shlex::split(before).is_some();
            is_outside_quotes
                && (last.ends_with([';', '&']) || last.contains('=') || LAUNCHERS.contains(&last))
        };
        let mut end = 0;
        line.split_inclusive([' ', ';']).find(|word| {
            let before = &line[..end];
            end += word.len();
            self.is_agent(word.trim_end_matches([' ', ';'])) && starts_command(before)
        })?;
        let (program, rest) = line.split_at(line[..end].trim_end_matches([' ', ';']).len());
        let mut operators = rest
            .match_indices([';', '&', '|', '<', '>', '\n'])
            .map(|(at, _)| at)
            .chain([rest.len()]);
        let (given, after) =
            operators.find_map(|at| Some((shlex::split(&rest[..at])?, &rest[at..])))?;
        let resuming = arguments(self.kind, &given, &self.id);
        // What the shell would expand is taken as the agent got it.
        let expands = resuming.iter().any(|word| word.contains(['$', '`', '~', '*', '(']));
        let resuming = quoted(if expands { &self.arguments } else { &resuming })?;
        (!after.starts_with(['|', '<', '>']) || after.starts_with("||"))
            .then(|| format!("{program} {resuming}{after}"))
    }

    fn is_agent(&self, word: &str) -> bool {
        let name = word.rsplit('/').next().unwrap_or(word);
        let name = name.split('@').next().unwrap_or(name).trim_end_matches("-code");
        name == self.kind.program()
    }
}

/// Words after which a command line's next word is a program.
const LAUNCHERS: &[&str] =
    &["-y", "bunx", "caffeinate", "command", "env", "exec", "nice", "npx", "time"];

/// The arguments that resume the conversation `id`, with the options among those `given`.
pub fn arguments(kind: Kind, given: &[String], id: &str) -> Vec<String> {
    let mut kept =
        vec![if kind == Kind::Codex { "resume" } else { "--resume" }.to_owned(), id.into()];
    let mut words = given.iter().take_while(|word| *word != "--").peekable();
    while let Some(word) = words.next() {
        let name = match &word[..] {
            "-c" if kind == Kind::Claude => "--continue",
            word if word.starts_with('-') => word.split('=').next().unwrap_or(word),
            _ => continue,
        };
        let most = match name {
            _ if word.contains('=') || SWITCHES.contains(&name) => 0,
            _ if kind == Kind::Claude && LISTS.contains(&name) => usize::MAX,
            _ => 1,
        };
        let values = std::iter::from_fn(|| words.next_if(|it| !it.starts_with('-'))).take(most);
        let option: Vec<_> = [word].into_iter().chain(values).cloned().collect();
        if !DROPPED.contains(&name) {
            kept.extend(option);
        }
    }
    kept
}

fn argv(record: &SessionRecord) -> Vec<String> {
    record.argv.iter().map(|word| String::from_utf8_lossy(word.as_bytes()).into()).collect()
}

fn quoted(words: &[String]) -> Option<String> {
    shlex::try_join(words.iter().map(String::as_str)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resumed(kind: Kind, argv: &[&str]) -> Option<String> {
        let arguments = ["--resume", "ID", "--add-dir", "/home/lib"].map(String::from).into();
        let (transcript, directory) = Default::default();
        let kept = Resumable { kind, id: "ID".into(), transcript, pid: 1, arguments, directory };
        let argv: Vec<_> = argv.iter().map(|&word| word.to_owned()).collect();
        kept.in_command(&argv).map(|argv| argv.join(" "))
    }

    #[test]
    fn options_are_kept_and_the_prompt_is_not_given_again() {
        for (kind, command, expected) in [
            (Kind::Claude, "claude", "claude --resume ID"),
            (Kind::Claude, "claude -c --verbose deploy", "claude --resume ID --verbose"),
            (
                Kind::Claude,
                "claude --resume OLD --model opus go",
                "claude --resume ID --model opus",
            ),
            (
                Kind::Claude,
                "env A=1 /bin/claude go --tools A B",
                "env A=1 /bin/claude --resume ID --tools A B",
            ),
            (Kind::Codex, "codex -c a=b -s read-only go", "codex resume ID -c a=b -s read-only"),
            (
                Kind::Codex,
                "npx @openai/codex@1 resume --last -- -x",
                "npx @openai/codex@1 resume ID",
            ),
        ] {
            let argv: Vec<_> = command.split(' ').collect();
            assert_eq!(resumed(kind, &argv).as_deref(), Some(expected));
        }
    }

    #[test]
    fn a_command_line_is_rewritten_only_where_it_starts_the_agent() {
        for (line, expected) in [
            ("claude 'fix it; then stop'", Some("claude --resume ID")),
            (
                "cd claude && exec claude --model opus",
                Some("cd claude && exec claude --resume ID --model opus"),
            ),
            ("claude; exec bash -l", Some("claude --resume ID; exec bash -l")),
            ("claude --add-dir ~/lib", Some("claude --resume ID --add-dir /home/lib")),
            ("echo 'run; claude now'", None),
            ("claude go | tee log", None),
            ("./start-agent", None),
        ] {
            let expected = expected.map(|line| format!("bash -l -c {line}"));
            assert_eq!(resumed(Kind::Claude, &["bash", "-l", "-c", line]), expected, "{line}");
        }
    }
}
