//! Remembers where each line of a session's text was printed, so that a relative path in it can be
//! resolved long afterwards.
//!
//! A terminal isn't told which process wrote to it, and that process may be gone by the time its
//! output is read. So the log keeps two kinds of evidence, and the daemon weighs them: each line on
//! which Enter was pressed, and samples of the foreground job that are taken as output arrives.

use std::collections::{HashSet, VecDeque};

use serde::{Deserialize, Serialize};
use transom_screen::Screen;
use transom_spec::wire::terminal::Position;

use crate::OsText;

/// The most memory that commands may take, and samples too. Beyond it the oldest are dropped.
const BYTES_KEPT: usize = 256 << 10;
/// A longer command line is kept as unknown.
const COMMAND_BYTES: usize = 2 << 10;
/// Directories that are kept for one job, beside its own.
pub const OTHER_DIRECTORIES: usize = 8;

/// The terminal's foreground job at one moment.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Job {
    /// Its first process's program and arguments.
    pub argv: Vec<String>,
    /// That process's working directory.
    pub directory: OsText,
    /// Where that process was earlier, while the cursor was on the same line.
    pub earlier: Vec<OsText>,
    /// The other directories that its descendants are in, the deepest process first.
    pub descendants: Vec<OsText>,
    /// It has never started another process.
    pub is_alone: bool,
    /// The daemon has recognised it as a coding agent.
    pub is_agent: bool,
}

/// A line on which Enter was pressed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Command {
    /// The line's number.
    pub line: u64,
    /// When, in Unix milliseconds.
    pub at: u64,
    /// The job that was to read it.
    pub job: Job,
    /// The line from where typing began. `None` if it is too long, or more lines came with it.
    pub text: Option<String>,
}

/// What is known of where one line was printed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct LineEvidence {
    /// The last command at or before the line. Before the first, it is the session's own program.
    pub command: Option<Command>,
    /// The foreground job just after the line was read.
    pub job: Option<Job>,
}

/// The commands and samples of one session, in the order of their lines.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DirectoryLog {
    commands: Entries<Command>,
    samples: Entries<Sample>,
    /// The cursor's line at the last sample. The next sample stands for the lines from here on.
    #[serde(skip)]
    sampled_to: u64,
    /// Where the first key of the line that is being typed went, which is the end of the prompt.
    #[serde(skip)]
    typing_from: Option<Position>,
    /// The process group that the last key went to.
    #[serde(skip)]
    typing_to: i32,
    /// Where typing began for the last command, until its echo is complete.
    #[serde(skip)]
    echo_from: Option<Position>,
    /// There has been no output since the last Enter.
    #[serde(skip)]
    awaits_echo: bool,
    /// The screen's count of wipes, and its top line, after the last output.
    #[serde(skip)]
    screen_before: (u64, u64),
}

impl DirectoryLog {
    /// For a session whose program, `job`, was started at the time `at`.
    pub(crate) fn new(job: Job, at: u64) -> Self {
        let mut log = Self::default();
        log.commands.push(Command { line: 0, at, job, text: None });
        log
    }

    /// The evidence for a line, or for the newest text.
    pub fn evidence(&self, line: Option<u64>) -> LineEvidence {
        let line = line.unwrap_or(u64::MAX);
        let job = self.samples.at(line).map(|sample| sample.job.clone());
        LineEvidence { command: self.commands.at(line).cloned(), job }
    }

    /// The log as it may be stored with `screen`: without any text that neither its history nor the
    /// session's own `argv` has. A line may have been cleared to hide it, and the shell may have put
    /// a secret into a program's arguments.
    pub(crate) fn for_storage(&self, screen: &Screen, argv: &[OsText]) -> Self {
        let mut log = self.clone();
        for command in &mut log.commands.all {
            let start = Position { line: command.line, column: 0 };
            command.text.take_if(|text| !screen.line_from(start).contains(&**text));
        }
        let texts = self.commands.all.iter().zip(&log.commands.all);
        let texts = texts.filter(|(_, kept)| kept.text.is_some()).flat_map(|(it, _)| &it.text);
        let words = texts.flat_map(|text| text.split_whitespace()).map(str::as_bytes);
        let shown: HashSet<_> = words.chain(argv.iter().map(OsText::as_bytes)).collect();
        let jobs = log.commands.all.iter_mut().map(|command| &mut command.job);
        for job in jobs.chain(log.samples.all.iter_mut().map(|sample| &mut sample.job)) {
            // A program can rewrite its first word to hold all the others.
            if let Some(program) = job.argv.first_mut().filter(|it| !shown.contains(it.as_bytes()))
            {
                program.truncate(program.find(' ').unwrap_or(program.len()));
            }
            for word in job.argv.iter_mut().skip(1).filter(|it| !shown.contains(it.as_bytes())) {
                // The daemon tells an interactive shell by its having only options.
                *word = if word.starts_with('-') { "-?" } else { "?" }.to_owned();
            }
        }
        log
    }

