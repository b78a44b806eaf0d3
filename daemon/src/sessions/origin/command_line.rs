//! Works out from a shell's command line in which directories its output was printed.
//!
//! Nothing is run or expanded. Whatever isn't understood makes the result uncertain, which at worst
//! costs the user a question.

use std::path::{Component, Path, PathBuf};

/// Coding agents name files from their own directory, wherever their tools run.
const AGENTS: &str = "aider claude codex gemini opencode";
/// Programs that stay in their directory and run nothing elsewhere. Any other program may be a
/// script or a build that changes directory.
const STAYING: &str = "ack ag awk bat black c++ cat cc clang clang++ cmp column \
    cp cut date diff du echo egrep emacs eslint eza fd fdfind fgrep file find g++ gcc git \
    gofmt grep head hx javac jq l la less ll ln ls lsd md5sum mkdir more mv mypy nano nl nvim \
    prettier printf pwd rg rm ruff rustc sed sha256sum shellcheck sort stat tac tail tee \
    touch tr tree tsc uniq vi vim wc";
/// Commands that name no file.
const SILENT: &str = ": [ [[ clear done end esac exit export false fi for read reset set sleep \
    stty test true unset wait }";
/// Words after which the real command follows.
const PREFIXES: &str = "! { and begin builtin command do elif else env exec if nice nohup not or \
    sudo then time until while";
const SHELLS: &str = "ash bash csh dash fish ksh mksh nu sh tcsh zsh";
/// Git's commands that name files from the working directory.
const GIT_FROM_HERE: &str = "add blame clean grep ls-files ls-tree mv status";
/// Those that do so from the root. Any other, such as an alias or `stash`, may do either.
const GIT_FROM_ROOT: &str = "am apply checkout cherry-pick diff diff-tree log merge pull \
    range-diff rebase reset revert rm show switch";
/// Options with which a command of git names files the other way.
const GIT_OTHER_WAY: &str = "--full-name --full-tree --no-index --porcelain --relative -z";
const LISTING: &str = "eza l la ll ls lsd";
/// How deep `sh -c` is followed.
const MAX_NESTING: usize = 4;

/// What a command line does with its directory.
#[derive(Debug, Default, PartialEq)]
pub struct Course {
    /// Where the commands that may print were run, as far as that is known, in order.
    pub directories: Vec<PathBuf>,
    /// The same for those that name files from the root of the repository around them.
    pub in_repositories: Vec<PathBuf>,
    /// What was given to `ls`, whose names may be from there.
    pub listed: Vec<PathBuf>,
    /// Where the shell is afterwards, if that is known.
    pub end: Option<PathBuf>,
    /// The names of the programs that may print.
    pub programs: Vec<String>,
    /// One of them may have changed directory by itself.
    pub may_wander: bool,
    /// One of them was run after a `cd` whose target isn't known.
    pub is_lost: bool,
}

impl Course {
    /// Of `line`, given to a shell in `start`.
    pub fn of_line(line: &str, start: &Path, home: &Path) -> Self {
        let mut course = Self::default();
        course.end = course.follow(line, Some(start.to_owned()), home, 0);
        course
    }

    /// Of a program that was started in `start` with these words.
    pub fn of_argv(argv: &[String], start: &Path, home: &Path) -> Self {
        let mut course = Self { end: Some(start.to_owned()), ..Self::default() };
        course.run(argv, Some(start), home, 0);
        course
    }

    /// Gives the directory in which the shell ends up.
    fn follow(
        &mut self,
        line: &str,
        mut here: Option<PathBuf>,
        home: &Path,
        nesting: usize,
    ) -> Option<PathBuf> {
        let (mut subshells, mut pushed, mut previous) = (Vec::new(), Vec::new(), None);
        for (command, operator) in split(line) {
            let Some(words) = shlex::split(command) else {
                self.may_wander = true;
                continue;
            };
            let is_prefix = |word: &&String| is_among(PREFIXES, word) || is_assignment(word);
            let words = &words[words.iter().take_while(is_prefix).count()..];
            match words.first().map(String::as_str) {
                Some(verb @ ("cd" | "pushd")) => {
                    pushed.extend((verb == "pushd").then(|| here.clone()));
                    let is_target = |word: &&String| *word == "-" || !word.starts_with('-');
                    let next = match words[1..].iter().find(is_target).map_or("~", String::as_str) {
                        "-" => previous,
                        target => enter(here.as_deref(), target, home),
                    };
                    previous = std::mem::replace(&mut here, next);
                }
                Some("popd") => here = pushed.pop().flatten(),
                // These jump to a directory by a part of its name.
                Some("z" | "j") => here = None,
                Some(_) => self.run(words, here.as_deref(), home, nesting),
                None => {}
            }
            match operator {
                '(' => subshells.push(here.clone()),
                ')' => {
                    // Without its `(`, this is only the end of a line.
                    self.may_wander |= subshells.is_empty();
                    here = subshells.pop().flatten();
                }
                _ => {}
            }
        }
        here
    }

