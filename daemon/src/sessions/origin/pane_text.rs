//! Works out where a row of a tmux pane was printed. No holder has watched the pane, so the
//! evidence is its present directory and the command lines in its text.

use std::path::{Path, PathBuf};

use transom_files::Origin;
use unicode_width::UnicodeWidthStr;

use super::{
    command_line::Course,
    evidence::{of_arguments, of_course},
};

/// The ends of common prompts.
const PROMPT_ENDS: [&str; 6] = ["$ ", "# ", "% ", "❯ ", "✗ ", "> "];

/// A pane with a shell in it.
pub struct PaneText {
    /// Its logical lines, down to its last row.
    pub text: String,
    pub width: u32,
    /// Where it is now.
    pub current: PathBuf,
    /// Where it probably began.
    pub first: PathBuf,
}

impl PaneText {
    /// Of the row that has `rows_below` rows below it. `None` if no command is found above it.
    /// If the pane `is_building`, a program that may change directory is running in it.
    pub fn origin(&self, rows_below: u32, is_building: bool, home: &Path) -> Option<Origin> {
        let lines: Vec<_> = self.text.lines().collect();
        let mut rows = 0;
        let at = lines.iter().rposition(|line| {
            rows += line.width().div_ceil(self.width.max(1) as usize).max(1);
            rows > rows_below as usize
        })?;
        let mut above = lines[..=at].iter().filter_map(|line| split_prompt(line));
        let (prompt, own) = above.next_back()?;
        let below = Vec::from_iter(lines[at + 1..].iter().filter_map(|line| split_prompt(line)));
        let from_here = |command| Course::of_line(command, &self.current, home);
        // A `cd` to an absolute path may end here, and still have come from somewhere else.
        let moves = |command| {
            let elsewhere = self.current.join("elsewhere");
            Course::of_line(command, &elsewhere, home).end != Some(elsewhere)
        };
        let has_moved_since = below.iter().any(|(_, command)| moves(command));

        let course = from_here(own);
        let prints_at_its_end = course.directories.iter().all(|it| Some(it) == course.end.as_ref());
        let mut origin = of_course(course);
        // Yarn and Bun print a script's commands after a `$`, as if they had been typed.
        origin.is_certain &= match below.last() {
            Some((latest, _)) => moves(own) || is_same_prompt(prompt, latest),
            None => !is_building,
        };
        if moves(own) {
            origin.directories = vec![self.current.clone()];
            origin.in_repositories.fill(self.current.clone());
            origin.is_certain &= prints_at_its_end;
        }
        if has_moved_since || (moves(own) && !prints_at_its_end) {
            let step = |here: PathBuf, line| Course::of_line(line, &here, home).end.unwrap_or(here);
            let start = above.map(|(_, command)| command).fold(self.first.clone(), step);
            origin.directories.splice(..0, Course::of_line(own, &start, home).directories);
            origin.is_certain = false;
            // If none of those guesses exists, the search must still be of the pane's project.
            if !origin.directories.contains(&self.current) {
                origin.directories.push(self.current.clone());
            }
        }
        Some(if split_prompt(lines[at]).is_some() { of_arguments(origin) } else { origin })
    }
}

/// Apart from the time or a count of commands.
fn is_same_prompt(a: &str, b: &str) -> bool {
    a.replace(char::is_numeric, "") == b.replace(char::is_numeric, "")
}

/// The prompt and what follows it, if the line seems to have one.
fn split_prompt(line: &str) -> Option<(&str, &str)> {
    // Compilers indent what they quote, and npm and diffs begin lines with these.
    if line.starts_with([' ', '>', '+', '-']) {
        return None;
    }
    let ends = PROMPT_ENDS.iter().filter_map(|end| Some((line.find(end)?, end.len())));
    let (at, length) = ends.min()?;
    // A line of `grep -n` or of a compiler begins with a name and a line number.
    let has_position = line[..at].split(':').nth(1).is_some_and(|it| it.parse::<u64>().is_ok());
    (!has_position).then(|| line.split_at(at + length))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For the line `main.c`, in a pane that began in `/p` and is now in `current`. A build is still
    /// running if that line is the last.
    fn origin(text: &str, current: &str) -> String {
        let below = text.lines().rev().take_while(|line| *line != "main.c");
        let rows = below.map(|line| line.len().div_ceil(10).max(1) as u32).sum();
        let pane =
            PaneText { text: text.into(), width: 10, current: current.into(), first: "/p".into() };
        let origin = pane.origin(rows, text.ends_with("main.c"), "/home".as_ref()).unwrap();
        let words = origin.directories.iter().map(|it| it.to_str().unwrap());
        Vec::from_iter(words.chain((!origin.is_certain).then_some("?"))).join(" ")
    }

    #[test]
    fn a_row_is_of_the_present_directory_until_a_cd_follows_it() {
        assert_eq!(
            origin("me@pc:~$ ls\nmain.c\nme@pc:~$ wc -l a b c d\nme@pc:~$ \n\n", "/x"),
            "/x"
        );
        assert_eq!(origin("$ cd x && ls\nmain.c\n$ ", "/p/x"), "/p/x");
        assert_eq!(origin("% (cd sub; ls)\nmain.c\n% ", "/p"), "/p/sub");
        assert_eq!(origin("$ cd sub\n$ ls\nmain.c\n$ cd /p\n$ ", "/p"), "/p/sub /p ?");
        assert_eq!(origin("$ (cd a; ls)\nmain.c\n$ cd b\n$ ", "/p/b"), "/p/a /p/b/a /p/b ?");
        assert_eq!(origin("$ cd sub; ls; cd /q\nmain.c\n$ ", "/q"), "/p/sub /q ?");
        assert_eq!(origin("$ make\na.c:3: a > ls\nmain.c\n$ ", "/p"), "/p ?");
    }

    #[test]
    fn a_command_that_a_build_prints_is_not_taken_for_a_typed_one() {
        assert_eq!(origin("me$ yarn build\n$ tsc\nmain.c\nme$ ", "/p"), "/p ?");
        assert_eq!(origin("me$ yarn build\n$ tsc\nmain.c", "/p"), "/p ?");
        assert_eq!(origin("[9:59] % tsc\nmain.c\n[10:00] % ", "/p"), "/p");
    }
}