    /// What has been typed on `line` without an Enter so far, if that is the cursor's line.
    pub(crate) fn typed_on(&self, line: u64, screen: &Screen) -> Option<String> {
        let from = self.typing_from.filter(|from| from.line == line)?;
        (screen.cursor_position().line == line).then(|| command_text(screen, from))?
    }

    /// Call when input is about to be written for the foreground process group `group`.
    pub(crate) fn note_key(&mut self, screen: &Screen, group: i32) {
        let mut from = screen.cursor_position();
        // A key that went to a pager says nothing about the prompt that follows. But a shell that
        // has listed completions draws the same prompt again, further down.
        let is_same_reader = std::mem::replace(&mut self.typing_to, group) == group;
        if let Some(earlier) = self.typing_from.filter(|_| is_same_reader) {
            from.column = from.column.min(earlier.column);
        }
        self.typing_from = Some(from);
    }

    /// Call after `note_key` if the input has an Enter. `is_one_line` is false if more follows it.
    pub(crate) fn note_enter(&mut self, screen: &Screen, job: Job, at: u64, is_one_line: bool) {
        let Some(from) = self.typing_from.take() else { return };
        // A second Enter before the first has been echoed is typed ahead, like a second line.
        let is_known = is_one_line && !std::mem::replace(&mut self.awaits_echo, true);
        let text = command_text(screen, from).filter(|_| is_known);
        self.echo_from = Some(from);
        self.commands.rewind(from.line);
        if self.commands.at(from.line).is_some_and(|last| last.line == from.line) {
            self.commands.pop();
        }
        self.commands.push(Command { line: from.line, at, job, text });
    }

    /// Call after output. Returns whether there are lines that no sample stands for yet.
    pub(crate) fn note_output(&mut self, screen: &Screen) -> bool {
        let line = screen.cursor_position().line;
        self.awaits_echo = false;
        let now = (screen.wipes(), screen.top().line);
        let (wipes, top) = std::mem::replace(&mut self.screen_before, now);
        if wipes != now.0 {
            // The numbers of the screen's lines are about to be used again.
            self.commands.rewind(top);
            self.samples.rewind(top);
            (self.sampled_to, self.echo_from) = (self.sampled_to.min(top), None);
        }
        self.commands.rewind(line);
        if let Some(from) = self.echo_from.take_if(|from| from.line != line)
            && let Some(mut command) = self.commands.pop()
        {
            command.text = command.text.and_then(|_| command_text(screen, from));
            self.commands.push(command);
        }
        line != self.sampled_to
    }

    /// Records `job` for the lines since the last sample.
    pub(crate) fn note_job(&mut self, screen: &Screen, mut job: Job) {
        let cursor = screen.cursor_position().line;
        let line = std::mem::replace(&mut self.sampled_to, cursor).min(cursor);
        self.samples.rewind(line);
        if self.samples.at(line).is_some_and(|last| last.line == line)
            && let Some(Sample { job: last, .. }) = self.samples.pop()
            && line == cursor
            && last.argv == job.argv
        {
            // A full-screen program may still show what it printed in another directory.
            let earlier = [last.directory].into_iter().chain(last.earlier);
            job.earlier =
                earlier.filter(|it| *it != job.directory).take(OTHER_DIRECTORIES).collect();
        }
        if self.samples.at(line).is_none_or(|last| last.job != job) {
            self.samples.push(Sample { line, job });
        }
        self.commands.drop_before(screen.first_line());
        self.samples.drop_before(screen.first_line());
    }
}

fn command_text(screen: &Screen, from: Position) -> Option<String> {
    Some(screen.line_from(from)).filter(|text| text.len() <= COMMAND_BYTES)
}

/// The job that stands for the lines from `line` up to the next sample.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Sample {
    line: u64,
    job: Job,
}