    fn run(&mut self, words: &[String], here: Option<&Path>, home: &Path, nesting: usize) {
        let Some((program, arguments)) = words.split_first() else {
            return self.may_wander = true;
        };
        let name = program_name(program);
        if is_among(SILENT, name) {
            return;
        }
        if let Some(script) = script_of(words).filter(|_| nesting < MAX_NESTING) {
            return drop(self.follow(script, here.map(Path::to_owned), home, nesting + 1));
        }
        let runs_others = |word: &String| matches!(&**word, "-execdir" | "submodule");
        let stays = is_agent(name) || is_among(STAYING, name) && !arguments.iter().any(runs_others);
        self.may_wander |= !stays;
        self.programs.push(name.to_owned());

        let mut here = here.map(Path::to_owned);
        let mut rest = arguments.iter().map(String::as_str);
        let mut subcommand = None;
        // For `ls`, `grep` and git's own commands, `-C` means something else.
        while let Some(word) = rest.next().filter(|_| !stays || name == "git") {
            let target = match word {
                "-C" | "--directory" => rest.next(),
                _ => word.strip_prefix("--directory=").or_else(|| word.strip_prefix("-C")),
            };
            if let Some(target) = target {
                here = enter(here.as_deref(), target, home);
            } else if name == "git" && !word.starts_with('-') && !word.contains('=') {
                subcommand = Some(word);
                break;
            }
        }
        self.is_lost |= here.is_none();
        let Some(here) = here else { return };
        let add = |list: &mut Vec<PathBuf>, directory: PathBuf| {
            list.extend((!list.contains(&directory)).then_some(directory));
        };
        if is_among(LISTING, name) {
            // `ls DIR` leaves the directory out of its names.
            let operands = arguments.iter().filter(|word| !word.starts_with('-'));
            for listed in operands.filter_map(|word| enter(Some(&here), word, home)) {
                add(&mut self.listed, listed);
            }
        }
        let is_other_way =
            |word: &String| word.split('=').next().is_some_and(|it| is_among(GIT_OTHER_WAY, it));
        let is_only = |list| {
            subcommand.is_some_and(|it| is_among(list, it)) && !arguments.iter().any(is_other_way)
        };
        if subcommand.is_some() && !is_only(GIT_FROM_HERE) {
            add(&mut self.in_repositories, here.clone());
        }
        if !is_only(GIT_FROM_ROOT) {
            add(&mut self.directories, here);
        }
    }
}

/// Whether these words start a shell that reads its commands from the terminal.
pub fn is_interactive_shell(argv: &[String]) -> bool {
    let takes_value = |word: &str| matches!(word, "--rcfile" | "--init-file" | "-C" | "-o");
    let is_option = |pair: &[String]| pair[1].starts_with('-') || takes_value(&pair[0]);
    is_shell(argv) && argv.windows(2).all(is_option) && !argv[1..].iter().any(|it| is_dash_c(it))
}

/// Whether these words start a shell, with a script or without.
pub fn is_shell(argv: &[String]) -> bool {
    argv.first().is_some_and(|program| is_among(SHELLS, program_name(program)))
}

pub fn is_agent(name: &str) -> bool {
    is_among(AGENTS, name)
}

/// Without its directory, and without the dash that marks a login shell.
pub fn program_name(program: &str) -> &str {
    program.rsplit('/').next().unwrap_or(program).trim_start_matches('-')
}

/// The script of `sh -c SCRIPT`.
fn script_of(argv: &[String]) -> Option<&str> {
    let option = argv.iter().skip(1).position(|word| is_dash_c(word)).filter(|_| is_shell(argv))?;
    argv.get(option + 2).map(String::as_str)
}

fn is_dash_c(word: &str) -> bool {
    word.starts_with('-') && !word.starts_with("--") && word.contains('c')
}

fn is_among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

fn is_assignment(word: &str) -> bool {
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    word.split_once('=').is_some_and(|(name, _)| is_name(name))
}

