//! Rewrites the command that started an agent into one that resumes its conversation.
//!
//! The options of the first start are kept, since they may restrict the agent. Its prompt is
//! dropped, since that would be carried out a second time.

use super::Kind;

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
    "--exclude-dynamic-system-prompt-sections",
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
/// Programs that run the command among their arguments.
const LAUNCHERS: &str = "aws-vault bunx caffeinate command direnv doppler dotenv env exec mise nice \
                         nix nohup npx op pnpm systemd-inhibit time timeout";

/// Rewrites commands for one conversation.
pub struct Rewriter<'a> {
    pub kind: Kind,
    /// The conversation's id.
    pub id: &'a str,
    /// The resuming arguments, made from those that the agent's process got from its shell.
    pub expanded: &'a [String],
}

impl Rewriter<'_> {
    /// The command with the agent's arguments replaced, if it plainly starts the agent.
    pub fn in_command(&self, argv: &[String]) -> Option<Vec<String>> {
        match argv {
            [shell @ .., option, line]
                if option.starts_with('-') && option.ends_with('c') && !self.is_agent(&argv[0]) =>
            {
                Some([shell, &[option.clone(), self.in_line(line)?]].concat())
            }
            _ => {
                let (program, given) =
                    argv.split_at(argv.iter().position(|it| self.is_agent(it))? + 1);
                Some([program, &arguments(self.kind, given, self.id)].concat())
            }
        }
    }

    /// The same for a shell's command line. The commands before and after the agent are kept.
    fn in_line(&self, line: &str) -> Option<String> {
        let starts_command = |before: &str| {
            let command = before.rsplit([';', '&', '|']).next().unwrap_or_default();
            let program = command.split_whitespace().find(|word| !word.contains('='));
            let is_outside_quotes = shlex::split(before).is_some();
            is_outside_quotes
                && program.is_none_or(|it| LAUNCHERS.split(' ').any(|name| name == it))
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
        let resuming = arguments(self.kind, &given, self.id);
        // What the shell would expand is taken as the agent got it.
        let expands = given.iter().any(|word| word.contains(['$', '`', '~', '*', '(']));
        let resuming = quoted(if expands { self.expanded } else { &resuming })?;
        (!after.starts_with(['|', '<', '>']) || after.starts_with("||"))
            .then(|| format!("{program} {resuming}{after}"))
    }

    fn is_agent(&self, word: &str) -> bool {
        let name = word.rsplit('/').next().unwrap_or(word);
        let name = name.split('@').next().unwrap_or(name).trim_end_matches("-code");
        name == self.kind.program()
    }
}

/// The arguments that resume the conversation `id`, with the options among those `given`.
pub fn arguments(kind: Kind, given: &[String], id: &str) -> Vec<String> {
    let mut kept =
        vec![if kind == Kind::Codex { "resume" } else { "--resume" }.to_owned(), id.into()];
    let mut words = given.iter().take_while(|word| *word != "--").peekable();
    while let Some(word) = words.next() {
        let name = match &word[..] {
            "-c" if kind == Kind::Claude => "--continue",
            word if is_option(word) && word.starts_with("--") => {
                word.split('=').next().unwrap_or(word)
            }
            word if is_option(word) => word.get(..2).unwrap_or(word),
            _ => continue,
        };
        let most = match name {
            // The value may be joined to its option, as in `--model=opus` or `-mopus`.
            _ if word.len() > name.len() || SWITCHES.contains(&name) => 0,
            _ if kind == Kind::Claude && LISTS.contains(&name) => usize::MAX,
            _ => 1,
        };
        let values = std::iter::from_fn(|| words.next_if(|it| !is_option(it))).take(most);
        let option: Vec<_> = [word].into_iter().chain(values).cloned().collect();
        if !DROPPED.contains(&name) {
            kept.extend(option);
        }
    }
    kept
}

/// Prose may start with a dash too, as a list does.
fn is_option(word: &str) -> bool {
    word.starts_with('-') && !word.split('=').next().unwrap_or(word).contains(char::is_whitespace)
}

/// Words as a shell would need them.
pub fn quoted(words: &[String]) -> Option<String> {
    shlex::try_join(words.iter().map(String::as_str)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resumed(kind: Kind, argv: &[&str]) -> Option<String> {
        let expanded = &["--resume", "ID", "--add-dir", "/home/lib"].map(String::from);
        let argv: Vec<_> = argv.iter().map(|&word| word.to_owned()).collect();
        Rewriter { kind, id: "ID", expanded }.in_command(&argv).map(|argv| argv.join(" "))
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
            (Kind::Codex, "codex -sread-only go", "codex resume ID -sread-only"),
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
            ("claude $OPTIONS", Some("claude --resume ID --add-dir /home/lib")),
            (
                "timeout 1h claude --name '- a b' go",
                Some("timeout 1h claude --resume ID --name '- a b'"),
            ),
            ("echo 'run; claude now'", None),
            ("claude go | tee log", None),
            ("./start-agent", None),
        ] {
            let expected = expected.map(|line| format!("bash -l -c {line}"));
            assert_eq!(resumed(Kind::Claude, &["bash", "-l", "-c", line]), expected, "{line}");
        }
    }
}