trait Entry {
    fn line(&self) -> u64;
    fn move_to(&mut self, line: u64);
    fn bytes(&self) -> usize;
}

impl Entry for Sample {
    fn line(&self) -> u64 {
        self.line
    }

    fn move_to(&mut self, line: u64) {
        self.line = line;
    }

    fn bytes(&self) -> usize {
        size_of::<Self>() + self.job.heap_bytes()
    }
}

impl Entry for Command {
    fn line(&self) -> u64 {
        self.line
    }

    fn move_to(&mut self, line: u64) {
        self.line = line;
    }

    fn bytes(&self) -> usize {
        size_of::<Self>() + self.job.heap_bytes() + self.text.as_ref().map_or(0, String::len)
    }
}

impl Job {
    fn heap_bytes(&self) -> usize {
        let paths = self.earlier.iter().chain(&self.descendants).chain([&self.directory]);
        let texts = paths.map(OsText::as_bytes).chain(self.argv.iter().map(String::as_bytes));
        texts.map(|text| size_of::<String>() + text.len()).sum()
    }
}

/// Entries in the order of their lines, within `BYTES_KEPT`. Each holds until the next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
struct Entries<T> {
    all: VecDeque<T>,
    #[serde(skip)]
    bytes: usize,
}

impl<T> Default for Entries<T> {
    fn default() -> Self {
        Self { all: VecDeque::new(), bytes: 0 }
    }
}

impl<T: Entry> Entries<T> {
    fn at(&self, line: u64) -> Option<&T> {
        self.all.get(self.all.partition_point(|entry| entry.line() <= line).checked_sub(1)?)
    }

    fn push(&mut self, entry: T) {
        self.bytes += entry.bytes();
        self.all.push_back(entry);
        while self.bytes > BYTES_KEPT {
            self.drop_oldest();
        }
    }

    fn pop(&mut self) -> Option<T> {
        self.all.pop_back().inspect(|entry| self.bytes -= entry.bytes())
    }

    /// The cursor has gone back to `line`, so the newest entry now holds from there.
    fn rewind(&mut self, line: u64) {
        if self.all.back().is_some_and(|newest| newest.line() > line)
            && let Some(mut newest) = self.pop()
        {
            while self.all.back().is_some_and(|entry| entry.line() >= line) {
                self.pop();
            }
            newest.move_to(line);
            self.push(newest);
        }
    }

    /// Drops the entries that hold only for lines before `line`.
    fn drop_before(&mut self, line: u64) {
        while self.all.get(1).is_some_and(|next| next.line() <= line) {
            self.drop_oldest();
        }
    }