/// Where `cd target` leads from `here`. `None` if only the shell can know.
fn enter(here: Option<&Path>, target: &str, home: &Path) -> Option<PathBuf> {
    let (start, rest) = match target.split_once('/').unwrap_or((target, "")) {
        ("~" | "$HOME", rest) => (home, rest),
        ("", rest) if !target.is_empty() => (Path::new("/"), rest),
        _ => (here?, target),
    };
    if rest.contains(['$', '`', '*', '?', '{']) || rest.starts_with('~') {
        return None;
    }
    let mut path = start.to_owned();
    for part in Path::new(rest).components() {
        match part {
            Component::ParentDir => drop(path.pop()),
            Component::Normal(name) => path.push(name),
            _ => {}
        }
    }
    Some(path)
}

/// The simple commands of a line, each with the operator that ends it.
fn split(line: &str) -> Vec<(&str, char)> {
    let (mut commands, mut start, mut quote) = (Vec::new(), 0, None);
    let mut characters = line.char_indices();
    while let Some((at, c)) = characters.next() {
        match (quote, c) {
            (None | Some('"'), '\\') => drop(characters.next()),
            (Some(open), _) => quote = Some(open).filter(|&open| open != c),
            (None, '"' | '\'') => quote = Some(c),
            // As in `2>&1` and `&>log`.
            (None, '&') if line[..at].ends_with(['>', '<']) || line[at..].starts_with("&>") => {}
            (None, ';' | '&' | '|' | '(' | ')' | '\n') => {
                commands.push((&line[start..at], c));
                start = at + 1;
            }
            _ => {}
        }
    }
    commands.push((&line[start..], ';'));
    commands
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn course(line: &str) -> Course {
        Course::of_line(line, "/p".as_ref(), "/home".as_ref())
    }

    /// The directories, with `^` before one that stands for its repository, and `?` if uncertain.
    fn summary(line: &str) -> String {
        let course = course(line);
        let plain = course.directories.iter().map(|it| it.display().to_string());
        let roots = course.in_repositories.iter().map(|it| format!("^{}", it.display()));
        let doubt = (course.may_wander || course.is_lost).then(|| "?".to_owned());
        Vec::from_iter(plain.chain(roots).chain(doubt)).join(" ")
    }

    #[test]
    fn a_line_says_where_its_commands_run() {
        for (line, expected) in [
            ("ls", "/p"),
            ("  LC_ALL=C grep -C 3 'a;(b' main.c 2>&1 | head", "/p"),
            ("(cd sub && gcc -c main.c)", "/p/sub"),
            ("(cd sub && ls); ls", "/p/sub /p"),
            ("cd 'a b'; gcc -c main.c; cd ..", "/p/a b"),
            ("cd ../q/./r && clear && ls", "/q/r"),
            ("pushd /x >/dev/null; ls; popd; ls", "/x /p"),
            ("cd; ls; cd -; ls; cd ~/w; ls", "/home /p /home/w"),
            ("bash -lc 'cd sub; ls'; wc x", "/p/sub /p"),
            ("make -j4 -C sub all", "/p/sub ?"),
            ("git -C sub status", "/p/sub"),
            ("git -c a=b --no-pager diff -C", "^/p"),
            ("cd sub; and ls", "/p/sub"),
            ("git st", "/p ^/p"),
            ("git status --porcelain=v1", "/p ^/p"),
            ("git diff --relative", "/p ^/p"),
            ("./build.sh", "/p ?"),
            ("cd $(mktemp -d) && ls", "?"),
            ("cd \"$x\"; ls", "?"),
            ("find . -execdir ls {} +", "/p ?"),
            ("echo 'unclosed", "?"),
        ] {
            assert_eq!(summary(line), expected, "{line}");
        }
    }

    #[test]
    fn only_a_shell_without_a_script_is_interactive() {
        let is = |line| is_interactive_shell(&shlex::split(line).unwrap());
        assert!(["-zsh", "/bin/bash -l", "bash --rcfile x -i"].into_iter().all(is));
        assert!(!["", "vim", "sh build.sh", "bash -lc ls", "bash -c"].into_iter().any(is));
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: prop::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..Default::default()
        })]

        #[test]
        fn any_line_gives_absolute_directories(
            line in r#"(cd |ls |make -C|sh -c |popd|[-a.~/ é;&|()'"\\$>]){0,30}"#
        ) {
            let Course { directories, end, .. } = course(&line);
            prop_assert!(directories.iter().chain(&end).all(|it| it.is_absolute()));
        }

        #[test]
        fn a_subshell_leaves_the_shell_where_it_was(inner in "((cd [a-c.]{1,2}|ls|make); ){0,6}") {
            prop_assert_eq!(course(&format!("({inner})")).end, Some("/p".into()));
        }
    }
}
