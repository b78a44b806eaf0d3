//! Looks at the foreground job when there is input or output, and tells the directory log.

use std::time::Instant;

use nix::unistd::{Pid, tcgetpgrp};
use transom_platform as platform;

use super::{
    Holder, OsText,
    activity::InputKind,
    directory_log::{Command, Job, LineEvidence, OTHER_DIRECTORIES},
    unix_time,
};

/// After a sample, output causes no other for this many times as long as it took. So sampling takes
/// at most 2% of a flood's time.
const REST_PER_SAMPLE_TIME: u32 = 50;
/// The most processes that one sample looks at.
const PROCESSES: usize = 32;
/// The bytes of a job's arguments that are kept.
const ARGV_BYTES: usize = 1 << 10;

impl Holder {
    /// Call before input from a person is written.
    pub(super) fn log_input(&self, input: &[u8]) {
        let kind = InputKind::of(input);
        if !kind.is_key_or_click() {
            return;
        }
        let first_enter = input.iter().position(|byte| matches!(byte, b'\r' | b'\n'));
        let has_enter = first_enter.is_some() || kind == InputKind::Entering;
        let job = has_enter.then(|| self.sample_job()).flatten();
        let terminal = &mut *self.terminal.borrow_mut();
        let group = tcgetpgrp(&self.pty).map_or(0, Pid::as_raw);
        terminal.directory_log.note_key(&terminal.screen, group);
        if let Some(job) = job {
            let is_one_line = first_enter.is_none_or(|at| at + 1 == input.len());
            terminal.directory_log.note_enter(&terminal.screen, job, now(), is_one_line);
        }
    }

    /// Call after output has been read. Lines that this leaves out get the next sample.
    pub(super) fn log_output(&self) {
        let has_new_lines = {
            let terminal = &mut *self.terminal.borrow_mut();
            terminal.directory_log.note_output(&terminal.screen)
        };
        let began = Instant::now();
        if has_new_lines && began >= self.next_sample.get() {
            self.sample_job();
            self.next_sample.set(began + began.elapsed() * REST_PER_SAMPLE_TIME);
        }
    }

    /// Records the foreground job, if there is one, and gives it.
    pub(super) fn sample_job(&self) -> Option<Job> {
        let terminal = &mut *self.terminal.borrow_mut();
        let group = tcgetpgrp(&self.pty).ok().filter(|_| terminal.record.exit.is_none())?;
        // A job's first process may have ended, or belong to another user.
        let job = job_of(group).or_else(|| job_of(self.program.pid))?;
        let job = Job { is_agent: terminal.record.agent.is_some(), ..job };
        terminal.directory_log.note_job(&terminal.screen, job.clone());
        Some(job)
    }

    /// The evidence for each of `lines`. One that is being typed counts as entered.
    pub(super) fn evidence(&self, lines: &[Option<u64>]) -> Vec<LineEvidence> {
        let job = self.sample_job();
        let terminal = self.terminal.borrow();
        let typed = |line: u64| {
            let text = Some(terminal.directory_log.typed_on(line, &terminal.screen)?);
            let command = Command { line, at: now(), job: job.clone()?, text };
            Some(LineEvidence { command: Some(command), job: job.clone() })
        };
        let of = |&line: &Option<u64>| {
            line.and_then(typed).unwrap_or_else(|| terminal.directory_log.evidence(line))
        };
        lines.iter().map(of).collect()
    }
}

/// The leading `words` that fit in `ARGV_BYTES`.
pub fn leading_words(words: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut bytes = 0;
    let fits = |word: &String| {
        bytes += word.len() + 1;
        bytes <= ARGV_BYTES
    };
    words.into_iter().take_while(fits).collect()
}

fn job_of(leader: Pid) -> Option<Job> {
    let directory = OsText::from(platform::working_directory(leader)?);
    let family = platform::descendants(leader, PROCESSES);
    let mut descendants = Vec::new();
    for other in family.iter().rev().filter_map(|&pid| platform::working_directory(pid)) {
        let other = OsText::from(other);
        if other != directory && !descendants.contains(&other) {
            descendants.push(other);
        }
    }
    descendants.truncate(OTHER_DIRECTORIES);
    Some(Job {
        argv: leading_words(platform::invocation(leader)?.arguments),
        directory,
        descendants,
        is_alone: family.is_empty() && !platform::has_reaped_children(leader),
        ..Job::default()
    })
}

fn now() -> u64 {
    unix_time().as_millis() as u64
}