    fn drop_oldest(&mut self) {
        self.bytes -= self.all.pop_front().map_or(0, |entry| entry.bytes());
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use transom_screen::Effects;
    use transom_spec::Size;

    use super::*;

    struct Session {
        screen: Screen,
        log: DirectoryLog,
    }

    fn job_in(directory: &str) -> Job {
        Job { directory: OsText::Text(directory.into()), ..Job::default() }
    }

    impl Session {
        fn new(history: usize) -> Self {
            let screen = Screen::new(Size::clamped(20, 5).unwrap(), history);
            Self { screen, log: DirectoryLog::new(job_in("/"), 0) }
        }

        fn print(&mut self, directory: &str, output: &str) {
            self.screen.feed(output.replace('\n', "\r\n").as_bytes(), &mut Effects::default());
            self.log.note_output(&self.screen);
            self.log.note_job(&self.screen, job_in(directory));
        }

        /// The command and its Enter arrive together, ahead of their echo.
        fn run(&mut self, directory: &str, command: &str) {
            self.print(directory, "字 ~ ");
            self.log.note_key(&self.screen, 1);
            self.log.note_enter(&self.screen, job_in(directory), 0, true);
            self.print(directory, &format!("{command}\n"));
        }

        fn about(&self, line: u64) -> (Option<String>, Option<Job>) {
            let LineEvidence { command, job } = self.log.evidence(Some(line));
            (command.and_then(|it| it.text), job)
        }
    }

    #[test]
    fn a_line_has_its_command_without_the_prompt_and_the_job_that_followed_it() {
        let mut session = Session::new(100);
        session.run("/", "(cd sub && gcc -c main.c)");
        session.print("/sub", "main.c:1\nmain.c:2\n");
        session.run("/", "ls");
        session.print("/", "main.c\n");
        session.screen.resize(Size::clamped(9, 3).unwrap());
        let compiled = (Some("(cd sub && gcc -c main.c)".into()), Some(job_in("/sub")));
        assert_eq!(session.about(2), compiled);
        assert_eq!(session.about(4), (Some("ls".into()), Some(job_in("/"))));
    }

    #[test]
    fn a_command_that_clears_the_screen_holds_for_the_lines_that_are_used_again() {
        let mut session = Session::new(100);
        session.run("/a", "ls");
        session.print("/a", "x\n");
        session.run("/b", "clear; ls");
        session.print("/b", "\x1b[H\x1b[2Jx\ny\nz\n\n");
        assert_eq!(session.about(1), (Some("clear; ls".into()), Some(job_in("/b"))));
    }

    #[test]
    fn the_prompt_ends_where_the_shell_got_its_first_key() {
        let mut session = Session::new(100);
        session.print("/", ":");
        session.log.note_key(&session.screen, 2);
        session.print("/", "\rpc:~$ ");
        session.log.note_key(&session.screen, 1);
        session.print("/", "ls s\nsrc sub\npc:~$ ls s");
        session.log.note_key(&session.screen, 1);
        session.log.note_enter(&session.screen, job_in("/"), 0, true);
        session.print("/", "ub\n");
        assert_eq!(session.about(3).0.as_deref(), Some("ls sub"));
    }

    #[test]
    fn nothing_is_stored_that_the_history_does_not_show() {
        let mut session = Session::new(100);
        session.run("/", "export KEY=hunter2");
        session.print("/", "\x1b[H\x1b[2J\x1b[3J\n");
        session.run("/", "curl -u $KEY");
        session.screen.feed(b"\r\n", &mut Effects::default());
        let argv = ["curl", "-u", "hunter2", "-phunter2"].map(String::from).into();
        session.log.note_job(&session.screen, Job { argv, ..job_in("/") });
        let json = |log| serde_json::to_string(log).unwrap();
        assert!(json(&session.log).contains("KEY=hunter2"));
        let stored = session.log.for_storage(&session.screen, &[]);
        assert!(!json(&stored).contains("hunter2"));
        let LineEvidence { command, job } = stored.evidence(None);
        assert_eq!(command.unwrap().text.unwrap(), "curl -u $KEY");
        assert_eq!(job.unwrap().argv, ["curl", "-u", "?", "-?"]);
    }

    #[test]
    fn what_is_typed_ahead_is_unknown() {
        let mut session = Session::new(100);
        for _ in 0..2 {
            session.log.note_key(&session.screen, 1);
            session.log.note_enter(&session.screen, job_in("/"), 0, true);
        }
        session.print("/", "ls\ncd sub\n");
        assert_eq!(session.about(1).0, None);
    }

    #[test]
    fn memory_is_bounded_and_a_line_that_was_dropped_has_no_evidence() {
        let (mut long, mut short) = (Session::new(100_000), Session::new(10));
        for n in 0..5000 {
            long.run(&format!("/{n}"), "ls");
            short.run(&format!("/{n}"), "ls");
        }
        assert!(long.log.commands.bytes.max(long.log.samples.bytes) <= BYTES_KEPT);
        assert_eq!(long.about(3), (None, None));
        assert_eq!(long.about(4990).1, Some(job_in("/4990")));
        assert!(short.log.commands.all.len() < 20);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn entries_stay_in_order_and_counted_wherever_the_cursor_goes(
            steps in prop::collection::vec((0..8_usize, "/[ab]"), 0..60)
        ) {
            let outputs = ["x\n", "\n\n\n\n\n\n", "\x1b[2A", "\x1b[H\x1b[2J", "\x1bc", "\x1b[?1049h"];
            let mut session = Session::new(8);
            for (step, directory) in steps {
                match outputs.get(step) {
                    Some(output) => session.print(&directory, output),
                    None => session.run(&directory, "ls"),
                }
                let DirectoryLog { commands, samples, .. } = &session.log;
                prop_assert!(commands.all.iter().is_sorted_by_key(Entry::line));
                prop_assert!(samples.all.iter().is_sorted_by_key(Entry::line));
                prop_assert_eq!(commands.bytes, commands.all.iter().map(Entry::bytes).sum::<usize>());
                let newest = session.log.evidence(None).job.map(|job| job.directory);
                prop_assert_eq!(newest, Some(OsText::Text(directory)));
            }
        }
    }
}
